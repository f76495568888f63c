"""What a rule says when it is broken."""

from typing import NamedTuple

from onehead.auditing.parts import Part
from onehead.auditing.rules.kinds import KINDS, Shape
from onehead.core.model import Severity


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
    def requirement(self) -> str:
        return KINDS[self.kind].requirement

    @property
    def severity(self) -> Severity:
        return KINDS[self.kind].severity

    @property
    def message(self) -> str:
        return KINDS[self.kind].message

    @property
    def advice(self) -> str:
        return KINDS[self.kind].advice

    @property
    def shape(self) -> Shape:
        return KINDS[self.kind].shape
