"""What the engine needs of a target."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from onehead.checking.case import Answer, Case
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json
from onehead.gate.config import Options

Mode = Literal["block", "no-block", "factory", "block-first"]
"""How the function is called. The last is only ever tried, to tell the user so."""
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


MORE_HASH_SEEDS = {f"hash-seed-{n}": Setting("with another hash seed", n) for n in range(5, 15)}
# Stored cases name these. The odd minutes and seconds move every field of a formatted time.
SETTINGS = {
    "over-a-year-later": Setting(
        "with another hash seed, 400 days later", 4, clock_shift=400 * _DAY + 9 * 3_600 + 1_033
    ),
    "half-a-day-later": Setting(
        "with another hash seed, half a day later", 3, idle_seconds=_DAY // 2 + 7
    ),
    "other-zone": Setting("with another hash seed and time zone", 2, other_zone=True),
    "second-process": Setting("with no earlier calls", 1),
    **MORE_HASH_SEEDS,
}
USUAL = SETTINGS["second-process"]


class Instance(ABC):
    """One running copy of the function, with whatever state it keeps."""

    restarts: int = 0
    """Crashes and hangs that did not come again on the second try."""

    @abstractmethod
    def call(self, case: Case, *, timeout: float | None = None) -> Answer:
        """A hang or crash is tried once more, unless there is a `timeout`."""

    @abstractmethod
    def time(self, case: Case, rounds: int) -> Answer:
        """An answer whose `seconds` has the time of each call, if the target can tell."""

    @abstractmethod
    def source(self) -> dict[str, Json]:
        """The constants in the code that has run, and the lines that have not. May be empty."""

    def load(self) -> None:  # noqa: B027
        """Wait until the function is imported, or raise CouldNotCheck. A call does so too."""

    def refresh(self) -> None:  # noqa: B027
        """Let the next call find it as it was after the import, where that is possible."""

    def close(self) -> None:  # noqa: B027
        """End it. The next call starts it afresh."""


class Target(ABC):
    language: str
    has_processes = True
    moves_clock = True
    timeout: float = 0.0

    def __init__(self, options: Options) -> None:
        no_block = options.get("no_block") or options.get("no-block")
        if no_block and options.get("factory"):
            raise CouldNotCheck("give --no-block or --factory, not both: a factory takes the block")
        self.mode: Mode = "factory" if options.get("factory") else "block"
        self.mode = "no-block" if no_block else self.mode
        self.input_only = set(options.get("only", ())) == {"no-mutation"}
        """The result may be anything, and is not looked at."""
        self.returns_requests = options.get("profile", "exact") not in ("exact", "openai")
        self.facts: dict[str, Json] = {}
        """What our runners say of the function: its `source`, and whether it `takes_one`."""

    @property
    def takes_block(self) -> bool:
        return self.mode != "no-block"

    def extras(self, case: Case) -> dict[str, Json]:
        """The keys that our own runners take, beside those of the protocol."""
        extras = {
            "mode": self.mode != "block" and self.mode,
            "input_only": self.input_only,
            "returns_requests": self.returns_requests,
            "conversation": case.conversation,
            "clock": case.clock,
            "during": [other.to_json() for other in case.during],
        }
        return {key: value for key, value in extras.items() if value}

    @abstractmethod
    def start(self, setting: Setting = USUAL, *, for_repeats: bool = False) -> Instance:
        """An instance `for_repeats` is refreshed often, and is not asked for its source."""

    def close(self) -> None:  # noqa: B027
        """End every instance."""
