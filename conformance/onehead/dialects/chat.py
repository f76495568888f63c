"""OpenAI Chat Completions, and the many APIs that copy it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from onehead.core.jsonio import as_written, listed, mapping, string
from onehead.core.model import Json
from onehead.dialects import anthropic, base
from onehead.dialects.base import Body, Dialect, Envelope, call, has_roles, result
from onehead.dialects.pieces import MOST_MARKERS, Piece, Role

REASONING_KEYS = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")


def _envelope(body: Body) -> Envelope:
    # A gateway hands the markers on to Anthropic.
    to_claude = "claude" in string(body.get("model")).lower()
    return Envelope(
        tools=body.get("tools") or body.get("functions"),
        user=base.openai_user(body),
        most_markers=MOST_MARKERS if to_claude else None,
    )


def pieces(message: Json) -> Iterable[Piece]:
    if not isinstance(message, dict):
        return anthropic.blocks("user", message)
    if message.get("role") in ("tool", "function"):
        # A result from before calls had ids is known by its name.
        call_id, content = message.get("tool_call_id"), message.get("content")
        extra = base.others(message, "content", "tool_call_id" if call_id else "name")
        return [result(call_id, content, extra, "" if call_id else message.get("name"))]
    role = base.role_of(message)
    extra = base.others(message, "content", "tool_calls", "function_call", *REASONING_KEYS)
    return chain(_thoughts(message), base.with_fields(_spoken(role, message), role, extra))


def _thoughts(message: Body) -> Iterator[Piece]:
    for key in REASONING_KEYS:
        if thought := message.get(key):
            text = thought if isinstance(thought, str) else as_written(base.unmarked(thought))
            yield Piece("assistant", "reasoning", text)


def _spoken(role: Role, message: Body) -> Iterator[Piece]:
    # Gateways let Anthropic's blocks through, and the text blocks of the two are the same.
    yield from anthropic.blocks(role, message.get("content"))
    if message.get("audio") and message.get("content") is None:
        yield base.opaque(role, {"audio": message["audio"]})
    old_style = [{"function": message["function_call"]}] if message.get("function_call") else []
    for entry in map(mapping, listed(message.get("tool_calls")) + old_style):
        function = mapping(entry.get("function") or entry.get("custom"))
        arguments = function.get("arguments", function.get("input"))
        extra = base.others(entry | function, "function", "custom", "name", "arguments", "input")
        yield call(entry.get("id"), function.get("name"), arguments, extra)


DIALECT = Dialect(
    name="chat",
    path=re.compile(r"(?:/deployments/(?P<model>[^/]+))?/chat/completions$"),
    fields=("system", "messages"),
    fits=lambda body: has_roles(body.get("messages")),
    envelope=_envelope,
    pieces=pieces,
)
