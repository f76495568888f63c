"""A source file in either language: what is written in it, and what each name stands for."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["text", "pattern", "number", "formula", "set", "name", "member", "import"]
ANY_NAME = "*"
"""What `from x import *` and `export * from` are bound to."""


@dataclass(eq=False, slots=True)
class Token:
    """A formula's value is an operator and its operands. An import's is a path and a name."""

    kind: Kind
    value: Any
    line: int
    labels: tuple[list[str], ...] = ()
    """The names that it is assigned to, passed as or compared with."""
    is_tested: bool = False
    """It stands on the right of `in`, where a set's order cannot show."""
    is_field: bool = False
    """A name that may be a key in a JSON object, as in JavaScript's `input.path`."""


@dataclass(slots=True)
class Lines:
    first: int
    last: float = float("inf")

    def __contains__(self, line: int) -> bool:
        return self.first <= line <= self.last


@dataclass(slots=True)
class Binding:
    tokens: list[Token]
    scope: Lines | None = None
    """Where a local name can be seen."""


@dataclass(eq=False)
class File:
    path: str
    is_library: bool
    tokens: list[Token] = field(default_factory=list)
    bindings: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    function_ends: dict[int, int] = field(default_factory=dict)
    statement_starts: dict[int, int] = field(default_factory=dict)
    """For each line, the first line of its statement."""
    plain_lines: set[int] = field(default_factory=set)
    """Those whose conditions decide only which other lines run, unlike `a if b else c`."""

    def bound(self, name: str, line: int = 0) -> list[Binding]:
        return [b for b in self.bindings.get(name, ()) if b.scope is None or line in b.scope]
