"""Amazon Bedrock's Converse."""

import re
from collections.abc import Iterable, Iterator

from onehead.core.jsonio import listed, mapping
from onehead.core.model import Json
from onehead.dialects import base
from onehead.dialects.base import Body, Dialect, Envelope
from onehead.dialects.pieces import MOST_MARKERS, Piece, Role

_OWN_KEYS = frozenset({"toolConfig", "inferenceConfig", "modelId"})


def _fits(body: Body) -> bool:
    messages = body.get("messages")
    if not base.has_roles(messages):
        return False
    first = mapping(listed(messages)[0]).get("content")
    untyped = isinstance(first, list) and any("type" not in mapping(block) for block in first)
    return untyped or bool(_OWN_KEYS & body.keys())


def _envelope(body: Body) -> Envelope:
    return Envelope(
        base.system_message(body.get("system")),
        mapping(body.get("toolConfig")).get("tools"),
        head_hidden="promptVariables" in body,
        most_markers=MOST_MARKERS,
    )


def _pieces(message: Json) -> Iterable[Piece]:
    role = base.role_of(message)
    blocks = _blocks(role, mapping(message).get("content"))
    return base.with_fields(blocks, role, base.others(message, "content"))


def _blocks(role: Role, content: Json) -> Iterator[Piece]:
    for block in _uncached(content):
        fields = mapping(block)
        if use := mapping(fields.get("toolUse")):
            extra = base.others(use, "toolUseId", "name", "input")
            yield base.call(use.get("toolUseId"), use.get("name"), use.get("input"), extra)
        elif role != "assistant" and (answer := mapping(fields.get("toolResult"))):
            extra = base.others(answer, "toolUseId", "content")
            said, is_error = _uncached(answer.get("content")), answer.get("status") == "error"
            extra |= {"status": "error"} if is_error else {}
            yield base.result(answer.get("toolUseId"), said, extra, is_error=is_error)
        elif "reasoningContent" in fields:
            yield base.opaque(role, block, "reasoning")
        elif guarded := mapping(fields.get("guardContent")):
            # The wrapper speaks to the guardrail, and clients move it to the newest message.
            text = mapping(guarded.get("text")).get("text")
            yield from base.plain(role, guarded if text is None else text)
        else:
            yield from base.plain(role, block)


def _uncached(blocks: Json) -> list[Json]:
    return [block for block in listed(blocks) if "cachePoint" not in mapping(block)]


DIALECT = Dialect(
    name="converse",
    path=re.compile(r"/model/(?P<model>.+)/converse(?:-stream)?$"),
    fields=("system", "messages"),
    fits=_fits,
    envelope=_envelope,
    pieces=_pieces,
    tools=_uncached,
)
