"""Erases the texts that a function adds by itself: those of `--allow-text`, and its fillers.

They are erased on both sides, and noted. The same words in the history must be noted in the result.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from onehead.checking.reading.contract import Contract
from onehead.checking.reading.front import SYSTEM_ROLES
from onehead.checking.reading.normal_form import Sides
from onehead.checking.reading.transcript import Unit, transcript
from onehead.checking.values import role_of, squeezed, text_of
from onehead.core.model import Json


def own_at_the_front(
    history: list[Json], result: list[Json], contract: Contract, block: str | None
) -> list[int]:
    """The places of the example turns and notes that were added around the head."""
    pattern, form = contract.own_pattern, contract.returns or contract.profile.name
    if pattern is None:
        return []
    given = _wordless_at_the_start(history, contract.profile.name, pattern)
    holders = (at for at, message in enumerate(result[:1]) if block and block in text_of(message))
    sent = _wordless_at_the_start(result, form, pattern, skip=next(holders, None))
    added = [at for at, own in sent.items() if own][: max(0, len(sent) - len(given))]
    # If the user says the same words, those must be the ones that are left.
    left = [own for at, own in sent.items() if own and at not in added]
    users = list(filter(None, given.values()))
    return added if len(left) != len(users) or left == users else []


def _wordless_at_the_start(
    messages: list[Json], form: str, pattern: re.Pattern[str], skip: int | None = None
) -> dict[int, list[str]]:
    """Those that are empty once erased, up to the first that speaks, each with what was erased."""
    found = {}
    for at, message in enumerate(messages):
        units = [_erased(unit, pattern) for unit in transcript([message], form)]
        if at != skip and all(unit.sort == "blank" for unit in units):
            found[at] = [text for unit in units for text in unit.own]
        elif at != skip and role_of(message) not in SYSTEM_ROLES:
            break
    return found


def without_own_texts(sides: Sides) -> Iterator[Sides]:
    pattern = sides.contract.own_pattern
    yield erased(sides, pattern) if pattern else sides


def erased(sides: Sides, pattern: re.Pattern[str]) -> Sides:
    old, new = (
        Counter(u.gist for u in side if u.role == "system") for side in (sides.given, sides.sent)
    )
    hoisted = {gist for gist in old - new if gist in sides.head}
    given, sent = (
        [u if u.role == "system" and u.gist in hoisted else _erased(u, pattern) for u in side]
        for side in (sides.given, sides.sent)
    )
    # A message after the last one is not forgotten. With no conversation there is no last one.
    was_last, is_last = ([(u.role, u.sort, u.own) for u in side[-1:]] for side in (given, sent))
    if was_last != is_last and any(unit.role != "system" for unit in given):
        room = len(_wordless(given)) if _wordless_at_the_end(given) else 0
        surplus = _wordless_at_the_end(sent)[room:]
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
    otherwise = pattern.sub("", unit.otherwise)
    return unit._replace(
        text=text, gist=squeezed(text), pieces=pieces, otherwise=otherwise, own=own
    )


def _wordless(units: list[Unit]) -> set[int]:
    spoken = (unit for unit in units if unit.sort in ("text", "result") and unit.role != "system")
    return {unit.at for unit in units} - {unit.at for unit in spoken}


def _wordless_at_the_end(units: list[Unit]) -> list[int]:
    wordless = _wordless(units)
    last = max((unit.at for unit in units if unit.at not in wordless), default=-1)
    return sorted(at for at in wordless if at > last)
