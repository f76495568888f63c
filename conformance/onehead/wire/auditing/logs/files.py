"""Finds the files that a list of paths stands for."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json

STANDARD_INPUT = "-"
_NOT_SEARCHED = frozenset({".git", ".hg", ".svn", ".venv", "node_modules", "__pycache__"})


@dataclass(frozen=True)
class LogFile:
    path: str
    label: str
    """Its name in a baseline, which stays the same wherever the audit is run from."""
    named: bool
    """Whether it was asked for by name, and so must be a log."""
    size: int = 0
    values: Iterable[Json] | None = field(default=None, compare=False)
    """What a log holds that is in memory, and in no file."""

    @property
    def name(self) -> str:
        """What a report calls it."""
        return self.label if self.path == STANDARD_INPUT else self.path


def find(paths: Sequence[str | Path]) -> tuple[list[LogFile], list[str]]:
    """The files, and the links to folders that lead out of what was searched."""
    by_identity: dict[str, LogFile] = {}
    links: list[Path] = []
    for path in paths:
        for file in _under(str(path), links):
            by_identity.setdefault(os.path.realpath(file.path), file)
    searched = [os.path.realpath(path) for path in paths]
    outside = (link for link in links if not any(map(link.resolve().is_relative_to, searched)))
    return with_unique_labels(list(by_identity.values())), list(map(str, outside))


def with_unique_labels(files: list[LogFile]) -> list[LogFile]:
    labels = Counter(file.label for file in files)
    return [f if labels[f.label] == 1 else replace(f, label=_from_here(f.path)) for f in files]


def by_name(files: list[LogFile]) -> list[LogFile]:
    """With numbers compared as numbers, so that 9.json comes before 10.json."""

    def key(file: LogFile) -> list[str | int]:
        pieces = re.split("([0-9]+)", file.path)
        return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]

    return sorted(files, key=key)


def _under(given: str, links: list[Path]) -> Iterator[LogFile]:
    if given == STANDARD_INPUT:
        yield LogFile(given, "standard input", named=True)
    elif not os.path.exists(given):
        raise CouldNotCheck(f"there is no file or folder {given}")
    elif not os.path.isdir(given):
        yield LogFile(given, os.path.basename(given), True, os.path.getsize(given))
    else:
        for folder, folders, names in os.walk(given, onerror=_refuse):
            folders[:] = sorted(set(folders) - _NOT_SEARCHED)
            links += filter(Path.is_symlink, (Path(folder, name) for name in folders))
            # A pipe or a socket would never end, and a broken link holds nothing.
            for path in filter(Path.is_file, (Path(folder, name) for name in sorted(names))):
                label = path.relative_to(given).as_posix()
                yield LogFile(str(path), label, False, path.stat().st_size)


def _from_here(path: str) -> str:
    whole = Path(path).absolute()
    return (whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole).as_posix()


def _refuse(error: OSError) -> None:
    raise CouldNotCheck(f"the folder {error.filename} cannot be read: {error.strerror}")
