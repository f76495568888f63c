"""The pytest plugin. It is loaded in every run, so it imports nothing until it is used."""

import sys
from collections.abc import Generator
from typing import TYPE_CHECKING, Any, cast

import pytest

from onehead.testing.scene import NOTES_SECTION, Scene, entered
from onehead.wire.fixture import onehead_provider

if TYPE_CHECKING:
    from onehead.testing.api import Subject
    from onehead.testing.items import Conformance

__all__ = ["onehead_provider"]

_API = "onehead.testing.api"
# A flag that is not given must come as None or (), so that the configuration shows through.
_SWITCH = {"action": "store_true", "default": None}
_FLAGS: dict[str, dict[str, Any]] = {
    "profile": {"metavar": "NAME"},
    "returns": {"metavar": "FORMAT"},
    "no_block": _SWITCH,
    "inline_block": _SWITCH,
    "factory": _SWITCH,
    "allow": {"action": "append", "metavar": "NAME"},
    "side_effects": _SWITCH,
    "only": {"action": "append", "metavar": "ID"},
    "max_size": {"type": int, "metavar": "BYTES"},
    "max_seconds": {"type": float, "metavar": "N"},
}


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
    for key, settings in _FLAGS.items():
        flag = key.replace("_", "-")
        group.addoption(f"--onehead-{flag}", help=f"As --{flag}, for --onehead.", **settings)
    group.addoption(
        "--onehead-update-baseline",
        action="store_true",
        help="Make today's failures the known ones.",
    )


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    defers = isinstance(collector, (pytest.Module, pytest.Class))
    with entered(Scene(collector, defers=defers)) as scene:
        report = yield
    if defers and report.passed and _API in sys.modules:
        from onehead.testing.items import overlooked

        report.result = [*report.result, *overlooked(scene, report.result)]
    if isinstance(collector, pytest.Session) and collector.config.getoption("onehead"):
        from onehead.testing.items import from_options

        given = {key: collector.config.getoption(f"onehead_{key}") for key in _FLAGS}
        flags = {key: tuple(one) if isinstance(one, list) else one for key, one in given.items()}
        report.result = [*from_options(collector, flags), *report.result]
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(
    collector: pytest.Module | pytest.Class, name: str, obj: object
) -> "Conformance | None":
    if getattr(type(obj), "__module__", "") != _API:
        return None
    from onehead.testing.items import from_attribute

    return from_attribute(collector, name, cast("Subject", obj))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    with entered(Scene(item, defers=False)):
        return (yield)


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    # Each worker of pytest-xdist makes its own run, and one of them is enough.
    notes = {
        text.partition("\n")[0]: text
        for reports in terminalreporter.stats.values()
        for report in reports
        if isinstance(report, pytest.TestReport)
        for _, text in report.get_sections(f"Captured {NOTES_SECTION} ")
    }
    if notes:
        terminalreporter.section("onehead")
        terminalreporter.write_line("\n".join(notes[heading] for heading in sorted(notes)))
