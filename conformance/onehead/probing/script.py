"""The fake model: it reads each request, and plays its part in one conversation. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle

from onehead.auditing.marks import call_id, reply_mark, summary_mark
from onehead.probing.conversation import Conversation, Situation, Turn
from onehead.probing.observations import Observations
from onehead.probing.reading import Ask
from onehead.probing.reply import Refusal, Reply
from onehead.probing.side_calls import is_side_call
from onehead.probing.tools import RealTool, answer, tool_call

PAUSE_SECONDS = 1.02
HIGH_USAGE = 120_000
MOST_REQUESTS_A_TURN = 40
# Summaries that differed only in a number would look like a counter, in a head that holds one.
_SUMMARIES = (
    "The user asked some questions and had them answered.",
    "Several things were looked into, and nothing was amiss.",
    "So far every request has been dealt with.",
    "A number of checks came back clean.",
    "Work went smoothly, with no task left open.",
)


@dataclass
class Played:
    """How far one turn has got."""

    number: int
    plan: Turn
    requests: int = 0
    repeats: int = 0
    steps: int = 0
    calls: int = 0
    begun: bool = False
    ended: bool = False
    ended_with: frozenset[str] = frozenset()
    """The tools of the request that got the answer. One with others may take the turn up again."""
    last_sent: Situation | None = None
    last_mark: str = ""
    """What the next request holds, if the agent has read the last reply."""
    brought: set[Situation] = field(default_factory=set)


class Script:
    def __init__(
        self,
        conversation: Conversation,
        tools: Sequence[RealTool] = (),
        *,
        first_turn: int = 1,
        usage: int = HIGH_USAGE,
    ) -> None:
        self.turns = [Played(number, plan) for number, plan in enumerate(conversation, first_turn)]
        self.current = self.turns[0]
        self.tools = tools
        self.usage = usage
        self.seen = Observations()
        self._summaries = cycle(_SUMMARIES)
        self._given: dict[int, Reply] = {}

    @property
    def capped(self) -> bool:
        return self.current.requests > MOST_REQUESTS_A_TURN

    @property
    def unfinished(self) -> Played | None:
        return next((turn for turn in self.turns if not turn.ended), None)

    @property
    def tools_not_offered(self) -> list[str]:
        """Those that the user named, once the agent has shown which it has."""
        named = (tool.name for tool in self.tools if self.seen.carriers)
        return [name for name in named if name not in self.seen.offered]

    def reply(self, ask: Ask) -> tuple[Reply, float]:
        """What to say, and after how many seconds. Raises Refusal."""
        self.seen.offered |= dict.fromkeys(ask.terms.tools)
        self._notice_earlier_run(ask)
        turn = next((turn for turn in self.turns[::-1] if turn.number in ask.turns), self.current)
        self.current = max(turn, self.current, key=lambda turn: turn.number)
        self.current.requests += 1
        if self.capped:
            raise Refusal(400, f"more than {MOST_REQUESTS_A_TURN} requests in one turn")
        if ask.identity in self._given:
            turn.repeats += 1
            return self._given[ask.identity], 0
        if self._is_side_call(ask, turn):
            reply, delay = self._summary(ask), 0.0
        else:
            self._notice_overlap(ask, turn)
            self.seen.carried_on(ask)
            reply, delay = self._carry_on(ask, turn)
        self._given[ask.identity] = reply
        return reply, delay

    def _notice_earlier_run(self, ask: Ask) -> None:
        if self._given:
            return
        first = self.turns[0].number
        if any(number >= first for number in ask.answered_turns):
            self.seen.earlier_turn = max(ask.turns)
            raise Refusal(400, "this request holds the history of an earlier run")
        self.seen.run_together |= len({n for n in ask.last_turns if n >= first}) > 1

    def _is_side_call(self, ask: Ask, turn: Played) -> bool:
        if turn.ended:
            # What was answered may have been a title call or a router, with the agent yet to come.
            looks_back = turn is not self.current or turn.last_mark in ask.text
            if ask.terms.tools.keys() <= turn.ended_with and (turn.ended_with or looks_back):
                return True
        return is_side_call(ask, self.seen.carriers)

    def _summary(self, ask: Ask) -> Reply:
        key = f"{self.current.number}x{len(self._given)}"
        text = f"{summary_mark(key)} {next(self._summaries)}"
        return answer(text, f"call_side_{key}", ask.terms, ask.tokens)

    def _notice_overlap(self, ask: Ask, turn: Played) -> None:
        if turn is not self.turns[0] and not turn.begun:
            before = self.turns[self.turns.index(turn) - 1]
            unread = before.number in ask.turns and before.last_mark not in ask.text
            self.seen.overlapped |= unread and not ask.summarised
        self.seen.overlapped |= turn is not self.current

    def _carry_on(self, ask: Ask, turn: Played) -> tuple[Reply, float]:
        plan = turn.plan
        if turn.ended and turn.last_mark not in ask.text:
            turn.steps = 0  # A router has had them, and they were meant for this agent.
        turn.begun = True
        limited = plan.rate_limit and ask.api.retries_rate_limit
        if limited and self._once(Situation.RATE_LIMIT, turn):
            turn.last_sent = Situation.RATE_LIMIT
            raise Refusal(429, "Rate limit reached. Try again at once.")
        delay = PAUSE_SECONDS if plan.pause and self._once(Situation.PAUSE, turn) else 0.0
        if turn.steps < len(plan.steps) and ask.terms.tools and ask.terms.may_call:
            return self._step(ask, turn), delay
        return self._end(ask, turn), delay

    def _once(self, situation: Situation, turn: Played) -> bool:
        """Whether to bring the situation about now, which is not done twice in a turn."""
        if situation in turn.brought:
            return False
        turn.brought.add(situation)
        self.seen.brought(situation)
        return True

    def _step(self, ask: Ask, turn: Played) -> Reply:
        width = turn.plan.steps[turn.steps] if ask.terms.parallel else 1
        numbers = range(turn.calls, turn.calls + width)
        calls = tuple(tool_call(turn.number, n, ask.terms, self.tools) for n in numbers)
        for situation, applies in (
            (Situation.TOOL_STEP, True),
            (Situation.SEVERAL_STEPS, turn.steps > 0),
            (Situation.PARALLEL_CALLS, width > 1),
        ):
            if applies:
                self.seen.brought(situation, calls[0])
                turn.last_sent = situation
        turn.steps += 1
        turn.calls += width
        turn.ended = False
        turn.last_mark = calls[0].id
        return Reply(calls=calls, input_tokens=ask.tokens)

    def _end(self, ask: Ask, turn: Played) -> Reply:
        if turn.plan.high_usage:
            self.seen.brought(Situation.HIGH_USAGE)
        if not turn.steps:
            self.seen.brought(Situation.PLAIN_TURN)
        turn.ended, turn.ended_with = True, frozenset(ask.terms.tools)
        turn.last_sent, turn.last_mark = None, reply_mark(turn.number)
        text = f"{turn.last_mark} I looked, and all is well (answer {len(self._given) + 1})."
        tokens = self.usage if turn.plan.high_usage else ask.tokens
        return answer(text, call_id(turn.number, turn.calls), ask.terms, tokens)
