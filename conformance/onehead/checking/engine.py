"""Checks one function: the cases that every run has, and then those that Hypothesis finds."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from onehead.checking.case import LOADED_LONG_AGO, ORDINARY_BLOCK, Case
from onehead.checking.cases import fixed, times
from onehead.checking.findings.summary import summarise
from onehead.checking.reading.call import Call
from onehead.checking.reading.today import present_in, wait_for_another_second
from onehead.checking.runner import Runner
from onehead.checking.running.check_run import CheckRun, StopEarly
from onehead.checking.running.fit import demand_a_fit
from onehead.checking.targets.base import MORE_HASH_SEEDS, SETTINGS, Target
from onehead.checking.targets.launch import launch_for
from onehead.checking.targets.process import ProcessTarget
from onehead.checking.values import strings
from onehead.checking.violations.known import CONSTANTS, PLAIN_CHATS, Origin
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Examination, Progress
from onehead.core.options import Options
from onehead.gate.baseline import Entry
from onehead.gate.config import Setup

if TYPE_CHECKING:
    from onehead.checking.running.search import Search

_EDITED_BLOCK = "Mind the gap."
"""Used for nothing else, so that a cache which the edit poisons spoils no other case."""
_OTHER_BLOCK = "Reply in French."
_ROUNDS_OF_CONSTANTS = 3
_FEW = 12
_IN_ANY_HEAD = {"system", "developer", "user", "text", "ephemeral", "SYSTEM_INSTRUCTIONS"}


def open_target(setup: Setup) -> ProcessTarget:
    return ProcessTarget(launch_for(setup), setup.options)


def examine(setup: Setup, known: Sequence[Entry], progress: Progress) -> Examination:
    with closing(open_target(setup)) as target:
        return examine_target(target, setup.options, known, progress)


def examine_target(
    target: Target,
    options: Options,
    entries: Sequence[Entry],
    progress: Progress,
    search: "Search | None" = None,
) -> Examination:
    run = CheckRun(target, options, entries, progress)
    run.runner.instance()
    # Hypothesis is imported while the target loads.
    from onehead.checking.running.search import Search

    search = (search or Search()).under(options)
    settings, not_tried, cut_short = _settings(target), [], ""
    first_second = int(time.time())
    try:
        begin(run)
        for setting in settings:
            run.runner.instance(setting)
        _run_fixed_cases(run)
        may_spoil = _run_conversations(run)
        _run_constants(run)
        _run_other_times(run, first_second)
        not_tried = _compare_processes(run, settings + _more_hash_seeds(run.runner))
        if search.examples:
            search.run(run, may_spoil=may_spoil)
    except StopEarly as stop:
        cut_short = str(stop)
    examination = summarise(run, not_tried, cut_short)
    examination.seed = search.seed
    return examination


def begin(run: CheckRun, *, has_saved_cases: bool = False) -> None:
    """Makes sure that the function has the shape that was named, and observes its head."""
    runner = run.runner
    run.progress("loading the target")
    plain, *with_a_lead = runner.introductions()
    first = runner.call(plain)
    demand_a_fit(first, runner, has_a_profile=bool(run.options.profile))
    calls = [first] if first.answer.is_fatal else [first, *map(runner.call, with_a_lead)]
    source = runner.instance().source()  # From here on, the secrets in it are masked.
    if has_saved_cases or any(entry.examples for entry in run.known.entries):
        run.constants.look_out_for(source)
    run.known.try_stored_examples()
    for index, call in enumerate(calls):
        run.take(call, Origin("first calls", index) if index else Origin(PLAIN_CHATS, 0))


def _run_fixed_cases(run: CheckRun) -> None:
    runner, profile = run.runner, run.runner.profile
    for family, cases in fixed.families(profile).items():
        run.put_family(family, _usable(cases, runner))
    run.put_family(
        "incomplete histories",
        (Case(m, ORDINARY_BLOCK, is_broken=True) for m in profile.incomplete()),
    )
    samples = range(runner.target.facts.get("samples", 0))
    cases = (Case([], block, sample=n) for n in samples for block in (ORDINARY_BLOCK, None))
    run.put_family("samples", _usable(cases, runner))
    blocks = (ORDINARY_BLOCK, _OTHER_BLOCK, runner.contract.observed.own_block)
    heads = [first.front[0] for block in blocks if (first := runner.firsts.get((block,)))]
    heads = [
        head for head in heads if not runner.target.secrets.are_in(head)
    ]  # Saved cases stay unmasked.
    if not (runner.contract.returns or runner.contract.inline):
        run.put_family("its own heads fed back", _usable(fixed.fed_back(profile, heads), runner))


def _usable(cases: Iterable[Case], runner: Runner) -> Iterator[Case]:
    """Without a block, one call for each history is enough."""
    return (case for case in cases if runner.contract.takes_block or case.block == ORDINARY_BLOCK)


def _run_conversations(run: CheckRun) -> bool:
    """Returns whether a caller's edits of a result are harmless, and so may be made later too."""
    from onehead.checking.running.machine import Agent

    case = Case(run.runner.profile.plain_messages, _EDITED_BLOCK)
    first, _, last = (
        run.put(each, Origin("an edited result"))
        for each in (case, replace(case, spoil=True), case)
    )
    is_harmless = not (first and last) or first.front == last.front
    if not (is_harmless or run.runner.contract.takes_block):
        run.runner.refresh()  # Its one head is poisoned.
    steps = count()

    def put(step: Case) -> None:
        run.put(step, Origin("a conversation", next(steps)))

    Agent(run.runner.profile, put, 1, may_spoil=is_harmless).tour()
    return is_harmless


