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
from onehead.gate.owners import Owners

FORMAT = 2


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
    examples: tuple[dict[str, Json], ...] = ()
    """For a function: each case that shows the fault, with its result. Format 1 has none."""
    effects: tuple[str, ...] = ()
    format: int = FORMAT
    """That of the release which wrote the entry."""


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
        return [_entry({"format": document["format"], **row}) for row in document["entries"]]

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
        reasons: dict[tuple[str, ...], str] = {}
        for entry in (entry for entry in old if entry.reason):
            reasons[entry.cause] = entry.reason
            if setup.command == "check":
                # A function's entries of one kind may have been joined, or their trigger reworded.
                reasons[entry.cause[:2]] = _joined(reasons.get(entry.cause[:2], ""), entry.reason)
        gone = old + self.orphans(setup)
        self.entries = [entry for entry in self.entries if entry not in gone] + list(kept)
        name = self._owners.name_of(setup)
        own_python = bool(setup.options.get("python")) and ".py:" not in name
        own_python = own_python and name not in self._config.names(setup.command)
        self._updated.add((setup.command, name))
        for finding in findings:
            cause = finding.cause
            self.entries.append(
                Entry(
                    setup.command,
                    name,
                    cause,
                    reasons.get(cause[:2]) or reasons.get(cause, ""),
                    mask(finding.message),
                    finding.case or {"file": finding.file, "request": finding.request},
                    own_python,
                    tuple(one | {"result": mask(one["result"])} for one in finding.examples),
                    finding.effects,
                )
            )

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
            document = {"format": FORMAT, "entries": [_row(entry) for entry in entries]}
            write_text(self.path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def _joined(reasons: str, reason: str) -> str:
    return reasons if reason in reasons else f"{reasons} {reason}".strip()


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
        tuple({"case": row["witness"], **example} for example in row.get("examples", ())),
        tuple(row.get("effects", ())),
        row["format"],
    )


def _row(entry: Entry) -> Json:
    # The witness may be large, so the example that has it does not repeat it.
    examples = [
        {key: value for key, value in example.items() if value != entry.witness}
        for example in entry.examples
    ]
    optional = {
        "format": entry.format < FORMAT and entry.format,
        "own_python": entry.own_python,
        "effects": entry.effects,
        "examples": examples,
    }
    return {
        "command": entry.command,
        "target": entry.target,
        "id": entry.cause.requirement,
        "kind": entry.cause.kind,
        "trigger": entry.cause.trigger,
        "reason": entry.reason,
        "message": entry.message,
        "witness": entry.witness,
    } | {key: value for key, value in optional.items() if value}
