"""How each profile reads a result, judges a head, and tells a valid conversation."""

import json
import re
from urllib.parse import urlsplit

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from onehead.checking.profiles import PROFILES
from onehead.checking.profiles.base import IMAGE_DATA
from onehead.checking.values import strings
from onehead.core import spec

PROVIDERS = ["openai", "anthropic", "gemini", "responses", "ai-sdk"]
each_provider = pytest.mark.parametrize("profile", [PROFILES[n] for n in PROVIDERS], ids=PROVIDERS)
USER = {"role": "user", "content": "hi"}
SYSTEM = {"role": "system", "content": "a"}
PARTS = [{"text": "a"}]
SAID = {"role": "system", "text": "a"}
BLOCKS = [{"type": "text", "text": "a"}]


def field(name, content="a"):
    return {"role": f"({name})", "content": content}


@pytest.mark.parametrize(
    ("name", "result", "wanted"),
    [
        ("exact", {"messages": []}, None),
        ("openai", [SYSTEM, USER], [SYSTEM, USER]),
        ("openai", {"model": "m", "messages": [USER]}, [USER]),
        ("openai", ["a", [USER]], None),
        ("openai", [SYSTEM, [USER]], [SYSTEM, [USER]]),
        ("anthropic", ["a", [USER]], [field("system"), USER]),
        ("anthropic", [None, []], []),
        ("anthropic", {"system": BLOCKS, "messages": []}, [field("system", BLOCKS)]),
        ("anthropic", {"system": "", "messages": [USER]}, [USER]),
        ("anthropic", [USER, USER], None),
        ("anthropic", {"system": "a"}, None),
        ("responses", [SYSTEM, USER], [SYSTEM, USER]),
        ("responses", ["a", [USER]], [field("instructions"), USER]),
        ("responses", {"instructions": "a", "input": [USER]}, [field("instructions"), USER]),
        ("responses", {"messages": [USER]}, None),
        ("ai-sdk", [SYSTEM, USER], [SYSTEM, USER]),
        ("ai-sdk", {"system": "a", "messages": [USER]}, [field("system"), USER]),
        ("ai-sdk", {"instructions": SYSTEM, "messages": []}, [field("instructions", [SAID])]),
        ("ai-sdk", {"system": [SYSTEM, SYSTEM], "messages": []}, [field("system", [SAID, SAID])]),
        ("ai-sdk", {"system": [], "instructions": None, "messages": [USER]}, [USER]),
        (
            "ai-sdk",
            {"system": "a", "instructions": "a", "messages": []},
            [field("system"), field("instructions")],
        ),
        ("ai-sdk", {"system": "a"}, None),
        ("ai-sdk", ["a", [USER]], None),
        ("gemini", ["a", []], [field("systemInstruction")]),
        ("gemini", [USER], None),
        (
            "gemini",
            {"system_instruction": "a", "config": {"systemInstruction": "a"}, "contents": []},
            [field("system_instruction"), field("config.systemInstruction")],
        ),
    ],
)
def test_results_are_read_as_one_list(name, result, wanted):
    assert PROFILES[name].read(result) == wanted


@pytest.mark.parametrize(
    "value",
    [
        PARTS,
        PARTS[0],
        ["a"],
        {"parts": PARTS, "role": "user"},
        {"parts": {"text": "a", "thought": None}},
    ],
)
def test_geminis_instructions_are_unwrapped(value):
    assert PROFILES["gemini"].read([value, []]) == [field("systemInstruction", PARTS)]


@pytest.mark.parametrize(
    "value", [None, "", [""], {"parts": [{"text": ""}]}, {"parts": None, "role": "user"}]
)
def test_geminis_empty_instructions_are_no_head(value):
    assert PROFILES["gemini"].read([value, []]) == []


def test_gemini_is_respelled_except_in_the_callers_own_json():
    call = {"name": "read", "args": {"file_name": None}}
    part = {"function_call": call | {"id": None}, "thought_signature": "c2ln", "text": None}
    assert PROFILES["gemini"].read({"contents": [{"role": "model", "parts": [part]}]}) == [
        {"role": "model", "parts": [{"functionCall": call, "thoughtSignature": "c2ln"}]}
    ]


@pytest.mark.parametrize(
    ("name", "head", "wrong"),
    [
        ("openai", USER, []),
        ("openai", {"role": "assistant", "content": 1}, ["role", "content"]),
        ("anthropic", field("system", BLOCKS), []),
        ("anthropic", field("system", ["a"]), ["content"]),
        ("anthropic", field("system", PARTS), ["content"]),
        ("anthropic", SYSTEM, ["role"]),
        ("gemini", field("config.system_instruction", PARTS), []),
        ("gemini", {"role": "user", "parts": PARTS}, ["role"]),
        ("responses", field("instructions"), []),
        ("responses", field("instructions", SYSTEM), ["content"]),
        ("responses", SYSTEM, []),
        ("responses", USER, ["role"]),
        ("ai-sdk", SYSTEM, []),
        ("ai-sdk", SYSTEM | {"content": BLOCKS}, ["content"]),
        ("ai-sdk", SYSTEM | {"role": "developer"}, ["role"]),
        ("ai-sdk", field("instructions", [SAID]), []),
        ("ai-sdk", field("system", BLOCKS), ["content"]),
    ],
)
def test_a_heads_faults(name, head, wrong):
    assert list(PROFILES[name].shape_faults(head, "a")) == wrong


