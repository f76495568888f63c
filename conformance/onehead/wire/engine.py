"""The two ways in: files for `audit`, and exchanges held in memory for `probe` and tests."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from onehead.model import Examination, Progress, no_progress
from onehead.wire.exchange import Exchange


def examine_exchanges(
    exchanges: Iterable[Exchange], *, name: str, block: str | None = None
) -> Examination:
    raise NotImplementedError


def examine_paths(
    paths: Sequence[str | Path], *, block: str | None = None, progress: Progress = no_progress
) -> Examination:
    raise NotImplementedError
