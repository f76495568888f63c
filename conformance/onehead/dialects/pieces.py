"""What a model reads, in one form for all dialects."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from onehead.core.model import Json

CACHE_MARKERS = frozenset(
    {"cache_control", "prompt_cache_breakpoint", "cachePoint", "cacheControl"}
)
"""The keys that tell a provider what to cache. The model never sees them."""
MOST_MARKERS = 4
Role = Literal["system", "user", "assistant", "tool"]
Kind = Literal["text", "call", "result", "reasoning", "reference", "summary", "tool", "other"]


class Piece(NamedTuple):
    """What a dialect makes of one block of a message."""

    role: Role
    kind: Kind
    text: str
    id: str = ""
    name: str = ""
    extra: str = ""
    """Its other fields, as JSON. They are compared too, and shown on a line below the text."""
    blocks: Sequence[Json] = ()
    """The block that it was read from, if that is no text. For a result, the blocks in it."""
    wrapper: Json = None
    """The object that a result's text was taken out of."""
    is_error: bool = False
