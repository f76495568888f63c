"""Examines one log, from its exchanges to its findings."""

import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field
from datetime import date
from tempfile import SpooledTemporaryFile

from onehead.auditing import findings, logs
from onehead.auditing.exchange import Exchange
from onehead.auditing.judge import Judge, Step
from onehead.auditing.limits import BROKEN_LINES, MEGABYTE, Flaw, NewerFormat, Unreadable
from onehead.auditing.lineage import trace
from onehead.auditing.logs.files import STANDARD_INPUT, LogFile
from onehead.auditing.logs.streams import decoded
from onehead.auditing.parts import Pool
from onehead.auditing.reading import Reader
from onehead.auditing.request import last_reply
from onehead.core.model import Finding, Progress, Strip, no_progress

_SPOOL_IN_MEMORY = 16 * MEGABYTE


@dataclass
class Outcome:
    """What one log adds to an examination."""

    counts: Counter[str] = field(default_factory=Counter)
    checked: Counter[str] = field(default_factory=Counter)
    excused: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)
    strips: list[Strip] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def examine_file(file: LogFile, block: str | None, progress: Progress = no_progress) -> Outcome:
    piped = file.path == STANDARD_INPUT
    name = file.label if piped else file.path
    start = b""
    cuts: list[str] = []
    outcome = Outcome()
    try:
        with nullcontext(sys.stdin.buffer) if piped else open(file.path, "rb") as raw:
            start, stream = decoded(raw, cuts)
            if logs.may_be_a_log(start):
                outcome = examine(logs.exchanges(start, stream), name, file.label, block, progress)
    except Unreadable as trouble:
        outcome.errors.append(_told(trouble, name))
    except OSError as error:
        outcome.errors.append(f"{name} cannot be read: {error.strerror}")
    outcome.warnings += [f"{name} {cut}" for cut in cuts]
    unopened = outcome.errors and not start
    if outcome.counts["requests"] or unopened or logs.is_meant_as_a_log(start):
        outcome.counts["logs"] = 1
    elif not file.named:
        return Outcome(Counter(unrelated_files=1))
    elif not outcome.counts["other_calls"] and not outcome.errors:
        what = "is not a log: JSON Lines, JSON, a VCR cassette or HAR was expected"
        outcome.errors.append(f"{name} {what if start.strip() else 'is empty'}")
    return outcome


def examine(
    exchanges: Iterable[Exchange | Unreadable],
    name: str,
    label: str | None,
    block: str | None,
    progress: Progress = no_progress,
) -> Outcome:
    outcome = Outcome()
    with SpooledTemporaryFile(_SPOOL_IN_MEMORY) as spool:
        reader = Reader(Pool(spool, block))
        try:
            for number, exchange in enumerate(exchanges, 1):
                progress(f"{name}: call {number:,}")
                _take(reader, exchange, name, outcome)
        except Unreadable as trouble:
            outcome.errors.append(_told(trouble, name))
        progress(f"{name}: judging {len(reader.requests):,} requests")
        judge = Judge(date.today())
        steps = judge.steps(trace(reader.finish()), block=block is not None)
        outcome.findings = findings.findings(steps, name, label)
        outcome.strips = findings.strips(steps, name, label)
    outcome.checked = judge.checked
    outcome.excused = Counter(step.excuse for step in steps if step.excuse)
    outcome.counts = _count(steps)
    outcome.counts["other_calls"] = reader.passed_over
    return outcome


def _take(reader: Reader, exchange: Exchange | Unreadable, name: str, outcome: Outcome) -> None:
    if isinstance(exchange, Exchange):
        try:
            return reader.add(exchange)
        except Unreadable as trouble:
            exchange = Unreadable(str(trouble), exchange.line)
    if isinstance(exchange, NewerFormat):
        raise exchange
    (outcome.warnings if isinstance(exchange, Flaw) else outcome.errors).append(
        _told(exchange, name)
    )
    if len(outcome.errors) >= BROKEN_LINES:
        raise Unreadable(f"has {BROKEN_LINES} broken lines or more, and was not read to its end")
    return None


def _told(trouble: Unreadable, name: str) -> str:
    return f"{name}, line {trouble.line} {trouble}" if trouble.line else f"{name} {trouble}"


def _count(steps: list[Step]) -> Counter[str]:
    links = [step.link for step in steps]
    pairs = [link for link in links if link.parent and link.basis != "retry" and not link.side]
    linked = {link.root for link in pairs}
    strays = [
        link.request
        for link in links
        if not (link.parent or link.side)
        and (link not in linked or last_reply(link.request.stem)[1] or link.request.history_hidden)
    ]
    return Counter(
        requests=len(links),
        pairs=len(pairs),
        played=sum(link.request.turn is not None for link in pairs),
        conversations=len(linked),
        unlinked=len(strays),
        held_by_server=sum(link.request.history_hidden for link in links),
    )
