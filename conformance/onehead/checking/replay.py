"""Runs the cases of an earlier report again. Of the report, only cases and names are trusted."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from onehead.checking.blame import Blame
from onehead.checking.case import ORDINARY_BLOCK, Case
from onehead.checking.engine import open_target
from onehead.checking.fit import demand_a_fit
from onehead.checking.known import Known
from onehead.checking.profiles import profile_named
from onehead.checking.runner import Runner
from onehead.checking.trial import Trial
from onehead.core import spec
from onehead.core.errors import CouldNotCheck
from onehead.core.files import read_json
from onehead.core.model import Cause, Examination, Json, Progress
from onehead.core.text import counted
from onehead.gate.baseline import Entry
from onehead.gate.config import Config, Options, Setup
from onehead.gate.decision import Policy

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

    def configured_targets(self, config: Config, flags: Options) -> list[Setup]:
        """The report may choose among the configuration's targets, and no more than that."""
        setups = config.all("check", flags)
        wanted = {part["target"] for part in self._parts()}
        chosen = [setup for setup in setups if wanted & {setup.name, setup.options.get("target")}]
        if not chosen and len(setups) > 1:
            raise CouldNotCheck("the report is of no configured target. Name one after the report.")
        return chosen or setups

    def replay(self, setup: Setup, known: Sequence[Entry], progress: Progress) -> Examination:
        parts = self._parts()
        parts = [part for part in parts if part["target"] == setup.name] or parts
        as_saved = {"profile": parts[0]["profile"] or "exact"}
        setup = replace(setup, options={**as_saved, **setup.options})
        saved = [pair for part in parts for pair in _saved(part)]
        if sum(step.times for _, case in saved for step in case.before) > MOST_CALLS:
            raise CouldNotCheck(f"{self._path} asks for more than {MOST_CALLS:,} calls")
        with closing(open_target(setup)) as target:
            runner = Runner(target, profile_named(setup.options["profile"]))
            policy = Policy.of(setup.options)
            trial = Trial(Blame(runner, progress, policy.ignore, policy.only), progress)
            return _run(trial, saved, known, progress)


def _run(
    trial: Trial, saved: list[tuple[Cause, Case]], entries: Sequence[Entry], progress: Progress
) -> Examination:
    runner, blame = trial.runner, trial.blame
    examination = Examination("check", "", profile=runner.profile.name)
    # The plain call comes first, to tell a target that will not run from one that fails.
    demand_a_fit(runner.call(Case(runner.profile.plain_messages, ORDINARY_BLOCK)), runner)
    # The baseline's examples run too, or its entries would look stale.
    (known := Known(blame)).replay(entries, progress)
    aimed_at = {cause.requirement for cause, _ in saved}
    for cause, case in saved:
        progress(f"replaying {cause.requirement}")
        call = runner.repeat(case, fresh=True)
        if (case.clock or "later" in (case.setting or "")) and not runner.target.moves_clock:
            examination.not_tried["stable-head"] = ["a moved clock, as an adapter's cannot be"]
        examination.cases += call.answer.declined is None
        broken = trial.take(call)
        own = [v for v in broken if v.requirement == cause.requirement]
        # While the saved fault stands, the others may be its echoes.
        for violation in own or [v for v in broken if v.requirement not in aimed_at]:
            if not blame.accounts_for(violation):
                blame.record(violation)
    examination.findings = [finding.closed() for finding in blame.findings]
    examination.withdrawn = known.withdrawn
    examination.checked = {name: n for name, n in trial.checked.items() if name in aimed_at}
    examination.skipped = dict.fromkeys(spec.REQUIREMENTS, "no saved case put it to the test")
    examination.notes.append(f"Replayed {counted(len(saved), 'saved case')}: not a full check.")
    return examination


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
