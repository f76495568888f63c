"""The pytest plugin. It is loaded in every run, so it imports nothing until it is used."""

from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

from onehead.testing.fixture import onehead_provider

if TYPE_CHECKING:
    from onehead.testing.items import Conformance

__all__ = ["onehead_provider"]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("onehead", "onehead: check a context-building function")
    group.addoption(
        "--onehead",
        action="append",
        default=[],
        metavar="TARGET",
        help="Add one test for each requirement. TARGET is as for `onehead check`, or the name "
        "of a configured target. May be repeated.",
    )
    group.addoption("--onehead-profile", metavar="NAME", help="As --profile, for --onehead.")
    for flag in ("no-block", "factory"):
        group.addoption(
            f"--onehead-{flag}", action="store_true", default=None, help=f"As --{flag}."
        )
    group.addoption("--onehead-only", action="append", default=[], metavar="ID", help="As --only.")
    group.addoption(
        "--onehead-update-baseline",
        action="store_true",
        help="Make today's failures the known ones.",
    )


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if isinstance(collector, pytest.Session) and collector.config.getoption("onehead"):
        from onehead.testing.items import from_options

        report.result = [*from_options(collector), *report.result]
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(
    collector: pytest.Module | pytest.Class, name: str, obj: object
) -> "Conformance | None":
    if type(obj).__module__ != "onehead.testing.suite":
        return None
    from onehead.testing.items import from_attribute

    return from_attribute(collector, name, obj)
