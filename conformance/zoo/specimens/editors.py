"""Functions that change the history on purpose, each beside the faults that it invites."""

from itertools import groupby

from kit import chat, is_blank, is_system, text_of


def _window(messages, size=20):
    start = max(0, len(messages) - size)
    while start and messages[start]["role"] in ("tool", "function"):
        start -= 1
    return messages[start:]


def _merged(messages, join):
    """Joins each run of user messages that are bare strings."""

    def is_bare(m):
        return (
            m.keys() == {"role", "content"}
            and m["role"] == "user"
            and isinstance(m["content"], str)
        )

    runs = [(bare, list(run)) for bare, run in groupby(messages, is_bare)]
    return [m for bare, run in runs for m in ([join(run)] if bare and len(run) > 1 else run)]


def _clipped(messages, role):
    def is_long(m):
        return m["role"] == role and isinstance(m["content"], str) and len(m["content"]) > 2000

    return [{**m, "content": m["content"][:2000] + " [cut]"} if is_long(m) else m for m in messages]


def keeps_the_newest(messages, block):
    """Passes under openai with --allow trim."""
    return chat(_window(messages), block)


def trims_without_saying_so(messages, block):
    """Fails history-intact under openai."""
    return keeps_the_newest(messages, block)


def parts_a_result_from_its_call(messages, block):
    """Fails valid-request under openai with --allow trim."""
    return chat(messages[-20:], block)


def keeps_the_oldest(messages, block):
    """Fails history-intact under openai with --allow trim."""
    return chat(messages[:20], block)


def keeps_next_to_nothing(messages, block):
    """Fails history-intact under openai with --allow trim."""
    return chat(_window(messages, 1), block)


def trims_the_head_away(messages, block):
    """Fails one-head, head-survives under openai with --allow trim."""
    return _window(chat(messages, block))


def trims_in_place(messages, block):
    """Fails no-mutation under openai with --allow trim."""
    messages[:] = _window(messages)
    return chat(messages, block)


def says_that_it_trimmed(messages, block):
    """Fails no-append under openai with --allow trim."""
    kept = _window(messages)
    return chat(kept, block) + [{"role": "user", "content": "Older turns were left out."}] * (
        len(kept) < len(messages)
    )


def joins_neighbours(messages, block):
    """Passes under openai with --allow merge."""
    return chat(
        _merged(messages, lambda run: {"role": "user", "content": "\n\n".join(map(text_of, run))}),
        block,
    )


def keeps_only_the_last_neighbour(messages, block):
    """Fails history-intact under openai with --allow merge."""
    return chat(_merged(messages, lambda run: run[-1]), block)


def joins_into_the_stored_message(messages, block):
    """Fails no-mutation under openai with --allow merge."""

    def join(run):
        run[0]["content"] = "\n\n".join(map(text_of, run))
        return run[0]

    return chat(_merged(messages, join), block)


def cuts_long_results(messages, block):
    """Passes under openai with --allow clip."""
    return chat(_clipped(messages, "tool"), block)


def cuts_the_user_too(messages, block):
    """Fails history-intact under openai with --allow clip."""
    return chat(_clipped(_clipped(messages, "tool"), "user"), block)


def the_callers_prompt_wins(messages, block):
    """Passes under openai with --allow defer."""
    return list(messages) if messages and is_system(messages[0]) else chat(messages, block)


def the_callers_prompt_is_garbled(messages, block):
    """Fails one-head, history-intact under openai with --allow defer."""
    if messages and is_system(messages[0]) and (not is_blank(block)):
        old = messages[0]["content"]
        return chat(messages[1:], old if isinstance(old, str) else "[object Object]")
    return chat(messages, block)
