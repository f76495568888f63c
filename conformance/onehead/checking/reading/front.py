"""Parts what was added in front of a result from what stands for the history.

A lead is a system message at the start of the history. A function may keep it beside the head,
merge it into the head, or always replace it.
"""

import re
from itertools import takewhile
from typing import NamedTuple

from onehead.checking.case import ORDINARY_BLOCK
from onehead.checking.profiles.common import is_top_level
from onehead.checking.reading.contract import Contract
from onehead.checking.reading.texts import are_within
from onehead.checking.values import content_of, content_text, role_of, same, squeezed, text_of
from onehead.core.model import Json

SYSTEM_ROLES = ("system", "developer")
_MOST_IN_FRONT = 4


class Parted(NamedTuple):
    front: list[Json]
    rest: list[Json]
    owed: list[Json]
    """The history, less the leads that the head has taken in or replaced."""
    lost_a_lead: bool = False


def leads_of(history: list[Json], contract: Contract) -> list[Json]:
    roles = SYSTEM_ROLES if contract.inline else contract.profile.leading_roles
    return list(takewhile(lambda message: role_of(message) in roles, history))


def systems_in(messages: list[Json]) -> list[Json]:
    return [message for message in messages if role_of(message) in SYSTEM_ROLES]


def intact_at(history: list[Json], result: list[Json], contract: Contract, due: int) -> int | None:
    """Where the history stands whole. With repeated messages, more than one place can fit."""
    if contract.returns:
        return None
    spare = len(result) - len(history)
    others = () if leads_of(history[:1], contract) else (spare, *range(_MOST_IN_FRONT))
    starts = (start for start in (due, *others) if 0 <= start <= spare)
    return next((s for s in starts if same(result[s : s + len(history)], history)), None)


def parted(
    history: list[Json], result: list[Json], contract: Contract, block: str | None
) -> Parted:
    """For a result in which the history does not stand whole."""
    top = _top(history, result, contract, block)
    leads, rest = leads_of(history, contract), result[len(top) :]
    if contract.returns:
        return Parted(top, rest, history[len(leads) :], _loses_a_lead(leads, top, contract, block))
    for below in range(len(top) - 1 if block else 0, 0, -1):
        if (block or "") in text_of(top[below]) and same(
            result[:below] + result[below + 1 :], history
        ):
            return Parted([top[below]], history, history)  # The head is stacked below leads.
    front, kept, gone = _sorted_out(top, history, len(leads), contract, block)
    gist, may_trim = gist_of(front), "trim" in contract.allowed
    merged = [n for n in gone if front and _arrives(leads[n], gist, contract)]
    lost = [n for n in gone if n not in merged]
    taken, lost_a_lead = merged if contract.allowed & {"merge", "hoist"} else merged[:1], False
    # What becomes of the other leads, and of one that went in a trim, is the history's affair.
    is_plain = _is_plain(gist, contract, block)
    is_trimmed = is_plain and (may_trim or len(rest) < len(history) - len(leads))
    if front and 0 in lost and not is_trimmed:
        always_replaces = not (contract.inline or role_of(leads[0]) in contract.observed.kept_leads)
        if always_replaces and is_plain and not merged:
            taken = [0]
        else:
            taken, lost_a_lead = taken + lost, not (merged and may_trim)
    owed = [m for n, m in enumerate(leads) if n not in taken] + history[len(leads) :]
    return Parted(front, kept + rest, owed, lost_a_lead)


def _loses_a_lead(
    leads: list[Json], top: list[Json], contract: Contract, block: str | None
) -> bool:
    """A converter's head has to hold each lead, as often as it was given."""
    gist, gists = gist_of(top), [gist_of([lead]) for lead in leads]
    arrived = [
        _arrives(lead, gist, contract) and not (own and 0 < gist.count(own) < gists.count(own))
        for lead, own in zip(leads, gists, strict=True)
    ]
    is_whole = any(arrived) or not top or _is_plain(gist, contract, block)
    return not all(arrived) and not (is_whole and "trim" in contract.allowed)


def gist_of(messages: list[Json]) -> str:
    return squeezed("".join(map(text_of, messages)))


