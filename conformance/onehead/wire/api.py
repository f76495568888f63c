"""`onehead.audit`, for tests that already hold the request bodies."""

import time
from collections.abc import Iterable, Mapping
from os import PathLike

from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json
from onehead.core.options import Options
from onehead.gate.decision import Policy, decide
from onehead.reports.report import Report
from onehead.wire.auditing.audit import examine_values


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
    policy = Policy.of(Options.of({"strict": strict, "ignore": ignore, "require": require}))
    started = time.perf_counter()
    examination = examine_values(bodies, name="the list of bodies", block=block)
    examination.seconds = time.perf_counter() - started
    return decide(examination, policy)
