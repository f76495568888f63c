"""JSON at orjson's speed, with the standard library behind it for what orjson refuses.

JavaScript writes lone surrogates and Python writes NaN, and both turn up in real logs.
"""

import json

import orjson

from onehead.core.model import Json

NESTING = 250
TOO_DEEP = f"is nested deeper than the limit of {NESTING} levels"


class Unreadable(Exception):
    """Input that cannot be read. Its text completes a sentence about the file or line."""

    def __init__(self, why: str, line: int | None = None) -> None:
        super().__init__(why)
        self.line = line


def parse(text: bytes | memoryview | str) -> Json:
    """Raises ValueError if the text is not JSON."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    try:
        return json.loads(bytes(text) if isinstance(text, memoryview) else text)
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None


def encode(value: Json, *, any_depth: bool = False) -> bytes:
    """Compact, with keys in their own order."""
    try:
        return orjson.dumps(value)
    except TypeError:
        if not any_depth:
            _refuse_depth(value)
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=repr, skipkeys=True)
    return text.encode(errors="surrogatepass")


def as_written(value: Json) -> str:
    return encode(value).decode(errors="surrogatepass")


def canonical(value: Json) -> str:
    """The same text whatever the order of the keys."""
    try:
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()
    except TypeError:
        return json.dumps(
            json.loads(encode(value)), ensure_ascii=False, separators=(",", ":"), sort_keys=True
        )


def mapping(value: Json) -> dict[str, Json]:
    """The value if it is an object. Logs hold anything anywhere, so all else reads as empty."""
    return value if isinstance(value, dict) else {}


def listed(value: Json) -> list[Json]:
    """A list as it is, nothing for null, and any other value as a list of one."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def string(value: Json) -> str:
    return value if isinstance(value, str) else ""


def _refuse_depth(value: Json) -> None:
    level = [value]
    for _ in range(NESTING + 1):
        # By identity, so that a value which holds itself twice does not double on each level.
        nests = {id(item): item for item in level if isinstance(item, (dict, list, tuple))}
        if not nests:
            return
        level = [v for n in nests.values() for v in (n.values() if isinstance(n, dict) else n)]
    raise Unreadable(TOO_DEEP)
