"""The tests that the plugin collects: one for each requirement."""

import contextlib
import inspect
import secrets
import shlex
import sys
import warnings
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import CodeType

import hypothesis
import pytest

from onehead.checking.targets.launch import choose_target
from onehead.core import spec
from onehead.core.errors import CouldNotCheck
from onehead.core.files import relative
from onehead.core.model import Json, Result
from onehead.gate.config import Config, Setup
from onehead.pytest_api.active_node import NOTES_SECTION, ActiveNode
from onehead.pytest_api.api import Subject
from onehead.pytest_api.suite import Suite
from onehead.pytest_api.transfer import ModuleAttribute
from onehead.reports import wording
from onehead.reports.lines import inert, paragraph, plain
from onehead.reports.published import published
from onehead.reports.report import Report
from onehead.reports.terminal import error_lines, result_lines


class ConformanceWarning(pytest.PytestWarning):
    """A SHOULD that was not met."""


class Conformance(pytest.Collector):
    suite: Suite
    notes_are_sent = False

    def collect(self) -> Iterator[pytest.Item]:
        _configure(self.suite, self.config)
        if self.config.getoption("--hypothesis-show-statistics", default=False):
            yield Statistics.from_parent(self, name="search", callobj=_with_given)
        for name in spec.REQUIREMENTS:
            yield RequirementItem.from_parent(self, name=name)
        if self.config.getoption("benchmark_only", default=False):
            from onehead.pytest_api.benchmarks import benchmark_items

            yield from benchmark_items(self, self.suite)


class RequirementItem(pytest.Item):
    """Whichever runs first makes the run. The others read its report."""

    def runtest(self) -> None:
        assert isinstance(self.parent, Conformance)
        if self.config.getoption("benchmark_only", default=False):
            pytest.skip("only the benchmarks were asked for")
        try:
            report = published(self.parent.suite.report)
        except CouldNotCheck as error:
            raise _Failed(inert(f"onehead: {error}")) from None
        if not self.parent.notes_are_sent:
            self.parent.notes_are_sent = True
            self.add_report_section("call", NOTES_SECTION, _notes(self.parent.nodeid, report))
        result = report[self.name]
        if text := _failure(report, result):
            raise _Failed(text)
        if result.status == "skip":
            pytest.skip(result.reason)
        if result.status == "warn":
            self.warn(ConformanceWarning(f"\n{plain(result_lines(report, result))}"))
        if result.status == "known":
            reasons = (
                finding.reason or finding.message for finding in result.findings if finding.known
            )
            pytest.xfail(inert(f"known: {'; '.join(dict.fromkeys(reasons))}"))

    def warn(self, warning: Warning) -> None:
        # A project's `filterwarnings = error` must not turn a SHOULD into a failure.
        with warnings.catch_warnings():
            warnings.simplefilter("always")
            super().warn(warning)

    def repr_failure(
        self, excinfo: pytest.ExceptionInfo[BaseException], style: object = None
    ) -> str:
        if isinstance(excinfo.value, _Failed):
            return str(excinfo.value)
        return str(super().repr_failure(excinfo))

    def reportinfo(self) -> tuple[Path, int, str]:
        assert self.parent is not None
        return self.path, 0, f"{self.parent.name} {self.name}"


class Statistics(pytest.Function):
    """Hypothesis gathers statistics only while one of its own tests runs, so this makes the run."""

    def runtest(self) -> None:
        assert isinstance(self.parent, Conformance)
        with contextlib.suppress(CouldNotCheck):  # The requirements' tests say why.
            _ = self.parent.suite.report


@hypothesis.given(hypothesis.strategies.none())
def _with_given(nothing: None) -> None:
    """Never called."""


def _configure(suite: Suite, config: pytest.Config) -> None:
    """As for any Hypothesis test: new examples each run, unless a seed or the profile says no."""
    profile = hypothesis.settings()
    seed = config.getoption("--hypothesis-seed", default=None)
    if seed is None:
        seed = 0 if profile.derandomize else secrets.randbelow(2**32)
    elif not seed.removeprefix("-").isdecimal():
        seed = zlib.crc32(seed.encode())
    suite.updating = config.getoption("onehead_update_baseline")
    suite.search = replace(
        suite.search,
        seed=int(seed),
        examples=profile.max_examples if hypothesis.Phase.generate in profile.phases else 0,
        database=profile.database,
        verbosity=profile.verbosity
        if profile.verbosity.name in ("verbose", "debug")
        else suite.search.verbosity,
    )


class _Failed(Exception):
    """Its text is the whole of the failure, with no frames."""


def _failure(report: Report, result: Result) -> str:
    """A problem of the whole run fails every test, so that no selection can pass by it."""
    if report.verdict == "error":
        return plain(error_lines(report))
    parts = [plain(result_lines(report, result))] if result.status == "fail" else []
    return "\n".join([*parts, *(inert(f"FAIL {problem}") for problem in report.problems)])


