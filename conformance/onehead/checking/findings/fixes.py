"""What to do about a violation, where its rule's own reason and usual fix would not fit."""

from onehead.checking.reading.kinds import OF_A_HISTORY
from onehead.checking.targets.base import FOR_MORE_TIME
from onehead.checking.violations.violation import Violation
from onehead_reference import is_blank

_NO_CONTEXT = (
    "The agent gets no context for this call. Some hosts carry on without the instructions, and "
    "say nothing. Give a result for every block and every valid conversation."
)
_FIXES = {
    **dict.fromkeys(("raised", "crashed", "not-a-list"), _NO_CONTEXT),
    "hung": f"{_NO_CONTEXT} {FOR_MORE_TIME}",
    "refused": "The function means this error. Handle that input, or return false for it "
    "from `accepts`. If it is too large, leave it out with --max-size BYTES.",
    "lead-lost": "The model never reads that message. Keep it, or merge all of its text into the "
    "head. Its content may be a string or a list of text parts.",
    "short-chat-cut": "No budget is that small. Five short messages must come back whole.",
    "edit-varies": "A text that changes from call to call loses the cache from that message on. "
    "Use a fixed one.",
    "refilled": "A request that is still under way gets another call's messages. Make a new list.",
    "error-unmarked": "The model takes the failure for the tool's answer. Carry the mark over.",
    "media-dropped": "The model answers without seeing it. Send it on.",
    "reasoning-dropped": "The model loses its own thoughts. Send them on, if it takes them.",
    "hoisted": "The model reads it out of its place. Leave it there, where the format allows that.",
    "call-changed": "The model reads a call that it did not make. Keep its tool and its arguments.",
}
_OF_A_CONVERTER = (
    "The model answers a conversation that did not happen. Write each text, call, result and part "
    "in the new format, for the same speaker and in the same order."
)
_NO_INSTRUCTIONS = (
    "The model works without its instructions. If they come to the function as a system message, "
    "check it with --inline-block in the place of --no-block. If it has none, add "
    "--ignore one-head."
)


def fix_for(violation: Violation) -> str:
    call, kind, block = violation.call, violation.kind, violation.call.block
    is_of_the_history = kind in OF_A_HISTORY and violation.requirement != "verbatim-block"
    if violation.rule:
        return violation.rule.fix
    if violation.requirement in ("no-mutation", "no-append") or kind.startswith("appended"):
        return ""
    if kind in ("missing", "blank-head") and not call.contract.takes_block:
        return _NO_INSTRUCTIONS
    if kind == "missing" and block and not block.strip() and not is_blank(block):
        return "This block is not blank, though Python's strip() empties it. See is_blank."
    if call.contract.returns and kind == "head-added":
        return "A blank block means that there are no instructions. Leave the field out then."
    return _FIXES.get(kind, _OF_A_CONVERTER if call.contract.returns and is_of_the_history else "")
