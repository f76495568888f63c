"""The flags that check, probe and audit share, and what is done with them."""

import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn, TypeVar

import click

from onehead import reports
from onehead.cli.progress import progress_line
from onehead.core.errors import CouldNotCheck
from onehead.core.files import write_text
from onehead.core.model import EXIT_CODES, Command, Examination, overall
from onehead.gate import config
from onehead.gate.config import Config, Options, Setup
from onehead.gate.decision import refusal
from onehead.gate.runs import Engine, Run
from onehead.reports.report import Report
from onehead.reports.terminal import error_lines, print_lines, report_lines

_Function = TypeVar("_Function", bound=Callable[..., None])
FILE = click.Path(path_type=Path, readable=False)
_STANDARD_OUTPUT = Path("-")

# A flag that is not given must come as None or (), so that the configuration shows through.
_OPTIONS = [
    click.option("--strict", is_flag=True, default=None, help="Turn warnings into failures."),
    click.option("--ignore", metavar="ID", multiple=True, help="Skip a requirement."),
    click.option("--only", metavar="ID", multiple=True, help="Judge these requirements alone."),
    click.option("--require", metavar="ID", multiple=True, help="Fail if this one was skipped."),
    click.option("--baseline", type=FILE, metavar="FILE", help="Known failures, which exit 0."),
    click.option("--update-baseline", is_flag=True, help="Make today's failures the known ones."),
    *(
        click.option(f"--{name}", type=FILE, metavar="FILE", help=description)
        for name, (_, description) in reports.FORMATS.items()
    ),
    click.option("--annotations", is_flag=True, help="Also print GitHub annotations."),
    click.option("--config", type=FILE, metavar="FILE", help="Use this configuration."),
    click.option("--verbose", "-v", is_flag=True, help="Show every finding and conversation."),
]


def shared_options(command: _Function) -> _Function:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def run_and_exit(
    command: Command, flags: Options, choose: Callable[[Config], Sequence[Setup]], engine: Engine
) -> NoReturn:
    """Examine the chosen targets, print and write their reports, and exit with the verdict."""
    run = None
    try:
        configuration = config.load(flags["config"])
        setups = choose(configuration)
        with progress_line() as progress:
            run = Run(configuration, updating=flags["update_baseline"], progress=progress)
            results = run.reports(setups, engine)
    except CouldNotCheck as error:
        results = [refusal(error, Examination(command, ""))]
    _show(results, flags)
    _write(results, flags, protected=list(run.baselines) if run else [])
    if run:
        run.save()
    sys.exit(EXIT_CODES[overall(results)])


def repeat_command(
    setup: Setup, flags: Options, names: Sequence[str], target: Sequence[str]
) -> str:
    """The command line for this one target, with those of the named flags that were given."""
    words = ["onehead", setup.command]
    for name in (*names, "strict", "ignore", "only", "require", "baseline", "config"):
        given, flag = flags.get(name), "--" + name.replace("_", "-")
        for value in given if isinstance(given, tuple) else [given]:
            if value is not None:
                words += [flag] if value is True else [flag, str(value)]
    target = [setup.name] if setup.configured else target
    last = target[0] == "--"
    return shlex.join([*words, *target] if last else [*words[:2], *target, *words[2:]])


def _show(results: list[Report], flags: Options) -> None:
    piped = any(flags[name] == _STANDARD_OUTPUT for name in reports.FORMATS)
    stream = sys.stderr if piped else sys.stdout
    for number, report in enumerate(results):
        if number:
            print(file=stream)
        print_lines(report_lines(report, verbose=flags["verbose"]), stream)
        named = f"{report.examination.target}: " if len(results) > 1 else ""
        print_lines(error_lines(report, named), sys.stderr)
        if flags["annotations"]:
            from onehead.reports.annotations import commands

            stream.writelines(f"{line}\n" for line in commands(report))
    if len(results) > 1:
        verdicts = [[(f"{r.verdict:<6}", "bold"), (r.examination.target, "")] for r in results]
        print_lines([[], *verdicts], stream)


def _write(results: list[Report], flags: Options, protected: list[Path]) -> None:
    for name in reports.FORMATS:
        path = flags[name]
        if path == _STANDARD_OUTPUT:
            sys.stdout.write(reports.render(name, results))
        elif path and path.resolve() in protected:
            raise CouldNotCheck(f"--{name} {path} would overwrite the baseline")
        elif path:
            write_text(path, reports.render(name, results))
