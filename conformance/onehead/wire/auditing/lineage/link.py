"""A request and the one that it carries on from."""

from dataclasses import dataclass, field
from typing import Literal

from onehead.wire.auditing.request import Request

Basis = Literal["none", "retry", "exact", "near", "server", "turn"]


@dataclass(slots=True, eq=False)
class Link:
    request: Request
    parent: "Link | None" = None
    basis: Basis = "none"
    cut: int = 0
    """How much of the request's history stands for what the parent sent."""
    weak: bool = False
    """It rests on an opening message alone, and many chats open with "hi"."""
    side: bool = False
    continued: bool = False
    """A later request has it as its parent."""
    carried_on: bool = False
    """That request has the same tools, or with none the same head, unlike most side calls."""
    kept: int = field(init=False, default=0)
    """The length of the parent's stem, if this history starts with all of it. Otherwise 0."""
    # None stands for itself. A cycle would keep a whole log in memory while reports are written.
    _root: "Link | None" = field(init=False, default=None)
    _first_try: "Link | None" = field(init=False, default=None)

    def __post_init__(self) -> None:
        if self.parent:
            old, new = self.parent.request, self.request
            self.kept = len(old.stem) if new.history[: len(old.stem)] == old.stem else 0
            self.parent.continued = True
            self.parent.carried_on |= (
                old.tools == new.tools if old.tools else old.setup == new.setup
            )
            self._root = self.parent.root
            self._first_try = self.parent.first_try if self.basis == "retry" else None

    @property
    def root(self) -> "Link":
        """The first request of its conversation."""
        return self._root or self

    @property
    def first_try(self) -> "Link":
        return self._first_try or self
