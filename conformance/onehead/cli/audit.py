"""onehead audit"""

import os
import shlex
from collections.abc import Sequence

import click

from onehead.cli.flags import flags_of, repeat_command, run_and_exit
from onehead.core.files import relative
from onehead.core.model import Examination, Json, Progress
from onehead.gate.baseline import Entry
from onehead.gate.config import Config, Setup


@click.command()
@click.argument("paths", metavar="[PATH...]", nargs=-1)
@flags_of("audit")
def audit(**flags: Json) -> None:
    """Check requests that were recorded earlier.

    A PATH is a log (JSON Lines, JSON, a cassette, HAR or an OpenTelemetry trace, gzipped or
    not), a folder of logs, or - for standard input. With no PATH, run every audit in the
    configuration.

    \b
    Examples:
      onehead audit tests/cassettes/
      onehead audit requests.jsonl.gz --block "Never promise a delivery date"
      onehead audit --join rotated-logs/
      onehead audit traffic.har --html report.html
    """

    def engine(setup: Setup, _known: Sequence[Entry], progress: Progress) -> Examination:
        from onehead.wire.auditing.audit import examine_paths

        paths = list(setup.options.paths)
        if setup.configured:
            paths = [relative(setup.folder / path) for path in paths]
        examination = examine_paths(
            paths,
            block=setup.options.block,
            join=setup.options.join,
            detailed=bool(flags["html"]),
            progress=progress,
        )
        if "-" not in paths:
            examination.again = repeat_command(setup, flags, paths)
        return examination

    run_and_exit("audit", flags, lambda config: _choose(config, flags), engine)


def _choose(config: Config, flags: dict[str, Json]) -> list[Setup]:
    paths = flags["paths"]
    if not paths:
        return config.all("audit", flags)
    if set(paths) <= set(config.names("audit")):
        return [config.named("audit", name, {**flags, "paths": None}) for name in paths]
    # A baseline knows the target by this name, with or without a slash at its end.
    name = shlex.join(os.path.normpath(path).replace(os.sep, "/") for path in paths)
    return [config.unnamed("audit", name, flags)]
