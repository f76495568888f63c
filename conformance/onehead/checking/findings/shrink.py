"""Makes a failing case as small as it will go.

Hypothesis can shrink only what it drew, and not a fault that needs earlier calls or a second
process. So cases are shrunk by their structure, whatever made them, and a fault gets the same
example under every seed.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, count
from typing import TypeVar

from onehead.checking.case import PLAIN_BLOCK, PLAIN_TEXT, Case
from onehead.checking.profiles import Profile
from onehead.checking.values import encoded
from onehead.core.model import Json

_Sequence = TypeVar("_Sequence", str, list[Json])
_ONE_BY_ONE = 24
"""Beyond this length, only whole chunks are tried."""
_FEW_MESSAGES = 8
"""More are folded in a report, and easier to follow if they keep their own texts."""
_SECONDS = 10.0
_BYTES_PER_ATTEMPT = 60_000
"""A larger case counts as several attempts."""
_WORDS = ("hello", "why", "so", "fine", "thanks", "sure", "bye")
_KEPT_KEYS = ("role", "type", "content", "parts", "timestamp")
_TEXT_KEYS = ("content", "text", "summary", "thinking", "output")


def shrink(case: Case, profile: Profile, fails: Callable[[Case], bool], attempts: int) -> Case:
    """Every history that is tried is one that the provider would take."""
    shrinker = _Shrinker(case, profile, fails, attempts)
    shrinker.run()
    if attempts:
        shrinker.make_texts_differ()
    return shrinker.best


class _Shrinker:
    def __init__(
        self, case: Case, profile: Profile, fails: Callable[[Case], bool], attempts: int
    ) -> None:
        self.best = case
        self._profile = profile
        self._fails = fails
        self._attempts = attempts
        self._deadline = time.monotonic() + _SECONDS
        self._refuted: set[int] = set()
        self._is_blank = profile.blankness(case.block)

    def run(self) -> None:
        filler = " " if self._is_blank else PLAIN_BLOCK
        plain = self._profile.plain_messages
        simple_block = not self.best.block or self._with_block(filler)
        simple_history = self._with_messages(plain)
        if not simple_history:
            _shorten(self.best.messages, plain, self._with_messages)
        if not simple_block:
            _shorten(self.best.block or "", filler, self._with_block)
        if not simple_history and len(self.best.messages) <= _FEW_MESSAGES:
            while any(map(self._with_messages, _simpler(self.best.messages))):
                pass
            for index in range(len(self.best.messages)):
                self._shorten_texts(self.best.messages[index], (index,))

    def make_texts_differ(self) -> None:
        """So that a reader can tell which message is which. A fault may need them alike."""
        self._attempts, self._deadline = 1, float("inf")
        self._with_messages(_with_other_texts(self.best.messages, set()))

    def _shorten_texts(self, value: Json, path: tuple[str | int, ...]) -> None:
        if isinstance(value, str) and path[-1] in _TEXT_KEYS and len(value) > len(PLAIN_TEXT):
            _shorten(
                value, "x", lambda new: self._with_messages(_put(self.best.messages, path, new))
            )
        elif isinstance(value, dict | list):
            for step, item in value.items() if isinstance(value, dict) else enumerate(value):
                self._shorten_texts(item, (*path, step))

    def _with_block(self, block: str) -> bool:
        if self._profile.blankness(block) != self._is_blank:
            return False
        old = self.best.block
        before = tuple(replace(s, block=block) if s.block == old else s for s in self.best.before)
        during = tuple(replace(s, block=block) if s.block == old else s for s in self.best.during)
        return self._try(replace(self.best, block=block, before=before, during=during))

    def _with_messages(self, messages: list[Json]) -> bool:
        if self._attempts <= 0 or self.best.sample is not None:
            return False
        old = self.best.messages
        before = tuple(
            replace(s, messages=messages) if s.messages == old else s for s in self.best.before
        )
        candidate = replace(self.best, messages=messages, before=before)
        return self._profile.is_valid(messages) and self._try(candidate)

    def _try(self, candidate: Case) -> bool:
        text = encoded([candidate.messages, candidate.block])
        key = hash(text)
        if key == hash(encoded([self.best.messages, self.best.block])):
            return True
        if key in self._refuted or self._attempts <= 0 or time.monotonic() > self._deadline:
            return False
        self._attempts -= 1 + len(text) // _BYTES_PER_ATTEMPT
        if not self._fails(candidate):
            self._refuted.add(key)
            return False
        self.best = candidate
        return True


def _shorten(items: _Sequence, filler: _Sequence, accept: Callable[[_Sequence], bool]) -> None:
    """Cut the ends by bisection, then chunks, then make what is left plain."""
    if isinstance(items, str) and len(items) > 1 and accept(filler * len(items)):
        items = filler * len(items)
    whole = items
    items = whole[: _least(len(whole), lambda size: accept(whole[:size]))]
    start = items
    items = start[len(start) - _least(len(start), lambda size: accept(start[-size:])) :]
    size = len(items) // 2
    while size and len(items) <= size * _ONE_BY_ONE:
        for index in reversed(range(0, len(items), size)):
            if len(items) > size and accept(shorter := items[:index] + items[index + size :]):
                items = shorter
        size //= 2
    if len(items) <= (_ONE_BY_ONE if isinstance(items, str) else _FEW_MESSAGES):
        for index in range(len(items)):
            if accept(plainer := items[:index] + filler + items[index + 1 :]):
                items = plainer


def _least(length: int, accept: Callable[[int], bool]) -> int:
    """The least size, from 1 up, that is accepted. Small sizes are cheap, so they come first."""
    low, high = 1, length
    while low < high:
        size = min(low * 2, (low + high) // 2)
        if accept(size):
            high = size
        else:
            low = size + 1
    return high


def _simpler(value: Json, key: str | int = 0) -> Iterator[Json]:
    """Each way to make the value one step more like a plain message."""
    if key == "content" and value != PLAIN_TEXT:
        yield PLAIN_TEXT
    if key == "role" and value != "user":
        yield "user"
    if isinstance(value, dict):
        if "role" in value and not {"content", "parts"} & value.keys():
            yield value | {"content": PLAIN_TEXT}
        yield from (
            {k: v for k, v in value.items() if k != drop}
            for drop in value
            if drop not in _KEPT_KEYS
        )
        for name, item in value.items():
            yield from (value | {name: simpler} for simpler in _simpler(item, name))
    elif isinstance(value, list):
        if 1 < len(value) <= _ONE_BY_ONE:
            # A tool call can only go together with its result.
            for size in (1, 2)[: len(value) - 1]:
                starts = range(len(value) - size + 1)
                yield from (value[:index] + value[index + size :] for index in starts)
        for index, item in enumerate(value[:_ONE_BY_ONE]):
            yield from (_put(value, (index,), simpler) for simpler in _simpler(item, index))
    elif isinstance(value, str) and key in _TEXT_KEYS and value != PLAIN_TEXT:
        yield PLAIN_TEXT
    elif key == "timestamp" and isinstance(value, int) and value > 1:
        yield 1


def _with_other_texts(value: Json, used: set[str], key: str = "") -> Json:
    if isinstance(value, dict):
        return {name: _with_other_texts(item, used, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_other_texts(item, used) for item in value]
    if value == PLAIN_TEXT or (key in _TEXT_KEYS and isinstance(value, str) and value.isalnum()):
        words = chain([value], _WORDS, (f"text{number}" for number in count(len(used))))
        used.add(value := next(word for word in words if word not in used))
    return value


def _put(value: Json, path: tuple[str | int, ...], new: Json) -> Json:
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = _put(value[path[0]], path[1:], new)
    return copy
