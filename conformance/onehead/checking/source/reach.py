"""From the functions that ran to what they name, through any number of names and files."""

import contextlib
import operator
import os
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from onehead.checking.source import python
from onehead.checking.source.tokens import ANY_NAME, File, Token
from onehead.core.model import Json

_LARGEST_FILE, _LIBRARY_BYTES = 4_000_000, 1_000_000
_TABLE_HEAD, _DEEPEST, _MOST_IMPORTS = 60, 6, 4
_OPERATORS: dict[str, Any] = {
    "+": operator.add,
    "*": lambda left, right: float(left + 0) * right,
    "**": lambda left, right: float(left + 0) ** right,
    "<<": lambda left, right: left * 2.0**right,
    "join": "{}{}".format,
}
_ENDING = re.compile(r"([/\\](index|__init__))?(\.(py|[cm]?[jt]sx?))?$")
_Definition = tuple[File, list[Token]]


class Found(NamedTuple):
    file: File
    token: Token
    is_late: bool = False
    """It is far down a table."""
    is_tested: bool = False


class Files:
    """Each is read once. One that cannot be read or parsed is empty."""

    def __init__(self) -> None:
        self._read: dict[str, File] = {}
        self._is_library: dict[str, bool] = {}
        self._by_stem: dict[str, str] = {}
        self._entered: dict[str, set[int]] = defaultdict(set)
        self._library_bytes: dict[str, int] = {}

    def note(self, loaded: dict[str, bool], functions: list[Json]) -> None:
        self._is_library |= loaded
        self._by_stem = {_stem(path): path for path in sorted(self._is_library, key=len)}
        for row in functions:
            path, is_bundled = row["file"], row["is_library"] and not row["file"].endswith(".py")
            if is_bundled and row["first"] not in self._entered[path]:
                self._entered[path].add(row["first"])
                self._read.pop(path, None)

    def at(self, path: str) -> File:
        if path not in self._read:
            self._read[path] = File(path, self._is_library.get(path, False))
            with contextlib.suppress(OSError, SyntaxError, ValueError, RecursionError, MemoryError):
                self._fill(self._read[path])
        return self._read[path]

    def _fill(self, file: File) -> None:
        content, room = Path(file.path).read_bytes(), _LARGEST_FILE
        read = python.read
        if not file.path.endswith(".py"):
            from onehead.checking.source import javascript  # Its patterns are slow to compile.

            read = javascript.read
            if file.is_library:
                content = javascript.abridged(content, self._entered[file.path])
        if file.is_library:
            self._library_bytes[file.path] = 0
            room = _LIBRARY_BYTES - sum(self._library_bytes.values())
        if (size := len(content) - content.count(b"\n")) <= room:
            self._library_bytes[file.path] = size if file.is_library else 0
            read(file, content)

    def imported(self, path: str) -> list[File]:
        """The loaded file with that ending, or else the first ones in a folder of that name."""
        stem = _stem(path)
        files = [file for other, file in self._by_stem.items() if other.endswith(stem)][:1]
        inside = (f for f in self._by_stem.values() if stem + os.sep in f and not f.endswith(".py"))
        return [self.at(file) for file in files or list(inside)[:5]]


class Reach:
    """Names are matched without types, so `.limit` is any `limit` in a file that was come to."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._opened: dict[File, None] = {}
        self._members: dict[str, None] = {}
        self._seen: set[tuple[Token, bool]] = set()
        self.found: list[Found] = []

    def follow(self, file: File, tokens: list[Token]) -> None:
        pending = deque([*(Found(file, token) for token in tokens), *self._open(file)])
        while pending:
            file, token, _, is_tested = found = pending.popleft()
            if (token, is_tested) in self._seen:
                continue
            self._seen.add((token, is_tested))
            self.found.append(found)
            if token.kind == "member" and not file.is_library:
                self._members[token.value] = None
            for home, bound in self.definitions(file, token):
                pending += self._open(home)
                pending += _found(home, bound, token.is_tested)

    def _open(self, file: File) -> list[Found]:
        members = () if file in self._opened else self._members
        self._opened[file] = None
        bound = (pair for name in members for pair in self._member(file, name))
        return [found for home, tokens in bound for found in _found(home, tokens, False)]

    def definitions(self, file: File, token: Token) -> Iterator[_Definition]:
        """What a name may stand for. Each file on the way is given too, with no tokens."""
        if token.kind == "name":
            yield from self._bound(file, token.value, token.line)
        elif token.kind == "member" and file.is_library:
            yield from ((file, binding.tokens) for binding in file.bound(token.value))
        elif token.kind == "member":
            for home in list(self._opened):
                yield from self._member(home, token.value)

    def _member(self, file: File, name: str) -> Iterable[_Definition]:
        return self._bound(file, name, imports=1) if file.bound(name) else ()

    def _bound(
        self, file: File, name: str, line: int = 0, imports: int = 0
    ) -> Iterator[_Definition]:
        """`imports` counts those that led to this file."""
        others = file.bound(ANY_NAME) + (file.bound("default") if imports else [])
        yield file, []
        for binding in file.bound(name, line) or others:
            if not binding.tokens or binding.tokens[0].kind != "import":
                yield file, binding.tokens
            # A library's own imports lead everywhere, unless they hand on what was asked for.
            elif imports < _MOST_IMPORTS and (imports or not file.is_library):
                for path, wanted in (token.value for token in binding.tokens):
                    for home in self._files.imported(path):
                        yield from self._bound(home, wanted.replace(ANY_NAME, name), 0, imports + 1)

    def value(self, file: File, token: Token, depth: int = _DEEPEST) -> Any:
        """A literal, or what a formula of literals comes to, such as `128 * 1024`. Or None."""
        if token.kind in ("text", "pattern", "number"):
            is_whole = isinstance(token.value, float) and token.value.is_integer()
            return int(token.value) if is_whole else token.value
        if depth and token.kind == "formula":
            sign, operands = token.value
            values = [self.value(file, operand, depth - 1) for operand in operands]
            with contextlib.suppress(TypeError, ArithmeticError):
                return None if None in values else reduce(_OPERATORS[sign], values)
        for home, tokens in self.definitions(file, token) if depth else ():
            # The last, as in `int(os.getenv("LIMIT", 50))`.
            if tokens and (tokens[0].kind == "formula" or len(tokens) < 6):
                return self.value(home, tokens[0 if tokens[0].kind == "formula" else -1], depth - 1)
        return None


def _found(file: File, tokens: list[Token], is_tested: bool) -> list[Found]:
    head = tokens[: 10 * _TABLE_HEAD]
    return [Found(file, token, at >= _TABLE_HEAD, is_tested) for at, token in enumerate(head)]


def _stem(path: str) -> str:
    return _ENDING.sub("", path, count=1)
