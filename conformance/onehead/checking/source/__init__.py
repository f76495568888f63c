"""Reads a target's source for its constants, given what a runner says has run.

Every value comes from source text. One that exists only at run time may be a key.
"""

import os
from itertools import pairwise

from onehead.checking.source.constants import constants
from onehead.checking.source.reach import Files, Reach
from onehead.checking.source.tokens import File, Token
from onehead.core.model import Json
from onehead.core.secrets import Secrets

_LIBRARY_TOKENS, _LINES_NEAR = 4_000, 6


class Source:
    def __init__(self, folder: str, place: str = "", name: str = "") -> None:
        """The target runs in `folder`, and is called `name` in the file or module `place`."""
        self._folder, self._place, self._name = folder, place, name.partition(".")[0]
        self.secrets = Secrets()
        self.made_at: tuple[str, int] | None = None
        self._files = Files()
        self._functions: Json = None
        self._constants: dict[str, Json] = {}

    def read(self, ran: dict[str, Json]) -> dict[str, Json]:
        """`ran` is a runner's record, which targets/runners/python_source.py describes.

        Beside the constants, this gives the `unreached` lines, whether any line or part of one
        is `unfinished`, and the words `near` those.
        """
        if not ran:
            return {}
        self._files.note(ran["files"], ran["functions"])
        if ran["functions"] != self._functions:
            self._functions = ran["functions"]
            self._constants = constants(self._reach(), self._folder, self.secrets)
        unreached = [
            {"file": row["file"], "line": line}
            for row in ran["lines"]
            for line in _unreached(self._files.at(row["file"]), row["ran"], row["missed"])
        ]
        places = [(row["file"], line) for row in ran["lines"] for line in row["branches"]]
        hides_code = any(line not in self._files.at(path).plain_lines for path, line in places)
        places += [(row["file"], row["line"]) for row in unreached]
        return self._constants | {
            "unreached": unreached,
            "unfinished": bool(unreached) or hides_code,
            "near": self._words_near(places),
        }

    def _words_near(self, places: list[tuple[str, int]]) -> list[str]:
        """Those in the lines that lead up to what has not run."""
        reach = Reach(self._files)
        for path, line in places:
            file = self._files.at(path)
            reach.follow(file, [t for t in file.tokens if line - _LINES_NEAR <= t.line <= line])
        written = {one.token.value for one in reach.found if isinstance(one.token.value, str)}
        return [word for word in self._constants["words"] if word in written]

    def _reach(self) -> Reach:
        reach = Reach(self._files)
        ours = [row for row in self._functions if not row["is_library"]]
        for row in ours:
            reach.follow(*self._function(row))
        # It may have been made from constants, as in `build = make(limit=50)`.
        for file in self._files.imported(self._entry()) if self._place else ():
            reach.follow(file, [Token("name", self._name, 0)])
        if self.made_at:
            file = self._files.at(self.made_at[0])
            start = file.statement_starts.get
            reach.follow(file, [t for t in file.tokens if start(t.line) == start(self.made_at[1])])
        named = {one.token.value for one in reach.found if one.token.kind in ("name", "member")}
        most = len(reach.found) + _LIBRARY_TOKENS
        theirs = [row for row in self._functions if row["is_library"]]
        for row in sorted(theirs, key=lambda row: row["name"] not in named):
            if len(reach.found) < most:
                reach.follow(*self._function(row))
        return reach

    def _entry(self) -> str:
        path = os.path.join(self._folder, self._place)
        if os.path.isfile(path):
            return os.path.realpath(path)
        return os.path.join(os.sep, *self._place.split("."))

    def _function(self, row: dict[str, Json]) -> tuple[File, list[Token]]:
        file, first = self._files.at(row["file"]), row["first"]
        last = row.get("last") or file.function_ends.get(first, 0)
        return file, [token for token in file.tokens if first <= token.line <= last]


def _unreached(file: File, ran: list[int], missed: list[int]) -> list[int]:
    """The first line of each run of statements of which no part ran."""
    reached = {file.statement_starts.get(line, line) for line in ran}
    lines = sorted(reached | {file.statement_starts.get(line, line) for line in missed})
    return [line for before, line in pairwise(lines) if before in reached and line not in reached]
