"""Anthropic Messages, also as Bedrock and Vertex carry it."""

import re
from collections.abc import Iterable, Iterator

from onehead.core.jsonio import listed, mapping, string
from onehead.core.model import Json
from onehead.dialects import base, events
from onehead.dialects.base import Body, Dialect, Envelope, Reply
from onehead.dialects.pieces import MOST_MARKERS, Piece, Role

_BILLING = "x-anthropic-billing-header:"
_SESSION = re.compile(r'_session_[\da-f-]{36}|,? ?"\w*session_id": ?"[^"]*"')


def _fits(body: Body) -> bool:
    """With none of these keys, the chat dialect reads the body just the same."""
    keys = "system" in body or "anthropic_version" in body or "thread" in body
    return keys and base.has_roles(body.get("messages"))


def _envelope(body: Body) -> Envelope:
    previous = string(mapping(body.get("thread")).get("previous_message_id"))
    instructions = base.system_message(body.get("system"))
    return Envelope(
        instructions,
        body.get("tools"),
        previous,
        # A thread keeps the instructions and the tools, unless they are given again.
        head_hidden=bool(previous) and not (instructions and any(_pieces(instructions))),
        kept="thread" in body,
        # Claude Code adds the id of its session, which is a new one when a chat is resumed.
        user=_SESSION.sub("", string(mapping(body.get("metadata")).get("user_id"))),
        most_markers=MOST_MARKERS,
    )


def _pieces(message: Json) -> Iterable[Piece]:
    role = base.role_of(message)
    content = message.get("content") if isinstance(message, dict) else message
    return base.with_fields(unbilled(blocks(role, content)), role, base.others(message, "content"))


def blocks(role: Role, content: Json) -> Iterator[Piece]:
    for block in listed(content):
        fields = mapping(block)
        kind = fields.get("type")
        if kind == "tool_use":
            extra = base.others(block, "name", "input")
            yield base.call(fields.get("id"), fields.get("name"), fields.get("input"), extra)
        elif kind == "tool_result":
            extra = base.others(block, "tool_use_id", "content")
            content, is_error = fields.get("content"), fields.get("is_error") is True
            yield base.result(fields.get("tool_use_id"), content, extra, is_error=is_error)
        elif kind in ("thinking", "redacted_thinking"):
            yield base.opaque(role, block, "reasoning")
        elif kind == "compaction":
            yield base.opaque(role, block, "summary")
        else:
            yield from base.plain(role, block)


def unbilled(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Claude Code opens its instructions with a line that Anthropic's API takes off again."""
    for piece in pieces:
        if piece.role != "system" or not piece.text.startswith(_BILLING):
            yield piece
        elif rest := piece.text.partition("\n")[2].lstrip():
            yield piece._replace(text=rest)


def _reply(response: Json) -> Reply | None:
    found = events.of(response)
    opening = mapping(found[0].get("message", found[0])) if found else {}
    content = opening.get("content") or events.blocks(found, "content_block")
    reply_id = string(opening.get("id"))
    return Reply(reply_id, [{"role": "assistant", "content": content}]) if reply_id else None


DIALECT = Dialect(
    name="anthropic",
    path=re.compile(r"/v1/messages$|/models/(?P<model>claude[^/]*):(?:streamR|r)awPredict$"),
    fields=("system", "messages"),
    fits=_fits,
    envelope=_envelope,
    pieces=_pieces,
    reply=_reply,
)
