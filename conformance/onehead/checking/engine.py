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
from onehead.checking.findings.known import CONSTANTS, INCOMPLETE, PLAIN_CHATS, Origin
from onehead.checking.findings.summary import summarise
from onehead.checking.reading.call import Call
from onehead.checking.running.fit import demand_a_fit
from onehead.checking.running.runner import Runner
from onehead.checking.running.today import present_in, wait_for_another_second
from onehead.checking.running.trial import Enough, Trial
from onehead.checking.targets.base import MORE_HASH_SEEDS, SETTINGS, Target
from onehead.checking.targets.launch import launch_for
from onehead.checking.targets.process import ProcessTarget
from onehead.checking.values import strings
from onehead.core.errors import CouldNotCheck
from onehead.core.masking import mask_json
from onehead.core.model import Examination, Progress
from onehead.gate.baseline import Entry
from onehead.gate.config import Options, Setup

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
    trial = Trial(target, options, entries, progress)
    trial.runner.instance()
    # Hypothesis is imported while the target loads.
    from onehead.checking.running.search import Search

    search = search or Search(options.get("seed", 0), options.get("examples", Search.examples))
    settings, not_tried, cut_short = _settings(target), [], ""
    first_second = int(time.time())
    try:
        begin(trial)
        for setting in settings:
            trial.runner.instance(setting)
        _run_fixed_cases(trial)
        may_spoil = _run_conversations(trial)
        _run_constants(trial)
        _run_other_times(trial, first_second)
        not_tried = _compare_processes(trial, settings + _more_hash_seeds(trial.runner))
        if search.examples:
            search.run(trial, may_spoil=may_spoil)
    except Enough as enough:
        cut_short = str(enough)
    examination = summarise(trial, not_tried, cut_short)
    examination.seed = search.seed
    return examination


def begin(trial: Trial, *, has_saved_cases: bool = False) -> None:
    """Makes sure that the function has the shape that was named, and learns its habits."""
    runner = trial.runner
    trial.progress("loading the target")
    plain, *with_a_lead = runner.introductions()
    first = runner.call(plain)
    demand_a_fit(first, runner, has_a_profile=bool(trial.options.get("profile")))
    calls = [first] if first.answer.is_fatal else [first, *map(runner.call, with_a_lead)]
    source = runner.instance().source()  # From here on, the secrets in it are masked.
    if has_saved_cases or any(entry.examples for entry in trial.known.entries):
        trial.constants.look_out_for(source)
    trial.known.try_stored_examples()
    for index, call in enumerate(calls):
        trial.take(call, Origin("first calls", index) if index else Origin(PLAIN_CHATS, 0))


def _run_fixed_cases(trial: Trial) -> None:
    runner, profile = trial.runner, trial.runner.profile
    for family, cases in fixed.families(profile).items():
        trial.run(family, _usable(cases, runner))
    trial.run(INCOMPLETE, (Case(messages, ORDINARY_BLOCK) for messages in profile.incomplete()))
    samples = range(runner.target.facts.get("samples", 0))
    cases = (Case([], block, sample=n) for n in samples for block in (ORDINARY_BLOCK, None))
    trial.run("samples", _usable(cases, runner))
    blocks = (ORDINARY_BLOCK, _OTHER_BLOCK, runner.terms.habits.own_block)
    heads = [first.front[0] for block in blocks if (first := runner.firsts.get((block,)))]
    heads = [head for head in heads if mask_json(head) == head]  # A saved case is never masked.
    if not (runner.terms.returns or runner.terms.inline):
        trial.run("its own heads fed back", _usable(fixed.fed_back(profile, heads), runner))


def _usable(cases: Iterable[Case], runner: Runner) -> Iterator[Case]:
    """Without a block, one call for each history is enough."""
    return (case for case in cases if runner.terms.takes_block or case.block == ORDINARY_BLOCK)


def _run_conversations(trial: Trial) -> bool:
    """Returns whether a caller's edits of a result are harmless, and so may be made later too."""
    from onehead.checking.running.machine import Agent

    case = Case(trial.runner.profile.plain_messages, _EDITED_BLOCK)
    first, _, last = (
        trial.put(each, Origin("an edited result"))
        for each in (case, replace(case, spoil=True), case)
    )
    is_harmless = not (first and last) or first.front == last.front
    if not (is_harmless or trial.runner.terms.takes_block):
        trial.runner.refresh()  # Its one head is poisoned.
    steps = count()

    def put(step: Case) -> None:
        trial.put(step, Origin("a conversation", next(steps)))

    Agent(trial.runner.profile, put, 1, may_spoil=is_harmless).tour()
    return is_harmless


def _run_constants(trial: Trial) -> None:
    for _ in range(_ROUNDS_OF_CONSTANTS):
        # New cases may reach more code, which has constants of its own.
        if not (cases := trial.constants.new_cases(trial.runner.instance().source())):
            break
        for case in _usable(cases, trial.runner):
            trial.put(case, CONSTANTS)


def _run_other_times(trial: Trial, first_second: int) -> None:
    profile = trial.runner.profile
    for case in times.overlapping(profile) if trial.awaited else ():
        trial.put(case, Origin("calls that overlap"))
    if not trial.runner.target.moves_clock:
        wait_for_another_second(first_second)
    edited = sorted(trial.with_stand_ins, key=lambda case: len(case.messages))[:_FEW]
    again = [replace(case, conversation=None, spoil=False, clock=times.START) for case in edited]
    for case in (
        *times.at_other_times(times.for_other_times(trial.clock_readers, profile)),
        *again,
    ):
        trial.put(case, Origin("other times"))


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


def _compare_processes(trial: Trial, settings: list[str]) -> list[str]:
    """Returns what could not be tried."""
    runner, origin, not_tried = trial.runner, Origin("other processes"), []
    trial.put(Case(runner.profile.plain_messages, ORDINARY_BLOCK), origin)
    # A block that came back wrong goes first, since a cache may have given it another's head.
    piles = [p for p in trial.tally.piles.values() if p.best.requirement == "verbatim-block"]
    firsts = [first.case for first in runner.firsts.values()]
    with_leads = [first.case for first in runner.firsts.values() if first.systems]
    cases = [*(pile.best.call.case for pile in piles), *firsts[:_FEW], *with_leads[:_FEW]]
    cases += times.for_other_times(trial.clock_readers, runner.profile)
    for number, setting in enumerate(settings):
        for ahead in settings[number : number + 2]:
            runner.instance(ahead)
        try:
            for case in cases:
                trial.put(
                    Case(case.messages, case.block, setting=setting, sample=case.sample), origin
                )
        except CouldNotCheck as error:
            cause = str(error).partition("\n")[0]
            not_tried.append(f"a second process {SETTINGS[setting].words}: {cause}")
            if setting == LOADED_LONG_AGO:
                not_tried[-1] += "; its head was searched for today's date instead"
                _search_for_today(trial, origin)
        runner.instance(setting).close()
    return not_tried


def _search_for_today(trial: Trial, origin: Origin) -> None:
    """Calls are made on another day, so today's date in a head is from the import."""
    trial.runner.target.loads_in_the_past = False
    for first in trial.runner.firsts.values():
        first.today = None if first.systems else present_in(first.front, first.case.block or "")
        if first.today:
            trial.take(first, origin)
            break
