"""Heads that drift, alter the block or have the wrong shape, and blanks that get one."""

import functools
import html
import itertools
import os
import re
import string
import textwrap
import time
import unicodedata
import uuid
from datetime import date, datetime, timezone

from kit import HEADER, chat, field, head, is_blank, led_by, sound, system

_LOADED = datetime.now(timezone.utc)
_STARTED = time.monotonic()
_calls = itertools.count()
_memory = {}


def _suffixed(messages, block, suffix):
    return led_by(lambda: system(f"{block}\n{suffix}"), messages, block)


def _altered(messages, block, alter):
    return led_by(lambda: head(alter(block)), messages, block)


def stamps_the_head_with_now(messages, block):
    """Fails stable-head."""
    return led_by(lambda: head(block) | {"timestamp": int(time.time())}, messages, block)


def writes_the_date_into_an_exact_head(messages, block):
    """Fails stable-head."""
    return _altered(messages, block, lambda text: f"{text}\nToday is {date.today()}.")


def writes_the_year(messages, block):
    """Fails stable-head under openai."""
    return _suffixed(messages, block, time.strftime("%Y"))


def writes_the_date_of_its_start(messages, block):
    """Fails stable-head under openai."""
    return _suffixed(messages, block, f"{_LOADED:%d %B}")


def greets_by_the_time_of_day(messages, block):
    """Fails stable-head under openai."""
    return _suffixed(messages, block, "Morning." if datetime.now().hour < 12 else "Evening.")


def writes_the_age_of_the_session(messages, block):
    """Fails stable-head under openai."""
    return _suffixed(messages, block, f"{(time.monotonic() - _STARTED) // 3600} hours in.")


def dates_a_merged_system_message(messages, block):
    """Fails stable-head under openai."""
    if is_blank(block) or not messages or messages[0]["role"] != "system":
        return chat(messages, block)
    return [system(f"{block}\n{messages[0]['content']}\n{date.today()}"), *messages[1:]]


def writes_the_time_zone(messages, block):
    """Fails stable-head under openai."""
    return _suffixed(messages, block, time.tzname[0])


def writes_the_process_id(messages, block):
    """Fails stable-head under openai."""
    return _suffixed(messages, block, os.getpid())


def lists_tools_from_a_set(messages, block):
    """Fails stable-head under openai."""
    return _suffixed(messages, block, ", ".join({"read", "write", "search"}))


def gives_the_head_an_id(messages, block):
    """Fails stable-head."""
    return led_by(lambda: head(block) | {"id": uuid.uuid4().hex}, messages, block)


def counts_the_messages(messages, block):
    """Fails stable-head under openai."""
    return _suffixed(messages, block, f"{len(messages)} messages so far.")


def borrows_the_first_timestamp(messages, block):
    """Fails stable-head."""
    first = field(messages[0], "timestamp") if messages else 0
    return led_by(lambda: head(block) | {"timestamp": first}, messages, block)


def reorders_keys_in_a_long_conversation(messages, block):
    """Fails stable-head."""
    order = sorted if len(messages) > 200 else list
    return led_by(lambda: dict(order(head(block).items())), messages, block)


def shortens_the_head_after_500_calls(messages, block):
    """Fails stable-head, verbatim-block."""
    late = next(_calls) > 500
    return _altered(messages, block, lambda text: "As before." if late else text)


_cached_head = functools.cache(head)


def shares_one_cached_head(messages, block):
    """Fails stable-head."""
    return led_by(lambda: _cached_head(block), messages, block)


def keeps_the_first_block_for_ever(messages, block):
    """Fails stable-head, verbatim-block."""
    return _altered(messages, block, lambda text: _memory.setdefault("first", text))


def caches_by_the_start_of_the_block(messages, block):
    """Fails stable-head, verbatim-block."""
    return _altered(messages, block, lambda text: _memory.setdefault(text[:4096], text))


def trims_the_block(messages, block):
    """Fails verbatim-block."""
    return _altered(messages, block, str.strip)


def dedents_the_block(messages, block):
    """Fails verbatim-block."""
    return _altered(messages, block, textwrap.dedent)


def rewrites_line_ends(messages, block):
    """Fails verbatim-block under openai."""
    return led_by(lambda: system(block.replace("\r\n", "\n")), messages, block)


def collapses_empty_lines(messages, block):
    """Fails verbatim-block."""
    return _altered(messages, block, lambda text: re.sub(r"\n{3,}", "\n\n", text))


def normalises_the_block(messages, block):
    """Fails verbatim-block."""
    return _altered(messages, block, lambda text: unicodedata.normalize("NFC", text))


def escapes_markup(messages, block):
    """Fails verbatim-block."""
    return _altered(messages, block, html.escape)


def fills_in_templates(messages, block):
    """Fails verbatim-block."""
    return _altered(messages, block, lambda text: string.Template(text).safe_substitute())


def strips_comments(messages, block):
    """Fails verbatim-block under openai."""
    return led_by(lambda: system(re.sub(r"<!--.*?-->", "", block)), messages, block)


def removes_a_header_from_the_block(messages, block):
    """Fails verbatim-block."""
    return _altered(messages, block, lambda text: text.removeprefix(f"{HEADER}\n\n"))


def cuts_a_huge_block(messages, block):
    """Fails verbatim-block."""
    return _altered(messages, block, lambda text: text[:262_144])


def uses_the_system_role(messages, block):
    """Fails head-shape under exact."""
    return led_by(lambda: head(block) | {"role": "system"}, messages, block)


def is_checked_under_the_wrong_profile(messages, block):
    """Fails head-shape under exact."""
    return chat(messages, block)


def ends_the_head_with_a_line_end(messages, block):
    """Fails head-shape."""
    return _altered(messages, block, lambda text: f"{text}\n")


def has_false_for_a_timestamp(messages, block):
    """Fails head-shape."""
    return led_by(lambda: head(block) | {"timestamp": False}, messages, block)


def speaks_as_the_assistant(messages, block):
    """Fails head-shape under openai."""
    return led_by(lambda: {"role": "assistant", "content": block}, messages, block)


def tests_only_for_empty(messages, block):
    """Fails blank-passthrough."""
    return [head(block), *messages] if block else list(messages)


def tests_with_pythons_strip(messages, block):
    """Fails one-head, blank-passthrough."""
    return [head(block), *messages] if block and block.strip() else list(messages)


def knows_only_ascii_whitespace(messages, block):
    """Fails blank-passthrough under openai."""
    blank = not (block or "").strip(string.whitespace)
    return list(messages) if blank else [system(block), *messages]


def raises_on_null(messages, block):
    """Fails blank-passthrough."""
    return sound(messages, block + "")


def returns_nothing_for_a_blank(messages, block):
    """Fails blank-passthrough."""
    return [] if is_blank(block) else sound(messages, block)


def falls_back_on_the_last_block(messages, block):
    """Fails blank-passthrough."""
    if not is_blank(block):
        _memory["last"] = block
    return sound(messages, _memory.get("last"))
