"""An agent's conversation as a state machine. The target is called after every step."""

from collections.abc import Callable

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from onehead.checking.case import MORNING, ORDINARY_BLOCK, PLAIN_BLOCK, Case
from onehead.checking.profiles import Profile
from onehead.checking.profiles.base import History
from onehead.core.model import Json

_BLOCKS = (ORDINARY_BLOCK, PLAIN_BLOCK, None, "", " ")


class Agent(RuleBasedStateMachine):
    """The stored history never holds the head, and grows by appending until it is compacted."""

    def __init__(
        self,
        profile: Profile,
        test: Callable[[Case], object],
        number: int,
        texts: st.SearchStrategy[str] | None = None,
        *,
        may_spoil: bool,
    ) -> None:
        super().__init__()
        self._profile, self._test, self._number = profile, test, number
        self._may_spoil = may_spoil
        self.texts = texts
        self._block: str | None = ORDINARY_BLOCK
        self._history = History(profile, [[profile.message("user", "Where?")]])
        self._clock: int | None = None
        self._steps = 0

    @invariant()
    def every_property_holds(self) -> None:
        self._call()

    @rule(text=st.runner().flatmap(lambda agent: agent.texts))
    def user_turn(self, text: str) -> None:
        reply = self._profile.message("assistant", f"Reply {self._steps}.")
        self._history.add([reply, self._profile.message("user", text)])

    @rule(
        output=st.runner().flatmap(lambda agent: agent.texts),
        calls=st.integers(1, 3),
        failed=st.booleans(),
    )
    def tool_step(self, output: str, calls: int, failed: bool) -> None:
        self._history.add(self._profile.tool_step(self._steps, [output] * calls, failed))

    @rule(kept_turns=st.integers(0, 3))
    def compaction(self, kept_turns: int) -> None:
        turns, summary = self._history.turns, self._profile.summary(f"Up to step {self._steps}.")
        kept = turns[max(1, len(turns) - kept_turns) :]
        self._history = History(self._profile, [[summary], *kept])

    @rule(block=st.sampled_from(_BLOCKS))
    def block_changes(self, block: str | None) -> None:
        self._block = block

    @rule(seconds=st.integers(1, 7 * 86_400))
    def time_passes(self, seconds: int) -> None:
        self._clock = (self._clock or MORNING) + seconds

    @rule()
    def caller_edits_a_result(self) -> None:
        self._call(spoil=self._may_spoil)

    def tour(self) -> None:
        """Every kind of step, in a conversation longer than any that is generated."""

        def step(take: Callable[..., None], *arguments: Json) -> None:
            take(*arguments)
            self._call()

        self._call()
        for kept_turns in (0, 1, 3):
            step(self.user_turn, f"Question {kept_turns}?")
            for calls, failed in ((1, False), (1, True), (1, False), (3, False), (3, True)):
                step(self.tool_step, "ok", calls, failed)
            step(self.compaction, kept_turns)
            step(self.tool_step, "ok", 1, False)
        step(self.compaction, 1)
        step(self.caller_edits_a_result)
        for number, block in enumerate((*_BLOCKS[1:], _BLOCKS[0])):
            step(self.block_changes, block)
            step(self.user_turn, f"And {number}?")
        for number in range(16):
            step(self.tool_step, "ok", 3, False)
            step(self.user_turn, f"Then {number}?")

    def _call(self, spoil: bool = False) -> None:
        self._steps += 1
        history = list(self._history.messages)
        self._test(Case(history, self._block, spoil, self._number, clock=self._clock))
