"""Finds one user's conversation in a request for another."""

from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.parts import size_of
from onehead.wire.auditing.rules.violation import RequestViolation

_A_GREETING = 12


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
