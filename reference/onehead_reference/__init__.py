"""The reference implementation of the onehead specification, `exact` profile.

Call `with_system_block` before every model call and throw its result away afterwards: a head
that is never stored cannot pile up, and no compaction can summarise it away. Call `stamp` once,
when a message arrives, and store what it returns.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, TypedDict, TypeVar

__all__ = [
    "SYSTEM_INSTRUCTIONS_HEADER",
    "SystemBlockMessage",
    "is_blank",
    "stamp",
    "system_block_message",
    "with_system_block",
]

SYSTEM_INSTRUCTIONS_HEADER = "[SYSTEM_INSTRUCTIONS]"

# What JavaScript's trim() removes. A bare str.strip() differs on six code points: it keeps
# U+FEFF, and removes U+001C to U+001F and U+0085.
_BLANKS = (
    "\t\n\v\f\r \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)

_Message = TypeVar("_Message")


class SystemBlockMessage(TypedDict):
    """The head. Its timestamp is a constant, so its bytes depend on the block alone."""

    role: Literal["user"]
    content: str
    timestamp: Literal[0]


def is_blank(block: str | None) -> bool:
    """Whether the block is null, empty or all whitespace."""
    return block is None or not block.strip(_BLANKS)


def system_block_message(block: str) -> SystemBlockMessage:
    """A new head that carries the block as given."""
    return {"role": "user", "content": f"{SYSTEM_INSTRUCTIONS_HEADER}\n\n{block}", "timestamp": 0}


def with_system_block(
    messages: Iterable[_Message], block: str | None = None
) -> list[_Message | SystemBlockMessage]:
    """A new list: the head, unless the block is blank, and then the messages."""
    if block is None or is_blank(block):
        return [*messages]
    return [system_block_message(block), *messages]


def stamp(text: str, received_at: datetime) -> str:
    """The text with its time of arrival in front: `[2026-07-10 14:32 +05:00] text`."""
    if received_at.utcoffset() is None:
        raise ValueError("received_at needs a time zone, as in datetime.now().astimezone()")
    moment = received_at.isoformat(sep=" ", timespec="minutes")
    minute, offset = moment[:16], moment[16:]
    return f"[{minute} {offset}] {text}"