def _run_constants(run: CheckRun) -> None:
    for _ in range(_ROUNDS_OF_CONSTANTS):
        # New cases may reach more code, which has constants of its own.
        source = run.runner.instance().source()
        texts = [
            *source.get("strings", ()),
            *sorted(run.runner.contract.own_texts),
        ]  # As the user's, too.
        if not (cases := run.constants.new_cases(source | {"strings": texts})):
            break
        for case in _usable(cases, run.runner):
            run.put(case, CONSTANTS)


def _run_other_times(run: CheckRun, first_second: int) -> None:
    profile = run.runner.profile
    for case in times.overlapping(profile) if run.awaited else ():
        run.put(case, Origin("calls that overlap"))
    if not run.runner.target.moves_clock:
        wait_for_another_second(first_second)
    edited = sorted(run.with_stand_ins, key=lambda case: len(case.messages))[:_FEW]
    again = [replace(case, conversation=None, spoil=False, clock=times.START) for case in edited]
    for case in (
        *times.at_other_times(times.for_other_times(run.clock_readers, profile)),
        *again,
    ):
        run.put(case, Origin("other times"))


def _settings(target: Target) -> list[str]:
    if target.input_only:
        return []
    return [LOADED_LONG_AGO, "other-zone"] if target.moves_clock else ["other-zone"]


def _more_hash_seeds(runner: Runner) -> list[str]:
    """A set of two has its other order in half of all processes. Each seed costs an import."""
    target, source = runner.target, runner.instance().source()
    if not _settings(target) or not source.get("has_sets", target.language == "other"):
        return []
    plain = [first for first in runner.firsts.values() if not first.systems][:_FEW]
    return list(MORE_HASH_SEEDS) if any(map(_says_more_than_its_block, plain)) else []


def _says_more_than_its_block(first: Call) -> bool:
    """Whether the head has words that could come in another order."""
    texts = (text.replace(first.case.block or "", "") for text in strings(first.front))
    return len(set(re.findall(r"\w+", " ".join(texts))) - _IN_ANY_HEAD) > 1


def _compare_processes(run: CheckRun, settings: list[str]) -> list[str]:
    """Returns what could not be tried."""
    runner, origin, not_tried = run.runner, Origin("other processes"), []
    run.put(Case(runner.profile.plain_messages, ORDINARY_BLOCK), origin)
    # A block that came back wrong goes first, since a cache may have given it another's head.
    groups = [p for p in run.tally.groups.values() if p.best.requirement == "verbatim-block"]
    firsts = [first.case for first in runner.firsts.values()]
    with_leads = [first.case for first in runner.firsts.values() if first.systems]
    cases = [*(group.best.call.case for group in groups), *firsts[:_FEW], *with_leads[:_FEW]]
    cases += sorted(run.with_stand_ins, key=lambda case: len(case.messages))[:_FEW]
    cases += times.for_other_times(run.clock_readers, runner.profile)
    for number, setting in enumerate(settings):
        for ahead in settings[number : number + 2]:
            runner.instance(ahead)
        try:
            for case in cases:
                run.put(
                    Case(case.messages, case.block, setting=setting, sample=case.sample), origin
                )
        except CouldNotCheck as error:
            cause = str(error).partition("\n")[0]
            not_tried.append(f"a second process {SETTINGS[setting].words}: {cause}")
            if setting == LOADED_LONG_AGO:
                not_tried[-1] += "; its head was searched for today's date instead"
                _search_for_today(run, origin)
        runner.instance(setting).close()
    return not_tried


def _search_for_today(run: CheckRun, origin: Origin) -> None:
    """Calls are made on another day, so today's date in a head is from the import."""
    run.runner.target.loads_in_the_past = False
    for first in run.runner.firsts.values():
        first.today = None if first.systems else present_in(first.front, first.case.block or "")
        if first.today:
            run.take(first, origin)
            break
