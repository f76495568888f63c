"""Reads tool definitions, in which the order of a schema's keys counts and no other order does."""

from collections.abc import Iterable, Iterator

from onehead.core.model import Json
from onehead.dialects.base import CACHE_MARKERS, without
from onehead.dialects.jsonio import as_written, listed, mapping, string
from onehead.dialects.pieces import Piece

_WRAPPERS = ("function", "custom", "toolSpec")
# A remote MCP tool carries credentials, which the model never sees and no report may show.
_NOT_SHOWN_TO_THE_MODEL = CACHE_MARKERS | {"headers", "authorization", "authorization_token"}


def tool_pieces(definitions: Iterable[Json], namespace: str = "") -> Iterator[Piece]:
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
