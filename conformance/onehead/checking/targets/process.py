"""A target in a child process, spoken to in the adapter protocol."""

import json
import tempfile
import time
from typing import Any

from onehead.checking.case import Case
from onehead.checking.source import Source
from onehead.checking.targets.answer import Answer
from onehead.checking.targets.base import USUAL, Instance, Setting, Target, writable_folders
from onehead.checking.targets.launch import Launch
from onehead.checking.targets.pipe import Broken, Pipe
from onehead.checking.values import encoded
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json
from onehead.core.text import show
from onehead.gate.config import Options

PROTOCOL = 1
DEFAULT_TIMEOUT = 5.0
START_SECONDS = 60.0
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
        self.timeout = options.get("timeout", DEFAULT_TIMEOUT)
        self.moves_clock = launch.is_ours
        self.first_answer_seconds: float | None = None
        """From the first start to the first well-formed reply. Until then, trouble is exit 2."""
        self.scratch = tempfile.TemporaryDirectory(prefix="onehead-", ignore_cleanup_errors=True)
        self._instances: list[Instance] = []

    def start(self, setting: Setting = USUAL, *, for_repeats: bool = False) -> "_Process":
        role = "repeats" if for_repeats else "main" if setting is USUAL else "other"
        self._instances.append(instance := _Process(self, setting, role))
        instance.begin()
        return instance

    def close(self) -> None:
        for instance in self._instances:
            instance.close()
        self.scratch.cleanup()


class _Process(Instance):
    def __init__(self, target: ProcessTarget, setting: Setting, role: str) -> None:
        self._target = target
        self._environment = target.launch.environment(setting, target.scratch.name, role)
        self._ours = target.launch.is_ours
        if self._ours:
            writable = [*writable_folders(), target.scratch.name] if target.is_guarded else None
            self._environment["ONEHEAD_WRITABLE"] = json.dumps(writable)
            self._source = Source(str(target.launch.folder), *target.launch.command[-2:])
            self._source.made_at = target.launch.made_at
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
        return self._attempt(case, {"rounds": rounds} if self._ours else {}, START_SECONDS / 2)

    def _ask(self, question: str) -> dict[str, Json]:
        if self._pipe is None or not self._loaded:
            return {}
        try:
            return dict(self._pipe.exchange(encoded({question: True}) + b"\n", START_SECONDS))
        except Broken:
            self.close()
            return {}

    def _attempt(self, case: Case, extras: dict[str, Json], seconds: float) -> Answer:
        pipe = self.begin()
        self._number += 1
        self._is_used = True
        request = {"protocol": PROTOCOL, "id": self._number, "messages": case.messages}
        if self._ours:
            extras = extras | self._target.extras(case)
        line = self._encode({**request, "block": case.block, **extras})
        seconds *= 1 + len(line) // _MEGABYTE
        self.load()
        if not self._loaded:
            self._loaded = True
            seconds += self._allowance_for_starting()
        try:
            reply = _well_formed(pipe.exchange(line + b"\n", seconds), self._number)
        except Broken as broken:
            words = self._last_words(pipe, broken)
            if pipe.stopped:
                return Answer.of_a_stopped_call(pipe.stopped)
            if self._target.first_answer_seconds is None:
                raise CouldNotCheck(words) from None
            if len(line) > _MEGABYTE and not self._ours:
                return Answer(declined="the adapter could not take a request of over 1 MB")
            return Answer(trouble=broken.trouble, error=words)
        if self._target.first_answer_seconds is None:
            self._target.first_answer_seconds = time.monotonic() - self._began
        stopped, pipe.stopped = pipe.stopped, ""
        if stopped:
            return Answer.of_a_stopped_call(stopped)
        return Answer.from_json(reply if self._ours else _public_part(reply), case)

    def _allowance_for_starting(self) -> float:
        """An adapter does not say when it is ready, so its first call pays for the start."""
        usual = self._target.first_answer_seconds
        return START_SECONDS if usual is None else 0.5 + 4 * usual

    def load(self) -> None:
        """Wait until the function is imported, or raise CouldNotCheck. A call does so too."""
        pipe = self.begin()
        if self._loaded or not self._ours:
            return
        try:
            greeting = pipe.exchange(b"", START_SECONDS)
        except Broken as broken:
            raise CouldNotCheck(self._last_words(pipe, broken, "while loading, ")) from None
        if "unfit" in greeting:
            self.close()
            raise CouldNotCheck(greeting["unfit"] + _printed(pipe))
        self._loaded = True
        self._forks = greeting.get("forks", False)
        self._target.facts = greeting["facts"]
        self._target.moves_clock &= greeting["clock"]

    def _last_words(self, pipe: Pipe, broken: Broken, when: str = "") -> str:
        self.close()
        return f"{when}the {'target' if self._ours else 'adapter'} {broken}{_printed(pipe)}"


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
