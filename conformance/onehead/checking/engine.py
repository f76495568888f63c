"""Checks one function: the cases that every run has, and then those that Hypothesis finds."""

import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from onehead.checking.blame import Blame
from onehead.checking.case import ORDINARY_BLOCK, PLAIN_BLOCK, Case
from onehead.checking.cases import fixed, times
from onehead.checking.cases.constants import Constants
from onehead.checking.fit import demand_a_fit
from onehead.checking.known import Known
from onehead.checking.profiles import profile_named
from onehead.checking.runner import Runner
from onehead.checking.summary import summarise
from onehead.checking.targets.base import MORE_HASH_SEEDS, SETTINGS, Target
from onehead.checking.targets.launch import launch_for
from onehead.checking.targets.process import ProcessTarget
from onehead.checking.today import wait_for_another_second
from onehead.checking.trial import Trial
from onehead.checking.values import text_of
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Examination, Json, Progress
from onehead.gate.baseline import Entry
from onehead.gate.config import Options, Setup
from onehead.gate.decision import Policy

if TYPE_CHECKING:
    from onehead.checking.search import Search

_EDITED_BLOCK = "Mind the gap."
"""Used for nothing else, so that a cache which the edit poisons spoils no other case."""
_OTHER_BLOCK = "Reply in French."
_ROUNDS_OF_CONSTANTS = 3
_FEW = 12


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
    runner = Runner(target, profile_named(options.get("profile", "exact")))
    runner.instance()
    # Hypothesis is imported while the target loads, and its other processes load after that.
    from onehead.checking.machine import Agent
    from onehead.checking.search import Search

    settings = _settings(target)
    for setting in settings:
        runner.instance(setting)
    search = search or Search(options.get("seed", 0), options.get("examples", Search.examples))
    policy = Policy.of(options)
    trial = Trial(Blame(runner, progress, policy.ignore, policy.only), progress)
    first_second = int(time.time())
    _begin(trial)
    known = Known(trial.blame)
    known.replay(entries, progress)
    _run_fixed_cases(trial)
    constants = Constants(runner.profile)
    for _ in range(_ROUNDS_OF_CONSTANTS):
        # New cases may reach more code, which has constants of its own.
        source = runner.instance().source()
        if not (cases := constants.new_cases(source)):
            break
        trial.run("the target's constants", _usable(cases, target))
    may_spoil = _edit_a_result(trial)
    trial.stage = "conversations"
    Agent(runner.profile, trial.put, 1, may_spoil=may_spoil).tour()
    if trial.awaited:
        trial.run("overlapping calls", times.overlapping(runner.profile))
    trial.run("other times", times.at_other_times(trial.clock_readers, runner.profile))
    if not target.moves_clock:
        wait_for_another_second(first_second)
    not_tried = _compare_processes(trial, settings + _more_hash_seeds(runner, source))
    trial.set_aside.demand_plain_chats()
    trial.settle()
    if search.examples:
        search.run(trial, constants, may_spoil=may_spoil)
    examination = summarise(trial, known, not_tried)
    examination.seed = search.seed
    return examination


def _settings(target: Target) -> list[str]:
    if not target.has_processes or target.input_only:
        return []
    return ["over-a-year-later", "other-zone"] if target.moves_clock else ["other-zone"]


def _begin(trial: Trial) -> None:
    trial.stage = "loading the target"
    first = trial.call(Case(trial.runner.profile.plain_messages, ORDINARY_BLOCK))
    demand_a_fit(first, trial.runner)
    trial.take(first)
    trial.put(Case(trial.runner.profile.plain_messages, PLAIN_BLOCK))


def _run_fixed_cases(trial: Trial) -> None:
    profile, target = trial.runner.profile, trial.runner.target
    trial.run("vectors", fixed.vectors(profile))
    trial.run(
        "fixed cases", _usable([*fixed.of_blocks(profile), *fixed.of_histories(profile)], target)
    )
    keys = [(block, b"") for block in (ORDINARY_BLOCK, _OTHER_BLOCK, None)]
    heads = [first.head for key in keys if (first := trial.runner.first_heads.get(key))]
    trial.run("fixed cases", _usable(fixed.fed_back(profile, heads), target))


def _usable(cases: Iterable[Case], target: Target) -> Iterable[Case]:
    """Without a block, one call for each history is enough."""
    return (case for case in cases if target.takes_block or case.block == ORDINARY_BLOCK)


def _edit_a_result(trial: Trial) -> bool:
    """Returns whether edits are harmless, and so may be made in conversations too."""
    case = Case(trial.runner.profile.plain_messages, _EDITED_BLOCK)
    trial.run("an edited result", [case, replace(case, spoil=True)])
    after = trial.put(case)
    harmed = after is not None and after.has_head and after.head_drifts
    if harmed and not trial.runner.target.takes_block:
        trial.runner.refresh()  # Its one head is poisoned.
    return not harmed


def _more_hash_seeds(runner: Runner, source: dict[str, Json]) -> list[str]:
    """A set of two has its other order in half of all processes. Each seed costs an import."""
    target = runner.target
    if not _settings(target) or not source.get("has_sets", target.language == "other"):
        return []
    heads = [(first.head, first.case.block or "") for first in runner.first_heads.values()]
    says_more = any(
        len(text_of(head).replace(block, "").split()) > 1 for head, block in heads[:_FEW]
    )
    return list(MORE_HASH_SEEDS)[: None if says_more else 2 * bool(source)]


def _compare_processes(trial: Trial, settings: list[str]) -> list[str]:
    """Returns what could not be tried."""
    runner, not_tried = trial.runner, []
    trial.put(Case(runner.profile.plain_messages, ORDINARY_BLOCK))
    firsts = [(key, first.case) for key, first in runner.first_heads.items()]
    cases = [case for _, case in firsts[:_FEW] + [pair for pair in firsts if pair[0][1]][:_FEW]]
    for number, setting in enumerate(settings):
        for ahead in settings[number : number + 2]:
            runner.instance(ahead)
        try:
            trial.run(
                "another process", (Case(c.messages, c.block, setting=setting) for c in cases)
            )
        except CouldNotCheck as error:
            cause = str(error).partition("\n")[0]
            not_tried.append(f"a second process {SETTINGS[setting].words}: {cause}")
        runner.instance(setting).close()
    return not_tried
