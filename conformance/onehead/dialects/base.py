"""What a dialect must provide, and the ways of reading a block that they share."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from onehead.core.jsonio import as_written, canonical, listed, mapping, string
from onehead.core.model import Json
from onehead.dialects.pieces import CACHE_MARKERS, Kind, Piece, Role

Body = dict[str, Json]
_HOLD_BLOCKS = ("content", "source", "tools", "function", "tool_references")
# A client's or a server's notes on a block, which the model does not read. Clients keep or strip
# them as they please.
_NOTES = CACHE_MARKERS | {
    *("type", "role", "id", "index", "status", "annotations", "logprobs", "parsed", "created_by"),
    *("parsed_output", "parsed_arguments", "provider_specific_fields", "extra_content"),
    *("thoughtSignature", "thought_signature"),
}
_DEFAULTS: tuple[Json, ...] = (None, False, "", [], {}, {"type": "direct"})
_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "assistant": "assistant",
    "model": "assistant",
}
_MEDIA_TYPE = re.compile(
    r"(?:image|audio|video|file|document|media|screenshot|upload|search_result)(?!.*_call)"
)
_MEDIA_KEYS = frozenset(
    ("image", "audio", "video", "document", "searchResult", "inlineData", "fileData")
) | {"inline_data", "file_data"}
_WRAPPERS = ("function", "custom", "toolSpec")
# A remote MCP tool carries credentials, which the model never sees and no report may show.
_NOT_SHOWN_TO_THE_MODEL = CACHE_MARKERS | {"headers", "authorization", "authorization_token"}


class Envelope(NamedTuple):
    """What a body holds besides its messages."""

    instructions: Json = None
    """The top-level instructions, as a message of the dialect."""
    tools: Json = None
    previous: str = ""
    """The id of the reply that it continues."""
    conversation: str = ""
    """The id of a conversation that the server keeps."""
    head_hidden: bool = False
    kept: bool = False
    """The server may keep the exchange, for a later request to continue."""
    user: str = ""
    """The id of the end user on whose behalf it is sent."""
    most_markers: int | None = None
    """How many cache markers the provider accepts, if it refuses more."""


class Reply(NamedTuple):
    id: str
    messages: list[Json]


@dataclass(frozen=True)
class Dialect:
    name: str
    path: re.Pattern[str] | None
    """Matches the end of its URL's path. A group named `model` takes the model from there."""
    fields: tuple[str, str]
    """The keys of the instructions and of the messages."""
    fits: Callable[[Body], bool]
    """Whether a body has its shape, given that no dialect before it in the table fits."""
    envelope: Callable[[Body], Envelope]
    pieces: Callable[[Json], Iterable[Piece]]
    """Reads one message."""
    tools: Callable[[Json], Iterable[Json]] = listed
    """The definitions in `Envelope.tools`, one a tool."""
    reply: Callable[[Json], Reply | None] = lambda _: None
    """Reads a response, whole or streamed, where a later request may continue it."""


def role_of(message: Json) -> Role:
    return _ROLES.get(string(mapping(message).get("role")).lower(), "user")


def system_message(content: Json) -> Json:
    """An empty string in a top-level field is how clients say that there are no instructions."""
    return {"role": "system", "content": content} if content else None


def text_of(block: Json) -> str | None:
    """The text of a string or of a text block, and None for any other block."""
    if isinstance(block, str):
        return block
    fields = mapping(block)
    plain = fields.get("type", "text") in ("text", "input_text", "output_text")
    return fields["text"] if plain and isinstance(fields.get("text"), str) else None


def plain(role: Role, block: Json) -> Iterator[Piece]:
    """A block that is neither a call nor a result."""
    text = text_of(block)
    if text is None:
        yield opaque(role, block)
    elif text or role != "assistant":
        yield Piece(
            role, "text", text, "", "", "" if text is block else _as_extra(others(block, "text"))
        )


def opaque(role: Role, block: Json, kind: Kind = "other") -> Piece:
    return Piece(role, kind, canonical(unmarked(block)), blocks=(block,))


