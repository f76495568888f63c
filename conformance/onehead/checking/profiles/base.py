"""What a profile has to say: where the head goes, and what its conversations look like."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

from onehead.checking.case import PLAIN_TEXT
from onehead.core.model import Json, Severity
from onehead_reference import is_blank

IMAGE_DATA = "iVBORw0KGgo="
ARGUMENTS = {"path": "x.txt", "all": True}
ARGUMENTS_TEXT = '{"path":  "x.txt", "all":true}'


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
        """Whether a function has to accept these messages. Every case stays within them."""
        return True

    @abstractmethod
    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        """What is wrong with a head that holds the block, by the key that is wrong."""

    @abstractmethod
    def message(self, role: str, content: Json) -> Json:
        """A user, assistant or system message."""

    @abstractmethod
    def tool_step(
        self, number: int, outputs: Sequence[str], failed: bool = False, name: str = "read"
    ) -> list[Json]:
        """A reply that calls the tool once for each output, and the results."""

    def summary(self, text: str) -> Json:
        """What stands for the history after a compaction."""
        return self.message("user", f"Summary of the conversation so far:\n{text}")

    @abstractmethod
    def shapes(self) -> Iterator[list[Json]]:
        """Every role, part and field, in short runs that may stand anywhere in a conversation.

        Strategies put any text in the place of PLAIN_TEXT, any JSON object in the place of
        ARGUMENTS, and the text of one in the place of ARGUMENTS_TEXT.
        """

    def text_parts(self, texts: Sequence[str]) -> Json:
        """The content of a system message that is made of parts."""
        return [{"type": "text", "text": text} for text in texts]

    def named(self, word: str) -> list[list[Json]]:
        """Histories with a word of the target's as a field and as a name, valid or not."""
        (user,), assistant = self.plain_messages, self.message("assistant", PLAIN_TEXT)
        fields: dict[str, Json] = {"name": word, "metadata": {word: True, "type": word}}
        # A key of the profile's own would get a value of the wrong type.
        if f'"{word}":' not in self._shapes_text and not word.endswith(("url", "uri")):
            fields[word] = True
        return [[user | fields, assistant | fields, user]]

    @cached_property
    def _shapes_text(self) -> str:
        return json.dumps([*self.shapes(), self.tool_step(0, [PLAIN_TEXT])])

    def in_order(self, messages: list[Json]) -> list[Json]:
        """The messages as a host would have stored them, one after the other."""
        return messages

    @cached_property
    def plain_messages(self) -> list[Json]:
        return [self.message("user", PLAIN_TEXT)]


def top_level(field: str, value: Json) -> list[Json]:
    """A request's field as a message whose role is `(field)`, or as none if it is empty."""
    return [] if value in (None, "", [], {}) else [{"role": f"({field})", "content": value}]


def is_pair(result: Json) -> bool:
    """Whether a result is `(system, messages)`. In JSON a tuple is a list."""
    return isinstance(result, list) and len(result) == 2 and isinstance(result[1], list)
