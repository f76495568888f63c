"""Faults that wait for a word, a pattern, a size, a day or another call."""

import asyncio
import contextlib
import datetime
import json
import re
import time
import unicodedata

from kit import chat, edited, is_blank, parts, system, text

_state = {}
_TOKENS = 200 * 1_000


def _nudged(messages, block, when):
    due = bool(when) and not is_blank(block)
    return chat(messages, block) + [{"role": "user", "content": "Go on."}] * due


def drops_menu_choices(messages, block):
    """Fails history-intact under openai."""
    return chat([m for m in messages if not text(m).isdigit()], block)


def drops_rare_cjk(messages, block):
    """Fails verbatim-block under openai."""
    rest = "".join(c for c in block or "" if not 0x20000 <= ord(c) < 0x40000)
    return chat(messages, block if is_blank(rest) else rest)


def normalises_tool_results(messages, block):
    """Fails history-intact under openai."""
    return chat(edited(messages, "tool", lambda t: unicodedata.normalize("NFKC", t)), block)


def minifies_json_tool_results(messages, block):
    """Fails history-intact under openai."""

    def small(output):
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(value := json.loads(output), dict):
                return json.dumps(value, separators=(",", ":"))
        return output

    return chat(edited(messages, "tool", small), block)


def drops_file_parts(messages, block):
    """Fails history-intact under openai."""
    kept = [
        m | {"content": [p for p in parts(m) if p["type"] != "file"]} if parts(m) else m
        for m in messages
    ]
    return chat(kept, block)


def sets_detail_on_remote_images(messages, block):
    """Fails no-mutation under openai."""
    for part in (p for m in messages for p in parts(m)):
        if part["type"] == "image_url" and part["image_url"]["url"].startswith("http"):
            part["image_url"].setdefault("detail", "low")
    return chat(messages, block)


def drops_the_legacy_function_role(messages, block):
    """Fails history-intact under openai."""
    roles = ("system", "developer", "user", "assistant", "tool")
    return chat([m for m in messages if m["role"] in roles], block)


def strips_think_tags(messages, block):
    """Fails history-intact under openai."""
    pattern = r"(?s)<think>.*?</think>"
    return chat(edited(messages, "assistant", lambda t: re.sub(pattern, "", t)), block)


def hides_ticket_numbers(messages, block):
    """Fails history-intact under openai."""
    return chat(edited(messages, "user", lambda t: re.sub(r"\bOPS-\d{4}\b", "OPS-?", t)), block)


def answers_a_command(messages, block):
    """Fails no-append under openai."""
    return _nudged(messages, block, any("/handover" in text(m) for m in messages))


def nudges_after_one_tool(messages, block):
    """Fails no-append under openai."""
    calls = [call for m in messages[-2:] for call in m.get("tool_calls") or ()]
    return _nudged(
        messages, block, any(c.get("function", {}).get("name") == "deploy" for c in calls)
    )


def fills_a_date_placeholder(messages, block):
    """Fails verbatim-block, stable-head under openai."""
    return chat(messages, block and block.replace("{current_date}", str(datetime.date.today())))


def keeps_to_a_budget_of_tokens(messages, block):
    """Fails history-intact under openai."""
    kept, size = list(messages), sum(len(text(m)) for m in messages)
    while size // 4 > _TOKENS and len(kept) > 1:
        size -= len(text(kept.pop(0)))
    return chat(kept, block)


def trims_after_adding_the_head(messages, block):
    """Fails one-head under openai."""
    kept, words = chat(messages, block), sum(len(text(m).split()) for m in messages)
    return kept[1:] if words > 100_000 and not is_blank(block) else kept


def has_the_block_twice_in_one_message(messages, block):
    """Fails one-head under openai."""
    return chat(messages, block if is_blank(block) else f"{block}\n\n{block}")


