"""The strings, patterns and numbers that are written in the functions that ran, or named by them.

Every value comes from source text. One that exists only at run time may be a key.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import re
import sys
from collections.abc import Iterator
from types import FrameType, FunctionType, MethodType
from typing import Any

from .python_scopes import (
    FUNCTIONS,
    LIBRARY,
    Place,
    Scope,
    Sources,
    children,
    last_name,
    parameters,
)
from .python_values import LONGEST, Resolver

_STEPS = 60_000
_TABLE_HEAD, _TABLE_MOST = 30, 150
_RE_FUNCTIONS = "compile|search|match|fullmatch|split|findall|finditer|sub|subn"
_LOGGING = re.compile(
    r"(?i)\.print|warnings\.warn|\.warn|std(err|out)\.write"
    r"|\w*log\w*\.(debug|info|warn|warning|error|exception|critical|log)"
)
_SECRET_NAME = re.compile(r"(?i)secret|passw|pwd|credential|(api|access|auth|private).?(key|token)")
_KEY_NAME = re.compile(r"(?i)(key|token|auth|authorization)s?$")
_SECRET_FORM = re.compile(
    r"\b(sk|pk|rk|gsk|hf|gh[pousr]|github_pat|glpat|xox\w|xai)[-_][\w-]{16}|\b(AKIA|AIza|eyJ)[\w-]{16}"
    r"|Bearer [\w.-]{16}|://[^/\s:]*:[^/\s]+@|PRIVATE KEY-----\s*\w"
    r"|(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{32}"
)


class EnteredFunction:
    """A function that was entered."""

    def __init__(self, frame: FrameType, rank: int, depth: int) -> None:
        self.code, self.rank, self.depth = frame.f_code, rank, depth
        self.globals = frame.f_globals
        # Identities alone: they tell which closure, partial or instance of several was called.
        self.held = {name: id(value) for name, value in frame.f_locals.items()}
        self.lines: set[int] = set()
        self.unseen: set[int] = set()
        self.muted_at = 0


def constants(entries: list[EnteredFunction], sources: Sources) -> dict[str, Any]:
    reader = _Reader(sources)
    entries = sorted(entries, key=lambda entry: (entry.rank, entry.depth * (entry.rank == LIBRARY)))
    makers = _makers(entries, sources)
    for entry in entries:
        if entry.rank == LIBRARY and reader.has_enough_of_libraries():
            break
        for scope in sources.scopes_of(entry.code):
            with contextlib.suppress(RecursionError):
                reader.read_function(scope, makers.get(entry, []))
    return reader.result()


def _makers(entries: list[EnteredFunction], sources: Sources) -> dict[EnteredFunction, list[Place]]:
    """Where the callable was made that ran, as in `build = partial(trim, limit=50)`."""
    spaces = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
    files = {space.get("__file__"): space for space in spaces + [e.globals for e in entries]}
    by_code = {id(entry.code): entry for entry in entries}
    by_self = {e.held["self"]: e for e in reversed(entries) if "self" in e.held}
    best: dict[EnteredFunction, tuple[float, list[Place]]] = {}
    for file, space in files.items():
        if not isinstance(file, str) or ("-packages" in file and not _ran_in(space, entries)):
            continue
        for name, value in list(space.items()) if sources.rank(file) < LIBRARY else ():
            function, bound = _taken_apart(value)
            entry = by_code.get(id(function.__code__)) if function else by_self.get(id(value))
            if entry and bound:
                fit = sum(id(part) in entry.held.values() for part in bound)
                score = fit + fit / len(bound)
                if score > best.get(entry, (0,))[0]:
                    best[entry] = score, sources.attribute(file, name)
    return {entry: places for entry, (_, places) in best.items()}


def _ran_in(space: dict[str, Any], entries: list[EnteredFunction]) -> bool:
    return bool(entries) and entries[0].globals is space


def _taken_apart(value: Any) -> tuple[Any, list[Any]]:
    """A callable's function and what is bound to it. Asks the value nothing: it may be a proxy."""
    if type(value) is functools.partial:
        function, bound = _taken_apart(value.func)
        return function, [*bound, *value.args, *value.keywords.values()]
    if type(value) is MethodType:
        return _taken_apart(value.__func__)[0], [value.__self__]
    if type(value) is FunctionType:
        with contextlib.suppress(ValueError):
            return value, [cell.cell_contents for cell in value.__closure__ or ()]
    return None, [value]


