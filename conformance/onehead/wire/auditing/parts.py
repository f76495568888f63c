"""The one form of everything that a model is sent, stored once however often it is sent."""

from dataclasses import dataclass
from typing import IO

from onehead.core.jsonio import Unreadable, canonical, parse
from onehead.dialects.pieces import Kind, Piece, Role
from onehead.wire.auditing.clocks import without_clocks

MARKER = "[SYSTEM_INSTRUCTIONS]"
_KEPT_IN_MEMORY = 120


class _Spool:
    """Appends without a seek where it can, since a seek empties the file's buffer."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._end = 0
        self._at_the_end = True

    def add(self, text: str) -> tuple["_Spool", int, int]:
        if not self._at_the_end:
            self._at_the_end = self._file.seek(self._end) == self._end
        start = self._end
        self._end += self._file.write(text.encode(errors="surrogatepass"))
        return self, start, self._end - start

    def text(self, start: int, length: int) -> str:
        self._at_the_end = False
        self._file.seek(start)
        return self._file.read(length).decode(errors="surrogatepass")


@dataclass(slots=True, eq=False)
class Part:
    """A piece in its pool. Equal pieces are the same Part, so runs of them compare fast."""

    role: Role
    kind: Kind
    id: str
    name: str
    size: int
    gist: int
    """Equal for calls that differ only in how their arguments are written."""
    wording: int
    """Equal for texts that are copies of each other, whoever speaks them."""
    marked: bool
    blocks: int
    """How often it holds the text that `--block` names."""
    own_size: int
    """Where its own text ends, and its other fields follow."""
    _text: str | tuple[_Spool, int, int]

    @property
    def text(self) -> str:
        if isinstance(self._text, str):
            return self._text
        spool, offset, length = self._text
        return spool.text(offset, length)

    @property
    def is_prompt(self) -> bool:
        """Whether it is text that a person or the agent's code wrote."""
        return self.kind == "text" and self.role != "assistant"


Parts = tuple[Part, ...]


class Pool:
    """Makes Parts. Long texts go to a spool, so memory does not grow with a log's prose."""

    def __init__(self, spool: IO[bytes], block: str | None) -> None:
        self._spool = _Spool(spool)
        self._block = block
        self._parts: dict[int, Part] = {}

    def part(self, piece: Piece) -> Part:
        digest = hash(piece[:6])
        if (part := self._parts.get(digest)) is None:
            part = self._parts[digest] = self._make(piece, digest)
        return part

    def _make(self, piece: Piece, digest: int) -> Part:
        role, kind, text, call_id, name, extra = piece[:6]
        if extra:
            digest = hash((*piece[:5], ""))
        prompt = kind == "text" and role != "assistant"
        marked = prompt and text.lstrip().startswith(MARKER)
        gist = hash((call_id, name, extra, _arguments(text))) if kind == "call" else digest
        wording = hash((without_clocks(text) if marked else text).strip()) if prompt else digest
        blocks = text.count(self._block) if self._block and (prompt or kind == "result") else 0
        whole = f"{text}\n{extra}" if extra and (text.strip() or not prompt) else text
        size = len(whole)
        kept = whole if size <= _KEPT_IN_MEMORY else self._spool.add(whole)
        return Part(role, kind, call_id, name, size, gist, wording, marked, blocks, len(text), kept)


def joined(parts: Parts) -> str:
    return "\n\n".join(part.text for part in parts)


def size_of(parts: Parts) -> int:
    return sum([part.size for part in parts])


def shared_start(old: Parts, new: Parts) -> int:
    """How many parts two runs share before they differ."""
    if new[: len(old)] == old:
        return len(old)
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (a, b) in pairs if a is not b), len(new))


def _arguments(text: str) -> str:
    try:
        return canonical(parse(text))
    except (ValueError, Unreadable):
        return text