@each_provider
def test_shapes_are_valid_anywhere_and_few(profile):
    shapes = list(profile.shapes())
    assert [shape for shape in shapes if not profile.takes(shape)] == []
    everything = [message for shape in shapes for message in shape]
    assert profile.is_valid(profile.history(shapes * 2))
    assert len({json.dumps(shape) for shape in shapes}) == len(shapes) <= 60
    assert IMAGE_DATA in json.dumps(everything)
    urls = [text for text in strings(everything) if re.match(r"\w+://", text)]
    assert {urlsplit(url).hostname for url in urls} == {"example.invalid"}


@each_provider
def test_vectors_are_valid_and_read_back_unchanged(profile):
    key = {"gemini": "contents", "responses": "input"}.get(profile.name, "messages")
    vectors = spec.read(f"vectors/{profile.name}.json")["vectors"]
    for history in [*(vector["messages"] for vector in vectors), *profile.shapes()]:
        assert not history or profile.takes(history)
        assert profile.read({key: history}) == history


@each_provider
def test_a_tool_step_is_valid_only_whole(profile):
    question, *step = profile.history([profile.plain_messages, profile.tool_step(1, ["a", "b"])])
    assert profile.is_valid([question, *step])
    assert not profile.is_valid([question, *step, *step])
    for index in range(len(step)):
        assert not profile.is_valid([question, *step[:index], *step[index + 1 :]])
    assert not profile.is_valid([question, *step[:-1], question, step[-1]])


@each_provider
def test_who_takes_a_first_system_message_an_empty_text_and_an_unknown_key(profile):
    lenient = profile.name not in ("anthropic", "gemini")
    assert profile.is_valid([profile.message("system", "a")]) == lenient
    assert profile.is_valid([profile.message("user", "")]) == lenient
    unknown = profile.message("user", "hi") | {"x": 1}
    assert profile.is_valid([unknown]) == (profile.name in ("openai", "ai-sdk"))
    assert not profile.is_valid([])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("openai", {"role": "assistant", "content": None}),
        ("openai", {"role": "function", "name": "read", "content": "ok"}),
        ("openai", {"role": "assistant", "content": "a", "tool_calls": []}),
        ("openai", USER | {"name": "Front desk"}),
        ("openai", USER | {"content": [{"type": "file", "file": {}}]}),
        ("anthropic", USER | {"content": " \n"}),
        ("anthropic", USER | {"content": []}),
        ("anthropic", USER | {"content": [{"type": "image", "source": {"type": "url"}}]}),
        ("anthropic", {"role": "assistant", "content": "So "}),
        ("gemini", {"role": "user", "parts": []}),
        ("gemini", {"role": "user", "parts": [{"thought": True}]}),
        ("responses", {"type": "reasoning", "id": "rs_1", "summary": []}),
        ("responses", USER | {"content": BLOCKS}),
        ("ai-sdk", SYSTEM | {"content": BLOCKS}),
        ("anthropic", SYSTEM),
    ],
)
def test_what_the_provider_refuses_is_invalid(name, message):
    assert not PROFILES[name].is_valid([*PROFILES[name].plain_messages, message])


def damaged(value):
    """The value with one thing in it removed or replaced, in every way."""
    yield from (None, 1, "user", [], {}, [[]], [{}])
    if isinstance(value, dict):
        for key, item in value.items():
            yield {name: other for name, other in value.items() if name != key}
            yield from (value | {key: new} for new in damaged(item))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from ([*value[:index], new, *value[index + 1 :]] for new in damaged(item))


@each_provider
def test_a_damaged_shape_is_judged_without_raising(profile):
    runs = [run for shape in profile.shapes() for run in damaged(shape) if isinstance(run, list)]
    assert {profile.is_valid([*profile.plain_messages, *run]) for run in runs} == {True, False}


KEYS = st.sampled_from(["role", "type", "content", "parts", "messages", "contents", "config"])
ANY_JSON = st.recursive(
    st.sampled_from([None, 0, "", "user", "(system)", "message"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@seed(0)
@settings(max_examples=100, deadline=None, database=None)
@given(ANY_JSON)
def test_any_json_is_read_and_judged_without_raising(value):
    for profile in PROFILES.values():
        assert isinstance(profile.read(value), list | None)
        assert isinstance(profile.is_valid([value]), bool)
        assert isinstance(profile.shape_faults(value, "a"), dict)
