"""One fault often breaks several rules. These tables say which violation hides which echo.

They only tidy a report: any violation fails the run, and only one that fails can hide another.
A name is a rule, or `rule/kind`.
"""

from collections.abc import Iterable

from onehead.checking.reading.kinds import OF_A_HISTORY
from onehead.checking.reading.validity import BROUGHT_ALONG

Name = tuple[str, str]

IN_ONE_CALL = {
    "no-append": ["valid-request"],
    "head-shape": ["valid-request"],
    "no-mutation": [
        *("no-append", "history-intact", "valid-request"),
        *(f"blank-passthrough/{kind}" for kind in OF_A_HISTORY),
    ],
    "one-head": ["stable-head", "verbatim-block", "head-shape", "valid-request"],
    "stable-head": ["verbatim-block"],
    "valid-request/call-without-result": ["valid-request/result-without-call"],
    "one-head/misplaced": ["history-intact", "head-survives"],
    "one-head/missing": ["one-head/lead-lost"],
    "one-head/deferred": ["history-intact"],
}
IN_THE_RUN = {
    "no-append": [f"blank-passthrough/{kind}" for kind in OF_A_HISTORY],
    "history-intact": ["blank-passthrough/lead-removed"],
    # An allowance that fits a few cases of a wider fault does so by chance.
    "history-intact/dropped": ["history-intact/oldest-dropped", "history-intact/steps-dropped"],
    "history-intact/oldest-dropped": ["history-intact/steps-dropped"],
    "history-intact/inserted": ["history-intact/empty-dropped"],
    "history-intact/text-changed": ["history-intact/clipped"],
    "stable-head": ["head-shape", "blank-passthrough/text-added"],
    "verbatim-block": ["head-shape/content"],
    "one-head/missing": ["one-head/deferred"],
    "one-head/misplaced": ["one-head/deferred", "one-head/missing", "history-intact/text-added"],
}
FOR_ANY_BLOCK = ("one-head", "no-append", "history-intact")
"""A kind that breaks one of these is not reported again for a blank block."""
MOST_KINDS = {
    "one-head": 4,
    "history-intact": 8,
    "valid-request": 6,
    "blank-passthrough": 3,
    "verbatim-block": 2,
}
"""How many kinds of a rule are reported. Those of the other rules are sides of one fault."""

_OF_PLACES = ("one-head", "no-append", "history-intact", "blank-passthrough")
_UNSURE = {
    *("extra", "extra-more", "repeated", "misplaced", "missing", "deferred", "lead-lost"),
    *("head-added", "lead-removed", "appended", "appended-2", "appended-more", "inserted"),
    *("dropped", "reordered"),
}


def matches(name: Name, patterns: Iterable[str]) -> bool:
    return not {name[0], "/".join(name)}.isdisjoint(patterns)


def hides(table: dict[str, list[str]], cause: Name, echo: Name) -> bool:
    is_milder = echo == (cause[0], f"{cause[1]}{BROUGHT_ALONG}")
    return is_milder or matches(echo, [*table.get(cause[0], ()), *table.get("/".join(cause), ())])


def may_be_misread_as(cause: Name, echo: Name) -> bool:
    """In a call that is not clear: with no history, an added message is a head or a tail."""
    is_as_wide = cause[0] != "blank-passthrough" or echo[0] == "blank-passthrough"
    in_places = cause[0] in (*_OF_PLACES, "no-mutation") and echo[0] in _OF_PLACES
    return in_places and is_as_wide and echo[1] in _UNSURE and cause[1] not in ("raised", "refused")
