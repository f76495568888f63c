"""What OpenAI's Chat Completions refuses."""

from collections.abc import Iterator

from onehead.checking.refusals import common
from onehead.checking.refusals.common import Named, Refusal
from onehead.checking.values import role_of
from onehead.core.jsonio import listed, mapping
from onehead.core.model import Json, dig

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_PARTS = {"user": ("text", "image_url", "input_audio", "file"), "assistant": ("text", "refusal")}
_INSTEAD_OF_CONTENT = ("tool_calls", "function_call", "audio", "refusal")
_LONGEST_ID = 40


def refusals(messages: list[Json]) -> Iterator[Refusal]:
    turns: list[tuple[list[Named], list[Named]]] = [([], [])]
    for at, message in enumerate(map(mapping, messages)):
        role = role_of(message)
        calls = [Named(str(dig(c, "id")), at, c) for c in listed(message.get("tool_calls"))]
        if len(message) > 2 or role not in _ROLES or not isinstance(message.get("content"), str):
            yield from _of_a_message(at, message, calls)
        if role != "tool":
            turns.append(([], calls))
        elif turns[-1][0]:
            turns[-1][0].append(Named(str(message.get("tool_call_id")), at, None))
        else:
            turns.append(([Named(str(message.get("tool_call_id")), at, None)], []))
    yield from common.answered_at_once(turns)


def _of_a_message(at: int, message: Json, calls: list[Named]) -> Iterator[Refusal]:
    role, content = role_of(message), message.get("content")
    yield from common.foreign_role(at, message, _ROLES)
    yield from common.foreign_parts(at, common.parts_of(message), _PARTS.get(role, ("text",)))
    if message.get("tool_calls") == []:
        yield Refusal("empty-calls", at, {"tool_calls": []})
    if content is None and role != "function" and not any(map(message.get, _INSTEAD_OF_CONTENT)):
        yield Refusal("null-content", at)
    if not isinstance(content, str | list | None):
        yield Refusal("wrong-type", at, {"content": content})
    for call in calls:
        if len(call.name) > _LONGEST_ID:
            yield Refusal("long-id", at, call.part)
        if not isinstance(mapping(dig(call.part, "function")).get("arguments", ""), str):
            yield Refusal("wrong-type", at, call.part)
