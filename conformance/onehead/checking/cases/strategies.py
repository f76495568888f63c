"""Hypothesis strategies: any text and any JSON, in every shape of message that a profile has."""

import json
from collections.abc import Sequence
from itertools import cycle

from hypothesis import strategies as st

from onehead.checking.cases import blocks, conversations
from onehead.checking.profiles import Profile
from onehead.core.model import Json

# Any JSON library can carry these: no lone surrogates, and no number of more than 15 digits.
_ANY_TEXT = st.text(st.characters(codec="utf-8"))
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


def _nested(fields: dict[str, Json], depth: int) -> dict[str, Json]:
    return fields | {"items": [_nested(fields, depth - 1)]} if depth else fields


def texts(constants: Sequence[str] = ()) -> st.SearchStrategy[str]:
    """Any text, JSON, and runs of curated pieces and of the target's own constants."""
    piece = st.sampled_from(blocks.SHORT_TEXTS)
    if constants:
        piece = st.sampled_from(constants) | piece
    runs = st.builds(
        str.join, st.sampled_from([" ", "\n", ""]), st.lists(piece, min_size=1, max_size=4)
    )
    return st.one_of(_ANY_TEXT, runs, _JSON_TEXT)


def text_blocks(profile: Profile, constants: Sequence[str] = ()) -> st.SearchStrategy[str]:
    return texts(constants).map(lambda text: text + "x" * (profile.blankness(text) is not False))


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

        # A provider may refuse some texts, such as an empty one.
        pairs = ((conversations.filled(turn, next_text, lambda: arguments), turn) for turn in turns)
        once = [m for turn, plain in pairs for m in (turn if profile.is_valid(turn) else plain)]
        return profile.in_order(once * count)

    return st.builds(
        history,
        st.lists(texts(constants), min_size=1, max_size=3),
        _JSON_OBJECTS,
        st.lists(shape, max_size=8),
        st.sampled_from([1, 1, 1, 1, 1, 1, 2, 3, 12]),
    )
