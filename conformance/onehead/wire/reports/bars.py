"""A conversation as it is drawn: one bar for each request."""

from dataclasses import dataclass
from typing import NamedTuple

from onehead.core.model import Cause, Row
from onehead.core.text import counted


class Split(NamedTuple):
    """The three parts of a request."""

    reused: int
    """Sent before, and unchanged from the first character on."""
    reread: int
    """Sent before, and paid for in full again. This is what a request wastes."""
    new: int


@dataclass(slots=True)
class Bar:
    """One request, beside the one that it follows."""

    request: int
    parent: int | None
    characters: Split
    tokens: Split
    """From the provider's counts where it gave them, and else estimated from the characters."""
    input_tokens: int | None = None
    cached_tokens: int | None = None
    note: str = ""
    """A word or two on its part in the conversation: retry, side call, compaction."""
    causes: tuple[Cause, ...] = ()
    blamed: Cause | None = None
    """The one finding that its tokens read again are counted under, if any."""
    never_cached: bool = False
    """It starts as others do, and the provider cached none of them."""
    differences: tuple[tuple[Row, ...], ...] = ()
    """The evidence for each of its causes, or with none, where it parts from its parent."""
    abridged: bool = False
    """Its log has more changed text than a page can hold, so its rows have no whole texts."""

    @property
    def estimated(self) -> bool:
        """Whether it wastes tokens that no count of the provider's vouches for."""
        return bool(self.tokens.reread) and self.cached_tokens is None


@dataclass(frozen=True)
class Strip:
    """One conversation on the wire."""

    file: str
    bars: tuple[Bar, ...]

    @property
    def cost(self) -> int:
        return sum(bar.tokens.reread for bar in self.bars)


def token_count(number: int, *, estimated: bool) -> str:
    return f"{'about ' * estimated}{counted(number, 'token')}"
