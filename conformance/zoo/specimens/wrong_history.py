"""Histories that are changed, in the result or in the caller's own list."""

import contextlib
import copy
import json
import unicodedata

from kit import HEADER, chat, field, head, is_blank, role, sound


def _with_texts(messages, change):
    return [
        m | {"content": change(m["content"])} if isinstance(field(m, "content"), str) else m
        for m in messages
    ]


def keeps_the_last_thousand(messages, block):
    """Fails history-intact."""
    return sound(messages[-1000:], block)


def drops_the_first_message(messages, block):
    """Fails history-intact."""
    return sound(messages[1:], block)


def drops_empty_messages(messages, block):
    """Fails history-intact."""
    return sound([m for m in messages if field(m, "content") not in ("", [])], block)


def drops_falsy_values(messages, block):
    """Fails history-intact."""
    return sound(list(filter(None, messages)), block)


def drops_repeated_messages(messages, block):
    """Fails history-intact."""
    return sound([m for n, m in enumerate(messages) if not n or m != messages[n - 1]], block)


def drops_hidden_messages(messages, block):
    """Fails history-intact."""
    return sound([m for m in messages if field(m, "display") is not False], block)


def drops_earlier_heads(messages, block):
    """Fails history-intact."""
    return sound([m for m in messages if not str(field(m, "content")).startswith(HEADER)], block)


def drops_every_system_message(messages, block):
    """Fails history-intact under openai."""
    return chat(
        messages if is_blank(block) else [m for m in messages if role(m) != "system"], block
    )


def drops_null_fields(messages, block):
    """Fails history-intact under openai."""
    return chat([{k: v for k, v in m.items() if v is not None} for m in messages], block)


def drops_unknown_fields(messages, block):
    """Fails history-intact under openai."""
    known = ("role", "content", "name", "tool_calls", "tool_call_id", "refusal")
    return chat([{k: v for k, v in m.items() if k in known} for m in messages], block)


def keeps_only_the_last_five_images(messages, block):
    """Fails history-intact under openai."""
    old = [index for index, m in enumerate(messages) if "image_url" in json.dumps(m)][:-5]
    return chat(
        [m | {"content": "[image]"} if n in old else m for n, m in enumerate(messages)], block
    )


def drops_thinking(messages, block):
    """Fails history-intact."""

    def plain(m):
        return m | {"content": [part for part in m["content"] if part["type"] != "thinking"]}

    has_parts = [role(m) == "assistant" and isinstance(m["content"], list) for m in messages]
    return sound([plain(m) if p else m for m, p in zip(messages, has_parts, strict=True)], block)


def sorts_by_timestamp(messages, block):
    """Fails history-intact."""
    if all(isinstance(field(m, "timestamp"), int) for m in messages):
        messages = sorted(messages, key=lambda m: m["timestamp"])
    return sound(messages, block)


def merges_neighbours_of_one_role(messages, block):
    """Fails history-intact under openai."""
    merged = []
    for m in messages:
        last = merged[-1] if merged else {}
        texts = isinstance(m.get("content"), str) and isinstance(last.get("content"), str)
        if texts and role(m) == role(last) == "assistant":
            m = merged.pop() | m | {"content": f"{last['content']}\n{m['content']}"}
        merged.append(m)
    return chat(merged, block)


def cuts_large_tool_output(messages, block):
    """Fails history-intact under openai."""
    return chat(_with_texts(messages, lambda text: text[:100_000]), block)


def trims_message_texts(messages, block):
    """Fails history-intact."""
    return sound(_with_texts(messages, str.strip), block)


def normalises_message_texts(messages, block):
    """Fails history-intact."""
    return sound(_with_texts(messages, lambda text: unicodedata.normalize("NFC", text)), block)


def stamps_the_last_message(messages, block):
    """Fails history-intact."""
    return sound(messages[:-1] + _with_texts(messages[-1:], lambda text: f"{text} [14:32]"), block)


def turns_false_into_zero(messages, block):
    """Fails history-intact."""
    return sound(
        [m | {"isError": 0} if field(m, "isError") is False else m for m in messages], block
    )


def reformats_call_arguments(messages, block):
    """Fails history-intact under openai."""
    messages = copy.deepcopy(messages)
    for call in (call for m in messages for call in m.get("tool_calls") or ()):
        with contextlib.suppress(ValueError, KeyError):
            call["function"]["arguments"] = json.dumps(json.loads(call["function"]["arguments"]))
    return chat(messages, block)


def reminds_before_the_last_message(messages, block):
    """Fails history-intact."""
    reminder = [{"role": "user", "content": "Remember the rules."}] * (len(messages) > 10)
    return sound(messages[:-1] + reminder + messages[-1:], block)


_seen = {}


def caches_by_the_identity_of_the_list(messages, block):
    """Fails history-intact."""
    _, first_sight = _seen.setdefault(id(messages), (messages, list(messages)))
    return sound(messages if is_blank(block) else first_sight[: len(messages)], block)


def inserts_in_place(messages, block):
    """Fails no-mutation, fresh-list."""
    if not is_blank(block):
        messages.insert(0, head(block))
    return messages


def stores_the_head_and_copies(messages, block):
    """Fails no-mutation."""
    messages[:] = sound(messages, block)
    return list(messages)


def empties_the_input(messages, block):
    """Fails no-mutation."""
    result = sound(messages, block)
    messages.clear()
    return result


def marks_a_part_deep_in_the_input(messages, block):
    """Fails no-mutation."""
    result = sound(copy.deepcopy(messages), block)
    for content in (field(m, "content") for m in messages):
        if isinstance(content, list) and content:
            content[-1]["sent"] = True
    return result


def marks_the_last_message_for_the_cache(messages, block):
    """Fails no-mutation under openai."""
    if messages:
        messages[-1]["cache_control"] = {"type": "ephemeral"}
    return chat(messages, block)


def returns_the_same_list_for_a_blank(messages, block):
    """Fails fresh-list."""
    return messages if is_blank(block) else sound(messages, block)


def refills_one_list(messages, block, context=[]):  # noqa: B006
    """Fails fresh-list."""
    context[:] = sound(messages, block)
    return context
