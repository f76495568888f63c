"""A search that follows the code: a case that runs something new is kept, and edited further."""

from collections.abc import Callable

import hypothesis
from hypothesis import strategies as st

from onehead.checking.case import Case
from onehead.checking.cases.conversations import shapes
from onehead.checking.cases.plans import BLOCK, FIRST_PLANS, USER, Editor, Plan, PlannedTurn
from onehead.checking.cases.strategies import ONLY_DRAWING
from onehead.checking.profiles import Profile
from onehead.checking.targets.answer import Answer
from onehead.checking.targets.base import Instance
from onehead.checking.values import encoded

_CALLS_PER_ROUND, _CALLS_PER_EXAMPLE, _CHOICES_PER_CALL = 100, 20, 37
_MOST_BYTES, _MOST_TO_REPEAT = 200_000, 20
_Put = Callable[[Case], Answer | None]


def follow(
    profile: Profile,
    instance: Instance,
    put: _Put,
    seed: int,
    calls: int,
) -> None:
    """Makes at most so many calls, and none once every line has run in full."""
    search = _Search(profile, instance, put, calls)
    # Some edits give a case that has been tried, and make no call.
    for number in range(2 * calls // _CALLS_PER_ROUND):
        source = instance.source()
        if not (search.calls_left and source.get("unfinished")):
            return
        if not number:
            search.start_again()
        editor = Editor(profile, source, is_focused=number % 3 < 2)
        for choices in _drawn(seed * calls + number):
            search.attempt(editor.edited(search.kept, choices))


class _Search:
    def __init__(self, profile: Profile, instance: Instance, put: _Put, calls: int) -> None:
        self._profile, self._instance, self._put, self.calls_left = profile, instance, put, calls
        self._tried: set[int] = set()
        self.kept: list[Plan] = []

    def start_again(self) -> None:
        """After this, only what the kept plans and the ordinary ones do not run is new."""
        self._instance.follow_lines()
        every_shape = [
            BLOCK,
            *(PlannedTurn("shape", shape=shape) for shape in range(len(shapes(self._profile)))),
        ]
        for plan in (*FIRST_PLANS, every_shape, *self.kept):
            self._is_new(plan)

    def attempt(self, plan: Plan) -> None:
        if (mark := hash(repr(plan))) in self._tried:
            return
        self._tried.add(mark)
        if not self._is_new(plan):
            return
        turns = list({repr(turn): turn for turn in plan[1:]}.values())
        if len(turns) < 4 or len(self.kept) > _MOST_TO_REPEAT:
            self.kept.append(plan)
        else:
            # One of its turns may be enough, and later edits are then not spent on the others.
            self.start_again()
            alone = ([plan[0], USER, turn] for turn in turns[-_MOST_TO_REPEAT:])
            self.kept += filter(self._is_new, [*alone, plan])

    def _is_new(self, plan: Plan) -> bool:
        profile = self._profile
        history = profile.history(turn.written(profile, n) for n, turn in enumerate(plan[1:]))
        if not (history and self.calls_left) or len(encoded(history)) > _MOST_BYTES:
            return False
        self.calls_left -= 1
        answer = self._put(Case(history, plan[0].text))
        return answer is not None and answer.new_lines


def _drawn(seed: int) -> list[bytes]:
    """The choices for each call. What is kept changes between calls, so all are drawn first."""
    drawn: list[bytes] = []
    size = _CALLS_PER_EXAMPLE * _CHOICES_PER_CALL

    @hypothesis.seed(seed)
    @hypothesis.settings(ONLY_DRAWING, max_examples=1 + _CALLS_PER_ROUND // _CALLS_PER_EXAMPLE)
    @hypothesis.given(st.binary(min_size=size, max_size=size))
    def keep(choices: bytes) -> None:
        drawn.extend(choices[at::_CALLS_PER_EXAMPLE] for at in range(_CALLS_PER_EXAMPLE))

    keep()
    return drawn[_CALLS_PER_EXAMPLE:]  # The first example is all zeros.
