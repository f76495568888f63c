"""Calls a Python function for one request, and watches what it does."""

from __future__ import annotations

import contextlib
import copy
import dis
import importlib
import inspect
import json
import operator
import os
import traceback
from collections import deque
from collections.abc import AsyncIterator, Iterator
from time import perf_counter
from typing import Any, NamedTuple

from .python_guard import Stopped, is_standard
from .python_modes import Function
from .python_objects import (
    as_request,
    dumps,
    frozen,
    heads_in,
    identities,
    overwrite,
    place_of_history,
    snapshot,
)

_TIMING_SECONDS = 1.0
_NEVER_CALLED = "the function returns a function, which nothing would call. See --factory."


class Unfit(Exception):
    """The function cannot be checked at all."""


class Glue(NamedTuple):
    to_native: Any = None
    from_native: Any = None
    accepts: Any = None
    samples: Any = None
    allow_text: Any = None


class Caller:
    def __init__(self, function: Any, glue: Glue, owner: Any = None, clock: Any = None) -> None:
        if not callable(function):
            raise Unfit(f"the target is a {type(function).__name__}, not a function")
        if (glue.to_native is None) != (glue.from_native is None):
            raise Unfit("the glue must define both to_native and from_native, or neither")
        if glue.samples is not None:
            _demand_histories(glue.samples)
        texts = glue.allow_text or ()
        if not isinstance(texts, (list, tuple)) or not all(
            type(t) is str and t.strip() for t in texts
        ):
            raise Unfit("allow_text must be a list of texts, none of them empty")
        self._function = Function(function, owner)
        self._glue = glue
        self._clock = clock
        self.watcher: Any = contextlib.nullcontext()
        """It is put around each call, and may be replaced with a `python_source.Watcher`."""
        self._loop: Any = None
        self._conversation: int | None = None
        self._stored: list[Any] = []
        self._last_list: Any = None
        self._last_items: list[Any] = []

    def facts(self) -> dict[str, Any]:
        return {
            "source": self._function.place(),
            "takes_one": self._function.takes_one(),
            "samples": len(self._glue.samples or ()),
            "allow_text": list(self._glue.allow_text or ()),
        }

    def close(self) -> None:
        if self._loop is not None:
            self._loop.close()
            self._loop = None

    def answer(self, request: dict[str, Any]) -> str:
        process = os.getpid()
        try:
            return self._answer(request)
        except Stopped as stopped:
            return dumps({"id": request["id"], "declined": str(stopped)})
        finally:
            if os.getpid() != process:
                os._exit(0)  # The target forked, and only one of the two may answer.

    def _answer(self, request: dict[str, Any]) -> str:
        reply: dict[str, Any] = {"id": request["id"]}
        if misfit := self._function.misfit(request.get("mode")):
            return dumps({**reply, "error": misfit, "misfit": misfit})
        if self._clock:
            self._clock.set(request["clock"])
        try:
            argument = self._argument(request)
            others = [
                (self._argument(other), other["block"]) for other in request.get("during", ())
            ]
            if self._glue.to_native or "sample" in request:
                reply["given"] = json.loads(dumps(self._from_native(argument)))
        except _Declined:
            return dumps({**reply, "declined": "accepts returned false"})
        except Exception as error:
            return dumps({**reply, "declined": f"the glue raised {_last_line(error)}"})
        try:
            if request.get("rounds"):
                return dumps({**reply, "result": [], "seconds": self._time(argument, request)})
            return self._watch(argument, others, request, reply)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            reply.update(error=traceback_of(error), deliberate=_is_deliberate(error))
            with contextlib.suppress(Exception):
                return dumps({**reply, "input": self._from_native(argument)})
            return dumps(reply)

    def _from_native(self, messages: Any) -> Any:
        return self._glue.from_native(messages) if self._glue.from_native else messages

    def _argument(self, request: dict[str, Any]) -> Any:
        """Within a conversation, the same list and messages as last time, as a host has them."""
        messages, conversation = request["messages"], request.get("conversation")
        if "sample" in request:
            front = (
                self._glue.to_native(messages) if self._glue.to_native and messages else messages
            )
            return [*front, *copy.deepcopy(self._glue.samples[request["sample"]])]
        if self._glue.accepts and not self._glue.accepts(messages, request["block"]):
            raise _Declined
        if self._glue.to_native:
            return self._glue.to_native(messages)
        if conversation is None:
            return messages
        if conversation != self._conversation:
            self._conversation, self._stored = conversation, []
        kept = 0
        with contextlib.suppress(Exception):
            while frozen(self._stored[kept]) == frozen(messages[kept]):
                kept += 1
        self._stored[kept:] = messages[kept:]
        return self._stored

    def _watch(
        self, argument: Any, others: list[Any], request: dict[str, Any], reply: dict[str, Any]
    ) -> str:
        given = list(argument) if request.get("spoil") else []
        is_native = "given" in reply
        before = snapshot(argument) if is_native else frozen(argument)
        if self._clock:
            self._clock.was_read = False
        try:
            with self.watcher:
                result = self._call(request, argument, others, reply)
                if request.get("input_only"):
                    self._finish(result, reply)
        finally:
            if getattr(self.watcher, "ran_new_lines", False):
                reply["new_lines"] = True
            if self._clock and self._clock.was_read:
                reply["read_clock"] = True
            if is_native and (after := snapshot(argument)) != before:
                reply["native"] = [before, after]
        seen = {"result": None, "input": self._from_native(argument)}
        if request.get("input_only"):
            return dumps({**reply, **seen})
        shown = as_request(result) or result
        place = place_of_history(shown)
        messages = shown if place is None else shown[place]
        if self._refills(messages) and messages is not argument:
            reply["refilled"] = True
        seen["result"] = self._converted(result, shown, place, request)
        seen["same_list"] = messages is argument or result is argument
        seen["spoiled"] = bool(request.get("spoil")) and isinstance(shown, (list, tuple, dict))
        if not is_native and before and before == frozen(argument):
            seen = _without_the_input(seen)
        line = dumps({**reply, **seen})
        if seen["spoiled"]:
            overwrite(heads_in(shown, place, len(given)), identities(given))
        return line

    def _converted(self, result: Any, shown: Any, place: Any, request: dict[str, Any]) -> Any:
        """`from_native` is for messages. Where lists are the rule, it may take a whole result."""
        if not self._glue.from_native or result is None or request.get("converts"):
            return shown
        if place is None or not request.get("returns_requests"):
            try:
                return self._from_native(result)
            except Exception:
                if place is None:
                    raise
        converted: Any = dict(shown) if isinstance(shown, dict) else list(shown)
        converted[place] = self._from_native(shown[place])
        return converted

    def _refills(self, messages: Any) -> bool:
        """Whether this is the last call's list, with other things in it."""
        last, items = self._last_list, self._last_items
        self._last_list = messages
        self._last_items = list(messages) if isinstance(messages, list) else []
        return messages is last and list(map(id, items)) != list(map(id, self._last_items))

    def _call(
        self, request: dict[str, Any], argument: Any, others: list[Any], reply: dict[str, Any]
    ) -> Any:
        start, mode = self._function.call, request.get("mode")
        if others:
            half = len(others) // 2
            calls = [*others[:half], (argument, request["block"]), *others[half:]]
            return self._wait(_overlapped([start(mode, *call) for call in calls], half))
        result = start(mode, argument, request["block"])
        if type(result) is not list and inspect.isawaitable(result):
            reply["awaited"] = True
            return self._wait(result)
        return result

    def _finish(self, result: Any, reply: dict[str, Any]) -> None:
        """A result that nobody reads may not have done its work yet."""
        if isinstance(result, Iterator):
            deque(result, maxlen=0)
        elif isinstance(result, AsyncIterator):
            self._wait(_exhausted(result))
        elif inspect.isfunction(result):
            reply["misfit"] = _NEVER_CALLED

    def _wait(self, awaitable: Any) -> Any:
        if self._loop is None:
            import asyncio

            self._loop = asyncio.new_event_loop()
        return self._loop.run_until_complete(awaitable)

    def _time(self, argument: Any, request: dict[str, Any]) -> list[float]:
        times: list[float] = []
        while len(times) < request["rounds"] and sum(times) < _TIMING_SECONDS:
            messages = list(argument)
            start = perf_counter()
            result = self._call(request, messages, [], {})
            times.append(perf_counter() - start)
            del result  # Freed outside the timing.
        return times


