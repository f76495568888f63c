"""Hypothesis strategies: any text and any JSON, in every shape of message that a profile has."""

import json
from collections.abc import Sequence
from itertools import cycle

from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis import strategies as st

from onehead.checking.cases import blocks, conversations
from onehead.checking.profiles import Profile
from onehead.core.model import Json

ONLY_DRAWING = settings(
    settings.get_profile("default"),
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
    deadline=None,
)
"""For a test that is run to collect values."""

# Any JSON library can carry these: no lone surrogates, and no number of more than 15 digits.
_ANY_TEXT = st.text(st.characters(max_codepoint=0xD7FF) | st.characters(min_codepoint=0xE000))
_SCALARS: st.SearchStrategy[Json] = st.one_of(
    st.integers(-(10**14), 10**14), _ANY_TEXT, st.sampled_from([None, True, False, 0.5, [], {}])
)
_KEYS = ("id", "error", "a b", "\u00e9", "")
_JSON_OBJECTS = st.builds(
    lambda values, depth: _nested(dict(zip(_KEYS, values, strict=False)), depth),
    st.lists(_SCALARS, max_size=3),
    st.integers(0, 2),
)
_JSON_TEXT = st.builds(
    lambda value, indent: json.dumps(value, indent=indent, ensure_ascii=False),
    _JSON_OBJECTS | st.lists(_SCALARS, max_size=3),
    st.sampled_from([None, 2]),
)
_PROSE = st.builds(
    lambda paragraph, count: "\n\n".join([paragraph] * count),
    st.sampled_from(blocks.PROSE),
    st.sampled_from([1, 2, 12]),
)


def _nested(fields: dict[str, Json], depth: int) -> dict[str, Json]:
    return fields | {"items": [_nested(fields, depth - 1)]} if depth else fields


def texts(constants: Sequence[str] = ()) -> st.SearchStrategy[str]:
    """Any text, JSON, prose, and runs of curated pieces and of the target's own constants."""
    piece = st.sampled_from(blocks.SHORT_TEXTS)
    if constants:
        piece = st.sampled_from(constants) | piece
    runs = st.builds(
        str.join, st.sampled_from([" ", "\n", ""]), st.lists(piece, min_size=1, max_size=4)
    )
    return st.one_of(_ANY_TEXT, runs, _JSON_TEXT, _PROSE)


def text_blocks(profile: Profile, constants: Sequence[str] = ()) -> st.SearchStrategy[str]:
    return texts(constants).map(lambda t: t if profile.blankness(t) is False else f"{t}x")


def blank_blocks(profile: Profile) -> st.SearchStrategy[str | None]:
    points = "".join(point for point in blocks.BLANK_POINTS if profile.blankness(point))
    return st.none() | st.text(points, max_size=4)


def histories(profile: Profile, constants: Sequence[str] = ()) -> st.SearchStrategy[list[Json]]:
    """A few turns and a count, since a plain list of 500 messages is too slow to draw."""
    shapes = conversations.shapes(profile)
    # Half are the user's, the assistant's and a tool's plain text, which all glue takes.
    shape = st.sampled_from([*shapes[:3] * (len(shapes) // 3), *shapes])

    def history(said: list[str], arguments: Json, turns: list[Json], count: int) -> list[Json]:
        # Drawing text is the slow part, so a few texts go round.
        next_text = cycle(said).__next__
        pairs = ((conversations.filled(turn, next_text, lambda: arguments), turn) for turn in turns)
        # A provider may refuse some texts, such as an empty one.
        return profile.history(
            [turn if profile.takes(turn) else plain for turn, plain in pairs] * count
        )

    return st.builds(
        history,
        st.lists(texts(constants), min_size=1, max_size=3),
        _JSON_OBJECTS,
        st.lists(shape, max_size=8),
        st.sampled_from([1, 1, 1, 1, 1, 1, 2, 3, 12]),
    )
