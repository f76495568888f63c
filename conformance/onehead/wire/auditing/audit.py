"""The two ways in: files for `audit`, and values held in memory for `probe` and tests."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json, Progress, no_progress
from onehead.core.text import counted
from onehead.wire.auditing.findings import Naming
from onehead.wire.auditing.joining import with_pieces_joined
from onehead.wire.auditing.limits import MEGABYTE
from onehead.wire.auditing.logs.files import STANDARD_INPUT, LogFile, by_name, find
from onehead.wire.auditing.one_log import AuditSettings, Outcome, examine, examine_file
from onehead.wire.auditing.summary import summarise
from onehead.wire.reports.examination import WireExamination

# Below this, starting the workers takes longer than reading the files.
_WORTH_WORKERS = 2 * MEGABYTE
_MOST_NAMED = 3
_NOT_FOLLOWED = "is a link to a folder, which was not searched. Give it by name to have it read."


def examine_values(
    values: Iterable[Json], *, name: str, block: str | None = None, detailed: bool = False
) -> WireExamination:
    """Each is an Exchange, or what a line of a log may be, parsed or as text."""
    refuse_blank_block(block)
    log = LogFile(name, name, named=True, values=values)
    return summarise(
        name, [examine([log], name, Naming(), AuditSettings(block, detailed), no_progress)]
    )


def examine_paths(
    paths: Sequence[str | Path],
    *,
    block: str | None = None,
    join: bool = False,
    detailed: bool = False,
    progress: Progress = no_progress,
) -> WireExamination:
    refuse_blank_block(block)
    name, options = " ".join(map(str, paths)), AuditSettings(block, detailed)
    files, links = find(paths)
    outcomes = [Outcome(warnings=[f"{link} {_NOT_FOLLOWED}" for link in links])]
    if join:
        outcomes.append(examine(by_name(files), name, Naming(), options, progress))
    else:
        apart = {}
        for file, outcome in zip(files, _outcomes(files, options, progress), strict=True):
            apart[file] = outcome
            progress(f"read {len(apart):,} of {counted(len(files), 'file')}")
        outcomes += with_pieces_joined(apart, options, progress)
    examination = summarise(name, outcomes)
    if len(paths) > _MOST_NAMED:
        examination.short_name = counted(len(files), "file")
    return examination


def refuse_blank_block(block: str | None) -> None:
    if block is not None and not block.strip():
        raise CouldNotCheck("--block is blank. Give a piece of the instructions, or leave it out.")


def _outcomes(
    files: list[LogFile], options: AuditSettings, progress: Progress
) -> Iterator[Outcome]:
    workers = min(len(files), _cores())
    # A pipe, such as <(zcat log.gz), is open in this process alone.
    piped = any(file.path == STANDARD_INPUT or not os.path.isfile(file.path) for file in files)
    if workers < 2 or piped or sum(file.size for file in files) < _WORTH_WORKERS:
        yield from (examine_file(file, options, progress) for file in files)
        return
    from onehead.wire.auditing.workers import in_workers

    yield from in_workers(files, options, workers)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