class _Reader:
    def __init__(self, sources: Sources) -> None:
        self._resolver = Resolver(sources)
        self._found: list[tuple[int, bool, Any]] = []
        self._sums: list[tuple[int, Place]] = []
        self._regex_calls: list[Place] = []
        self._secrets: set[str] = set()
        self._attributes: dict[str, bool] = {}
        self._seen: set[tuple[Any, bool]] = set()
        self._has_sets = self._is_deep_in_table = False
        self._steps = 0

    def has_enough_of_libraries(self) -> bool:
        return len({value for rank, _, value in self._found if rank == LIBRARY}) > 150

    def read_function(self, scope: Scope, makers: list[Place]) -> None:
        assert scope.parent
        self._read(Place(scope.node, scope.parent))
        outer: Scope | None = scope.parent
        while outer:
            if isinstance(outer.node, ast.ClassDef):
                self._meet_class(outer)
            outer = outer.parent
        self._follow(makers or self._only_maker(scope), False)

    def _only_maker(self, scope: Scope) -> list[Place]:
        """A callable with no name was made by the only call of its factory, if there is one."""
        factory = scope.parent
        if not factory or not factory.parent or factory.parent.parent or scope.rank == LIBRARY:
            return []
        name, module = getattr(factory.node, "name", None), factory.parent
        calls = self._resolver.calls_in(module).get(name, [])
        return [Place(calls[0], module)] if len(calls) == 1 else []

    def _read(self, place: Place, is_tested: bool = False) -> None:
        """`is_tested`: the value is only on the right of `in`, where a set's order cannot show."""
        node, scope, name = place
        self._steps += 1
        if (node, is_tested) in self._seen or self._steps > _STEPS:
            return
        self._seen.add((node, is_tested))
        self._has_sets |= not is_tested and _makes_set(node, scope)
        if isinstance(node, ast.Constant):
            self._add(node.value, scope, name)
        elif isinstance(node, (ast.Name, ast.Attribute)):
            self._read_reference(place, is_tested)
        else:
            if isinstance(node, ast.Call):
                self._note_call(place)
            if isinstance(node, (ast.BinOp, ast.Call, ast.JoinedStr)):
                self._sums.append((len(self._found), place))
                self._add(None, scope, name)
            was_deep = self._is_deep_in_table
            is_table = isinstance(node, (ast.Dict, ast.List, ast.Tuple, ast.Set))
            for index, (part, is_part_tested) in enumerate(_parts(place, is_tested)):
                if is_table and index > _TABLE_MOST:
                    break
                self._is_deep_in_table = was_deep or (is_table and index >= _TABLE_HEAD)
                self._read(part, is_part_tested)
            self._is_deep_in_table = was_deep

    def _add(self, value: Any, scope: Scope, name: str) -> None:
        if isinstance(value, bytes):
            value = value.decode(errors="ignore")
        if isinstance(value, str) and _is_named_secret(name, value):
            self._secrets.add(value)
        self._found.append((scope.rank, self._is_deep_in_table, value))

    def _note_call(self, place: Place) -> None:
        self._resolver.note_call(place)
        function = place.node.func
        if re.fullmatch(_RE_FUNCTIONS, last_name(function)):
            root = getattr(function, "value", function)
            imports = [found.node for found in place.scope.look_up(last_name(root))]
            modules = {getattr(node, "module", None) for node in imports}
            aliases = [a for node in imports if isinstance(node, ast.Import) for a in node.names]
            modules |= {a.name for a in aliases if (a.asname or a.name) == last_name(root)}
            if modules & {"re", "regex", "re2"}:
                self._regex_calls.append(place)

    def _read_reference(self, place: Place, is_tested: bool) -> None:
        node, scope, _ = place
        if isinstance(node, ast.Attribute):
            self._attributes[node.attr] = is_tested and self._attributes.get(node.attr, True)
            self._read(Place(node.value, scope))
        elif not isinstance(node.ctx, ast.Load):
            return
        self._follow(self._resolver.definitions(place), is_tested)

    def _follow(self, places: list[Place], is_tested: bool) -> None:
        for place in places:
            node, scope, _ = place
            if isinstance(node, ast.ClassDef):
                self._meet_class(scope.child(node))
            elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                # Its body counts only if it is entered.
                self._follow([Place(d, scope) for d in node.decorator_list], False)
            elif not isinstance(node, (ast.Module, ast.arg)):
                self._read(place, is_tested)

    def _meet_class(self, scope: Scope) -> None:
        if scope in self._resolver.classes or not scope.parent:
            return
        self._resolver.classes.append(scope)
        self._follow([Place(base, scope.parent) for base in scope.node.bases], False)
        is_enum = any(last_name(base).endswith(("Enum", "Flag")) for base in scope.node.bases)
        for name in list(scope.names() if is_enum else self._attributes):
            self._follow(scope.members(name), self._attributes.get(name, False))

    def result(self) -> dict[str, Any]:
        found = list(self._found)
        for index, place in reversed(self._sums):
            rank, is_late, _ = found[index]
            found[index : index + 1] = [(rank, is_late, v) for v in self._resolver.folded(place)]
        found.sort(key=lambda item: item[:2])
        calls = sorted(self._regex_calls, key=lambda place: place.scope.rank)
        patterns = self._fit_to_show(p for call in calls for p in self._resolver.patterns(call))[
            :12
        ]
        spelled = {p.replace("(?x)", "", 1) for p in patterns if re.search(r"[\\[(*+?^$]", p)}
        texts = [(rank, value) for rank, _, value in found if value not in spelled]
        ours = self._fit_to_show(value for rank, value in texts if rank < LIBRARY)[:150]
        theirs = self._fit_to_show(v for rank, v in texts if rank == LIBRARY and v not in ours)
        numbers = (v for _, _, v in found if type(v) in (int, float) and 1 <= v < 2**53)
        return {
            "strings": ours + theirs[:40],
            "patterns": patterns,
            "numbers": list(dict.fromkeys(int(n) for n in numbers if n == int(n)))[:40],
            "has_sets": self._has_sets,
        }

    def _fit_to_show(self, values: Iterator[Any]) -> list[str]:
        texts = dict.fromkeys(v for v in values if isinstance(v, str) and 0 < len(v) <= LONGEST)
        return [
            text
            for text in list(texts)[:400]
            if not _SECRET_FORM.search(text) and not any(key in text for key in self._secrets)
        ]


