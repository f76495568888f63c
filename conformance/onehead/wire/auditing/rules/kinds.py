"""The table of all the ways in which requests can break a rule. Baselines store its keys."""

from typing import Literal, NamedTuple

from onehead.core.model import Severity
from onehead.wire.auditing.parts import Part

Shape = Literal["change", "move", "copy", "state"]
"""One part became another, changed its place, is a second copy, or is wrong by itself."""


class ViolationKind(NamedTuple):
    requirement: str
    severity: Severity
    message: str
    advice: str = ""
    """Left empty where the requirement's own reason and fix say it."""
    shape: Shape = "change"


_WHOLE_CACHE = "The provider reads the whole conversation again each time the head changes. "
_SEND_AS_SENT = "Store each message exactly as it was sent, and send that again."
_TOOLS_FIRST = "Tools come first in the cached prefix, so the whole cache is lost. "

KINDS = {
    "head-twice": ViolationKind(
        "one-head", "fail", "the instructions are sent twice", shape="copy"
    ),
    "head-in-history": ViolationKind(
        "one-head",
        "fail",
        "the instructions are sent again, later in the history",
        "The copies pile up, and the model is paid to read each. Add the head to a copy of the "
        "history just before the call, and do not store it with the messages.",
        shape="copy",
    ),
    "head-in-chain": ViolationKind(
        "one-head",
        "fail",
        "the instructions are added again to the server's copy of the conversation",
        "The server keeps every item of the input. Send the head in the `instructions` field, "
        "which it does not keep, or as an item of the first request only.",
        shape="copy",
    ),
    "head-grows": ViolationKind(
        "one-head",
        "fail",
        "the head has gained another copy of its own text",
        "Something adds the instructions to a head that has them already. Build the head anew "
        "from the block on every call, and never from the last head.",
    ),
    "head-doubled": ViolationKind(
        "one-head",
        "fail",
        "the head holds the same instructions twice",
        "Two layers each add the instructions, or a merge adds the old text to itself. Build the "
        "head in one place, from the block alone.",
        shape="state",
    ),
    "block-twice": ViolationKind(
        "one-head", "fail", "the --block text is sent more than once", shape="copy"
    ),
    "block-missing": ViolationKind(
        "one-head",
        "fail",
        "the --block text is not sent",
        "Either the agent does not send these instructions, or it sends them altered. --block "
        "must match letter for letter, so a short piece of one line works best.",
        shape="state",
    ),
    "tail-dropped": ViolationKind(
        "no-append", "fail", "text that ended a request is not in its place in the next"
    ),
    "clock-in-head": ViolationKind(
        "stable-head",
        "fail",
        "a clock in the head changes",
        _WHOLE_CACHE + "Write the time into the user's message, once, when it arrives.",
    ),
    "id-in-head": ViolationKind(
        "stable-head",
        "fail",
        "an id in the head changes",
        _WHOLE_CACHE + "Put the id into the request's metadata, or the message it belongs to.",
    ),
    "counter-in-head": ViolationKind(
        "stable-head",
        "fail",
        "a number in the head changes",
        _WHOLE_CACHE + "Write the number into the newest message, once, and leave it there.",
    ),
    "head-edited": ViolationKind(
        "stable-head",
        "warn",
        "the head changes",
        "That is sound for a hand-off or an edit, and costs one reading of the conversation. "
        "If it is neither, move what changes into the newest message.",
    ),
    "head-keeps-changing": ViolationKind(
        "stable-head",
        "fail",
        "the head keeps changing",
        _WHOLE_CACHE + "Keep state, memories and retrieved text out of it: write them into the "
        "newest message and leave them there. Join fixed parts in a fixed order.",
    ),
    "blank-head": ViolationKind(
        "blank-passthrough", "fail", "a blank text is sent in the head", shape="state"
    ),
    "rewritten": ViolationKind(
        "history-intact",
        "fail",
        "something that was already sent is rewritten",
        "The cache is lost from there on, and the model sees a past that never was. "
        + _SEND_AS_SENT,
    ),
    "arguments-respelled": ViolationKind(
        "history-intact",
        "fail",
        "the arguments of a call that was already sent are written another way",
        "The provider caches their text, so the cache is lost from there on. Keep the arguments "
        "as the model wrote them, in storage that keeps the order of keys.",
    ),
    "moved": ViolationKind(
        "history-intact",
        "fail",
        "something that was already sent has moved",
        "The cache is lost from its old place on. Leave a reminder where it was put, and add a "
        "new one if it must be said again. Send results in the order in which they first went.",
        shape="move",
    ),
    "inserted": ViolationKind(
        "history-intact", "fail", "something is put between messages already sent"
    ),
    "text-removed": ViolationKind(
        "history-intact",
        "fail",
        "a text that was already sent is gone, and the reply to it stays",
        f"The model now seems to answer words that nobody said. {_SEND_AS_SENT}",
    ),
    "result-without-call": ViolationKind(
        "history-intact",
        "fail",
        "a tool result is sent without its call",
        "Providers refuse this. Trim at the start of a turn, so that a call and its results go "
        "or stay together.",
        shape="state",
    ),
    "call-without-result": ViolationKind(
        "history-intact",
        "warn",
        "a tool call is sent without its result",
        "Most providers refuse this request and every later one. Give each call a result, also "
        'when it is declined, cancelled or fails: "Not run" will do.',
        shape="state",
    ),
    "call-repeated": ViolationKind(
        "history-intact",
        "warn",
        "a call's id comes again before its result",
        "Providers refuse this, or give the result to the wrong call. Store each call once, also "
        "on a retry or a resume, and give each an id of its own.",
        shape="state",
    ),
    "history-resent": ViolationKind(
        "history-intact",
        "warn",
        "a chained request sends again what the server already holds",
        "The server adds it to its own copy, so the model reads each turn several times, and you "
        "pay for each. Send only what is new, or send it all and name no previous response.",
        shape="state",
    ),
    "too-many-markers": ViolationKind(
        "history-intact",
        "warn",
        "there are more cache markers than the provider allows",
        "The provider refuses the request. Markers pile up when they are written into the stored "
        "history: put them on a copy, just before the call.",
        shape="state",
    ),
    "user-changed": ViolationKind(
        "history-intact",
        "warn",
        "one user's conversation is carried on for another",
        "Unless they share a chat, the second user can be told what the first one said. Keep a "
        "history for each user, and not in an agent or client that all of them use.",
        shape="state",
    ),
    "history-forgotten": ViolationKind(
        "history-intact",
        "fail",
        "a new turn is sent without the last one or without its answer, and with no summary",
        "The agent cannot know what it has just said. Store each turn, the reply included, and "
        "pass the stored history to the next call.",
    ),
    "turn-doubled": ViolationKind(
        "history-intact",
        "fail",
        "the user's message is put into the history a second time",
        "The model is told that the user said it twice. Store the message before the first try, "
        "and let a retry send the same request again.",
        shape="copy",
    ),
    "history-retold": ViolationKind(
        "history-intact",
        "warn",
        "earlier turns are retold inside a new text",
        "A text that is built anew for each turn is not cached. Send the turns as messages.",
    ),
    "window-slides": ViolationKind(
        "history-intact",
        "warn",
        "the window slides: old messages are dropped on turn after turn",
        "The history then never starts the same way twice, and is never cached. Drop a large "
        "part rarely, or summarise it, and let the history grow in between.",
    ),
    "steps-dropped": ViolationKind(
        "history-intact",
        "warn",
        "steps are dropped from the middle of the history",
        "The cache is lost from there on. Do it rarely, and store the result.",
    ),
    "output-pruned": ViolationKind(
        "history-intact",
        "warn",
        "old tool output is pruned",
        "The cache is lost from there on. Prune many results at once, rarely.",
    ),
    "reasoning-dropped": ViolationKind(
        "history-intact",
        "warn",
        "old reasoning is dropped",
        "The cache is lost from there on, unless the provider discards that reasoning itself. "
        "Send it back as it came, if the model allows that.",
    ),
    "head-lost": ViolationKind("head-survives", "fail", "the instructions are gone"),
    "head-displaced": ViolationKind(
        "head-survives", "fail", "the instructions no longer come first", shape="move"
    ),
    "head-replaced": ViolationKind(
        "head-survives", "fail", "the head is replaced in the step that compacts the history"
    ),
    "clock-rewritten": ViolationKind(
        "clock-once", "fail", "a time in a sent message is written again"
    ),
    "date-in-head": ViolationKind(
        "clock-once",
        "warn",
        "the head tells the date or the time",
        "Each time that it moves on, the whole cache goes with it. Write it into the user's "
        "message, once, when that arrives.",
        shape="state",
    ),
    "tools-reordered": ViolationKind(
        "stable-tools", "fail", "the same tools come in another order"
    ),
    "schema-reordered": ViolationKind(
        "stable-tools",
        "fail",
        "the keys of a tool's schema come in another order",
        _TOOLS_FIRST + "Build each schema once, and not from a set or an unordered map.",
    ),
    "tools-changed": ViolationKind(
        "stable-tools",
        "warn",
        "the set of tools changes",
        _TOOLS_FIRST + "That is the price of a hand-off. To switch a tool off, use tool_choice.",
    ),
    "tool-edited": ViolationKind(
        "stable-tools",
        "warn",
        "the definition of a tool changes",
        _TOOLS_FIRST + "Keep state out of descriptions and schemas.",
    ),
}


class RequestViolation(NamedTuple):
    """What a rule says when it is broken."""

    kind: str
    """A key of KINDS."""
    old: Part | None = None
    """The part of the parent that shows it."""
    new: Part | None = None
    likely: str = ""
    doubtful: bool = False
    """Only a warning, unless another pair shows the same."""
    around: int = 0
    """The character to show, where there is no second text to compare with."""
    note: str = ""
    """What was seen, where no text shows it."""

    @property
    def rule(self) -> ViolationKind:
        return KINDS[self.kind]
