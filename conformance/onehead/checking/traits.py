"""Sorts cases into classes.

A shrunk case keeps only the traits that its fault needs. Any other case that has all of those
traits, and breaks the same rule in the same way, is taken to show the same fault. What a baseline
of format 1 excuses rests on these classes alone, so they must stay as they are.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from onehead.checking.case import PLAIN_BLOCK, PLAIN_TEXT, Case
from onehead.checking.values import content_of, role_of, strings
from onehead.core.model import Json
from onehead_reference import SYSTEM_INSTRUCTIONS_HEADER, is_blank

LONG_TEXT, MANY_MESSAGES = 200, 16
USUAL_KEYS = frozenset({"role", "content", "parts", "timestamp"})
PLAIN_BLOCKS = {"text": PLAIN_BLOCK, "null": None, "empty": "", "whitespace": " "}
WIDE_CLASSES = {"any": tuple(PLAIN_BLOCKS), "any blank": ("null", "empty", "whitespace")}
"""For a fault that shows in each of these classes of block, and so is one finding."""
_READ = 2_000
"""Only the start of a message's text is read, since the largest cases have megabytes."""
_CERTAIN_TEXT = "certain text"
_CHARACTERS = {
    "whitespace": re.compile(r"[ \t]"),
    "line ends": re.compile(r"[\n\r]"),
    "control characters": re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]"),
    "non-ASCII": re.compile(r"[^\x00-\x7f]"),
    "punctuation": re.compile(r"[!-/:-@\[-`{-~]"),
}
_IN_BLOCK = _CHARACTERS | {
    "certain letters or digits": re.compile(rf"[^\W_{PLAIN_BLOCK}]", re.ASCII),
}


class Traits(NamedTuple):
    block_class: str
    block: frozenset[str]
    history: frozenset[str]

    def within(self, other: "Traits") -> bool:
        return (
            other.block_class in WIDE_CLASSES.get(self.block_class, (self.block_class,))
            and self.block <= other.block
            and self.history <= other.history
        )


class TraitReader:
    """Cases share their message lists and blocks, so each is read once."""

    def __init__(self) -> None:
        self._histories: dict[int, tuple[list[Json], frozenset[str]]] = {}
        self._blocks: dict[str | None, tuple[str, frozenset[str]]] = {}

    def __call__(self, case: Case) -> Traits:
        if id(case.messages) not in self._histories:
            self._histories[id(case.messages)] = (case.messages, history_traits(case.messages))
        if case.block not in self._blocks:
            self._blocks[case.block] = block_traits(case.block)
        return Traits(*self._blocks[case.block], self._histories[id(case.messages)][1])


def block_traits(block: str | None) -> tuple[str, frozenset[str]]:
    if not block:
        return "null" if block is None else "empty", frozenset()
    found = {name for name, pattern in _IN_BLOCK.items() if pattern.search(block)}
    if len(block) > LONG_TEXT:
        found.add("great length")
    if is_blank(block):
        return "whitespace", frozenset(found - {"whitespace"})
    return "text", frozenset(found)


def history_traits(messages: list[Json]) -> frozenset[str]:
    found = {trait for message in messages for trait in _message_traits(message)}
    if not messages:
        found.add("no messages")
    if len(messages) > 1:
        found.add("several messages")
    if len(messages) > MANY_MESSAGES:
        found.add("many messages")
    return frozenset(found)


def _message_traits(message: Json) -> set[str]:
    if not isinstance(message, dict):
        return {"a value that is no object"}
    role, content = role_of(message), content_of(message)
    found = set() if role == "user" else {f"role {role}" if role else "no role"}
    if not role and "type" in message:
        found.add(f"{message['type']} items")
    if isinstance(content, list):
        kinds = set(map(kind_of, content)) - ({"text"} if "parts" in message else set())
        found.update(f"{kind} parts" for kind in kinds)
    if not content:
        found.add("no content" if content is None else "empty content")
    if not USUAL_KEYS.issuperset(message):
        found.add("other fields")
    if message.get("timestamp", 1) != 1:
        found.add("certain timestamps")
    parts = content if isinstance(content, list) else [content]
    for text in strings([_without_type(part) for part in parts]):
        found |= _text_traits(text)
    return found


def kind_of(part: Json) -> str:
    """Gemini's parts have no type, and are known by their first key."""
    return (
        str(part.get("type") or next(iter(part), "empty")) if isinstance(part, dict) else "untyped"
    )


def _without_type(part: Json) -> Json:
    return (
        [value for key, value in part.items() if key != "type"] if isinstance(part, dict) else part
    )


@lru_cache(maxsize=1_024)
def _text_traits(text: str) -> frozenset[str]:
    if text in ("", PLAIN_TEXT):
        return frozenset()
    start = text[:_READ]
    found = {f"{name} in a text" for name, pattern in _CHARACTERS.items() if pattern.search(start)}
    found |= {"a long text"} if len(text) > LONG_TEXT else set()
    found |= {"the header"} if SYSTEM_INSTRUCTIONS_HEADER in text else set()
    return frozenset({_CERTAIN_TEXT, *found})
