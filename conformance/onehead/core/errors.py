"""A broken rule is a value, a Finding. Being unable to look is this exception."""

from collections.abc import Iterable


class CouldNotCheck(Exception):
    """There is no verdict: bad usage, unreadable input, or a target that would not run."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice closest to a mistyped word, or else all of them."""
    from difflib import get_close_matches

    options = list(choices)
    if close := get_close_matches(word, options, n=1, cutoff=0.5):
        return f"Did you mean {close[0]}?"
    return f"Choose from: {', '.join(options)}." if options else "There are none."
