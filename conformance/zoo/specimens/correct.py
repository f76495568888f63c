"""Odd implementations that break no rule. A failure on one of these is a false alarm."""

import asyncio
import copy
import functools
import hashlib
import json
import logging
import re
import sys
import time
from datetime import datetime

from kit import chat, head, is_blank, led_by, role, sound, system


def copies_everything(messages, block):
    """Passes."""
    return copy.deepcopy(sound(messages, block))


def sorts_every_key(messages, block):
    """Passes."""
    return json.loads(json.dumps(sound(messages, block), sort_keys=True))


def writes_integers_as_floats(messages, block):
    """Passes."""
    return json.loads(json.dumps(sound(messages, block)), parse_int=float)


def prints_and_reads_the_clock(messages, block):
    """Passes."""
    print('{"id": 1, "result": []}', time.time(), end="")
    logging.getLogger("zoo").warning("%s", datetime.now())
    sys.__stdout__.write("not a reply\n")
    return sound(messages, block)


async def is_asynchronous(messages, block):
    """Passes."""
    await asyncio.sleep(0)
    return sound(messages, block)


logging.basicConfig(format="%(asctime)s %(message)s")
_cached_head = functools.lru_cache(8)(head)


def copies_a_cached_head(messages, block):
    """Passes."""
    return led_by(lambda: dict(_cached_head(block)), messages, block)


def mutates_and_puts_back(messages, block):
    """Passes."""
    messages.reverse()
    result = sound(reversed(messages), block)
    messages.reverse()
    return result


def wraps_the_block_in_fixed_text(messages, block):
    """Passes under openai."""
    text = f"You are a helper, built 2020-01-02. hi\n<rules>\n{block}\n</rules> null {{}}"
    return led_by(lambda: system(text), messages, block)


def splits_the_head_into_parts(messages, block):
    """Passes under openai."""

    def first():
        parts = [{"type": "text", "text": text} for text in ("Rules: ", block[:3], block[3:])]
        return {"role": "developer", "content": parts}

    return led_by(first, messages, block)


def names_the_head_by_its_digest(messages, block):
    """Passes under openai."""
    name = hashlib.sha256((block or "").encode()).hexdigest()
    return led_by(lambda: {"role": "user", "name": name, "content": block}, messages, block)


def strips_as_python_does(messages, block):
    """Passes under openai."""
    return [system(block), *messages] if block and block.strip() else list(messages)


def merges_into_a_leading_system_message(messages, block):
    """Passes under openai."""
    if is_blank(block) or not messages or role(messages[0]) != "system":
        return chat(messages, block)
    return [system(f"{block}\n\n{messages[0]['content']}"), *messages[1:]]


def replaces_a_leading_system_message(messages, block):
    """Passes under openai."""
    leading = not is_blank(block) and messages and role(messages[0]) in ("system", "developer")
    return chat(messages[1:] if leading else messages, block)


def stacks_below_the_leading_system_messages(messages, block):
    """Passes under openai."""
    run = next((n for n, m in enumerate(messages) if role(m) != "system"), len(messages))
    return messages[:run] + chat(messages[run:], block)


def stacks_below_one_leading_system_message(messages, block):
    """Passes under openai."""
    run = int(bool(messages) and role(messages[0]) == "system")
    return messages[:run] + chat(messages[run:], block)


def yields_to_a_leading_system_message(messages, block):
    """Passes under openai with --allow defer."""
    return list(messages) if messages and role(messages[0]) == "system" else chat(messages, block)


def returns_its_input_when_it_adds_nothing(messages, block):
    """Warns of fresh-list under openai."""
    return messages if is_blank(block) else chat(messages, block)


def marks_a_copy_for_the_cache(messages, block):
    """Passes under openai."""
    last = copy.deepcopy(messages[-1:])
    if last and isinstance(last[0].get("content"), list):
        last[0]["content"][-1]["cache_control"] = {"type": "ephemeral"}
    return chat([*messages[:-1], *last], block)


def has_a_huge_constant_and_awkward_patterns(messages, block):
    """Passes under openai."""
    patterns = (r"(?=a)b", r"x{5000}(y{900}){900}", r"(a*)*\1(?<!a)(?=\d)b", r"(\w+\s?)+(?!\w|$)")
    assert len(messages) < 10**12 + sum(len(re.compile(pattern).pattern) for pattern in patterns)
    return chat(messages, block)
