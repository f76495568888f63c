"""The histories that we make: valid for the provider, and the same from release to release."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path

import orjson
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from onehead import strategies
from onehead.checking.case import BLOCK_TOKEN, LEADING_TOKEN, ORDINARY_BLOCK
from onehead.checking.cases import conversations, fixed
from onehead.checking.cases.constants import Constants
from onehead.checking.profiles import PROFILES
from onehead.checking.values import role_of, text_of
from project import quick
from refusals import DEMANDS

pytestmark = pytest.mark.every_family
each_profile = pytest.mark.parametrize("name", PROFILES)
each_provider = pytest.mark.parametrize("name", DEMANDS)
DIGESTS = json.loads(Path(__file__).with_name("families.json").read_text())
WORDS = ["/reset", "deploy", "a.b", "9 lives ", " ", "id", "name", "cache_control", "call_0_0"]


@cache
def families(name):
    return {family: list(cases) for family, cases in fixed.families(PROFILES[name]).items()}


def histories(name):
    return {id(c.messages): c.messages for cases in families(name).values() for c in cases}.values()


def digest(cases):
    return hashlib.sha256(orjson.dumps([[c.messages, c.block] for c in cases])).hexdigest()[:12]


def assert_taken(name, history):
    DEMANDS[name](history)
    assert PROFILES[name].is_valid(history)


@each_profile
def test_a_released_family_never_changes(name):
    """Baselines name a case by family and index, so a change here makes them excuse another."""
    found = {
        family: f"edition {fixed.edition_of(family)}, {len(cases)} cases, {digest(cases)}"
        for family, cases in families(name).items()
    }
    assert found == DIGESTS[name], (
        "Put a new case in a new family. Raise fixed.EDITION, give the family that edition, and "
        "add its line to families.json."
    )
    assert max(map(fixed.edition_of, found)) <= fixed.EDITION


@each_provider
def test_the_provider_takes_every_fixed_history_but_the_empty_one(name):
    for history in filter(None, histories(name)):
        assert_taken(name, history)


@each_provider
def test_the_provider_takes_what_is_made_from_constants_and_from_heads(name):
    profile = PROFILES[name]
    cases = Constants(profile).new_cases({"strings": WORDS, "numbers": [5, 130]})
    heads = [profile.message(role, "Be brief.") for role in ("system", "user", "(system)")]
    assert len(cases) > 50
    for case in (*cases, *fixed.fed_back(profile, heads)):
        assert_taken(name, case.messages)


@each_provider
@seed(0)
@quick(25)
@given(data=st.data())
def test_the_provider_takes_drawn_histories(name, data):
    if history := data.draw(strategies.conversations(name)):
        assert_taken(name, history)


@each_provider
@pytest.mark.parametrize("broken", ["joined as they are", "cut"])
def test_the_providers_demands_can_fail(name, broken):
    profile = PROFILES[name]
    step = profile.tool_step(0, ["ok"])
    with pytest.raises(AssertionError):
        DEMANDS[name](profile.plain_messages + (step[1:] if broken == "cut" else step * 2))


@each_profile
def test_more_turns_leave_the_earlier_messages_as_they_were(name):
    profile = PROFILES[name]
    turns = conversations.shapes(profile)[::-1] * 2
    stored = json.dumps(turns)
    whole = profile.history(turns)
    assert len(whole) >= sum(map(len, turns))
    for count in range(0, len(turns), 7):
        start = profile.history(turns[:count])
        assert start == whole[: len(start)]
    assert json.dumps(turns) == stored


@each_profile
def test_a_tool_step_carries_its_arguments_and_its_text(name):
    profile = PROFILES[name]
    step = profile.tool_step(0, ["ok"], arguments={"depth": 31_337}, text="One moment.")
    written = json.dumps(profile.history([step]))
    assert "31337" in written
    assert "One moment." in written


@each_profile
def test_plain_chats_alternate_from_a_users_turn_to_a_users_turn(name):
    cases = families(name)["plain chats"]
    assert [len(case.messages) for case in cases[:11]] == list(range(1, 22, 2))
    for case in cases:
        assert case.block == ORDINARY_BLOCK
        assert len(set(map(text_of, case.messages))) == len(case.messages)
        is_users = [role_of(message) == "user" for message in case.messages]
        assert is_users == [True, False] * (len(is_users) // 2) + [True]


def test_any_window_parts_a_result_from_its_call_in_some_tool_loop():
    loops = [case.messages for case in families("openai")["tool loops"]]
    for size in range(1, 500):
        assert any(len(loop) > size and loop[-size]["role"] == "tool" for loop in loops), size


@pytest.mark.parametrize("name", [name for name in PROFILES if PROFILES[name].leading_roles])
def test_leading_texts_differ_and_can_be_counted(name):
    for case in families(name)["leading system messages"]:
        texts = [text_of(m) for m in case.messages if role_of(m) in PROFILES[name].leading_roles]
        assert len(set(texts)) == len(texts) > 0
        assert all(LEADING_TOKEN in text and BLOCK_TOKEN not in text for text in texts)


@each_profile
def test_fixed_cases_name_no_file_that_a_user_may_have(name):
    small = [c for cases in families(name).values() for c in cases if len(c.messages) < 40]
    texts = {orjson.dumps([case.messages, case.block])[:5_000] for case in small}
    names = re.findall(rb"\b\w+\.(?:md|txt|pdf|png|json|py|env)\b", b" ".join(texts))
    assert {name.lower().partition(b".")[0] for name in names} == {b"kiwi9"}


def depth(value):
    inner = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(depth, inner), default=0) if isinstance(inner, list) else 0


@each_profile
def test_any_json_library_can_carry_the_fixed_cases(name):
    def short_number(digits):
        assert sum(map(str.isdigit, digits)) <= 15

    for history in histories(name):
        assert depth(history) < 50
        json.loads(orjson.dumps(history), parse_int=short_number, parse_float=short_number)
    assert max(len(case.block) for case in families(name)["long blocks"]) > 500_000
    assert max(map(len, histories(name))) > 2_000
