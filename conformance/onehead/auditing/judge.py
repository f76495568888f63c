"""Walks the conversations of a log, and puts each request and each pair to the rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from onehead.auditing.lineage.likeness import summary_in_head
from onehead.auditing.lineage.link import Link
from onehead.auditing.parts import Part, Parts
from onehead.auditing.request import Request
from onehead.auditing.rules import alone, head
from onehead.auditing.rules.blocks import without_the_block
from onehead.auditing.rules.history import Change, history_change
from onehead.auditing.rules.tools import tools_change
from onehead.auditing.rules.turns import change_across_turns
from onehead.auditing.rules.violation import Violation

_NEVER = 1 << 30
_ECHOES = {"clock-in-head": "date-in-head", "head-keeps-changing": "head-edited"}
"""What a finding makes needless to say, anywhere in the same conversation."""


@dataclass(frozen=True, slots=True)
class _Past:
    """What happened earlier in a conversation, as far as a later verdict depends on it."""

    core: Parts
    """The head without the summaries that compactions have added to it."""
    head_changed_under: Parts = ()
    head_lost: bool = False
    altered: frozenset[Part] = frozenset()
    trimmed_at: tuple[int, int] = (-_NEVER, -_NEVER)
    """The step and the turn in which old messages were last dropped."""


@dataclass(slots=True)
class Step:
    """The verdict on one request."""

    link: Link
    past: _Past
    position: tuple[int, int] = (0, 0)
    """How many steps and turns into its conversation it is."""
    violations: list[Violation] = field(default_factory=list)
    excuse: str = ""


class Judge:
    def __init__(self, today: date) -> None:
        self.checked: Counter[str] = Counter()
        self._today = today

    def steps(self, links: list[Link], *, block: bool) -> list[Step]:
        steps: dict[Link, Step] = {}
        for link in links:
            step = steps[link] = Step(link, _Past(link.request.head))
            step.violations += self._alone(link, block=block)
            if link.side:
                step.excuse = "refused request" if link.request.rejected else "side call"
            elif link.parent:
                self._pair(steps[link.parent], step)
        for link, violation in without_the_block(links) if block else ():
            steps[link].violations.append(violation)
        _drop_echoes(list(steps.values()))
        return list(steps.values())

    def _alone(self, link: Link, *, block: bool) -> Iterator[Violation]:
        request = link.request
        if request.head or block or any(part.marked for part in request.history):
            self.checked["one-head"] += 1
            yield from filter(None, [alone.second_copy(request, side=link.side)])
        if request.head:
            self.checked["blank-passthrough"] += 1
            yield from filter(None, [alone.blank_head(request.head)])
            if link.parent is None or link.parent.request.head == request.head:
                yield from filter(None, [alone.date_in_head(request.head, self._today)])
        if orphan := alone.result_without_call(request):
            self.checked["history-intact"] += link.parent is None
            yield orphan

    def _pair(self, before: Step, step: Step) -> None:
        link, old, new = step.link, before.link.request, step.link.request
        step.past, step.position = before.past, before.position
        if link.basis == "retry" and old.turn == new.turn:
            step.excuse = "retry"
            return
        new_turn = any(part.role == "user" for part in new.history[link.cut :])
        step.position = (before.position[0] + 1, before.position[1] + new_turn)
        blamed = head.head_loss(old, new) or head.head_growth(old, new)
        if blamed:
            step.violations.append(blamed)
            step.past = replace(step.past, core=new.head, head_lost=blamed.kind == "head-lost")
        step.violations += filter(None, [head.head_in_new_text(old, new)])
        if old.cache != new.cache:
            step.excuse = "change of model"
            step.past = _Past(new.head)
            self.checked["head-survives"] += _tries_survival(old, new, shortened=False)
            return
        change = self._history(old, step)
        shortened = change.compacted or change.trimmed is not None
        self.checked["head-survives"] += _tries_survival(old, new, shortened=shortened)
        if not blamed:
            self._head(old, step, shortened=shortened)
        if (old.tools or new.tools) and not (old.head_hidden or new.head_hidden):
            self.checked["stable-tools"] += 1
            step.violations += filter(None, [tools_change(old.tools, new.tools)])

    def _history(self, old: Request, step: Step) -> Change:
        link, past = step.link, step.past
        change = change_across_turns(old, link)
        if (link.basis == "server" or old.left_out) and not change:
            # The server appends to its own copy, which the client has no way to rewrite.
            change = Change()
        elif not change:
            change = history_change(old, link.request, link.cut, past.altered)
        if link.basis not in ("turn", "server") or not link.request.history_hidden:
            self.checked.update(("no-append", "history-intact", "clock-once"))
        dropped = [v.old for v in change.violations if v.kind == "steps-dropped"]
        if change.compacted:
            step.excuse = "compaction"
        elif first := change.trimmed or next(iter(dropped), None):
            steps, turns = (a - b for a, b in zip(step.position, past.trimmed_at, strict=True))
            if turns == 1 or steps <= 2:
                change.violations = [v for v in change.violations if v.kind != "steps-dropped"]
                change.violations.append(Violation("window-slides", old=first))
            elif not dropped:
                step.excuse = "trim"
            step.past = replace(past, trimmed_at=step.position)
        if change.altered:
            step.past = replace(step.past, altered=past.altered | change.altered)
        step.violations += change.violations
        return change

    def _head(self, old: Request, step: Step, *, shortened: bool) -> None:
        new, past = step.link.request, step.past
        if (old.head or new.head) and not (old.head_hidden or new.head_hidden):
            self.checked["stable-head"] += 1
        if old.head == new.head:
            return
        only_added = step.excuse == "compaction" and head.keeps(past.core, new)
        if only_added and summary_in_head(old, new):
            return
        same_tools = new.tools if old.tools == new.tools else ()
        again = bool(same_tools) and same_tools == past.head_changed_under
        found = head.head_change(old, new, again=again, weak=step.link.weak)
        if found and found.kind in ("head-edited", "head-keeps-changing"):
            if only_added:
                return
            if past.head_lost and not old.head:
                found = None
            elif shortened and old.head and (lost := head.head_replacement(past.core, old, new)):
                found = lost
            else:
                past = replace(past, head_changed_under=same_tools)
        step.past = replace(past, core=new.head)
        step.violations += filter(None, [found])


def _tries_survival(old: Request, new: Request, *, shortened: bool) -> bool:
    """A probe sets out to bring on a compaction, so without one it has not made its trial."""
    instructed = old.head or old.blocks or any(part.marked for part in old.history)
    tried = shortened or new.turn is None or old.head != new.head
    return bool(instructed) and tried and not new.head_hidden


def _drop_echoes(steps: list[Step]) -> None:
    """Blames the cause, and not the lesser findings that follow from it."""
    kinds: dict[Link, set[str]] = {}
    for step in steps:
        if step.violations:
            kinds.setdefault(step.link.root, set()).update(v.kind for v in step.violations)
    for step in filter(lambda step: step.violations, steps):
        echoes = {_ECHOES[kind] for kind in kinds[step.link.root] & _ECHOES.keys()}
        own = {violation.kind for violation in step.violations}
        if own & {"head-twice", "head-in-history", "head-in-chain", "block-twice"}:
            echoes |= {"head-grows", "head-edited", "head-keeps-changing"}
        if "result-without-call" in own:
            echoes |= {"rewritten", "output-pruned", "steps-dropped"}
        if "head-lost" in own:
            echoes.add("block-missing")
        step.violations = [v for v in step.violations if v.kind not in echoes]
