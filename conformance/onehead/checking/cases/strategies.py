"""Hypothesis strategies: any text and any JSON, in every shape of message that a profile has."""

import json
from collections.abc import Sequence

from hypothesis import strategies as st

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.cases import blocks, conversations
from onehead.checking.profiles import Profile
from onehead.checking.profiles.base import ARGUMENTS, ARGUMENTS_TEXT
from onehead.core.model import Json

# Any JSON library can carry these: no lone surrogates, and no number of more than 15 digits.
_ANY_TEXT = st.text(st.characters(codec="utf-8"))
_SCALARS: st.SearchStrategy[Json] = st.one_of(
    st.integers(-(10**14), 10**14),
    st.text(st.characters(codec="utf-8"), max_size=12),
    st.sampled_from([None, True, False, 0.5, -1.25e-7, [], {}]),
)
_KEYS = st.sampled_from(["id", "error", "result", "a b", "\u00e9", ""])
json_objects = st.dictionaries(
    _KEYS, _SCALARS | st.lists(_SCALARS, max_size=3) | st.dictionaries(_KEYS, _SCALARS), max_size=3
)
_JSON_TEXT = st.builds(
    lambda value, indent: json.dumps(value, indent=indent, ensure_ascii=False),
    json_objects | st.lists(_SCALARS, max_size=3),
    st.sampled_from([None, 2]),
)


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
    shape = st.sampled_from(shapes[:3]) | st.sampled_from(shapes)
    text = texts(constants)

    @st.composite
    def history(draw: st.DrawFn) -> list[Json]:
        def filled(value: Json) -> Json:
            if value in (ARGUMENTS, ARGUMENTS_TEXT):
                arguments = draw(json_objects)
                return arguments if value == ARGUMENTS else json.dumps(arguments)
            if isinstance(value, dict):
                return {key: filled(item) for key, item in value.items()}
            if isinstance(value, list):
                return [filled(item) for item in value]
            return draw(st.sampled_from(said)) if value == PLAIN_TEXT else value

        # Drawing text is the slow part, so a few texts go round.
        said = draw(st.lists(text, min_size=1, max_size=3))
        turns = [(filled(turn), turn) for turn in draw(st.lists(shape, max_size=7))]
        once = [m for turn, plain in turns for m in (turn if profile.is_valid(turn) else plain)]
        return profile.in_order(once * draw(st.sampled_from([1, 1, 1, 1, 1, 1, 2, 3, 12])))

    return history()
