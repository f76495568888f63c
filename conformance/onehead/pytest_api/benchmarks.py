"""Times a target beside the reference, through pytest-benchmark. No verdict depends on it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from itertools import cycle
from pathlib import Path
from typing import Any

import pytest

from onehead.checking.case import ORDINARY_BLOCK, Case
from onehead.checking.cases.conversations import chat
from onehead.checking.engine import open_target
from onehead.checking.profiles import Profile, profile_named
from onehead.checking.targets.base import Target
from onehead.core.errors import CouldNotCheck
from onehead.core.options import Options
from onehead.gate.config import Setup
from onehead.pytest_api.suite import Suite
from onehead.reports.lines import inert

ROUNDS = {10: 2_000, 1_000: 500, 100_000: 20}
"""By the number of messages. A slow target gets fewer: as many as fit in a second."""
_REFERENCE = "onehead_reference:with_system_block"
_Opener = Callable[[], AbstractContextManager[Target]]


class _Stopwatch:
    """A timer that moves only by what the target measured, so that the pipe is not counted."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.__name__ = "time of the call"

    def __call__(self) -> float:
        return self.seconds

    def advance(self, times: Iterator[float]) -> None:
        self.seconds += max(next(times), 1e-9)


def benchmark_items(parent: pytest.Collector, suite: Suite) -> Iterator[pytest.Item]:
    def reference() -> AbstractContextManager[Target]:
        return closing(
            open_target(Setup("check", _REFERENCE, Options(target=_REFERENCE), Path.cwd()))
        )

    for size in ROUNDS:
        for who, opener in (("target", suite.target), ("reference", reference)):
            stopwatch = _Stopwatch()
            test = _test(suite, opener, size, stopwatch)
            item = pytest.Function.from_parent(parent, name=f"{who}[{size}]", callobj=test)
            group = f"{parent.name}: {size:,} messages"
            item.add_marker(pytest.mark.benchmark(group=group, timer=stopwatch))
            yield item


def _test(suite: Suite, opener: _Opener, size: int, stopwatch: _Stopwatch) -> Callable[[Any], None]:
    def test(benchmark: Any) -> None:
        try:
            profile = profile_named(suite.setup.options.profile or "exact")
            times = _measure(opener, profile, size)
        except CouldNotCheck as error:
            raise pytest.fail.Exception(inert(f"onehead: {error}"), pytrace=False) from None
        benchmark.pedantic(stopwatch.advance, args=(cycle(times),), rounds=len(times))

    return test


def _measure(opener: _Opener, profile: Profile, size: int) -> list[float]:
    with opener() as target:
        instance = target.start()
        instance.call(Case(profile.plain_messages, ORDINARY_BLOCK))
        answer = instance.time(Case(chat(profile, size), ORDINARY_BLOCK), ROUNDS[size])
    if answer.trouble or answer.declined:
        why = target.secrets.hidden_in(answer.declined or answer.error)
        pytest.skip(inert(f"not timed at {size:,} messages: {why[-200:]}"))
    if not answer.seconds:
        pytest.skip('not timed: the adapter leaves out "seconds"')
    return answer.seconds
