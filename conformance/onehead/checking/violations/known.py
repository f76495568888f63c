"""Which violations a baseline accepts, and what it stores of each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from onehead.checking.case import ORDINARY_BLOCK, PACES, Case
from onehead.checking.cases import fixed
from onehead.checking.reading.kinds import OF_A_HISTORY
from onehead.checking.reading.transcript import transcript
from onehead.checking.runner import Runner
from onehead.checking.values import strings
from onehead.checking.violations.echoes import matches, may_be_misread_as
from onehead.checking.violations.violation import Violation, violations_in
from onehead.core.model import Json
from onehead.gate.baseline import Entry

ANY = "any"
PLAIN_CHATS = "plain chats"
_OF_THE_HISTORY = ("history-intact", "blank-passthrough", "no-mutation")
_OF_A_BLANK = ("blank-passthrough", "no-mutation")
"""The rules that older baselines list a blank block's cases under."""
_STRUCTURE = re.compile("role|type|.*(?:id|Id)")


class Origin(NamedTuple):
    """Where a case comes from. Only one that is the same in every run has an index."""

    family: str
    index_in_it: int | None = None


GENERATED, CONSTANTS = Origin("generated cases"), Origin("the target's constants")


def is_acceptable(violation: Violation, origin: Origin) -> bool:
    """A baseline that took these would leave a green gate with nothing to look at."""
    call = violation.call
    is_plain = origin.family == PLAIN_CHATS and call.case.block in (ORDINARY_BLOCK, None)
    return not (call.answer.is_fatal or (is_plain and violation.kind == call.trouble))


class Known:
    def __init__(self, entries: Sequence[Entry], runner: Runner, constants: list[str]) -> None:
        """`runner` is for repeats. `constants` grows as more of the target's are found."""
        self._runner, self._constants = runner, constants
        self.entries = list(entries)
        self.confirmed: list[Entry] = []

    def try_stored_examples(self) -> None:
        """Only a migrated entry has any. A fault of time or of several calls is left to the run."""
        for entry in [entry for entry in self.entries if entry.examples]:
            cases = [Case.from_json(example) for example in entry.examples]
            alone = [case for case in cases if case.stands_alone]
            calls = [self._runner.repeat(case, fresh=False) for case in alone]
            if any(matches(v.name, entry.covers) for call in calls for v in violations_in(call)):
                self.confirmed.append(entry)
            elif alone == cases and not any(call.answer.read_clock for call in calls):
                self.entries.remove(entry)

    def entry_for(
        self, violation: Violation, origin: Origin, all_of_its_call: list[Violation]
    ) -> Entry | None:
        if not self.entries or not is_acceptable(violation, origin):
            return None
        rule, kind = violation.name
        parts = [part for entry in self.entries for part in entry.parts]
        for entry in sorted(
            parts, key=lambda e: (f"{rule}/{kind}" not in e.covers, e.cause[0] != rule)
        ):
            is_later = fixed.edition_of(origin.family) > entry.edition
            is_drawn = origin is GENERATED or is_later
            is_unlisted = entry.is_migrated and violation.call.is_blank and rule not in _OF_A_BLANK
            if not matches(violation.name, entry.covers):
                if (is_drawn or entry.cases == ANY) and _is_no_news(
                    entry, violation, all_of_its_call
                ):
                    return entry
            elif is_drawn or is_unlisted or self._lists(entry, violation, origin):
                return entry
        return None

    def _lists(self, entry: Entry, violation: Violation, origin: Origin) -> bool:
        if entry.cases == ANY:
            pace = violation.call.pace
            return not (entry.pace and pace) or PACES[pace] >= PACES[entry.pace]
        if origin is CONSTANTS:
            return self._fails_with_only(entry.constants, violation.call.case, violation)
        listed = entry.cases.get(origin.family, "")
        return origin.index_in_it is None or origin.index_in_it in indexes_in(listed)

    def needed_constants(self, violation: Violation, cases: Iterable[Case]) -> list[str]:
        """Those without which some of the cases would not show the violation."""
        needed: list[str] = []
        for case in cases:
            if not self._fails_with_only(needed, case, violation):
                texts = [*strings(case.messages), case.block or ""]
                present = [c for c in self._constants if any(c in text for text in texts)]
                enough = (
                    c for c in present if self._fails_with_only([*needed, c], case, violation)
                )
                found = next(enough, None)
                needed += [c for c in present if c not in needed] if found is None else [found]
        return needed

    def _fails_with_only(self, kept: Sequence[str], case: Case, violation: Violation) -> bool:
        """Whether it fails so with plain text in the place of the other constants."""
        words = sorted({*self._constants, *kept}, key=len, reverse=True)
        pattern = re.compile("|".join(map(re.escape, words)) or "(?!)")

        def plain(value: Json, key: str = "") -> Json:
            if isinstance(value, dict):
                return {name: plain(item, name) for name, item in value.items()}
            if isinstance(value, list):
                return [plain(item, key) for item in value]
            if not isinstance(value, str) or _STRUCTURE.fullmatch(key):
                return value
            return pattern.sub(lambda m: m[0] if m[0] in kept else re.sub(r"\w", "x", m[0]), value)

        twin = replace(case, messages=plain(case.messages), block=plain(case.block))
        return twin == case or self.shows(twin, violation)

    def shows(self, case: Case, violation: Violation) -> bool:
        call = self._runner.repeat(case, fresh=False)
        return any(other.name == violation.name for other in violations_in(call))


def _is_no_news(entry: Entry, violation: Violation, all_of_its_call: list[Violation]) -> bool:
    """Or a seed could turn the gate red, by drawing a case that makes an old fault look new."""
    call, rule = violation.call, violation.requirement
    if not call.is_clear and may_be_misread_as(entry.cause[:2], violation.name):
        return True
    if rule == "stable-head":
        # A head that changes with each call changes with anything else too, if only by chance.
        is_anything = entry.cause.kind == "with-each-call"
        return entry.cause.requirement == rule and (
            is_anything or bool(call.case.conversation and call.case.clock)
        )
    # What is accepted for any block is no news for a blank one.
    if rule == "blank-passthrough" and any(
        name.endswith(f"/{violation.kind}") for name in entry.covers
    ):
        return True
    if violation.kind not in OF_A_HISTORY or rule not in _OF_THE_HISTORY:
        return False
    if any(
        other.requirement == rule and matches(other.name, entry.covers) for other in all_of_its_call
    ):
        return True
    units = transcript(call.history, call.contract.profile.name)
    is_simple = len({unit[1:] for unit in units if unit.sort != "blank"}) == len(units)
    rules = (rule, "history-intact") if call.is_blank else (rule,)
    return not is_simple and any(name.startswith(rules) for name in entry.covers)


def as_ranges(indexes: Iterable[int]) -> str:
    """[1, 2, 3, 7] is "1-3 7"."""
    runs = groupby(enumerate(sorted(indexes)), lambda pair: pair[1] - pair[0])
    ends = ([index for _, index in run] for _, run in runs)
    return " ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in ends)


def indexes_in(ranges: str) -> set[int]:
    ends = (run.split("-") for run in ranges.split() if run != ANY)
    return {index for run in ends for index in range(int(run[0]), int(run[-1]) + 1)}
