"""Texts that are never tried, since a report would then show a secret or a file's content."""

import os
import re
from collections.abc import Iterator

from onehead.checking.source.reach import Reach
from onehead.checking.source.tokens import File, Token
from onehead.core.masking import is_secret, is_word_for_a_secret

PATTERN_SYNTAX = re.compile(r"\\[bdswDSW]|\[[^\]]*\w-\w[^\]]*\]|\(\?[:=!<aimsxP]|\.[*+]\?")
"""What hardly anything but a pattern holds, not even a password."""
_BETWEEN_PATHS = re.compile(r"""[\s@:=,;"'`()<>\[\]{}]+""")
_SHORTEST_PIECE = 4


class Privacy:
    def __init__(self, reach: Reach, folder: str, texts: set[str]) -> None:
        """The target runs in `folder`. Its `texts` may name more folders that it looks in."""
        files = dict.fromkeys(one.file for one in reach.found)
        self.secrets = {text for file in files for text in _secrets(reach, file)}
        self._lowered = {text.lower() for text in self.secrets}
        self._pieces = [
            text
            for text in self._lowered
            if len(text.strip()) >= _SHORTEST_PIECE and not is_word_for_a_secret(text)
        ]
        self._folders = {folder, *(os.path.dirname(f.path) for f in files if not f.is_library)}
        self._folders |= {p for text in texts for p in self._paths(text) if os.path.isdir(p)}
        # We join texts, and a target may add an ending, as in f"{name}.md".
        names = (name for home in self._folders for name in next(os.walk(home), ("", [], []))[2])
        self._starts = {n[:at] for n in names for at in range(1, len(n)) if n[at:] in texts}

    def holds_a_secret(self, text: str) -> bool:
        return text.lower() in self._lowered or any(p in text.lower() for p in self._pieces)

    def allows(self, text: str) -> bool:
        """A word is enough to name a file, as in "@notes.txt" or "Read .env."."""
        words = {w for word in _BETWEEN_PATHS.split(text) for w in (word, word.rstrip(".!?"))}
        return not (
            self.holds_a_secret(text)
            or text in self._starts
            or any(map(os.path.exists, self._paths(text)))
            or any(os.path.isfile(path) for word in words for path in self._paths(word))
        )

    def _paths(self, text: str) -> list[str]:
        # With two slashes in front, Windows would ask another machine.
        path = re.sub(r"^[/\\]+", "/", text.strip())
        if not path or "\0" in path:
            return []
        return [os.path.join(folder, os.path.expanduser(path)) for folder in self._folders]


def _secrets(reach: Reach, file: File) -> Iterator[str]:
    for token in file.tokens:
        labels = [label for some in token.labels for label in some if is_secret(label)]
        for text in _texts(reach, file, token, set()) if labels else ():
            if not PATTERN_SYNTAX.search(text) and any(is_secret(name, text) for name in labels):
                yield text


def _texts(reach: Reach, file: File, token: Token, seen: set[Token]) -> Iterator[str]:
    """Its own text, or those that it stands for, as in `PASSWORD = PHRASE`."""
    seen.add(token)
    if token.kind == "text":
        yield token.value
    for home, tokens in reach.definitions(file, token):
        # A part with no label is a key or an index, and not the value.
        for part in tokens:
            if part not in seen and any(part.labels):
                yield from _texts(reach, home, part, seen)
