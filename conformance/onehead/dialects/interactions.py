"""Gemini's Interactions: its input is steps, or in the first form of the API, turns."""

import re
from collections.abc import Iterable, Iterator

from onehead.core.jsonio import listed, mapping, string
from onehead.core.model import Json
from onehead.dialects import base, events
from onehead.dialects.base import Body, Dialect, Envelope, Reply
from onehead.dialects.pieces import Piece, Role

_OWN_KEYS = frozenset({"previous_interaction_id", "system_instruction", "generation_config"})
_SPEAKERS: dict[str, Role] = {
    "user_input": "user",
    "model_output": "assistant",
    "system_input": "system",
}


def _fits(body: Body) -> bool:
    first = mapping(next(iter(listed(body.get("input"))), None))
    return bool(_OWN_KEYS & body.keys()) or first.get("type") == "user_input"


def _envelope(body: Body) -> Envelope:
    return Envelope(
        base.system_message(body.get("system_instruction")),
        body.get("tools"),
        previous=string(body.get("previous_interaction_id")),
        head_hidden=bool(body.get("cached_content")),
        kept=True,
    )


def _pieces(step: Json) -> Iterable[Piece]:
    fields = mapping(step)
    speaker = _SPEAKERS.get(string(fields.get("type")))
    if not speaker and "role" not in fields:
        return _blocks("user", step)
    role = speaker or base.role_of(step)
    # A streamed step has its text beside its type.
    blocks = _blocks(role, fields.get("content") or fields.get("text"))
    return base.with_fields(blocks, role, base.others(step, "content", "text"))


def _blocks(role: Role, content: Json) -> Iterator[Piece]:
    for block in listed(content):
        fields = mapping(block)
        kind, name = string(fields.get("type")), fields.get("name")
        if kind == "function_call":
            extra = base.others(block, "name", "arguments", "signature")
            yield base.call(fields.get("id"), name, fields.get("arguments"), extra)
        elif kind == "function_result":
            extra = base.others(block, "call_id", "name", "result", "signature")
            yield base.result(fields.get("call_id"), fields.get("result"), extra, name)
        elif kind == "thought":
            yield base.opaque("assistant", block, "reasoning")
        elif kind.endswith(("_call", "_result")):
            # The provider ran this tool itself, so the result too is a piece of the reply.
            yield base.opaque("assistant", block)
        else:
            yield from base.plain(role, block)


def _reply(response: Json) -> Reply | None:
    found = events.of(response)
    told = (mapping(event.get("interaction", event)) for event in reversed(found))
    whole = next((each for each in told if string(each.get("id"))), None)
    if whole is None:
        return None
    steps = listed(whole.get("steps") or whole.get("outputs"))
    steps = steps or events.blocks(found, "step", "content")
    own = [step for step in map(mapping, steps) if step.get("type") != "user_input"]
    replies = [s if s.get("type") == "model_output" else _by_the_model(s) for s in own]
    return Reply(whole["id"], replies)


def _by_the_model(block: Body) -> Body:
    return {"role": "model", "content": block}


DIALECT = Dialect(
    name="interactions",
    path=re.compile(r"/v\d\w*/(?:.+/)?interactions$"),
    fields=("system_instruction", "input"),
    fits=_fits,
    envelope=_envelope,
    pieces=_pieces,
    reply=_reply,
)
