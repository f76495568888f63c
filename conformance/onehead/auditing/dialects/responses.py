"""OpenAI Responses."""

import re
from collections.abc import Iterator

from onehead.auditing.dialects import base
from onehead.auditing.dialects.base import Body, Dialect, Envelope, Reply
from onehead.auditing.jsonio import listed, mapping, string
from onehead.auditing.parts import Piece, Role
from onehead.core.model import Json

_OWN_KEYS = frozenset({"instructions", "previous_response_id", "conversation", "tools"})
_OTHER_ENDPOINTS = frozenset({"encoding_format", "dimensions", "voice", "input_type"})
_BOOKKEEPING = frozenset({"id", "status"})
_SENT_BY_THE_CLIENT = ("_output", "_response", "additional_tools", "configuration_update")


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
        user=base.openai_user(body),
    )


def _pieces(item: Json) -> Iterator[Piece]:
    if not isinstance(item, dict):
        yield from base.plain("user", item)
        return
    kind = string(item.get("type")) or ("message" if "role" in item else "item_reference")
    if kind == "message":
        for block in listed(item.get("content")):
            yield from base.plain(base.role_of(item), block)
    else:
        yield _item(kind, item)


def _item(kind: str, item: Body) -> Piece:
    call_id = item.get("call_id")
    if kind == "item_reference":
        return Piece("assistant", "reference", string(item.get("id")))
    if kind == "reasoning":
        return base.opaque("assistant", base.without(item, frozenset({"status"})), "reasoning")
    content = base.without(item, _BOOKKEEPING)
    if kind == "compaction":
        return base.opaque("user", content, "summary")
    if item.get("execution") == "server":
        # The provider ran this tool itself, so the output too is a piece of the reply.
        return base.opaque("assistant", content)
    if call_id and kind.endswith("_output"):
        return base.result(call_id, item.get("output", content))
    if call_id:
        arguments = item.get("arguments", item.get("input", item.get("action")))
        return base.call(call_id, item.get("name", kind), arguments)
    role: Role = "user" if kind.endswith(_SENT_BY_THE_CLIENT) else "assistant"
    return base.opaque(role, content)


def _reply(event: Json) -> Reply | None:
    response = mapping(mapping(event).get("response", event))
    if isinstance(response.get("id"), str) and isinstance(response.get("output", []), list):
        return Reply(response["id"], response.get("output", []))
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
