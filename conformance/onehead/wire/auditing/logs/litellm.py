"""LiteLLM's standard logging payload, as its callbacks and its proxy's spend log keep it."""

import re

from onehead.core.jsonio import encode, listed, mapping, parse, string
from onehead.core.model import Json
from onehead.wire.auditing.exchange import Exchange, Loss, Usage
from onehead.wire.auditing.limits import CutShort, Unread
from onehead.wire.auditing.logs.times import time_in
from onehead.wire.auditing.usage import count, read_usage

# By its call type, without the `a` of an async call: the path whose dialect a body is in.
_PATHS = {
    "completion": "/chat/completions",
    "generate_content": "/chat/completions",
    "generate_content_stream": "/chat/completions",
    "anthropic_messages": "/v1/messages",
    "responses": "/responses",
    "responses_websocket": "/responses",
}
_OTHER_CALLS = re.compile(
    "embed|image|video|moderation|transcri|speech|rerank|search|ocr|file|batch|tool|vector|count"
    "|get_|list_|delete|cancel|retrieve|compact"
)
_NOT_CHATS = re.compile("pass_?through|text_completion|realtime")
_PARAMETERS = ("model_parameters", "proxy_server_request", "optional_params")
_REDACTED = b'"redacted-by-litellm"'
_TRUNCATED = (b"(litellm_truncated skipped ", b"[base64_data truncated: ")
_NO_MESSAGES = (
    "LiteLLM left the messages out. Set turn_off_message_logging to false, and for the spend log "
    "store_prompts_in_spend_logs to true."
)


def entries(document: dict[str, Json]) -> list[Json] | None:
    payload = mapping(document.get("standard_logging_object")) or document
    return [payload] if payload.keys() >= {"call_type", "model"} and "body" not in payload else None


def read(payload: Json) -> Exchange:
    call_type = string(payload["call_type"]).lstrip("_") or "completion"
    path = _PATHS.get(call_type) or _PATHS.get(call_type.removeprefix("a"))
    if path is None and _OTHER_CALLS.search(call_type):
        return Exchange(None)
    if path is None and _NOT_CHATS.search(call_type):
        raise Unread("LiteLLM does not keep the messages of this kind of call as they were sent.")
    path = path or _PATHS["completion"]
    body = _body(payload, "input" if path == "/responses" else "messages")
    text = encode(body)
    if _REDACTED in text:
        raise Unread(_NO_MESSAGES)
    lost: set[Loss] = {"content"} if any(sign in text for sign in _TRUNCATED) else set()
    if "generate_content" in call_type:
        lost |= {"tools", "wire form"}
    failed = payload.get("status") == "failure"
    # An answer from LiteLLM's own cache repeats the usage of a call that was not made again.
    called = not failed and payload.get("cache_hit") not in (True, "True")
    return Exchange(
        body,
        path,
        status=500 if failed else 200,
        response=payload.get("response") if called else None,
        time=time_in(payload),
        usage=_usage(payload) if called else None,
        lost=frozenset(lost),
    )


def _body(payload: dict[str, Json], key: str) -> Json:
    parameters = mapping(next(filter(None, map(payload.get, _PARAMETERS)), None))
    messages = payload.get("messages") or parameters.get(key)
    if isinstance(messages, str) and messages.startswith(("[", "{")):
        try:
            messages = parse(messages)
        except ValueError:
            raise CutShort("The logger cut the messages short.") from None
    if not messages:
        raise Unread(_NO_MESSAGES)
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    user = {"user": payload["end_user"]} if payload.get("end_user") else {}
    return {
        **user,
        "tools": payload.get("tools"),
        **parameters,
        "model": payload["model"],
        key: listed(messages),
    }


def _usage(payload: dict[str, Json]) -> Usage | None:
    told = mapping(payload.get("metadata")).get("usage_object")
    usage = read_usage(mapping(told or mapping(payload.get("response")).get("usage")))
    tokens = count(payload, "prompt_tokens")
    return usage or (Usage(tokens) if tokens else None)
