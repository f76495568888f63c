"""Gathers the verdicts on a log's requests into one finding a cause, and into strips."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from onehead.core.model import Cause, Finding, Row
from onehead.wire.auditing import cost, excerpts
from onehead.wire.auditing.judge import RequestVerdict
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.rules.kinds import RequestViolation
from onehead.wire.reports.bars import Bar, Strip
from onehead.wire.reports.costs import cost_of
from onehead.wire.reports.examination import IN_LOG

_DOUBT = (
    "Only an opening message ties these two requests, and many chats open alike. If they are "
    "one conversation, a longer recording will fail. "
)
# The cache is lost from the first change on, so that one bears the cost.
_FROM_THE_FRONT = {"stable-tools": 0, "stable-head": 1, "head-survives": 1, "one-head": 1}
_WHOLE_TEXTS = 4_000_000
"""How many characters of whole texts the requests of one log keep for the page."""
_Causes = dict[Cause, RequestViolation]


class Naming(NamedTuple):
    """What a log's findings are called in a baseline."""

    label: str = ""
    """The log's name there."""
    settled: Mapping[tuple[str | None, str], Cause] = {}
    """The causes that are named already, by their file and their kind."""


def gather(
    steps: list[RequestVerdict], naming: Naming, *, detailed: bool
) -> tuple[list[Finding], list[Strip]]:
    """`detailed` gives each request its own evidence."""
    by_cause: dict[Cause, dict[Link, RequestViolation]] = defaultdict(dict)
    conversations: dict[Link, list[Link]] = defaultdict(list)
    bars: dict[Link, Bar] = {}
    own: dict[Link, _Causes] = defaultdict(dict)
    for step in steps:
        link = step.link
        for violation in step.violations:
            cause = naming.settled.get((link.request.file, violation.kind))
            cause = cause or _cause(violation, naming.label)
            by_cause[cause].setdefault(link, violation)
            own[link].setdefault(cause, violation)
        inherited = own.get(link.parent, {}) if link.parent else {}
        bars[link] = _bar(step, own.get(link, {}), inherited)
        conversations[link.root].append(link)
    for link in cost.never_cached((link, bar.characters) for link, bar in bars.items()):
        bars[link].never_cached = True
    if detailed:
        _add_evidence(list(conversations.values()), bars, own)
    blamed: dict[Cause | None, list[Bar]] = defaultdict(list)
    for bar in bars.values():
        blamed[bar.blamed].append(bar)
    return (
        [_finding(cause, seen, blamed[cause]) for cause, seen in by_cause.items()],
        [
            Strip(root.request.file, tuple(bars[link] for link in links))
            for root, links in conversations.items()
        ],
    )


def _cause(violation: RequestViolation, label: str) -> Cause:
    part = violation.old or violation.new
    if violation.rule.requirement == "stable-tools":
        subject = "tools"
    elif violation.kind == "tail-dropped":
        subject = "a clock" if violation.likely else "a text"
    elif part is None or violation.kind in ("block-missing", "history-forgotten", "window-slides"):
        subject = "a conversation"
    elif part.kind in ("call", "result"):
        subject = f"tool {part.kind}"
    else:
        subject = "marked text" if part.marked else f"{part.role} {part.kind}"
    trigger = subject + IN_LOG + label if label else subject
    return Cause(violation.rule.requirement, violation.kind, trigger)


def _finding(cause: Cause, seen: dict[Link, RequestViolation], blamed: list[Bar]) -> Finding:
    sure = next((link for link, violation in seen.items() if not violation.doubtful), None)
    # Once a conversation is sure to break the rule, so was the first request that seemed to.
    link = next(link for link in seen if sure is None or link.root is sure.root)
    violation = seen[link]
    tokens = sum(bar.tokens.reread for bar in blamed)
    amount = cost_of(blamed)
    if (conversations := len({each.root for each in seen})) > 1:
        amount += f", in {conversations:,} conversations"
    return Finding(
        cause,
        violation.rule.message,
        severity=violation.rule.severity if sure else "warn",
        count=len(seen),
        evidence=(*excerpts.rows(violation, link), *[Row("read again", amount)] * bool(tokens)),
        advice=violation.rule.advice if sure else _DOUBT + violation.rule.advice,
        file=link.request.file,
        request=link.request.number,
        line=link.request.line,
        cost=tokens,
        details={
            "previous_request": link.parent.request.number if link.parent else None,
            "place": excerpts.place(violation, link),
            "likely_cause": violation.likely or None,
            "characters_read_again": sum(bar.characters.reread for bar in blamed),
            "tokens_read_again": tokens,
        },
    )


def _bar(step: RequestVerdict, own: _Causes, inherited: _Causes) -> Bar:
    link = step.link
    size = cost.characters(link)
    usage = cost.reported(link.request)
    return Bar(
        link.request.number,
        link.parent.request.number if link.parent else None,
        size,
        cost.tokens(link, size),
        input_tokens=usage.input if usage else None,
        cached_tokens=usage.cached if usage else None,
        note=step.excuse,
        causes=tuple(own),
        blamed=_blamed(step, own, inherited) if size.reread else None,
    )


def _blamed(step: RequestVerdict, own: _Causes, inherited: _Causes) -> Cause | None:
    """Each token is counted under one finding at most, so that the figures add up."""
    if changes := [cause for cause, seen in own.items() if seen.rule.shape in ("change", "move")]:
        return min(changes, key=lambda cause: _FROM_THE_FRONT.get(cause.requirement, 2))
    if step.excuse:
        return None
    # Copies of the head also cost in the request that is rid of them.
    copies = (cause for cause in (*own, *inherited) if cause.requirement == "one-head")
    return next(copies, None)


def _add_evidence(
    conversations: list[list[Link]], bars: dict[Link, Bar], own: dict[Link, _Causes]
) -> None:
    """Whole texts go to each conversation's first changes, and to the costliest before others."""
    conversations.sort(key=lambda links: -sum(bars[link].tokens.reread for link in links))
    turn: dict[Link, int] = {}
    for links in conversations:
        changed = (link for link in links if link in own or bars[link].characters.reread)
        turn.update({link: number for number, link in enumerate(changed)})
    room = _WHOLE_TEXTS
    for link in sorted(turn, key=turn.__getitem__):
        shown = [excerpts.rows(seen, link) for seen in own.get(link, {}).values()]
        shown = shown or [excerpts.divergence(link)]
        if room <= 0:
            bars[link].abridged = True
            shown = [tuple(row._replace(whole="") for row in rows) for rows in shown]
        room -= sum(len(row.whole) for rows in shown for row in rows)
        bars[link].differences = tuple(shown)
