"""One HTTP call, as every log reader and the fake provider hand it over."""

from dataclasses import dataclass

from onehead.auditing.parts import Parts
from onehead.core.model import Json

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


class Messages(list[Json]):
    """A body's messages, which remember what was made of those that an earlier body had too."""

    def __init__(self) -> None:
        super().__init__()
        self.read: dict[str, tuple[Parts, ...]] = {}
        """For a dialect, its reading of the first so many."""

    def plus(self, added: list[Json]) -> "Messages":
        longer = Messages()
        longer += self
        longer += added
        longer.read = dict(self.read)
        return longer
