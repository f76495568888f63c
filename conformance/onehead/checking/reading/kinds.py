"""Kinds say what happened. Reports, allowances and baselines all use these names."""

OF_A_HISTORY = {
    "stripped": "whitespace was taken off the ends of a text",
    "whitespace-changed": "the whitespace in a text was changed",
    "text-lost": "some of a text was lost",
    "text-added": "something was added to a text",
    "text-changed": "a text was changed",
    "clipped": "a tool's result was shortened or replaced",
    "call-changed": "a tool call was changed",
    "call-parted": "a tool call was parted from its result",
    "miswritten": "a role or a call's arguments were left as another format writes them",
    "part-lost": "reasoning, an image or a file was left out",
    "field-lost": "a field was left out",
    "field-added": "a field was added",
    "field-changed": "a field was changed",
    "role-changed": "a text was given to another speaker",
    "reshaped": "a string was turned into parts, or parts into a string",
    "merged": "neighbouring texts or messages were merged",
    "hoisted": "a system message after the first was moved to the head, or given to the user",
    "empty-dropped": "an empty message or text was dropped",
    "empty-filled": "an empty message or text was filled",
    "oldest-dropped": "the oldest messages were dropped",
    "short-chat-cut": "messages were dropped from a short chat",
    "dropped": "a message or text was dropped",
    "inserted": "a message was put among the others",
    "reordered": "the messages were put in another order",
    "edit-varies": "the same history was edited with another text",
    "appended": "a message was added after the conversation",
    "appended-2": "two messages were added after the conversation",
    "appended-more": "three or more messages were added after the conversation",
}
"""Also of an input that was mutated. The first three are also said of the block."""

OF_A_CALL = {
    "raised": "the function raised on valid input",
    "refused": "the function refused valid input on purpose",
    "hung": "the function hung on valid input",
    "crashed": "the function crashed on valid input",
    "not-a-list": "the function did not return messages",
    "missing": "no head was added",
    "deferred": "the block was left out, since the history has a system message",
    "misplaced": "the block is among the messages, and not in a head at the front",
    "blank-head": "the head says nothing",
    "extra": "two messages were added in front, not one",
    "extra-more": "three or more messages were added in front, not one",
    "repeated": "the head was added more than once",
    "doubled": "the head holds the block or a system message more than once",
    "lead-lost": "the text of a leading system message was lost or garbled",
    "head-added": "a head was added",
    "lead-removed": "a leading system message was removed",
    "native-changed": "a native message was changed",
    "with-each-call": "the same call gave another head",
    "with-the-conversation": "the head changes with the conversation",
    "with-the-time": "the head changes with the time",
    "with-the-process": "the head changes from one process to another",
    "with-overlap": "the head changes when calls overlap",
    "with-an-edit": "the head changes once a caller has edited an earlier one",
    "drifts": "the head changes from call to call, or with the time",
    "dated": "the head holds today's date or time",
    "role": "the head has the wrong role or place",
    "content": "the head's content has the wrong shape",
    "keys": "the head has the wrong keys or values",
    "same-list": "the caller's own list was returned",
    "refilled": "the list that the last call returned was filled again, and returned again",
    "lost": "the head was lost during a conversation",
}

WORDS = OF_A_HISTORY | OF_A_CALL


def of_a_tail(messages: int) -> str:
    return {1: "appended", 2: "appended-2"}.get(messages, "appended-more")
