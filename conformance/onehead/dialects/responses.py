"""OpenAI Responses."""

import re
from collections.abc import Iterable

from onehead.core.jsonio import listed, mapping, string
from onehead.core.model import Json
from onehead.dialects import base, events
from onehead.dialects.base import Body, Dialect, Envelope, Reply, tool_pieces
from onehead.dialects.pieces import Piece, Role

REMINDER = "current_time_reminder"
_OWN_KEYS = frozenset({"instructions", "previous_response_id", "conversation", "tools"})
_OTHER_ENDPOINTS = frozenset({"encoding_format", "dimensions", "voice", "input_type"})
_BOOKKEEPING = frozenset({"id", "status"})
_SENT_BY_THE_CLIENT = ("_output", "_response", "configuration_update", "compaction_trigger")
_ARGUMENTS = ("arguments", "input", "action")


def _fits(body: Body) -> bool:
    given = body.get("input")
    if isinstance(given, list):
        items = map(mapping, given)
        return any("role" in item or "call_id" in item for item in items)
    model = string(body.get("model"))
    if not isinstance(given, str) or not model or re.search("embed|moderation", model):
        return False
    return bool(_OWN_KEYS & body.keys()) or not _OTHER_ENDPOINTS & body.keys()


def _envelope(body: Body) -> Envelope:
    conversation = body.get("conversation")
    return Envelope(
        base.system_message(body.get("instructions")),
        body.get("tools"),
        previous=string(body.get("previous_response_id")),
        conversation=string(mapping(conversation).get("id", conversation)),
        head_hidden=bool(body.get("prompt")),
        kept=True,
        user=base.openai_user(body),
    )


def _pieces(item: Json) -> Iterable[Piece]:
    if not isinstance(item, dict):
        return base.plain("user", item)
    kind = string(item.get("type")) or ("message" if "role" in item else "item_reference")
    if kind == "additional_tools":
        return tool_pieces(listed(item.get("tools")))
    if kind != "message":
        return [_item(kind, item)]
    role = base.role_of(item)
    blocks = (piece for block in listed(item.get("content")) for piece in base.plain(role, block))
    return base.with_fields(blocks, role, base.others(item, "content"))


def _item(kind: str, item: Body) -> Piece:
    call_id = item.get("call_id")
    if kind == "item_reference":
        return Piece("assistant", "reference", string(item.get("id")))
    if kind == "reasoning":
        return base.opaque("assistant", base.without(item, frozenset({"status"})), "reasoning")
    if kind == REMINDER:
        return Piece("user", "text", f"Current time: {string(item.get('current_time'))}", name=kind)
    content = base.without(item, _BOOKKEEPING)
    if kind == "compaction":
        return base.opaque("user", content, "summary")
    if item.get("execution") == "server":
        # The provider ran this tool itself, so the output too is a piece of the reply.
        return base.opaque("assistant", content)
    if kind == "local_shell_call_output":
        call_id = call_id or item.get("id")
    if call_id and kind.endswith("_output"):
        return base.result(call_id, *_main_field(item, ("output",)))
    if call_id:
        return base.call(call_id, item.get("name", kind), *_main_field(item, _ARGUMENTS, "name"))
    role: Role = "user" if kind.endswith(_SENT_BY_THE_CLIENT) else "assistant"
    return base.opaque(role, content)


def _main_field(item: Body, keys: tuple[str, ...], *read: str) -> tuple[Json, Body]:
    """What a call or a result says, and its other fields. One of a new kind is taken whole."""
    key = next((key for key in keys if key in item), "")
    rest = base.others(item, "call_id", key, *read)
    return (item[key], rest) if key else (rest, {})


def _reply(response: Json) -> Reply | None:
    found = events.of(response, skipping='.delta"')
    for event in reversed(found):
        whole = mapping(event.get("response", event))
        if reply_id := string(whole.get("id")):
            # Some servers leave the output out of the last event, having sent it item by item.
            done = [e.get("item") for e in found if e.get("type") == "response.output_item.done"]
            return Reply(reply_id, listed(whole.get("output")) or done)
    return None


DIALECT = Dialect(
    name="responses",
    path=re.compile(r"/responses$"),
    fields=("instructions", "input"),
    fits=_fits,
    envelope=_envelope,
    pieces=_pieces,
    reply=_reply,
)
