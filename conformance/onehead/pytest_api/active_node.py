"""What pytest is doing, for `conformance` to see. The plugin loads this in every run."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

    from onehead.pytest_api.api import Subject

NOTES_SECTION = "onehead"
"""Notes travel in a section of a test's report, which pytest-xdist carries home."""


class ActiveNode:
    """One node that is being collected or run."""

    def __init__(self, node: "pytest.Collector | pytest.Item", *, defers: bool) -> None:
        self.node = node
        self.defers = defers
        """Whether tests can still be added to the node."""
        self.subjects: list[Subject] = []


active_nodes: list[ActiveNode] = []


@contextmanager
def entered(active: ActiveNode) -> Iterator[ActiveNode]:
    active_nodes.append(active)
    try:
        yield active
    finally:
        active_nodes.pop()
