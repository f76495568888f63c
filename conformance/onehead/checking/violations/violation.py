"""One broken rule in one call, and the words for it."""

from typing import TYPE_CHECKING

from onehead.checking.properties import judge
from onehead.checking.reading.allowances import allowance_for
from onehead.checking.reading.call import Call
from onehead.checking.reading.kinds import OF_A_HISTORY, WORDS
from onehead.core.secrets import Secrets
from onehead.core.text import show
from onehead_reference import is_blank

if TYPE_CHECKING:
    from onehead.core.model import Severity

_NO_CONTEXT = (
    "The agent gets no context for this call. Some hosts carry on without the instructions, and "
    "say nothing. Give a result for every block and every valid conversation."
)
_ADVICE = {
    **dict.fromkeys(("raised", "hung", "crashed", "not-a-list"), _NO_CONTEXT),
    "refused": "The function means this error. If your code never gets such input, say so: return "
    "false for it from `accepts`, or leave out large cases with --max-size BYTES.",
    "lead-lost": "The model never reads that message. Keep it, or merge all of its text into the "
    "head. Its content may be a string or a list of text parts.",
    "call-parted": "Providers refuse a call without its result, and a result without its call. "
    "Cut between turns, not within a tool step, and give a result its call's id and name.",
    "miswritten": "The provider refuses the request. The model's role is model for Gemini, and "
    "assistant elsewhere. Arguments are a JSON text for openai and responses, else an object.",
    "short-chat-cut": "No budget is that small. Five short messages must come back whole.",
    "edit-varies": "A text that changes from call to call loses the cache from that message on. "
    "Use a fixed one.",
    "refilled": "A request that is still under way gets another call's messages. Make a new list.",
}


class Violation(AssertionError):
    def __init__(self, requirement: str, kind: str, call: Call) -> None:
        super().__init__(kind)
        self.requirement, self.kind, self.call = requirement, kind, call

    def without(self, secrets: Secrets) -> "Violation":
        return Violation(self.requirement, self.kind, secrets.hidden_in(self.call))

    @property
    def name(self) -> tuple[str, str]:
        return self.requirement, self.kind

    @property
    def severity(self) -> "Severity":
        if self.requirement == "fresh-list":
            return self.call.contract.profile.same_list_severity
        return "warn" if self.kind == "lead-removed" else "fail"

    @property
    def message(self) -> str:
        call, words = self.call, WORDS[self.kind]
        if self.kind == "not-a-list":
            words = f"the function returned {show(call.answer.result)}, not {call.contract.results}"
        if self.requirement == "no-mutation":
            return f"the caller's own history was changed: {words}"
        if self.requirement == "verbatim-block":
            return f"the head does not hold the block as it was given: {words}"
        if self.requirement == "head-shape":
            faults = call.contract.shape_faults(call.front[0], call.block or "")
            return faults.get(self.kind) or next(iter(faults.values()), words)
        if self.requirement == "blank-passthrough":
            blank = {None: "a null", "": "an empty"}.get(call.case.block, "a whitespace")
            return f"{words} for {blank} block"
        return f"{words}, {show(call.today)}" if self.kind == "dated" else words

    @property
    def allowance(self) -> str | None:
        """The name that would permit this."""
        is_allowable = self.requirement != "no-mutation" and not (
            self.kind == "deferred" and self.call.contract.inline
        )
        return allowance_for(self.kind) if is_allowable else None

    @property
    def advice(self) -> str:
        """Where the rule's own reason and usual fix would not fit."""
        call, block = self.call, self.call.block
        if self.allowance:
            return (
                f"If the function is meant to do this, say so with --allow {self.allowance}. "
                "Any other change then still fails."
            )
        if self.kind in ("missing", "blank-head") and not call.contract.takes_block:
            return (
                "The model works without its instructions. If they come to the function as a "
                "system message, check it with --inline-block in the place of --no-block. If it "
                "has none, add --ignore one-head."
            )
        if self.kind == "missing" and block and not block.strip() and not is_blank(block):
            return "This block is not blank, though Python's strip() empties it. See is_blank."
        is_a_mutation = self.requirement == "no-mutation" and self.kind in OF_A_HISTORY
        return "" if is_a_mutation else _ADVICE.get(self.kind, "")


def violations_in(call: Call) -> list[Violation]:
    if call.answer.declined is not None:
        return []
    return [Violation(rule, kind, call) for rule, kinds in judge(call).items() for kind in kinds]
