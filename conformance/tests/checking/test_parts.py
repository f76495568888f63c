"""Properties of the pure parts: comparing, aligning, shrinking, and the cases themselves."""

import json

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from onehead import strategies
from onehead.checking.alignment import align
from onehead.checking.case import Case
from onehead.checking.cases import fixed
from onehead.checking.profiles import PROFILES
from onehead.checking.shrink import shrink
from onehead.checking.values import ABSENT, fingerprint, same
from onehead.core.text import show_pair, visible
from project import quick

few = quick(150)
messages = st.lists(st.sampled_from([{"role": "user", "content": text} for text in "abcd"] + [0]))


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
@few
@given(messages, messages, st.none() | st.just("a"))
def test_an_alignment_loses_nothing_and_is_honest_about_the_history(given, result, block):
    parts = align(given, result, block, ABSENT) if given or result else None
    if parts:
        assert parts.before + parts.history + parts.after == result
        assert parts.intact == (parts.history == given)


@seed(0)
@few
@given(messages, messages)
def test_what_is_appended_is_found_after_the_history(given, tail):
    parts = align(given, ["head", *given, *tail], "a", ABSENT)
    assert (parts.before, parts.intact, parts.after) == (["head"], True, tail)


@seed(0)
@quick(40)
@given(strategies.conversations("openai"))
def test_shrinking_keeps_a_chat_valid_and_reaches_the_smallest(history):
    profile = PROFILES["openai"]
    case = Case([*history, *profile.tool_step(9, ["x", "y"]), *history], "Say {this}.")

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
    assert [message["content"] for message in small.messages] == ["hi", "hi"]


def _depth(value):
    inner = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(_depth, inner), default=0) if isinstance(inner, list) else 0


@pytest.mark.parametrize("profile", PROFILES.values(), ids=PROFILES)
def test_fixed_cases_are_valid_and_any_json_library_can_carry_them(profile):
    def short_number(digits):
        assert sum(map(str.isdigit, digits)) <= 15

    cases = [*fixed.vectors(profile), *fixed.of_blocks(profile), *fixed.of_histories(profile)]
    for history in {id(case.messages): case.messages for case in cases}.values():
        assert profile.is_valid(history)
        assert _depth(history) < 50
        text = json.dumps(history, ensure_ascii=False).encode()
        json.loads(text, parse_int=short_number, parse_float=short_number)
    assert max(len((case.block or "").encode()) for case in cases) > 500_000
    assert max(len(case.messages) for case in cases) > 2_000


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
