"""What the formats' rules share."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from onehead.checking.values import content_of, role_of
from onehead.core.jsonio import mapping
from onehead.core.model import Json
from onehead_reference import is_blank

ROLES = ("system", "developer", "user", "assistant", "model", "tool", "function", "toolResult")
_TYPES = {
    *("text", "image_url", "input_audio", "file", "refusal", "function"),
    *("input_text", "output_text", "input_image", "input_file"),
    *("function_call", "function_call_output", "reasoning"),
    *("image", "document", "thinking", "redacted_thinking", "tool_use", "tool_result"),
    *("tool-call", "tool-result", "toolCall"),
}
"""The types of part that some format has. Any other is taken on trust, as providers add them."""
_KEYS = {
    *("text", "inlineData", "fileData", "functionCall", "functionResponse"),
    *("image", "document", "toolUse", "toolResult", "reasoningContent"),
}
"""The same, for the formats whose parts have no type."""


class Refusal(NamedTuple):
    kind: str
    at: int
    """The index of the message that causes it."""
    part: Json = None


class Named(NamedTuple):
    """A call or a result, with what ties the two together."""

    name: str
    at: int
    part: Json


def parts_of(message: Json) -> list[Json]:
    content = content_of(message)
    return content if isinstance(content, list) else []


def is_empty(text: Json) -> bool:
    """A character that only some languages take for whitespace may go either way."""
    return isinstance(text, str) and not text.strip() and is_blank(text)


def foreign_role(at: int, message: Json, own: Collection[str]) -> Iterator[Refusal]:
    if role_of(message) in ROLES and role_of(message) not in own:
        yield Refusal("foreign-role", at, {"role": role_of(message)})


def foreign_parts(at: int, parts: list[Json], own: Collection[str]) -> Iterator[Refusal]:
    """For a format whose parts have a type."""
    for part in parts:
        kind = mapping(part).get("type")
        is_untyped = kind is None and (isinstance(part, str) or mapping(part).keys() & _KEYS)
        if is_untyped or (isinstance(kind, str) and kind in _TYPES and kind not in own):
            yield Refusal("foreign-part", at, part)


def foreign_keys(at: int, parts: list[Json], own: Collection[str]) -> Iterator[Refusal]:
    """For a format whose parts are known by their key."""
    for part in map(mapping, parts):
        if str(part.get("type")) in _TYPES or any(key in _KEYS and key not in own for key in part):
            yield Refusal("foreign-part", at, part)


def unpaired(calls: list[Named], results: list[Named]) -> Iterator[Refusal]:
    if not (calls or results):
        return
    for kind, some, others in (
        ("result-without-call", results, calls),
        ("call-without-result", calls, results),
    ):
        left = Counter(other.name for other in others)
        for one in some:
            left[one.name] -= 1
            if left[one.name] < 0:
                yield Refusal(kind, one.at, one.part)


def answered_at_once(turns: Iterable[tuple[list[Named], list[Named]]]) -> Iterator[Refusal]:
    """Each turn is given as its results and its calls. It must answer just the turn before."""
    asked: list[Named] = []
    for results, calls in (*turns, ([], [])):
        if asked or results:
            yield from unpaired(asked, results)
        asked = calls


def repeated(kind: str, some: Iterable[Named]) -> Iterator[Refusal]:
    seen = set()
    for one in some:
        if one.name in seen:
            yield Refusal(kind, one.at, one.part)
        seen.add(one.name)
