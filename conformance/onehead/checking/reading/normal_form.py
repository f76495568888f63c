"""Compares what is left of a history and of a result, once the allowances have forgotten theirs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from onehead.checking.reading import texts
from onehead.checking.reading.contract import Contract
from onehead.checking.reading.transcript import PARTS, Unit, transcript
from onehead.checking.values import fingerprint, same, squeezed, strings
from onehead.core.jsonio import listed, mapping
from onehead.core.model import Json
from onehead.dialects.chat import REASONING_KEYS

_HOLD_TEXT = {"content", "text", "output", "parts", "value", "type"}
_KIND_IF_LOST = {
    **dict.fromkeys((*REASONING_KEYS, "thoughtSignature"), "reasoning-dropped"),
    "audio": "media-dropped",
}
_MARK_ERRORS = ("anthropic", "converse")
Key = tuple[str, ...]


@dataclass(frozen=True)
class Sides:
    """What a function was given, and what it sent in the place of that."""

    given: list[Unit]
    sent: list[Unit]
    old: list[Json]
    new: list[Json]
    """The messages that the two were read from."""
    contract: Contract
    head: str
    """The text in front, without whitespace. A system message may have been moved there."""
    excused: frozenset[str] = frozenset()
    """The kinds of change to a message's bounds and fields that have been forgotten."""
    stand_ins: tuple[str, ...] = ()
    """The texts of the function's own that have been forgotten."""

    @classmethod
    def of(cls, old: list[Json], new: list[Json], contract: Contract, head: str) -> "Sides":
        form, converts = contract.profile.name, bool(contract.returns)
        given = transcript(old, form, converted=converts)
        written = list(map(_refusal_as_a_part, new)) if contract.returns == "openai" else new
        sent = transcript(written, contract.returns or form, converted=converts)
        return cls(given, sent, old, new, contract, head)

    def keys(self, units: list[Unit]) -> list[Key]:
        """What makes a unit the same one. A converter may choose ids, and move parts."""
        if self.contract.returns:
            return [
                (sort,) if sort in PARTS or sort == "result" else (role, sort, name, gist)
                for _, role, sort, _, name, _, gist, _, _, _, _, _ in units
            ]
        return [(u.role, u.sort, u.name, u.id, u.gist if u.sort == "text" else "") for u in units]


def _refusal_as_a_part(message: Json) -> Json:
    """A converter may put it into the field that OpenAI's chat has for it."""
    if not (words := mapping(message).get("refusal")):
        return message
    part = {"type": "refusal", "refusal": words}
    return message | {"content": [*listed(message.get("content")), part]}


def are_equal(sides: Sides) -> bool:
    given, sent = sides.given, sides.sent
    if any(map(attrgetter("may_go"), given + sent)):
        if not _blanks_agree(given, sent) or _own_texts(given) - _own_texts(sent):
            return False
        given, sent = ([u for u in side if u.sort != "blank"] for side in (given, sent))
    elif sides.stand_ins and _own_texts(given) - _own_texts(sent):
        return False
    if sides.keys(given) != sides.keys(sent):
        return False
    return not any(changes_within(sides, list(zip(given, sent, strict=True))))


def _blanks_agree(given: list[Unit], sent: list[Unit]) -> bool:
    """They have lost their places. Those that may not go are there, and no message is a new one."""
    was, now = ([u for u in side if u.sort == "blank"] for side in (given, sent))
    missing = Counter(u.text for u in was if not u.may_go) - Counter(
        u.text for u in now if not u.own
    )
    empty = {u.at for u in now if not u.may_go}
    written_on = sum(bool(unit.own) for unit in now)
    return missing.total() <= written_on and (not empty or len(empty - _speaking(sent)) <= len(was))


def _speaking(units: list[Unit]) -> set[int]:
    return {unit.at for unit in units if unit.sort != "blank"}


def _own_texts(units: list[Unit]) -> Counter[str]:
    """The same words in the history are the user's, and must stay."""
    return Counter(text for unit in units for text in unit.own)


def changes_within(
    sides: Sides, pairs: list[tuple[Unit, Unit]]
) -> Iterator[tuple[str, Unit, Unit]]:
    """How units that have the same key differ, and their messages."""
    last_old = last_new = -1
    converts = bool(sides.contract.returns)
    for old, new in pairs:
        kinds: list[str] = []
        if old.text != new.text or old.is_error != new.is_error:
            kinds += _of_units(old, new, sides)
        if not converts and (old.at != last_old or new.at != last_new):
            starts_both = old.at != last_old and new.at != last_new
            kinds += _of_messages(old.at, new.at, sides) if starts_both else ["merged"]
            last_old, last_new = old.at, new.at
        if kinds:
            yield from ((kind, old, new) for kind in kinds if kind not in sides.excused)


