"""The two ways in: files for `audit`, and exchanges held in memory for `probe` and tests."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from onehead.auditing.exchange import Exchange
from onehead.auditing.limits import MEGABYTE, Unreadable
from onehead.auditing.logs.files import STANDARD_INPUT, LogFile, find
from onehead.auditing.one_log import Outcome, examine, examine_file
from onehead.auditing.summary import summarise
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Examination, Progress, no_progress
from onehead.core.text import counted

# Below this, starting the workers takes longer than reading the files.
_WORTH_WORKERS = 2 * MEGABYTE


def examine_exchanges(
    exchanges: Iterable[Exchange | Unreadable], *, name: str, block: str | None = None
) -> Examination:
    refuse_blank_block(block)
    return summarise(name, [examine(exchanges, name, None, block)])


def examine_paths(
    paths: Sequence[str | Path], *, block: str | None = None, progress: Progress = no_progress
) -> Examination:
    refuse_blank_block(block)
    files = find(paths)
    outcomes = []
    for outcome in _outcomes(files, block, progress):
        outcomes.append(outcome)
        progress(f"read {len(outcomes):,} of {counted(len(files), 'file')}")
    return summarise(" ".join(map(str, paths)), outcomes)


def refuse_blank_block(block: str | None) -> None:
    if block is not None and not block.strip():
        raise CouldNotCheck("--block is blank. Give a piece of the instructions, or leave it out.")


def _outcomes(files: list[LogFile], block: str | None, progress: Progress) -> Iterator[Outcome]:
    workers = min(len(files), _cores())
    # A pipe, such as <(zcat log.gz), is open in this process alone.
    piped = any(file.path == STANDARD_INPUT or not os.path.isfile(file.path) for file in files)
    if workers < 2 or piped or sum(file.size for file in files) < _WORTH_WORKERS:
        yield from (examine_file(file, block, progress) for file in files)
        return
    from onehead.auditing.workers import in_workers

    yield from in_workers(files, block, workers)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
