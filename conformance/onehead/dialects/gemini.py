"""Gemini's generateContent. Its keys come in camelCase or snake_case, even within one body."""

import re
from collections.abc import Iterable, Iterator

from onehead.core.jsonio import canonical, listed, mapping
from onehead.core.model import Json
from onehead.dialects import base
from onehead.dialects.base import Body, Dialect, Envelope
from onehead.dialects.pieces import Piece, Role

_SIGNATURE = frozenset({"thoughtSignature"})


def camel(value: Json) -> Body:
    return {
        re.sub(r"_([a-z])", lambda match: match[1].upper(), key) if "_" in str(key) else key: item
        for key, item in mapping(value).items()
    }


def _fits(body: Body) -> bool:
    return any("parts" in mapping(content) for content in listed(body.get("contents")))


def _envelope(body: Body) -> Envelope:
    fields = camel(body)
    given = fields.get("systemInstruction")
    parts = given.get("parts") if isinstance(given, dict) else given
    return Envelope(
        {"role": "system", "parts": parts} if parts else None,
        fields.get("tools"),
        head_hidden=bool(fields.get("cachedContent")),
    )


def _pieces(content: Json) -> Iterable[Piece]:
    role = base.role_of(content)
    parts = content.get("parts") if isinstance(content, dict) else content
    return base.with_fields(_parts(role, parts), role, base.others(content, "parts"))


def _parts(role: Role, parts: Json) -> Iterator[Piece]:
    for part in listed(parts):
        fields = base.without(camel(part), _SIGNATURE)
        if call := camel(fields.get("functionCall")):
            extra = base.others(fields | call, "functionCall", "name", "args")
            yield base.call(call.get("id"), call.get("name"), call.get("args"), extra)
        elif answer := camel(fields.get("functionResponse")):
            extra = base.others(fields | answer, "functionResponse", "name", "response")
            response = answer.get("response")
            piece = base.result(answer.get("id"), _output(response), extra, answer.get("name"))
            yield piece._replace(
                blocks=[piece.text, *listed(answer.get("parts"))],
                wrapper=response,
                is_error=len(mapping(response)) == 1 and bool(mapping(response).get("error")),
            )
        elif fields.get("thought"):
            yield base.opaque(role, fields, "reasoning")
        elif fields or isinstance(part, str):
            yield from base.plain(role, fields or part)


def _output(response: Json) -> str:
    """A response must be an object, so clients wrap a tool's text under a key of their choice."""
    values = list(mapping(response).values())
    return values[0] if len(values) == 1 and isinstance(values[0], str) else canonical(response)


def declarations(tools: Json) -> Iterator[Json]:
    for group in map(camel, listed(tools)):
        yield from listed(group.pop("functionDeclarations", None))
        yield from ({"name": key, "options": value} for key, value in group.items())


DIALECT = Dialect(
    name="gemini",
    path=re.compile(r"(?:/models/(?P<model>[^/]+))?:(?:streamG|g)enerateContent$"),
    fields=("systemInstruction", "contents"),
    fits=_fits,
    envelope=_envelope,
    pieces=_pieces,
    tools=declarations,
)
