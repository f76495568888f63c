"""A target in a child process, spoken to in the adapter protocol."""

import contextlib
import io
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dotenv.parser import parse_stream

from onehead.checking.case import Case
from onehead.checking.source import Source
from onehead.checking.targets.answer import Answer
from onehead.checking.targets.base import FOR_MORE_TIME, USUAL, Instance, Setting, Target
from onehead.checking.targets.launch import Launch
from onehead.checking.targets.pipe import Broken, Pipe
from onehead.checking.values import encoded
from onehead.core.errors import CouldNotCheck
from onehead.core.files import read_text
from onehead.core.model import Json
from onehead.core.options import Options
from onehead.core.text import show

PROTOCOL = 1
DEFAULT_TIMEOUT = 5.0
_START_SECONDS = 60.0
"""It grows with a timeout above the default, in proportion."""
_MEGABYTE = 2**20
"""Every adapter must take a request of this size. A larger one also gets more time."""
_REPLY_TYPES: dict[str, Any] = {
    "input": list | None,
    "same_list": bool | None,
    "spoiled": bool | None,
    "seconds": int | float | list | None,
    "declined": str | None,
}


class ProcessTarget(Target):
    def __init__(self, launch: Launch, options: Options) -> None:
        super().__init__(options)
        if self.mode == "factory" and not launch.is_ours:
            raise CouldNotCheck("--factory is for Python and JavaScript. An adapter needs no flag.")
        self.launch = launch
        self.language = launch.language
        self.timeout = options.timeout or DEFAULT_TIMEOUT
        self.start_seconds = _START_SECONDS * max(1, self.timeout / DEFAULT_TIMEOUT)
        self.moves_clock = launch.is_ours
        self.holds = ""
        """A store that it has open once it has loaded."""
        self.warm_up: dict[str, Json] | None = None
        """The first request, if that started a program. Each process may then do so once."""
        for name, value in _in_env_files(launch.folder):
            self.secrets.add_variables({name: value})
        self.first_answer_seconds: float | None = None
        """From the first start to the first well-formed reply. Until then, trouble is exit 2."""
        self.scratch = tempfile.TemporaryDirectory(prefix="onehead-", ignore_cleanup_errors=True)
        self._instances: list[Instance] = []

    def start(self, setting: Setting = USUAL, *, for_repeats: bool = False) -> "_Process":
        role = "repeats" if for_repeats else "main" if setting is USUAL else "other"
        self._instances.append(instance := _Process(self, setting, role))
        with contextlib.suppress(_NotInThePast):  # Its first call says so.
            instance.begin()
        return instance

    def close(self) -> None:
        for instance in self._instances:
            instance.close()
        self.scratch.cleanup()


class _NotInThePast(CouldNotCheck):
    pass


