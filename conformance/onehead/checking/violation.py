"""A broken rule in one call."""

from dataclasses import dataclass
from typing import NamedTuple

from onehead.checking.case import Case
from onehead.checking.values import Difference
from onehead.core.model import Severity


class Echo(NamedTuple):
    """One call cannot always tell cause from echo. This second call can."""

    control: Case
    of: tuple[str, ...]
    """If the control breaks one of these, they take the blame. Each is an id, or `id/kind`."""


@dataclass(frozen=True, slots=True)
class Violation:
    requirement: str
    kind: str
    message: str
    severity: Severity = "fail"
    difference: Difference | None = None
    keys: frozenset[str] = frozenset()
    """The keys of the head that are wrong."""
    echo: Echo | None = None
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.requirement}: {self.message}"
