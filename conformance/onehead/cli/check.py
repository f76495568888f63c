"""onehead check and onehead replay"""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from onehead.cli.flags import FILE, flags_of, repeat_command, run_and_exit
from onehead.core.errors import CouldNotCheck
from onehead.core.files import cache_folder
from onehead.core.model import Examination, Json, Progress
from onehead.gate.baseline import Entry
from onehead.gate.config import Config, Setup


class _TakesCommand(click.Command):
    """Keeps the words after `--` apart, since `-- ./adapter` is not the target `./adapter`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:split])
        ctx.params["command"] = tuple(args[split + 1 :])
        if ctx.params["command"] and ctx.params["target"]:
            raise click.UsageError("give a TARGET or a command after --, not both", ctx)
        return rest


@click.command(cls=_TakesCommand)
@click.argument("target", metavar="[TARGET | -- COMMAND...]", required=False)
@flags_of("check")
def check(**flags: Json) -> None:
    """Check a function (messages, block) -> messages.

    With no TARGET, check every target in the configuration.

    \b
    Examples:
      onehead check onehead_reference:with_system_block
      onehead check src/bridge.ts:withSystemBlock
      onehead check glue.py:build --profile openai --python .venv/bin/python
      onehead check context.py:build --profile openai --allow trim
      onehead check llm.py:convert --profile openai --returns anthropic --inline-block
      onehead check agent.py:Agent.request --profile anthropic --factory
      onehead check llm.py:prepare --profile openai --no-block --only no-mutation
      onehead check -- go run adapter.go
    """

    def engine(setup: Setup, known: Sequence[Entry], progress: Progress) -> Examination:
        from onehead.checking.engine import examine
        from onehead.checking.running.fit import OtherMode

        # Hypothesis keeps its Unicode tables there, and so leaves the user's folder alone.
        os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", str(cache_folder() / "hypothesis"))
        # Other packages' plugins are slow to import, and must have no say in the verdict.
        os.environ.setdefault("HYPOTHESIS_NO_PLUGINS", "1")
        target = ["--", *flags["command"]] if flags["command"] else [setup.name]
        try:
            examination = examine(setup, known, progress)
        except OtherMode as other:
            instead = repeat_command(setup, flags | other.flags, target)
            raise CouldNotCheck(f"{other.why} Run this instead:\n{instead}") from None
        examination.again = repeat_command(setup, flags | {"seed": examination.seed}, target)
        offered = {key: (*flags[key], *names) for key, names in examination.offered.items()}
        examination.again_as_offered = repeat_command(setup, flags | offered, target)
        return examination

    run_and_exit("check", flags, lambda config: _choose(config, flags), engine)


@click.command(cls=_TakesCommand)
@click.argument("report", metavar="REPORT.json", type=FILE)
@click.argument("target", metavar="[TARGET | -- COMMAND...]", required=False)
@flags_of("check", but=("examples", "max_size", "max_seconds", "seed"))
def replay(report: Path, **flags: Json) -> None:
    """Run the cases saved in a check's JSON report again.

    Nothing is generated. The target comes from the command line or the configuration, and
    never from the report.

    \b
    Examples:
      onehead replay report.json context.py:with_system_block
      onehead replay report.json -- go run adapter.go
    """
    from onehead.checking.replay import SavedReport

    if flags["update_baseline"]:
        raise click.UsageError("a replay sees too little to update a baseline; use check")
    saved = SavedReport(report)

    def choose(config: Config) -> list[Setup]:
        given = flags["target"] or flags["command"]
        return _choose(config, flags) if given else saved.configured_targets(config, flags)

    run_and_exit("check", flags, choose, saved.replay)


def _choose(config: Config, flags: dict[str, Json]) -> list[Setup]:
    from onehead.checking.targets.launch import choose_target

    target, command = flags["target"], flags["command"]
    if flags["python"] and len(Path(flags["python"]).parts) > 1:
        # A configured target runs in the configuration's folder, not in this one.
        flags = {**flags, "python": str(Path(flags["python"]).absolute())}
    if command:
        return [config.unnamed("check", shlex.join(command), flags)]
    if target is None:
        return config.all("check", flags)
    return [choose_target(config, target, flags)]
