"""One fault often breaks several rules. Only the one nearest the cause is reported."""

from collections import defaultdict
from collections.abc import Iterator

from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.rules.kinds import RequestViolation

_FROM_A_COPY = {"head-grows", "head-edited", "head-keeps-changing"}
_IN_THE_REQUEST = {
    "head-twice": _FROM_A_COPY,
    "head-in-history": _FROM_A_COPY,
    "head-in-chain": _FROM_A_COPY,
    "block-twice": _FROM_A_COPY,
    "head-lost": {"block-missing"},
    "result-without-call": {"rewritten", "output-pruned", "steps-dropped", "call-without-result"},
    "call-without-result": {"steps-dropped"},
    "window-slides": {"steps-dropped"},
    "history-resent": {"call-repeated", "call-without-result"},
}
_IN_THE_CONVERSATION = {
    "clock-in-head": {"date-in-head"},
    "head-keeps-changing": {"head-edited"},
    "head-grows": {"head-doubled"},
}


def without_echoes(
    found: dict[Link, list[RequestViolation]],
) -> Iterator[tuple[Link, list[RequestViolation]]]:
    everywhere: dict[Link, set[str]] = defaultdict(set)
    for link, violations in found.items():
        for violation in violations:
            everywhere[link.root].update(_IN_THE_CONVERSATION.get(violation.kind, ()))
    for link, violations in found.items():
        echoes = everywhere[link.root].union(*(_IN_THE_REQUEST.get(v.kind, ()) for v in violations))
        yield link, [violation for violation in violations if violation.kind not in echoes]
