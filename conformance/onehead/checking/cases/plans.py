"""Plans for a case, in terms of no profile, and edits of them that use the target's words."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, product
from typing import Any

from onehead.checking.case import ORDINARY_BLOCK, PLAIN_TEXT
from onehead.checking.cases.conversations import filled, filler, shapes
from onehead.checking.profiles import Profile
from onehead.core.model import Json

_MOST_TURNS, _MOST_KEYS, _LONGEST_TEXT = 130, 30, 50_000
_TOOL_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)


@dataclass(frozen=True)
class PlannedTurn:
    """A message, a tool step, or one of the profile's shapes."""

    role: str
    text: str = PLAIN_TEXT
    name: str = "read"
    arguments: Json = None
    failed: bool = False
    calls: int = 1
    shape: int | None = None

    def written(self, profile: Profile, number: int) -> list[Json]:
        arguments = self.arguments or {}
        if self.shape is not None:
            return list(filled(shapes(profile)[self.shape], lambda: self.text, lambda: arguments))
        if self.role != "tool":
            return [profile.message(self.role, self.text)]
        return profile.tool_step(
            number, [self.text] * self.calls, self.failed, self.name, arguments
        )


USER, ASSISTANT, TOOL = PlannedTurn("user"), PlannedTurn("assistant"), PlannedTurn("tool")
Plan = list[PlannedTurn]
"""Its first turn is the block."""
BLOCK = PlannedTurn("block", ORDINARY_BLOCK)
FIRST_PLANS = [[BLOCK, USER, ASSISTANT, USER], [BLOCK, USER, TOOL]]


