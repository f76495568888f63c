"""Erases the texts that a function adds by itself: those of `--allow-text`, and its fillers.

They are erased on both sides, and noted. The same words in the history must be noted in the result.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from onehead.checking.reading.normal_form import Sides
from onehead.checking.reading.transcript import Unit
from onehead.checking.values import squeezed


def without_own_texts(sides: Sides) -> Iterator[Sides]:
    pattern = sides.contract.own_texts
    yield erased(sides, pattern) if pattern else sides


def erased(sides: Sides, pattern: re.Pattern[str]) -> Sides:
    given, sent = ([_erased(unit, pattern) for unit in side] for side in (sides.given, sides.sent))
    # A message after the last one is not forgotten. With no conversation there is no last one.
    if any(unit.role != "system" for unit in given):
        surplus = _wordless_at_the_end(sent)[len(_wordless_at_the_end(given)) :]
        sent = [
            old if old.at in surplus else new for old, new in zip(sides.sent, sent, strict=True)
        ]
    was, now = (Counter(text for unit in side for text in unit.own) for side in (given, sent))
    added = (now - was - Counter(sides.stand_ins)).elements()
    return replace(sides, given=given, sent=sent, stand_ins=(*sides.stand_ins, *added))


def _erased(unit: Unit, pattern: re.Pattern[str]) -> Unit:
    found = pattern.findall(unit.text) if unit.sort in ("text", "result") else []
    if not found:
        return unit
    own, text = (*unit.own, *found), pattern.sub("", unit.text)
    if unit.sort == "text" and not squeezed(text):
        return unit.gone()._replace(own=own)
    rest = (piece for whole in unit.pieces or [unit.text] for piece in pattern.split(whole))
    pieces = tuple(filter(None, map(str.strip, rest)))
    return unit._replace(text=text, gist=squeezed(text), pieces=pieces, otherwise="", own=own)


def _wordless_at_the_end(units: list[Unit]) -> list[int]:
    last = max((unit.at for unit in units if unit.sort in ("text", "result")), default=-1)
    return sorted({unit.at for unit in units if unit.at > last})
