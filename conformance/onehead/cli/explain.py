"""onehead explain"""

import sys
from collections.abc import Iterator

import click

from onehead.core import spec
from onehead.reports.lines import Line, paragraph
from onehead.reports.terminal import print_lines


@click.command()
@click.argument("requirement", metavar="[ID]", required=False)
def explain(requirement: str | None) -> None:
    """Print a rule, its reason and the usual fix.

    \b
    Examples:
      onehead explain              list the requirements
      onehead explain no-append
    """
    lines = _in_full(spec.requirement(requirement)) if requirement else _listing()
    print_lines(lines, sys.stdout)


def _listing() -> Iterator[Line]:
    for rule in spec.REQUIREMENTS.values():
        yield [(f"{rule.id:<19}", "bold"), (rule.title, ""), ("  (core)" * rule.core, "dim")]
    yield []
    yield [("onehead explain ID prints a rule, its reason and the usual fix.", "dim")]


def _in_full(rule: spec.Requirement) -> Iterator[Line]:
    yield [(rule.id, "bold"), (f"   {rule.title}", ""), ("  (core)" * rule.core, "dim")]
    sections = {
        "In a function (check)": rule.function or f"Not checked. {rule.exclusion}",
        "In requests (probe, audit)": rule.wire or f"Not checked. {rule.exclusion}",
        "Why": rule.reason,
        "The usual fix": rule.fix,
    }
    for heading, text in sections.items():
        yield []
        yield [(heading, "bold")]
        yield from paragraph(text)
