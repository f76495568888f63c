"""Properties of the pure parts: comparing, aligning, shrinking, and the cases themselves."""

import pytest
from hypothesis import given, seed

from onehead import strategies
from onehead.checking.case import Case
from onehead.checking.findings.shrink import shrink
from onehead.checking.profiles import PROFILES
from onehead.checking.values import fingerprint, same
from onehead.core.text import show_pair, visible
from project import quick

few = quick(150)


@pytest.mark.parametrize(
    ("first", "second", "equal"),
    [
        ({"a": 1, "b": [2]}, {"b": [2.0], "a": 1.0}, True),
        ([False], [0], False),
        ({"a": {"b": True}}, {"a": {"b": 1}}, False),
        ({"a": None}, {}, False),
        (["\ud83d"], ["\ud83d"], True),
        ("1.0", "1", False),
    ],
)
def test_messages_compare_as_json_values(first, second, equal):
    assert same(first, second) == equal
    assert (fingerprint(first) == fingerprint(second)) == equal


@seed(0)
@quick(40)
@given(strategies.conversations("openai"))
def test_shrinking_keeps_a_chat_valid_and_reaches_the_smallest(history):
    profile = PROFILES["openai"]
    case = Case(
        profile.history([history, profile.tool_step(9, ["x", "y"]), history]), "Say {this}."
    )

    def fails(candidate):
        assert profile.is_valid(candidate.messages)
        return "{" in candidate.block and any(m["role"] == "tool" for m in candidate.messages)

    small = shrink(case, profile, fails, 400)
    assert small.block == "{"
    assert len(small.messages) <= 4


def test_a_message_without_content_shrinks_to_one_with_plain_text():
    profile = PROFILES["openai"]
    call, result = profile.tool_step(0, ["ok"])
    del call["content"]
    small = shrink(Case([call, result], "a"), profile, lambda c: len(c.messages) == 2, 400)
    assert [message["content"] for message in small.messages] == ["hi", "hello"]


@seed(0)
@few
@given(strategies.blocks())
def test_drawn_text_is_printable_and_stays_as_it_is_drawn(text):
    assert visible(text).isprintable()
    assert visible(visible(text)) == visible(text)


def test_long_values_are_cut_around_their_difference():
    old, new = show_pair("x" * 5_000 + "OLD" + "y" * 5_000, "x" * 5_000 + "NEW" + "y" * 5_000)
    assert "xOLDy" in old
    assert "xNEWy" in new
    assert len(old) < 110
