"""Reads a Python file."""

import ast
import os
import re
import sys
import warnings
from collections.abc import Iterator
from typing import Any

from onehead.checking.source.tokens import Binding, File, Kind, Lines, Token

_OPERATORS = {ast.Add: "+", ast.Mult: "*", ast.Pow: "**", ast.LShift: "<<"}
_TAKES_A_PATTERN = re.compile(r"(re|regex)\.(compile|search|\w*match|split|find\w+|subn?)")
_TAKES_NO_INPUT = re.compile(
    r"(?i)\.print|.*\.(warn|getLogger|TypeVar|import_module)|std(err|out)\.write"
    r"|\w*log\w*\.(debug|info|warning|error|exception|critical|log)"
)
_LONGEST_TABLE = 300


def read(file: File, content: bytes) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(content)
    reader = _TreeReader(file)
    reader.read(tree, [])
    file.plain_lines = set(file.statement_starts) - reader.choosing_lines


class _TreeReader:
    def __init__(self, file: File) -> None:
        self._file = file
        self._scope: Lines | None = None
        self.choosing_lines: set[int] = set()

    def read(self, node: Any, labels: list[str], is_tested: bool = False) -> list[Token]:
        start = len(self._file.tokens)
        if isinstance(node, ast.stmt | ast.ExceptHandler):
            lines = range(node.lineno, (node.end_lineno or 0) + 1)
            self._file.statement_starts |= dict.fromkeys(lines, node.lineno)
        if _chooses(node):
            self.choosing_lines.update(range(node.lineno, node.end_lineno + 1))
        for kind, value in _meanings(node):
            self._file.tokens.append(Token(kind, value, node.lineno, (labels,), is_tested))
        if isinstance(node, ast.stmt):
            self._read_statement(node)
        else:
            self._read_expression(node, labels, is_tested)
        return self._file.tokens[start:]

    def _read_statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Raise() | ast.Expr(ast.Constant()):
                pass  # No input waits for an error's text or a docstring.
            case ast.Assert(test):
                self.read(test, [])
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._read_function(node)
            case ast.ClassDef():
                bases = [token for base in node.bases for token in self.read(base, [])]
                body = [token for statement in node.body for token in self.read(statement, [])]
                is_enum = any(_name(base).endswith(("Enum", "Flag")) for base in node.bases)
                self._bind(node.name, bases + body if is_enum else bases)
            case ast.Import() | ast.ImportFrom():
                self._read_import(node)
            case ast.Assign():
                self._read_assignment(node.targets, node.value)
            case ast.AnnAssign() | ast.AugAssign():
                self._read_assignment([node.target], node.value)
            case ast.Expr(ast.Call(ast.Attribute(owner, "append" | "extend" | "add" | "update"))):
                self._bind(_name(owner), self.read(node.value, []))
            case _:
                # The cases of a `match` are compared with its subject.
                self._read_parts(node, [_name(getattr(node, "subject", None))])

    def _read_expression(self, node: Any, labels: list[str], is_tested: bool) -> None:
        match node:
            case None | ast.Constant() | ast.Name():
                pass
            case ast.Lambda():
                self._read_function(node)
            case ast.NamedExpr():
                self._read_assignment([node.target], node.value)
            case ast.Call():
                self._read_call(node, labels, is_tested)
            case ast.Compare(left, operators, rights):
                names = [_name(s) for s in (left, *rights) if not isinstance(s, ast.Constant)]
                for operator, side in zip([None, *operators], [left, *rights], strict=True):
                    self.read(side, names, isinstance(operator, ast.In | ast.NotIn))
            case ast.Dict(keys, values):
                for key, value in zip(keys[:_LONGEST_TABLE], values, strict=False):
                    self.read(key, labels)
                    self.read(value, [*labels, _name(key)])
            case ast.Subscript(owner) | ast.Attribute(owner):
                self.read(owner, [] if isinstance(owner, ast.Name | ast.Attribute) else labels)
                self.read(getattr(node, "slice", None), [])
            case _:
                self._read_parts(node, labels)

    def _read_parts(self, node: ast.AST, labels: list[str]) -> None:
        parts = [part for part in ast.iter_child_nodes(node) if part._fields]
        for part in parts[: _LONGEST_TABLE if hasattr(node, "elts") else None]:
            self.read(part, labels)

    def _read_function(self, node: Any) -> None:
        decorators = getattr(node, "decorator_list", [])
        first = min(part.lineno for part in (node, *decorators))
        self._file.function_ends[first] = max(
            node.end_lineno, self._file.function_ends.get(first, 0)
        )
        outer, self._scope = self._scope, Lines(first, node.end_lineno)
        for decorator in decorators:
            self.read(decorator, [])
        given = node.args
        names = [*given.posonlyargs, *given.args, *given.kwonlyargs]
        for name, default in zip(
            names[::-1], (given.defaults + given.kw_defaults)[::-1], strict=False
        ):
            self._bind(name.arg, self.read(default, [name.arg]))
        for part in node.body if isinstance(node.body, list) else [node.body]:
            # As in `def password(): return "..."`.
            is_getter = isinstance(part, ast.Return) and isinstance(part.value, ast.Constant)
            self.read(part.value if is_getter else part, [node.name] if is_getter else [])
        self._scope = outer

    def _read_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            module, name = alias.name, ""
            if isinstance(node, ast.ImportFrom):
                module, name = node.module or "", alias.name
            path = os.path.join(os.sep, *module.split("."))
            if level := getattr(node, "level", 0):
                path = os.path.normpath(os.path.join(self._file.path, *[os.pardir] * level) + path)
            elif module.partition(".")[0] in sys.stdlib_module_names:
                continue
            # The name may be a module itself.
            places = [(path, name), (os.path.join(path, name), "")] if name else [(path, "")]
            tokens = [Token("import", place, node.lineno) for place in places]
            self._bind(alias.asname or alias.name.partition(".")[0], tokens)

    def _read_assignment(self, targets: list[Any], value: Any) -> None:
        match targets, value:
            case [ast.Tuple(names)], ast.Tuple(values) if len(names) == len(values):
                for name, one in zip(names, values, strict=True):
                    self._read_assignment([name], one)
                return
        parts = [part for target in targets for part in ast.walk(target)]
        tokens = self.read(value, [_name(part) for part in parts])
        for part in parts:
            if isinstance(part, ast.Attribute):
                self._file.bindings[part.attr].append(Binding(tokens))
            elif isinstance(part, ast.Subscript):
                tokens = tokens + self.read(part.slice, [])
            elif isinstance(part, ast.Name) and part.id not in ("self", "cls"):
                self._bind(part.id, tokens)

    def _read_call(self, node: ast.Call, labels: list[str], is_tested: bool) -> None:
        owner, called = _name(getattr(node.func, "value", None)), _name(node.func)
        if _TAKES_NO_INPUT.fullmatch(f"{owner}.{called}"):
            return
        self.read(node.func, labels)
        # As in `password.startswith("...")` and `os.getenv("PASSWORD", "...")`.
        names = [_name(argument) for argument in node.args]
        for index, argument in enumerate(node.args[: 1 if called == "isinstance" else None]):
            is_key = called in ("get", "getenv", "pop") and not index
            later = names[index + 1 :] if "compare" in called else []
            beside = [*labels, owner, *names[:index], *later]
            tokens = self.read(argument, [] if is_key else beside, is_tested)
            if tokens and not index and _TAKES_A_PATTERN.fullmatch(f"{owner}.{called}"):
                is_verbose = {"X", "VERBOSE"} & {_name(part) for part in ast.walk(node)}
                if tokens[0].kind == "text":
                    tokens[0].kind = "pattern"
                    tokens[0].value = ("(?x)" if is_verbose else "") + tokens[0].value
        for keyword in node.keywords:
            self.read(keyword.value, [*labels, *names[:1], keyword.arg or ""])

    def _bind(self, name: str, tokens: list[Token]) -> None:
        self._file.bindings[name].append(Binding(tokens, self._scope))


