"""Tells a compaction, which is sound, from a rewriting of the history."""

from onehead.wire.auditing.drift import differ_in_clocks
from onehead.wire.auditing.lineage.likeness import is_summary, resembles, same_one
from onehead.wire.auditing.rules.edits import Edit


def compacting(found: list[Edit]) -> list[Edit]:
    """Those of a pair's edits by which old turns gave way to a summary."""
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
