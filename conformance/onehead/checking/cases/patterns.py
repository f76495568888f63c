"""Texts that match a target's regular expressions. A pattern that is too awkward gives none."""

import contextlib
import re
import signal
import threading
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import product

import hypothesis
from hypothesis import strategies as st

from onehead.checking.cases.strategies import ONLY_DRAWING

_MATCHES, _TRIES, _LONGEST = 5, 30, 400
_PROCESSOR_SECONDS = 0.5
_LARGE_REPEAT = re.compile(r"\{\d{4,}")
_LOOKS_FOR = re.compile(r"(?<!\\)\(\?<?=")
_PRINTABLE = st.characters(
    min_codepoint=9, max_codepoint=126, exclude_characters=[*map(chr, range(11, 32))]
)
_ANY = st.characters(exclude_categories=["Cs"])


class _Enough(BaseException):
    """Ends the search at once. Hypothesis would take an ordinary exception for a failure."""


@cache
def matches(pattern: str) -> list[str]:
    """The same under every seed."""
    found: list[str] = []
    if _LARGE_REPEAT.search(pattern):
        return found
    # Readable text if the pattern allows it, and otherwise any.
    # What it looks ahead or behind for may have to be part of the text.
    spellings = dict.fromkeys([pattern, _LOOKS_FOR.sub("(?:", pattern)])
    for alphabet, spelling in product((_PRINTABLE, _ANY), spellings):
        alphabet.validate()  # The first use builds Unicode's tables, which is no pattern's time.
        with contextlib.suppress(Exception, _Enough), warnings.catch_warnings(), _time_limit():
            warnings.simplefilter("ignore")
            _draw(st.from_regex(spelling, fullmatch=True, alphabet=alphabet), found)
        if found:
            break
    return [text for text in found if len(text) <= _LONGEST]


def _draw(strategy: st.SearchStrategy[str], found: list[str]) -> None:
    tries = iter(range(_TRIES))

    @hypothesis.seed(0)
    @hypothesis.settings(ONLY_DRAWING, max_examples=_MATCHES)
    @hypothesis.given(st.data())
    def keep(data: st.DataObject) -> None:
        if next(tries, None) is None:
            raise _Enough
        found.append(data.draw(strategy))

    keep()


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    """Only a signal can interrupt a match that backtracks."""
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield
        return

    def give_up(*_: object) -> None:
        raise _Enough

    earlier = signal.signal(signal.SIGVTALRM, give_up)
    # It repeats, since an error that is raised within the garbage collector is dropped.
    signal.setitimer(signal.ITIMER_VIRTUAL, _PROCESSOR_SECONDS, _PROCESSOR_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
