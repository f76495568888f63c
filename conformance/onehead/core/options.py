"""Every option, once. Flags, the configuration and pytest's options are made from these rows."""
# ruff: noqa: RUF009

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from onehead.core.errors import CouldNotCheck, nearest
from onehead.core.model import Command, Json

Given = Mapping[str, Json]
"""Options by name, as a command line or a file has them. One that was not given is None or ()."""
Format = Literal["openai", "anthropic", "gemini", "responses", "converse"]
Allowance = Literal[
    "trim", "merge", "clip", "strip", "drop-empty", "drop-reasoning", "drop-media", "drop-fields",
    "drop-parts", "drop-steps", "hoist", "defer",
]  # fmt: skip
Input = Literal[
    "audio", "files", "images", "refusals", "legacy-functions", "custom-tools", "server-tools",
    "developer", "empty-texts",
]  # fmt: skip
_DAY = 86_400


def _flag(metavar: str = "", default: Json = None, limits: Json = None, **help_: str) -> Any:
    """The commands that take it are those that have a help text, or `every` one."""
    commands = dict.fromkeys(get_args(Command), help_["every"]) if "every" in help_ else help_
    return field(default=default, metadata={"flag": (metavar, commands, limits or {})})


def _one_of(names: Any) -> str:
    *first, last = get_args(names)
    return f"{', '.join(first)} or {last}"


@dataclass(frozen=True)
class Options:
    """In the order of the help. Limits are in the words of JSON Schema."""

    target: str = ""
    command: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    updating: bool = False
    """The baseline is being written."""

    # fmt: off
    profile: str | None = _flag(
        "NAME", check="Its messages: openai, anthropic, gemini, responses, ai-sdk or exact.")
    returns: Format | None = _flag("FORMAT", check=f"It converts, to {_one_of(Format)}.")
    inline_block: bool = _flag(
        "", False, check="It is (messages) -> result, and gets the block as a system message.")
    side_effects: bool = _flag("", False, check="Let it write files, start programs and connect.")
    no_block: bool = _flag("", False, check="It is (messages) -> result, with a prompt of its own.")
    factory: bool = _flag("", False, check="It is (block) -> (messages) -> result.")

    agent: str | None = _flag(
        "NAME|FILE",
        probe="Start a known host by its recipe: claude, codex, gemini, opencode, pi or qwen.")
    serve: str | None = _flag(
        "COMMAND", probe="Start this service first, and wait until it listens on {port}.")
    block: str | None = _flag(
        "TEXT",
        probe="Instructions that each request must hold once.",
        audit="A piece of the instructions, which every request must hold exactly once.")
    join: bool = _flag(
        "", False,
        audit="Read all the files as one log, in the order of their times or else of their names.")
    tool: tuple[str, ...] = _flag(
        "NAME[=JSON]", (), probe="Call this real tool, and not one that does not exist.")
    without: tuple[str, ...] = _flag(
        "SITUATION", (),
        probe="Leave out tool-step, several-steps, parallel-calls, long-loop, rate-limit, "
        "empty-reply, pause, clock, next-day, high-usage, rising-usage or overflow.")
    usage: int | None = _flag(
        "TOKENS", limits={"minimum": 1},
        probe="Report this usage to invite a compaction.  [default: rising from 120000 to 1000000]")
    port: int = _flag("N", 0, {"minimum": 0, "maximum": 65_535}, probe="Listen on this port.")
    record: Path | None = _flag("FILE", probe="Write the requests as a log for audit.")

    timeout: float | None = _flag(
        "SECONDS", limits={"exclusiveMinimum": 0, "maximum": _DAY},
        check="The limit for one call. Start-up has 12 times as long, or 60 s.  [default: 5]",
        probe="The limit for one turn, start-up included.  [default: 60]")
    python: str | None = _flag("PATH", check="The interpreter for a Python target.")
    allow: tuple[Allowance, ...] = _flag("NAME", (), check=f"It may {_one_of(Allowance)}.")
    allow_text: tuple[str, ...] = _flag(
        "TEXT", (), check="It may add this text of its own. Digits stand for any digits.")
    decline: tuple[Input, ...] = _flag("KIND", (), check=f"It never gets {_one_of(Input)}.")
    examples: int | None = _flag(
        "N", limits={"minimum": 0},
        check="Examples from Hypothesis, on top of the fixed cases.  [default: 100]",
        probe="Generated conversations, on top of the fixed one.  [default: 0]")
    max_size: int | None = _flag(
        "BYTES", limits={"exclusiveMinimum": 0}, check="Leave out larger cases.")
    max_seconds: float | None = _flag(
        "N", limits={"exclusiveMinimum": 0},
        check="Stop then: exit 1 if something failed, and otherwise 2.")
    seed: int | None = _flag(
        "N", check="Seed for generated cases.  [default: 0]",
        probe="Seed for generated ones.  [default: 0]")
    shrink: float = _flag(
        "SECONDS", 30.0, {"minimum": 0, "maximum": _DAY},
        probe="The time for shortening those that fail.  [default: 30]")

    strict: bool = _flag("", False, every="Turn warnings into failures.")
    ignore: tuple[str, ...] = _flag("ID", (), every="Skip a requirement.")
    only: tuple[str, ...] = _flag("ID", (), every="Judge these requirements alone.")
    require: tuple[str, ...] = _flag("ID", (), every="Fail if this one was skipped.")
    baseline: Path | None = _flag("FILE", every="Known failures, which exit 0.")
    # fmt: on

    @classmethod
    def of(cls, given: Given) -> "Options":
        """Other keys, such as the files to write reports to, are passed over."""
        names = {row.name for row in fields(cls)}
        values = {key: one for key, one in given.items() if key in names and one is not None}
        values |= {key: tuple(values[key]) for key in ("command", "paths") if key in values}
        values |= {f.key: f.checked(values[f.key]) for f in flags() if f.key in values}
        return cls(**values)


