"""An agent's conversation, which calls the target before each step as a host would."""

from collections.abc import Callable, Sequence

from onehead.checking.case import PLAIN_BLOCK, Case
from onehead.checking.cases.blocks import ORDINARY
from onehead.checking.profiles import Profile
from onehead.core.model import Json

BLOCKS = (ORDINARY, PLAIN_BLOCK, None, "", " ")
Step = tuple[str, Sequence[Json]]
"""A method of Dialogue, and its arguments."""


class Dialogue:
    """The stored history never holds the head, and grows by appending until it is compacted."""

    def __init__(
        self, profile: Profile, number: int, run: Callable[[Case], object], *, may_spoil: bool
    ) -> None:
        self._profile = profile
        self._number = number
        self._run = run
        self._may_spoil = may_spoil
        self._block: str | None = ORDINARY
        self._turns: list[list[Json]] = []
        self._steps = 0
        self._add([profile.message("user", "Where?")])

    def play(self, script: Sequence[Step]) -> None:
        for method, arguments in script:
            getattr(self, method)(*arguments)

    def user_turn(self) -> None:
        message = self._profile.message
        self._add(
            [
                message("assistant", f"Reply {self._steps}."),
                message("user", f"Question {self._steps}?"),
            ]
        )

    def tool_step(self, calls: int = 1, failed: bool = False) -> None:
        self._add(self._profile.tool_step(self._steps, ["ok"] * calls, failed))

    def compact(self, kept_turns: int) -> None:
        kept = self._turns[max(1, len(self._turns) - kept_turns) :]
        self._turns = [[self._profile.summary(f"Up to step {self._steps}.")], *kept]
        self._call()

    def change_block(self, block: str | None) -> None:
        self._block = block
        self._call()

    def edit_result(self) -> None:
        self._call(spoil=self._may_spoil)
        self._call()

    def _add(self, turn: list[Json]) -> None:
        self._turns.append(turn)
        self._call()

    def _call(self, spoil: bool = False) -> None:
        self._steps += 1
        history = self._profile.in_order([message for turn in self._turns for message in turn])
        self._run(Case(history, self._block, spoil, self._number))


def tour(dialogue: Dialogue) -> None:
    """Every kind of step, in a conversation longer than any that is generated."""
    for kept_turns in (0, 1, 3):
        dialogue.user_turn()
        for calls in (1, 1, 3):
            dialogue.tool_step(calls)
            dialogue.tool_step(calls, failed=True)
        dialogue.compact(kept_turns)
        dialogue.tool_step()
    dialogue.compact(1)
    dialogue.edit_result()
    for block in (*BLOCKS[1:], BLOCKS[0]):
        dialogue.change_block(block)
        dialogue.user_turn()
    for _ in range(16):
        dialogue.tool_step(3)
        dialogue.user_turn()
