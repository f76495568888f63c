"""Messages as two agent libraries keep them. No request has these, though a trace may."""

from collections.abc import Iterator

from onehead.core.jsonio import canonical, listed, mapping, string
from onehead.core.model import Json
from onehead.dialects import base
from onehead.dialects.pieces import Piece

_SAID_BY_PI = ("summary", "command", "output")


def of_ai_sdk(message: Json) -> Iterator[Piece]:
    role = base.role_of(message)
    for part in listed(mapping(message).get("content")):
        fields = mapping(part)
        if fields.get("type") == "tool-call":
            arguments = fields.get("input", fields.get("args"))
            yield base.call(fields.get("toolCallId"), fields.get("toolName"), arguments, {})
        elif fields.get("type") == "tool-result":
            output = mapping(fields.get("output")) or {"type": "json", "value": part.get("result")}
            value = output.get("value", output.get("reason"))
            kind = string(output.get("type"))
            said = canonical(value) if kind.endswith("json") else value
            yield base.result(fields.get("toolCallId"), said, {}, is_error=kind.startswith("error"))
        elif fields.get("type") == "reasoning":
            yield base.opaque(role, part, "reasoning")
        else:
            yield from base.plain(role, part)


def of_pi(message: Json) -> Iterator[Piece]:
    """Any other JSON value is read as its text."""
    fields, role = mapping(message), base.role_of(message)
    if fields.get("role") in ("toolResult", "tool"):
        is_error = fields.get("isError") is True
        yield base.result(fields.get("toolCallId"), fields.get("content"), {}, is_error=is_error)
        return
    if "role" not in fields:
        yield Piece(role, "text", canonical(message))
        return
    yield from (Piece(role, "text", string(fields[key])) for key in _SAID_BY_PI if key in fields)
    for part in listed(fields.get("content")):
        if mapping(part).get("type") == "toolCall":
            yield base.call(part.get("id"), part.get("name"), part.get("arguments"), {})
        elif mapping(part).get("type") == "thinking":
            yield base.opaque(role, part, "reasoning")
        else:
            yield from base.plain(role, part)
