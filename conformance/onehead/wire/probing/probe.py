"""Probes one agent: reads the options, and plays the fixed and the generated conversations."""

import contextlib

from onehead.core.errors import CouldNotCheck
from onehead.core.model import Progress, no_progress
from onehead.core.options import Options
from onehead.core.text import counted
from onehead.gate.config import Setup
from onehead.gate.decision import Policy
from onehead.wire.auditing.audit import refuse_blank_block
from onehead.wire.probing.attempts import DEFAULT_TIMEOUT, Prober
from onehead.wire.probing.conversation import DEFAULT, OPTIONAL, Conversation, Situation, situations
from onehead.wire.probing.coverage import Coverage
from onehead.wire.probing.provider import serving
from onehead.wire.probing.recipe import Recipe, load_recipe, with_service
from onehead.wire.probing.script import Script
from onehead.wire.probing.tools import real_tools
from onehead.wire.probing.trials import JudgedTraffic, judge, record, sum_up
from onehead.wire.probing.trouble import explanation, what_went_wrong
from onehead.wire.reports.examination import WireExamination


class _Unfinished(BaseException):
    """Ends the search. Hypothesis would try to shrink an ordinary exception."""


def examine(setup: Setup, progress: Progress = no_progress) -> WireExamination:
    options = setup.options
    recipe = _recipe(setup)
    if options.serve:
        recipe = with_service(recipe, options.serve)
    tools = real_tools(options.tool)
    unwanted = frozenset(situations(options.without, OPTIONAL, "left out"))
    refuse_blank_block(options.block)
    log = setup.folder / options.record if options.record else None
    if log:
        record(log, [])  # A path that cannot be written is refused before the slow part.
    with serving(Script(DEFAULT), options.port) as provider:
        usage, timeout = options.usage, options.timeout or DEFAULT_TIMEOUT
        prober = Prober(provider, recipe, setup.folder, tools, unwanted, usage, timeout, progress)
        trials = [_try(prober, DEFAULT, options.block)]
        searching = options.examples and not trials[0].examination.errors
        notes = _search(prober, trials, options) if searching else []
    traffic = [trial.traffic for trial in trials]
    for fragment in prober.fragments:
        trial = JudgedTraffic(fragment, judge(fragment, options.block, None))
        if not trial.causes <= {cause for other in trials for cause in other.causes}:
            trials.append(trial)
    examination = sum_up(trials, log)
    Coverage(traffic, unwanted, prober.not_survived, recipe).add_to(examination, Policy.of(options))
    examination.notes += notes
    examination.seed = (options.seed or 0) if searching else None
    return examination


def _recipe(setup: Setup) -> Recipe:
    command = setup.options.command
    if agent := setup.options.agent:
        return load_recipe(agent, command, setup.folder)
    if not command:
        raise CouldNotCheck(f"the configuration gives {setup.name} neither command nor agent")
    return Recipe(command)


def _try(prober: Prober, conversation: Conversation, block: str | None) -> JudgedTraffic:
    performance = prober.play(conversation)
    if error := what_went_wrong(performance.traffic):
        error = explanation(error, performance, prober)
    return JudgedTraffic(performance.traffic, judge(performance.traffic, block, error))


def _search(prober: Prober, trials: list[JudgedTraffic], options: Options) -> list[str]:
    """Adds every further conversation to the trials, and gives the notes on the search."""
    from onehead.wire.probing.search import ConversationSearch

    policy = Policy.of(options)
    progress, script = prober.progress, trials[0].traffic.script
    if Situation.COMPACTION in script.seen.reached:
        prober.usage = script.usage

    def failures(conversation: Conversation) -> set[str]:
        prober.progress = lambda doing: progress(f"conversation {len(trials) + 1}, {doing}")
        trials.append(_try(prober, conversation, options.block))
        if trials[-1].examination.errors:
            raise _Unfinished
        failed = filter(policy.fails, trials[-1].examination.findings)
        return {finding.cause.requirement for finding in failed} - policy.ignore

    search = ConversationSearch(
        failures, options.examples or 0, (options.seed or 0), prober.left_out
    )
    notes = []
    with contextlib.suppress(_Unfinished):
        failed = search.generate()
        for name in failed:
            if not search.shrink(name, options.shrink / len(failed)):
                notes.append(f"Time ran out for shrinking {name}. --shrink SECONDS allows more.")
    return [f"Played {counted(len(trials) - 1, 'generated conversation')} as well.", *notes]
