"""The ways to call a Python function, and whether its signature allows each."""

from __future__ import annotations

import inspect
import re
from typing import Any

_FORMS = {
    None: (2, "(messages, block)"),
    "block-first": (2, "(block, messages)"),
    "no-block": (1, "(messages)"),
    "factory": (1, "(block)"),
}
_NAMES_A_BLOCK = re.compile("block|system|prompt|instruction", re.IGNORECASE)


class Function:
    def __init__(self, function: Any, owner: Any) -> None:
        """`owner` is what holds the function, and its name there."""
        holder, name = owner or (None, "")
        is_method = inspect.isclass(holder) and inspect.isfunction(
            inspect.getattr_static(holder, name, None)
        )
        self._function = function
        self._method = name if is_method and _is_unbound(function) else None
        self._maker: Any = holder if self._method else function
        self._made: dict[Any, Any] = {}
        self._misfits: dict[str | None, str] = {}

    def call(self, mode: str | None, messages: Any, block: Any) -> Any:
        if mode is None:
            return self._function(messages, block)
        if mode == "no-block":
            return self._function(messages)
        if mode == "block-first":
            return self._function(block, messages)
        if block not in self._made:
            made = self._maker(block)
            self._made[block] = getattr(made, self._method) if self._method else made
        return self._made[block](messages)

    def place(self) -> dict[str, Any]:
        function = inspect.unwrap(getattr(self._function, "func", self._function))
        if not hasattr(function, "__code__"):
            function = (function if inspect.isclass(function) else type(function)).__call__
        code = getattr(function, "__code__", None)
        return {"file": code.co_filename, "line": code.co_firstlineno} if code else {}

    def takes_one(self) -> bool:
        """Whether it can be called with messages alone, and has no parameter for a block."""
        signature = _signature(self._function)
        if signature is None or self._method or not _binds(signature, 1):
            return False
        return not _NAMES_A_BLOCK.search("".join(list(signature.parameters)[1:2]))

    def misfit(self, mode: str | None) -> str:
        if mode not in self._misfits:
            self._misfits[mode] = self._misfit(mode)
        return self._misfits[mode]

    def _misfit(self, mode: str | None) -> str:
        count, form = _FORMS[mode]
        if self._method and mode != "factory":
            owner = self._maker.__name__
            return (
                f"{owner}.{self._method} is an instance method. Make an instance in a file of "
                f"your own, as in `build = {owner}().{self._method}`, and check that file's build."
            )
        signature = _signature(self._maker)
        if signature is None or _binds(signature, count):
            return ""
        name = getattr(self._maker, "__name__", "the function")
        return (
            f"wrong signature: {name}{signature} cannot be called as {form}. "
            "Wrap it in a function that can."
        )


def _is_unbound(function: Any) -> bool:
    """A class may also be a mere namespace for a function of (messages, block)."""
    signature = _signature(function)
    return signature is None or list(signature.parameters)[:1] == ["self"]


def _signature(function: Any) -> inspect.Signature | None:
    try:
        signature = inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return None
    # A wrapper may supply arguments of its own.
    is_open = any(p.kind is p.VAR_POSITIONAL for p in signature.parameters.values())
    return None if is_open else signature


def _binds(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*[None] * count)
    except TypeError:
        return False
    return True