@dataclass(frozen=True)
class Flag:
    key: str
    kind: type
    repeats: bool
    choices: tuple[str, ...]
    metavar: str
    help: Mapping[str, str]
    """By command."""
    limits: Mapping[str, float]

    @property
    def name(self) -> str:
        return self.key.replace("_", "-")

    @property
    def schema(self) -> Json:
        kind = {bool: "boolean", int: "integer", float: "number"}.get(self.kind, "string")
        one = {"enum": list(self.choices)} if self.choices else {"type": kind, **self.limits}
        return {"type": "array", "items": one} if self.repeats else one

    def checked(self, value: Json) -> Json:
        """The Python API has neither click nor a schema in front of it."""
        several = (value,) if isinstance(value, str) or not self.repeats else tuple(value)
        for one in several if self.choices else ():
            if one not in self.choices:
                what = "no allowance" if self.key == "allow" else f"no {self.metavar.lower()}"
                raise CouldNotCheck(f"--{self.name} has {what} {one}. {nearest(one, self.choices)}")
        floor = self.limits.get("exclusiveMinimum")
        if floor is not None and not (isinstance(value, int | float) and value > floor):
            raise CouldNotCheck(f"--{self.name} must be a number above {floor}, and is {value!r}")
        return several if self.repeats else value


@cache
def flags(command: Command | None = None) -> list[Flag]:
    found, hints = [], get_type_hints(Options)
    for row in (row for row in fields(Options) if row.metadata):
        hint = hints[row.name]
        inner = (get_args(hint) or [hint])[0]
        kind, choices = (str, get_args(inner)) if get_origin(inner) else (inner, ())
        repeats = get_origin(hint) is tuple
        found.append(Flag(row.name, kind, repeats, choices, *row.metadata["flag"]))
    return [flag for flag in found if command is None or command in flag.help]
