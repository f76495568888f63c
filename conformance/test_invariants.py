"""The five invariants, as plain Hypothesis tests of the reference.

To try a port of it, copy this file and import your own function in its place.
"""

import json
from copy import deepcopy

from hypothesis import given, settings
from hypothesis import strategies as st

from onehead_reference import with_system_block

message = st.fixed_dictionaries(
    {
        "role": st.sampled_from(["user", "assistant", "toolResult"]),
        "content": st.text(),
        "timestamp": st.integers(min_value=0),
    }
)
conversations = st.lists(message)
blocks = st.text(min_size=1).filter(lambda text: text.replace("\ufeff", "").strip())
blank_blocks = st.none() | st.text(alphabet=" \t\r\n")
steady = settings(derandomize=True, deadline=None)


@steady
@given(conversations, blocks)
def test_exactly_one_head(messages, block):
    head = {"role": "user", "content": f"[SYSTEM_INSTRUCTIONS]\n\n{block}", "timestamp": 0}
    result = with_system_block(deepcopy(messages), block)
    assert result[0] == head
    assert len(result) == len(messages) + 1


@steady
@given(conversations, blocks)
def test_nothing_is_appended(messages, block):
    assert with_system_block(deepcopy(messages), block)[1:] == messages


@steady
@given(conversations, blocks | blank_blocks)
def test_the_input_is_left_alone(messages, block):
    before = deepcopy(messages)
    assert with_system_block(messages, block) is not messages
    assert messages == before


@steady
@given(conversations, conversations, blocks)
def test_the_head_is_byte_identical(one, another, block):
    first, second = (with_system_block(messages, block)[0] for messages in (one, another))
    assert json.dumps(first) == json.dumps(second)


@steady
@given(conversations, blank_blocks)
def test_a_blank_block_passes_through(messages, block):
    assert with_system_block(deepcopy(messages), block) == messages