def _of_units(old: Unit, new: Unit, sides: Sides) -> Iterator[str]:
    returns = sides.contract.returns
    if old.is_error != new.is_error and not returns:
        yield "error-unmarked" if old.is_error else "field-changed"
    elif old.is_error > new.is_error and returns in _MARK_ERRORS and '"error"' not in new.text:
        yield "error-unmarked"
    if old.sort == "call":
        is_wrapped = returns and texts.is_wrapped(old.text, new.text)
        if not (is_wrapped or texts.has_the_value(old.text, new.text)):
            yield "call-changed"
    elif old.sort in (*PARTS, "summary"):
        yield from () if returns else of_parts(old, new)
    elif old.text != new.text and not says_the_same(old, new, sides):
        said = as_said(new, sides)
        if old.gist == squeezed(said):
            yield texts.of_whitespace(old.text, said)
        elif old.sort == "result" and new.text in sides.contract.observed.stand_ins:
            yield "clipped"
        else:
            yield texts.of_wording(old.text, said)


def says_the_same(old: Unit, new: Unit, sides: Sides) -> bool:
    """For two texts or results, which may have been joined, divided or put into an object."""
    if old.text == new.text:
        return True
    if sides.contract.returns and old.sort == "result":
        forms = [(a, b) for a in (old.text, old.otherwise) for b in (new.text, new.otherwise)]
        if any(a and b and (a == b or texts.is_wrapped(a, b)) for a, b in forms):
            return True
        mark = new.text.removesuffix(old.text)
        if texts.is_wrapped(old.text, new.text) or (old.is_error and texts.is_a_mark(mark)):
            return True
    said = as_said(new, sides)
    may_be_spaced = old.own or new.own or ("merged" in sides.excused and old.pieces + new.pieces)
    if not may_be_spaced or old.gist != squeezed(said):
        return False
    is_divided = len(new.pieces) > max(1, len(old.pieces)) and texts.are_within(
        new.pieces, old.text
    )
    return is_divided or texts.are_within(old.pieces or [old.text], said)


def as_said(new: Unit, sides: Sides) -> str:
    is_converted = sides.contract.returns and new.sort == "result"
    return texts.unwrapped(new.text) if is_converted else new.text


def of_parts(old: Unit, new: Unit) -> list[str]:
    if old.text == new.text:
        return []
    was, now = texts.parsed(old.text), texts.parsed(new.text)
    is_reworded = old.otherwise != new.otherwise or not {*strings(now)} <= {*strings(was)}
    return ["field-changed"] if is_reworded else _of_fields(was, now)


def _of_messages(old_at: int, new_at: int, sides: Sides) -> list[str]:
    """Fields are compared where a message says just what it said, and has taken in no other."""
    old, new = sides.old[old_at], sides.new[new_at]
    if same(old, new):
        return []
    was, now = (transcript([message], sides.contract.profile.name) for message in (old, new))
    if list(map(_saying, was)) != list(map(_saying, now)):
        return []
    beside = transcript(sides.old[max(0, old_at - 1) : old_at + 2], sides.contract.profile.name)
    has_a_neighbour = len({unit.at for unit in beside if unit.role == was[0].role}) > 1
    if "merged" in sides.excused and has_a_neighbour and len(sides.new) < len(sides.old):
        return []
    return _of_fields(old, new)


def _saying(unit: Unit) -> tuple[object, ...]:
    said = texts.value_of(unit.text) if unit.sort == "call" else unit.text
    return (
        unit.role,
        unit.sort,
        unit.is_error,
        "" if unit.sort in PARTS and unit.role != "tool" else said,
    )


def _of_fields(old: Json, new: Json) -> list[str]:
    was, now = Counter(_fields(old)), Counter(_fields(new))
    lost, gained = ({path for path, _ in each} for each in (was - now, now - was))
    if gained:
        return ["field-changed" if gained & lost else "field-added"]
    if lost:
        return sorted({_KIND_IF_LOST.get(key, "field-lost") for key in lost})
    blanks = [sum(not text.strip() for text in strings(each)) for each in (old, new)]
    return ["empty-dropped" if blanks[1] < blanks[0] else "reshaped"]


def _fields(value: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[str, bytes]]:
    """Every value but the texts, with its key."""
    if value and isinstance(value, dict):
        for name, item in value.items():
            yield from _fields(item, (*path, name))
    elif value and isinstance(value, list):
        for item in value:
            yield from _fields(item, path)
    elif not (_HOLD_TEXT.issuperset(path) and (isinstance(value, str) or value in (None, []))):
        yield "".join(path[-1:]), fingerprint(value)
