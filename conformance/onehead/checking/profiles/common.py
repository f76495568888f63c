"""What the providers' profiles share: sample values, and the rules for heads and tool steps."""

import re
from collections.abc import Iterable, Sequence

from onehead.checking.profiles.base import IMAGE_DATA, is_pair, top_level
from onehead.checking.profiles.forms import Form, matcher
from onehead.checking.refusals.common import Named, answered_at_once
from onehead.checking.values import content_text, role_of
from onehead.core.model import Json
from onehead.core.text import show

# Converters fetch URLs, and no host under .invalid exists.
PAGE_URL = "https://example.invalid/page"
IMAGE_URL = "https://example.invalid/kiwi9.png"
PDF_NAME = "kiwi9.pdf"
PDF_URL = f"https://example.invalid/{PDF_NAME}"

# Whole files, the same in both base64 alphabets, so that an SDK writes them as it read them.
AUDIO_DATA = "UklGRigAAABXQVZFZm10IBAAAAABAAEAgD4AAAB9AAACABAAZGF0YQQAAAAAAAAA"
PDF_DATA = (
    "JVBERi0xLjQKMSAwIG9iajw8L1R5cGUvQ2F0YWxvZy9QYWdlcyAyIDAgUiAgPj5lbmRvYmoKMiAwIG9iajw8L1R5cGUv"
    "UGFnZXMvS2lkc1szIDAgUl0vQ291bnQgMSAgPj5lbmRvYmoKMyAwIG9iajw8L1R5cGUvUGFnZS9QYXJlbnQgMiAwIFIv"
    "TWVkaWFCb3hbMCAwIDkgOV0gPj5lbmRvYmoKeHJlZgowIDQKMDAwMDAwMDAwMCA2NTUzNSBmIAowMDAwMDAwMDA5IDAw"
    "MDAwIG4gCjAwMDAwMDAwNTQgMDAwMDAgbiAKMDAwMDAwMDEwNSAwMDAwMCBuIAp0cmFpbGVyPDwvU2l6ZSA0L1Jvb3Qg"
    "MSAwIFIgPj4Kc3RhcnR4cmVmCjE2NQolJUVPRg=="
)
SIGNATURE = "c2lnbg=="
IMAGE_DATA_URL = f"data:image/png;base64,{IMAGE_DATA}"
PDF_DATA_URL = f"data:application/pdf;base64,{PDF_DATA}"

# What every provider takes.
NAME = re.compile(r"[A-Za-z_][\w-]{0,63}", re.ASCII)
CALL_ID = re.compile(r"[\w-]{1,40}", re.ASCII)


def typed(kind: str, /, **fields: Json) -> dict[str, Json]:
    return {"type": kind, **fields}


def without(value: dict[str, Json], key: str) -> dict[str, Json]:
    return {name: item for name, item in value.items() if name != key}


def read_request(result: Json, field: str, history: str) -> list[Json] | None:
    """A pair, or a mapping with the history and perhaps the field, as one list."""
    if is_pair(result):
        return [*top_level(field, result[0]), *result[1]]
    if isinstance(result, dict) and isinstance(result.get(history), list):
        return [*top_level(field, result.get(field)), *result[history]]
    return None


def is_message_list(result: Json) -> bool:
    """`[head, messages]` is one: it is a fault in a list, and no `(system, messages)`."""
    return isinstance(result, list) and (not is_pair(result) or bool(role_of(result[0])))


def is_top_level(head: Json) -> bool:
    return role_of(head).startswith("(")


def message_faults(head: Json, roles: Sequence[str]) -> dict[str, str]:
    """What is wrong with a head that is a message."""
    if not isinstance(head, dict):
        return {"head": "the head is not an object"}
    faults = {}
    if role_of(head) not in roles:
        wanted = f"{', '.join(roles[:-1])} or {roles[-1]}"
        faults["role"] = f"the head's role is {show(head.get('role'))}, not {wanted}"
    if content_text(head) is None:
        faults["content"] = "the head's content is neither a string nor text parts"
    return faults


def top_level_faults(head: Json, field: str, text_part: Form) -> dict[str, str]:
    """What is wrong with a head that belongs in the request's field."""
    if not is_top_level(head):
        return {"role": f"the instructions are in a message, and belong in the request's {field}"}
    if not matcher((str, [text_part]), closed=False)(head.get("content")):
        return {"content": f"the request's {field} is neither a string nor a list of text parts"}
    return {}


def are_unique(ids: list[str]) -> bool:
    return len(set(ids)) == len(ids)


def are_in_whole_steps(turns: Iterable[tuple[list[str], list[str]]]) -> bool:
    """Whether each turn, given as its results and its calls, answers just the turn before."""
    named = [([Named(n, 0, None) for n in a], [Named(n, 0, None) for n in b]) for a, b in turns]
    asked = [call.name for _, calls in named for call in calls]
    return are_unique(asked) and not any(answered_at_once(named))
