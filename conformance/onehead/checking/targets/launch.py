"""From a target as it was typed to the command that serves it."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path
from typing import Literal

from onehead.checking.targets.base import Setting, writable_folders
from onehead.core.errors import CouldNotCheck
from onehead.core.options import Given
from onehead.gate.config import Config, Setup
from onehead.gate.interpreters import interpreter

_RUNNERS = Path(__file__).with_name("runners")
_NODE_ENDINGS = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx")
_FORMS = "Give package.module:function, file.py:function, file.ts:function, or -- COMMAND."


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    folder: Path
    language: Literal["python", "node", "other"]
    variables: dict[str, str] = field(default_factory=dict)
    made_at: tuple[str, int] | None = None
    """The file and line that made a function which is loaded from generated glue."""

    @property
    def is_ours(self) -> bool:
        """Our runners say when they have loaded, mark their replies and can move the clock."""
        return self.language != "other"

    def environment(
        self, setting: Setting, scratch: str, role: str, *, is_guarded: bool
    ) -> dict[str, str]:
        # Node reads only a zone's name. Python on Windows reads only three letters and an offset.
        other_zone = "CHA-12:45" if self.language == "python" else "Pacific/Chatham"
        variables = {
            **os.environ,
            **self.variables,
            "TZ": other_zone if setting.other_zone else "UTC",
            "PYTHONHASHSEED": str(setting.hash_seed),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        if self.is_ours:
            setup = {
                "role": role,
                "loads_at": _long_ago() if setting.loads_in_the_past else None,
                "is_guarded": is_guarded,
                "writable": [*writable_folders(), scratch],
            }
            variables |= {"ONEHEAD_SETUP": json.dumps(setup), "ONEHEAD_CACHE": scratch}
        return variables


@cache
def _long_ago() -> int:
    return unlike(datetime.now(timezone.utc))


def unlike(now: datetime) -> int:
    """A time in 2021 with no field like now's, so that any part of a frozen date shows."""
    clock = now + timedelta(hours=12, minutes=30, seconds=30)
    first = clock.replace(year=2021, month=(now.month + 5) % 12 + 1, day=1)
    days = (first + timedelta(days=number) for number in range(14))
    unlike_days = (d for d in days if d.day != now.day and (d.weekday() < 5) != (now.weekday() < 5))
    return int(next(unlike_days).timestamp())


def choose_target(config: Config, typed: str, flags: Given) -> Setup:
    """A configured name, or else a function's address."""
    names = config.names("check")
    if typed in names or (names and not set(typed) & set(":./")):
        return config.named("check", typed, {**flags, "target": None})
    return config.unnamed("check", typed, {**flags, "target": typed})


def launch_for(setup: Setup) -> Launch:
    options, folder = setup.options, setup.folder
    python = options.python
    if options.command:
        if python:
            raise CouldNotCheck(
                "--python is for a Python target. Put the interpreter in the command."
            )
        return Launch(options.command, folder, "other")
    target = options.target
    place, _, function = target.rpartition(":")
    if (
        not place
        or not function
        or not all(p.replace("$", "_").isidentifier() for p in function.split("."))
    ):
        raise CouldNotCheck(f"{target} does not name a function. {_FORMS}")
    is_file = place.endswith((".py", *_NODE_ENDINGS))
    if is_file and not os.path.isfile(folder / place):
        raise CouldNotCheck(f"there is no file {place}")
    if not is_file and (os.path.isfile(folder / place) or "/" in place):
        endings = ", ".join((".py", *_NODE_ENDINGS))
        raise CouldNotCheck(f"{place} does not end in one of {endings}. {_FORMS}")
    if not place.endswith(_NODE_ENDINGS):
        return python_launch(interpreter(python, folder), place, function, folder)
    if python:
        raise CouldNotCheck(f"--python is for a Python target, and {place} is not one")
    if not (node := shutil.which("node")):
        raise CouldNotCheck(
            f"{place} needs Node.js, and there is no node on PATH. Install Node 20 or later."
        )
    return Launch([node, str(_RUNNERS / "node.mjs"), place, function], folder, "node")


def python_launch(
    python: str, place: str, function: str, folder: Path, search_path: Sequence[str] = ()
) -> Launch:
    command = [python, str(_RUNNERS / "python.py"), place, function]
    variables = {"PYTHONPATH": os.pathsep.join(search_path)} if search_path else {}
    return Launch(command, folder, "python", variables)
