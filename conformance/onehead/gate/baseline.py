"""The failures that a project has accepted for now."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from onehead.core.errors import CouldNotCheck
from onehead.core.files import read_json, write_text
from onehead.core.model import Cause, Command, Finding, Json
from onehead.gate.config import DEFAULT_BASELINE, Config, Setup
from onehead.gate.owners import Owners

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
        self._owners = Owners(path.parent, config)
        rows = read_json(path, "baseline")["entries"] if path.exists() else []
        self.entries = [_entry(row) for row in rows]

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
            and not (entry.own_python or entry.target in present)
            and not self._owners.exists(entry.target)
        ]

    def accept(self, setup: Setup, findings: Iterable[Finding], kept: Iterable[Entry]) -> None:
        """Make these findings, and the entries to be kept, the only ones for the target."""
        old = self.entries_for(setup)
        reasons = {entry.cause: entry.reason for entry in old}
        gone = old + self.orphans(setup)
        self.entries = [entry for entry in self.entries if entry not in gone] + list(kept)
        name = self._owners.name_of(setup)
        own_python = bool(setup.options.get("python")) and ".py:" not in name
        own_python = own_python and name not in self._config.names(setup.command)
        for finding in findings:
            witness = finding.case or {"file": finding.file, "request": finding.request}
            reason = reasons.get(finding.cause, "")
            self.entries.append(
                Entry(
                    setup.command, name, finding.cause, reason, finding.message, witness, own_python
                )
            )

    def save(self) -> None:
        ordered = sorted(self.entries, key=lambda entry: (entry.command, entry.target, entry.cause))
        document = {"format": FORMAT, "entries": [_row(entry) for entry in ordered]}
        write_text(self.path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def path_for(setup: Setup, config: Config, *, creating: bool) -> Path | None:
    """The baseline that was named, or else the usual one if it is there or is to be written."""
    named: Path | None = setup.options.get("baseline")
    path = named or config.folder / DEFAULT_BASELINE
    if creating or path.exists():
        return path
    if named:
        raise CouldNotCheck(f"there is no baseline {named}. Write it with --update-baseline.")
    return None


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
