"""What the model reads in a history of any format: who speaks, the words, calls and results."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from onehead.checking.values import encoded, role_of, squeezed
from onehead.core.jsonio import canonical, listed, mapping, string
from onehead.core.model import Json, dig
from onehead.dialects import agents, anthropic, base, chat, converse, gemini, responses
from onehead.dialects.pieces import Piece

Sort = Literal["text", "blank", "call", "result", "summary", "reasoning", "media", "other"]
PARTS = ("reasoning", "media", "other")
"""`other` is a refusal, a server's tool, or any part that no dialect knows."""
_READERS: dict[str, Callable[[Json], Iterable[Piece]]] = {
    "exact": agents.of_pi,
    "ai-sdk": agents.of_ai_sdk,
    "openai": chat.DIALECT.pieces,
    "anthropic": anthropic.DIALECT.pieces,
    "gemini": gemini.DIALECT.pieces,
    "responses": responses.DIALECT.pieces,
    "converse": converse.DIALECT.pieces,
}
_SPEAKERS = {"user": "user", "system": "system", "developer": "system"}
_READ: dict[tuple[str, bytes], list[tuple[Json, ...]]] = {}
_SMALL, _MOST_KEPT = 1_000, 40_000


class Unit(NamedTuple):
    """One text, call, result or part. A `blank` is a text, or a message, with nothing in it."""

    at: int
    """The index of its message."""
    role: str
    sort: Sort
    text: str
    name: str = ""
    """A call's tool."""
    id: str = ""
    gist: str = ""
    """A text or a result without its whitespace."""
    pieces: tuple[str, ...] = ()
    """The texts that it was joined from, if they are several."""
    otherwise: str = ""
    """How a converter may write it too: a part's words, or the object around a result."""
    is_error: bool = False
    may_go: bool = False
    """Set by an allowance: it need not come back."""
    own: tuple[str, ...] = ()
    """Set by an allowance: the function's own texts that were erased from it."""

    def gone(self) -> "Unit":
        """What an allowance leaves of it. Its message may then be left empty."""
        return Unit(self.at, self.role, "blank", "", may_go=True)


def transcript(messages: list[Json], form: str, *, converted: bool = False) -> list[Unit]:
    """Every message gives at least one unit. If `converted`, steps are put in one order."""
    new = tuple.__new__
    units = [
        new(Unit, (at, *fields))
        for at, message in enumerate(messages)
        for fields in _read(message, form)
    ]
    return _in_one_order(units) if converted else units


def _read(message: Json, form: str) -> list[tuple[Json, ...]]:
    """Cases share most of their messages, so each small one is read once."""
    written = encoded(message)
    if (found := _READ.get((form, written))) is None:
        units = [unit for piece in _READERS[form](message) for unit in _units(piece)]
        units = units or [Unit(0, _SPEAKERS.get(role_of(message), "assistant"), "blank", "")]
        found = [unit[1:] for unit in units]
        if len(written) < _SMALL and len(_READ) < _MOST_KEPT:
            _READ[form, written] = found
    return found


def _units(piece: Piece) -> Iterator[Unit]:
    role, kind, text = piece[:3]
    if kind == "text":
        gist = squeezed(text)
        yield Unit(0, role, "text" if gist else "blank", text, gist=gist)
    elif kind == "result":
        yield from _of_a_result(piece)
    elif kind == "call":
        yield Unit(0, role, kind, text, piece.name, piece.id)
    elif kind == "reasoning" or kind == "summary":
        yield Unit(0, role, kind, text, otherwise=_words(*piece.blocks) if piece.blocks else text)
    elif text:
        yield _part(role, piece.blocks[0] if piece.blocks else {}, text)


def _of_a_result(piece: Piece) -> Iterator[Unit]:
    texts, parts = [], []
    for block in piece.blocks:
        if base.is_media(block) or dig(block, "type") == "tool_reference":
            parts.append(_part("tool", block, canonical(base.unmarked(block))))
        else:
            text = base.text_of(block)
            texts.append(canonical(base.unmarked(block)) if text is None else text)
    text, pieces = "\n".join(texts), tuple(texts) if len(texts) > 1 else ()
    wrapper = "" if piece.wrapper is None else canonical(piece.wrapper)
    yield Unit(
        0,
        "tool",
        "result",
        text,
        piece.name,
        piece.id,
        squeezed(text),
        pieces,
        wrapper,
        piece.is_error,
    )
    yield from parts


def _part(role: str, block: Json, text: str) -> Unit:
    return Unit(
        0, role, "media" if base.is_media(block) else "other", text, otherwise=_words(block)
    )


def _words(block: Json) -> str:
    """What reasoning, a refusal, a summary or a document of plain text says."""
    fields = mapping(block)
    said = [fields.get(key) for key in ("text", "thinking", "refusal")]
    said += [dig(fields, "reasoningContent", "reasoningText", "text")]
    said += [dig(part, "text") for part in listed(fields.get("summary"))]
    said += [fields.get("content")] * (fields.get("type") == "compaction")
    said += [dig(fields, "source", "data")] * (dig(fields, "source", "type") == "text")
    return "".join(map(string, said))


def _in_one_order(units: list[Unit]) -> list[Unit]:
    """A reply's calls come last, and their results follow in their order."""
    if "call" not in map(attrgetter("sort"), units):
        return units
    ordered: list[Unit] = []
    calls: list[Unit] = []
    for role, group in groupby(units, attrgetter("role")):
        run = list(group)
        if role == "assistant":
            calls = [unit for unit in run if unit.sort == "call"]
            run = [unit for unit in run if unit.sort != "call"] + calls if run[1:] else run
        elif role == "tool" and run[1:]:
            places = places_of_calls(calls, run)
            run = [run[index] for index in sorted(range(len(run)), key=places.__getitem__)]
        ordered += run
    return ordered


def places_of_calls(calls: list[Unit], results: list[Unit]) -> list[int]:
    """For each result, that of the call with its id, or else of the next one with its name."""
    by_id = {call.id: place for place, call in enumerate(calls) if call.id}
    by_name: dict[str, deque[int]] = defaultdict(deque)
    for place, call in enumerate(calls):
        by_name[call.name].append(place)

    def place_of(result: Unit) -> int:
        if result.id in by_id:
            return by_id[result.id]
        return by_name[result.name].popleft() if by_name[result.name] else len(calls)

    return [place_of(unit) if unit.sort == "result" else len(calls) + 1 for unit in results]
