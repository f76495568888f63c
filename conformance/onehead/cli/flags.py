"""Makes each command's flags from the options, and runs it under them."""

import contextlib
import os
import shlex
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import NoReturn, TypeVar

import click

from onehead import reports
from onehead.cli.progress import progress_line
from onehead.cli.report_files import STANDARD_OUTPUT, UNFINISHED, write_reports
from onehead.core.errors import CouldNotCheck
from onehead.core.masking import mask
from onehead.core.model import EXIT_CODES, Command, Examination, Json, overall
from onehead.core.options import Flag, Given, flags
from onehead.gate import config
from onehead.gate.config import Config, Setup
from onehead.gate.decision import refusal
from onehead.gate.runs import Engine, Run
from onehead.reports.lines import inert
from onehead.reports.published import published, relative_word
from onehead.reports.report import Report
from onehead.reports.terminal import error_lines, print_lines, report_lines, verdict_line

_Function = TypeVar("_Function", bound=Callable[..., None])
FILE = click.Path(path_type=Path, readable=False)
_NO_BEARING = {*reports.FORMATS, "annotations", "verbose", "update_baseline", "record"}
_PLAIN = set(range(0x20, 0x7F)) - set(b"'\\[:")

_OF_THE_OUTPUT = [
    click.option("--update-baseline", is_flag=True, help="Make today's failures the known ones."),
    *(
        click.option(f"--{name}", type=FILE, metavar="FILE", multiple=True, help=description)
        for name, (_, description) in reports.FORMATS.items()
    ),
    click.option("--annotations", is_flag=True, help="Also print GitHub annotations."),
    click.option("--config", type=FILE, metavar="FILE", help="Use this configuration."),
    click.option("--verbose", "-v", is_flag=True, help="Show every finding and conversation."),
]


def flags_of(command: Command, but: Collection[str] = ()) -> Callable[[_Function], _Function]:
    each = [_option(flag, command) for flag in flags(command) if flag.key not in but]
    each += _OF_THE_OUTPUT
    return lambda function: reduce(lambda done, option: option(done), reversed(each), function)


def _option(flag: Flag, command: Command) -> Callable[[_Function], _Function]:
    """A flag that is not given must come as None or (), so that the configuration shows through."""
    name, words, limits = f"--{flag.name}", flag.help[command], flag.limits
    if flag.kind is bool:
        return click.option(name, is_flag=True, default=None, help=words)
    kind: Json = FILE if flag.kind is Path else flag.kind
    if limits:
        least, is_open = limits.get("minimum", 0), "exclusiveMinimum" in limits
        in_range: Json = click.IntRange if kind is int else click.FloatRange
        kind = in_range(least, limits.get("maximum"), min_open=is_open)
    return click.option(name, type=kind, metavar=flag.metavar, multiple=flag.repeats, help=words)


def run_and_exit(
    command: Command, given: Given, choose: Callable[[Config], Sequence[Setup]], engine: Engine
) -> NoReturn:
    """Examine the chosen targets, write their reports, print them, and exit with the verdict."""
    run = None
    results: list[Report] = []
    try:
        configuration = config.load(given["config"])
        setups = choose(configuration)
        with progress_line() as progress:
            run = Run(configuration, updating=given["update_baseline"], progress=progress)
            results = list(map(published, run.reports(setups, engine)))
        write_reports(results, given, run.baselines)
        run.save()
    except BaseException as error:
        cause = str(error) if isinstance(error, CouldNotCheck) else UNFINISHED
        if results and given["update_baseline"]:
            cause += "\nThe baseline was not updated."
        results = [_ended_by(cause, report) for report in results] or [
            published(refusal(CouldNotCheck(cause), Examination(command, "")))
        ]
        with contextlib.suppress(CouldNotCheck):  # The first cause is the one to tell.
            write_reports(results, given, run.baselines if run else ())
        if not isinstance(error, CouldNotCheck):
            raise
    _show(results, given)
    sys.exit(EXIT_CODES[overall(results)])


def _ended_by(cause: str, report: Report) -> Report:
    errors = [*report.examination.errors, cause]
    return replace(report, examination=replace(report.examination, errors=errors))


def repeat_command(setup: Setup, given: Given, target: Sequence[str]) -> str:
    """The command line for this one target, with every flag given that bears on its verdict."""
    words = []
    for option in click.get_current_context().command.params:
        if isinstance(option, click.Option) and option.name not in _NO_BEARING:
            words += _as_typed(option, given.get(option.name or ""))
    target = [setup.name] if setup.configured else list(target)
    if target[0].startswith("-") and target[0] != "--":
        target.insert(0, "--")
    words = [*words, *target] if target[0] == "--" else [*target, *words]
    words = words[:-1] if words[-1] == "--" else words
    return " ".join(["onehead", setup.command, *(_quoted(relative_word(word)) for word in words)])


def _as_typed(option: click.Option, given: Json) -> list[str]:
    flag = max(option.opts, key=len)
    if given is None:
        return []
    if isinstance(given, bool):
        return [flag] if given else option.secondary_opts[:1]
    values = given if isinstance(given, tuple) else [given]
    texts = (str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values)
    return [word for text in texts for word in (flag, text)]


def _quoted(word: str) -> str:
    """A word that a report would have to draw, such as one with a line break, is given as $'…'."""
    word = mask(word)
    if inert(word) == word:
        return shlex.quote(word)
    codes = (chr(b) if b in _PLAIN else f"\\x{b:02x}" for b in os.fsencode(word))
    return f"$'{''.join(codes)}'"


def _show(results: list[Report], given: Given) -> None:
    piped = [name for name in reports.FORMATS if STANDARD_OUTPUT in given[name]]
    stream = sys.stderr if piped else sys.stdout
    for number, report in enumerate(results):
        if number:
            print(file=stream)
        print_lines(report_lines(report, verbose=given["verbose"]), stream)
        named = f"{report.examination.target}: " if len(results) > 1 else ""
        print_lines(error_lines(report, named), sys.stderr)
    if given["annotations"]:
        from onehead.reports.annotations import commands

        stream.writelines(f"{line}\n" for line in commands(results))
    if len(results) > 1:
        print_lines([[], *map(verdict_line, results)], stream)
    sys.stdout.writelines(reports.render(name, results) for name in piped)
