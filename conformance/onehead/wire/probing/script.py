"""The fake model: it reads each request, and plays its part in one conversation. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count, cycle

from onehead.wire.auditing.marks import call_id, reply_mark, summary_mark
from onehead.wire.probing.conversation import Conversation, Situation, Turn
from onehead.wire.probing.observations import Observations
from onehead.wire.probing.reading import Ask
from onehead.wire.probing.reply import FakeReply, Overflow, Refusal, ToolCall
from onehead.wire.probing.side_calls import is_side_call
from onehead.wire.probing.tools import MISSING_TOOL, RealTool, answer, tool_call

PAUSE_SECONDS = 1.02
HIGH_USAGE = 120_000
# Each nearly fills a usual window. One leap to the top would make an agent refuse to go on.
RISING_USAGE = (195_000, 395_000, 1_000_000)
_SPARE_REQUESTS = 40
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
    last_call: ToolCall | None = None
    last_mark: str = ""
    """What the next request holds, if the agent has read the last reply."""
    brought: set[Situation] = field(default_factory=set)
    ordeal: Situation | None = None
    """What is likeliest to blame, if the agent gets no further than this turn."""
    forgot: bool = False
    """It began without the answer to the turn before, and with no summary."""

    @property
    def most_requests(self) -> int:
        return _SPARE_REQUESTS + 2 * len(self.plan.steps) * self.plan.long_loop

    @property
    def may_be_dropped(self) -> bool:
        """Whether a sound agent may go on to the next turn with no answer to this one."""
        return self.ordeal in (Situation.EMPTY_REPLY, Situation.LONG_LOOP)


class Script:
    def __init__(
        self,
        conversation: Conversation,
        tools: Sequence[RealTool] = (),
        *,
        first_turn: int = 1,
        usage: int | None = None,
        user: str = "",
    ) -> None:
        """A `usage` that is given stays fixed. A `user` takes turns with one other."""
        numbers = count(first_turn, 2 if user else 1)
        self.turns = [Played(next(numbers), plan) for plan in conversation]
        self.current = self.turns[0]
        self.tools = tools
        self.user = user
        self.usage = usage or HIGH_USAGE
        """What is reported as high. It rises until the agent compacts."""
        self.seen = Observations()
        self._rising = iter(() if usage else RISING_USAGE)
        self._summaries = enumerate(cycle(_SUMMARIES))
        self._given: dict[int, FakeReply] = {}
        self._full = False

    @property
    def capped(self) -> bool:
        return self.current.requests > self.current.most_requests

    @property
    def unfinished(self) -> Played | None:
        return next((turn for turn in self.turns if not turn.ended), None)

    @property
    def tools_not_offered(self) -> list[str]:
        """Those that the user named, once the agent has shown which it has."""
        named = (tool.name for tool in self.tools if self.seen.carriers)
        return [name for name in named if name not in self.seen.offered]

    @property
    def hopeless(self) -> bool:
        """The command is wrong for this agent, so no situation is to blame."""
        return self.seen.run_together or bool(self.tools_not_offered)

    def before(self, turn: Played) -> Played | None:
        return next((other for other in self.turns[::-1] if other.number < turn.number), None)

    def reply(self, ask: Ask) -> tuple[FakeReply, float]:
        """What to say, and after how many seconds. Raises Refusal."""
        self.seen.offered |= dict.fromkeys(ask.terms.tools)
        self._notice_earlier_run(ask)
        turn = next((turn for turn in self.turns[::-1] if turn.number in ask.turns), self.current)
        self.current = max(turn, self.current, key=lambda turn: turn.number)
        self.current.requests += 1
        if self.capped:
            raise Refusal(400, f"more than {self.current.most_requests} requests in one turn")
        if ask.identity in self._given:
            turn.repeats += 1
            return self._given[ask.identity], 0
        if self._is_side_call(ask, turn):
            call = f"call_side_{self.current.number}x{len(self._given)}"
            reply, delay = answer(self.summary(), call, ask.terms, ask.tokens), 0.0
        else:
            self._notice_how_it_begins(ask, turn)
            self.seen.carried_on(ask)
            reply, delay = self._carry_on(ask, turn)
        if reply.text or reply.calls:
            self._given[ask.identity] = reply
        return reply, delay

    def summary(self) -> str:
        number, words = next(self._summaries)
        return f"{summary_mark(f'{self.current.number}x{number}')} {words}"

    def count(self, ask: Ask) -> int:
        """For an agent that asks for a count: what the last reply said, until it cuts something."""
        last = self.seen.carriers[-1:]
        return self.usage if self._full and last and last[0].said <= ask.said else ask.tokens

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

    def _notice_how_it_begins(self, ask: Ask, turn: Played) -> None:
        self.seen.overlapped |= turn is not self.current
        before = self.before(turn)
        if turn.begun or before is None:
            return
        if before.ended:
            known = self.seen.carriers[-1].summaries if self.seen.carriers else frozenset()
            unread = before.last_mark not in ask.text
            turn.forgot = unread and ask.summaries <= known
            self.seen.overlapped |= unread and before.number in ask.turns and not ask.summarised
        elif before.may_be_dropped:
            # An agent that throws such a turn away is not at fault, though the rules would say so.
            before.ended = _holds_all_of(before, ask)

    def _carry_on(self, ask: Ask, turn: Played) -> tuple[FakeReply, float]:
        plan = turn.plan
        if turn.ended and turn.last_mark not in ask.text:
            turn.steps = 0  # A router has had them, and they were meant for this agent.
        turn.begun = True
        limited = plan.rate_limit and ask.api.retries_rate_limit
        if limited and self._once(Situation.RATE_LIMIT, turn):
            turn.last_sent = Situation.RATE_LIMIT
            raise Refusal(429, "Rate limit reached. Try again at once.")
        if plan.overflow and self._once(Situation.OVERFLOW, turn):
            turn.ordeal = turn.last_sent = Situation.OVERFLOW
            raise Overflow(ask.api.overflow_message)
        self._full = plan.rising_usage and Situation.COMPACTION not in self.seen.reached
        if self._full and self._once(Situation.RISING_USAGE, turn):
            turn.ordeal, self.usage = Situation.RISING_USAGE, next(self._rising, self.usage)
        delay = PAUSE_SECONDS if plan.pause and self._once(Situation.PAUSE, turn) else 0.0
        if turn.steps < len(plan.steps) and ask.terms.tools and ask.terms.may_call:
            return self._step(ask, turn), delay
        may_be_empty = plan.empty_reply and not ask.terms.must_call
        if may_be_empty and self._once(Situation.EMPTY_REPLY, turn):
            turn.ordeal = turn.last_sent = Situation.EMPTY_REPLY
            return FakeReply(input_tokens=ask.tokens), delay
        return self._end(ask, turn), delay

    def _once(self, situation: Situation, turn: Played) -> bool:
        """Whether to bring the situation about now, which is not done twice in a turn."""
        if situation in turn.brought:
            return False
        turn.brought.add(situation)
        self.seen.brought(situation)
        return True

    def _step(self, ask: Ask, turn: Played) -> FakeReply:
        width = turn.plan.steps[turn.steps] if ask.terms.parallel else 1
        numbers = range(turn.calls, turn.calls + width)
        calls = tuple(tool_call(turn.number, n, ask.terms, self.tools) for n in numbers)
        turn.steps += 1
        for situation, applies in (
            (Situation.TOOL_STEP, True),
            (Situation.SEVERAL_STEPS, turn.steps > 1),
            (Situation.PARALLEL_CALLS, width > 1),
            (Situation.LONG_LOOP, turn.plan.long_loop and turn.steps == len(turn.plan.steps)),
        ):
            if applies:
                self.seen.brought(situation, calls[0])
                turn.last_sent = situation
        if turn.plan.long_loop:
            turn.ordeal = Situation.LONG_LOOP
        turn.calls += width
        turn.ended = False
        turn.last_call, turn.last_mark = calls[0], calls[0].id
        return FakeReply(calls=calls, input_tokens=self.usage if self._full else ask.tokens)

    def _end(self, ask: Ask, turn: Played) -> FakeReply:
        if turn.plan.high_usage:
            self.seen.brought(Situation.HIGH_USAGE)
            turn.ordeal, self._full = Situation.HIGH_USAGE, True
        elif self._full:
            self.seen.brought(Situation.RISING_USAGE)
        if not turn.steps:
            self.seen.brought(Situation.PLAIN_TURN)
        turn.ended, turn.ended_with = True, frozenset(ask.terms.tools)
        turn.last_sent, turn.last_mark = None, reply_mark(turn.number)
        text = f"{turn.last_mark} I looked, and all is well (answer {len(self._given) + 1})."
        tokens = self.usage if self._full else ask.tokens
        return answer(text, call_id(turn.number, turn.calls), ask.terms, tokens)


def _holds_all_of(turn: Played, ask: Ask) -> bool:
    call = turn.last_call
    if call is None:
        return turn.number in ask.turns
    return call.id in ask.text or (call.name.startswith(MISSING_TOOL) and call.name in ask.text)
