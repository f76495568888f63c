"""Whether the tool calls and results of one request go in pairs."""

from onehead.wire.auditing.parts import Part, Parts
from onehead.wire.auditing.request import Request
from onehead.wire.auditing.rules.kinds import RequestViolation


def unpaired(request: Request, sound: int) -> list[RequestViolation]:
    """So many parts at the start of the history are known to go in pairs."""
    if "call ids" in request.lost:
        return []
    added = request.history[sound:]
    if sound and not (_result_without_call(added, 0) or _call_without_result(added)):
        return []
    start = request.step_start
    # A request that ends in a call may resume a paused turn, unless the provider says no.
    sent = request.history if request.rejected else request.stem
    orphan = None if request.history_hidden else _result_without_call(request.history, start)
    return [violation for violation in (orphan, _call_without_result(sent[start:])) if violation]


def _result_without_call(history: Parts, own: int) -> RequestViolation | None:
    ids, names = set(), set()
    for index, part in enumerate(history):
        if part.kind == "call":
            ids.add(part.id)
            names.add(part.name)
        elif part.kind == "result" and index >= own:
            # Gemini matches by name, and its clients give ids to only one of the two.
            if part.id not in ids and not (part.name and part.name in names):
                return RequestViolation("result-without-call", new=part)
        elif part.kind in ("reference", "summary"):
            return None
    return None


def _call_without_result(sent: Parts) -> RequestViolation | None:
    by_id: dict[str, Part] = {}
    by_name: list[Part] = []
    for part in sent:
        if part.kind == "call":
            if not part.id:
                by_name.append(part)
            elif part.id in by_id:
                return RequestViolation("call-repeated", new=part, note=f"the id {part.id}, twice")
            else:
                by_id[part.id] = part
        elif part.kind == "result":
            if by_id.pop(part.id, None) is None:
                _answer_by_name(part, by_id, by_name)
        elif part.kind == "reference":
            # It may stand for a result that the server holds.
            by_id.clear()
    for call in (*by_id.values(), *by_name):
        if not _answered_otherwise(call, sent):
            return RequestViolation("call-without-result", new=call)
    return None


def _answer_by_name(result: Part, by_id: dict[str, Part], by_name: list[Part]) -> None:
    calls = (*by_name, *by_id.values()) if result.name else by_name
    call = next((each for each in calls if result.name in ("", each.name)), None)
    if call and call.id:
        del by_id[call.id]
    elif call:
        by_name.remove(call)


def _answered_otherwise(call: Part, sent: Parts) -> bool:
    """Providers keep adding kinds of result, and one that we do not know still names its call."""
    later = sent[sent.index(call) :]
    return bool(call.id) and any(part.kind == "other" and call.id in part.text for part in later)
