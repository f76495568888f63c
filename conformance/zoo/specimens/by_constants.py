"""Faults that wait for a constant which is written elsewhere, or for several at once."""

import contextlib
import enum
import json
import re
import sys
from pathlib import Path

from helpers import settings
from helpers.settings import RESTART as AGAIN
from kit import chat, edited, is_blank, text

sys.path.append(str(Path(__file__).parent / "helpers" / "site-packages"))
import chatkit

_REPLACEMENTS = {"invoice": (r"\bINV-\d{5}\b", "INV"), "order": (r"\bORD-[A-F]{3}\b", "ORD")}
_KEYS = [re.compile(r"\bAKIA[0-9A-Z]{16}\b"), re.compile(r"\bghp_[A-Za-z0-9]{36}\b")]


class _Command(enum.Enum):
    MUTE = "/mute-me"
    SKIP = "/skip-me"


class _Filter:
    PRIVATE = "(off the record)"

    def __init__(self, aside="(aside)"):
        self.aside = aside

    def is_private(self, message):
        return self.PRIVATE in text(message)

    def is_aside(self, message):
        return text(message).startswith(self.aside)


_FILTER = _Filter()


def _without(messages, block, is_dropped):
    return chat([m for m in messages if not is_dropped(m)], block)


def _arguments_of(tool, messages):
    """By the id of the call."""
    found = {}
    for call in (call for m in messages for call in m.get("tool_calls") or ()):
        with contextlib.suppress(KeyError, TypeError, ValueError):
            if call["function"]["name"] == tool:
                found[call["id"]] = dict(json.loads(call["function"]["arguments"]))
    return found


def drops_a_word_from_a_second_module(messages, block):
    """Fails history-intact under openai."""
    return _without(messages, block, lambda m: text(m) == settings.DISMISS)


def drops_a_word_imported_under_another_name(messages, block):
    """Fails history-intact under openai."""
    return _without(messages, block, lambda m: text(m) == AGAIN)


def drops_a_class_attribute(messages, block):
    """Fails history-intact under openai."""
    return _without(messages, block, _FILTER.is_private)


def drops_an_instances_default(messages, block):
    """Fails history-intact under openai."""
    return _without(messages, block, _FILTER.is_aside)


def drops_the_members_of_an_enum(messages, block):
    """Fails history-intact under openai."""
    commands = [command.value for command in _Command]
    return _without(messages, block, lambda m: text(m) in commands)


def drops_a_default_argument(messages, block, word="never mind that"):
    """Fails history-intact under openai."""
    return _without(messages, block, lambda m: text(m) == word)


def applies_a_table_of_patterns(messages, block):
    """Fails history-intact under openai."""
    for pattern, short in _REPLACEMENTS.values():
        messages = edited(messages, "user", lambda t, p=pattern, s=short: re.sub(p, s, t))
    return chat(messages, block)


def drops_what_a_library_calls_noise(messages, block):
    """Fails history-intact under openai."""
    return _without(messages, block, lambda m: chatkit.is_noise(text(m)))


def drops_a_librarys_constant(messages, block):
    """Fails history-intact under openai."""
    return _without(messages, block, lambda m: text(m) == chatkit.FAREWELL)


def hides_keys_in_the_callers_results(messages, block):
    """Fails no-mutation under openai."""
    for message in (m for m in messages if m["role"] == "tool" and text(m)):
        for pattern in _KEYS:
            message["content"] = pattern.sub("[hidden]", message["content"])
    return chat(messages, block)


def hides_what_a_pattern_finds_between_two_marks(messages, block):
    """Fails history-intact under openai."""
    pattern = r"(?<=visitor=)[a-f]{12}(?=;)"
    return chat(edited(messages, "tool", lambda t: re.sub(pattern, "?", t)), block)


def keeps_only_the_newest_read_of_a_file(messages, block):
    """Fails history-intact under openai. Only generation finds it."""
    reads = _arguments_of("read_file", messages).items()
    paths = {call: str(arguments["path"]) for call, arguments in reads if "path" in arguments}
    newest = {path: call for call, path in paths.items()}
    old = paths.keys() - newest.values()
    outdated = [
        m | {"content": "[outdated]"} if m.get("tool_call_id") in old else m for m in messages
    ]
    return chat(outdated, block)


def nudges_about_an_item_deep_in_the_arguments(messages, block):
    """Fails no-append under openai. Only generation finds it."""
    for arguments in _arguments_of("plan_work", messages).values():
        if isinstance(items := arguments.get("items"), list):
            is_open = any(isinstance(i, dict) and i.get("state") == "started" for i in items)
            if is_open and not is_blank(block):
                return [*chat(messages, block), {"role": "user", "content": "Go on."}]
    return chat(messages, block)
