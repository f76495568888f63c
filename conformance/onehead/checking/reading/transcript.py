"""What the model reads in a history of any format: who speaks, the words, calls and results."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal

from onehead.checking.values import content_of, content_text, encoded, role_of, squeezed, strings
from onehead.core.model import Json

if TYPE_CHECKING:
    from onehead.dialects.pieces import Piece

Sort = Literal["text", "blank", "call", "result", "part", "summary"]
_Fields = tuple[str, Sort, str, str, str, str]
_READ: dict[tuple[str, bytes], list[_Fields]] = {}
_SMALL, _MOST_KEPT = 1_000, 20_000
_SPEAKERS = {"user": "user", "system": "system", "developer": "system"}
# A dialect writes each image or file of a result as a line of JSON.
_MEDIA = re.compile(
    r'^\{(?=.*(?:"type":"(?:[\w-]*(?:image|file|media)[\w-]*|document|search_result|tool_reference)"'
    r'|"(?:image|document|video)":\{)).*\}$\n?',
    re.MULTILINE,
)


@dataclass(slots=True)
class Unit:
    """One text, call, result or other part."""

    at: int
    """The index of its message."""
    role: str
    sort: Sort
    text: str
    name: str = ""
    id: str = ""
    gist: str = ""
    """What must stay for it to be the same unit: the text without its whitespace."""

    @property
    def key(self) -> tuple[str, ...]:
        return self.role, self.sort, self.name, self.id, self.gist


def transcript(messages: list[Json], form: str) -> list[Unit]:
    """Every message gives at least one unit."""
    return [
        Unit(at, *fields) for at, message in enumerate(messages) for fields in _read(message, form)
    ]


def _read(message: Json, form: str) -> list[_Fields]:
    """Cases share most of their messages, so each small one is read once."""
    written = encoded(message)
    if (found := _READ.get((form, written))) is None:
        found = _fields(message, _reader(form)(message))
        if len(written) < _SMALL and len(_READ) < _MOST_KEPT:
            _READ[form, written] = found
    return found


def _fields(message: Json, pieces: Iterable["Piece"]) -> list[_Fields]:
    found: list[_Fields] = []
    for role, kind, text, call_id, name, extra in pieces:
        if kind == "text":
            gist = squeezed(text)
            found.append((role, "text" if gist else "blank", text, "", "", gist))
        elif kind == "result":
            media = _MEDIA.findall(text) + ([extra] if '"parts":' in extra else [])
            text = _MEDIA.sub("", text).removesuffix("\n") if media else text
            found.append((role, "result", text, name, call_id, squeezed(text)))
            found += ((role, "part", each, "", "", "") for each in media)
        elif kind == "call" or kind == "summary":
            found.append((role, kind, text, name, call_id, ""))
        elif text or content_of(message) is None:
            found.append((role, "part", text or extra, "", "", ""))
    has_text = any(fields[1] in ("text", "blank") for fields in found)
    if not has_text and (not found or _is_silent(message)):
        found.insert(0, (_SPEAKERS.get(role_of(message), "assistant"), "blank", "", "", "", ""))
    return found


def _is_silent(message: Json) -> bool:
    """A reply with calls and no text, which some converters fill."""
    return (
        isinstance(message, dict) and bool(message.get("tool_calls")) and not content_text(message)
    )


def unpaired(units: list[Unit]) -> list[Unit]:
    """The calls with no result, and the results with no call."""
    waiting: list[Unit] = []
    pairs = _with_calls(units, waiting)
    strays = [unit for unit, call in pairs if unit.sort == "result" and call is None]
    return strays + waiting


def _with_calls(units: list[Unit], waiting: list[Unit]) -> Iterator[tuple[Unit, Unit | None]]:
    """Each unit, and for a result its call: the first whose id and name do not differ."""
    for unit in units:
        call = None
        if unit.sort == "call":
            waiting.append(unit)
        elif unit.sort == "result":
            found = next((n for n, other in enumerate(waiting) if _answers(unit, other)), None)
            call = None if found is None else waiting.pop(found)
        yield unit, call


def _answers(result: Unit, call: Unit) -> bool:
    return result.name in ("", call.name) and (result.id == call.id or not (result.id and call.id))


def in_any_format(units: list[Unit]) -> list[Unit]:
    """Without what formats differ in: ids, and the order of a reply's calls and their results."""
    if not any(unit.sort in ("call", "result") for unit in units):
        return units
    numbers = {id(unit): number for number, unit in enumerate(units)}
    ranks, run, side = {}, 0, ""
    for unit, call in _with_calls(units, []):
        run, side = run + (unit.role != side), unit.role
        if unit.role == "tool":
            ranks[id(unit)] = run, unit.sort != "result", numbers.get(id(call), 0)
        else:
            ranks[id(unit)] = run, unit.sort == "call", 0
    for unit in units:
        unit.id, unit.name = "", unit.name if unit.sort == "call" else ""
    return sorted(units, key=lambda unit: ranks[id(unit)])


def is_made_of_parts(unit: Unit, messages: list[Json]) -> bool:
    """Whether a result's text is several parts, which a dialect has joined with line ends."""
    return "\n" in unit.text and unit.text not in strings(messages[unit.at])


@cache
def _reader(form: str) -> Callable[[Json], Iterable["Piece"]]:
    """Imported on use, since a function that keeps its history is never read this closely."""
    from onehead.dialects import agents, anthropic, chat, converse, gemini, responses

    readers: dict[str, Callable[[Json], Iterable[Piece]]] = {
        "exact": agents.of_pi,
        "ai-sdk": agents.of_ai_sdk,
        "openai": chat.DIALECT.pieces,
        "anthropic": anthropic.DIALECT.pieces,
        "gemini": gemini.DIALECT.pieces,
        "responses": responses.DIALECT.pieces,
        "converse": converse.DIALECT.pieces,
    }
    return readers[form]
