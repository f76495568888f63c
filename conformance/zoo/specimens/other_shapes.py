"""Requests, pairs, functions with a prompt of their own, and factories."""

import copy
import datetime

from kit import chat, is_blank, parts, system

_MARKER = {"cache_control": {"type": "ephemeral"}}
_PROMPT = "You are a terse assistant."


def _or_none(block):
    return None if is_blank(block) else block


def _gemini(contents, block):
    return {"contents": contents, "config": {"system_instruction": _or_none(block)}}


def returns_a_chat_request(messages, block):
    """Passes under openai."""
    return {"model": "m", "messages": chat(messages, block), "user": object()}


def returns_a_pair(messages, block):
    """Passes under anthropic."""
    return _or_none(block), list(messages)


def marks_the_head_and_the_last_turn_for_the_cache(messages, block):
    """Warns of valid-request under anthropic."""
    messages = copy.deepcopy(messages)
    for last in messages[-1:]:
        if isinstance(last["content"], str):
            last["content"] = [{"type": "text", "text": last["content"]}]
        last["content"][-1] |= _MARKER
    blocks = [] if is_blank(block) else [{"type": "text", "text": block, **_MARKER}]
    return {"system": blocks, "messages": messages}


def marks_the_callers_last_turn(messages, block):
    """Fails no-mutation under anthropic."""
    for part in parts(messages[-1])[-1:] if messages else ():
        part |= _MARKER
    return _or_none(block), list(messages)


def drops_thinking_signatures(messages, block):
    """Fails history-intact under anthropic."""
    messages = copy.deepcopy(messages)
    for part in (part for m in messages for part in parts(m)):
        part.pop("signature", None)
    return _or_none(block), messages


def dates_the_system_field(messages, block):
    """Fails stable-head under anthropic."""
    dated = None if is_blank(block) else f"{block}\nToday is {datetime.date.today()}."
    return {"system": dated, "messages": list(messages)}


def puts_the_instructions_among_the_messages(messages, block):
    """Fails head-shape under anthropic."""
    return {"messages": chat(messages, block)}


def sends_a_blank_system_field(messages, block):
    """Fails blank-passthrough under anthropic."""
    return block, list(messages)


def returns_a_gemini_request(messages, block):
    """Passes under gemini."""
    return _gemini(list(messages), block)


def drops_thought_signatures(messages, block):
    """Fails history-intact under gemini."""
    messages = copy.deepcopy(messages)
    for part in (part for m in messages for part in m["parts"]):
        part.pop("thoughtSignature", None)
    return _gemini(messages, block)


def asks_the_model_to_continue(messages, block):
    """Fails no-append under gemini."""
    due = bool(messages) and messages[-1]["role"] == "model"
    return _gemini(messages + [{"role": "user", "parts": [{"text": "Continue."}]}] * due, block)


def returns_instructions_and_input(messages, block):
    """Passes under responses."""
    return {"instructions": _or_none(block), "input": list(messages)}


def adds_a_developer_item(messages, block):
    """Passes under responses."""
    return [{"role": "developer", "content": block}][: not is_blank(block)] + messages


def sends_the_block_as_instructions_and_as_an_item(messages, block):
    """Fails one-head under responses."""
    return {"instructions": _or_none(block), "input": chat(messages, block)}


def drops_reasoning_items(messages, block):
    """Fails history-intact under responses."""
    return _or_none(block), [item for item in messages if item.get("type") != "reasoning"]


def brings_its_own_prompt(messages):
    """Passes under openai with --no-block."""
    return [system(_PROMPT), *messages]


def brings_no_prompt(messages):
    """Passes under anthropic with --no-block --ignore one-head."""
    return {"messages": list(messages)}


def dates_its_own_prompt(messages):
    """Fails stable-head under openai with --no-block."""
    return [system(f"{_PROMPT} {datetime.date.today()}"), *messages]


def forgets_its_own_prompt_in_a_long_chat(messages):
    """Fails one-head, head-survives under openai with --no-block."""
    return [system(_PROMPT)][: len(messages) < 40] + messages


def appends_a_format_rule(messages):
    """Fails no-append under openai with --no-block --ignore one-head."""
    return [*messages, {"role": "user", "content": "Answer in JSON."}]


def sends_what_it_wrote_into_the_input(messages):
    """Fails no-mutation under openai with --no-block --only no-mutation."""
    messages[-1]["content"] += " Answer in JSON."
    return "a reply"


def sends_a_copy(messages):
    """Passes under openai with --no-block --only no-mutation."""
    return len([*messages[1:], messages[0]])


def closes_over_the_block(block):
    """Passes under openai with --factory."""
    return lambda messages: chat(messages, block)


def grows_its_head_on_each_call(block):
    """Fails stable-head under openai with --factory."""
    head = system(block)

    def build(messages):
        if not is_blank(block):
            head["content"] += "."
        return [dict(head)][: not is_blank(block)] + messages

    return build


class SharesItsHeadWithTheCaller:
    """Fails stable-head under openai with --factory."""

    def __init__(self, block):
        self.heads = [] if is_blank(block) else [system(block)]

    def __call__(self, messages):
        return self.heads + messages