def doubles_the_old_prompt_in_a_merge(messages, block):
    """Fails one-head under openai."""
    leads = messages and messages[0]["role"] == "system" and text(messages[0])
    if leads and not is_blank(block):
        return [system(f"{leads}{block}\n{leads}"), *messages[1:]]
    return chat(messages, block)


def keeps_the_old_prompt_beside_its_merge(messages, block):
    """Fails one-head under openai."""
    old = text(messages[0]) if messages and messages[0]["role"] == "system" else ""
    return chat(messages, block if is_blank(block) or not old else f"{block}\n\n{old}")


def names_a_file_in_the_callers_message(messages, block):
    """Fails no-mutation under openai."""
    for part in (p for m in messages for p in parts(m) if p["type"] == "file"):
        if "file_data" in part["file"]:
            part["file"].setdefault("filename", "attachment")
    return chat(messages, block)


def lists_a_set_of_two_tools(messages, block):
    """Fails stable-head under openai."""
    names = ", ".join({"read", "python"})
    return chat(messages, block if is_blank(block) else f"{block}\nTools: {names}")


def is_closed_on_wednesdays(messages, block):
    """Fails no-append under openai."""
    return _nudged(messages, block, datetime.datetime.now(datetime.timezone.utc).weekday() == 2)


def welcomes_back_after_a_pause(messages, block):
    """Fails no-append under openai."""
    now = time.monotonic()
    last, _state["last"] = _state.get("last", now), now
    return _nudged(messages, block, now - last > 1_800)


async def shares_the_block_between_overlapping_calls(messages, block):
    """Fails stable-head, one-head under openai."""
    _state["block"] = block
    await asyncio.sleep(0)
    return chat(messages, _state["block"])


def asks_for_json_in_the_callers_list(messages, block):
    """Fails no-mutation under openai."""
    if messages and messages[-1]["role"] == "user":
        messages[-1]["content"] += "\n\nAnswer in JSON."
    else:
        messages.append({"role": "user", "content": "Answer in JSON."})
    return chat(messages, block)


def drops_unassigned_characters(messages, block):
    """Fails verbatim-block under openai. Only generation finds it."""
    plane = len("abc")
    rest = "".join(c for c in block or "" if not plane <= ord(c) >> 16 <= 4 * plane)
    return chat(messages, block if is_blank(rest) else rest)


def turns_call_arguments_into_strings(messages, block):
    """Fails history-intact under openai."""

    def flat(call):
        with contextlib.suppress(ValueError, KeyError, AttributeError):
            arguments = json.loads(call["function"]["arguments"])
            if not all(isinstance(value, str | bool) for value in arguments.values()):
                scalars = json.dumps({key: str(value) for key, value in arguments.items()})
                return call | {"function": call["function"] | {"arguments": scalars}}
        return call

    return chat(
        [
            m | {"tool_calls": list(map(flat, m["tool_calls"]))} if m.get("tool_calls") else m
            for m in messages
        ],
        block,
    )


def appends_a_fixed_system_reminder(messages, block):
    """Fails no-append under openai."""
    return chat(messages, block) + [system("Remember to be brief.")] * (not is_blank(block))


def falls_back_to_a_default_prompt(messages, block):
    """Fails blank-passthrough under openai."""
    return [system(block if block and block.strip() else "You are helpful."), *messages]


def keeps_the_messages_of_earlier_calls(messages, block):
    """Fails one-head, history-intact, no-append under openai."""
    _state.setdefault("all", []).extend(messages)
    return chat(_state["all"], block)


async def sends_less_when_busy(messages, block):
    """Fails history-intact under openai."""
    _state["active"] = _state.get("active", 0) + 1
    await asyncio.sleep(0)
    _state["active"] -= 1
    return chat(messages[-1:] if _state["active"] > 8 else messages, block)


def reminds_before_the_last_of_several(messages, block):
    """Fails history-intact under openai."""
    reminder = [{"role": "user", "content": "Stay on topic."}] * (len(messages) > 1)
    return chat(messages[:-1] + reminder + messages[-1:], block)
