"""Reads Python source: whose a file is, where a name was bound, and which statements never ran."""

from __future__ import annotations

import ast
import importlib.util
import os
import re
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple

OWN, USER, LIBRARY, IGNORED = range(4)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)

_LARGEST_FILE = 1_000_000
_LIBRARY_CHARACTERS = 1_200_000
_STANDARD = os.path.dirname(os.path.realpath(os.__file__)) + os.sep
_ONEHEAD = os.path.realpath(os.path.join(__file__, *[os.pardir] * 4)) + os.sep
_INSTALLED = re.compile(r".*[/\\](?:site|dist)-packages[/\\](\w*)")
# Their hooks run in the middle of a call, on a garbage collection or an import.
_TOOLS = ("hypothesis", "_pytest", "pluggy", "coverage", "_distutils", "_virtualenv", "__editable")


class Place(NamedTuple):
    """Some syntax, the scope that it is read in, and the name that it is given there."""

    node: Any
    scope: Scope
    name: str = ""


class Scope:
    """A module, class or function."""

    def __init__(self, node: Any, parent: Scope | None, file: str, rank: int) -> None:
        self.node, self.parent, self.file, self.rank = node, parent, file, rank
        self._children: dict[Any, Scope] = {}
        self._names: dict[str, list[Place]] | None = None
        self._methods: list[dict[str, list[Place]]] | None = None

    def child(self, node: Any) -> Scope:
        return self._children.setdefault(node, Scope(node, self, self.file, self.rank))

    def look_up(self, name: str) -> list[Place]:
        outer = self.parent
        while outer and isinstance(outer.node, ast.ClassDef):
            outer = outer.parent
        return self.names().get(name) or (outer.look_up(name) if outer else [])

    def names(self) -> dict[str, list[Place]]:
        """What is bound here. An assignment to `self.x` is listed as `.x`."""
        if self._names is None:
            self._names = {}
            for place in self._bindings():
                self._names.setdefault(place.name, []).append(place)
        return self._names

    def members(self, name: str) -> list[Place]:
        if self._methods is None:
            nodes = [node for node in self.node.body if isinstance(node, FUNCTIONS)]
            # A library's classes are large, and matter least.
            made = [n for n in nodes if self.rank < LIBRARY or getattr(n, "name", "") == "__init__"]
            self._methods = [self.child(node).names() for node in made]
        stored = [place for names in self._methods for place in names.get(f".{name}", [])]
        return self.names().get(name, []) + stored

    def _bindings(self) -> Iterator[Place]:
        if isinstance(self.node, FUNCTIONS) and self.parent:
            for parameter, default in parameters(self.node):
                yield Place(parameter, self, parameter.arg)
                if default:
                    yield Place(default, self.parent, parameter.arg)
        pending = self.node.body[::-1] if isinstance(self.node.body, list) else [self.node.body]
        while pending:
            node = pending.pop()
            yield from (Place(value, self, name) for name, value in _bound_by(node))
            if not isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                pending += children(node)[:2000][::-1]


def children(node: Any) -> list[Any]:
    return list(ast.iter_child_nodes(node))


def parameters(function: Any) -> list[tuple[ast.arg, Any]]:
    """Each with its default, or None."""
    given = function.args
    placed = given.posonlyargs + given.args
    defaults = [None] * (len(placed) - len(given.defaults)) + given.defaults + given.kw_defaults
    starred = [(rest, None) for rest in (given.vararg, given.kwarg) if rest]
    return [*zip(placed + given.kwonlyargs, defaults), *starred]


def last_name(node: Any) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))


