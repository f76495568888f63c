"""One HTTP call, as every log reader and the fake provider hand it over."""

from dataclasses import dataclass

from onehead.model import Json

LOG_FORMAT = 1
"""The version of our own log format, which a line may give as `"format"`."""


@dataclass(slots=True)
class Exchange:
    body: Json
    """The request's body, parsed."""
    path: str = ""
    """The URL or its path. Only the path is ever read, and it is never shown."""
    status: int | None = None
    response: Json = None
    """The reply, parsed, or the text of an event stream."""
    turn: int | None = None
    """The user turn that a probe was playing, from 1."""
    line: int | None = None