def _is_named_secret(name: str, value: str) -> bool:
    # Not a marker such as END_TOKEN = "<|end_of_text|>", nor the name of a variable.
    if re.search(r"\s|^[<[{]|^[A-Z]+(_[A-Z]+)+$", value[:LONGEST]):
        return False
    return len(value) >= (8 if _SECRET_NAME.search(name) else 16 if _KEY_NAME.search(name) else 1e9)


def _makes_set(node: Any, scope: Scope) -> bool:
    if isinstance(node, ast.Name):
        return node.id in ("set", "frozenset", "hash") and not scope.look_up(node.id)
    if isinstance(node, ast.BinOp):
        views = {last_name(getattr(side, "func", None)) for side in (node.left, node.right)}
        return bool(views & {"keys", "items"})
    return isinstance(node, (ast.Set, ast.SetComp))


def _parts(place: Place, is_tested: bool) -> Iterator[tuple[Place, bool]]:
    """What is worth reading inside a node, in source order, each with the name that it gets."""
    node, scope, name = place
    if isinstance(node, FUNCTIONS):
        yield from ((Place(value, scope, p.arg), True) for p, value in parameters(node) if value)
        body = node.body if isinstance(node.body, list) else [node.body]
        yield from ((Place(part, scope.child(node)), False) for part in body)
    elif isinstance(node, (ast.Assign, ast.AnnAssign)):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        yield from ((Place(target, scope), False) for target in targets)
        # A variable's uses say whether it is only tested.
        yield Place(node.value, scope, _label(targets[0])), isinstance(targets[0], ast.Name)
    elif isinstance(node, ast.Compare):
        yield Place(node.left, scope), False
        for index, right in enumerate(node.comparators):
            is_in = isinstance(node.ops[index], (ast.In, ast.NotIn))
            yield Place(right, scope, "" if is_in else _label(node.left)), is_in
    elif isinstance(node, ast.Dict):
        for index, key in enumerate(node.keys):
            yield Place(key, scope), False
            yield Place(node.values[index], scope, _label(key) or name), False
    elif isinstance(node, ast.Call):
        yield from _parts_of_call(place, is_tested)
    else:
        is_passed_on = is_tested and isinstance(node, (ast.BinOp, ast.IfExp, ast.BoolOp))
        yield from ((Place(part, scope, name), is_passed_on) for part in _plain_parts(node))


def _parts_of_call(place: Place, is_tested: bool) -> Iterator[tuple[Place, bool]]:
    node, scope, name = place
    called, owner = last_name(node.func), getattr(node.func, "value", None)
    if _LOGGING.fullmatch(f"{last_name(getattr(owner, 'func', owner))}.{called}"):
        return
    if called in ("import_module", "__import__", "getLogger", "TypeVar"):
        return
    is_tested = is_tested and called in ("set", "frozenset")
    yield Place(node.func, scope), is_tested
    start, end = int(called == "cast"), 1 if called == "isinstance" else None
    for index, argument in enumerate(node.args[start:end]):
        # As in os.getenv("API_KEY", "a default").
        yield (
            Place(argument, scope, f"{_label(node.args[0]) * bool(index)} {name}".strip()),
            is_tested,
        )
    yield from ((Place(word.value, scope, word.arg or ""), False) for word in node.keywords)


def _plain_parts(node: Any) -> list[Any]:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if node is None or is_docstring or isinstance(node, ast.Raise):
        return []
    if isinstance(node, ast.IfExp):
        return [node.body, node.test, node.orelse]
    if isinstance(node, ast.FormattedValue):
        return [node.value]
    return [node.test] if isinstance(node, ast.Assert) else _without_error_texts(children(node))


def _without_error_texts(nodes: list[Any]) -> list[Any]:
    """Leaves out `text = "..."` before `raise Error(text)`."""
    return [
        node
        for node, following in zip(nodes, [*nodes[1:], None])
        if not isinstance(following, ast.Raise)
        or not isinstance(node, ast.Assign)
        or not isinstance(node.value, (ast.Constant, ast.JoinedStr))
    ]


def _label(node: Any) -> str:
    if isinstance(node, ast.Subscript):
        node = node.slice if sys.version_info >= (3, 9) else getattr(node.slice, "value", None)
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return str(node.value)[:80] if is_text else last_name(node)
