"""What Anthropic's Messages API refuses."""

import re
from collections.abc import Iterator
from itertools import groupby

from onehead.checking.refusals import common
from onehead.checking.refusals.common import Named, Refusal, is_empty
from onehead.checking.values import content_of, content_text, role_of
from onehead.core.jsonio import listed, mapping, string
from onehead.core.model import Json, dig
from onehead.dialects.pieces import MOST_MARKERS

_ROLES = ("user", "assistant", "system")
_TYPES = ("text", "image", "document", "thinking", "redacted_thinking", "tool_use", "tool_result")
_ID = re.compile(r"[\w-]+", re.ASCII)
_Block = tuple[int, dict[str, Json]]


def refusals(messages: list[Json]) -> Iterator[Refusal]:
    """Neighbours of one role are one turn. The request's `system` may be the first message."""
    turns, calls, markers = [], [], []
    for _, run in groupby(enumerate(messages), lambda pair: role_of(pair[1])):
        blocks: list[_Block] = []
        for at, message in run:
            yield from _of_a_message(at, message, is_last=at == len(messages) - 1)
            content = content_of(message)
            blocks += [(at, mapping(block)) for block in listed(content or None)]
        results, asked = _named(blocks, "tool_result"), _named(blocks, "tool_use")
        turns.append((results, asked))
        calls += asked
        if any(block for _, block in blocks):
            yield from _of_a_turn(blocks, results)
            markers += [
                (at, b) for at, outer in blocks for b in _within(outer) if b.get("cache_control")
            ]
    yield from common.answered_at_once(turns)
    yield from common.repeated("repeated-id", calls)
    yield from _of_the_markers(markers)
    yield from _of_the_ends(messages)


def _named(blocks: list[_Block], kind: str) -> list[Named]:
    return [
        Named(str(block.get("id", block.get("tool_use_id"))), at, block)
        for at, block in blocks
        if block.get("type") == kind
    ]


def _within(block: dict[str, Json]) -> list[dict[str, Json]]:
    inner = common.parts_of(block) if block.get("type") == "tool_result" else []
    return [*map(mapping, inner), block]


def _of_a_message(at: int, message: Json, *, is_last: bool) -> Iterator[Refusal]:
    role, content = role_of(message), content_of(message)
    yield from common.foreign_role(at, message, _ROLES)
    if not content:
        if not (is_last and role == "assistant" and content is not None):
            yield Refusal("empty-message", at)
    elif isinstance(content, list):
        yield from common.foreign_parts(at, content, _TYPES)
    elif is_empty(content) and role != "(system)":
        yield Refusal("empty-text", at)
    elif not isinstance(content, str):
        yield Refusal("wrong-type", at, {"content": content})


def _of_a_turn(blocks: list[_Block], results: list[Named]) -> Iterator[Refusal]:
    late = (r for r, (_, first) in zip(results, blocks, strict=False) if r.part is not first)
    yield from (Refusal("result-not-first", result.at, result.part) for result in late)
    served = set()
    for at, outer in blocks:
        kind = string(outer.get("type"))
        if kind == "tool_result":
            yield from common.foreign_parts(at, common.parts_of(outer), _TYPES)
        elif kind.endswith("_tool_use"):
            served.add(str(outer.get("id")))
        elif kind.endswith("_tool_result") and str(outer.get("tool_use_id")) not in served:
            yield Refusal("result-without-call", at, outer)
        for block in _within(outer):
            for fault in _of_a_block(block):
                yield Refusal(fault, at, block)


def _of_a_block(block: dict[str, Json]) -> Iterator[str]:
    kind = block.get("type")
    if kind == "text" and not isinstance(block.get("text"), str):
        yield "wrong-type"
    elif kind == "text" and is_empty(block["text"]):
        yield "empty-text"
    elif kind == "thinking" and not block.get("signature"):
        yield "signature-lost"
    elif kind == "tool_result" and not isinstance(block.get("content"), str | list | None):
        yield "wrong-type"
    elif kind == "tool_use":
        yield from () if isinstance(block.get("input"), dict) else ["wrong-type"]
        yield from () if _ID.fullmatch(string(block.get("id"))) else ["bad-id"]


def _of_the_markers(marked: list[_Block]) -> Iterator[Refusal]:
    yield from (Refusal("too-many-markers", *one) for one in marked[MOST_MARKERS:][:1])
    lasts = [dig(block, "cache_control", "ttl") == "1h" for _, block in marked]
    if lasts != sorted(lasts, reverse=True):
        yield Refusal("marker-order", *marked[lasts.index(True, lasts.index(False))])


def _of_the_ends(messages: list[Json]) -> Iterator[Refusal]:
    first = next((at for at, m in enumerate(messages) if role_of(m) != "(system)"), None)
    if first is None:
        return
    if role_of(messages[first]) == "system":
        yield Refusal("system-first", first)
    if role_of(messages[first]) == "assistant":
        yield Refusal("opens-with-a-reply", first)
    text = content_text(messages[-1]) or ""
    if role_of(messages[-1]) == "assistant" and text != text.rstrip():
        yield Refusal("prefill-space", len(messages) - 1)
