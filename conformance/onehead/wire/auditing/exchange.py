"""One HTTP call, as every log reader and the fake provider hand it over."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from onehead.core.model import Json

LOG_FORMAT = 1
"""The version of our own log format, which a line may give as `"format"`."""

Loss = Literal["tools", "schemas", "history", "call ids", "content", "wire form"]
"""What a trace or a gateway did not keep of a request.

`tools`: it may have had tools. `history`: it may continue what the server holds. `call ids`: its
results do not name their calls. `content`: some texts or images are cut short or left out.
`wire form`: the order of keys, cache markers, and fields that have no place in the trace.
"""


class Usage(NamedTuple):
    """The tokens of one request, as its provider counted them."""

    input: int
    """All of them: those read from the cache and those written to it too."""
    cached: int | None = None
    """Read from the cache. None where the provider or the recorder does not say."""
    written: int = 0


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
    time: float | None = None
    """When it was sent, in seconds since 1970. Some recorders keep whole seconds only."""
    usage: Usage | None = None
    """Where the record keeps it apart from the response."""
    session: str = ""
    """The conversation, where the record names one."""
    lost: frozenset[Loss] = frozenset()
