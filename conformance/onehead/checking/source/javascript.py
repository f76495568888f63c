"""Reads a JavaScript or TypeScript file, with one pattern and a stack of open brackets."""

import os
import re
from dataclasses import dataclass, field

from onehead.checking.source.tokens import ANY_NAME, Binding, File, Kind, Lines, Token

_NAME = r"[A-Za-z_$][\w$]*"
_NUMBER = r"0[xX][\da-fA-F_]+|\d[\d_]*(?:\.\d+)?(?:[eE]\d\d?)?"
_TEXT = r""""[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'"""
_OPERAND = rf"(?:{_NUMBER}|{_TEXT}|{_NAME}(?:\.{_NAME})*)"
_TYPE = r"[?!]?:[^=;,\n(){}<]{0,80}(?:<[^=;\n]{0,200}>[\[\] ]*|\{[^{}]{0,400}\}[\[\] ]*)?"
_TOKEN = re.compile(
    rf"""//.*|/\*[\s\S]*?\*/
    |(?:import|export|const|let|var)\s(?P<imported>[\w$\s{{}},*:]{{1,2000}}?)
        (?:\bfrom|=\s*(?:require|await\ import)\()\s*["'](?P<path>[^"'\n]+)["']\)?
    |typeof\ [\w$.?]+\s*[=!]==?\s*(?:{_TEXT})
    |(?P<unread>(?:throw\ (?:new\ )?\w+|console\.\w+|\w*[lL]og\w*\.(?:debug|info|warn|error))\()
    |(?:export\ (?P<default>default)|enum\ (?P<enum>{_NAME}))\b
    |(?P<declared>(?:const|let|var)\s+)?(?P<bound>{_NAME})
        (?:\s*(?:{_TYPE})?=(?![=>])|(?=\.(?:push|add|set)\())
    |(?P<text>{_TEXT})|(?P<number>{_NUMBER})|(?P<name>{_NAME})
    |(?P<mark>=>|[=!]==?|&&|\|\||\.\.\.|\S)""",
    re.VERBOSE,
)
_PATTERN = re.compile(r"((?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+)/([a-z]*)")
_PIECE = re.compile(r"((?:[^`\\$]|\\[\s\S]|\$(?!\{))*)(`|\$\{|\Z)")
_PLAIN_TEMPLATE = re.compile(rf"((?:[^`\\$]|\\.|\$\{{{_NAME}\}}){{1,400}})`")
_OPERATION = re.compile(rf"\s*(\*\*|<<|[*+])\s*({_OPERAND})")
_FUNCTION = re.compile(rf"\s*(?:async\b|function\b|class\b|(?:{_NAME}|\([^()]*\)[^=;\n]*)\s*=>)")
_ESCAPE = re.compile(r"\\(?:u\{(10\w{4}|\w{1,5})\}|u(\w{4})|x(\w\w)|([\s\S]))")
_ESCAPED = dict(zip("nrtbfv0\n", [*"\n\r\t\b\f\v\0", ""], strict=True))
_LONGEST_CONSTANT = 1_000
_BEFORE_A_VALUE = {*"=([,:?!+", "&&", "||", "...", "==", "===", "!=", "!==", "return"}


@dataclass
class _Bracket:
    """With what has been read of the statement, argument or other item that is open in it."""

    mark: str
    lines: Lines
    outer_labels: tuple[list[str], ...] = ()
    is_unread: bool = False
    assigned: list[str] = field(default_factory=list)
    beside: list[str] = field(default_factory=list)
    bindings: list[Binding] = field(default_factory=list)

    @property
    def labels(self) -> tuple[list[str], ...]:
        return (*self.outer_labels, self.assigned, self.beside)

    def end_item(self) -> None:
        # A call's first argument may say what the next one is, as in `env("PASSWORD", "...")`.
        self.beside = list(self.beside) if self.mark == "(" else []
        self.assigned, self.bindings = [], []


def read(file: File, content: bytes) -> None:
    _Scanner(file, content.decode(errors="replace")).read()


