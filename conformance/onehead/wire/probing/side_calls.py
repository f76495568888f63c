"""Tells a request that carries a turn on from one that asks for a title, a plan or a summary.

The fake model has to decide before it answers, without the hindsight that the wire rules have.
A tool call would derail a summariser, and a summary would end a turn early.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from onehead.wire.auditing.marks import holds_summary
from onehead.wire.probing.reading import Ask

_SUMMARISE = re.compile(r"summar|compact|condens|recap", re.IGNORECASE)
_THE_PAST = re.compile(r"conversation|\bchat|history|transcript|context", re.IGNORECASE)
_TITLE = re.compile(r"\btitle\b", re.IGNORECASE)
_NAME_THE_CHAT = re.compile(
    r"\b(generate|write|give|create|make|suggest) [\w ,-]{0,30}\btitle\b", re.IGNORECASE
)
_SHORT = 300


def is_side_call(ask: Ask, earlier: Sequence[Ask]) -> bool:
    """For a request that comes while a turn is open, given those that carried turns before it."""
    if not earlier:
        wraps_the_turn = ask.last_turns and len(ask.last_text) < _SHORT
        return not ask.turns or bool(wraps_the_turn and _NAME_THE_CHAT.search(ask.last_text))
    last_main = earlier[-1]
    if _asks_for_title(ask, earlier) or _asks_for_summary(ask, earlier):
        return True
    if ask.terms.tools:
        return False
    if last_main.terms.tools:
        # The tools are gone, so it is the same conversation only if all else looks like it.
        return not (ask.holds_reply and (not ask.last_text or len(ask.last_turns) == 1))
    return _retells(ask, last_main) or not (ask.turns or ask.summarised)


def _retells(ask: Ask, last_main: Ask) -> bool:
    """Whether it quotes the conversation as one text, for an agent that does not always do so."""
    if ask.holds_reply or len(ask.last_turns) < 2:
        return False
    likeness = SequenceMatcher(None, ask.head[:_SHORT], last_main.head[:_SHORT], autojunk=False)
    return last_main.holds_reply or likeness.ratio() < 0.5


def _asks_for_title(ask: Ask, earlier: Sequence[Ask]) -> bool:
    return not ask.holds_reply and not ask.summarised and _newly_says(_TITLE, ask, earlier)


def _asks_for_summary(ask: Ask, earlier: Sequence[Ask]) -> bool:
    if len(ask.turns) == 1 and not ask.answered_turns:
        return False
    if len(ask.last_turns) == 1 and ask.last_turns.isdisjoint(earlier[-1].turns):
        # Beside a new turn, the word introduces a summary that the agent already has.
        return False
    # A reminder to summarise a tool's result must not pass for a side call: it is a fault.
    if ask.terms.tools and not (ask.last_text and _THE_PAST.search(ask.last_text)):
        return False
    return _newly_says(_SUMMARISE, ask, earlier)


def _newly_says(words: re.Pattern[str], ask: Ask, earlier: Sequence[Ask]) -> bool:
    """Only new words count, since standing instructions may well use these."""
    places = (
        (ask.last_text, {before.last_text for before in earlier}),
        (ask.head, {before.head for before in earlier}),
    )
    return any(
        words.search(now) and not any(map(words.search, before)) and not holds_summary(now)
        for now, before in places
    )
