"""What can only be said when it is known that a new turn continues the conversation."""

from collections import defaultdict

from onehead.wire.auditing.clocks import without_clocks
from onehead.wire.auditing.lineage.likeness import is_summary
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.marks import holds_summary, turns_in
from onehead.wire.auditing.parts import Part
from onehead.wire.auditing.request import Request
from onehead.wire.auditing.rules.history import HistoryChange
from onehead.wire.auditing.rules.kinds import RequestViolation


def turn_doubled(old: Request, new: Request) -> RequestViolation | None:
    """The user has spoken once, and within that turn the words come to be there twice."""
    if new.turn is None or old.turn != new.turn:
        return None
    before, after = _copies_of_the_turn(old), _copies_of_the_turn(new)
    copy = next(
        (parts[-1] for text, parts in after.items() if len(parts) > len(before[text]) > 0), None
    )
    return RequestViolation("turn-doubled", new=copy) if copy else None


def _copies_of_the_turn(request: Request) -> dict[str, list[Part]]:
    copies = defaultdict(list)
    for part in request.history:
        if part.is_prompt and request.turn in turns_in(part.text):
            copies[without_clocks(part.text).strip()].append(part)
    return copies


def change_across_turns(old: Request, link: Link) -> HistoryChange | None:
    """None if the history is there to be compared part by part."""
    new = link.request
    if old.turn is None or new.turn is None or link.basis == "server":
        return None
    known = set(old.parts)
    fresh = [part for part in new.parts if part not in known]
    summarised = any(holds_summary(part.text) for part in fresh if part.kind == "text")
    if link.basis == "turn":
        if new.history_hidden or old.history_hidden:
            return HistoryChange()
        if summarised or any(is_summary(part) for part in fresh[:-1] if part in new.history):
            return HistoryChange(compacted=True)
    candidates = fresh if link.basis == "turn" else new.history[link.cut :]
    if old.turn == new.turn or old.unanswered or any(p.role == "assistant" for p in candidates):
        return None
    if summarised or any(map(is_summary, fresh[:-1])):
        return HistoryChange(compacted=True)
    if link.basis == "turn" and len(new.history) > 1 and is_summary(new.history[0]):
        # The summary is the old one, so it is as if the turns since had been trimmed.
        return HistoryChange(
            trimmed=next((part for part in old.history if part not in new.history), None)
        )
    for part in fresh:
        if part.is_prompt and old.turn in turns_in(part.text):
            return HistoryChange([RequestViolation("history-retold", new=part)])
    last_words = next((part for part in reversed(old.history) if part.is_prompt), None)
    return HistoryChange(
        [RequestViolation("history-forgotten", last_words, next(iter(new.history), None))]
    )
