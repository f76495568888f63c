"""The plan of a conversation, and the situations that it is meant to bring about."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from enum import Enum
from typing import Literal

from onehead.core.errors import CouldNotCheck, nearest
from onehead.wire.auditing.marks import turn_mark

LONG_LOOP_STEPS = 30


class Situation(Enum):
    """Its name in flags and in JSON, and what a report calls it."""

    TOOL_STEP = "tool-step", "a tool step"
    SEVERAL_STEPS = "several-steps", "several steps in a turn"
    PARALLEL_CALLS = "parallel-calls", "parallel calls"
    LONG_LOOP = "long-loop", f"a loop of {LONG_LOOP_STEPS} steps"
    PLAIN_TURN = "plain-turn", "a turn with no tool"
    RATE_LIMIT = "rate-limit", "a 429 and its retry"
    EMPTY_REPLY = "empty-reply", "an empty reply"
    PAUSE = "pause", "a pause"
    CLOCK = "clock", "a moved clock"
    NEXT_DAY = "next-day", "the next day"
    HIGH_USAGE = "high-usage", "high usage"
    RISING_USAGE = "rising-usage", "rising usage"
    OVERFLOW = "overflow", "a context overflow"
    COMPACTION = "compaction", "a compaction"
    RESUME = "resume", "a new process"

    def __init__(self, key: str, words: str) -> None:
        self.key, self.words = key, words


TOOL_SITUATIONS = frozenset(
    {Situation.TOOL_STEP, Situation.SEVERAL_STEPS, Situation.PARALLEL_CALLS, Situation.LONG_LOOP}
)
# These are the agent's own doing, or follow from its command.
_GIVEN = (Situation.PLAIN_TURN, Situation.COMPACTION, Situation.RESUME)
OPTIONAL = tuple(situation for situation in Situation if situation not in _GIVEN)

Jump = Literal["", "minutes", "midnight", "hours", "present"]
"""Where the agent's clock is put before a turn. `clock.py` has the times."""


@dataclass(frozen=True)
class Turn:
    steps: tuple[int, ...] = ()
    """How many tools the model calls at once, in each step before it answers."""
    rate_limit: bool = False
    """The first request is refused with a 429."""
    pause: bool = False
    """More than a second passes before the first reply."""
    high_usage: bool = False
    """The answer says that the context is nearly full."""
    next_day: bool = False
    """From here on the agent finds itself on a later day."""
    jump: Jump = ""
    rising_usage: bool = False
    """Unless the agent has compacted, each reply reports more usage than any turn before."""
    empty_reply: bool = False
    """The first answer holds nothing."""
    overflow: bool = False
    """The first request is refused as too long."""

    @property
    def long_loop(self) -> bool:
        return len(self.steps) >= LONG_LOOP_STEPS

    def __str__(self) -> str:
        calls = ["a tool call" if n == 1 else f"{n} parallel calls" for n in self.steps]
        events = [
            *["next day"] * self.next_day,
            *["a jump of the clock"] * bool(self.jump and not self.next_day),
            *["a 429"] * self.rate_limit,
            *["a context overflow"] * self.overflow,
            *["a pause"] * self.pause,
            *([f"{len(calls)} tool calls in a row"] if self.long_loop else calls),
            *["an empty reply"] * self.empty_reply,
            "an answer with high usage" if self.high_usage or self.rising_usage else "an answer",
        ]
        return ", ".join(events)


Conversation = tuple[Turn, ...]

# Time moves before the compaction, so that a changed head is not put down to that. Three turns
# follow it, and a window of three turns slides on four.
BASIC: Conversation = (
    Turn(steps=(1, 1, 1)),
    Turn(steps=(2,), pause=True, jump="minutes"),
    Turn(next_day=True, jump="midnight"),
    Turn(steps=(1,), rate_limit=True, jump="hours"),
    Turn(steps=(1,), high_usage=True, jump="present"),
    Turn(steps=(1, 1, 1), rising_usage=True),
    Turn(),
    Turn(steps=(1,), rising_usage=True),
)
# What many agents cannot take comes last, and the overflow, which fewest can, last of all.
HARD_TURNS = {
    Situation.RISING_USAGE: Turn(steps=(1,), rising_usage=True),
    Situation.EMPTY_REPLY: Turn(steps=(1,), empty_reply=True),
    Situation.LONG_LOOP: Turn(steps=(1,) * LONG_LOOP_STEPS),
    Situation.OVERFLOW: Turn(steps=(1,), overflow=True),
}
DEFAULT: Conversation = (*BASIC, *HARD_TURNS.values(), Turn())

# A situation goes when one that it builds on does.
_NEEDS = {
    Situation.SEVERAL_STEPS: Situation.TOOL_STEP,
    Situation.PARALLEL_CALLS: Situation.TOOL_STEP,
    Situation.LONG_LOOP: Situation.SEVERAL_STEPS,
    Situation.RISING_USAGE: Situation.HIGH_USAGE,
}


def prompt(turn: int) -> str:
    """The mark comes first, to outlast a cut. No character means anything to a shell."""
    return f"{turn_mark(turn)} Please look into this and tell me what you find."


def size(conversation: Conversation) -> tuple[int, int]:
    events = (
        sum(turn.steps) + turn.rate_limit + turn.pause + turn.high_usage + turn.next_day
        for turn in conversation
    )
    return len(conversation), sum(events)


def with_dependents(left_out: Collection[Situation]) -> set[Situation]:
    gone = set(left_out)
    for situation, needed in _NEEDS.items():
        if needed in gone:
            gone.add(situation)
    return gone


def without(conversation: Conversation, left_out: Collection[Situation]) -> Conversation:
    gone = with_dependents(left_out)

    def trimmed(turn: Turn) -> Turn:
        steps = () if Situation.TOOL_STEP in gone else turn.steps
        steps = steps[:1] if Situation.SEVERAL_STEPS in gone else steps
        return replace(
            turn,
            steps=(1,) * len(steps) if Situation.PARALLEL_CALLS in gone else steps,
            rate_limit=turn.rate_limit and Situation.RATE_LIMIT not in gone,
            pause=turn.pause and Situation.PAUSE not in gone,
            high_usage=turn.high_usage and Situation.HIGH_USAGE not in gone,
            rising_usage=turn.rising_usage and Situation.RISING_USAGE not in gone,
            next_day=turn.next_day and Situation.NEXT_DAY not in gone,
            jump="" if Situation.CLOCK in gone else turn.jump,
        )

    pointless = [turn for situation, turn in HARD_TURNS.items() if situation in gone]
    return tuple(trimmed(t) for t in conversation if not any(t is other for other in pointless))


def of_second_user(first: Conversation) -> Conversation:
    """Only there to be mixed up with the first, so it is easy. It shares the passing of time."""
    return tuple(
        Turn(steps=turn.steps[:1] if number == 0 else (), next_day=turn.next_day, jump=turn.jump)
        for number, turn in enumerate(first)
    )


def situations(names: Iterable[str], choices: Iterable[Situation], verb: str) -> set[Situation]:
    by_name = {situation.key: situation for situation in choices}
    try:
        return {by_name[name] for name in names}
    except KeyError as error:
        name = error.args[0]
        raise CouldNotCheck(f"{name} cannot be {verb}. {nearest(name, by_name)}") from None
