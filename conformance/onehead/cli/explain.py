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


def _title(rule: spec.Requirement) -> Line:
    return [(rule.title, ""), ("  (core)" if rule.core else "", "dim")]


def _listing() -> Iterator[Line]:
    for rule in spec.REQUIREMENTS.values():
        yield [(f"{rule.id:<19}", "bold"), *_title(rule)]
    yield []
    yield [("onehead explain ID prints a rule, its reason and the usual fix.", "dim")]


def _in_full(rule: spec.Requirement) -> Iterator[Line]:
    yield [(f"{rule.id}   ", "bold"), *_title(rule)]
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
