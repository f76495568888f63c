"""The order of a check: vectors, fixed cases, generated ones, and then other processes."""

import time
from collections.abc import Callable
from dataclasses import replace

from onehead.checking.case import PLAIN_BLOCK, Case
from onehead.checking.cases import fixed
from onehead.checking.cases.blocks import ORDINARY
from onehead.checking.cases.dialogue import Dialogue, tour
from onehead.checking.cases.drawing import Drawn
from onehead.checking.profiles import Profile
from onehead.checking.session import Session
from onehead.checking.targets.base import SETTINGS, Target
from onehead.checking.today import wait_for_another_second
from onehead.core.errors import CouldNotCheck

_EDITED_BLOCK = "Mind the gap."
"""Used for nothing else, so that a cache which the edit poisons spoils no other case."""
_OTHER_BLOCK = "Reply in French."
_FEW = 12


class Plan:
    def __init__(self, session: Session, target: Target, profile: Profile) -> None:
        self._session = session
        self._target = target
        self._profile = profile
        self._settings: list[str] = []
        self._first_second = 0
        self.not_tried: list[str] = []
        """The parts of stable-head that this target does not allow."""

    def begin(self) -> None:
        """The other processes load while the first one works."""
        self._session.stage("loading the target", [Case(self._profile.plain_messages, PLAIN_BLOCK)])
        self._first_second = int(time.time())
        if not self._target.has_processes:
            self.not_tried.append(
                "another process, hash seed, time zone or clock, as the function ran in this "
                "process; its head was searched for today's date instead"
            )
            return
        self._settings = ["over-a-year-later", "half-a-day-later", "other-zone"]
        if not self._target.moves_clock:
            self._settings = ["other-zone"]
            self.not_tried.append(
                "a moved clock, as an adapter's cannot be moved; its head was searched for "
                "today's date instead"
            )
        for setting in self._settings:
            self._session.start(setting)

    def carry_out(self, wait_for_draws: Callable[[], Drawn]) -> None:
        session, profile = self._session, self._profile
        session.stage("vectors", fixed.vectors(profile))
        session.stage("fixed cases", fixed.triggers(profile))
        seen = session.judge.sightings
        heads = [seen[key].head for key in ((ORDINARY, b""), (_OTHER_BLOCK, b"")) if key in seen]
        session.stage("fixed cases", fixed.fed_back(profile, heads, ORDINARY))
        session.stage("drawing cases")
        drawn = wait_for_draws()
        cases = (Case(messages, block) for messages, *blocks in drawn.examples for block in blocks)
        session.stage("generated cases", cases)
        may_spoil = self._edit_a_result()
        session.stage("conversations")
        tour(Dialogue(profile, 1, session.run, may_spoil=may_spoil))
        for number, script in enumerate(drawn.conversations, 2):
            Dialogue(profile, number, session.run, may_spoil=may_spoil).play(script)
        if not self._target.moves_clock:
            wait_for_another_second(self._first_second)
        session.run(Case(profile.plain_messages, PLAIN_BLOCK))
        for setting in self._settings:
            self._compare_with(setting)

    def _edit_a_result(self) -> bool:
        """Returns whether edits are harmless, and so may be made in conversations too."""
        session = self._session
        case = Case(self._profile.plain_messages, _EDITED_BLOCK)
        session.run(case)
        signs = len(session.signs)
        session.run(replace(case, spoil=True))
        session.run(case)
        if not session.spoiled:
            self.not_tried.append('an edited result, as the adapter did not answer "spoiled"')
        return all(sign.violation.requirement != "stable-head" for sign in session.signs[signs:])

    def _compare_with(self, setting: str) -> None:
        session = self._session
        cases = [sighting.case for sighting in session.judge.sightings.values()]
        if setting != self._settings[0]:
            cases = cases[:_FEW]
        again = (Case(case.messages, case.block, setting=setting) for case in cases)
        try:
            session.stage("another process", again)
        except CouldNotCheck as error:
            cause = str(error).partition("\n")[0]
            self.not_tried.append(f"a second process {SETTINGS[setting].words}: {cause}")
        session.instances[setting].close()
