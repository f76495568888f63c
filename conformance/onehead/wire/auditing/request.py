"""A model request in the form that all dialects share."""

from dataclasses import dataclass

from onehead.wire.auditing.exchange import Loss, Usage
from onehead.wire.auditing.parts import Part, Parts


@dataclass(slots=True, eq=False)
class Request:
    number: int
    """Its place in the order of sending, from 1."""
    file: str
    line: int | None
    turn: int | None
    rejected: bool
    """The provider answered with an error, so no reply can follow from it."""
    summarised: bool
    """A probe's fake model took it for a side call."""
    cache: tuple[str, ...]
    """Its provider and model. Requests that differ here share no cache."""
    fields: tuple[str, str]
    """What its dialect calls the instructions and the messages."""
    tools: Parts
    messages: tuple[Parts, ...]
    """The head and the history as they were grouped: first the top-level instructions."""
    answered_with_nothing: bool = False
    """A probe's fake model gave it an empty reply."""
    time: float | None = None
    usage: Usage | None = None
    lost: frozenset[Loss] = frozenset()
    session: str = ""
    user: str = ""
    markers: int = 0
    most_markers: int | None = None
    """How many cache markers its provider accepts."""
    head: Parts = ()
    history: Parts = ()
    stem: Parts = ()
    """The history without a prefill, which the reply will replace."""
    size: int = 0
    chained: bool = False
    """It names the reply that it continues."""
    held: int = 0
    """How many of the messages the server holds, so that they were not in the body."""
    step_length: int = 0
    """Along a chain, how many parts it adds: the reply that it follows, and its own."""
    left_out: int = 0
    """The characters of a long chain that `size` counts, and that `history` no longer holds."""
    follows: "Request | None" = None
    """The request that it names as the one before it."""
    history_hidden: bool = False
    """The server holds history that the log lacks."""
    head_hidden: bool = False
    """The server holds instructions or tools that the log lacks."""

    @property
    def parts(self) -> Parts:
        return self.head + self.history

    @property
    def setup(self) -> tuple[Parts, Parts]:
        return self.head, self.tools

    @property
    def unanswered(self) -> bool:
        return self.rejected or self.answered_with_nothing

    @property
    def shows_its_tools(self) -> bool:
        return not self.head_hidden and "tools" not in self.lost

    @property
    def step_start(self) -> int:
        """Where in the history of a chain its own step starts. 0 if it is in no known chain."""
        return max(0, len(self.history) - self.step_length) if self.follows else 0

    @property
    def blocks(self) -> int:
        """Copies of the `--block` text. A tool that reads it from a file adds none."""
        holders = [part for part in self.parts if part.blocks]
        return sum(p.blocks for p in holders if p.is_prompt) or sum(p.blocks for p in holders)

    def place(self, index: int) -> str:
        """Where in the body a part is, by its index in `parts`."""
        for number, message in enumerate(self.messages):
            index -= sum(part not in self.tools for part in message)
            if index >= 0:
                continue
            if number == 0:
                return self.fields[0]
            if number <= self.held:
                return "the server's copy of the conversation"
            return f"{self.fields[1]}[{number - 1 - self.held}]"
        return f"the end of {self.fields[1]}"

    def place_of(self, part: Part, *, last: bool = False) -> str:
        if part.kind == "tool":
            return f"tool {part.name}"
        parts = self.parts
        return self.place(len(parts) - 1 - parts[::-1].index(part) if last else parts.index(part))


def without_prefill(history: Parts) -> Parts:
    start, end = last_reply(history)
    return history[:start] if end == len(history) else history


def last_reply(history: Parts) -> tuple[int, int]:
    """Where the last run of the model's parts starts and ends; (0, 0) if there is none."""
    end = len(history)
    while end and history[end - 1].role != "assistant":
        end -= 1
    start = end
    while start and history[start - 1].role == "assistant":
        start -= 1
    return start, end
