"""What is asked of a target, and what it answers."""

from dataclasses import dataclass, field
from typing import Literal

from onehead.checking.values import ABSENT
from onehead.core.model import Json

PLAIN_BLOCK = "a"
PLAIN_TEXT = "hi"
"""The simplest block and message text. Neither holds the other."""
BLOCK_TOKEN, LEADING_TOKEN = "7Q4", "9Z2"
"""No fixed text holds these, so a block or leading system message that does can be counted."""
ORDINARY_BLOCK = f"Keep to rule {BLOCK_TOKEN}."


@dataclass(frozen=True, slots=True)
class Case:
    """The input of one call, with whatever has to happen around it."""

    messages: list[Json]
    block: str | None
    spoil: bool = False
    """The caller overwrites the head that it gets back."""
    conversation: int | None = None
    """Calls with the same number are steps of one conversation, and share one list object."""
    times: int = 1
    before: tuple["Case", ...] = ()
    setting: str | None = None
    """The call is made in a second process, which differs from the first in this way."""
    clock: int | None = None
    """The Unix time that the target sees, if not the true one."""
    during: tuple["Case", ...] = ()
    """Calls that overlap this one. Half of them start before it."""

    @property
    def stands_alone(self) -> bool:
        return not self.before and self.setting is None

    def to_json(self) -> dict[str, Json]:
        optional = {
            "spoil": self.spoil,
            "conversation": self.conversation,
            "times": self.times if self.times > 1 else None,
            "before": [step.to_json() for step in self.before],
            "setting": self.setting,
            "clock": self.clock,
            "during": [other.to_json() for other in self.during],
        }
        present = {key: value for key, value in optional.items() if value}
        return {"messages": self.messages, "block": self.block, **present}

    @classmethod
    def from_json(cls, data: dict[str, Json]) -> "Case":
        return cls(
            data["messages"],
            data["block"],
            data.get("spoil", False),
            data.get("conversation"),
            int(data.get("times", 1)),
            tuple(map(cls.from_json, data.get("before", ()))),
            data.get("setting"),
            data.get("clock"),
            tuple(map(cls.from_json, data.get("during", ()))),
        )


Trouble = Literal["raised", "hung", "crashed"]


@dataclass(frozen=True, slots=True)
class Answer:
    """The protocol's reply, with what our own runners add to it. None means not told."""

    result: Json = ABSENT
    input: list[Json] | None = None
    same_list: bool | None = None
    spoiled: bool = False
    trouble: Trouble | None = None
    error: str = ""
    declined: str | None = None
    """Why the case was set aside."""
    seconds: list[float] = field(default_factory=list)
    given: list[Json] | None = None
    """`from_native(to_native(messages))`, which the result is compared with."""
    native: list[Json] | None = None
    """The native objects before and after the call, if they differ."""
    refilled: bool = False
    """The result is the list that the last call returned, with other messages in it."""
    misfit: str = ""
    """Why the function cannot be called in this mode."""
    awaited: bool = False
    read_clock: bool = False

    @property
    def is_fatal(self) -> bool:
        return self.trouble in ("hung", "crashed")

    @classmethod
    def from_json(cls, data: dict[str, Json], case: Case) -> "Answer":
        if data.get("then_the_input"):
            data = data | {"result": data["result"] + case.messages}
        # Typed languages tend to write every field, with null or "" for the unused ones.
        error = data.get("error")
        raised = bool(error) or (error is not None and data.get("result") is None)
        seconds = data.get("seconds")
        return cls(
            ABSENT if raised else data.get("result", ABSENT),
            case.messages if data.get("untouched") else data.get("input"),
            data.get("same_list"),
            bool(data.get("spoiled")),
            "raised" if raised else None,
            str(error) if raised else "",
            data.get("declined") or None,
            [seconds] if isinstance(seconds, int | float) else seconds or [],
            data.get("given"),
            data.get("native"),
            bool(data.get("refilled")),
            data.get("misfit") or "",
            bool(data.get("awaited")),
            bool(data.get("read_clock")),
        )
