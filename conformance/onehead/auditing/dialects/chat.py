"""OpenAI Chat Completions, and the many APIs that copy it."""

import re
from collections.abc import Iterator

from onehead.auditing.dialects import anthropic, base
from onehead.auditing.dialects.base import Body, Dialect, Envelope, call, has_roles, result
from onehead.auditing.jsonio import as_written, listed, mapping, string
from onehead.auditing.parts import Piece
from onehead.core.model import Json

_REASONING = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")


def _envelope(body: Body) -> Envelope:
    # A gateway hands the markers on to Anthropic.
    to_claude = "claude" in string(body.get("model")).lower()
    return Envelope(
        tools=body.get("tools") or body.get("functions"),
        user=base.openai_user(body),
        most_markers=base.MOST_MARKERS if to_claude else None,
    )


def _pieces(message: Json) -> Iterator[Piece]:
    fields = mapping(message)
    if fields.get("role") in ("tool", "function"):
        call_id = fields.get("tool_call_id")
        yield result(call_id, fields.get("content"), "" if call_id else fields.get("name"))
        return
    for key in _REASONING:
        if thought := fields.get(key):
            text = thought if isinstance(thought, str) else as_written(thought)
            yield Piece("assistant", "reasoning", text)
    # Gateways let Anthropic's blocks through, and the text blocks of the two are the same.
    yield from anthropic.pieces(message)
    for entry in map(mapping, listed(fields.get("tool_calls"))):
        function = mapping(entry.get("function") or entry.get("custom"))
        arguments = function.get("arguments", function.get("input"))
        yield call(entry.get("id"), function.get("name"), arguments)
    if function := mapping(fields.get("function_call")):
        yield call("", function.get("name"), function.get("arguments"))


DIALECT = Dialect(
    name="chat",
    path=re.compile(r"(?:/deployments/(?P<model>[^/]+))?/chat/completions$"),
    fields=("system", "messages"),
    fits=lambda body: has_roles(body.get("messages")),
    envelope=_envelope,
    pieces=_pieces,
)
