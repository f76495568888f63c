"""Takes targets from their options to their reports. The command line and pytest both call it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from onehead.core.errors import CouldNotCheck
from onehead.core.model import Examination, Progress, no_progress
from onehead.core.text import counted
from onehead.gate.baseline import Baseline, Entry, path_for
from onehead.gate.config import Config, Setup
from onehead.gate.decision import Policy, decide, refusal
from onehead.reports.report import Report

Engine = Callable[[Setup, Sequence[Entry], Progress], Examination]
"""Examines one target. It is told the known failures."""


class Run:
    """Nothing is written until `save`, so a run that ends in an error leaves baselines alone."""

    def __init__(
        self, config: Config, *, updating: bool = False, progress: Progress = no_progress
    ) -> None:
        self._config = config
        self._updating = updating
        self._progress = progress
        self.baselines: dict[Path, Baseline] = {}

    def reports(self, setups: Sequence[Setup], engine: Engine) -> list[Report]:
        seen = [(setup, self._examine(setup, engine)) for setup in setups]
        first = [self._decide(setup, outcome) for setup, outcome in seen]
        self._updating = self._updating and all(report.verdict != "error" for report in first)
        if not self._updating:
            return first
        for (setup, _), report in zip(seen, first, strict=True):
            self._accept(setup, report.examination)
        return [self._decide(setup, outcome) for setup, outcome in seen]

    def save(self) -> None:
        if self._updating:
            for baseline in self.baselines.values():
                baseline.save()

    def _baseline(self, setup: Setup) -> Baseline | None:
        path = path_for(setup, self._config, creating=self._updating)
        if path is None:
            return None
        if path.resolve() not in self.baselines:
            self.baselines[path.resolve()] = Baseline(path, self._config)
        return self.baselines[path.resolve()]

    def _examine(self, setup: Setup, engine: Engine) -> Examination | CouldNotCheck:
        started = time.perf_counter()
        try:
            Policy.of(setup.options)  # A mistyped id is refused before the slow part.
            baseline = self._baseline(setup)
            # An update starts from nothing, so that each entry says what its fault does today.
            known = baseline.entries_for(setup) if baseline and not self._updating else []
            options = replace(setup.options, updating=self._updating)
            examination = engine(replace(setup, options=options), known, self._progress)
        except CouldNotCheck as error:
            return error
        examination.target = setup.name
        examination.seconds = time.perf_counter() - started
        return examination

    def _decide(self, setup: Setup, outcome: Examination | CouldNotCheck) -> Report:
        if isinstance(outcome, CouldNotCheck):
            return refusal(outcome, Examination(setup.command, setup.name))
        policy = Policy.of(setup.options)
        if baseline := self._baseline(setup):
            return decide(outcome, policy, baseline.entries_for(setup), baseline.orphans(setup))
        return decide(outcome, policy)

    def _accept(self, setup: Setup, examination: Examination) -> None:
        policy = Policy.of(setup.options)
        baseline = self._baseline(setup)
        assert baseline is not None
        old = baseline.entries_for(setup)
        accepted = [
            finding
            for finding in examination.findings
            if finding.cause.requirement not in policy.ignore
            and not finding.known
            and (policy.fails(finding) or any(entry.is_for(finding) for entry in old))
        ]
        # What this run did not look at, it cannot call mended.
        kept = [entry for entry in old if entry.cause.requirement in policy.ignore]
        baseline.accept(setup, accepted, kept)
        entries = counted(len(accepted) + len(kept), "entry", "entries")
        hint = ' Say why in each "reason".' if accepted else ""
        examination.notes.append(f"{baseline.path.name} now has {entries} for this target.{hint}")