def _notes(heading: str, report: Report) -> str:
    """What the verdict leaves out or lets pass, under a line that names the target."""
    remarks = [
        (result.status, f"{result.id}: {wording.outcome(result)}")
        for result in report.requirements
        if result.status in ("warn", "known")
    ] + wording.remarks(report)
    if report.verdict == "error" or not (remarks or report.examination.caveat):
        return ""
    lines = [line for label, text in remarks for line in paragraph(f"{label}: {text}")]
    return plain([[(heading, "")], *lines, [(f"  {wording.totals(report)}", "")]])


def check_now(subject: Subject, active: ActiveNode | None, caller: CodeType) -> None:
    """Where no test can be added: inside a test or a fixture, in conftest.py, or without pytest."""
    __tracebackhide__ = True
    suite = subject.suite
    item = active.node if active and isinstance(active.node, pytest.Item) else None
    if active and item:
        count = f"[{len(active.subjects)}]" if len(active.subjects) > 1 else ""
        suite.name_in_tests = _name_in(item.path, item.nodeid.partition("::")[2] + count)
        suite.again = shlex.join(["pytest", item.nodeid, "--hypothesis-seed"])
    else:
        within = caller.co_name if caller.co_name.isidentifier() else ""
        suite.name_in_tests = _name_in(caller.co_filename, f"{within}[{_label(subject)}]")
    if active:
        _configure(suite, active.node.config)
    try:
        report = suite.report
    except CouldNotCheck as error:
        raise AssertionError(inert(f"onehead: {error}")) from None
    report.assert_passed()
    if item:
        notes = _notes(item.nodeid + count, published(report))
        item.add_report_section("call", NOTES_SECTION, notes)
    elif notes := _notes(f"onehead {suite.setup.name}", published(report)):
        print(notes, file=sys.stderr)


def from_options(session: pytest.Session, flags: Mapping[str, Json]) -> Iterator[Conformance]:
    words = []
    for key, given in flags.items():
        flag = f"--{key.replace('_', '-')}"
        values = given if isinstance(given, tuple) else [given]
        words += [flag if one is True else f"{flag}={one}" for one in values if one is not None]
    for target in dict.fromkeys(session.config.getoption("onehead")):

        def choose(config: Config, target: str = target) -> Setup:
            return choose_target(config, target, flags)

        name = f"onehead[{target}]"
        collector = Conformance.from_parent(session, name=name, nodeid=name)
        collector.suite = Suite(choose)
        collector.suite.again = shlex.join(["onehead", "check", target, *words, "--seed"])
        yield collector


def from_attribute(
    parent: pytest.Module | pytest.Class, name: str, subject: Subject
) -> Conformance:
    classes = [node.name for node in parent.listchain() if isinstance(node, pytest.Class)]
    subject.suite.binding = ModuleAttribute(parent.module, ".".join([*classes, name]))
    return _collector(parent, name, subject, name)


def overlooked(active: ActiveNode, found: Sequence[object]) -> Iterator[Conformance]:
    """Those that pytest passed over: never assigned, in a list, or in a class that it ignores."""
    parent = active.node
    assert isinstance(parent, (pytest.Module, pytest.Class))
    taken = [node.suite for node in found if isinstance(node, Conformance)]
    taken += [subject.suite for node in found for subject in _attributes(node).values()]
    for name, subject in _attributes(parent).items():
        if subject.suite not in taken:
            yield from_attribute(parent, name, subject)
    labels: list[str] = []
    for subject in (subject for subject in active.subjects if subject.suite not in taken):
        labels.append(label := _label(subject))
        label += f"-{labels.count(label)}" if labels.count(label) > 1 else ""
        collector = _collector(parent, f"onehead[{label}]", subject, f"[{label}]")
        # Another module may hold it by name, and its baseline must not depend on who imports that.
        if module := sys.modules.get(subject.asking_module):
            for name in (name for name, held in vars(module).items() if held is subject):
                subject.suite.binding = ModuleAttribute(module, name)
                subject.suite.name_in_tests = _name_in(str(module.__file__), name)
        yield collector


def _attributes(node: object) -> dict[str, Subject]:
    if not isinstance(node, pytest.Class):
        return {}
    values = {name: inspect.getattr_static(node.obj, name, None) for name in dir(node.obj)}
    return {name: value for name, value in values.items() if type(value) is Subject}


def _collector(parent: pytest.Collector, name: str, subject: Subject, known_as: str) -> Conformance:
    collector = Conformance.from_parent(parent, name=name)
    collector.suite = subject.suite
    subject.suite.name_in_tests = _name_in(parent.path, known_as)
    subject.suite.again = shlex.join(["pytest", collector.nodeid, "--hypothesis-seed"])
    return collector


def _label(subject: Subject) -> str:
    return subject.qualname.rpartition(".")[2].strip("<>")


def _name_in(file: str | Path, name: str) -> str:
    """A baseline's name for a target. Its last colon must be the one after the file."""
    return f"{relative(file)}:{name.replace('::', '.').replace(':', '.')}"
