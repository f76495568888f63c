"""One fault often breaks several rules. These tables say which violation hides which echo.

They only tidy a report: any violation fails the run, and only one that fails can hide another.
A name is a rule, or `rule/kind`.
"""

from collections.abc import Iterable

from onehead.checking.reading.kinds import OF_A_HISTORY

Name = tuple[str, str]
_FOR_A_BLANK = [f"blank-passthrough/{kind}" for kind in OF_A_HISTORY]

IN_ONE_CALL = {
    "no-mutation": ["no-append", "history-intact", *_FOR_A_BLANK],
    "one-head": ["stable-head", "verbatim-block", "head-shape"],
    "stable-head": ["verbatim-block"],
    "one-head/misplaced": ["history-intact", "head-survives"],
    "one-head/missing": ["one-head/lead-lost"],
    "one-head/deferred": ["history-intact"],
}
IN_THE_RUN = {
    "no-append": _FOR_A_BLANK,
    "history-intact": [*_FOR_A_BLANK, "blank-passthrough/lead-removed"],
    "stable-head": ["head-shape", "blank-passthrough/text-added"],
    "verbatim-block": ["head-shape/content"],
    "one-head/missing": ["one-head/deferred"],
    "one-head/misplaced": ["one-head/deferred", "one-head/missing", "history-intact/text-added"],
}
FOR_ANY_BLOCK = ("one-head", "no-append", "history-intact")
"""A kind that breaks one of these is not reported again for a blank block."""
MOST_KINDS = {"one-head": 4, "history-intact": 4, "blank-passthrough": 3, "verbatim-block": 2}
"""How many kinds of a rule are reported. Those of the other rules are sides of one fault."""

OF_PLACES = ("one-head", "no-append", "history-intact", "blank-passthrough")
_UNSURE = {
    *("extra", "extra-more", "repeated", "misplaced", "missing", "deferred", "lead-lost"),
    *("head-added", "lead-removed", "appended", "appended-2", "appended-more", "inserted"),
    *("dropped", "oldest-dropped", "short-chat-cut", "reordered", "merged", "hoisted"),
}


def matches(name: Name, patterns: Iterable[str]) -> bool:
    return not {name[0], "/".join(name)}.isdisjoint(patterns)


def hides(table: dict[str, list[str]], cause: Name, echo: Name) -> bool:
    return matches(echo, [*table.get(cause[0], ()), *table.get("/".join(cause), ())])


def may_be_misread_as(cause: Name, echo: Name) -> bool:
    """In a call that is not clear: with no history, an added message is a head or a tail."""
    is_as_wide = cause[0] != "blank-passthrough" or echo[0] == "blank-passthrough"
    in_places = cause[0] in (*OF_PLACES, "no-mutation") and echo[0] in OF_PLACES
    return in_places and is_as_wide and echo[1] in _UNSURE and cause[1] not in ("raised", "refused")
