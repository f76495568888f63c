"""A callable that no second process could import, such as a closure."""

import json
from collections.abc import Callable
from typing import Any

from onehead.checking.case import Case, Reply
from onehead.checking.targets.base import USUAL, Instance, Setting, Target
from onehead.checking.targets.runners.python_calls import Caller, Unfit
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json

Convert = Callable[[Any], Any]


class InProcessTarget(Target, Instance):
    """Its own only instance: nothing can give it a fresh state, another clock or a time limit."""

    has_processes = False
    moves_clock = False

    def __init__(
        self,
        function: Callable[..., Any],
        to_native: Convert | None = None,
        from_native: Convert | None = None,
    ) -> None:
        self.source = {}
        try:
            self._caller = Caller(function, to_native, from_native)
        except Unfit as unfit:
            raise CouldNotCheck(str(unfit)) from None

    def start(self, setting: Setting = USUAL) -> Instance:
        return self

    def call(self, case: Case, *, timeout: float | None = None, retry: bool = True) -> Reply:
        return self._answer(case, {"spoil": case.spoil, "conversation": case.conversation})

    def time(self, case: Case, rounds: int) -> Reply:
        return self._answer(case, {"rounds": rounds})

    def close(self) -> None:
        self._caller.close()

    def _answer(self, case: Case, extras: dict[str, Json]) -> Reply:
        request = {"id": 0, "messages": case.messages, "block": case.block, **extras}
        reply = json.loads(self._caller.answer(json.dumps(request)))
        if "unfit" in reply:
            raise CouldNotCheck(reply["unfit"])
        return Reply.from_json(reply)
