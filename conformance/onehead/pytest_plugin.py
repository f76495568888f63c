"""The pytest plugin. It is loaded in every run, so it imports little until it is used."""

import sys
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any, cast

import pytest

from onehead.core.options import flags
from onehead.pytest_api.active_node import NOTES_SECTION, ActiveNode, entered

if TYPE_CHECKING:
    from onehead.pytest_api.api import Subject
    from onehead.pytest_api.items import Conformance
    from onehead.wire.fake_provider import FakeProvider

_API = "onehead.pytest_api.api"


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
    for flag in flags("check"):
        # A flag that is not given must come as None, so that the configuration shows through.
        form: dict[str, Any] = {"action": "store_true"}
        if flag.kind is not bool:
            action = "append" if flag.repeats else "store"
            form = {"action": action, "type": flag.kind, "metavar": flag.metavar}
        words = f"As --{flag.name}, for --onehead."
        group.addoption(f"--onehead-{flag.name}", default=None, help=words, **form)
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
    with entered(ActiveNode(collector, defers=defers)) as active:
        report = yield
    if defers and report.passed and _API in sys.modules:
        from onehead.pytest_api.items import overlooked

        report.result = [*report.result, *overlooked(active, report.result)]
    if isinstance(collector, pytest.Session) and collector.config.getoption("onehead"):
        from onehead.pytest_api.items import from_options

        given = {f.key: collector.config.getoption(f"onehead_{f.key}") for f in flags("check")}
        given = {key: tuple(one) if isinstance(one, list) else one for key, one in given.items()}
        report.result = [*from_options(collector, given), *report.result]
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(
    collector: pytest.Module | pytest.Class, name: str, obj: object
) -> "Conformance | None":
    if getattr(type(obj), "__module__", "") != _API:
        return None
    from onehead.pytest_api.items import from_attribute

    return from_attribute(collector, name, cast("Subject", obj))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    with entered(ActiveNode(item, defers=False)):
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


@pytest.fixture
def onehead_provider(monkeypatch: pytest.MonkeyPatch) -> Iterator["FakeProvider"]:
    """A fake model provider. Give your agent each of `.turns()`, then ask for `.report()`.

    For the length of the test, the usual base-URL variables point to `.url` and keys are dummies.
    """
    from onehead.wire.fake_provider import fake_provider

    yield from fake_provider(monkeypatch)