class _Process(Instance):
    def __init__(self, target: ProcessTarget, setting: Setting, role: str) -> None:
        self._target, self._setting = target, setting
        self._environment = target.launch.environment(
            setting, target.scratch.name, role, is_guarded=target.is_guarded
        )
        self._ours = target.launch.is_ours
        if self._ours:
            self._source = Source(str(target.launch.folder), *target.launch.command[-2:])
            self._source.made_at, self._source.secrets = target.launch.made_at, target.secrets
        self._encode = encoded if target.language == "python" else _ascii
        self._pipe: Pipe | None = None
        self._loaded = False
        self._began = 0.0
        self._number = 0
        self._starts = 0
        self._forks = False
        self._is_used = False

    def begin(self) -> Pipe:
        """Start the process without waiting for it, so that several can load at once."""
        if self._pipe is None:
            if self._setting.loads_in_the_past and self._target.holds:
                raise _NotInThePast(f"the target holds {self._target.holds}")
            self._pipe = Pipe(self._target.launch, self._environment)
            self._loaded, self._is_used, self._began = False, False, time.monotonic()
            self._starts += 1
        return self._pipe

    def close(self) -> None:
        if self._pipe is not None:
            self._pipe.close()
            self._pipe = None

    def refresh(self) -> None:
        if self._is_used and not (self._forks and self._ask("refresh")):
            self.close()
        self._is_used = False

    def source(self) -> dict[str, Json]:
        found = self._source.read(self._ask("source")) if self._ours else {}
        # A process that was started again does not know which lines the first one reached.
        return found | {"unreached": []} if self._starts > 1 else found

    def follow_lines(self) -> None:
        if self._ours:
            self._ask("follow")

    def call(self, case: Case, *, timeout: float | None = None) -> Answer:
        extras: dict[str, Json] = {"spoil": True} if case.spoil else {}
        answer = self._attempt(case, extras, timeout or self._target.timeout)
        if answer.is_fatal and not timeout:
            answer = self._attempt(case, extras, self._target.timeout)
            self.restarts += not answer.is_fatal
        return answer

    def time(self, case: Case, rounds: int) -> Answer:
        return self._attempt(case, {"rounds": rounds} if self._ours else {}, _START_SECONDS / 2)

    def _ask(self, question: str) -> dict[str, Json]:
        if self._pipe is None or not self._loaded:
            return {}
        try:
            return self._told(self._pipe, encoded({question: True}) + b"\n")
        except Broken:
            self.close()
            return {}

    def _told(self, pipe: Pipe, question: bytes) -> dict[str, Json]:
        told = dict(pipe.exchange(question, self._target.start_seconds))
        self._target.secrets.add_variables(told["environment"])
        return told

    def _attempt(self, case: Case, extras: dict[str, Json], seconds: float) -> Answer:
        pipe = self.begin()
        self._number += 1
        is_fresh, self._is_used = not self._is_used, True
        request = {"protocol": PROTOCOL, "id": self._number, "messages": case.messages}
        if self._ours:
            extras = extras | self._target.extras(case)
        line = self._encode(request := {**request, "block": case.block, **extras})
        seconds *= 1 + len(line) // _MEGABYTE
        self.load()
        if not self._loaded:
            self._loaded = True
            seconds += self._allowance_for_starting()
        try:
            if is_fresh and self._target.warm_up:
                pipe.exchange(self._encode(self._target.warm_up) + b"\n", seconds)
                pipe.from_the_guard = {}
            reply = _well_formed(pipe.exchange(line + b"\n", seconds), self._number)
        except Broken as broken:
            words = self._last_words(pipe, broken)
            if stopped := Answer.from_the_guard(pipe.from_the_guard):
                return stopped
            if self._target.first_answer_seconds is None:
                raise CouldNotCheck(self._target.secrets.hidden_in(words)) from None
            if len(line) > _MEGABYTE and not self._ours:
                return Answer(declined="the adapter could not take a request of over 1 MB")
            return Answer(trouble=broken.trouble, error=words)
        if self._target.first_answer_seconds is None:
            self._target.first_answer_seconds = time.monotonic() - self._began
        told, pipe.from_the_guard = pipe.from_the_guard, {}
        if "started" in told and "permitted" in request:
            self._target.warm_up = request | {"permitted": ["start"]}
        if self._ours and "holds" in reply:
            told = {"set_aside": f"the target holds {reply['holds']}"} | told
        reply = reply if self._ours else _public_part(reply)
        return Answer.from_the_guard(told) or Answer.from_json(reply, case)

    def _allowance_for_starting(self) -> float:
        """An adapter does not say when it is ready, so its first call pays for the start."""
        usual = self._target.first_answer_seconds
        return self._target.start_seconds if usual is None else 0.5 + 4 * usual

    def load(self) -> None:
        """Wait until the function is imported, or raise CouldNotCheck. A call does so too."""
        pipe = self.begin()
        if self._loaded or not self._ours:
            return
        try:
            greeting = self._told(pipe, b"")
            trouble = "unfit" in greeting and greeting["unfit"] + _printed(pipe)
        except Broken as broken:
            trouble = self._last_words(pipe, broken, "while loading, ")
        if stopped := Answer.from_the_guard(pipe.from_the_guard):
            trouble = f"while it loaded in the past, {stopped.declined}, and was stopped"
        if trouble:
            self.close()
            raise CouldNotCheck(self._target.secrets.hidden_in(trouble))
        self._loaded = True
        self._forks = greeting.get("forks", False)
        self._target.holds = self._target.holds or greeting["holds"]
        self._target.facts = greeting["facts"]
        self._target.moves_clock &= greeting["clock"]

    def _last_words(self, pipe: Pipe, broken: Broken, when: str = "") -> str:
        self.close()
        advice = f". {FOR_MORE_TIME}" if broken.is_late else ""
        return f"{when}the {'target' if self._ours else 'adapter'} {broken}{advice}{_printed(pipe)}"


def _in_env_files(folder: Path) -> Iterator[tuple[str, str]]:
    """A settings library reads these without setting any variable."""
    for path in filter(Path.is_file, folder.glob(".env*")):
        with contextlib.suppress(CouldNotCheck):  # The target could not read it either.
            rows = parse_stream(io.StringIO(read_text(path, "file")))
            yield from ((row.key, row.value) for row in rows if row.key and row.value)


def _ascii(request: Json) -> bytes:
    """Escaped, so that no reader can take U+2028 or U+0085 for a line end."""
    line = encoded(request)
    return line if line.isascii() else json.dumps(request).encode()


def _printed(pipe: Pipe) -> str:
    text = pipe.printed.text()
    return f"\nIts standard error ends:\n{text}" if text.strip() else ""


def _well_formed(reply: Json, number: int) -> dict[str, Json]:
    if not isinstance(reply, dict):
        fault = "that is not an object"
    elif reply.get("id") != number or isinstance(reply["id"], bool):
        fault = f'whose "id" is not {number}'
    elif "result" not in reply and reply.get("error") is None and not reply.get("declined"):
        fault = 'with neither "result" nor "error"'
    else:
        wrong = (key for key, kind in _REPLY_TYPES.items() if not isinstance(reply.get(key), kind))
        if (key := next(wrong, None)) is None:
            return reply
        fault = f'whose "{key}" has the wrong type'
    raise Broken("crashed", f"answered with a reply {fault}: {show(reply)}")


def _public_part(reply: dict[str, Json]) -> dict[str, Json]:
    """An adapter's own keys must not be taken for those that our runners add."""
    return {key: reply[key] for key in ("result", "error", *_REPLY_TYPES) if key in reply}
