"""What the requests that carry a conversation show of the agent, rules aside."""

from dataclasses import dataclass, field

from onehead.wire.probing.conversation import TOOL_SITUATIONS, Situation
from onehead.wire.probing.reading import Ask
from onehead.wire.probing.reply import ToolCall


@dataclass
class Observations:
    carriers: list[Ask] = field(default_factory=list)
    """The requests that carried a turn on, so not side calls."""
    offered: dict[str, None] = field(default_factory=dict)
    """The names of the agent's tools, in order."""
    reached: set[Situation] = field(default_factory=set)
    drops_calls: bool = False
    """It left no trace of a tool call in its next request."""
    overlapped: bool = False
    """A turn began before it had read the end of the one before."""
    run_together: bool = False
    """Several turns came as one message."""
    earlier_turn: int = 0
    """The last turn of an earlier run, if it came with that history."""
    cut: bool = False
    """It has dropped or summarised something that was said."""
    pending: set[Situation] = field(default_factory=set)
    """Brought about, with no sign yet that the agent has gone past them."""
    _last_call: ToolCall | None = None
    _remembered: frozenset[str] = frozenset()
    _invited: bool = False

    def brought(self, situation: Situation, call: ToolCall | None = None) -> None:
        self.pending.add(situation)
        self._last_call = call or self._last_call

    def carried_on(self, ask: Ask) -> None:
        """A situation is reached only now, when the agent has gone past it."""
        self._invited |= not self.pending.isdisjoint(_INVITATIONS)
        tools = [other.terms.tools for other in self.carriers[-1:]]
        starts_afresh = self._invited and ask.terms.tools and ask.terms.tools in tools
        if ask.holds_reply or ask.summarised or starts_afresh:
            self._notice_compaction(ask)
        call = self._last_call
        if call and call.id not in ask.text and call.name not in ask.tools_used:
            self.drops_calls = True
            self.pending -= TOOL_SITUATIONS
        self.reached |= self.pending
        self.pending, self._last_call = set(), None
        self.carriers.append(ask)

    def _notice_compaction(self, ask: Ask) -> None:
        """A window that was sliding anyway is none. Some keep what the user said, and no reply."""
        lost = self._remembered - ask.said
        trimmed = len(lost) > 2 and self._invited and not self.cut
        if trimmed or (lost and ask.summarised):
            self.reached.add(Situation.COMPACTION)
        self._remembered, self._invited = ask.said, False
        self.cut |= bool(lost)


_INVITATIONS = (Situation.HIGH_USAGE, Situation.RISING_USAGE, Situation.OVERFLOW)
