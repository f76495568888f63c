"""Aligns what a request sent with what the next one says it sent, and finds a compaction."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from onehead.wire.auditing.drift import differ_in_clocks
from onehead.wire.auditing.lineage.likeness import is_summary, resembles, same_one
from onehead.wire.auditing.parts import Parts, shared_start


@dataclass(frozen=True, eq=False)
class Edit:
    """One run of parts that was replaced by another. Either may be empty."""

    old: Parts
    new: Parts
    before: Parts
    after: Parts
    """The parts that stood next to the old run: one on each side, or none at an end."""

    @property
    def drops_a_reply(self) -> bool:
        return any(part.role == "assistant" for part in self.old)

    @property
    def is_part_for_part(self) -> bool:
        shapes = [[(part.role, part.kind) for part in run] for run in (self.old, self.new)]
        return shapes[0] == shapes[1]

    @property
    def is_whole_turn(self) -> bool:
        """Whether nothing else stood between the replies on its two sides."""
        return all(part.role == "assistant" for part in self.before + self.after)

    def without_ends(self, start: int, end: int) -> "Edit":
        old_end, new_end = len(self.old) - end, len(self.new) - end
        return Edit(
            self.old[start:old_end],
            self.new[start:new_end],
            self.old[:start][-1:] or self.before,
            self.old[old_end:][:1] or self.after,
        )


def edits(old: Parts, new: Parts) -> list[Edit]:
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    middles = old[start : len(old) - end], new[start : len(new) - end]
    # Parts that repeat all through a long history would make the alignment quadratic.
    matcher = SequenceMatcher(None, *middles, autojunk=len(middles[1]) > 500)
    return [
        Edit(
            middles[0][old_from:old_to],
            middles[1][new_from:new_to],
            old[max(0, start + old_from - 1) : start + old_from],
            old[start + old_to : start + old_to + 1],
        )
        for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes()
        if tag != "equal"
    ]


def compacting(found: list[Edit]) -> list[Edit]:
    """Those of a pair's edits by which old turns gave way to a summary, which is sound."""
    drops = [edit for edit in found if edit.drops_a_reply and not edit.new]
    # The summary need not stand where the turns stood: a kept message may lie between.
    earlier = found[: found.index(drops[0])] if drops else []
    apart = [edit for edit in earlier if _brings_a_text(edit)]
    return [edit for edit in found if _summarises(edit)] + (apart + drops if apart else [])


def _brings_a_text(edit: Edit) -> bool:
    if not any(part.kind in ("text", "summary") for part in edit.new):
        return False
    return not (edit.old and differ_in_clocks(edit.old[0].text, edit.new[0].text))


def _summarises(edit: Edit) -> bool:
    """Old turns give way to something that is shorter, or that says it is a summary."""
    old, new = edit.old, edit.new
    if not old or not _brings_a_text(edit):
        return False
    if resembles(old[0], new[0]) and len(old) <= len(new):
        return False
    turns = edit.drops_a_reply and len(old) > 1
    if any(map(is_summary, new)) and (turns or not edit.before):
        return True
    if not turns or same_one(old[-1], new[-1]):
        return False
    return len(new) < len(old) or (edit.is_part_for_part and not edit.before)
