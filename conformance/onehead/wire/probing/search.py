"""Has Hypothesis generate more conversations, and shrink those that fail."""

import contextlib
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from onehead.core.files import cache_folder
from onehead.wire.probing.conversation import Conversation, Situation, Turn, without

MOST_TURNS = 12
# A deadline or a health check would make a gate flaky.
_STEADY = settings(
    settings.get_profile("default"),
    database=None,
    deadline=None,
    derandomize=False,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)

Failures = Callable[[Conversation], Collection[str]]
"""Plays a conversation, and gives the requirements that it failed."""


def turns() -> st.SearchStrategy[Turn]:
    return st.builds(
        Turn,
        steps=st.lists(st.integers(1, 3), max_size=3).map(tuple),
        rate_limit=st.booleans(),
        pause=st.booleans(),
        high_usage=st.sampled_from([False, False, False, True]),
        next_day=st.booleans(),
    )


def conversations() -> st.SearchStrategy[Conversation]:
    return st.lists(turns(), min_size=1, max_size=MOST_TURNS).map(_time_moves_once)


def _time_moves_once(drawn: list[Turn]) -> Conversation:
    """Every pause costs a second, and there is only one next day, which needs a day before it."""
    pause = next((n for n, turn in enumerate(drawn) if turn.pause), None)
    next_day = next((n for n, turn in enumerate(drawn) if turn.next_day and n), None)
    return tuple(
        replace(
            turn, pause=n == pause, next_day=n == next_day, jump="present" if n == next_day else ""
        )
        for n, turn in enumerate(drawn)
    )


class _RuleFailed(Exception):
    pass


class _OutOfTime(BaseException):
    """Hypothesis would take an ordinary exception for one more failure to shrink."""


@dataclass
class ConversationSearch:
    """Each conversation is played once. The caller keeps what came of it."""

    failures: Failures
    examples: int
    random_seed: int
    left_out: Collection[Situation] = ()
    _played: dict[Conversation, Collection[str]] = field(default_factory=dict, init=False)

    def generate(self) -> list[str]:
        """The requirements that failed. No failure ends the search."""
        drawn: list[Conversation] = []
        self._run(drawn.append, Phase.generate)
        for conversation in drawn:
            self._play(conversation)
        return sorted({name for failed in self._played.values() for name in failed})

    def shrink(self, requirement: str, seconds: float) -> bool:
        """Whether it got to the end. The same seed leads back to the failure at no cost."""
        deadline = time.monotonic() + seconds

        def holds(conversation: Conversation) -> None:
            if conversation not in self._played and time.monotonic() > deadline:
                raise _OutOfTime
            if requirement in self._play(conversation):
                raise _RuleFailed

        try:
            with contextlib.suppress(_RuleFailed):
                self._run(holds, Phase.generate, Phase.shrink)
        except _OutOfTime:
            return False
        return True

    def _play(self, conversation: Conversation) -> Collection[str]:
        if conversation not in self._played:
            self._played[conversation] = self.failures(conversation)
        return self._played[conversation]

    def _run(self, test: Callable[[Conversation], None], *phases: Phase) -> None:
        @seed(self.random_seed)
        @settings(_STEADY, max_examples=self.examples, phases=phases)
        @given(conversations().map(lambda drawn: without(drawn, self.left_out)))
        def run(conversation: Conversation) -> None:
            test(conversation)

        # Hypothesis would leave a `.hypothesis` folder in the user's.
        set_hypothesis_home_dir(cache_folder() / "hypothesis")
        run()