class Editor:
    """Words that are neighbours in the source tend to belong together: a tool, keys and a value."""

    def __init__(self, profile: Profile, source: dict[str, Json], *, is_focused: bool) -> None:
        self._shapes = range(len(shapes(profile)))
        usual = json.dumps([USER.written(profile, 0), TOOL.written(profile, 0)])
        words = list(dict.fromkeys([*source["words"], *source["strings"], *source["matches"]]))
        if is_focused and len(words) > _MOST_KEYS:
            words = [word for word in words if word in source["near"] + source["matches"]]
        self._words = [word for word in words if f'"{word}"' not in usual] or [PLAIN_TEXT]
        self._any_words = self._words * 3 + words
        self._numbers = [*source["numbers"], 2]
        self._choices: Iterator[int] = iter(())

    def edited(self, kept: list[Plan], choices: bytes) -> Plan:
        self._choices = cycle(choices)
        plans = [*FIRST_PLANS, *kept]
        mostly_the_newest = self._pick([kept[-1:], kept[-3:], kept, plans])
        plan = list(self._pick(mostly_the_newest or plans))
        usual = [self._change, self._change, self._vary, self._add, self._repeat]
        for _ in range(self._pick([1, 1, 2])):
            self._pick([*usual, *usual, self._spell])(plan)
        return plan[:_MOST_TURNS]

    def _pick(self, options: Sequence[Any]) -> Any:
        return options[next(self._choices) % len(options)]

    def _place(self, plan: Plan) -> int:
        """Mostly a turn that has been edited before."""
        anywhere = range(1, len(plan))
        edited = [at for at in anywhere if plan[at] not in (USER, ASSISTANT)] or anywhere
        mostly_edited = self._pick([edited, edited, anywhere])
        return int(self._pick(mostly_edited))

    def _change(self, plan: Plan) -> None:
        """The block, a turn, or every turn of one role."""
        at = self._place(plan) if self._pick(range(10)) else 0
        edit, is_for_all = self._edit(plan[at].role), self._pick([True, False])
        for other, turn in enumerate(plan):
            if other == at or (is_for_all and turn.role == plan[at].role):
                plan[other] = edit(turn)

    def _vary(self, plan: Plan) -> None:
        """Several edits of one turn are tried in one call."""
        turn = plan[self._place(plan)]
        kind, phrase = self._pick(range(5)) if turn.role == "tool" else 0, self._phrase()
        if kind < 1:
            plan += [self._edit(turn.role)(turn) for _ in range(4)]
        elif kind < 2:
            plan += [replace(turn, text=json.dumps(one)) for one in self._objects(phrase)]
        elif kind < 4:
            plan += [replace(turn, arguments=one) for one in self._objects(phrase)]
        else:
            old, keys = turn.arguments or {}, [*phrase[:2], self._pick(self._any_words)]
            pairs = product(keys, self._values(phrase))
            plan += [replace(turn, arguments=old | {key: value}) for key, value in pairs]

    def _add(self, plan: Plan) -> None:
        shape = PlannedTurn("shape", shape=self._pick(self._shapes))
        turn = self._pick([USER, ASSISTANT, TOOL, plan[self._place(plan)]] * 2 + [shape])
        at = self._pick([len(plan), self._pick(range(1, len(plan) + 1))])
        plan.insert(at, self._edit(turn.role)(turn) if self._pick(range(4)) else turn)

    def _spell(self, plan: Plan) -> None:
        """A phrase, with each word as the next tool, or as what the next speaker says."""
        phrase, speakers = self._phrase(), self._pick([(USER, ASSISTANT), (ASSISTANT, USER)])
        if self._pick([True, False]):
            plan += [replace(TOOL, name=word) for word in filter(_TOOL_NAME.fullmatch, phrase)]
        else:
            turns = zip(cycle(speakers), self._pick([phrase, phrase[::-1]]))
            plan += [replace(turn, text=word) for turn, word in turns]

    def _repeat(self, plan: Plan) -> None:
        """A turn, or a plain exchange after the last one."""
        at, count = self._place(plan), self._number(_MOST_TURNS // 2)
        if self._pick(range(3)):
            plan[at : self._pick([at + 1, len(plan)])] = [plan[at]] * max(1, count)
        else:
            plan += [ASSISTANT, USER] * count

    def _edit(self, role: str) -> Callable[[PlannedTurn], PlannedTurn]:
        phrase = self._phrase()
        fields: dict[str, Any] = {}
        if role == "tool" and self._pick([True, False]) and _TOOL_NAME.fullmatch(phrase[0]):
            fields["name"], phrase = phrase[0], phrase[1:] or phrase
        kind = self._pick(range(9)) if role == "tool" else 0
        if kind < 4:
            form = self._text(phrase)
            return lambda turn: replace(turn, text=turn.text.join(form), **fields)
        if kind < 8:
            fields["arguments"] = self._pick(self._objects(phrase))
        else:
            fields |= {"failed": self._pick([True, False]), "calls": self._pick([1, 2, 3])}
        return lambda turn: replace(turn, **fields)

    def _text(self, phrase: list[str]) -> list[str]:
        """A new text, or what goes before and after the old one."""
        kind, word = self._pick(range(9)), self._pick([phrase[0], self._pick(self._any_words)])
        if kind < 2:
            return [json.dumps(self._pick(self._objects(phrase)))]
        if kind < 3:
            return ["", filler(self._number(_LONGEST_TEXT))]
        return list(
            self._pick([[word], [word], [" ".join(phrase)], ["", f" {word}"], [f"{word} ", ""]])
        )

    def _objects(self, phrase: list[str]) -> list[Json]:
        """Each word is a key at each depth, so that every path through them leads to the value."""
        keys, values = phrase[:4], self._values(phrase)
        flat = [dict.fromkeys(keys, value) for value in values]
        wide = [dict.fromkeys(self._any_words[-_MOST_KEYS:], value) for value in values]
        twice = [dict.fromkeys(keys, value) for value in flat[1:]]
        listed = [{key: [value] for key in keys} for value in flat[1:]]
        deeper = [dict.fromkeys(keys, self._pick([value, [value]])) for value in twice]
        return list(self._pick([flat + wide, flat + twice, twice + listed, listed + deeper]))

    def _values(self, phrase: list[str]) -> list[Json]:
        word, long = self._pick(self._any_words), filler(self._number(_LONGEST_TEXT // 10) + 1)
        return [long, True, self._pick([False, [word], word]), self._number(2**40), *phrase[-2:]]

    def _phrase(self) -> list[str]:
        start = self._pick(range(len(self._words)))
        return self._words[start : start + self._pick([1, 2, 3, 4, 4, 5])]

    def _number(self, most: int) -> int:
        return int(self._pick([n for n in self._numbers if n <= most]) + self._pick([0, 1]))
