"""What the fake model says, before an API gives it a shape."""

import time
import uuid
from dataclasses import dataclass, field

from onehead.core.model import Json

OUTPUT_TOKENS = 12


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Json]


@dataclass(frozen=True)
class FakeReply:
    """A text or some tool calls, never both. With neither it is an empty reply."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    input_tokens: int = 0
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Makes its ids unique. Clients merge or refuse messages that share one."""
    created: int = field(default_factory=lambda: int(time.time()))


class Refusal(Exception):
    """An HTTP error, which each API words in its own form."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.message = message


class Overflow(Refusal):
    """The request is said to be too long. Agents know that error by its code or its words."""

    def __init__(self, message: str) -> None:
        super().__init__(400, message)
