"""Checks one function, and says what was seen."""

from collections.abc import Sequence
from contextlib import closing

from onehead.checking.cases.drawing import drawing
from onehead.checking.diagnosis import Diagnosis
from onehead.checking.lab import Lab
from onehead.checking.plan import Plan
from onehead.checking.profiles import profile_named
from onehead.checking.session import Session
from onehead.checking.targets.base import Target
from onehead.checking.targets.launch import launch_for
from onehead.checking.targets.process import DEFAULT_TIMEOUT, ProcessTarget
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Examination, Progress
from onehead.core.text import counted
from onehead.gate.baseline import Entry
from onehead.gate.config import Options, Setup

DEFAULT_EXAMPLES = 100
_POLICIES = {
    "stacks": "keeps it and adds the head",
    "merges": "merges the block into it",
    "replaces": "replaces it with the head",
    "skips": "drops or alters the block",
}
_LEFT_OUT = {"no-mutation": "input", "fresh-list": "same_list"}
_OF_THE_HEAD = ("stable-head", "verbatim-block", "head-shape", "head-survives")


def open_target(setup: Setup) -> ProcessTarget:
    return ProcessTarget(launch_for(setup), setup.options.get("timeout", DEFAULT_TIMEOUT))


def examine(setup: Setup, known: Sequence[Entry], progress: Progress) -> Examination:
    with closing(open_target(setup)) as target:
        return examine_target(target, setup.options, known, progress)


def examine_target(
    target: Target, options: Options, known: Sequence[Entry], progress: Progress
) -> Examination:
    profile = profile_named(options.get("profile", "exact"))
    seed = options.get("seed", 0)
    diagnosis = Diagnosis(Lab(target, profile), progress)
    session = Session(target, profile, diagnosis, progress)
    plan = Plan(session, target, profile)
    with drawing(profile.name, seed, options.get("examples", DEFAULT_EXAMPLES)) as wait_for_draws:
        plan.begin()
        diagnosis.replay(known)
        plan.carry_out(wait_for_draws)
    if not session.cases:
        raise CouldNotCheck(f"to_native refused every case. The first:\n{session.refusals[0]}")
    diagnosis.add_all(session.signs)
    examination = Examination("check", "", session.cases, profile=profile.name, seed=seed)
    examination.checked = dict(session.checked)
    examination.findings = [fault.finding() for fault in diagnosis.faults]
    for name in diagnosis.withheld - {
        finding.cause.requirement for finding in examination.findings
    }:
        examination.checked[name] = 0
    examination.mended = diagnosis.mended
    examination.details = {"source": target.source, "set_aside": len(session.refusals)}
    examination.not_tried["stable-head"] = plan.not_tried
    _say_why_skipped(examination, session)
    _add_notes(examination, session, diagnosis)
    return examination


def _say_why_skipped(examination: Examination, session: Session) -> None:
    answered = session.checked["no-append"] > 0
    for name, key in _LEFT_OUT.items():
        if answered:
            examination.skipped[name] = f'not tried: the adapter leaves out "{key}"'
    for name in _OF_THE_HEAD:
        had_heads = bool(session.judge.sightings)
        examination.skipped[name] = (
            "not judged: an earlier requirement takes the blame for the wrong head"
            if had_heads and name != "head-survives"
            else "never exercised: there was no single head to judge"
        )


def _add_notes(examination: Examination, session: Session, diagnosis: Diagnosis) -> None:
    policies = [name for name, _ in session.policies.most_common() if name in _POLICIES]
    if policies:
        examination.details["leading_system_message"] = policies
        ways = "; or it ".join(f"{_POLICIES[name]} ({name})" for name in policies)
        examination.notes.append(f"Given a leading system message, the function {ways}.")
    if refused := session.refusals:
        lines = refused[0].rpartition("(most recent call last):")[2].splitlines()
        raised = next((line for line in lines if line[:1].strip()), "")
        examination.notes.append(
            f"{counted(len(refused), 'case')} set aside, which to_native refused. "
            f"The first: {raised[:200]}"
        )
    if session.avoided:
        why = (
            "after repeated hangs or crashes"
            if diagnosis.gave_up
            else "as their like hang or crash"
        )
        examination.notes.append(f"{counted(session.avoided, 'case')} not run, {why}.")
    if restarts := sum(instance.restarts for instance in session.instances.values()):
        examination.warnings.append(
            f"the target hung or crashed on {counted(restarts, 'call')}, but not when restarted"
        )
