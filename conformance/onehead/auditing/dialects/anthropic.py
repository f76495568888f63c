"""Anthropic Messages, also as Bedrock and Vertex carry it."""

import re
from collections.abc import Iterator

from onehead.auditing.dialects import base
from onehead.auditing.dialects.base import Body, Dialect, Envelope
from onehead.auditing.jsonio import listed, mapping, string
from onehead.auditing.parts import Piece
from onehead.core.model import Json

_SESSION = re.compile(r'_session_[\da-f-]{36}|,? ?"\w*session_id": ?"[^"]*"')


def _fits(body: Body) -> bool:
    """With none of these keys, the chat dialect reads the body just the same."""
    keys = "system" in body or "anthropic_version" in body or "thread" in body
    return keys and base.has_roles(body.get("messages"))


def _envelope(body: Body) -> Envelope:
    previous = string(mapping(body.get("thread")).get("previous_message_id"))
    return Envelope(
        base.system_message(body.get("system")),
        body.get("tools"),
        previous,
        user=_user(string(mapping(body.get("metadata")).get("user_id"))),
        most_markers=base.MOST_MARKERS,
    )


def _user(user_id: str) -> str:
    """Claude Code adds the id of its session, which is a new one when a chat is resumed."""
    return _SESSION.sub("", user_id)


def pieces(message: Json) -> Iterator[Piece]:
    role = base.role_of(message)
    for block in listed(message.get("content") if isinstance(message, dict) else message):
        fields = mapping(block)
        kind = fields.get("type")
        if kind == "tool_use":
            yield base.call(fields.get("id"), fields.get("name"), fields.get("input"))
        elif kind == "tool_result":
            yield base.result(fields.get("tool_use_id"), fields.get("content"))
        elif kind in ("thinking", "redacted_thinking"):
            yield base.opaque(role, block, "reasoning")
        elif kind == "compaction":
            yield base.opaque(role, block, "summary")
        else:
            yield from base.plain(role, block)


DIALECT = Dialect(
    name="anthropic",
    path=re.compile(r"/v1/messages$|/models/(?P<model>claude[^/]*):(?:streamR|r)awPredict$"),
    fields=("system", "messages"),
    fits=_fits,
    envelope=_envelope,
    pieces=pieces,
)
