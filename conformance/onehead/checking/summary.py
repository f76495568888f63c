"""Says what a check saw, and what it did not."""

import os
from itertools import groupby

from onehead.checking.call import Call
from onehead.checking.case import ORDINARY_BLOCK, PLAIN_BLOCK
from onehead.checking.finding import OpenFinding
from onehead.checking.known import Known
from onehead.checking.trial import Trial
from onehead.checking.trigger import trigger_of
from onehead.checking.violation import other_profile_for
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Examination
from onehead.core.text import counted

_POLICIES = {
    "stacks": "keeps it and adds the head",
    "merges": "merges the block into it",
    "replaces": "replaces it with the head",
    "skips": "drops or alters the block",
}
_LEFT_OUT = {"no-mutation": "input", "fresh-list": "same_list"}
_OF_THE_HEAD = ("one-head", "stable-head", "verbatim-block", "head-shape", "head-survives")
_MOST_NAMED = 12


def summarise(trial: Trial, known: Known, not_tried: list[str]) -> Examination:
    target, blame = trial.runner.target, trial.blame
    if target.input_only and not trial.returned:
        raise CouldNotCheck(
            f"every call raised, so there is no verdict. The first:\n{trial.first_error}"
        )
    examination = Examination("check", "", trial.cases, profile=trial.runner.profile.name)
    examination.checked = dict(trial.checked)
    seen = [f for f in blame.findings if f.count or f.examples[0].repeats]
    examination.findings = [finding.closed() for finding in seen]
    examination.withdrawn = known.withdrawn
    examination.details = {"source": target.facts.get("source", {})}
    examination.not_tried["stable-head"] = _not_tried(trial) + not_tried
    _say_why_skipped(examination, trial)
    _note_policies(examination, trial)
    _note_set_aside(examination, trial)
    _note_unreached(examination, trial)
    _note_trouble(examination, trial)
    examination.notes += known.notes
    if seen and not any(finding.known for finding in seen):
        odd_input = not all(_fails_on_plain_input(finding.violation.call) for finding in seen)
        examination.next_steps = [
            *_profile_to_name(seen),
            *_next_steps(target.language, odd_input=odd_input),
        ]
    return examination


def _not_tried(trial: Trial) -> list[str]:
    target, parts = trial.runner.target, []
    instead = "its head was searched for today's date instead"
    if not target.has_processes:
        what = "another process, hash seed, time zone or clock"
        parts.append(f"{what}, as the function ran in this process; {instead}")
    elif not target.moves_clock:
        parts.append(f"a moved clock, as an adapter's cannot be moved; {instead}")
    if not trial.spoiled:
        parts.append('an edited result, as the adapter did not answer "spoiled"')
    return parts


def _say_why_skipped(examination: Examination, trial: Trial) -> None:
    skipped, target = examination.skipped, trial.runner.target
    if trial.checked["no-append"] or target.input_only:
        skipped |= {
            name: f'not tried: the adapter leaves out "{key}"' for name, key in _LEFT_OUT.items()
        }
    why = "never exercised: there was no single head to judge"
    if not target.takes_block and not trial.checked["head-shape"]:
        why = "never exercised: the function adds no instructions"
    elif trial.runner.first_heads:
        why = "not judged: an earlier requirement takes the blame for the wrong head"
    skipped |= dict.fromkeys(_OF_THE_HEAD, why)
    if not target.takes_block:
        skipped |= dict.fromkeys(
            ("blank-passthrough", "verbatim-block"), "the function takes no block"
        )
    elif trial.set_aside.cases:
        skipped["blank-passthrough"] = "never exercised: blank blocks were set aside"
    broken = {finding.cause.requirement for finding in examination.findings}
    for name, culprit in trial.blame.withheld.items():
        if name not in broken:
            examination.checked[name] = 0
            skipped[name] = f"not judged: the fault under {culprit} breaks this too"


def _note_policies(examination: Examination, trial: Trial) -> None:
    if policies := [name for name, _ in trial.policies.most_common() if name in _POLICIES]:
        examination.details["leading_system_message"] = policies
        ways = "; or it ".join(f"{_POLICIES[name]} ({name})" for name in policies)
        examination.notes.append(f"Given a leading system message, the function {ways}.")


