"""The fake provider: an HTTP server on loopback that answers from a script and forwards nothing."""

import asyncio
import json
import logging
import os
import socket
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web

from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json
from onehead.wire.auditing.exchange import Exchange
from onehead.wire.probing import sign_in
from onehead.wire.probing.apis import APIS
from onehead.wire.probing.apis.base import Api
from onehead.wire.probing.reading import read_ask
from onehead.wire.probing.reply import FakeReply, Overflow, Refusal
from onehead.wire.probing.script import Script
from onehead.wire.probing.traffic import Traffic

HOST = "127.0.0.1"
LARGEST_BODY = 16 * 2**20
_MOST_COMPLAINTS = 20
_RETRY_AT_ONCE = {"retry-after-ms": "1", "retry-after": "0"}
# An agent that is killed in mid-request is no news, and aiohttp would print a traceback.
_SILENT = logging.Logger("onehead.provider", logging.CRITICAL + 1)


class Provider:
    def __init__(self, url: str, folder: Path, script: Script) -> None:
        self.url = url
        self.folder = folder
        """For files that the agent is pointed to."""
        self.credentials = folder / "google-credentials.json"
        self.credentials.write_text(json.dumps(sign_in.google_credentials(url)))
        self.traffic = Traffic([script])
        self._apis = [api() for api in APIS]

    def play(self, *scripts: Script) -> Traffic:
        self.traffic = Traffic(list(scripts))
        return self.traffic

    async def handle(self, request: web.Request) -> web.StreamResponse:
        traffic = self.traffic
        if request.path == sign_in.ROUTE:
            return web.json_response(sign_in.token())
        api = next((api for api in self._apis if api.job(request.path)), None)
        if api is None or request.method != "POST":
            route = f"{request.method} {request.path[:200]}"
            _count(traffic.unknown_routes, route)
            return _error(self._guess_api(request), Refusal(404, f"onehead does not serve {route}"))
        traffic.in_flight += 1
        try:
            return await _serve(api, request, traffic)
        except Refusal as refusal:
            if refusal.status != 429 and not isinstance(refusal, Overflow):
                _count(traffic.refusals, f"{request.path[:200]}: {refusal.message}")
            return _error(api, refusal)
        except ConnectionError:
            raise
        except Exception as error:
            traffic.crash = error
            raise
        finally:
            traffic.last_reply = time.monotonic()
            traffic.in_flight -= 1

    def _guess_api(self, request: web.Request) -> Api:
        owners = (api for api in self._apis if api.owns(request.path, request.headers))
        return next(owners, self._apis[0])


async def _serve(api: Api, request: web.Request, traffic: Traffic) -> web.StreamResponse:
    body = await _read_body(request)
    ask = read_ask(api, body)
    exchange = Exchange(body, request.path)
    script, timekeeper = traffic.script_for(ask, exchange), traffic.timekeeper
    if api.job(request.path) == "count":
        return web.json_response(api.counted(script.count(ask)))
    if api.job(request.path) == "compact":
        return web.json_response(api.compacted(FakeReply(script.summary(), (), ask.tokens), body))
    if timekeeper and (peer := request.get_extra_info("peername")):
        timekeeper.request_from(peer[1])
    traffic.apis.add(api.name)
    if not script.capped:
        traffic.exchanges.append(exchange)
    try:
        reply, delay = script.reply(ask)
    except Refusal as refusal:
        exchange.status, exchange.response = refusal.status, api.error(refusal)
        raise
    finally:
        exchange.turn = script.current.number
    exchange.status, exchange.response = 200, api.response(reply, request.path, body)
    await asyncio.sleep(timekeeper.replying(delay) if timekeeper else delay)
    if not api.streams(request.path, body):
        return web.json_response(exchange.response)
    events = api.events(exchange.response, body)
    if api.sse_on_request and request.query.get("alt") != "sse":
        return web.json_response(list(events))
    stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await stream.prepare(request)
    for event in events:
        await stream.write(_frame(event).encode())
    await stream.write_eof()
    return stream


def _frame(event: Json) -> str:
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


async def _read_body(request: web.Request) -> Json:
    try:
        body = json.loads(await request.read())
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, f"the body is larger than {LARGEST_BODY >> 20} MB") from None
    except web.RequestPayloadError:
        raise Refusal(400, "the body does not match its Content-Encoding or length") from None
    except (ValueError, RecursionError):
        raise Refusal(400, "the body is not JSON") from None
    if not isinstance(body, dict):
        raise Refusal(400, "the body is not a JSON object")
    return body


def _error(api: Api, refusal: Refusal) -> web.Response:
    headers = _RETRY_AT_ONCE if refusal.status == 429 else None
    return web.json_response(api.error(refusal), status=refusal.status, headers=headers)


def _count(complaints: Counter[str], complaint: str) -> None:
    if complaint in complaints or len(complaints) < _MOST_COMPLAINTS:
        complaints[complaint] += 1


@contextmanager
def serving(script: Script, port: int = 0) -> Iterator[Provider]:
    """Runs in a thread of its own, so that the caller may block or have its own event loop."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise CouldNotCheck(f"could not listen on port {port}: {reason}") from None
    url = f"http://{HOST}:{listener.getsockname()[1]}"
    stop = threading.Event()

    async def serve() -> None:
        application = web.Application(client_max_size=LARGEST_BODY)
        application.router.add_route("*", "/{path:.*}", provider.handle)
        runner = web.AppRunner(application, access_log=None, logger=_SILENT, shutdown_timeout=0.05)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        await asyncio.to_thread(stop.wait)
        await runner.cleanup()

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    with listener, TemporaryDirectory(prefix="onehead-", ignore_cleanup_errors=True) as folder:
        provider = Provider(url, Path(folder).resolve(), script)
        thread.start()
        try:
            yield provider
        finally:
            stop.set()
            thread.join(5)
