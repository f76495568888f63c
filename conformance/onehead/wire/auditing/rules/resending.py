"""Finds a chained request that sends again what the server holds."""

from onehead.wire.auditing.parts import Part
from onehead.wire.auditing.request import Request, last_reply
from onehead.wire.auditing.rules.violation import RequestViolation


def history_resent(old: Request, new: Request) -> RequestViolation | None:
    """A chained request need send only what is new: the server puts the rest before it."""
    if not new.follows:
        # No reply was logged, but it names one, and repeats an earlier request all the same.
        repeats = new.chained and last_reply(new.stem)[1]
        return RequestViolation("history-resent", new=new.history[0]) if repeats else None
    held = {part for message in new.messages[1 : 1 + new.held] for part in message}
    before, own = _said(old), _said(new)
    starts_again = 0 < len(before) < len(own) and own[: len(before)] == before
    if starts_again and (len(before) > 1 or any(part.role == "assistant" for part in own)):
        return RequestViolation("history-resent", new=own[0])
    step = new.history[new.step_start :]
    open_calls = {part.id for part in step if part.kind in ("call", "reference")}
    for part in own:
        stale_result = part.kind == "result" and part.id and not open_calls & {part.id, ""}
        if part in held and (part.role == "assistant" or stale_result):
            return RequestViolation("history-resent", new=part)
    return None


def _said(request: Request) -> list[Part]:
    """The parts in its own body, but for instructions, whose copies one-head tells of."""
    own = request.messages[1 + request.held :]
    return [part for parts in own for part in parts if part.role != "system" and not part.marked]
