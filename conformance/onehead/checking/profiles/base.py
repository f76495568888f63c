"""What a profile has to say: where the head goes, and what its conversations look like."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles.joining import Joiner, markers_are_allowed
from onehead.checking.refusals import is_refused
from onehead.checking.values import role_of, text_of
from onehead.core.model import Json, Severity, dig
from onehead_reference import is_blank

IMAGE_DATA = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgYGAAAAAEAAH2FzhVAAAAAElFTkSuQmCC"
)
"""A whole PNG file, of one pixel."""
# A target may read any file that a text names, so ours have names that nobody's files have.
ARGUMENTS = {"path": "kiwi9.txt", "all": True}
ARGUMENTS_TEXT = '{"path":  "kiwi9.txt", "all":true}'


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Json
    output: str
    failed: bool = False

    @property
    def said_output(self) -> str:
        """For a format that has no field to say that a tool failed."""
        return "Error: " * self.failed + self.output

    @property
    def arguments_text(self) -> str:
        return ARGUMENTS_TEXT if self.arguments is ARGUMENTS else json.dumps(self.arguments)


class Profile(ABC):
    """The defaults are those of the providers' profiles."""

    name: str
    results = "a list"
    """The forms that a result may take, in words."""
    same_list_severity: Severity = "warn"
    disputed_blanks = "\ufeff\x1c\x1d\x1e\x1f\x85"
    """Code points that may be taken for blank or for text."""
    leading_roles: tuple[str, ...] = ()
    """Roles of a first message whose fate is the function's own policy."""
    has_cache_markers = True
    call_prefix = "call"

    def blankness(self, block: str | None) -> bool | None:
        """Whether the block is blank, or None if it may go either way."""
        if block and any(point in block for point in self.disputed_blanks):
            rest = block.translate(dict.fromkeys(map(ord, self.disputed_blanks)))
            return None if is_blank(rest) else False
        return is_blank(block)

    def read(self, result: Json) -> list[Json] | None:
        """A result as one list, or None if it has none of the profile's forms.

        A top-level field that holds instructions comes first, made by `top_level`.
        """
        return result if isinstance(result, list) else None

    def only_head(self, block: str) -> Json | None:
        """The head for the block, in a profile that allows just one."""
        return None

    def is_valid(self, messages: list[Json]) -> bool:
        """Whether the provider would take the whole history."""
        return (
            bool(messages)
            and self.takes(messages)
            and self.may_follow(None, messages[0])
            and markers_are_allowed(messages)
        )

    def history(self, turns: Iterable[list[Json]]) -> list[Json]:
        """One valid history, or an empty one. More turns only ever add to its end."""
        return History(self, turns).messages

    def placed(self, turn: list[Json], index: int) -> list[Json]:
        """The turn as it stands in a history, from that index on."""
        return turn

    def takes(self, turn: list[Json]) -> bool:
        """Whether these messages, one or more, may end a history after a user's message."""
        if not self.is_well_formed(turn):
            return False
        is_a_bare_text = len(turn) == 1 and turn[0] == self.message(
            role_of(turn[0]), text_of(turn[0])
        )
        return is_a_bare_text or not is_refused([*self.plain_messages, *turn], self.name)

    @abstractmethod
    def is_well_formed(self, turn: list[Json]) -> bool:
        """Whether they have forms that the profile knows. `refusals` has the provider's rules."""

    def may_follow(self, last: Json | None, message: Json) -> bool:
        """Whether a message that the profile takes may come next, or first if `last` is None."""
        return True

    @abstractmethod
    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        """What is wrong with a head that holds the block, by the key that is wrong."""

    def message(self, role: str, content: Json) -> Json:
        """A user, assistant or system message."""
        return {"role": role, "content": content}

    def tool_step(
        self,
        number: int,
        outputs: Sequence[str],
        failed: bool = False,
        name: str = "read",
        arguments: Json = ARGUMENTS,
        text: str = "",
    ) -> list[Json]:
        """A reply that says the text and calls the tool once for each output, and the results."""
        ids = (f"{self.call_prefix}_{number}_{n}" for n in count())
        calls = [ToolCall(next(ids), name, arguments, output, failed) for output in outputs]
        return self.written(calls, text)

    @abstractmethod
    def written(self, calls: list[ToolCall], text: str) -> list[Json]:
        """A tool step as this profile's messages."""

    def summary(self, text: str) -> Json:
        """What stands for the history after a compaction."""
        return self.message("user", f"Summary of the conversation so far:\n{text}")

    @abstractmethod
    def shapes(self) -> Iterator[list[Json]]:
        """Turns that hold the roles, parts and fields of the format.

        Strategies put any text in the place of PLAIN_TEXT, any JSON object in the place of
        ARGUMENTS, and the text of one in the place of ARGUMENTS_TEXT.
        """

    def incomplete(self) -> list[list[Json]]:
        """Histories that the SDK takes and the provider does not. Code mends them, on a copy."""
        return []

    def text_parts(self, texts: Sequence[str]) -> Json:
        """The content of a message that is made of parts."""
        return [{"type": "text", "text": text} for text in texts]

    def named(self, word: str) -> list[list[Json]]:
        """Histories with a word of the target's as a field and as a name, valid or not."""
        (user,), assistant = self.plain_messages, self.message("assistant", PLAIN_TEXT)
        fields: dict[str, Json] = {"name": word, "metadata": {word: True, "type": word}}
        # A key of the profile's own would get a value of the wrong type.
        if f'"{word}":' not in self._shapes_text and not word.endswith(("url", "uri")):
            fields[word] = True
        return [[user | fields, assistant | fields, user]]

    def spells(self, word: str) -> bool:
        """Whether the word is a key or a value in this format's messages."""
        return f'"{word}"' in self._shapes_text

    @cached_property
    def _shapes_text(self) -> str:
        return json.dumps([*self.shapes(), self.tool_step(0, [PLAIN_TEXT])])

    @cached_property
    def plain_messages(self) -> list[Json]:
        return [self.message("user", PLAIN_TEXT)]


class History:
    """Grows by turns. A turn is a message, a tool step or a shape."""

    def __init__(self, profile: Profile, turns: Iterable[list[Json]]) -> None:
        self._profile, self._joiner = profile, Joiner(profile.has_cache_markers)
        self.turns: list[list[Json]] = []
        self.messages: list[Json] = []
        for turn in turns:
            self.add(turn)

    def add(self, turn: list[Json]) -> None:
        """Leaves out one that the provider never takes. One that needs a user's message gets it."""
        profile, messages = self._profile, self.messages
        if turn and profile.takes(turn):
            self.turns.append(turn)
            if not profile.may_follow(messages[-1] if messages else None, turn[0]):
                messages += profile.plain_messages
            messages += profile.placed(self._joiner.fitted(turn), len(messages))


def has_a_made_up_field(history: list[Json]) -> bool:
    """Whether `Profile.named` made it, with the word as a field."""
    word = dig(history[0], "metadata", "type") if history else None
    return isinstance(word, str) and history[0].get(word) is True


def top_level(field: str, value: Json) -> list[Json]:
    """A request's field as a message whose role is `(field)`, or as none if it is empty."""
    return [] if value in (None, "", [], {}) else [{"role": f"({field})", "content": value}]


def is_pair(result: Json) -> bool:
    """Whether a result is `(system, messages)`. In JSON a tuple is a list."""
    return isinstance(result, list) and len(result) == 2 and isinstance(result[1], list)
