"""What a request and its parent show, beside changes to the head and the history."""

from onehead.core.jsonio import canonical, parse
from onehead.core.model import Json
from onehead.wire.auditing.drift import LIKELY, drift
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.parts import Part, Parts, size_of
from onehead.wire.auditing.request import Request, last_reply
from onehead.wire.auditing.rules.kinds import RequestViolation

_A_GREETING = 12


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


def user_change(link: Link) -> RequestViolation | None:
    if link.parent is None:
        return None
    old, new = link.parent.request, link.request
    if not (old.user and new.user) or old.user == new.user:
        return None
    # A title or a summary may be asked for in the service's own name.
    if link.side and old.setup != new.setup:
        return None
    if link.weak and size_of(old.history) <= _A_GREETING:
        return None
    inherited = next(iter(new.history), None)
    return RequestViolation(
        "user-changed", new=inherited, note=f"user {old.user}, then user {new.user}"
    )


def tools_change(old: Parts, new: Parts) -> RequestViolation | None:
    if old == new:
        return None
    before, after = {tool.name: tool for tool in old}, {tool.name: tool for tool in new}
    if before.keys() != after.keys() or len(old) != len(new):
        gone = next((tool for tool in old if tool.name not in after), None)
        added = next((tool for tool in new if tool.name not in before), None)
        return RequestViolation("tools-changed", gone, added)
    first, second = next((a, b) for a, b in zip(old, new, strict=True) if a is not b)
    if first.name != second.name or set(old) == set(new):
        return RequestViolation("tools-reordered", first, second, LIKELY["order"])
    changed = [(a, after[a.name]) for a in old if a is not after[a.name]] or [(first, second)]
    for was, now in changed:
        if _meaning(was) == _meaning(now):
            return RequestViolation("schema-reordered", was, now, LIKELY["order"])
    return RequestViolation("tool-edited", first, second, LIKELY[drift(first.text, second.text)])


def _meaning(tool: Part) -> Json:
    return canonical(_unordered(parse(tool.text)))


def _unordered(value: Json) -> Json:
    """A schema with its `required` and `enum` lists sorted, as they are sets."""
    if isinstance(value, list):
        return [_unordered(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: sorted(item, key=canonical)
        if key in ("required", "enum") and isinstance(item, list)
        else _unordered(item)
        for key, item in value.items()
    }
