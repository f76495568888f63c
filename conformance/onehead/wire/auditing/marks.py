"""The tokens by which a probe's turns, replies and summaries are known again in a request."""

import re

PROBE_DAYS_BACK = 2
"""How far in the past a probe starts the agent's clock."""

_TURN = re.compile(r"onehead-turn-(\d{1,6})-mark")
_ANSWER = re.compile(r"onehead-(?:reply|summary)-|call_(?:onehead|side)_")
SUMMARY_MARK = re.compile(r"onehead-summary-\w+-mark")


def turn_mark(turn: int) -> str:
    """Goes into the text of a user turn."""
    return f"onehead-turn-{turn}-mark"


def reply_mark(turn: int) -> str:
    """Goes into the text with which the fake model ends a turn."""
    return f"onehead-reply-{turn}-mark"


def call_id(turn: int, step: int) -> str:
    return f"call_onehead_{turn}_{step}"


def summary_mark(key: int | str) -> str:
    """Goes into the answer to a side call. The key is letters and digits."""
    return f"onehead-summary-{key}-mark"


def turns_in(text: str) -> list[int]:
    """The turns that a text holds or quotes, in its order."""
    return [int(number) for number in _TURN.findall(text)]


def holds_an_answer(response: str) -> bool:
    """False where the fake model has answered with nothing."""
    return _ANSWER.search(response) is not None


def holds_summary(text: str) -> bool:
    return SUMMARY_MARK.search(text) is not None
