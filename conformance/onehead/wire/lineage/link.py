"""A request and the one that it carries on from."""

from dataclasses import dataclass, field
from typing import Literal

from onehead.wire.request import Request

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
    root: "Link" = field(init=False)
    """The first request of its conversation."""
    first_try: "Link" = field(init=False)

    def __post_init__(self) -> None:
        self.root = self.parent.root if self.parent else self
        self.first_try = self.parent.first_try if self.parent and self.basis == "retry" else self
        if self.parent:
            self.parent.continued = True
