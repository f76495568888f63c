"""What a rule says when it is broken, and the table of all the ways in which one can be."""

from dataclasses import dataclass
from typing import NamedTuple

from onehead.auditing.parts import Part
from onehead.core.model import Severity


class Fault(NamedTuple):
    requirement: str
    severity: Severity
    message: str
    advice: str = ""
    """Left empty where the requirement's own reason and fix say it."""


@dataclass(frozen=True)
class Violation:
    kind: str
    """A key of FAULTS. Baselines store it."""
    old: Part | None = None
    """The part of the parent that shows it."""
    new: Part | None = None
    likely: str = ""
    doubtful: bool = False
    """Only a warning, unless another pair shows the same."""
    around: int = 0
    """The character to show, where there is no second text to compare with."""

    @property
    def fault(self) -> Fault:
        return FAULTS[self.kind]


_WHOLE_CACHE = "The provider reads the whole conversation again each time the head changes. "
_SEND_AS_SENT = "Store each message exactly as it was sent, and send that again."
_TOOLS_FIRST = "Tools come first in the cached prefix, so the whole cache is lost. "

FAULTS = {
    "head-twice": Fault("one-head", "fail", "the instructions are sent twice"),
    "head-in-history": Fault(
        "one-head",
        "fail",
        "the instructions are sent again, later in the history",
        "The copies pile up, and the model is paid to read each. Add the head to a copy of the "
        "history just before the call, and do not store it with the messages.",
    ),
    "head-in-chain": Fault(
        "one-head",
        "fail",
        "the instructions are added again to the server's copy of the conversation",
        "The server keeps every item of the input. Send the head in the `instructions` field, "
        "which it does not keep, or as an item of the first request only.",
    ),
    "head-grows": Fault(
        "one-head",
        "fail",
        "the head has gained another copy of its own text",
        "Something adds the instructions to a head that has them already. Build the head anew "
        "from the block on every call, and never from the last head.",
    ),
    "block-twice": Fault("one-head", "fail", "the --block text is sent more than once"),
    "block-missing": Fault(
        "one-head",
        "fail",
        "the --block text is not sent",
        "Either the agent does not send these instructions, or it sends them altered. --block "
        "must match letter for letter, so a short piece of one line works best.",
    ),
    "tail-dropped": Fault("no-append", "fail", "text that ended a request is gone from the next"),
    "clock-in-head": Fault(
        "stable-head",
        "fail",
        "a clock in the head changes",
        _WHOLE_CACHE + "Write the time into the user's message, once, when it arrives.",
    ),
    "id-in-head": Fault(
        "stable-head",
        "fail",
        "an id in the head changes",
        _WHOLE_CACHE + "Put the id into the request's metadata, or the message it belongs to.",
    ),
    "counter-in-head": Fault(
        "stable-head",
        "fail",
        "a number in the head changes",
        _WHOLE_CACHE + "Write the number into the newest message, once, and leave it there.",
    ),
    "head-edited": Fault(
        "stable-head",
        "warn",
        "the head changes",
        "That is sound for a hand-off or an edit, and costs one reading of the conversation. "
        "If it is neither, move what changes into the newest message.",
    ),
    "head-keeps-changing": Fault(
        "stable-head",
        "fail",
        "the head changes again, under the same tools",
        _WHOLE_CACHE + "Keep state, memories and retrieved text out of it: write them into the "
        "newest message and leave them there. Join fixed parts in a fixed order.",
    ),
    "blank-head": Fault("blank-passthrough", "fail", "a blank text is sent in the head"),
    "rewritten": Fault(
        "history-intact",
        "fail",
        "something that was already sent is rewritten",
        "The cache is lost from there on, and the model sees a past that never was. "
        + _SEND_AS_SENT,
    ),
    "arguments-respelled": Fault(
        "history-intact",
        "fail",
        "the arguments of a call that was already sent are written another way",
        "The provider caches their text, so the cache is lost from there on. Keep the arguments "
        "as the model wrote them, in storage that keeps the order of keys.",
    ),
    "moved": Fault(
        "history-intact",
        "fail",
        "something that was already sent has moved",
        "The cache is lost from its old place on. Leave a reminder where it was put, and add a "
        "new one if it must be said again. Send results in the order in which they first went.",
    ),
    "inserted": Fault("history-intact", "fail", "something is put between messages already sent"),
    "text-removed": Fault(
        "history-intact",
        "fail",
        "a text that was already sent is gone, and the reply to it stays",
        f"The model now seems to answer words that nobody said. {_SEND_AS_SENT}",
    ),
    "result-without-call": Fault(
        "history-intact",
        "fail",
        "a tool result is sent without its call",
        "Providers refuse this. Trim at the start of a turn, so that a call and its results go "
        "or stay together.",
    ),
    "history-forgotten": Fault(
        "history-intact",
        "fail",
        "a new turn is sent without the last one or without its answer, and with no summary",
        "The agent cannot know what it has just said. Store each turn, the reply included, and "
        "pass the stored history to the next call.",
    ),
    "history-retold": Fault(
        "history-intact",
        "warn",
        "earlier turns are retold inside a new text",
        "A text that is built anew for each turn is not cached. Send the turns as messages.",
    ),
    "window-slides": Fault(
        "history-intact",
        "warn",
        "the window slides: old messages are dropped on turn after turn",
        "The history then never starts the same way twice, and is never cached. Drop a large "
        "part rarely, or summarise it, and let the history grow in between.",
    ),
    "steps-dropped": Fault(
        "history-intact",
        "warn",
        "steps are dropped from the middle of the history",
        "The cache is lost from there on. Do it rarely, and store the result.",
    ),
    "output-pruned": Fault(
        "history-intact",
        "warn",
        "old tool output is pruned",
        "The cache is lost from there on. Prune many results at once, rarely.",
    ),
    "reasoning-dropped": Fault(
        "history-intact",
        "warn",
        "old reasoning is dropped",
        "The cache is lost from there on, unless the provider discards that reasoning itself. "
        "Send it back as it came, if the model allows that.",
    ),
    "head-lost": Fault("head-survives", "fail", "the instructions are gone"),
    "head-displaced": Fault("head-survives", "fail", "the instructions no longer come first"),
    "head-replaced": Fault(
        "head-survives", "fail", "the head is replaced in the step that compacts the history"
    ),
    "clock-rewritten": Fault("clock-once", "fail", "a time in a sent message is written again"),
    "date-in-head": Fault(
        "clock-once",
        "warn",
        "the head tells the date or the time",
        "It did not change in this log, but it will, and the whole cache goes with it. Write it "
        "into the user's message, once, when that arrives.",
    ),
    "tools-reordered": Fault("stable-tools", "fail", "the same tools come in another order"),
    "schema-reordered": Fault(
        "stable-tools",
        "fail",
        "the keys of a tool's schema come in another order",
        _TOOLS_FIRST + "Build each schema once, and not from a set or an unordered map.",
    ),
    "tools-changed": Fault(
        "stable-tools",
        "warn",
        "the set of tools changes",
        _TOOLS_FIRST + "That is the price of a hand-off. To switch a tool off, use tool_choice.",
    ),
    "tool-edited": Fault(
        "stable-tools",
        "warn",
        "the definition of a tool changes",
        _TOOLS_FIRST + "Keep state out of descriptions and schemas.",
    ),
}