def _arrives(lead: Json, gist: str, contract: Contract) -> bool:
    """A function may escape what it merges with the block. A converter may not."""
    content = content_of(lead)
    parts = content if isinstance(content, list) else [content]
    texts = (content_text({"content": [part]}) or "" for part in parts)
    pieces = (re.findall(r".+" if contract.returns else r"[A-Za-z0-9]+", text) for text in texts)
    return are_within((squeezed(piece) for some in pieces for piece in some), gist)


def _top(
    history: list[Json], result: list[Json], contract: Contract, block: str | None
) -> list[Json]:
    """The system messages that start the result, and a head of another role among them."""
    roles = SYSTEM_ROLES if contract.returns or contract.inline else contract.profile.leading_roles
    size, may_be_a_head = 0, block is not None and not contract.returns
    may_be_a_head &= contract.observed.head_role not in (*roles, "")
    for message in result:
        if is_top_level(message) or role_of(message) in roles:
            may_be_a_head = may_be_a_head and message in history
        elif may_be_a_head and _is_a_head(message, history, contract, block or ""):
            may_be_a_head = False
        elif not size and block is None and len(result) > len(history) and message not in history:
            return [] if contract.returns else result[:1]
        else:
            break
        size += 1
    return result[:size]


def _is_a_head(message: Json, history: list[Json], contract: Contract, block: str) -> bool:
    """It has the block, and is no message of the history with the block folded into it."""
    text, plain = text_of(message), contract.observed.plain_head or ""
    if same(message, contract.profile.only_head(block)):
        return True
    if message in history:
        return False
    wrapping = plain.replace(ORDINARY_BLOCK, "")
    if squeezed(block) not in squeezed(text):  # It may be altered, behind the usual opening.
        return len(wrapping) > 9 and text.startswith(plain[:10])
    said = next((content_text(m) for m in history if role_of(m) == role_of(message)), None)
    return not said or said in wrapping + block or said not in text


def _sorted_out(
    top: list[Json], history: list[Json], leads: int, contract: Contract, block: str | None
) -> tuple[list[Json], list[Json], list[int]]:
    """What was added, what is the history's own, and the indexes of the leads that are gone."""
    systems = {n: m for n, m in enumerate(history) if role_of(m) in SYSTEM_ROLES}
    added: list[int] = []
    for index in reversed(range(len(top))):
        # A later system message comes to the front only behind the head, when others are trimmed.
        last = leads if block and index < contract.observed.front_size else len(history)
        found = [n for n, message in systems.items() if n < last and same(message, top[index])]
        if found:
            del systems[([n for n in found if n < leads] or found)[-1]]
        else:
            added.insert(0, index)
    # The head is what holds the block. The rest of what is new may be system messages, edited.
    holders = [n for n in added or range(len(top)) if block and block in text_of(top[n])]
    head = (holders or added)[: contract.observed.front_size] if block is not None else []
    if head and not added and top.count(top[head[0]]) <= history[:leads].count(top[head[0]]):
        # The history's own message says the block already, and serves as the head.
        systems |= [(n, m) for n, m in enumerate(history[:leads]) if same(m, top[head[0]])][:1]
    loose = gist_of(list(systems.values()))
    has_a_blank = any(not gist_of([message]) for message in systems.values())
    may_be_filled = has_a_blank and "drop-empty" in contract.allowed
    gists = {n: gist_of([top[n]]) for n in added if n not in head}
    edited = [
        n for n, gist in gists.items() if may_be_filled or (gist in loose if gist else has_a_blank)
    ]
    front = sorted({*head, *added} - set(edited))
    own = gist_of([top[n] for n in edited])
    missing = [n for n in sorted(systems) if n < leads]
    missing = [
        n for n in missing if not ((edited or may_be_filled) and gist_of([history[n]]) in own)
    ]
    kept = [message for n, message in enumerate(top) if n not in front]
    if "hoist" in contract.allowed and len(kept) > leads - len(missing):
        # Later system messages may stand beside the head, as well as in it.
        return [_joined(top)], [], list(range(leads))
    return [top[n] for n in front], kept, missing


def _joined(top: list[Json]) -> Json:
    return top[0] | {"content": "\n".join(map(text_of, top))}


def _is_plain(gist: str, contract: Contract, block: str | None) -> bool:
    """Whether the front says just what it says before a plain chat."""
    plain = contract.observed.plain_head
    return plain is None or gist == squeezed(plain.replace(ORDINARY_BLOCK, block or ""))
