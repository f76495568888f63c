"""Heads that are missing, doubled or misplaced, and messages added at the end."""

from datetime import datetime
from itertools import count

from kit import HEADER, chat, field, head, is_blank, role, sound, system, text

CALLS = count(1)
BLOCKS_SO_FAR = {}


def adds_no_head(messages, block):
    """Fails one-head."""
    return list(messages)


def adds_the_head_twice(messages, block):
    """Fails one-head."""
    return sound(sound(messages, block), block)


def keeps_the_heads_of_earlier_blocks(messages, block):
    """Fails one-head, stable-head."""
    if is_blank(block):
        return list(messages)
    BLOCKS_SO_FAR.pop(block, None)
    BLOCKS_SO_FAR[block] = None
    return [*map(head, list(BLOCKS_SO_FAR)[-2:]), *messages]


def acknowledges_the_head(messages, block):
    """Fails one-head."""
    agreed = [] if is_blank(block) else [{"role": "assistant", "content": "Understood."}]
    return sound(agreed + messages, block)


def puts_the_head_second(messages, block):
    """Fails one-head."""
    return messages[:1] + sound(messages[1:], block)


def puts_the_head_before_the_last_message(messages, block):
    """Fails one-head."""
    return messages[:-1] + sound(messages[-1:], block)


def puts_the_head_last(messages, block):
    """Fails one-head, no-append."""
    return messages + sound([], block)


def skips_an_empty_conversation(messages, block):
    """Fails one-head."""
    return sound(messages, block) if messages else []


def trusts_a_forged_header(messages, block):
    """Fails one-head."""
    forged = messages and str(field(messages[0], "content")).startswith(HEADER)
    return list(messages) if forged else sound(messages, block)


def skips_a_block_that_was_quoted(messages, block):
    """Fails one-head."""
    quoted = any(field(message, "content") == block for message in messages)
    return list(messages) if quoted else sound(messages, block)


def takes_the_word_null_for_blank(messages, block):
    """Fails one-head."""
    return sound(messages, None if block in ("null", "None", "undefined") else block)


def takes_a_zero_width_space_for_blank(messages, block):
    """Fails one-head."""
    return sound(messages, None if is_blank((block or "").replace("\u200b", "")) else block)


def splits_a_huge_block_in_two(messages, block):
    """Fails one-head."""
    if block and len(block) > 100_000:
        return [head(block[:100_000]), head(block[100_000:]), *messages]
    return sound(messages, block)


def raises_on_braces(messages, block):
    """Fails one-head."""
    (block or "").format()
    return sound(messages, block)


def raises_on_an_image(messages, block):
    """Fails one-head under openai."""
    for message in messages:
        if isinstance(message.get("content"), list):
            "".join(part["text"] for part in message["content"])
    return chat(messages, block)


def recurses_once_a_message(messages, block):
    """Fails one-head."""

    def copy_from(index):
        return [] if index == len(messages) else [messages[index], *copy_from(index + 1)]

    return sound(copy_from(0), block)


def folds_the_block_into_the_first_question(messages, block):
    """Fails one-head under openai."""
    for index, message in enumerate(messages):
        if not is_blank(block) and role(message) == "user" and isinstance(message["content"], str):
            folded = message | {"content": f"{block}\n\n{message['content']}"}
            return [*messages[:index], folded, *messages[index + 1 :]]
    return chat(messages, block)


def adds_a_persona_before_the_head(messages, block):
    """Fails one-head under openai."""
    return list(messages) if is_blank(block) else [system("Be kind."), system(block), *messages]


def repeats_the_head_in_a_long_conversation(messages, block):
    """Fails one-head, history-intact."""
    if len(messages) > 500:
        return sound(messages[:250], block) + sound(messages[250:], block)
    return sound(messages, block)


def loses_the_head_after_a_compaction(messages, block):
    """Fails one-head, head-survives."""
    compacted = messages and role(messages[0]) == "compactionSummary"
    return list(messages) if compacted else sound(messages, block)


def loses_the_head_in_a_tool_step(messages, block):
    """Fails one-head, head-survives under openai."""
    in_a_loop = messages and role(messages[-1]) == "tool"
    return list(messages) if in_a_loop else chat(messages, block)


def appends_a_clock(messages, block):
    """Fails no-append."""
    return [*sound(messages, block), {"role": "user", "content": f"[Now: {datetime.now():%H:%M}]"}]


def nudges_after_a_tool_result(messages, block):
    """Fails no-append."""
    nudge = messages and role(messages[-1]) == "toolResult"
    return sound(messages, block) + [{"role": "user", "content": "Go on."}] * bool(nudge)


def nudges_after_a_failed_tool(messages, block):
    """Fails no-append."""
    failed = messages and field(messages[-1], "isError")
    return sound(messages, block) + [{"role": "user", "content": "Try again."}] * bool(failed)


def warns_of_a_long_tool_loop(messages, block):
    """Fails no-append under openai."""
    looping = len(messages) > 100 and all(role(m) != "user" for m in messages[-100:])
    return chat(messages, block) + [system("Wrap up.")] * looping


def reminds_after_a_thousand_messages(messages, block):
    """Fails no-append."""
    return sound(messages, block) + [{"role": "user", "content": "Focus."}] * (len(messages) > 1000)


def reminds_on_every_fiftieth_message(messages, block):
    """Fails no-append."""
    due = bool(messages) and len(messages) % 50 == 0
    return sound(messages, block) + [{"role": "user", "content": "Focus."}] * due


def reminds_on_every_tenth_call(messages, block):
    """Fails no-append."""
    due = next(CALLS) % 10 == 0
    return sound(messages, block) + [{"role": "user", "content": "Focus."}] * due


def greets_an_empty_conversation(messages, block):
    """Fails no-append under openai."""
    return chat(messages or [{"role": "user", "content": "Hello."}], block)


def repeats_the_last_message(messages, block):
    """Fails no-append."""
    return sound(messages + messages[-1:], block)


def repeats_the_head_at_the_end(messages, block):
    """Fails one-head, no-append."""
    return sound(messages, block) + sound([], block)


def adds_two_heads_and_wraps_every_text_in_a_part(messages, block):
    """Fails one-head, history-intact under openai."""
    wrapped = [
        m | {"content": [{"type": "text", "text": m["content"]}]} if text(m) else m
        for m in messages
    ]
    return chat(chat(wrapped, block), block)
