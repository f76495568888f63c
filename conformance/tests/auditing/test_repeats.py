"""Parsing only what a line adds gives what parsing all of it gives."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onehead.wire.auditing.logs.repeats import LineParser

PADDING = {"role": "system", "content": "é" * 5000}
TRAPS = ["]", "}]", '"messages": [{', "\\", "é", "\ud800", "cache"]
values = st.recursive(
    st.sampled_from([*TRAPS, None, 1, True]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["messages", "input", "tools", "a"]), inner, max_size=2)
    ),
    max_leaves=4,
)
wrappers = st.sampled_from(
    [lambda b: b, lambda b: {"body": b}, lambda b: {"request": {"body": b}}, lambda b: {"x": b}]
)


def line(value, **style):
    return json.dumps(value, **style).encode(errors="surrogatepass") + b"\n"


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.lists(values, max_size=2), max_size=4), values, values, wrappers, st.booleans())
def test_same_value_as_a_whole_parse(additions, before, after, wrap, compact):
    style = {"separators": (",", ":"), "ensure_ascii": False} if compact else {}
    parser, messages = LineParser(), [PADDING]
    for added in [[], *additions]:
        messages = messages + added
        text = line(wrap({"a": before, "messages": messages, "z": after}), **style)
        assert json.dumps(parser.parse(text)) == json.dumps(json.loads(text))


def test_repeated_messages_are_not_parsed_again():
    parser = LineParser()
    first = parser.parse(line({"messages": [PADDING]}))["messages"]
    second = parser.parse(line({"messages": [PADDING, {"role": "user"}]}))["messages"]
    assert (second[0] is first[0], len(first), len(second)) == (True, 1, 2)


def test_nor_are_they_where_the_time_the_head_and_a_marker_change():
    parser, said = LineParser(), [{"role": "user", "content": str(n)} for n in range(9)]
    bodies = []
    for count in (6, 7, 8):
        head = {**PADDING, "name": str(count)}
        messages = [head, *said[:count], {**said[count], "cache_control": {}}]
        record = {"time": count, "body": {"tools": [{"name": "f" * 200}], "messages": messages}}
        bodies.append(parser.parse(line(record))["body"])
        assert bodies[-1] == record["body"]
    assert bodies[0]["messages"][6] is bodies[2]["messages"][6]
    assert bodies[0]["tools"] is bodies[2]["tools"]


@pytest.mark.parametrize("ending", [b",]}", b"{}]}", b"]", b"]}}", b', {"a": '])
def test_a_line_that_breaks_after_the_repeat_is_refused(ending):
    parser, whole = LineParser(), line({"messages": [PADDING]})
    parser.parse(whole)
    with pytest.raises(json.JSONDecodeError):
        parser.parse(whole.removesuffix(b"]}\n") + ending)
