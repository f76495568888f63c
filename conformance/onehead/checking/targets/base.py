"""What the engine needs of a target."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from onehead.checking.case import Case, Reply
from onehead.core.model import Json

_DAY = 86_400


@dataclass(frozen=True)
class Setting:
    """How a second process differs from the first."""

    words: str
    hash_seed: int
    other_zone: bool = False
    clock_shift: int = 0
    """From before the target is imported."""
    idle_seconds: int = 0
    """Time that passes between the import and the first call, on the monotonic clocks too."""


# The odd minutes and seconds move every field of a formatted time.
SETTINGS = {
    "over-a-year-later": Setting(
        "with another hash seed, 400 days later", 4, clock_shift=400 * _DAY + 5 * 3_600 + 1_033
    ),
    "half-a-day-later": Setting(
        "with another hash seed, half a day later", 3, idle_seconds=_DAY // 2 + 7
    ),
    "other-zone": Setting("with another hash seed and time zone", 2, other_zone=True),
    "second-process": Setting("with no earlier calls", 1),
}
USUAL = SETTINGS["second-process"]


class Instance(ABC):
    """One running copy of the function, with whatever state it keeps."""

    restarts: int = 0
    """Crashes and hangs that did not come again on the second try."""

    @abstractmethod
    def call(self, case: Case, *, timeout: float | None = None, retry: bool = True) -> Reply: ...

    @abstractmethod
    def time(self, case: Case, rounds: int) -> Reply:
        """A reply whose `seconds` has the time of each call, if the target can tell."""

    def load(self) -> None:  # noqa: B027
        """Wait until the function is imported, or raise CouldNotCheck. A call does so too."""

    def close(self) -> None:  # noqa: B027
        """End it. The next call starts it afresh, where that is possible."""


class Target(ABC):
    has_processes = True
    moves_clock = True
    timeout: float = 0.0
    source: dict[str, Json]
    """The file and line of the function, where they are known."""

    @abstractmethod
    def start(self, setting: Setting = USUAL) -> Instance: ...

    def close(self) -> None:  # noqa: B027
        """End every instance."""
