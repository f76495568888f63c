"""Tells a request that carries a turn on from one that asks for a title, a plan or a summary.

The fake model has to decide before it answers, without the hindsight that the wire rules have.
A tool call would derail a summariser, and a summary would end a turn early.
"""

import re

from onehead.agent.reading import Ask
from onehead.wire.marks import holds_summary

_SIDE_JOB = re.compile(r"summar|compact|condens|recap|\btitle", re.IGNORECASE)


def is_side_call(ask: Ask, last_main: Ask | None) -> bool:
    """For a request that comes while a turn is open."""
    if last_main is None:
        return not ask.terms.tools and not ask.turns
    if _asks_for_side_job(ask, last_main):
        return True
    if ask.terms.tools:
        return False
    if not last_main.terms.tools:
        return not ask.turns and not ask.summarised
    # The tools are gone, so it is the same conversation only if all else looks like it.
    return not (ask.holds_reply and (not ask.last_text or len(ask.last_turns) == 1))


def _asks_for_side_job(ask: Ask, last_main: Ask) -> bool:
    """Only new words count, since a standing reminder may well say "summarise"."""
    # With its tools at hand an agent may be in mid-turn, with its own summary in the head.
    texts = [ask.last_text] if ask.terms.tools else [ask.last_text, ask.head]
    words = _job_words(*(text for text in texts if not holds_summary(text)))
    words -= _job_words(last_main.head, last_main.last_text)
    if len(ask.last_turns) == 1 and ask.last_turns.isdisjoint(last_main.turns):
        # Beside a new turn, the word "summary" introduces one that the agent wrote itself.
        return "title" in words and not ask.holds_reply
    return bool(words)


def _job_words(*texts: str) -> set[str]:
    return {word.lower() for text in texts for word in _SIDE_JOB.findall(text)}
