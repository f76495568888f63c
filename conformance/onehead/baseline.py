"""The failures that a project has accepted for now."""

import json
import shlex
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

from onehead.config import DEFAULT_BASELINE, Config, Setup
from onehead.errors import CouldNotCheck
from onehead.files import read_json, write_text
from onehead.model import Cause, Command, Finding, Json

FORMAT = 1


@dataclass(frozen=True)
class Entry:
    command: Command
    target: str
    cause: Cause
    reason: str
    message: str
    witness: dict[str, Json]
    own_python: bool = False
    """The target ran under --python, so its module cannot be looked for from here."""


class Baseline:
    """One file, which several targets may share."""

    def __init__(self, path: Path, config: Config) -> None:
        self.path = path
        self._config = config
        rows = read_json(path, "baseline")["entries"] if path.exists() else []
        self.entries = [_entry(row) for row in rows]

    def entries_for(self, setup: Setup) -> list[Entry]:
        owner = (setup.command, self._identity(setup))
        return [entry for entry in self.entries if (entry.command, entry.target) == owner]

    def orphans(self, setup: Setup) -> list[Entry]:
        """Entries of this command for another target, which is no longer there."""
        return [
            entry
            for entry in self.entries
            if entry.command == setup.command
            and entry.target != self._identity(setup)
            and not self._exists(entry)
        ]

    def accept(self, setup: Setup, findings: Iterable[Finding], kept: Iterable[Entry]) -> None:
        """Make these findings, and the entries to be kept, the only ones for the target."""
        old = self.entries_for(setup)
        reasons = {entry.cause: entry.reason for entry in old}
        gone = old + self.orphans(setup)
        self.entries = [entry for entry in self.entries if entry not in gone] + list(kept)
        for finding in findings:
            witness = finding.case or {"file": finding.file, "request": finding.request}
            reason = reasons.get(finding.cause, "")
            owner = (setup.command, self._identity(setup))
            own_python = bool(setup.options.get("python"))
            own_python = own_python and not setup.configured and ".py:" not in setup.name
            self.entries.append(
                Entry(*owner, finding.cause, reason, finding.message, witness, own_python)
            )

    def save(self) -> None:
        ordered = sorted(self.entries, key=lambda entry: (entry.command, entry.target, entry.cause))
        document = {"format": FORMAT, "entries": [_row(entry) for entry in ordered]}
        write_text(self.path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")

    def _identity(self, setup: Setup) -> str:
        """The same for every spelling of one path, and in every checkout."""
        file, colon, function = setup.name.rpartition(":")
        if not colon:
            file, function = function, ""
        if setup.configured or not _is_there(setup.folder / file):
            return setup.name
        path = (setup.folder / file).resolve()
        for start in (self.path.resolve().parent, setup.folder.resolve()):
            if path.is_relative_to(start):
                return f"{path.relative_to(start).as_posix()}{colon}{function}"
        return setup.name

    def _exists(self, entry: Entry) -> bool:
        if entry.own_python or entry.target in self._config.names(entry.command):
            return True
        try:
            first_word = shlex.split(entry.target)[0]
        except (ValueError, IndexError):
            first_word = entry.target
        folders = (self.path.parent, Path.cwd())
        file, _, function = entry.target.rpartition(":")
        for folder in folders:
            if file and _is_there(folder / file) and (folder / file).is_file():
                return function.split(".")[0].encode() in (folder / file).read_bytes()
            if _is_there(folder / entry.target) or _is_there(folder / first_word):
                return True
        search = [*map(str, folders), "src", *sys.path]
        is_module = file and PathFinder.find_spec(file.split(".")[0], search) is not None
        return bool(is_module or shutil.which(first_word))


def path_for(setup: Setup, config: Config, *, creating: bool) -> Path | None:
    """The baseline that was named, or else the usual one if it is there or is to be written."""
    named: Path | None = setup.options.get("baseline")
    path = named or config.folder / DEFAULT_BASELINE
    if creating or path.exists():
        return path
    if named:
        raise CouldNotCheck(f"there is no baseline {named}. Write it with --update-baseline.")
    return None


def _is_there(path: Path) -> bool:
    # A target may be a long command line, which is no valid file name.
    try:
        return path.exists()
    except OSError:
        return False


def _entry(row: Json) -> Entry:
    return Entry(
        row["command"],
        row["target"],
        Cause(row["id"], row["kind"], row["trigger"]),
        row.get("reason", ""),
        row.get("message", ""),
        row["witness"],
        row.get("own_python", False),
    )


def _row(entry: Entry) -> Json:
    return {
        "command": entry.command,
        "target": entry.target,
        "id": entry.cause.requirement,
        "kind": entry.cause.kind,
        "trigger": entry.cause.trigger,
        "reason": entry.reason,
        "message": entry.message,
        "witness": entry.witness,
    } | ({"own_python": True} if entry.own_python else {})