def _chooses(node: Any) -> bool:
    if isinstance(node, ast.If):
        return node.body[0].lineno == node.lineno
    return isinstance(node, ast.IfExp | ast.Lambda) or hasattr(node, "generators")


def _meanings(node: Any) -> Iterator[tuple[Kind, Any]]:
    """What a node says by itself, without its parts."""
    match node:
        case ast.Constant(str(value)):
            yield "text", value
        case ast.Constant(bytes(content)):
            yield "text", content.decode(errors="ignore")
        case ast.Constant(number) if type(number) in (int, float):
            yield "number", number
        case ast.Name(name):
            yield "name", name
        case ast.Attribute(_, name):
            yield "member", name
        case ast.Set() | ast.SetComp() | ast.Call(ast.Name("set" | "frozenset" | "hash")):
            yield "set", None
        case ast.BinOp() if {"keys", "items"} & {_name(node.left), _name(node.right)}:
            yield "set", None
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            yield "formula", (_OPERATORS[type(operator)], [_operand(left), _operand(right)])
        case ast.JoinedStr(parts):
            yield "formula", ("join", [_operand(part) for part in parts])


def _operand(node: Any) -> Token:
    node = node.value if isinstance(node, ast.FormattedValue) else node
    tokens = (Token(kind, value, node.lineno) for kind, value in _meanings(node))
    return next(tokens, Token("number", None, node.lineno))


def _name(node: Any) -> str:
    """The last word of `a.b`, `a["b"]`, `a.get("b")` and `a.b.strip()`."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name) | ast.Constant(str(name)):
            return name
        case ast.Subscript(owner, part):
            return _name(part) or _name(owner)
        case ast.Call(ast.Attribute(_, "get" | "getenv"), [key, *_]):
            return _name(key)
        case ast.Call(ast.Attribute(owner, "strip" | "lower" | "upper" | "encode" | "decode")):
            return _name(owner)
        case ast.Call(called):
            return _name(called)
    return ""
