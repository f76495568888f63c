"""Amazon Bedrock's Converse."""

import re
from collections.abc import Iterator

from onehead.auditing.dialects import base
from onehead.auditing.dialects.base import Body, Dialect, Envelope
from onehead.auditing.jsonio import listed, mapping
from onehead.auditing.parts import Piece
from onehead.core.model import Json

_OWN_KEYS = frozenset({"toolConfig", "inferenceConfig", "modelId"})


def _fits(body: Body) -> bool:
    messages = body.get("messages")
    if not base.has_roles(messages):
        return False
    untyped = any("type" not in block for block in base.blocks_in(listed(messages)[:1]))
    return untyped or bool(_OWN_KEYS & body.keys())


def _envelope(body: Body) -> Envelope:
    tools = mapping(body.get("toolConfig")).get("tools")
    return Envelope(base.system_message(body.get("system")), tools, most_markers=base.MOST_MARKERS)


def _pieces(message: Json) -> Iterator[Piece]:
    role = base.role_of(message)
    for block in _uncached(mapping(message).get("content")):
        fields = mapping(block)
        if use := mapping(fields.get("toolUse")):
            yield base.call(use.get("toolUseId"), use.get("name"), use.get("input"))
        elif role != "assistant" and (answer := mapping(fields.get("toolResult"))):
            yield base.result(answer.get("toolUseId"), answer.get("content"))
        elif "reasoningContent" in fields:
            yield base.opaque(role, block, "reasoning")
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
