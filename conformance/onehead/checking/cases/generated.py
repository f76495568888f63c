"""Cases and conversations from Hypothesis.

Nothing raises here: violations are recorded and shrunk later, or the first would end the search.
"""

from collections.abc import Callable

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from onehead.checking.cases import strategies
from onehead.checking.cases.dialogue import BLOCKS, Step
from onehead.checking.cases.drawing import Drawn
from onehead.checking.profiles import Profile, profile_named
from onehead.core.model import Json
from onehead.generation import generation_settings, temporary_home

_STEPS = 12
_EXAMPLES_PER_CONVERSATION = 12


def draw(profile: str, seed: int, examples: int) -> Drawn:
    with temporary_home():
        return Drawn(_examples(profile_named(profile), seed, examples), _scripts(seed, examples))


def _examples(
    profile: Profile, seed: int, examples: int
) -> list[tuple[list[Json], str, str | None]]:
    drawn = []

    @hypothesis.seed(seed)
    @generation_settings(examples)
    @hypothesis.given(
        strategies.histories(profile),
        strategies.text_blocks(profile),
        strategies.blank_blocks(profile),
    )
    def keep(messages: list[Json], text: str, blank: str | None) -> None:
        drawn.append((messages, text, blank))

    keep()
    return drawn


def _scripts(seed: int, examples: int) -> list[list[Step]]:
    """The steps are played afterwards, so that a target's trouble never reaches Hypothesis."""
    scripts: list[list[Step]] = []

    class Agent(RuleBasedStateMachine):
        def __init__(self) -> None:
            super().__init__()
            self.script: list[Step] = []
            scripts.append(self.script)

        @rule()
        def user_turn(self) -> None:
            self.script.append(("user_turn", ()))

        @rule(calls=st.sampled_from([1, 2, 3]), failed=st.booleans())
        def tool_step(self, calls: int, failed: bool) -> None:
            self.script.append(("tool_step", (calls, failed)))

        @rule(kept_turns=st.sampled_from([0, 1, 3]))
        def compaction(self, kept_turns: int) -> None:
            self.script.append(("compact", (kept_turns,)))

        @rule(block=st.sampled_from(BLOCKS))
        def block_changes(self, block: str | None) -> None:
            self.script.append(("change_block", (block,)))

        @rule()
        def caller_edits_a_result(self) -> None:
            self.script.append(("edit_result", ()))

    settings = generation_settings(1 + examples // _EXAMPLES_PER_CONVERSATION, steps=_STEPS)
    run: Callable[..., None] = run_state_machine_as_test
    run(hypothesis.seed(seed)(Agent), settings=settings)
    return scripts
