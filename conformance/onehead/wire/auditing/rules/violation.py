"""What a rule says when it is broken."""

from typing import NamedTuple

from onehead.wire.auditing.parts import Part
from onehead.wire.auditing.rules.kinds import KINDS, ViolationKind


class RequestViolation(NamedTuple):
    kind: str
    """A key of KINDS."""
    old: Part | None = None
    """The part of the parent that shows it."""
    new: Part | None = None
    likely: str = ""
    doubtful: bool = False
    """Only a warning, unless another pair shows the same."""
    around: int = 0
    """The character to show, where there is no second text to compare with."""
    note: str = ""
    """What was seen, where no text shows it."""

    @property
    def rule(self) -> ViolationKind:
        return KINDS[self.kind]
