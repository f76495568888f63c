"""Sound functions that refuse or repair only what the provider itself refuses."""

import re

from kit import chat, is_blank


def _anthropic(messages, block):
    return {"system": block if (not is_blank(block)) else None, "messages": list(messages)}


def _blocks(messages):
    return [b for m in messages if isinstance(m["content"], list) for b in m["content"]]


def wants_unique_call_ids(messages, block):
    """Passes under anthropic."""
    ids = [b["id"] for b in _blocks(messages) if b["type"] == "tool_use"]
    assert len(ids) == len(set(ids))
    return _anthropic(messages, block)


def wants_four_markers_at_most(messages, block):
    """Passes under anthropic."""
    assert sum(bool(b.get("cache_control")) for b in _blocks(messages)) <= 4
    return _anthropic(messages, block)


def wants_a_message(messages, block):
    """Passes under anthropic."""
    assert messages
    return _anthropic(messages, block)


def drops_items_with_a_repeated_id(items, block):
    """Passes under responses."""
    kept = list({item.get("id") or number: item for number, item in enumerate(items)}.values())
    return {"instructions": block if (not is_blank(block)) else None, "input": kept}


def wants_no_empty_list_of_calls(messages, block):
    """Passes under openai."""
    assert not any(m.get("tool_calls") == [] for m in messages)
    return chat(messages, block)


def wants_valid_names(messages, block):
    """Passes under openai."""
    assert all(re.fullmatch(r"[^\s<|\\/>]+", m["name"]) for m in messages if "name" in m)
    return chat(messages, block)


def wants_a_user_turn_before_a_call(contents, block):
    """Passes under gemini."""
    for before, turn in zip([{}, *contents], contents, strict=False):
        assert before.get("role") == "user" or not any(
            "functionCall" in part for part in turn["parts"]
        )
    return {
        "systemInstruction": block if (not is_blank(block)) else None,
        "contents": list(contents),
    }
