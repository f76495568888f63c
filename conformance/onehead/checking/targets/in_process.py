"""A callable in this very process, for the single calls of `onehead.invariants`."""

import contextlib
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from onehead.checking.case import Case
from onehead.checking.targets.answer import Answer
from onehead.checking.targets.base import USUAL, Instance, Setting, Target, writable_folders
from onehead.checking.targets.runners.python_calls import Caller, Glue, Unfit
from onehead.checking.targets.runners.python_guard import Guard, wrappers
from onehead.core.errors import CouldNotCheck
from onehead.core.options import Options

_SECONDS_FOR_THREADS = 0.2
"""How long the guard stays on for the threads that a call leaves running."""
_CALLED: set[str] = set()
"""Each single call from `onehead.invariants` has a target of its own, and only one is the first."""


class InProcessTarget(Target, Instance):
    """Its own only instance: nothing can give it a fresh state, another clock or a time limit."""

    language = "python"
    moves_clock = False

    def __init__(self, function: Callable[..., Any], glue: Glue, options: Options) -> None:
        super().__init__(options)
        try:
            self._caller = Caller(function, glue)
        except Unfit as unfit:
            raise CouldNotCheck(str(unfit)) from None
        self.facts = self._caller.facts()
        self.secrets.add_variables(os.environ)
        self._told: dict[str, str] = {}
        self._guard = Guard(writable_folders(), self._told.__setitem__)
        self._wrappers = [*wrappers(), (sys, "dont_write_bytecode", sys.dont_write_bytecode, True)]
        self._is_new = str(self.facts["source"]) not in _CALLED
        _CALLED.add(str(self.facts["source"]))

    def start(self, setting: Setting = USUAL, *, for_repeats: bool = False) -> Instance:
        return self

    def close(self) -> None:
        self._caller.close()

    def call(self, case: Case, *, timeout: float | None = None) -> Answer:
        request = {"id": 0, "messages": case.messages, "block": case.block, "spoil": case.spoil}
        copy = json.loads(json.dumps(request | self.extras(case)))
        with (
            self._guarded(copy.get("permitted", ()))
            if self.is_guarded
            else contextlib.nullcontext()
        ):
            reply = self._caller.answer(copy)
        stopped = Answer.from_the_guard(self._told)
        self._told.clear()
        return stopped or Answer.from_json(json.loads(reply), case)

    @contextlib.contextmanager
    def _guarded(self, permitted: list[str]) -> Iterator[None]:
        """The process is the user's, so all is put back after the call."""
        older = set(threading.enumerate())
        for module, name, _, new in self._wrappers:
            setattr(module, name, new)
        try:
            with self._guard.call(permitted if self._is_new else ()):
                yield
                until = time.monotonic() + _SECONDS_FOR_THREADS
                for thread in set(threading.enumerate()) - older:
                    if thread.is_alive():
                        thread.join(until - time.monotonic())
        finally:
            for module, name, old, _ in self._wrappers:
                setattr(module, name, old)
