"""Hypothesis strategies. They draw from prebuilt pools, which is several times as fast as text."""

from hypothesis import strategies as st

from onehead.checking.cases import blocks, conversations
from onehead.checking.profiles import Profile
from onehead.core.model import Json


def text_blocks(profile: Profile) -> st.SearchStrategy[str]:
    solid = [text for text in blocks.SHORT_TEXTS if profile.blankness(text) is False]
    edge = st.sampled_from(["", *blocks.BLANK_POINTS, *blocks.SHORT_TEXTS])
    return st.tuples(edge, st.sampled_from(solid), edge).map("".join)


def blank_blocks(profile: Profile) -> st.SearchStrategy[str | None]:
    points = [point for point in blocks.BLANK_POINTS if profile.blankness(point)]
    return st.none() | st.lists(st.sampled_from(points), max_size=4).map("".join)


def histories(profile: Profile) -> st.SearchStrategy[list[Json]]:
    """A short pattern and a count, since a plain list of 500 messages is too slow to shrink."""

    def build(pattern: list[list[Json]], count: int) -> list[Json]:
        return profile.in_order([message for turn in pattern * count for message in turn])

    pattern = st.lists(st.sampled_from(conversations.turns(profile)), max_size=6)
    return st.builds(build, pattern, st.sampled_from([1, 1, 1, 1, 1, 1, 2, 3, 12]))
