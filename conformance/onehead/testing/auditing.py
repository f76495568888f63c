"""`onehead.audit`, for tests that already hold the request bodies."""

import time
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike

from onehead.auditing.engine import examine_exchanges
from onehead.auditing.exchange import Exchange
from onehead.auditing.jsonio import parse
from onehead.auditing.limits import Unreadable
from onehead.auditing.logs import exchanges_in
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json
from onehead.gate.decision import Policy, decide
from onehead.reports.report import Report


def audit(
    bodies: Iterable[Json],
    *,
    block: str | None = None,
    strict: bool = False,
    ignore: Iterable[str] = (),
    require: Iterable[str] = (),
) -> Report:
    """Hold request bodies, in the order in which they were sent, to the wire rules.

    Each is a dict, its JSON text or bytes, or a record such as `{"path": ..., "body": ...}`.
    """
    if isinstance(bodies, (str, bytes, Mapping, PathLike)):
        raise CouldNotCheck("audit takes a list of request bodies. For files, run onehead audit.")
    policy = Policy.of({"strict": strict, "ignore": ignore, "require": require})
    started = time.perf_counter()
    examination = examine_exchanges(_exchanges(bodies), name="the list of bodies", block=block)
    examination.seconds = time.perf_counter() - started
    return decide(examination, policy)


def _exchanges(bodies: Iterable[Json]) -> Iterator[Exchange | Unreadable]:
    for number, body in enumerate(bodies, 1):
        try:
            content = parse(body) if isinstance(body, (str, bytes)) else body
        except (ValueError, Unreadable):
            yield Unreadable(f"has an item that is not valid JSON (number {number})")
        else:
            yield from exchanges_in(content, None)
