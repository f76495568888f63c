"""Hypothesis looks for a violation. When it finds one, that cause is muted and it looks on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from math import ceil

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis import strategies as st
from hypothesis.database import ExampleDatabase
from hypothesis.errors import Flaky, HypothesisException
from hypothesis.stateful import run_state_machine_as_test

from onehead.checking.case import Case
from onehead.checking.cases import strategies
from onehead.checking.cases.constants import Constants
from onehead.checking.machine import Agent
from onehead.checking.properties import for_all
from onehead.checking.trial import Trial
from onehead.checking.violation import Violation
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json

_EXAMPLES_PER_CONVERSATION, _STEPS = 25, 12


@dataclass
class Search:
    seed: int = 0
    examples: int = 100
    database: ExampleDatabase | None = None
    name: str = ""
    """Keeps this target's saved examples apart from those of others."""
    verbosity: Verbosity = Verbosity.quiet
    conversations: st.SearchStrategy[list[Json]] | None = None
    blocks: st.SearchStrategy[str | None] | None = None
    _used: float = field(default=0, init=False)
    """Examples so far. A search that goes on after a failure gets only what is left."""

    def run(self, trial: Trial, constants: Constants, *, may_spoil: bool) -> None:
        profile = trial.runner.profile
        histories = strategies.histories(profile, constants.texts)
        blocks: st.SearchStrategy[str | None] = strategies.text_blocks(profile, constants.texts)
        texts = strategies.texts(constants.texts)
        blanks = strategies.blank_blocks(profile)

        def conversations(seed: int, limits: settings) -> None:
            def agent() -> Agent:
                self._used += 1
                return Agent(profile, trial.test, 1 + int(self._used), texts, may_spoil=may_spoil)

            run: Callable[..., None] = run_state_machine_as_test
            run(hypothesis.seed(seed)(agent), settings=limits)

        def calls(seed: int, limits: settings) -> None:
            def test(case: Case) -> None:
                self._used += 0.5  # An example is two cases.
                trial.test(case)

            drawn = (_joined(histories, self.conversations), _joined(blocks, self.blocks), blanks)
            # The settings come last, or the seed would turn their database off.
            limits(hypothesis.seed(seed)(for_all(*drawn, test)))()

        trial.stage = "conversations"
        self._rounds(trial, conversations, 1 + self.examples // _EXAMPLES_PER_CONVERSATION)
        trial.stage = "generated cases"
        self._rounds(trial, calls, self.examples)

    def _rounds(self, trial: Trial, search: Callable[[int, settings], None], examples: int) -> None:
        last, number = self._used + examples, 0
        while self._used < last:
            try:
                search(
                    self.seed + 1_000_003 * number, self._settings(ceil(last - self._used), number)
                )
                return
            except (Violation, Flaky):
                # A fault that depends on earlier calls need not show when Hypothesis tries again.
                trial.settle()
            except HypothesisException as error:
                raise CouldNotCheck(f"Hypothesis could not draw cases: {error}") from None
            number += 1

    def _settings(self, examples: int, round_number: int) -> settings:
        """No deadline or health check, which would make a gate flaky. shrink.py shrinks."""
        prefix = f"{self.name} {round_number} ".encode()
        return settings(
            settings.get_profile("default"),
            max_examples=examples,
            stateful_step_count=_STEPS,
            phases=(Phase.reuse, Phase.generate),
            database=self.database and _Prefixed(self.database, prefix),
            deadline=None,
            derandomize=False,
            report_multiple_bugs=False,
            print_blob=False,
            suppress_health_check=list(HealthCheck),
            verbosity=self.verbosity,
        )


class _Prefixed(ExampleDatabase):
    """Hypothesis deletes a saved example that passes, as it would for any other target or round."""

    def __init__(self, database: ExampleDatabase, prefix: bytes) -> None:
        super().__init__()
        self._database, self._prefix = database, prefix

    def save(self, key: bytes, value: bytes) -> None:
        self._database.save(self._prefix + key, value)

    def fetch(self, key: bytes) -> Iterable[bytes]:
        return self._database.fetch(self._prefix + key)

    def delete(self, key: bytes, value: bytes) -> None:
        self._database.delete(self._prefix + key, value)


def _joined(
    ours: st.SearchStrategy[Json], theirs: st.SearchStrategy[Json] | None
) -> st.SearchStrategy[Json]:
    if theirs is None:
        return ours
    return st.booleans().flatmap(lambda is_ours: ours if is_ours else theirs)
