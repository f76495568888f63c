"""The plan of a conversation, and the situations that it is meant to bring about."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from enum import Enum

from onehead.auditing.marks import turn_mark
from onehead.core.errors import CouldNotCheck, nearest


class Situation(Enum):
    TOOL_STEP = "tool-step"
    SEVERAL_STEPS = "several-steps"
    PARALLEL_CALLS = "parallel-calls"
    PLAIN_TURN = "plain-turn"
    RATE_LIMIT = "rate-limit"
    PAUSE = "pause"
    HIGH_USAGE = "high-usage"
    COMPACTION = "compaction"
    RESUME = "resume"
    NEXT_DAY = "next-day"


TOOL_SITUATIONS = frozenset(
    {Situation.TOOL_STEP, Situation.SEVERAL_STEPS, Situation.PARALLEL_CALLS}
)
# The others are the agent's own doing, or follow from its command.
OPTIONAL = (
    Situation.TOOL_STEP,
    Situation.SEVERAL_STEPS,
    Situation.PARALLEL_CALLS,
    Situation.RATE_LIMIT,
    Situation.PAUSE,
    Situation.HIGH_USAGE,
    Situation.NEXT_DAY,
)


@dataclass(frozen=True)
class Turn:
    steps: tuple[int, ...] = ()
    """How many tools the model calls at once, in each step before it answers."""
    rate_limit: bool = False
    """The first request is refused with a 429."""
    pause: bool = False
    """The first reply takes more than a second."""
    high_usage: bool = False
    """The answer says that the context is nearly full."""
    next_day: bool = False
    """From here on a new process finds itself on the next day."""

    def __str__(self) -> str:
        calls = ["a tool call" if n == 1 else f"{n} parallel calls" for n in self.steps]
        events = [
            *["next day"] * self.next_day,
            *["a 429"] * self.rate_limit,
            *["a pause"] * self.pause,
            *calls,
            "an answer with high usage" if self.high_usage else "an answer",
        ]
        return ", ".join(events)


Conversation = tuple[Turn, ...]

# Time moves before the compaction, so that a changed head is not put down to that. Three turns
# follow it, and a window of three turns slides on four.
DEFAULT: Conversation = (
    Turn(steps=(1, 1, 1)),
    Turn(steps=(2,), pause=True),
    Turn(next_day=True),
    Turn(steps=(1,), rate_limit=True),
    Turn(steps=(1,), high_usage=True),
    Turn(steps=(1, 1, 1)),
    Turn(),
    Turn(steps=(1,)),
)


def prompt(turn: int) -> str:
    """The mark comes first, to outlast a cut. No character means anything to a shell."""
    return f"{turn_mark(turn)} Please look into this and tell me what you find."


def size(conversation: Conversation) -> tuple[int, int]:
    events = (
        sum(turn.steps) + turn.rate_limit + turn.pause + turn.high_usage + turn.next_day
        for turn in conversation
    )
    return len(conversation), sum(events)


def without(conversation: Conversation, left_out: Collection[Situation]) -> Conversation:
    def trimmed(turn: Turn) -> Turn:
        steps = () if Situation.TOOL_STEP in left_out else turn.steps
        steps = steps[:1] if Situation.SEVERAL_STEPS in left_out else steps
        return replace(
            turn,
            steps=(1,) * len(steps) if Situation.PARALLEL_CALLS in left_out else steps,
            rate_limit=turn.rate_limit and Situation.RATE_LIMIT not in left_out,
            pause=turn.pause and Situation.PAUSE not in left_out,
            high_usage=turn.high_usage and Situation.HIGH_USAGE not in left_out,
            next_day=turn.next_day and Situation.NEXT_DAY not in left_out,
        )

    return tuple(map(trimmed, conversation))


def optional_situations(names: Iterable[str]) -> frozenset[Situation]:
    choices = {situation.value: situation for situation in OPTIONAL}
    try:
        return frozenset(choices[name] for name in names)
    except KeyError as error:
        name = error.args[0]
        raise CouldNotCheck(f"{name} cannot be left out. {nearest(name, choices)}") from None