def _note_set_aside(examination: Examination, trial: Trial) -> None:
    aside = trial.set_aside
    examination.details["set_aside"] = len(aside.cases)
    if aside.cases:
        examination.details["set_aside_kinds"] = kinds = aside.kinds()
        never = f" Never judged: {_some(kinds)}." if kinds else ""
        examination.notes.append(
            f"{counted(len(aside.cases), 'case')} set aside. "
            f"The first: {aside.first_reason}.{never}"
        )


def _note_unreached(examination: Examination, trial: Trial) -> None:
    source = trial.runner.instance().source()
    if "unreached" not in source:
        return
    lines = [{"file": _shortened(row["file"]), "line": row["line"]} for row in source["unreached"]]
    examination.details["unreached"] = lines
    if lines:
        places = [
            f"{os.path.basename(file)}:{', '.join(str(row['line']) for row in rows)}"
            for file, rows in groupby(lines[: 3 * _MOST_NAMED], key=lambda row: str(row["file"]))
        ]
        examination.notes.append(
            f"No case reached {'; '.join(places)}{', …' * (len(lines) > 3 * _MOST_NAMED)}. "
            "The verdict says nothing about what happens there."
        )


def _note_trouble(examination: Examination, trial: Trial) -> None:
    if trial.avoided:
        examination.notes.append(
            f"{counted(trial.avoided, 'case')} not run, as their like hang or crash."
        )
    if restarts := trial.runner.instance().restarts:
        examination.warnings.append(
            f"the target hung or crashed on {counted(restarts, 'call')}, but not when restarted"
        )
    for example in trial.blame.beyond_format_1[:1]:
        examination.notes.append(
            f"The baseline's entry for {example.violation.requirement} is from onehead 0.1, and is "
            f"taken to cover the same fault here too: {example.trigger}. Run --update-baseline, "
            "so that it hides no new one."
        )
    if by_chance := trial.blame.by_chance:
        first = min(by_chance, key=lambda violation: len(str(violation.call.case.messages)))
        trigger = trigger_of(first.call, trial.blame.traits_of(first))
        examination.notes.append(
            f"{counted(len(by_chance), 'generated case')} broke {first.requirement} in a way that "
            f"the baseline does not list: {first.message} ({trigger}). That counts as known, so "
            "that a seed cannot turn the gate red. --update-baseline adds it."
        )


def _profile_to_name(findings: list[OpenFinding]) -> list[str]:
    """The commonest first run is one without --profile."""
    calls = [f.violation.call for f in findings if f.cause.requirement == "head-shape"]
    if calls and calls[0].profile.name == "exact" and (other := other_profile_for(calls[0])):
        return [
            f"Unless this is a port of onehead's reference, run again with --profile {other}. "
            "The profile exact asks for the reference's very bytes."
        ]
    return []


def _fails_on_plain_input(call: Call) -> bool:
    is_plain_block = call.case.block in (PLAIN_BLOCK, ORDINARY_BLOCK) or not call.takes_block
    return is_plain_block and call.case.messages == call.profile.plain_messages


def _next_steps(language: str, *, odd_input: bool) -> list[str]:
    """Plain input cannot be declared invalid."""
    invalid = {
        "python": "have this return false for it, beside the function:\n"
        "def accepts(messages, block): ...",
        "node": "have this return false for it, beside the function:\n"
        "export const accepts = (messages, block) => ...",
        "other": 'have the adapter answer it with:\n{"id": 7, "declined": "why"}',
    }[language]
    return [
        "Fix the function. `onehead explain ID` gives each rule's reason and usual fix.",
        *[f"Or, if your code can never be given such input, {invalid}"] * odd_input,
        "Or accept today's failures, so that only new ones fail: run again with --update-baseline "
        "(in pytest, --onehead-update-baseline), and commit the file that it writes.",
    ]


def _shortened(path: str) -> str:
    inside = os.path.relpath(path) if os.path.isabs(path) else path
    return (path if inside.startswith("..") else inside).replace(os.sep, "/")


def _some(names: list[str]) -> str:
    more = f", and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