def _bound_by(node: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        yield node.name, node
    elif isinstance(node, (ast.Import, ast.ImportFrom)):
        yield from ((alias.asname or alias.name.split(".")[0], node) for alias in node.names)
    elif isinstance(node, ast.Assign):
        for target in node.targets:
            yield from _assigned(target, node.value)
    elif isinstance(node, (ast.AnnAssign, ast.AugAssign, ast.NamedExpr)) and node.value:
        yield from _assigned(node.target, node.value)
    elif isinstance(node, (ast.For, ast.AsyncFor, ast.comprehension)):
        # The first of a pair, as in `for pattern, replacement in RULES`, is no worse a guess.
        yield from ((n.id, node.iter) for n in ast.walk(node.target) if isinstance(n, ast.Name))
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        method: Any = node.value.func
        if last_name(method) in ("append", "extend", "add", "update") and hasattr(method, "value"):
            for argument in node.value.args:
                yield from _assigned(method.value, argument)


def _assigned(target: Any, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(target, (ast.Tuple, ast.List)):
        paired = len(getattr(value, "elts", ())) == len(target.elts)
        for index, part in enumerate(target.elts):
            yield from _assigned(part, value.elts[index] if paired else value)
    elif isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, ast.Attribute) and last_name(target.value) in ("self", "cls"):
        yield f".{target.attr}", value
    elif isinstance(target, (ast.Subscript, ast.Attribute)):
        # The key goes along: it is a constant too, and may say that the value is a secret.
        key: Any = getattr(target, "slice", None) or ast.Constant(last_name(target))
        yield from _assigned(target.value, ast.Dict([key], [value]))


class Sources:
    def __init__(self, own_file: str | None) -> None:
        self._own = own_file and os.path.realpath(own_file)
        self._ranks: dict[str, int] = {}
        self._modules: dict[str, Scope | None] = {}
        self._library_characters = 0

    def rank(self, file: str) -> int:
        if file not in self._ranks:
            self._ranks[file] = self._rank(file)
        return self._ranks[file]

    def _rank(self, file: str) -> int:
        installed = _INSTALLED.match(file)
        if file.startswith("<") or (file.startswith(_STANDARD) and not installed):
            return IGNORED
        path = os.path.realpath(file)
        if path == self._own:
            return OWN
        if path.startswith(_ONEHEAD) or (installed and installed[1].startswith(_TOOLS)):
            return IGNORED
        if installed:
            return USER if installed[1] == "onehead_reference" else LIBRARY
        return IGNORED if path.startswith(_STANDARD) else USER

    def module(self, file: str | None) -> Scope | None:
        if file and file not in self._modules:
            try:
                self._modules[file] = self._parse(file, self.rank(file))
            except (OSError, SyntaxError, ValueError, RecursionError):
                self._modules[file] = None
        return self._modules[file] if file else None

    def _parse(self, file: str, rank: int) -> Scope | None:
        is_spent = rank == LIBRARY and self._library_characters > _LIBRARY_CHARACTERS
        if rank == IGNORED or is_spent or not file.endswith(".py"):
            return None
        with open(file, "rb") as stream:
            text = _without_huge_values(importlib.util.decode_source(stream.read()))
        size = len(text) - text.count("\n")
        if size > _LARGEST_FILE:
            return None
        self._library_characters += size * (rank == LIBRARY)
        # Under this name, any warning about the source is not shown a second time as the user's.
        return Scope(ast.parse(text, "<onehead>"), None, os.path.abspath(file), rank)

    def scopes_of(self, code: CodeType) -> list[Scope]:
        """The function that was compiled to `code`. Several lambdas may share its line."""
        line, found = code.co_firstlineno, []
        module = self.module(code.co_filename)
        pending = [(node, module) for node in module.node.body] if module else []
        while pending:
            node, scope = pending.pop()
            if not _first_line(node) <= line <= (getattr(node, "end_lineno", None) or line):
                continue
            if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                scope = scope.child(node)
                if (_first_line(node), getattr(node, "name", "<lambda>")) == (line, code.co_name):
                    found.append(scope)
            pending += [(child, scope) for child in children(node)]
        return found

    def imported(self, place: Place) -> list[Place]:
        """What an import statement gives to a name. Only modules that are loaded are read."""
        node, scope, name = place
        alias = next(a for a in node.names if (a.asname or a.name.split(".")[0]) in (name, "*"))
        if isinstance(node, ast.Import):
            return self.attribute(self._loaded(alias.name if alias.asname else name), "")
        file = self._loaded(node.module)
        if node.level:
            steps = [os.pardir] * node.level + (node.module or "").split(".")
            file = _file_at(os.path.join(scope.file, *steps))
        return self.attribute(file, name if alias.name == "*" else alias.name)

    def attribute(self, file: str | None, name: str) -> list[Place]:
        """A name in a module, or with no name the module itself."""
        if file and name and os.path.basename(file) == "__init__.py":
            inner = _file_at(os.path.join(os.path.dirname(file), name))
            if os.path.isfile(inner):
                file, name = inner, ""
        module = self.module(file)
        if module and name:
            stars = module.names().get("*", [])
            return module.names().get(name) or [star._replace(name=name) for star in stars]
        # A folder with no __init__.py is a package too.
        empty = Scope(ast.Module([], []), None, file or "", IGNORED)
        return [] if name else [Place((module or empty).node, module or empty)]

    def _loaded(self, name: str | None) -> str | None:
        names = getattr(sys.modules.get(name or ""), "__dict__", {})
        folders = (os.path.join(folder, "__init__.py") for folder in names.get("__path__", ()))
        return names.get("__file__") or next(folders, None)


def _file_at(stem: str) -> str:
    stem = os.path.normpath(stem)
    return f"{stem}.py" if os.path.isfile(f"{stem}.py") else os.path.join(stem, "__init__.py")


def _without_huge_values(text: str) -> str:
    """Tables are slow to parse. The lines stay where they were."""
    if len(text) < 200_000:
        return text
    pieces = re.split(r"\n(?=[A-Za-z_]\w*(?: ?[=:]| \w)|@)", text)
    for index, piece in enumerate(pieces):
        if len(piece) > 100_000 and re.match(r"\w+(:[^=\n]+)? *=", piece):
            pieces[index] = "pass" + "\n" * piece.count("\n")
    return "\n".join(pieces)


def _first_line(node: Any) -> int:
    return int(getattr((getattr(node, "decorator_list", None) or [node])[0], "lineno", 0))


def unreached_in(function: Any, lines: set[int], unseen: set[int], muted_at: int) -> list[int]:
    """The first line of each run of statements that have code, none of which was seen to run."""
    # Before 3.10, a jump to a jump is made straight to its end, and the line between is not seen.
    jumps = (ast.Continue, ast.Break, ast.Pass) if sys.version_info < (3, 10) else ()
    firsts, is_in_run = [], False
    pending = [s for s in function.body[::-1] if not muted_at or s.end_lineno < muted_at]
    while pending:
        node = pending.pop()
        if isinstance(node, (ast.stmt, ast.ExceptHandler)):
            own = lines.intersection(range(_first_line(node), (node.end_lineno or 0) + 1))
            if not own or isinstance(node, jumps):
                continue
            if own <= unseen:
                firsts += [] if is_in_run else [_first_line(node)]
                is_in_run = True
                continue
            is_in_run = False
        if not isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.expr)):
            pending += children(node)[::-1]
    return firsts
