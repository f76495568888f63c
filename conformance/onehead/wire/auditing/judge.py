"""Walks the conversations of a log, and puts each request and each pair to the rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from onehead.wire.auditing.drift import VOLATILE
from onehead.wire.auditing.lineage.likeness import summary_in_head
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.marks import PROBE_DAYS_BACK
from onehead.wire.auditing.parts import Part, Parts
from onehead.wire.auditing.request import Request, last_reply
from onehead.wire.auditing.rules import alone, calls, head, head_changes
from onehead.wire.auditing.rules.echoes import without_echoes
from onehead.wire.auditing.rules.head_changes import HeadChange
from onehead.wire.auditing.rules.history import HistoryChange, history_change
from onehead.wire.auditing.rules.kinds import RequestViolation
from onehead.wire.auditing.rules.pair import history_resent, tools_change, user_change
from onehead.wire.auditing.rules.turns import change_across_turns, turn_doubled

_LATEST_TIME = 2**33
_OF_THE_HEAD = ("date-in-head", "blank-head")


class _Trim(NamedTuple):
    """Old messages were dropped, with no summary."""

    link: Link
    first: Part


class _Past(NamedTuple):
    """What happened earlier in a conversation, as far as a later verdict depends on it."""

    core: Parts
    """The head without the summaries that compactions have added to it."""
    head_change: HeadChange | None = None
    head_lost: bool = False
    altered: frozenset[Part] = frozenset()
    trim: _Trim | None = None


@dataclass(slots=True)
class RequestVerdict:
    """The verdict on one request."""

    link: Link
    past: _Past
    position: tuple[int, int] = (0, 0)
    """How many steps and turns into its conversation it is."""
    violations: list[RequestViolation] = field(default_factory=list)
    excuse: str = ""
    sound_alone: bool = False
    """Its history holds no copy and no unpaired call, so the next need only be read from there."""


class Judge:
    def __init__(self, today: date) -> None:
        self.checked: Counter[str] = Counter()
        self.instructed = 0
        """How many requests had instructions, side calls aside."""
        self._today = today
        self._steps: dict[Link, RequestVerdict] = {}
        self._head_changes: dict[Link, list[HeadChange]] = defaultdict(list)

    def steps(self, links: list[Link], *, block: bool) -> list[RequestVerdict]:
        steps = self._steps
        for link in links:
            step = steps[link] = RequestVerdict(link, _Past(link.request.head))
            step.violations += filter(None, self._alone(link, block=block))
            step.sound_alone = not link.side and all(
                v.kind in _OF_THE_HEAD for v in step.violations
            )
            step.violations += filter(None, [user_change(link)])
            if link.side:
                step.excuse = "refused request" if link.request.rejected else "side call"
            elif link.parent:
                self._pair(steps[link.parent], step)
        for changes in self._head_changes.values():
            for link, violation in head_changes.judged(changes):
                steps[link].violations.append(violation)
        for link, violation in _without_the_block(links) if block else ():
            steps[link].violations.append(violation)
        found = {link: step.violations for link, step in steps.items() if step.violations}
        for link, causes in without_echoes(found):
            steps[link].violations = causes
        return list(steps.values())

    def _alone(self, link: Link, *, block: bool) -> Iterator[RequestViolation | None]:
        request, parent = link.request, link.parent
        sound = link.kept if parent and self._steps[parent].sound_alone else 0
        if request.head or block or any(part.marked for part in request.history):
            self.checked["one-head"] += 1
            self.instructed += not link.side
            yield alone.second_copy(link, sound)
        if request.head:
            self.checked["blank-passthrough"] += 1
            yield alone.blank_head(request.head)
            if parent is None or parent.request.head == request.head:
                yield alone.date_in_head(request.head, self._days(request))
        for violation in filter(
            None, (*calls.unpaired(request, sound), alone.too_many_markers(request))
        ):
            self.checked["history-intact"] += parent is None
            yield violation

    def _days(self, request: Request) -> tuple[date, ...]:
        """Those that were today to the agent. A probe starts its clock some days back."""
        if request.turn is not None:
            return self._today, self._today - timedelta(PROBE_DAYS_BACK)
        if request.time is not None and 0 < request.time < _LATEST_TIME:
            return self._today, date(1970, 1, 1) + timedelta(seconds=request.time)
        return (self._today,)

    def _pair(self, before: RequestVerdict, step: RequestVerdict) -> None:
        link, old, new = step.link, before.link.request, step.link.request
        step.past, step.position = before.past, before.position
        if link.basis == "retry" and old.turn == new.turn:
            step.excuse = "retry"
            return
        new_turn = any(part.role == "user" for part in new.history[link.cut :])
        step.position = (before.position[0] + 1, before.position[1] + new_turn)
        blamed = head.head_loss(old, link) or head.head_growth(old, new)
        if blamed:
            step.violations.append(blamed)
            step.past = step.past._replace(core=new.head, head_lost=blamed.kind == "head-lost")
        rules = head.head_in_new_text, history_resent, turn_doubled
        step.violations += filter(None, (rule(old, new) for rule in rules))
        if old.cache != new.cache:
            step.excuse = "change of model"
            step.past = _Past(new.head)
            self.checked["head-survives"] += _tries_survival(old, step, shortened=False)
            return
        change = self._history(old, step)
        shortened = change.compacted or change.trimmed is not None
        if not blamed:
            self._head(old, step, shortened=shortened)
        self.checked["head-survives"] += _tries_survival(old, step, shortened=shortened)
        if (old.tools or new.tools) and old.shows_its_tools and new.shows_its_tools:
            self.checked["stable-tools"] += 1
            step.violations += filter(None, [tools_change(old.tools, new.tools)])

    def _history(self, old: Request, step: RequestVerdict) -> HistoryChange:
        link, past = step.link, step.past
        change = change_across_turns(old, link)
        if (link.basis == "server" or old.left_out) and not change:
            # The server appends to its own copy, which the client has no way to rewrite.
            change = HistoryChange()
        elif not change:
            change = history_change(old, link.request, link.cut, past.altered)
        if link.basis not in ("turn", "server") or not link.request.history_hidden:
            self.checked.update(("no-append", "history-intact", "clock-once"))
        if change.compacted:
            step.excuse = "compaction"
        elif first := change.trimmed or change.thinned:
            step.past = past._replace(trim=_Trim(link, first))
            step.excuse = "" if change.thinned else "trim"
        if change.altered:
            step.past = step.past._replace(altered=past.altered | change.altered)
        step.violations += change.violations
        if past.trim and step.past.trim and step.past.trim is not past.trim:
            self._window(past.trim, step.past.trim)
        return change

    def _window(self, *trims: _Trim) -> None:
        """Two trims close together are a window that slides."""
        earlier, later = (self._steps[trim.link].position for trim in trims)
        if later[0] - earlier[0] > 2 and later[1] - earlier[1] != 1:
            return
        for link, first in trims:
            step = self._steps[link]
            step.excuse = ""
            if all(violation.kind != "window-slides" for violation in step.violations):
                step.violations.append(RequestViolation("window-slides", old=first))

    def _head(self, old: Request, step: RequestVerdict, *, shortened: bool) -> None:
        new, past = step.link.request, step.past
        if (old.head or new.head) and not (old.head_hidden or new.head_hidden):
            self.checked["stable-head"] += 1
        if old.head == new.head:
            return
        only_added = step.excuse == "compaction" and head.keeps(past.core, new)
        if only_added and summary_in_head(old, new):
            return
        found = head.head_change(old, new)
        if found and found.kind == "moved" and step.excuse == "compaction":
            found = None
        if found and found.kind == "head-edited":
            change = head_changes.described(
                old, step.link, found, step.position[1], past.head_change
            )
            edited = change.how not in VOLATILE
            if edited and only_added:
                return
            found = None
            if edited and shortened and old.head:
                found = head.head_replacement(past.core, old, new)
            if not found and not (past.head_lost and not old.head):
                self._head_changes[step.link.root].append(change)
                past = past if change.mechanical else past._replace(head_change=change)
        step.past = past._replace(core=new.head)
        step.violations += filter(None, [found])


def _tries_survival(old: Request, step: RequestVerdict, *, shortened: bool) -> bool:
    """A probe sets out to bring on a compaction, so without one it has not made its trial."""
    new = step.link.request
    instructed = old.head or old.blocks or any(part.marked for part in old.history)
    failed = any(violation.rule.requirement == "head-survives" for violation in step.violations)
    tried = shortened or failed or new.turn is None
    return bool(instructed) and tried and not new.head_hidden


def _without_the_block(links: list[Link]) -> Iterator[tuple[Link, RequestViolation]]:
    """Under `--block`. Another agent's calls, told by their other tools, need not hold it."""
    holders = [link for link in links if link.request.blocks]
    tools = {link.request.tools for link in holders}
    roots = {link.root for link in holders}
    sizes = Counter(link.root for link in links if link.basis != "retry")
    excused = set(holders)
    for link in links:
        request = link.request
        hidden = request.head_hidden or request.history_hidden
        if link in excused or link.parent in excused or link.side or hidden:
            # It has the block, or it is no step, or losing the block is head-survives' to tell.
            excused.add(link)
            continue
        midway = bool(last_reply(link.root.request.stem)[1])
        same_agent = request.tools in tools and (request.tools or midway or sizes[link.root] > 1)
        if holders and not same_agent and link.root not in roots:
            continue
        if midway and holders and holders[0].request.number < request.number:
            yield link, RequestViolation("head-lost", new=request.parts[0])
        else:
            yield link, RequestViolation("block-missing", new=next(iter(request.parts), None))
