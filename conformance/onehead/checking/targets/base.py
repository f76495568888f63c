"""What the engine needs of a target."""

import itertools
import os
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from platformdirs import user_cache_dir

from onehead.checking.case import LOADED_LONG_AGO, MORNING, Case
from onehead.checking.targets.answer import Answer
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json
from onehead.core.options import Options
from onehead.core.secrets import Secrets

Mode = Literal["block", "no-block", "factory", "block-first"]
"""How the function is called. The last is only ever tried, to tell the user so."""
_MODES: dict[str, Mode] = {"no_block": "no-block", "inline_block": "no-block", "factory": "factory"}
_ANOTHER_DAY = MORNING - 400 * 86_400 - 9 * 3_600 - 1_033
"""For the calls of the process that loaded long ago. No field of it is like the morning's."""
FOR_MORE_TIME = "If it is slow, raise --timeout, or leave out large cases with --max-size BYTES."


@dataclass(frozen=True)
class Setting:
    """How a second process differs from the first."""

    words: str
    hash_seed: int
    other_zone: bool = False
    loads_in_the_past: bool = False
    """Years pass between the import and the first call, on the monotonic clocks too."""


MORE_HASH_SEEDS = {f"hash-seed-{n}": Setting("with another hash seed", n) for n in range(5, 15)}
# Stored cases name these.
SETTINGS = {
    LOADED_LONG_AGO: Setting("with another hash seed, loaded in 2021", 4, loads_in_the_past=True),
    "other-zone": Setting("with another hash seed and time zone", 2, other_zone=True),
    "second-process": Setting("with no earlier calls", 1),
    **MORE_HASH_SEEDS,
}
USUAL = SETTINGS["second-process"]


def writable_folders() -> list[str]:
    """Where the guard lets a target write. Many libraries use ~/.cache on every system."""
    return [tempfile.gettempdir(), user_cache_dir(), os.path.expanduser("~/.cache")]


class Instance(ABC):
    """One running copy of the function, with whatever state it keeps."""

    restarts: int = 0
    """Crashes and hangs that did not come again on the second try."""

    @abstractmethod
    def call(self, case: Case, *, timeout: float | None = None) -> Answer:
        """A hang or crash is tried once more, unless there is a `timeout`."""

    def time(self, case: Case, rounds: int) -> Answer:
        """An answer whose `seconds` has the time of each call, if the target can tell."""
        return self.call(case)

    def source(self) -> dict[str, Json]:
        """The constants in the code that has run, and the lines that have not. May be empty."""
        return {}

    def follow_lines(self) -> None:  # noqa: B027
        """From now on, let `Answer.new_lines` tell of any line or branch not run since now."""

    def refresh(self) -> None:  # noqa: B027
        """Let the next call find it as it was after the import, where that is possible."""

    def close(self) -> None:  # noqa: B027
        """End it. The next call starts it afresh."""


class Target(ABC):
    language: str
    moves_clock = True
    is_copy = False
    """It was made under the real clock and then copied, so it may hold the real date."""
    timeout: float = 0.0

    def __init__(self, options: Options) -> None:
        flags = [flag for flag in _MODES if getattr(options, flag)]
        if len(flags) > 1:
            both = f"--{flags[0]} or --{flags[1]}".replace("_", "-")
            raise CouldNotCheck(f"give {both}, not both: each says where the block comes from")
        self.mode: Mode = _MODES[flags[0]] if flags else "block"
        self.is_guarded = not options.side_effects
        self.secrets = Secrets()
        self._calls = itertools.count()
        self.holds_a_constant: Callable[[Case], bool] = lambda case: False
        """The guard is strict for such a case."""
        self.loads_in_the_past = True
        self.converts = bool(options.returns)
        """The result is in another format, which `from_native` does not read."""
        self.input_only = set(options.only) == {"no-mutation"}
        """The result may be anything, and is not looked at."""
        self.returns_requests = options.profile not in (None, "exact", "openai")
        self.facts: dict[str, Json] = {}
        """What our runners say of the function: its `source`, if it `takes_one`, its `samples`."""

    @property
    def may_hold_today(self) -> bool:
        """Whether a date that the head has from the real clock would be the same in every call."""
        return self.is_copy or not (self.moves_clock and self.loads_in_the_past)

    def extras(self, case: Case) -> dict[str, Json]:
        """The keys that our own runners take, beside those of the protocol."""
        extras = {
            "mode": self.mode != "block" and self.mode,
            "input_only": self.input_only,
            "returns_requests": self.returns_requests,
            "converts": self.converts,
            "permitted": next(self._calls) == 0 and ["start", "reach"],
            "strict": self.is_guarded and self.holds_a_constant(case),
            "conversation": case.conversation,
            "clock": case.clock or (_ANOTHER_DAY if case.setting == LOADED_LONG_AGO else MORNING),
            "during": [other.to_json() for other in case.during],
        }
        present = {key: value for key, value in extras.items() if value}
        return present if case.sample is None else {**present, "sample": case.sample}

    @abstractmethod
    def start(self, setting: Setting = USUAL, *, for_repeats: bool = False) -> Instance:
        """An instance `for_repeats` is refreshed often, and is not asked for its source."""

    def close(self) -> None:  # noqa: B027
        """End every instance."""
