"""What a profile has to say: which heads are right, and what its conversations look like."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

from onehead.checking.case import PLAIN_TEXT
from onehead.core.model import Json, Severity
from onehead_reference import is_blank

IMAGE_DATA = "iVBORw0KGgo="


class Profile(ABC):
    name: str
    same_list_severity: Severity = "fail"
    disputed_blanks = ""
    """Code points that may be taken for blank or for text."""
    leading_roles: tuple[str, ...] = ()
    """Roles of a first message whose fate is the function's own policy."""

    def blankness(self, block: str | None) -> bool | None:
        """Whether the block is blank, or None if it may go either way."""
        if block and any(point in block for point in self.disputed_blanks):
            rest = block.translate(dict.fromkeys(map(ord, self.disputed_blanks)))
            return None if is_blank(rest) else False
        return is_blank(block)

    def only_head(self, block: str) -> Json | None:
        """The head for the block, in a profile that allows just one."""
        return None

    def is_valid(self, messages: list[Json]) -> bool:
        """Whether a function has to accept these messages. Shrinking stays within them."""
        return True

    @abstractmethod
    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        """What is wrong with a head that holds the block, by the key that is wrong."""

    @abstractmethod
    def message(self, role: str, content: Json) -> Json:
        """A user, assistant or system message."""

    @abstractmethod
    def tool_step(self, number: int, outputs: Sequence[str], failed: bool = False) -> list[Json]:
        """A reply that calls one tool for each output, and the results."""

    @abstractmethod
    def summary(self, text: str) -> Json:
        """What stands for the history after a compaction."""

    @abstractmethod
    def odd_turns(self) -> Iterator[list[Json]]:
        """Valid but unusual messages, in runs that may stand anywhere in a conversation."""

    def in_order(self, messages: list[Json]) -> list[Json]:
        """The messages as a host would have stored them, one after the other."""
        return messages

    @cached_property
    def plain_messages(self) -> list[Json]:
        return [self.message("user", PLAIN_TEXT)]
