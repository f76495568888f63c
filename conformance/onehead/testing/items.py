"""The tests that the plugin collects: one for each requirement."""

import contextlib
import os
import secrets
import shlex
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import hypothesis
import pytest

from onehead.checking.search import Search
from onehead.checking.targets.launch import choose_target
from onehead.core import spec
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Result
from onehead.gate.config import Config, Setup
from onehead.reports.lines import inert, plain
from onehead.reports.published import published
from onehead.reports.report import Report
from onehead.reports.terminal import error_lines, result_lines
from onehead.testing.suite import Suite


class ConformanceWarning(pytest.PytestWarning):
    """A SHOULD that was not met, or a part of a requirement that was not tried."""


class Conformance(pytest.Collector):
    suite: Suite

    def collect(self) -> Iterator[pytest.Item]:
        self.suite.updating = self.config.getoption("onehead_update_baseline")
        self.suite.search = _as_configured(self.suite.search, self.config)
        if self.config.getoption("--hypothesis-show-statistics", default=False):
            yield Statistics.from_parent(self, name="search", callobj=_with_given)
        for name in spec.REQUIREMENTS:
            yield Requirement.from_parent(self, name=name)
        if self.config.getoption("benchmark_only", default=False):
            from onehead.testing.benchmarks import benchmark_items

            yield from benchmark_items(self, self.suite)


class Requirement(pytest.Item):
    """Whichever runs first makes the run. The others read its report."""

    def runtest(self) -> None:
        assert isinstance(self.parent, Conformance)
        if self.config.getoption("benchmark_only", default=False):
            pytest.skip("only the benchmarks were asked for")
        try:
            report = published(self.parent.suite.report)
        except CouldNotCheck as error:
            raise _Failed(inert(f"onehead: {error}")) from None
        result = report[self.name]
        if text := _failure(report, result):
            raise _Failed(text)
        if result.status == "skip":
            pytest.skip(result.reason)
        for part in result.not_tried:
            self.warn(ConformanceWarning(f"not tried: {part}"))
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


def _as_configured(search: Search, config: pytest.Config) -> Search:
    """As for any Hypothesis test: new examples each run, unless a seed or the profile says no."""
    profile = hypothesis.settings()
    seed = config.getoption("--hypothesis-seed", default=None)
    if seed is None:
        seed = 0 if profile.derandomize else secrets.randbelow(2**32)
    elif not seed.removeprefix("-").isdecimal():
        seed = zlib.crc32(seed.encode())
    return replace(
        search,
        seed=int(seed),
        examples=profile.max_examples if hypothesis.Phase.generate in profile.phases else 0,
        database=profile.database,
        verbosity=profile.verbosity
        if profile.verbosity.name in ("verbose", "debug")
        else search.verbosity,
    )


class _Failed(Exception):
    """Its text is the whole of the failure, with no frames."""


def _failure(report: Report, result: Result) -> str:
    """A problem of the whole run fails every test, so that no selection can pass by it."""
    if report.verdict == "error":
        return plain(error_lines(report))
    parts = [plain(result_lines(report, result))] if result.status == "fail" else []
    return "\n".join([*parts, *(inert(f"FAIL {problem}") for problem in report.problems)])


def from_options(session: pytest.Session) -> Iterator[Conformance]:
    flags = {
        key: session.config.getoption(f"onehead_{key}")
        for key in ("profile", "no_block", "factory")
    }
    flags["only"] = tuple(session.config.getoption("onehead_only"))
    words = ["--profile", flags["profile"]] if flags["profile"] else []
    words += [f"--{key.replace('_', '-')}" for key in ("no_block", "factory") if flags[key]]
    words += [f"--only={name}" for name in flags["only"]]
    for target in dict.fromkeys(session.config.getoption("onehead")):

        def choose(config: Config, target: str = target) -> Setup:
            return choose_target(config, target, flags)

        suite = Suite(choose)
        suite.again = shlex.join(["onehead", "check", target, *words, "--seed"])
        name = f"onehead[{target}]"
        collector = Conformance.from_parent(session, name=name, nodeid=name)
        collector.suite = suite
        yield collector


def from_attribute(parent: pytest.Collector, name: str, suite: object) -> Conformance | None:
    if not isinstance(suite, Suite):
        return None
    collector = Conformance.from_parent(parent, name=name)
    collector.suite = suite
    suite.address_in_tests = f"{os.path.relpath(parent.path).replace(os.sep, '/')}:{name}"
    suite.again = shlex.join(["pytest", collector.nodeid, "--hypothesis-seed"])
    return collector