class _Declined(Exception):
    pass


def _demand_histories(samples: Any) -> None:
    usage = "samples must be a list of histories, each a list of messages"
    if not isinstance(samples, (list, tuple)):
        raise Unfit(f"{usage}, and it is a {type(samples).__name__}")
    for number, sample in enumerate(samples):
        if not isinstance(sample, (list, tuple)):
            raise Unfit(f"{usage}, and samples[{number}] is a {type(sample).__name__}")
        try:
            copy.deepcopy(sample)
        except Exception as error:
            raise Unfit(f"samples[{number}] cannot be copied: {_last_line(error)}") from None


def _is_deliberate(error: BaseException) -> bool:
    """Whether a `raise` made it, outside the standard library and the methods behind a lookup."""
    last: Any = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code
    return (
        dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
        and not isinstance(error, AssertionError)
        and code.co_name not in ("__getitem__", "__getattr__", "__missing__")
        and not is_standard(code.co_filename)
    )


def _without_the_input(seen: dict[str, Any]) -> dict[str, Any]:
    """Sending an untouched history back, twice, would take a quarter of a check's time."""
    given, result = seen.pop("input"), seen["result"]
    start = len(result) - len(given) if type(result) is list else -1
    if start >= 0 and all(map(operator.is_, result[start:], given)):
        seen.update(result=result[:start], then_the_input=True)
    return {**seen, "untouched": True}


async def _overlapped(results: list[Any], own: int) -> Any:
    """One of the results, once all have come."""
    import asyncio

    async def finished(result: Any) -> Any:
        return await result if inspect.isawaitable(result) else result

    tasks = [asyncio.ensure_future(finished(result)) for result in results]
    await asyncio.gather(*tasks, return_exceptions=True)
    return tasks[own].result()


async def _exhausted(items: Any) -> None:
    async for _ in items:
        pass


def _last_line(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".partition("\n")[0][:200]


def traceback_of(error: BaseException) -> str:
    """The target's own frames, and none of ours or of the import system."""
    summary = traceback.TracebackException.from_exception(error)
    hidden = (os.path.dirname(__file__), os.path.dirname(importlib.__file__), "<frozen ")
    frames = [frame for frame in summary.stack if not frame.filename.startswith(hidden)]
    # Where it was called and where it was raised. A library's frames between say little.
    summary.stack = traceback.StackSummary.from_list(frames[:2] + frames[2:][-2:])
    return "".join(summary.format(chain=len(frames) < 3)).rstrip()[-4_000:]
