"""Says what a check saw, and what it did not."""

import os
from itertools import groupby

from onehead.checking.case import ORDINARY_BLOCK, PLAIN_BLOCK
from onehead.checking.findings.advice import Offer, advised
from onehead.checking.findings.reporting import findings
from onehead.checking.reading.call import Call
from onehead.checking.running.check_run import CheckRun
from onehead.checking.targets.base import FOR_MORE_TIME
from onehead.checking.violations.echoes import matches
from onehead.checking.violations.known import ANY, indexes_in
from onehead.checking.violations.violation import Violation
from onehead.core.files import relative
from onehead.core.model import Examination
from onehead.core.text import counted, first_few, visible
from onehead.gate.baseline import Entry

_LEFT_OUT = {"no-mutation": "input", "fresh-list": "same_list"}
_OF_THE_HEAD = ("stable-head", "verbatim-block", "head-shape", "head-survives")
_MOST_NAMED = 12
_TO_DECLINE = {
    "python": "have this return false for it, beside the function:\n"
    "def accepts(messages, block): ...",
    "node": "have this return false for it, beside the function:\n"
    "export const accepts = (messages, block) => ...",
    "other": 'have the adapter answer it with:\n{"id": 7, "declined": "why"}',
}


def summarise(run: CheckRun, not_tried: list[str], cut_short: str = "") -> Examination:
    """`cut_short` says why the run ended early, if it did."""
    examination = Examination("check", "", run.cases, profile=run.runner.profile.name)
    examination.checked = dict(run.checked)
    examination.details = {"source": run.runner.target.facts.get("source", {})}
    examination.not_tried["stable-head"] = _not_tried(run) + not_tried
    if not cut_short:
        _note_unreached(examination, run)
    found = list(findings(run))
    examination.findings, examination.offered = advised(found, run.tally.failing)
    _say_why_skipped(examination, run)
    _note_limits(examination, run)
    _note_the_baseline(
        examination, run, is_whole=not (cut_short or run.stopped or run.tally.failing)
    )
    _withhold_a_pass(examination, run, cut_short)
    if news := [violation for finding, violation in found if not finding.known]:
        examination.next_steps = _next_steps(news, run, examination.offered)
    return run.runner.target.secrets.hidden_in(examination)


def _withhold_a_pass(examination: Examination, run: CheckRun, cut_short: str) -> None:
    """A run that did not look everywhere can fail. It cannot pass, or write a baseline."""
    ended = cut_short and f"the run ended early, since {cut_short}"
    doubts = list(filter(None, [run.stopped, ended or run.set_aside.doubt()]))
    if run.is_updating:
        refused = (group.unacceptable for group in run.tally.groups.values() if group.unacceptable)
        doubts[:0] = [
            f"{violation.without(run.runner.target.secrets).message}. A baseline never accepts a "
            "hang, a crash, or an error on a plain chat, so nothing was written."
            for violation in list(refused)[:1]
        ]
    if run.tally.failing and not run.is_updating:
        examination.notes += [
            f"{doubt[0].upper()}{doubt[1:]}".partition("\n")[0] for doubt in doubts
        ]
    else:
        examination.errors += doubts[:1]


def _not_tried(run: CheckRun) -> list[str]:
    target, parts = run.runner.target, []
    instead = "its head was searched for today's date instead"
    if not target.moves_clock:
        parts.append(f"a moved clock, as an adapter's cannot be moved; {instead}")
    if not run.spoiled and target.language == "other":
        parts.append('an edited result, as the adapter did not answer "spoiled"')
    return parts


def _say_why_skipped(examination: Examination, run: CheckRun) -> None:
    skipped, contract = examination.skipped, run.runner.contract
    if run.runner.target.language == "other":
        skipped |= {
            name: f'not tried: the adapter leaves out "{key}"' for name, key in _LEFT_OUT.items()
        }
    skipped |= dict.fromkeys(_OF_THE_HEAD, "never exercised: there was no head to judge")
    if not contract.takes_block:
        no_block = ("blank-passthrough", "verbatim-block")
        skipped |= dict.fromkeys(no_block, "the function takes no block")
    elif run.set_aside.cases:
        skipped["blank-passthrough"] = "never exercised: blank blocks were set aside"
    reported = {finding.cause.requirement for finding in examination.findings}
    for rule in {g.best.requirement for g in run.tally.failing if g.is_clear} - reported:
        examination.checked[rule] = 0
        skipped[rule] = "not judged: a fault that is reported breaks this too"


