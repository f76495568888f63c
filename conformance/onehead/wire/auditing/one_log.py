"""Examines one log, from its exchanges to its findings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from onehead.core.model import Finding, Progress, no_progress
from onehead.wire.auditing.exchange import Loss
from onehead.wire.auditing.findings import Naming, gather
from onehead.wire.auditing.intake import Intake
from onehead.wire.auditing.judge import Judge, RequestVerdict
from onehead.wire.auditing.limits import MEGABYTE
from onehead.wire.auditing.lineage import trace
from onehead.wire.auditing.logs.files import LogFile
from onehead.wire.auditing.parts import Pool
from onehead.wire.auditing.reading import Reader
from onehead.wire.auditing.request import Request, last_reply
from onehead.wire.reports.bars import Strip

_SPOOL_IN_MEMORY = 16 * MEGABYTE
_NOT_JUDGED: dict[Loss, str] = {
    "wire form": "A trace loses the order of keys and the cache markers. Those were not judged.",
    "tools": "Where a trace records no tools, a change of tools was not judged.",
    "history": "The trace leaves previous_response_id out, so its chains could not be followed.",
    "call ids": "The trace has wrong ids for tool calls, so results were not matched to calls.",
    "content": "The log cuts long texts or images short. What it left out was not judged.",
}


class AuditSettings(NamedTuple):
    block: str | None = None
    detailed: bool = False
    """Whether every flagged request gets its evidence, which only a page shows."""


@dataclass
class Outcome:
    """What one log adds to an examination."""

    counts: Counter[str] = field(default_factory=Counter)
    checked: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)
    strips: list[Strip] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def examine_file(
    file: LogFile, options: AuditSettings, progress: Progress = no_progress
) -> Outcome:
    return examine([file], file.name, Naming(file.label), options, progress)


def examine(
    files: Sequence[LogFile], name: str, naming: Naming, options: AuditSettings, progress: Progress
) -> Outcome:
    with SpooledTemporaryFile(_SPOOL_IN_MEMORY) as spool:
        reader = Reader(Pool(spool, options.block))
        intake = Intake(reader, progress)
        for file in files:
            intake.take(file)
        intake.close()
        progress(f"{name}: judging {len(reader.requests):,} requests")
        _settle_tools(reader.requests)
        judge = Judge(date.today())
        steps = judge.steps(trace(reader.finish()), block=options.block is not None)
        found, strips = gather(steps, naming, detailed=options.detailed)
    counts = _count(steps)
    counts["logs"] = int(intake.found_a_log)
    counts["instructed"] = judge.instructed
    counts["other_calls"] = reader.passed_over
    counts["unrelated_files"] = intake.unrelated_files
    lost = {loss for request in reader.requests for loss in request.lost}
    counts["only_tool_names"] = int("schemas" in lost)
    notes = [note for loss, note in _NOT_JUDGED.items() if loss in lost]
    return Outcome(counts, judge.checked, found, strips, notes, intake.warnings, intake.errors)


def _settle_tools(requests: list[Request]) -> None:
    """Where other spans of its convention record tools, a span without them had none."""
    recording = {request.fields for request in requests if request.lost and request.tools}
    for request in requests if recording else ():
        if request.fields in recording:
            request.lost -= {"tools"}


def _count(steps: list[RequestVerdict]) -> Counter[str]:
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