def abridged(content: bytes, entered: set[int]) -> bytes:
    """A library's bundle, with blank lines for each long declaration in which nothing ran."""
    kept, line = [], 1
    for part in re.split(rb"\n(?=(?:export|const|let|var|async|function|class) )", content):
        breaks = part.count(b"\n")
        is_constant = len(part) < _LONGEST_CONSTANT and not re.search(rb"=>|\) \{", part)
        has_run = not entered.isdisjoint(range(line, line + breaks + 1))
        kept.append(part if is_constant or has_run else b"\n" * breaks)
        line += breaks + 1
    return b"\n".join(kept)


class _Scanner:
    def __init__(self, file: File, text: str) -> None:
        self._file, self._text = file, text
        self._open = [_Bracket("", Lines(1))]
        self._at, self._line, self._last = 0, 1, ";"

    def read(self) -> None:
        counted = 0
        while found := _TOKEN.search(self._text, self._at):
            breaks = self._text.count("\n", counted, found.start())
            self._line, counted, self._at = self._line + breaks, found.start(), found.end()
            follows_a_value = self._last not in _BEFORE_A_VALUE and self._last not in (".", "=>")
            if breaks and follows_a_value and found.lastgroup not in ("mark", None):
                self._open[-1].end_item()  # A statement with no semicolon.
            if found.lastgroup:
                self._take(found)
                self._last = found["mark"] or found["name"] or ("" if found["path"] else "=")
                self._last = "" if found["text"] or found["number"] else self._last

    def _take(self, found: re.Match[str]) -> None:
        if found["path"]:
            self._import(found["imported"], found["path"])
        elif found["unread"]:
            self._open.append(_Bracket("(", Lines(self._line), is_unread=True))
        elif name := found["bound"] or found["enum"] or found["default"]:
            self._bind(name, is_local=bool(found["declared"]) and len(self._open) > 1)
        elif found["mark"]:
            self._mark(found["mark"])
        else:
            self._operand(found[0])

    def _add(self, kind: Kind, value: object, *, is_labelled: bool = True) -> Token:
        token = Token(kind, value, self._line, self._open[-1].labels if is_labelled else ())
        if not self._open[-1].is_unread:
            self._file.tokens.append(token)
            for binding in (binding for bracket in self._open for binding in bracket.bindings):
                binding.tokens.append(token)
        return token

    def _operand(self, written: str) -> None:
        token, bracket = self._token(written), self._open[-1]
        formula, at = token, self._at
        while self._last not in ("*", "+", "<") and (more := _OPERATION.match(self._text, at)):
            operands = [formula, self._token(more[2])]
            formula, at = Token("formula", (more[1], operands), self._line), more.end()
        if formula is not token:
            self._add("formula", formula.value)
        following = self._text[self._at : self._at + 1]
        if token.kind == "name":
            kind: Kind = "member" if self._last == "." else "name"
            token = self._add(kind, written, is_labelled=following not in (".", "(", "[", ":"))
            is_taken_out = bracket.mark == "const {" and self._last != ":"
            token.is_field = following != "(" and (kind == "member" or is_taken_out)
            if following != "(" or written == "switch":
                bracket.beside.append(written)
            if following == ")" and len(self._open) > 1:  # As in `[...].includes(password)`.
                self._open[-2].beside.append(written)
            return
        is_key = token.kind == "text" and (following == ":" or self._last in ("[", "("))
        is_pattern = token.kind == "text" and bracket.mark == "RegExp" and self._last == "("
        self._add("pattern" if is_pattern else token.kind, token.value)
        if is_key and (following in ":]" or bracket.mark == "("):
            # It labels what comes after it, and not itself.
            owner = self._open[-2] if following in "])" and len(self._open) > 1 else bracket
            owner.beside = [*owner.beside, token.value]

    def _token(self, written: str) -> Token:
        if written[0] in "\"'":
            return Token("text", _unescaped(written[1:-1]), self._line)
        if written[0].isdigit():
            digits = written.replace("_", "")[:30]
            return Token("number", int(digits, 16) if "x" in digits.lower() else float(digits), 0)
        return Token("member" if "." in written else "name", written.split(".")[-1], self._line)

    def _mark(self, mark: str) -> None:
        bracket, starts_a_value = self._open[-1], self._last in _BEFORE_A_VALUE
        if mark in ("(", "[", "{"):
            is_block = mark == "{" and not starts_a_value and "switch" not in bracket.beside
            kind = {"RegExp": "RegExp", "const": f"const {mark}"}.get(self._last, mark)
            labels = () if is_block else bracket.labels
            self._open.append(_Bracket(kind, Lines(self._line), labels, bracket.is_unread))
        elif mark in (")", "]", "}") and len(self._open) > 1:
            self._open.pop().lines.last = self._line
            if bracket.mark == "${":
                self._piece()
        elif mark == "`":
            if plain := _PLAIN_TEMPLATE.match(self._text, self._at):
                parts = enumerate(re.split(r"\$\{(.*?)\}", plain[1]))
                operands = [self._token(part if odd % 2 else f"'{part}'") for odd, part in parts]
                self._add("formula", ("join", operands))
            self._piece()
        elif mark == "/" and (starts_a_value or self._last in ("=>", ";", "{")):
            if pattern := _PATTERN.match(self._text, self._at):
                self._add("pattern", ("(?s)" if "s" in pattern[2] else "") + _respelled(pattern[1]))
                self._at = pattern.end()
        elif mark in (",", ";"):
            bracket.end_item()
        elif mark in ("&&", "=>") or (mark == "||" and "==" in bracket.beside):
            bracket.beside = []
        elif mark[1:2] == "=":
            bracket.beside.append("==")

    def _piece(self) -> None:
        """A template's text, up to its end or its next hole."""
        if piece := _PIECE.match(self._text, self._at):
            is_raw = self._last == "raw"
            self._add("text", piece[1] if is_raw else _unescaped(piece[1]))
            self._at, outer = piece.end(), self._open[-1]
            if piece[2] == "${":
                self._open.append(_Bracket("${", Lines(self._line), outer.labels, outer.is_unread))

    def _bind(self, name: str, *, is_local: bool) -> None:
        bracket = self._open[-1]
        # A function counts only if it ran.
        if not _FUNCTION.match(self._text, self._at):
            bracket.assigned.append(name)
            blocks = [outer.lines for outer in self._open if outer.mark != "("]
            bracket.bindings.append(binding := Binding([], blocks[-1] if is_local else None))
            self._file.bindings["default" if name == "exports" else name].append(binding)

    def _import(self, names: str, path: str) -> None:
        if path.startswith("."):
            path = os.path.join(os.path.dirname(self._file.path), path)
        else:
            path = os.sep + re.sub(r"^[@~#][^/]*/", "", path)  # A scope or an alias.
        for name, alias in re.findall(rf"({_NAME}|\*)(?:(?:\s+as\s|\s*:)\s*({_NAME}))?", names):
            place = os.path.normpath(path), "" if name == ANY_NAME and alias else name
            self._file.bindings[alias or name].append(Binding([Token("import", place, self._line)]))


def _unescaped(written: str) -> str:
    def character(escape: re.Match[str]) -> str:
        digits = escape[1] or escape[2] or escape[3] or ""
        if re.fullmatch(r"[\da-fA-F]+", digits):
            return chr(int(digits, 16))
        return _ESCAPED.get(escape[4], escape[0][1:])

    # Two escapes may be the halves of one character.
    halves = _ESCAPE.sub(character, written).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "surrogatepass")


def _respelled(pattern: str) -> str:
    """As Python's `re` spells it."""

    def part(found: re.Match[str]) -> str:
        if found[1] or found[2]:
            return f"\\U{found[1]:0>8}" if found[1] else f"(?P={found[2]})"
        return {"[^]": r"[\s\S]", "(?<": "(?P<", r"\/": "/"}.get(found[0], found[0])

    return re.sub(r"\\u\{(\w+)\}|\\k<(\w+)>|\\.|\[\^\]|\(\?<(?=\w)", part, pattern)
