"""What OpenAI's Responses API refuses."""

from collections.abc import Iterator

from onehead.checking.refusals import common
from onehead.checking.refusals.common import Named, Refusal
from onehead.checking.values import role_of
from onehead.core.jsonio import listed, mapping, string
from onehead.core.model import Json

_ROLES = ("system", "developer", "user", "assistant")
_INPUT = ("input_text", "input_image", "input_file", "input_audio")
_LONGEST_ID = 64


def refusals(items: list[Json]) -> Iterator[Refusal]:
    waiting: dict[str, Named] = {}
    ids = []
    for at, item in enumerate(map(mapping, items)):
        kind, call_id = string(item.get("type")), string(item.get("call_id"))
        yield from _of_an_item(at, item)
        if (
            kind == "reasoning"
            and item.get("id")
            and not any(map(_is_of_a_reply, items[at + 1 : at + 2]))
        ):
            yield Refusal("reasoning-alone", at)
        if item.get("id") and kind != "item_reference":
            ids.append(Named(str(item["id"]), at, {"id": item["id"]}))
        if kind.endswith("_output") and (call_id or kind == "function_call_output"):
            if not waiting.pop(call_id, None):
                yield Refusal("result-without-call", at)
        elif call_id or kind == "function_call":
            waiting[call_id] = Named(call_id, at, None)
    yield from common.unpaired(list(waiting.values()), [])
    yield from common.repeated("repeated-id", ids)


def _is_of_a_reply(item: Json) -> bool:
    return bool(mapping(item).get("id")) and role_of(item) in ("", "assistant")


def _of_an_item(at: int, item: Json) -> Iterator[Refusal]:
    yield from common.foreign_role(at, item, _ROLES)
    if role_of(item) == "assistant":
        yield from common.foreign_parts(at, common.parts_of(item), ("output_text", "refusal"))
    elif role_of(item):
        yield from common.foreign_parts(at, common.parts_of(item), _INPUT)
    if item.get("type") == "function_call_output" and isinstance(item.get("output"), list):
        yield from common.foreign_parts(at, listed(item["output"]), _INPUT)
    if item.get("tool_calls"):
        yield Refusal("foreign-part", at, {"tool_calls": item["tool_calls"]})
    if item.get("type") == "function_call" and not isinstance(item.get("arguments"), str):
        yield Refusal("wrong-type", at, {"arguments": item.get("arguments")})
    if item.get("type") == "function_call_output" and not isinstance(
        item.get("output"), str | list
    ):
        yield Refusal("wrong-type", at, {"output": item.get("output")})
    if len(string(item.get("call_id"))) > _LONGEST_ID:
        yield Refusal("long-id", at, {"call_id": item["call_id"]})


def lost_reasoning(history: list[Json], items: list[Json]) -> Iterator[Refusal]:
    """A call that keeps its id needs the reasoning that came before it in the history."""
    reasoned = {string(call.get("id")) for call in _after_reasoning(history)}
    reasoned -= {string(call.get("id")) for call in _after_reasoning(items)}
    last_user = max((at for at, item in enumerate(items) if role_of(item) == "user"), default=-1)
    for at, item in enumerate(map(mapping, items)) if reasoned else ():
        if string(item.get("id")).startswith("fc_") and item["id"] in reasoned:
            yield Refusal("reasoning-lost" if at > last_user else "old-reasoning-lost", at)


def _after_reasoning(items: list[Json]) -> Iterator[Json]:
    pairs = zip(map(mapping, items), map(mapping, items[1:]), strict=False)
    return (item for before, item in pairs if before.get("type") in ("reasoning", "item_reference"))
