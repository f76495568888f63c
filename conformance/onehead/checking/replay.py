"""Runs the cases of an earlier report again. Of the report, only cases and names are trusted."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from onehead.checking.case import PLAIN_BLOCK, Case
from onehead.checking.engine import open_target
from onehead.checking.fault import Fault
from onehead.checking.lab import Lab
from onehead.checking.profiles import profile_named
from onehead.checking.witness import Sign
from onehead.core import spec
from onehead.core.errors import CouldNotCheck
from onehead.core.files import read_json
from onehead.core.model import Cause, Examination, Finding, Json, Progress
from onehead.core.text import counted
from onehead.gate.baseline import Entry
from onehead.gate.config import Config, Options, Setup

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
        profile = profile_named(setup.options.get("profile") or parts[0]["profile"] or "exact")
        saved = [pair for part in parts for pair in _saved(part)]
        # The baseline's witnesses run too, or its entries would look stale.
        saved += [(entry.cause, Case.from_json(entry.witness)) for entry in known]
        if sum(step.times for _, case in saved for step in case.before) > MOST_CALLS:
            raise CouldNotCheck(f"{self._path} asks for more than {MOST_CALLS:,} calls")
        with closing(open_target(setup)) as target:
            return _run(Lab(target, profile), saved, progress)


def _run(lab: Lab, saved: list[tuple[Cause, Case]], progress: Progress) -> Examination:
    examination = Examination("check", "", profile=lab.profile.name)
    aimed_at = {cause.requirement for cause, _ in saved}
    checked: Counter[str] = Counter()
    found: dict[Cause, Finding] = {}
    # The plain call comes first, to tell a target that will not run from one that fails.
    lab.run(Case(lab.profile.plain_messages, PLAIN_BLOCK), fresh=True)
    for cause, case in saved:
        progress(f"replaying {cause.requirement}")
        judgement = lab.run(case, fresh=True)
        if case.setting and case.setting.endswith("later") and not lab.target.moves_clock:
            examination.not_tried["stable-head"] = ["a moved clock, as an adapter's cannot be"]
        checked.update(name for name in judgement.checked if name in aimed_at)
        examination.cases += not judgement.call.reply.refused
        own = [v for v in judgement.violations if v.requirement == cause.requirement]
        # While the saved fault stands, the others may be its echoes.
        others = [v for v in judgement.violations if v.requirement not in aimed_at]
        for violation in own or others:
            key = Cause(violation.requirement, violation.kind, cause.trigger)
            found.setdefault(key, Fault(key, Sign(violation, judgement.call, []), None).finding())
    examination.findings = list(found.values())
    examination.checked = dict(checked)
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
