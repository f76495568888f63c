"""Runs the cases of an earlier report again. Of the report, only cases and names are trusted."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from onehead.checking.case import LOADED_LONG_AGO, Case
from onehead.checking.engine import begin, open_target
from onehead.checking.findings.reporting import findings
from onehead.checking.running.check_run import CheckRun
from onehead.checking.violations.known import Origin
from onehead.core import spec
from onehead.core.errors import CouldNotCheck
from onehead.core.files import read_json
from onehead.core.model import Cause, Examination, Json, Progress
from onehead.core.options import Given, Options
from onehead.core.text import counted
from onehead.gate.baseline import Entry
from onehead.gate.config import Config, Setup

MOST_CALLS = 200_000


class SavedReport:
    def __init__(self, path: Path) -> None:
        self._path = path

    def _parts(self) -> list[Json]:
        document = read_json(self._path, "report")
        parts = [part for part in document.get("targets", [document]) if _saved(part)]
        if not parts:
            raise CouldNotCheck(
                f"{self._path} has no saved case to replay. Only the findings of check have them."
            )
        return parts

    def configured_targets(self, config: Config, flags: Given) -> list[Setup]:
        """The report may choose among the configuration's targets, and no more than that."""
        setups = config.all("check", flags)
        wanted = {part["target"] for part in self._parts()}
        chosen = [setup for setup in setups if wanted & {setup.name, setup.options.target}]
        if not chosen and len(setups) > 1:
            raise CouldNotCheck("the report is of no configured target. Name one after the report.")
        return chosen or setups

    def replay(self, setup: Setup, known: Sequence[Entry], progress: Progress) -> Examination:
        parts = self._parts()
        parts = [part for part in parts if part["target"] == setup.name] or parts
        as_saved = Options.of({"profile": parts[0]["profile"], "allow": parts[0].get("allowed")})
        profile = setup.options.profile or as_saved.profile or "exact"
        options = replace(
            setup.options, profile=profile, allow=setup.options.allow or as_saved.allow
        )
        setup = replace(setup, options=options)
        saved = [pair for part in parts for pair in _saved(part)]
        if sum(step.times for _, case in saved for step in case.before) > MOST_CALLS:
            raise CouldNotCheck(f"{self._path} asks for more than {MOST_CALLS:,} calls")
        with closing(open_target(setup)) as target:
            return _run(CheckRun(target, setup.options, known, progress), saved)


def _run(run: CheckRun, saved: list[tuple[Cause, Case]]) -> Examination:
    runner = run.runner
    examination = Examination("check", "", profile=runner.profile.name)
    begin(run, has_saved_cases=True)
    run.tally.groups.clear()
    run.checked.clear()
    for cause, case in saved:
        run.progress(f"replaying {cause.requirement}")
        call = runner.repeat(case, fresh=True)
        if (case.clock or case.setting == LOADED_LONG_AGO) and not runner.target.moves_clock:
            examination.not_tried["stable-head"] = ["a moved clock, as an adapter's cannot be"]
        examination.cases += call.answer.declined is None
        run.take(call, Origin("saved cases"))
    examination.findings = [finding for finding, _ in findings(run, as_seen=True)]
    examination.errors = [run.stopped] if run.stopped else []
    examination.upheld = {entry.cause for entry in run.known.entries}
    aimed_at = {cause.requirement for cause, _ in saved}
    examination.checked = {name: n for name, n in run.checked.items() if name in aimed_at}
    examination.skipped = dict.fromkeys(spec.REQUIREMENTS, "no saved case put it to the test")
    examination.notes.append(f"Replayed {counted(len(saved), 'saved case')}: not a full check.")
    return runner.target.secrets.hidden_in(examination)


def _saved(part: Json) -> list[tuple[Cause, Case]]:
    return [
        (
            Cause(result["id"], finding.get("kind", ""), finding.get("trigger", "a saved case")),
            Case.from_json(finding["case"]),
        )
        for result in part["requirements"]
        for finding in result["findings"]
        if "case" in finding
    ]
