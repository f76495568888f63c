"""Chooses the constants to try, of all that the code which ran leads to."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from onehead.checking.source.privacy import PATTERN_SYNTAX, Privacy
from onehead.checking.source.reach import Found, Reach
from onehead.core.masking import is_no_word, mask
from onehead.core.model import Json
from onehead.core.secrets import Secrets

_OWN_STRINGS, _LIBRARY_STRINGS, _PATTERNS, _NUMBERS, _WORDS = 150, 40, 12, 40, 200
_LONGEST = 400
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_MAY_BE_A_PATTERN = re.compile(r"^\^.|[\w.\])][*+]|\w[|?]\w|\\[.(\[$]|\{\d+,?\d*\}")


def constants(reach: Reach, folder: str, secrets: Secrets) -> dict[str, Json]:
    """`matches` match the patterns. `words` are the user's strings and fields, as they come."""
    found = sorted(reach.found, key=lambda one: (one.file.is_library, one.is_late))
    literals = (one for one in found if one.token.kind in ("text", "pattern", "number", "formula"))
    values = [(one, reach.value(one.file, one.token)) for one in literals]
    texts = [(one, value) for one, value in values if _is_text(value)]
    privacy = Privacy(reach, folder, {text for _, text in texts})
    for text in filter(is_no_word, privacy.secrets):
        secrets.add(text)

    def is_fit(text: str) -> bool:
        return _is_text(text) and not secrets.are_in(text) and privacy.allows(text)

    plain = [(one.file.is_library, text) for one, text in texts if one.token.kind != "pattern"]
    ours = _first(_OWN_STRINGS, (text for is_library, text in plain if not is_library), is_fit)
    theirs = (text for is_library, text in plain if is_library and text not in ours)
    patterns = _first(_PATTERNS, _patterns(found, texts), lambda p: not privacy.holds_a_secret(p))
    matches = {p: list(filter(privacy.allows, _matches(p, secrets))) for p in patterns}
    own = (one.token for one in found if not one.file.is_library)
    written = (token.value for token in own if token.kind in ("text", "pattern") or token.is_field)
    words = (next(iter(matches.get(word, ())), word) for word in written)
    numbers = (int(v) for _, v in values if isinstance(v, int | float) and 1 <= v < 2**53)
    sets = (one for one in found if one.token.kind == "set" and not one.token.is_tested)
    return {
        "strings": ours + _first(_LIBRARY_STRINGS, theirs, is_fit),
        "patterns": patterns,
        "matches": [text for some in matches.values() for text in some],
        "words": _first(_WORDS, words, is_fit),
        "numbers": _first(_NUMBERS, numbers, bool),
        "has_sets": any(not one.is_tested for one in sets),
    }


def _is_text(value: Any) -> bool:
    """A lone surrogate is not for every JSON library."""
    return isinstance(value, str) and 0 < len(value) <= _LONGEST and not _SURROGATE.search(value)


def _first(most: int, values: Iterable[Any], is_fit: Callable[[Any], bool]) -> list[Any]:
    return list(islice(filter(is_fit, dict.fromkeys(values)), most))


def _patterns(found: list[Found], texts: list[tuple[Found, str]]) -> list[str]:
    """Those written as patterns, and then the texts that look like one, in code that has any."""
    names = {one.token.value for one in found if one.token.kind == "name"}
    uses_patterns = names & {"re", "regex", "RegExp", "compile", "search", "sub", "match"}
    guesses = [text for one, text in texts if uses_patterns and not one.file.is_library]
    written = [(one.file.is_library, text) for one, text in texts if one.token.kind == "pattern"]
    patterns = [
        *(text for is_library, text in written if not is_library),
        *filter(PATTERN_SYNTAX.search, guesses),
        *filter(_MAY_BE_A_PATTERN.search, guesses),
        *(text for _, text in written),
    ]
    # One with a key in it is no mere shape.
    return [text for text in patterns if PATTERN_SYNTAX.search(text) or mask(text) == text]


def _matches(pattern: str, secrets: Secrets) -> list[str]:
    from onehead.checking.cases.patterns import matches  # It loads Hypothesis.

    for text in matches(pattern):
        secrets.add_made_up(text, pattern)
    return matches(pattern)
