"""The table of dialects, and which one a call is in."""

import re
from functools import lru_cache
from typing import NamedTuple

from onehead.core.jsonio import string
from onehead.core.model import Json
from onehead.dialects import anthropic, chat, converse, gemini, interactions, responses, spans
from onehead.dialects.base import Dialect

DIALECTS = (
    *spans.DIALECTS,
    gemini.DIALECT,
    converse.DIALECT,
    anthropic.DIALECT,
    chat.DIALECT,
    interactions.DIALECT,
    responses.DIALECT,
)
"""From the most particular shape to the least."""

# Endpoints whose bodies look like a model request and are not one, or not in a dialect of ours.
_LOOKALIKES = re.compile(
    r"(?:count[-_]?tokens(?::\w+)?|input_tokens|tokenize|compact|embed\w*|moderations|rerank"
    r"|cachedContents)$|/(?:audio|images|videos|threads|batches|conversations|evals)(?:/|$)",
    re.IGNORECASE,
)
_URL = re.compile(r"(?:\w+://(?:[^/@?#]*@)?(?P<host>[^/:?#]*)[^/?#]*)?(?P<path>[^?#]*)")
_INVOKE = re.compile(r"/model/(?P<model>.+)/invoke(?:-with-response-stream)?$")


class Route(NamedTuple):
    """What a URL says. The query string, where keys travel, is not read."""

    dialect: Dialect | None
    host: str = ""
    model: str = ""
    lookalike: bool = False


@lru_cache(maxsize=1024)
def route(url: str) -> Route:
    match = _URL.match(url)
    host, path = (match["host"] or "", match["path"]) if match else ("", "")
    path = "/" + re.sub("%3A", ":", path, flags=re.IGNORECASE).strip("/")
    for dialect in DIALECTS:
        if dialect.path and (found := dialect.path.search(path)):
            return Route(dialect, host, found.groupdict().get("model") or "")
    found = _INVOKE.search(path)
    return Route(None, host, found["model"] if found else "", bool(_LOOKALIKES.search(path)))


def recognise(url: str, body: Json) -> tuple[Dialect, tuple[str, ...]] | None:
    """The dialect of a model request and the cache that it goes to. None for any other call."""
    told = route(url)
    if told.lookalike or not isinstance(body, dict):
        return None
    dialect = told.dialect or _by_shape(body)
    if dialect is None or not body.keys() & {*dialect.fields, "model", "agent"}:
        return None
    model = told.model or string(body.get("model") or body.get("modelId") or body.get("agent"))
    # Shape alone may read two requests of one conversation as different dialects.
    return dialect, (told.host, model, dialect.name if told.dialect else dialect.fields[1])


def _by_shape(body: dict[str, Json]) -> Dialect | None:
    return next((each for each in DIALECTS if each.fields[1] in body and each.fits(body)), None)
