"""What Amazon Bedrock's Converse refuses."""

from collections.abc import Iterator

from onehead.checking.refusals import common
from onehead.checking.refusals.common import Named, Refusal
from onehead.checking.values import content_of, role_of
from onehead.core.jsonio import mapping
from onehead.core.model import Json, dig

_KEYS = ("text", "image", "document", "toolUse", "toolResult", "reasoningContent")


def refusals(messages: list[Json]) -> Iterator[Refusal]:
    turns, before = [], ""
    for at, message in enumerate(messages):
        role, blocks = role_of(message), list(map(mapping, common.parts_of(message)))
        inner = [mapping(b) for block in blocks for b in common.parts_of(block.get("toolResult"))]
        yield from common.foreign_keys(at, blocks + inner, _KEYS)
        yield from (Refusal(kind, at, b) for b in blocks + inner for kind in _of_a_block(b))
        if role == "(system)":
            continue
        yield from common.foreign_role(at, message, ("user", "assistant"))
        if not blocks:
            yield Refusal("wrong-type" if content_of(message) else "empty-message", at)
        if role == (before or "assistant"):
            yield Refusal("same-role" if before else "opens-with-a-reply", at)
        results, calls = (_named(at, blocks, key) for key in ("toolResult", "toolUse"))
        yield from common.repeated("repeated-id", results)
        turns.append((list({result.name: result for result in results}.values()), calls))
        before = role
    yield from common.answered_at_once(turns)


def _named(at: int, blocks: list[Json], key: str) -> list[Named]:
    return [Named(str(dig(b, key, "toolUseId")), at, b) for b in blocks if key in b]


def _of_a_block(block: Json) -> Iterator[str]:
    if common.is_empty(block.get("text")):
        yield "empty-text"
    is_a_text = isinstance(block.get("text", ""), str)
    has_an_object = "toolUse" not in block or isinstance(dig(block, "toolUse", "input"), dict)
    has_blocks = "toolResult" not in block or isinstance(dig(block, "toolResult", "content"), list)
    if not (is_a_text and has_an_object and has_blocks):
        yield "wrong-type"
