"""A callable that no second process could import, such as a closure."""

import json
from collections.abc import Callable
from typing import Any

from onehead.checking.case import Answer, Case
from onehead.checking.targets.base import USUAL, Instance, Setting, Target
from onehead.checking.targets.runners.python_calls import Caller, Glue, Unfit
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json
from onehead.gate.config import Options


class InProcessTarget(Target, Instance):
    """Its own only instance: nothing can give it a fresh state, another clock or a time limit."""

    language = "python"
    has_processes = False
    moves_clock = False

    def __init__(
        self, function: Callable[..., Any], glue: Glue, options: Options, *, watched: bool = True
    ) -> None:
        super().__init__(options)
        try:
            self._caller = Caller(function, glue, watched=watched)
        except Unfit as unfit:
            raise CouldNotCheck(str(unfit)) from None
        self.facts = self._caller.facts()

    def start(self, setting: Setting = USUAL, *, for_repeats: bool = False) -> Instance:
        return self

    def call(self, case: Case, *, timeout: float | None = None) -> Answer:
        return self._answer(case, {"spoil": case.spoil})

    def time(self, case: Case, rounds: int) -> Answer:
        return self._answer(case, {"rounds": rounds})

    def source(self) -> dict[str, Json]:
        return self._caller.source()

    def close(self) -> None:
        self._caller.close()

    def _answer(self, case: Case, more: dict[str, Json]) -> Answer:
        request = {"id": 0, "messages": case.messages, "block": case.block}
        copy = json.loads(json.dumps({**request, **self.extras(case), **more}))
        return Answer.from_json(json.loads(self._caller.answer(copy)), case)
