"""A fault waits behind "/reset", a pattern or 128_000, and the target's source says so."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import cycle, islice, pairwise

from onehead.checking.case import BLOCK_TOKEN, ORDINARY_BLOCK, PLAIN_BLOCK, PLAIN_TEXT, Case
from onehead.checking.cases import conversations
from onehead.checking.cases.conversations import chat, everywhere, filled, filler, in_every_field
from onehead.checking.profiles import Profile
from onehead.checking.values import encoded
from onehead.core.model import Json

_EVERYWHERE_ALREADY = ("role", "content", "type", "text", "timestamp", "")
_TOOL_NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)
_MOST_MESSAGES, _MOST_STEPS, _MOST_CHARACTERS = 16_000, 500, 2_000_000
_MOST_BYTES = 12_000_000
"""For all the cases that numbers give."""


class Constants:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._seen: set[Json] = set(_EVERYWHERE_ALREADY)
        self._bytes_left = _MOST_BYTES
        self.texts: list[str] = []
        self._signs = {b"/reset"}  # The fixed cases have this one.

    def are_in(self, case: Case) -> bool:
        sent = encoded([case.messages, case.block])
        return any(sign in sent for sign in self._signs)

    def look_out_for(self, source: dict[str, Json]) -> None:
        """A word that any history has counts only as the start of a text, or as all of it."""
        for text in filter(str.strip, [*source.get("strings", ()), *source.get("matches", ())]):
            whole = encoded(text)
            signs = (
                sign for sign in (whole[1:-1], whole[:-1], whole) if sign not in self._ordinary
            )
            self._signs.update(islice(signs, 1))

    @cached_property
    def _ordinary(self) -> bytes:
        profile = self._profile
        return encoded(
            [chat(profile, 9), conversations.shapes(profile), ORDINARY_BLOCK, PLAIN_BLOCK]
        )

    def new_cases(self, source: dict[str, Json]) -> list[Case]:
        """For the constants in the source that have not been tried yet."""
        self.look_out_for(source)
        numbers = self._new(source.get("numbers", ()))
        texts = self._new([*source.get("strings", ()), *source.get("matches", ())])
        texts += self._new(
            chr(n) for n in numbers if 0x80 <= n <= 0x10FFFF and not 0xD800 <= n < 0xE000
        )
        self.texts += texts
        cases = [case for text in texts for case in self._of_text(text)]
        cases += self._of_pairs(texts)
        cases += [case for number in sorted(numbers) for case in self._of_number(number)]
        return [case for case in cases if case.messages]

    def _new(self, values: Iterable[Json]) -> list[Json]:
        fresh = [value for value in dict.fromkeys(values) if value not in self._seen]
        self._seen.update(fresh)
        return fresh

    def _of_text(self, text: str) -> Iterator[Case]:
        profile = self._profile
        (question,) = plain = profile.plain_messages
        histories = [
            [profile.message("user", text)],
            [question, profile.message("assistant", text)],
            [question, *profile.tool_step(0, [text])],
            everywhere(profile, [f"x {text} y", json.dumps({text: text}), f"x {text}"]),
            everywhere(profile, [f"{text} x"]),
        ]
        if _TOOL_NAME.fullmatch(text):
            histories.append([question, *profile.tool_step(0, [PLAIN_TEXT], name=text)])
            histories.append([question, *self._step_of(text)])
            histories += profile.named(text)
        yield from (Case(profile.history([turn]), ORDINARY_BLOCK) for turn in histories)
        yield from (Case(plain, block) for block in (text, f"{text} x\ny {text} z\n{text}"))

    def _step_of(self, tool: str) -> Json:
        """The tool is called with the constants near its name, as arguments and in its output."""
        at = self.texts.index(tool)
        near = self.texts[max(0, at - 3) : at + 6]
        values = cycle(near)

        def arguments() -> Json:
            return dict.fromkeys(near, next(values))

        step = self._profile.tool_step(0, [" ".join(self.texts[:30])] * len(near), name=tool)
        return filled(step, lambda: PLAIN_TEXT, arguments)

    def _of_pairs(self, texts: list[str]) -> Iterator[Case]:
        """Neighbours in the source may open and close something, or be wanted together."""
        pairs = [f"{first} x {second} y" for first, second in pairwise(texts)]
        if texts:
            yield Case(in_every_field(self._profile, " ".join(texts)[:400]), ORDINARY_BLOCK)
        for start in range(0, len(pairs), 5):
            some = pairs[start : start + 5]
            yield Case(everywhere(self._profile, some), ORDINARY_BLOCK)
            yield Case(self._profile.plain_messages, "\n".join(some))

    def _of_number(self, number: int) -> Iterator[Case]:
        """As a count of messages or steps, and as a size. Durations are in times.py."""
        profile = self._profile
        plain = profile.plain_messages
        if number < 4:
            return
        if 64 < number <= _MOST_MESSAGES and self._affords(200 * number):
            as_exchanges = (2 * number - 1, 2 * number + 1) if number < 2_000 else ()
            for length in (number, number + 1, *as_exchanges):
                yield Case(chat(profile, length), ORDINARY_BLOCK)
        if number <= _MOST_STEPS and self._affords(900 * number):
            loops = conversations.both_parities(profile, conversations.loop(profile, number + 1))
            parallel = profile.history(conversations.loop(profile, 1, number + 1))
            yield from (Case(messages, ORDINARY_BLOCK) for messages in (*loops, parallel))
        if number <= _MOST_CHARACTERS and self._affords(5 * number):
            yield Case(everywhere(profile, [filler(number + 1)]), ORDINARY_BLOCK)
            yield Case(plain, BLOCK_TOKEN + filler(number))

    def _affords(self, size: int) -> bool:
        if size <= self._bytes_left:
            self._bytes_left -= size
            return True
        return False
