"""Hypothesis looks for a violation. When it finds one, that cause is muted and it looks on."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, event, given, settings
from hypothesis import strategies as st
from hypothesis.database import ExampleDatabase
from hypothesis.errors import Flaky, HypothesisException
from hypothesis.stateful import run_state_machine_as_test

from onehead.checking.case import Case
from onehead.checking.cases import strategies
from onehead.checking.running import guided
from onehead.checking.running.check_run import CheckRun
from onehead.checking.running.machine import Agent
from onehead.checking.targets.answer import Answer
from onehead.checking.violations.known import GENERATED
from onehead.checking.violations.violation import Violation
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json
from onehead.core.options import Options

_EXAMPLES_PER_CONVERSATION, _STEPS = 25, 12
_GUIDED_CALLS_PER_EXAMPLE = 12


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
    _used: int = field(default=0, init=False)
    """Examples so far. A search that goes on after a failure gets only what is left."""

    def under(self, options: Options) -> "Search":
        seed = self.seed if options.seed is None else options.seed
        examples = self.examples if options.examples is None else options.examples
        return replace(self, seed=seed, examples=examples)

    def run(self, run: CheckRun, *, may_spoil: bool) -> None:
        profile, constants = run.runner.profile, run.constants
        histories = strategies.histories(profile, constants.texts)
        blocks: st.SearchStrategy[str | None] = strategies.text_blocks(profile, constants.texts)
        texts = strategies.texts(constants.texts)
        blanks = strategies.blank_blocks(profile)

        def conversations(seed: int, limits: settings) -> None:
            def agent() -> Agent:
                self._used += 1
                return Agent(profile, run.test, 1 + self._used, texts, may_spoil=may_spoil)

            play: Callable[..., None] = run_state_machine_as_test
            play(hypothesis.seed(seed)(agent), settings=limits)

        def calls(seed: int, limits: settings) -> None:
            @limits  # The settings come last, or the seed would turn their database off.
            @hypothesis.seed(seed)
            @given(_joined(histories, self.conversations), _joined(blocks, self.blocks), blanks)
            def every_property_holds(messages: list[Json], block: Json, blank: Json) -> None:
                self._used += 1
                event("over 10 messages" if len(messages) > 10 else "up to 10 messages")
                run.test(Case(messages, block))
                run.test(Case(messages, blank))

            every_property_holds()

        self._rounds(conversations, 1 + self.examples // _EXAMPLES_PER_CONVERSATION)

        def put(case: Case) -> Answer | None:
            call = run.put(case, GENERATED)
            return call.answer if call else None

        # Its calls cost more than the others, and must not double the time that those took.
        most = min(_GUIDED_CALLS_PER_EXAMPLE * self.examples, 2 * run.cases // 3)
        if run.runner.target.language == "node":
            most = 3 * most // 5  # Asking V8 what a call ran takes longer than the call.
        guided.follow(profile, run.runner.instance(), put, self.seed, most)
        self._rounds(calls, self.examples)  # Last, since pytest shows the last one's statistics.

    def _rounds(self, search: Callable[[int, settings], None], examples: int) -> None:
        last, number = self._used + examples, 0
        while self._used < last:
            try:
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Generating overly large repr")
                    search(
                        self.seed + 1_000_003 * number, self._settings(last - self._used, number)
                    )
                return
            except (Violation, Flaky):
                pass  # It is in the tally now, and so passed when Hypothesis tried it again.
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
