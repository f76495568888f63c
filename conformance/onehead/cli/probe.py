"""onehead probe"""

import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from onehead.cli.flags import flags_of, repeat_command, run_and_exit
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Examination, Json, Progress
from onehead.gate.baseline import Entry
from onehead.gate.config import Config, Setup


class _TakesWords(click.Command):
    """Notes whether there was a `--`, since `-- bot` is not the configured target `bot`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        separated = "--" in args
        rest = super().parse_args(ctx, args)
        ctx.params["separated"] = separated
        return rest


@click.command(cls=_TakesWords)
@click.argument("command", metavar="[NAME | -- COMMAND...]", nargs=-1)
@flags_of("probe")
def probe(**flags: Json) -> None:
    """Check a whole agent, through a fake provider on 127.0.0.1.

    The agent gets the usual base-URL variables, dummy keys, and one turn a line on standard
    input. With {prompt} in COMMAND it is started once a turn instead. {url} stands for the fake
    provider, and {state} for an empty folder. With {user}, two users take turns. This is no
    sandbox.

    With no COMMAND, probe every agent in the configuration.

    \b
    Examples:
      onehead probe -- python agent.py
      onehead probe --tool get_weather -- node agent.mjs
      onehead probe -- ./agent --session {state}/chat.json {prompt}
      onehead probe --serve 'uvicorn app:app --port {port}' -- ./send {port} {user} {prompt}
      onehead probe --agent pi -- -e my-extension.ts
    """

    def engine(setup: Setup, _known: Sequence[Entry], progress: Progress) -> Examination:
        from onehead.wire.probing.probe import examine

        examination = examine(setup, progress)
        examination.again = repeat_command(setup, flags, ["--", *flags["command"]])
        return examination

    run_and_exit("probe", flags, lambda config: _choose(config, flags), engine)


def _choose(config: Config, flags: dict[str, Json]) -> list[Setup]:
    command, agent = flags["command"], flags["agent"]
    if flags["record"]:
        # A configured agent runs in the configuration's folder, not in this one.
        flags = {**flags, "record": Path(flags["record"]).absolute()}
    if agent:
        return [config.unnamed("probe", shlex.join([agent, *command]), flags)]
    if not command:
        setups = config.all("probe", flags)
        if flags["record"] and len(setups) > 1:
            raise CouldNotCheck("--record takes the requests of one agent. Name that one.")
        return setups
    if len(command) == 1 and not flags["separated"] and config.names("probe"):
        return [config.named("probe", command[0], {**flags, "command": None})]
    return [config.unnamed("probe", shlex.join(command), flags)]
