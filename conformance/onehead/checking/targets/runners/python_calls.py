"""Calls a Python function for one request, and watches what it does."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import json
import os
import time
import traceback
from collections.abc import Callable
from typing import Any

from .python_objects import dumps, identities, overwrite, snapshot

_TIMING_SECONDS = 1.0


class Unfit(Exception):
    """The function cannot be checked at all."""


class Caller:
    def __init__(
        self,
        function: Callable[..., Any],
        to_native: Callable[[Any], Any] | None,
        from_native: Callable[[Any], Any] | None,
    ) -> None:
        _check_signature(function)
        if (to_native is None) != (from_native is None):
            raise Unfit("the glue must define both to_native and from_native, or neither")
        self._function = function
        self._is_native = to_native is not None
        self._to_native = to_native or _unchanged
        self._from_native = from_native or _unchanged
        self._loop: Any = None
        self._has_answered = False
        self._conversation: int | None = None
        self._stored: list[Any] = []
        self._last_result: Any = None
        self._last_items: list[Any] = []

    def source(self) -> dict[str, Any]:
        code = getattr(inspect.unwrap(self._function), "__code__", None)
        return {"file": code.co_filename, "line": code.co_firstlineno} if code else {}

    def close(self) -> None:
        if self._loop is not None:
            self._loop.close()
            self._loop = None

    def answer(self, line: str | bytes) -> str:
        request = json.loads(line)
        reply: dict[str, Any] = {"id": request["id"]}
        try:
            argument = self._argument(request)
            if self._is_native:
                reply["given"] = json.loads(dumps(self._from_native(argument)))
        except Exception as error:
            return dumps({**reply, "refused": True, "error": traceback_of(error)})
        first, self._has_answered = not self._has_answered, True
        try:
            if request.get("rounds"):
                return dumps(
                    {"id": request["id"], "result": [], "seconds": self._time(argument, request)}
                )
            return self._watch(argument, request, reply)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if first and self._takes_block_first(request):
                reply["unfit"] = (
                    "the function takes (block, messages). It must take (messages, block)."
                )
            return dumps(
                {"id": request["id"], **reply, "result": None, "error": traceback_of(error)}
            )

    def _argument(self, request: dict[str, Any]) -> Any:
        """Within a conversation, the same list and messages as last time, as a host has them."""
        messages, conversation = request["messages"], request.get("conversation")
        if conversation is None or self._is_native:
            return self._to_native(messages)
        if conversation != self._conversation:
            self._conversation, self._stored = conversation, []
        kept = 0
        with contextlib.suppress(Exception):
            while dumps(self._stored[kept]) == dumps(messages[kept]):
                kept += 1
        self._stored[kept:] = messages[kept:]
        return self._stored

    def _watch(self, argument: Any, request: dict[str, Any], reply: dict[str, Any]) -> str:
        given = list(argument) if request.get("spoil") else []
        before = snapshot(argument) if self._is_native else None
        result = self._call(argument, request["block"])
        if self._is_native and (after := snapshot(argument)) != before:
            reply["native"] = [before, after]
        if self._refills(result) and result is not argument:
            reply["refilled"] = True
        listed = isinstance(result, (list, tuple))
        seen = {
            "result": self._from_native(result)
            if self._is_native and result is not None
            else result,
            "input": self._from_native(argument),
            "same_list": result is argument,
            "spoiled": bool(request.get("spoil")) and listed,
        }
        line = dumps({**reply, **seen})
        if seen["spoiled"] and result and result[0] is not None:
            overwrite(result[0], identities(given))
        return line

    def _refills(self, result: Any) -> bool:
        """Whether this is the last call's list, with other things in it."""
        last, items = self._last_result, self._last_items
        self._last_result = result
        self._last_items = list(result) if isinstance(result, list) else []
        return result is last and list(map(id, items)) != list(map(id, self._last_items))

    def _call(self, first: Any, second: Any) -> Any:
        result = self._function(first, second)
        if not inspect.isawaitable(result):
            return result
        if self._loop is None:
            import asyncio

            self._loop = asyncio.new_event_loop()
        return self._loop.run_until_complete(result)

    def _time(self, argument: Any, request: dict[str, Any]) -> list[float]:
        times: list[float] = []
        while len(times) < request["rounds"] and sum(times) < _TIMING_SECONDS:
            copy = list(argument)
            start = time.perf_counter()
            result = self._call(copy, request["block"])
            times.append(time.perf_counter() - start)
            del result  # Freed outside the timing.
        return times

    def _takes_block_first(self, request: dict[str, Any]) -> bool:
        try:
            messages = self._to_native([{"role": "user", "content": "hi"}])
            result = self._call(request["block"], messages)
            return bool(len(result) == 2 and result[1] == messages[0])
        except (Exception, SystemExit):
            return False


def traceback_of(error: BaseException) -> str:
    """The target's own frames, and none of ours or of the import system."""
    summary = traceback.TracebackException.from_exception(error)
    hidden = (os.path.dirname(__file__), os.path.dirname(importlib.__file__), "<frozen ")
    frames = [frame for frame in summary.stack if not frame.filename.startswith(hidden)]
    # Where it was called and where it was raised. A library's frames between say little.
    summary.stack = traceback.StackSummary.from_list(frames[:2] + frames[2:][-2:])
    return "".join(summary.format(chain=len(frames) < 3)).rstrip()[-4_000:]


def _check_signature(function: Any) -> None:
    if not callable(function):
        raise Unfit(f"the target is a {type(function).__name__}, not a function")
    try:
        signature = inspect.signature(function, follow_wrapped=False)
        if any(p.kind is p.VAR_POSITIONAL for p in signature.parameters.values()):
            return  # A wrapper may supply arguments of its own.
    except (TypeError, ValueError):
        return
    try:
        signature.bind([], "")
    except TypeError:
        name = getattr(function, "__name__", "the function")
        raise Unfit(
            f"wrong signature: {name}{signature} cannot be called as (messages, block). "
            "Wrap it in a function that can."
        ) from None


def _unchanged(messages: Any) -> Any:
    return messages
