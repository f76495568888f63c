"""Requests as the four tracing conventions write them, whatever the provider was.

A body here is what `logs.conventions` makes of a span. Traces do not keep the order of keys, so
it is taken out of arguments and schemas.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from onehead.core.jsonio import Unreadable, canonical, listed, mapping, parse, string
from onehead.core.model import Json
from onehead.dialects import agents, anthropic, base, chat, gemini
from onehead.dialects.base import Body, Dialect, Envelope, Reply
from onehead.dialects.pieces import Piece, Role

GENAI, OPENINFERENCE, OPENLLMETRY = "gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt"
AI_SDK = "ai.prompt.messages"
INSTRUCTIONS = "gen_ai.system_instructions"
_BLOCKS = re.compile(r'\[\s*\{.*"type"', re.DOTALL)


def numbered(flat: Body, prefix: str) -> list[Body]:
    """From `prefix.0.role` and the like, the list that was flattened."""
    items: dict[str, Body] = defaultdict(dict)
    start = f"{prefix}."
    for key in [key for key in flat if key.startswith(start)]:
        number, _, rest = key[len(start) :].partition(".")
        items[number][rest] = flat[key]
    numbers = sorted(filter(str.isdigit, items), key=lambda number: (len(number), number))
    return [items[number] for number in numbers]


def _envelope(body: Body) -> Envelope:
    parts = body.get(INSTRUCTIONS)
    return Envelope(
        {"role": "system", "parts": parts} if parts else None,
        body.get("tools"),
        previous=string(body.get("previous")),
        kept=True,
        user=string(body.get("user")),
    )


def _genai(message: Json) -> Iterable[Piece]:
    role, fields = base.role_of(message), mapping(message)
    if "parts" not in fields:
        return _as_chat(message)
    if not fields["parts"] and role == "user":
        # Some instrumentation keeps only content that is a plain string.
        return [Piece(role, "other", "(not in the trace)")]
    pieces: Iterable[Piece] = [p for part in listed(fields["parts"]) for p in _part(role, part)]
    if role == "system":
        pieces = anthropic.unbilled(pieces)
    return base.with_fields(pieces, role, base.others(message, "parts", "finish_reason"))


def _part(role: Role, part: Json) -> Iterable[Piece]:
    fields = mapping(part)
    kind, name = fields.get("type"), fields.get("name")
    if kind == "text" and isinstance(text := fields.get("content"), str):
        extra = base.others(part, "content")
        return base.plain(role, extra | {"text": text} if extra else text)
    if kind == "tool_call":
        arguments = canonical(_parsed(fields.get("arguments")) or {})
        return [
            base.call(fields.get("id"), name, arguments, base.others(part, "name", "arguments"))
        ]
    if kind == "tool_call_response":
        content = _content(fields.get("response", fields.get("result")))
        extra = base.others(part, "name", "response", "result")
        return [base.result(fields.get("id"), content, extra, name)]
    if kind in ("reasoning", "thinking"):
        return [base.opaque("assistant", part, "reasoning")]
    return anthropic.blocks(role, [part])


def _openinference(flat: Json) -> Iterable[Piece]:
    fields = _short_keys(flat, "message.")
    blocks = [_short_keys(each, "message_content.") for each in numbered(fields, "contents")]
    calls = [_short_keys(each, "tool_call.") for each in numbered(fields, "tool_calls")]
    if "function_call_name" in fields:
        name, arguments = fields["function_call_name"], fields.get("function_call_arguments_json")
        calls.append({"name": name, "arguments": arguments})
    # A call is listed among the contents too.
    content = [block for block in blocks if not (calls and block.get("type") == "tool_use")]
    return _flattened(fields, content or _content(fields.get("content")), calls)


def _openllmetry(flat: Json) -> Iterable[Piece]:
    fields = mapping(flat)
    content, calls = _content(fields.get("content")), numbered(fields, "tool_calls")
    if calls and isinstance(content, list):
        content = [block for block in content if mapping(block).get("type") != "tool_use"]
    return _flattened(fields, content, calls)


def _ai_sdk(message: Json) -> Iterable[Piece]:
    """A part's options hold cache markers and ids, which the model does not read."""
    parts = [
        {key: value for key, value in part.items() if key != "providerOptions"}
        if isinstance(part, dict)
        else part
        for part in listed(mapping(message).get("content"))
    ]
    return agents.of_ai_sdk({**mapping(message), "content": parts})


def _flattened(fields: Body, content: Json, calls: list[Body]) -> Iterable[Piece]:
    message = {key: fields[key] for key in ("role", "name", "tool_call_id") if key in fields}
    entries = [{"id": call.get("id"), "function": _short_keys(call, "function.")} for call in calls]
    return _as_chat(message | {"content": content, "tool_calls": entries})


def _as_chat(message: Json) -> Iterator[Piece]:
    for piece in anthropic.unbilled(chat.pieces(message)):
        yield piece._replace(text=canonical(_parsed(piece.text))) if piece.kind == "call" else piece


def _short_keys(flat: Json, prefix: str) -> Body:
    return {key.removeprefix(prefix): value for key, value in mapping(flat).items()}


def _content(value: Json) -> Json:
    """A provider's own blocks may be there as JSON text, with their cache markers."""
    return _parsed(value) if isinstance(value, str) and _BLOCKS.match(value) else value


def _parsed(value: Json) -> Json:
    try:
        return parse(value) if isinstance(value, str) else value
    except (ValueError, Unreadable):
        return value


def _tools(definitions: Json) -> Iterator[Json]:
    for definition in listed(_parsed(definitions)):
        fields = mapping(_parsed(definition)) or {"name": definition}
        tool = (
            mapping(_parsed(fields["tool.json_schema"])) if "tool.json_schema" in fields else fields
        )
        grouped = "functionDeclarations" in gemini.camel(tool)
        for each in map(mapping, gemini.declarations(tool) if grouped else [tool]):
            schemas = {
                key: _parsed(each[key]) for key in ("parameters", "input_schema") if key in each
            }
            yield parse(canonical(each | schemas))


def _reply(response: Json) -> Reply | None:
    fields = mapping(response)
    reply_id = string(fields.get("id"))
    return Reply(reply_id, listed(_parsed(fields.get("messages")))[:1]) if reply_id else None


def _dialect(key: str, pieces: Callable[[Json], Iterable[Piece]]) -> Dialect:
    def fits(body: Body) -> bool:
        return isinstance(body.get(key), list)

    return Dialect(key, None, (INSTRUCTIONS, key), fits, _envelope, pieces, _tools, _reply)


DIALECTS = (
    _dialect(GENAI, _genai),
    _dialect(AI_SDK, _ai_sdk),
    _dialect(OPENINFERENCE, _openinference),
    _dialect(OPENLLMETRY, _openllmetry),
)
