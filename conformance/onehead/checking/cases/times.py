"""Time and overlap are inputs too."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from onehead.checking.case import MORNING, ORDINARY_BLOCK, PLAIN_BLOCK, Case
from onehead.checking.cases.conversations import chat
from onehead.checking.profiles import Profile
from onehead.checking.values import role_of

_HOUR, _DAY = 3_600, 86_400
START = 1_704_067_200
"""The start of 2024: a leap year that is past."""
_EVERY_DAY = [START + n * _DAY + n % 24 * _HOUR + n * 7 % 60 * 61 % _HOUR for n in range(366)]
"""Also every minute, and every hour of every weekday."""
SOME_MOMENTS = _EVERY_DAY[::11]
"""Every hour, weekday and month."""
_PAUSES = [3**power for power in range(15)]
"""They add up to 83 days."""
_MOST_CASES, _CROWD = 6, 128


def for_other_times(readers: Sequence[Case], profile: Profile) -> list[Case]:
    """`readers` are the cases in which the target read a clock."""
    alone = [Case(case.messages, case.block) for case in readers if len(case.messages) < 200]
    # One for each way to start and end, since a fault may need both a time and a kind of step.
    ends = {
        (bool(case.block), *map(role_of, case.messages[:1] + case.messages[-1:])): case
        for case in reversed(alone)
    }
    chosen = [case for case in alone if any(case is other for other in ends.values())]
    if len(chosen) > _MOST_CASES:
        tool_step = profile.history([profile.plain_messages, profile.tool_step(0, ["ok"])])
        chosen[_MOST_CASES:] = (
            Case(each, ORDINARY_BLOCK) for each in (chat(profile, 3), tool_step)
        )
    return chosen


def at_other_times(cases: Sequence[Case]) -> Iterator[Case]:
    for number, case in enumerate(cases):
        moment = MORNING
        for pause in _PAUSES:
            yield replace(case, clock=(moment := moment + pause))
        yield from (replace(case, clock=at) for at in (SOME_MOMENTS if number else _EVERY_DAY))


def overlapping(profile: Profile) -> Iterator[Case]:
    """Two users' calls at once, with one block or with two, and then a crowd's."""
    mine, theirs = profile.plain_messages, [profile.message("user", "bye")]
    for block, other in ((PLAIN_BLOCK, "b"), (PLAIN_BLOCK, PLAIN_BLOCK), (PLAIN_BLOCK, None)):
        yield Case(mine, block, during=(Case(mine, other),) * 2)
        yield Case(mine, block, during=(Case(theirs, other),) * 2)
    yield Case(chat(profile, 3), PLAIN_BLOCK, during=(Case(theirs, "b"),) * _CROWD)