def _note_limits(examination: Examination, run: CheckRun) -> None:
    """What narrows the verdict is said in its last line too."""
    aside, names, limits = run.set_aside, run.runner.contract.allowances, []
    examination.details |= {"set_aside": len(aside.cases), "raised": aside.raised}
    contract = run.runner.contract
    texts = [counted(len(contract.own_texts), "text")] if contract.own_texts else []
    if names:
        examination.details["allowed"] = list(names)
    if names or texts:
        limits.append(f"allowed: {', '.join([*names, *texts])}")
    if contract.declined:
        limits.append(f"declined: {', '.join(contract.declined)}")
    # A call that fails cannot show that it needs one.
    if (unused := [name for name in names if name in run.unused]) and not run.tally.failing:
        examination.notes.append(f"No case needed --allow {' or '.join(unused)}.")
    if aside.cases:
        examination.details["set_aside_kinds"] = kinds = aside.kinds()
        never = f" Never judged: {first_few(kinds, _MOST_NAMED)}." if kinds else ""
        limits.append(f"{counted(len(aside.cases), 'case')} set aside")
        examination.notes.append(f"{limits[-1]}. The first: {aside.first_reason}.{never}")
    if reasons := aside.kept_from_a_store:
        examination.details["set_aside"] += len(reasons)
        limits.append(f"{counted(len(reasons), 'case')} with constants set aside")
        examination.notes.append(
            f"{limits[-1]}, so that none reaches a store: {visible(reasons[0])}. To have them "
            "judged, stub the store in your glue."
        )
    if aside.raised:
        limits.append(f"{counted(aside.raised, 'call')} raised")
    if (aside.cases or aside.raised) and not aside.judged_a_tool_step():
        limits.append("no tool step was judged")
    examination.caveat = "; ".join(limits)
    if restarts := run.runner.instance().restarts:
        examination.warnings.append(
            f"the target hung or crashed on {counted(restarts, 'call')}, but not when restarted. "
            f"{FOR_MORE_TIME}"
        )


def _note_the_baseline(examination: Examination, run: CheckRun, *, is_whole: bool) -> None:
    """Beside a new failure, an entry that is not met may have changed, and not been mended."""
    is_whole = is_whole and not run.set_aside.kept_from_a_store
    for entry in run.known.entries:
        groups = [g for g in run.tally.groups.values() if matches(g.best.name, entry.covers)]
        # An entry with no cases was found by generation, which another seed need not repeat.
        is_met = groups or entry in run.known.confirmed or _may_be_chance(entry, run)
        if is_met or entry.is_provisional or not entry.cases or not is_whole:
            examination.upheld.add(entry.cause)
        is_listed = groups and isinstance(entry.cases, dict) and not entry.is_migrated
        listed = entry.cases.items() if is_listed else ()
        seen = {(f, n) for g in groups for f, indexes in g.families.items() for n in indexes}
        mended = {(f, n) for f, ranges in listed for n in indexes_in(ranges)} - seen
        if mended and is_whole:
            examination.notes.append(
                f"The baseline lists {counted(len(mended), 'case')} under "
                f"{'/'.join(entry.cause[:2])} that no longer fail. Run --update-baseline, or it "
                "would hide their return."
            )
    if any(entry.is_migrated for entry in run.known.entries):
        examination.notes.append(
            "The baseline is in an older format, which excuses more than it needs to. Run "
            "--update-baseline once. Your reasons are kept."
        )


def _may_be_chance(entry: Entry, run: CheckRun) -> bool:
    """A fault with no list of cases need not show all its sides in every run."""
    names = [group.best.name for group in run.tally.groups.values()]
    rule, kind, _ = entry.cause
    return entry.cases == ANY and any(rule == name[0] or kind == name[1] for name in names)


def _note_unreached(examination: Examination, run: CheckRun) -> None:
    source = run.runner.instance().source()
    if "unreached" not in source:
        return
    lines = [{"file": _shortened(row["file"]), "line": row["line"]} for row in source["unreached"]]
    examination.details["unreached"] = lines
    if lines:
        places = [
            f"{os.path.basename(file)}:{first_few([str(row['line']) for row in rows], _MOST_NAMED)}"
            for file, rows in groupby(lines, key=lambda row: str(row["file"]))
        ]
        examination.notes.append(
            f"No case reached {first_few(places, _MOST_NAMED, '; ')}. "
            "The verdict says nothing about what happens there."
        )


def _next_steps(news: list[Violation], run: CheckRun, offered: Offer) -> list[str]:
    steps = ["Fix the function. `onehead explain ID` gives each rule's reason and usual fix."]
    if "decline" not in offered and not all(v.allowance or _is_plain(v.call) for v in news):
        how = _TO_DECLINE[run.runner.target.language]
        steps.append(f"Or, if your code can never be given such input, {how}")
    return [
        *steps,
        "Or accept today's failures, so that only new ones fail: run again with --update-baseline "
        "(in pytest, --onehead-update-baseline), and commit the file that it writes.",
    ]


def _is_plain(call: Call) -> bool:
    """Plain input cannot be declared invalid."""
    is_plain_block = (
        call.case.block in (PLAIN_BLOCK, ORDINARY_BLOCK) or not call.contract.takes_block
    )
    return is_plain_block and call.case.messages == call.contract.profile.plain_messages


def _shortened(path: str) -> str:
    inside = relative(path) if os.path.isabs(path) else path
    return (path if inside.startswith("..") else inside).replace(os.sep, "/")
