"""A target to be checked from a test, and the one run that all its requirements share."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from onehead.checking.engine import examine_target, open_target
from onehead.checking.running.search import Search
from onehead.checking.targets.base import Target
from onehead.checking.targets.launch import python_launch
from onehead.checking.targets.process import ProcessTarget
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Examination, Progress
from onehead.gate import config
from onehead.gate.baseline import Entry
from onehead.gate.config import Config, Setup
from onehead.gate.runs import Run
from onehead.pytest_api import transfer
from onehead.pytest_api.api import Subject
from onehead.reports.report import Report

_UNCOPYABLE = "the function is checked in other processes, and it or its glue cannot be sent there"
_BUILD_IT_THERE = (
    "Make the function at the top of a module, and assign it to a name in a test module, as in "
    "`test_context = onehead.conformance(build)`. Each process then makes its own."
)
_COPIED = (
    "The function was copied into other processes, so what it worked out earlier, such as the time "
    "when it was made, was the same in all. To check that too, assign "
    "`onehead.conformance(...)` to a name in a test module that imports without pytest's help."
)


class Suite:
    """A target that the command line could name."""

    def __init__(self, choose: Callable[[Config], Setup]) -> None:
        self._choose = choose
        self.again = ""
        """The command that repeats the run, up to the seed that ends it."""
        self.search = Search()
        """What the options leave open. Under pytest it follows Hypothesis's settings."""
        self.updating = False

    @cached_property
    def _config(self) -> Config:
        return config.load()

    @cached_property
    def setup(self) -> Setup:
        return self._choose(self._config)

    @cached_property
    def report(self) -> Report:
        run = Run(self._config, updating=self.updating)
        (report,) = run.reports([self.setup], self._examine)
        run.save()
        return report

    @contextmanager
    def target(self) -> Iterator[Target]:
        with closing(open_target(self.setup)) as target:
            yield target

    def _examine(self, setup: Setup, known: Sequence[Entry], progress: Progress) -> Examination:
        search = replace(self.search, name=setup.name)
        with self.target() as target:
            examination = examine_target(target, setup.options, known, progress, search)
        if target.is_copy:
            examination.notes.append(_COPIED)
        examination.again = f"{self.again} {examination.seed}" if self.again else ""
        return examination


class CallableSuite(Suite):
    """Any callable. It always runs in child processes, so that it gets every check."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(self._unnamed)
        self._subject = subject
        self.search = Search(**subject.strategies)
        self.name_in_tests = ""
        """Names one that has no address, as in `tests/test_context.py:test_context`."""
        self.binding: transfer.ModuleAttribute | None = None

    def _unnamed(self, configuration: Config) -> Setup:
        way = transfer.address(self._subject)
        name = f"{way.place}:{way.function}" if way else self.name_in_tests
        return configuration.unnamed("check", name, self._subject.flags)

    @contextmanager
    def target(self) -> Iterator[Target]:
        causes = []
        with TemporaryDirectory(prefix="onehead-", ignore_cleanup_errors=True) as folder:
            for way in transfer.ways(self._subject, self.binding, Path(folder)):
                if isinstance(way, Exception):
                    causes.append(f"{_UNCOPYABLE}: {way}\n{_BUILD_IT_THERE}")
                    continue
                setup = self.setup
                launch = python_launch(
                    sys.executable, way.place, way.function, setup.folder, sys.path
                )
                if way != transfer.address(self._subject):
                    launch = replace(launch, made_at=self._subject.made_at)
                with closing(ProcessTarget(launch, setup.options)) as target:
                    try:
                        with closing(target.start()) as instance:
                            instance.load()
                    except CouldNotCheck as error:
                        causes.append(str(error))
                        continue
                    target.is_copy = way.is_copy
                    yield target
                    return
        raise CouldNotCheck(causes[0])
