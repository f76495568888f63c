"""What a target answers."""

from dataclasses import dataclass, field
from typing import Literal

from onehead.checking.case import Case
from onehead.checking.values import ABSENT
from onehead.core.model import Json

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
    """The input before the call, if `to_native` or a sample made it. The result is held to it."""
    native: list[Json] | None = None
    """The native objects before and after the call, if they differ."""
    refilled: bool = False
    """The result is the list that the last call returned, with other messages in it."""
    misfit: str = ""
    """Why the function cannot be called in this mode."""
    awaited: bool = False
    read_clock: bool = False
    stopped: str = ""
    """What the guard stopped, such as `context.py:9 tried to delete notes`."""
    kept_from_a_store: bool = False
    """It was declined since it holds a constant, which might have reached a store."""
    new_lines: bool = False
    """The call ran a line that no earlier call in this process ran."""
    deliberate: bool = False
    """The error came from a `raise` or `throw` that someone wrote, and is no accident."""

    @property
    def is_fatal(self) -> bool:
        return self.trouble in ("hung", "crashed")

    @classmethod
    def from_the_guard(cls, told: dict[str, str]) -> "Answer | None":
        """If it stepped in, nothing can be judged. Its line holds a name that the target chose."""
        line = told.get("stopped") or told.get("set_aside") or ""
        line = (line if line.isprintable() else repr(line)[1:-1])[:300]
        if "stopped" in told:
            return cls(declined=line, stopped=line)
        return cls(declined=line, kept_from_a_store=True) if line else None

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
            new_lines=bool(data.get("new_lines")),
            deliberate=bool(data.get("deliberate")),
        )
