"""What became of the history between a request and the next."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from onehead.wire.auditing.clocks import without_clocks
from onehead.wire.auditing.drift import LIKELY, drift
from onehead.wire.auditing.lineage.likeness import grew, is_summary, same_one, summary_in_head
from onehead.wire.auditing.parts import Part, Parts
from onehead.wire.auditing.request import Request
from onehead.wire.auditing.rules.edits import Edit, compacting, edits
from onehead.wire.auditing.rules.kinds import RequestViolation

_PLACEHOLDER = re.compile(
    r"clear|prun|truncat|omit|remov|elid|redact|compact|mask|expir|evict|trimm|dropp|summar"
    r"|\.\.\.|…|^\s?[\[<(][^\n{\"]{1,200}[\]>)]\s?$",
    re.IGNORECASE,
)
_LONGEST_REMINDER = 400
# The request before a compaction is often the one that asked for the summary. What is kept may
# be laid out anew, since the cache is lost either way.
_PART_OF_COMPACTING = ("tail-dropped", "moved", "inserted")


@dataclass
class HistoryChange:
    violations: list[RequestViolation] = field(default_factory=list)
    compacted: bool = False
    trimmed: Part | None = None
    """The first part of a run that was dropped from the start, with no summary."""
    thinned: Part | None = None
    """The first part of a run that was dropped from behind a start that stays."""
    altered: set[Part] = field(default_factory=set)
    """What is left of pruned output, and last texts that grew."""


def history_change(old: Request, new: Request, cut: int, altered: frozenset[Part]) -> HistoryChange:
    sent, claimed = old.stem, new.history[:cut]
    change = HistoryChange()
    if sent == claimed:
        return change
    found = edits(_comparable(sent, old, new), _comparable(claimed, old, new))
    summarising = compacting(found)
    change.compacted = bool(summarising)
    others = [edit for edit in found if edit not in summarising]
    reading = _Reading(change, others, new.history[cut:], altered)
    for edit in others:
        reading.read(edit)
    if change.trimmed and summary_in_head(old, new):
        change.compacted, change.trimmed = True, None
    kept = set(claimed)
    thought = next((p for p in sent if p.kind == "reasoning" and p not in kept), None)
    if change.compacted:
        change.violations = [v for v in change.violations if v.kind not in _PART_OF_COMPACTING]
    elif thought and not (change.trimmed or old.held):
        change.violations.append(RequestViolation("reasoning-dropped", old=thought))
    return change


def _comparable(history: Parts, old: Request, new: Request) -> Parts:
    """Without reasoning, and without copies of the head, for which one-head takes the blame."""
    heads = {part.wording for part in old.head + new.head}
    # A server's copy of its own tools' work is fuller than what a client sends back.
    unlike = ("reasoning", "other") if old.held else ("reasoning",)
    return tuple(p for p in history if p.kind not in unlike and p.wording not in heads)


class _Reading:
    """Says what each edit of one pair amounts to."""

    def __init__(
        self, change: HistoryChange, found: list[Edit], added: Parts, altered: frozenset[Part]
    ) -> None:
        self._change = change
        self._added = added
        self._altered = altered
        removed = {part for edit in found for part in edit.old}
        self._moved = removed & {part for edit in found for part in edit.new}

    def read(self, edit: Edit) -> None:
        if any(part.kind == "reference" for part in edit.old + edit.new):
            return
        if moved := next((part for part in edit.old if part in self._moved), None):
            self._found("moved", moved, moved)
        elif edit.is_part_for_part:
            for was, now in zip(edit.old, edit.new, strict=True):
                self._rewritten(was, now, last=not edit.after and was is edit.old[-1])
        elif edit.old and edit.new:
            self._replaced(edit)
        elif edit.old:
            self._removed(edit)
        elif edit.after and not self._moved.issuperset(edit.new):
            self._found("inserted", None, edit.new[0])

    def _replaced(self, edit: Edit) -> None:
        """Takes off the parts that are still recognisable at each end, and reads what is left."""
        start = _alike_run(edit.old, edit.new)
        end = _alike_run(edit.old[start:][::-1], edit.new[start:][::-1])
        if not start and not end:
            media = all(part.kind == "other" and part.role != "assistant" for part in edit.old)
            self._found("output-pruned" if media else "rewritten", edit.old[0], edit.new[0])
            return
        for index in (*range(start), *range(-end, 0)):
            self._rewritten(edit.old[index], edit.new[index], last=index == -1 and not edit.after)
        self.read(edit.without_ends(start, end))

    def _rewritten(self, was: Part, now: Part, *, last: bool) -> None:
        if was is now:
            return
        old, new = was.text, now.text
        how = drift(old, new) if old != new else "id"
        if was.kind == "call" and was.gist == now.gist:
            self._found("arguments-respelled", was, now, LIKELY[how])
        elif how == "clock":
            self._found("clock-rewritten", was, now, LIKELY[how])
        elif last and self._lost_its_tail(was, old, new):
            self._found("tail-dropped", was, now, _clock_in(old[len(new) :]))
        elif was.kind == "result" and was not in self._altered and _is_pruned(old, new):
            self._change.altered.add(now)
            self._found("output-pruned", was, now)
        elif last and grew(was, now) and (was in self._altered or not self._added):
            # Some agents drop a failed call, and add the error to the text that it answered.
            self._change.altered.add(now)
        else:
            self._found("rewritten", was, now, LIKELY[how])

    def _lost_its_tail(self, was: Part, old: str, new: str) -> bool:
        tail = old[len(new) :]
        if not (old.startswith(new) and tail.strip()):
            return False
        if was.kind != "result":
            return True
        # A result that is cut short was pruned, unless the cut piece was not the tool's.
        set_off = len(tail) < _LONGEST_REMINDER and re.match(r"\s+[\[<(]|\n\n", tail)
        ending = without_clocks(tail).strip()
        return bool(set_off) or any(without_clocks(p.text).endswith(ending) for p in self._added)

    def _removed(self, edit: Edit) -> None:
        first = edit.old[0]
        text = next((part for part in edit.old if part.is_prompt), None)
        oldest = not edit.before and (edit.is_whole_turn or is_summary(first))
        if edit.drops_a_reply or oldest:
            self._dropped_steps(edit)
        elif text and not edit.after:
            self._found("tail-dropped", text, None, _clock_in(text.text))
        elif text and text in self._added:
            self._found("moved", text, text)
        elif text:
            self._found("text-removed", text, None, _clock_in(text.text))
        elif first.kind == "result":
            self._dropped_steps(edit)
        else:
            self._found("output-pruned", first, None)

    def _dropped_steps(self, edit: Edit) -> None:
        if edit.before:
            self._found("steps-dropped", edit.old[0], None)
            # With nothing kept after them they are the newest steps, so no window has moved.
            if edit.after:
                self._change.thinned = self._change.thinned or edit.old[0]
        else:
            self._change.trimmed = edit.old[0]

    def _found(self, kind: str, was: Part | None, now: Part | None, likely: str = "") -> None:
        self._change.violations.append(RequestViolation(kind, was, now, likely))


def _alike_run(old: Parts, new: Parts) -> int:
    pairs = zip(old, new, strict=False)
    return len([*takewhile(lambda pair: same_one(*pair), pairs)])


def _is_pruned(old: str, new: str) -> bool:
    says_so = _PLACEHOLDER.search(new) and not _PLACEHOLDER.search(old)
    return bool(says_so) or old.startswith(new) or 2 * len(new) <= len(old)


def _clock_in(text: str) -> str:
    return LIKELY["clock"] if len(text) < _LONGEST_REMINDER and without_clocks(text) != text else ""
