"""The pytest fixture, for agents that are built inside a test.

pytest loads this module in every run, so the provider is imported only when it is asked for.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from onehead.wire.fake_provider import FakeProvider


@pytest.fixture
def onehead_provider(monkeypatch: pytest.MonkeyPatch) -> Iterator["FakeProvider"]:
    """A fake model provider. Give your agent each of `.turns()`, then ask for `.report()`.

    For the length of the test, the usual base-URL variables point to `.url` and keys are dummies.
    """
    from onehead.wire.fake_provider import fake_provider

    yield from fake_provider(monkeypatch)
