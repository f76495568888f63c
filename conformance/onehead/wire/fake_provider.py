"""What the fixture `onehead_provider` hands to a test."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import pytest

from onehead.core.options import Options
from onehead.gate.decision import Policy, decide
from onehead.reports.report import Report
from onehead.wire.probing import conversation
from onehead.wire.probing.conversation import BASIC, HARD_TURNS, OPTIONAL, Situation, situations
from onehead.wire.probing.coverage import Coverage
from onehead.wire.probing.environment import agent_environment
from onehead.wire.probing.provider import Provider, serving
from onehead.wire.probing.script import Script
from onehead.wire.probing.tools import real_tools
from onehead.wire.probing.trials import JudgedTraffic, judge, sum_up
from onehead.wire.probing.trouble import refused, what_went_wrong

_HINT = (
    "Give the agent each text of onehead_provider.turns(), in one conversation, and point its "
    "client at onehead_provider.url (with /v1 for OpenAI)."
)


class FakeProvider:
    def __init__(self, provider: Provider) -> None:
        self.url = provider.url
        """The base URL, without /v1."""
        self._provider = provider
        self._unwanted: set[Situation] = set()
        self._started = time.perf_counter()

    def turns(
        self,
        *,
        tools: Iterable[str] = (),
        without: Iterable[str] = (),
        usage: int | None = None,
        also: Iterable[str] = (),
    ) -> list[str]:
        """Begin a conversation, and give the user's side of it. The options are the flags'.

        `also` adds what an agent may die of: rising-usage, empty-reply, long-loop and overflow.
        """
        added = situations(_several(also), HARD_TURNS, "added")
        self._unwanted = situations(_several(without), OPTIONAL, "left out")
        self._unwanted |= HARD_TURNS.keys() - added
        plan = conversation.without(conversation.DEFAULT if added else BASIC, self._unwanted)
        script = Script(plan, real_tools(_several(tools)), usage=usage)
        self._provider.play(script)
        return [conversation.prompt(turn.number) for turn in script.turns]

    def report(
        self,
        *,
        block: str | None = None,
        strict: bool = False,
        ignore: Iterable[str] = (),
        require: Iterable[str] = (),
        record: str | Path | None = None,
    ) -> Report:
        """The verdict on the conversation. It is `error` unless every turn was finished."""
        policy = Policy.of(Options.of({"strict": strict, "ignore": ignore, "require": require}))
        traffic = self._provider.traffic
        if traffic.crash:
            raise traffic.crash
        if error := what_went_wrong(traffic):
            error = "\n".join([error, *refused(traffic), _HINT])
        trial = JudgedTraffic(traffic, judge(traffic, block, error))
        examination = sum_up([trial], Path(record) if record else None)
        Coverage([traffic], self._unwanted).add_to(examination, policy)
        examination.target = "onehead_provider"
        examination.seconds = time.perf_counter() - self._started
        return decide(examination, policy)


def _several(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def fake_provider(monkeypatch: pytest.MonkeyPatch) -> Iterator[FakeProvider]:
    with serving(Script(conversation.without(BASIC, HARD_TURNS))) as provider:
        wanted = agent_environment(os.environ, provider.url, provider.credentials)
        for name in os.environ.keys() - wanted.keys():
            monkeypatch.delenv(name)
        for name, value in wanted.items() - os.environ.items():
            monkeypatch.setenv(name, value)
        yield FakeProvider(provider)
