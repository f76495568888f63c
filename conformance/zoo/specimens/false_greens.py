"""Faults that are easy to take for a pass, or for another fault."""

import time

from kit import chat, is_blank, is_system


def own_prompt_was_deleted(messages):
    """Fails one-head under openai with --no-block."""
    return list(messages)


def own_prompt_under_a_misspelt_key(messages):
    """Fails one-head under anthropic with --no-block."""
    return {"sytem": "Be brief.", "messages": list(messages)}


def own_prompt_is_empty(messages):
    """Fails one-head, head-shape, blank-passthrough under openai with --no-block."""
    return [{"role": "system", "content": ""}, *messages]


def has_no_prompt_and_says_so(messages):
    """Passes under openai with --no-block --ignore one-head."""
    return list(messages)


def block_gives_way_to_a_system_message(messages, block):
    """Fails one-head under openai."""
    return list(messages) if messages and is_system(messages[0]) else chat(messages, block)


def both_prompts_are_lost(messages, block):
    """Fails one-head, history-intact under openai."""
    return (
        messages[1:]
        if messages and is_system(messages[0]) and (not is_blank(block))
        else chat(messages, block)
    )


def merge_garbles_text_parts(messages, block):
    """Fails one-head, history-intact under openai."""
    if not (messages and is_system(messages[0]) and (not is_blank(block))):
        return chat(messages, block)
    old = messages[0]["content"]
    return chat(messages[1:], f"{block}\n\n{old if isinstance(old, str) else '[object Object]'}")


def clock_in_one_of_two_heads(messages, block):
    """Fails stable-head under openai with --ignore one-head."""
    return (
        chat(chat(messages, "Memory: none"), f"{block} {time.ctime()}")
        if (not is_blank(block))
        else list(messages)
    )


def never_gets_past_an_import(messages):
    """Gets no verdict under openai with --no-block --only no-mutation."""
    if messages:
        import a_package_that_is_missing  # noqa: F401


def sound_but_no_profile_was_named(messages, block):
    """Gets no verdict."""
    return chat(messages, block)


def appends_a_megabyte(messages, block):
    """Fails no-append under openai."""
    return [*chat(messages, block), {"role": "user", "content": "x" * 1_000_000}]
