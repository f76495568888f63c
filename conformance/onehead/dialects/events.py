"""Reads a response that may be a stream, and puts its blocks together again."""

from contextlib import suppress

from onehead.core.jsonio import Unreadable, listed, mapping, parse, string
from onehead.core.model import Json
from onehead.dialects.base import Body

_PIECES_OF_JSON = {"partial_json": "input", "arguments": "arguments"}
"""A delta's key for a piece of a call's arguments, and the call's key for all of them."""


def of(response: Json, skipping: str | None = None) -> list[Body]:
    """The events of a stream, or a whole response as one. Lines with `skipping` are left out."""
    if not isinstance(response, str):
        return [mapping(event) for event in listed(response)]
    texts = [response]
    if not response.lstrip().startswith(("{", "[")):
        lines = (line[5:] for line in response.split("\n") if line.startswith("data:"))
        texts = [line for line in lines if not (skipping and skipping in line)]
    found: list[Body] = []
    for text in texts:
        with suppress(ValueError, Unreadable):
            found += map(mapping, listed(parse(text)))
    return found


def blocks(events: list[Body], *openers: str) -> list[Body]:
    """An event opens a block under one of these keys, and deltas with its index add to it."""
    opened: dict[str, tuple[Body, dict[str, list[str]]]] = {}
    for event in events:
        index, delta = str(event.get("index")), mapping(event.get("delta"))
        if opener := next((key for key in openers if key in event), None):
            opened[index] = mapping(event[opener]), {}
        elif index in opened:
            block, added = opened[index]
            for key, value in delta.items():
                if isinstance(value, str) and key not in ("type", "id", "name"):
                    added.setdefault(key, []).append(value)
                elif key != "type":
                    block = block | {key: value}
            opened[index] = block, added
    return [_whole(block, added) for block, added in opened.values()]


def _whole(block: Body, added: dict[str, list[str]]) -> Body:
    whole = dict(block)
    for key, pieces in added.items():
        if key not in _PIECES_OF_JSON:
            whole[key] = string(block.get(key)) + "".join(pieces)
            continue
        with suppress(ValueError, Unreadable):
            whole[_PIECES_OF_JSON[key]] = parse("".join(pieces))
    return whole
