"""The failures that a project has accepted for now."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from onehead.core.errors import CouldNotCheck
from onehead.core.files import cache_folder, read_json, write_text
from onehead.core.masking import mask
from onehead.core.model import Cause, Command, Finding, Json
from onehead.gate.config import DEFAULT_BASELINE, Config, Setup
from onehead.gate.migration import migrated
from onehead.gate.owners import Owners

FORMAT = 3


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

    @property
    def constants(self) -> list[str]:
        return list(self.row.get("constants", ()))

    def is_for(self, finding: Finding) -> bool:
        if self.command != "check":
            return self.cause == finding.cause
        return not {finding.cause.requirement, "/".join(finding.cause[:2])}.isdisjoint(self.covers)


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
    if row["command"] == "check" and "witness" in row:
        return Entry({"format": format_of_file, **row}, *migrated(row))
    return Entry(row, (f"{row['id']}/{row['kind']}",), row.get("cases"), row.get("edition", 0))