def call(call_id: Json, name: Json, arguments: Json, extra: Body) -> Piece:
    text = arguments if isinstance(arguments, str) else as_written(arguments or {})
    return Piece("assistant", "call", text, _id(call_id), string(name), _as_extra(extra))


def result(
    call_id: Json, content: Json, extra: Body, name: Json = "", *, is_error: bool = False
) -> Piece:
    blocks = listed(content)
    text = content if isinstance(content, str) else "\n".join(map(_shown, blocks))
    known_by = _id(call_id), string(name)
    return Piece("tool", "result", text, *known_by, _as_extra(extra), blocks, None, is_error)


def is_media(block: Json) -> bool:
    """An image, a sound or a file. Gemini's and Converse's blocks are known by their key."""
    fields = mapping(block)
    if "type" in fields:
        return bool(_MEDIA_TYPE.search(string(fields["type"])))
    return not _MEDIA_KEYS.isdisjoint(fields)


def others(block: Json, *read: str) -> Body:
    """The fields that its reader does not know. Providers keep adding them, so none is dropped."""
    return {
        key: value
        for key, value in mapping(block).items()
        if key not in read and key not in _NOTES and not _is_default(value)
    }


def with_fields(pieces: Iterable[Piece], role: Role, fields: Body) -> Iterable[Piece]:
    """The pieces of a message, of which the first carries the message's own further fields."""
    if not fields:
        return pieces
    first, *rest = list(pieces) or [Piece(role, "other", "")]
    return first._replace(extra=first.extra + canonical(fields)), *rest


def unmarked(block: Json) -> Json:
    """Without cache markers, also on the blocks that it holds."""
    if isinstance(block, list):
        return [unmarked(each) for each in block]
    if not isinstance(block, dict):
        return block
    fields = without(block, CACHE_MARKERS)
    return fields | {key: unmarked(fields[key]) for key in _HOLD_BLOCKS if key in fields}


def without(block: Json, keys: frozenset[str]) -> Json:
    """Without the given keys and without nulls, which clients write or omit as they please."""
    if not isinstance(block, dict):
        return block
    return {key: value for key, value in block.items() if key not in keys and value is not None}


def markers_in(value: Json) -> int:
    """The cache markers that count toward a provider's limit, in a message or a list of tools."""
    if isinstance(value, list):
        return sum(map(markers_in, value))
    if not isinstance(value, dict):
        return 0
    count = own_markers(value)
    for key in _HOLD_BLOCKS:
        if isinstance(value.get(key), (list, dict)):
            count += markers_in(value[key])
    return count


def own_markers(fields: Body) -> int:
    """The marker on a block itself, or at the top level of a body."""
    return bool(fields.get("cache_control") or fields.get("cachePoint"))


def openai_user(body: Body) -> str:
    return string(body.get("safety_identifier") or body.get("user"))


def has_roles(messages: Json) -> bool:
    return isinstance(messages, list) and any("role" in mapping(item) for item in messages)


def _shown(block: Json) -> str:
    text = text_of(block)
    return canonical(unmarked(block)) if text is None or others(block, "text") else text


def _is_default(value: Json) -> bool:
    return value in _DEFAULTS and type(value) not in (int, float)


def _as_extra(fields: Body) -> str:
    return canonical(fields) if fields else ""


def _id(value: Json) -> str:
    return str(value) if isinstance(value, (str, int)) else ""


def tool_pieces(definitions: Iterable[Json], namespace: str = "") -> Iterator[Piece]:
    """In a tool's definition the order of a schema's keys counts, and no other order does."""
    for definition in map(mapping, definitions):
        fields = dict(definition)
        for wrapper in _WRAPPERS:
            fields.update(mapping(fields.pop(wrapper, None)))
        # A deferred tool is outside the cached prefix until it is loaded.
        if fields.get("defer_loading") is True:
            continue
        fields = without(fields, _NOT_SHOWN_TO_THE_MODEL)
        name = string(fields.get("name") or fields.get("server_label") or fields.get("type"))
        members = listed(fields.pop("tools", None)) if fields.get("type") == "namespace" else []
        text = as_written({key: fields[key] for key in sorted(fields, key=str)})
        yield Piece("system", "tool", text, name=namespace + name)
        yield from tool_pieces(members, f"{namespace}{name}.")
