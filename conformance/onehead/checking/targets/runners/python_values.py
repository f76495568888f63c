"""Works out, from source alone, what a name stands for and which values an expression may have."""

from __future__ import annotations

import ast
import contextlib
import itertools
import math
import operator
import re
from collections.abc import Iterator
from typing import Any

from .python_scopes import LIBRARY, Place, Scope, Sources, last_name, parameters

LONGEST = 400
_MOST_VALUES = 24
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_OPERATORS: dict[Any, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
}
_FUNCTIONS: dict[str, Any] = {
    "int": int,
    "float": float,
    "round": round,
    "floor": math.floor,
    "ceil": math.ceil,
    "escape": re.escape,
}


class Resolver:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._calls: dict[str, list[Place]] = {}
        self._module_calls: dict[Scope, dict[Any, list[ast.Call]]] = {}
        self._values: dict[Any, list[Any]] = {}
        # An attribute may belong to any class that the code has mentioned.
        self.classes: list[Scope] = []

    def note_call(self, place: Place) -> None:
        call = place.node
        if last_name(call.func) == "partial" and call.args:
            call = ast.Call(call.args[0], call.args[1:], call.keywords)
        self._calls.setdefault(last_name(call.func), []).append(Place(call, place.scope))

    def calls_in(self, module: Scope) -> dict[Any, list[ast.Call]]:
        if module not in self._module_calls:
            calls = self._module_calls[module] = {}
            for node in ast.walk(module.node):
                if isinstance(node, ast.Call):
                    calls.setdefault(last_name(node.func), []).append(node)
        return self._module_calls[module]

    def definitions(self, place: Place) -> list[Place]:
        node, scope, _ = place
        if isinstance(node, ast.Name):
            found = scope.look_up(node.id)
            return self._imported(found or [s._replace(name=node.id) for s in scope.look_up("*")])
        if not isinstance(node, ast.Attribute):
            return []
        owners = self.definitions(Place(node.value, scope))
        modules = [owner.scope.file for owner in owners if isinstance(owner.node, ast.Module)]
        if modules:
            return self._imported(self._sources.attribute(modules[0], node.attr))
        return [member for known in self.classes for member in known.members(node.attr)]

    def _imported(self, places: list[Place], depth: int = 0) -> list[Place]:
        found = []
        for place in places[:_MOST_VALUES]:
            if not isinstance(place.node, (ast.Import, ast.ImportFrom)):
                found.append(place)
            elif depth < 5 and place.scope.rank < LIBRARY:
                found += self._imported(self._sources.imported(place), depth + 1)
        return found

    def folded(self, place: Place) -> list[Any]:
        """The results of arithmetic or of joining text. A product counts as the size it sets."""
        with contextlib.suppress(RecursionError):
            results = self.values(place)[:4]
            return [int(v) if isinstance(v, float) and 1 <= v < 2**53 else v for v in results]
        return []

    def patterns(self, call: Place) -> list[str]:
        node, scope, _ = call
        given = node.args[:1] or [word.value for word in node.keywords if word.arg == "pattern"]
        flags = [n for part in node.args[1:] + node.keywords for n in ast.walk(part)]
        flags += [f.node for n in flags if isinstance(n, ast.Name) for f in scope.look_up(n.id)]
        names = {
            last_name(n) for flag in flags if isinstance(flag, ast.expr) for n in ast.walk(flag)
        }
        prefix = "(?x)" if names & {"X", "VERBOSE"} else ""
        values = [value for part in given for value in self.values(Place(part, scope))]
        return [prefix + value for value in values if isinstance(value, str) and value]

    def values(self, place: Place) -> list[Any]:
        """A collection stands for its items, so that a loop over it has them too."""
        if place.node not in self._values:
            self._values[place.node] = []  # A name may be defined by way of itself.
            found = itertools.islice(self._evaluate(place), _MOST_VALUES)
            self._values[place.node] = list(dict.fromkeys(found))
        return self._values[place.node]

    def _evaluate(self, place: Place) -> Iterator[Any]:
        node, scope, _ = place
        if isinstance(node, ast.Constant):
            if type(node.value) in (str, int, float):
                yield node.value
        elif isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
            sides = (self.values(Place(side, scope)) for side in (node.left, node.right))
            for left, right in itertools.product(*sides):
                yield from _calculate(type(node.op), left, right)
        elif isinstance(node, ast.JoinedStr):
            pieces = (self.values(Place(piece, scope))[:4] for piece in node.values)
            for chosen in itertools.product(*pieces):
                yield "".join(str(piece)[: LONGEST + 1] for piece in chosen)
        elif isinstance(node, ast.Call):
            yield from self._returned(node, scope)
        else:
            for source in self._alternatives(place):
                yield from self.values(source)

    def _alternatives(self, place: Place) -> list[Place]:
        node, scope, _ = place
        if isinstance(node, ast.Attribute) and node.attr == "value":
            return [Place(node.value, scope)]
        if isinstance(node, (ast.Name, ast.Attribute)):
            return self.definitions(place)
        if isinstance(node, ast.arg):
            return self._arguments(node, scope)
        if isinstance(node, ast.IfExp):
            return [Place(node.body, scope), Place(node.orelse, scope)]
        parts = getattr(node, "elts", None) or getattr(node, "values", [])
        if isinstance(node, (ast.Subscript, ast.FormattedValue, ast.Starred)):
            parts = [node.value]
        elif isinstance(node, (ast.ListComp, ast.GeneratorExp)):
            parts = [node.elt]
        return [Place(part, scope) for part in parts[:_MOST_VALUES]]

    def _arguments(self, parameter: ast.arg, function: Scope) -> list[Place]:
        names = [each.arg for each, _ in parameters(function.node)]
        index = names.index(parameter.arg) - (names[0] in ("self", "cls"))
        name = getattr(function.node, "name", "<lambda>")
        if name == "__init__" and function.parent:
            name = function.parent.node.name
        found = []
        for call, scope, _ in self._calls.get(name, []) if index >= 0 else []:
            words = [word.value for word in call.keywords if word.arg == parameter.arg]
            found += [Place(given, scope) for given in words or call.args[index : index + 1]]
        return found

    def _returned(self, call: ast.Call, scope: Scope) -> Iterator[Any]:
        name, owner = last_name(call.func), Place(getattr(call.func, "value", None), scope)
        if name in _FUNCTIONS and len(call.args) == 1:
            for value in self.values(Place(call.args[0], scope)):
                with contextlib.suppress(TypeError, ValueError, OverflowError):
                    yield _FUNCTIONS[name](value)
        elif name == "timedelta":
            for word in call.keywords:
                for count in self.values(Place(word.value, scope)):
                    yield from _calculate(ast.Mult, count, _SECONDS.get(word.arg or "", 0))
        elif name == "join" and call.args and self.values(owner) == ["|"]:
            yield "|".join(str(v)[: LONGEST + 1] for v in self.values(Place(call.args[0], scope)))
        elif name in ("getenv", "get") and len(call.args) == 2:
            yield from self.values(Place(call.args[1], scope))
        elif name in ("items", "keys", "values"):
            for table, where, _ in self.definitions(owner):
                for part in ("keys", "values") if name == "items" else (name,):
                    items = ast.List(
                        [item for item in getattr(table, part, []) if item], ast.Load()
                    )
                    yield from self.values(Place(items, where))


def _calculate(kind: Any, left: Any, right: Any) -> list[Any]:
    """No result if it would be huge."""
    with contextlib.suppress(TypeError, ValueError, ArithmeticError):
        sizes = [len(side) if isinstance(side, str) else abs(side) for side in (left, right)]
        if isinstance(left, str) or isinstance(right, str):
            is_small = kind is ast.Add or (kind is ast.Mult and sizes[0] * sizes[1] <= LONGEST)
            is_small = is_small and max(sizes) <= LONGEST
        else:
            is_small = max(sizes) < 2**64 and (kind not in (ast.Pow, ast.LShift) or sizes[1] < 64)
        return [_OPERATORS[kind](left, right)] if is_small else []
    return []
