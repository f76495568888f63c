"""The failures that a project has accepted for now."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from onehead.core.errors import CouldNotCheck
from onehead.core.files import cache_folder, read_json, write_text
from onehead.core.masking import mask
from onehead.core.model import Cause, Command, Finding, Json
from onehead.gate.config import DEFAULT_BASELINE, Config, Setup
from onehead.gate.migration import from_format_3, from_formats_1_and_2
from onehead.gate.owners import Owners

FORMAT = 4
_FROZEN_AT_IMPORT = ("stable-head/with-the-process", "stable-head/dated")
"""Which of the two a date shows as may depend on the hour of the run."""


@dataclass(frozen=True)
class Entry:
    row: dict[str, Json]
    """As it is stored, so that an update of another target leaves it whole."""
    covers: tuple[str, ...]
    """For a function: the violations that it accepts, each a rule or `rule/kind`."""
    cases: Json = None
    """For a function: "any", or the indexes of the fixed cases that fail, by family."""
    edition: int = 0
    """That of the fixed cases when it was written. Later ones count as generated."""
    examples: tuple[Json, ...] = ()
    """Cases of which one must still fail, for the entry to accept anything."""
    constants: tuple[str, ...] = ()
    pace: str = ""
    """For a head that changes with the time: how often it may."""
    is_provisional: bool = False
    """Its kind may have been renamed, so it is not stale before the next update."""

    @cached_property
    def parts(self) -> list["Entry"]:
        """Itself, and each other way in which its fault shows, with the cases of that."""
        also = self.row.get("also", {}).items()
        return [self, *(replace(self, **_accepting(name, listed)) for name, listed in also)]

    @property
    def names(self) -> list[str]:
        return [*self.covers, *self.row.get("also", ())]

    @property
    def is_migrated(self) -> bool:
        return "format" in self.row

    @property
    def command(self) -> Command:
        command: Command = self.row["command"]
        return command

    @property
    def target(self) -> str:
        return str(self.row["target"])

    @property
    def cause(self) -> Cause:
        return Cause(self.row["id"], self.row["kind"], self.row.get("trigger", ""))

    @property
    def reason(self) -> str:
        return str(self.row.get("reason", ""))

    def is_for(self, finding: Finding) -> bool:
        if self.command != "check":
            return self.cause == finding.cause
        rule, kind, _ = finding.cause
        return not {rule, f"{rule}/{kind}"}.isdisjoint(self.names)


class Baseline:
    """One file, which several targets may share."""

    def __init__(self, path: Path, config: Config) -> None:
        self.path = path
        self._config = config
        self._owners = Owners(path.parent, config)
        self.entries = self._stored()
        self._as_read = list(self.entries)
        self._updated: set[tuple[Command, str]] = set()

    def _stored(self) -> list[Entry]:
        document = read_json(self.path, "baseline") if self.path.exists() else {"entries": []}
        return [_entry(row, document["format"]) for row in document["entries"]]

    def entries_for(self, setup: Setup) -> list[Entry]:
        owners = {(setup.command, name) for name in self._owners.names_of(setup)}
        return [entry for entry in self.entries if (entry.command, entry.target) in owners]

    def orphans(self, setup: Setup) -> list[Entry]:
        """Entries of this command for another target, which is no longer there."""
        present = {*self._owners.names_of(setup), *self._config.names(setup.command)}
        return [
            entry
            for entry in self.entries
            if entry.command == setup.command
            and not (entry.row.get("own_python") or entry.target in present)
            and not self._owners.exists(entry.target, setup.options.python)
        ]

    def accept(self, setup: Setup, findings: Iterable[Finding], kept: Iterable[Entry]) -> None:
        """Make these findings, and the entries to be kept, the only ones for the target."""
        old = self.entries_for(setup)
        gone = old + self.orphans(setup)
        self.entries = [entry for entry in self.entries if entry not in gone] + list(kept)
        name = self._owners.name_of(setup)
        own_python = bool(setup.options.python) and ".py:" not in name
        own_python = own_python and name not in self._config.names(setup.command)
        self._updated.add((setup.command, name))
        for finding in findings:
            rule, kind, trigger = finding.cause
            alike = [entry for entry in old if entry.is_for(finding) and entry.reason]
            alike = [entry for entry in alike if entry.cause.requirement == rule] or alike
            alike = [entry for entry in alike if entry.cause.kind == kind] or alike
            echoes = (finding.stored or {}).get("also", ())
            alike += [e for e in old if "/".join(e.cause[:2]) in echoes and e.reason]
            row = {"command": setup.command, "target": name, "id": rule, "kind": kind}
            row["reason"] = " ".join(dict.fromkeys(entry.reason for entry in alike))
            where = {"file": finding.file, "request": finding.request}
            of_requests = {"trigger": trigger, "message": mask(finding.message), "witness": where}
            more = (finding.stored or of_requests) | ({"own_python": True} if own_python else {})
            self.entries.append(_entry(row | more, FORMAT))

    def save(self) -> None:
        """Another run may have saved since this one read, so only this one's changes are made."""
        from filelock import FileLock

        with FileLock(cache_folder() / "baseline.lock"):
            removed = [entry for entry in self._as_read if entry not in self.entries]
            entries = [e for e in self.entries if (e.command, e.target) in self._updated]
            entries += [
                entry
                for entry in self._stored()
                if (entry.command, entry.target) not in self._updated and entry not in removed
            ]
            entries.sort(key=lambda entry: (entry.command, entry.target, entry.cause))
            document = {"format": FORMAT, "entries": [entry.row for entry in entries]}
            write_text(self.path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def path_for(setup: Setup, config: Config, *, creating: bool) -> Path | None:
    """The baseline that was named, or else the usual one if it is there or is to be written."""
    named = setup.options.baseline
    path = named or config.folder / DEFAULT_BASELINE
    if creating or path.exists():
        return path
    if named:
        raise CouldNotCheck(f"there is no baseline {named}. Write it with --update-baseline.")
    return None


def _entry(row: Json, format_of_file: int) -> Entry:
    name = f"{row['id']}/{row['kind']}"
    if row["command"] != "check":
        return Entry(row, (name,))
    row = row if format_of_file == FORMAT else {"format": format_of_file, **row}
    if "witness" in row:
        return Entry(row, **from_formats_1_and_2(row))
    fields = _accepting(name, row) | (from_format_3(row) if "format" in row else {})
    return Entry(row, edition=row["edition"], **fields)


def _accepting(name: str, listed: Json) -> dict[str, Json]:
    return {
        "covers": _FROZEN_AT_IMPORT if name in _FROZEN_AT_IMPORT else (name,),
        "cases": listed["cases"],
        "constants": tuple(listed.get("constants", ())),
        "pace": listed.get("changes_by", ""),
    }
