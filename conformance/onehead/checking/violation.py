"""What a property raises, and the words for the ways in which a call can go wrong."""

from onehead.checking.call import Call
from onehead.checking.profiles import PROFILES
from onehead.checking.values import Difference, first_difference, same, text_of
from onehead.core.model import Severity
from onehead.core.text import show
from onehead_reference import is_blank


class Violation(AssertionError):
    """A broken requirement in one call. Baselines store its kind, so a kind is never renamed."""

    requirement: str
    call: Call

    def __init__(
        self,
        kind: str,
        message: str,
        difference: Difference | None = None,
        *,
        severity: Severity = "fail",
        advice: str = "",
        keys: frozenset[str] = frozenset(),
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.difference = difference
        self.severity = severity
        self.advice = advice
        self.keys = keys
        """The keys of the head that are wrong."""

    @property
    def name(self) -> tuple[str, str]:
        return self.requirement, self.kind


def no_result(call: Call) -> Violation:
    kind = call.answer.trouble or "not-a-list"
    if kind == "not-a-list":
        message = f"the function returned {show(call.answer.result)}, not {call.profile.results}"
    else:
        message = f"the function {kind} on valid input"
    advice = (
        "The agent gets no context for this call. Some hosts carry on without the instructions, "
        "and say nothing. Give a result for every block and every valid conversation."
    )
    return Violation(kind, message, advice=advice)


def no_head(call: Call) -> Violation:
    if call.block_went == "folded":
        return Violation("folded", "the block was folded into one of the messages")
    if call.block_went:
        return Violation("misplaced", "the head was added, but not at index 0")
    advice = ""
    if call.block and not call.block.strip() and not is_blank(call.block):
        advice = "This block is not blank, though Python's strip() empties it. See is_blank."
    return Violation("missing", "no head was added", advice=advice)


def lost_to_a_leading_message(call: Call) -> Violation | None:
    """What a function does with a leading system message is its own affair, up to a point."""
    if call.policy == "skips":
        message = "the block is dropped or altered when the messages start with a system message"
        advice = "With such a message first, the instructions do not reach the model as given."
        return Violation("block-skipped", message, severity="warn", advice=advice)
    if call.policy == "replaces" and call.merged:
        message = "a leading system message is merged with the block in some forms, and lost here"
        advice = (
            "A message's content may be a string or a list of text parts. Keep the text of both."
        )
        return Violation("leading-lost", message, severity="warn", advice=advice)
    return None


def drift(call: Call) -> Violation:
    assert call.first is not None
    heads = (call.first.head, call.head)
    old, new = (head if isinstance(head, dict) else {} for head in heads)
    keys = frozenset(key for key in old | new if not same(old.get(key), new.get(key)))
    subject = "the same block gave" if call.takes_block else "the function gave"
    if difference := first_difference(*heads):
        return Violation("drifts", f"{subject} another head", difference, keys=keys)
    return Violation("bytes-drift", f"{subject} the same head in other bytes", keys=keys)


def dated(call: Call) -> Violation:
    fields = call.head if isinstance(call.head, dict) else {}
    keys = frozenset(key for key, value in fields.items() if str(call.today) in str(value))
    return Violation(
        "drifts", f"the head holds today's date or time, {show(call.today)}", keys=keys
    )


def misshapen(call: Call, faults: dict[str, str]) -> Violation:
    key = "content" if "content" in faults else next(iter(faults))
    message = next(iter(faults.values()))
    if other := other_profile_for(call):
        message += f". It fits --profile {other}"
    kind = key if key in ("role", "content", "timestamp") else "keys"
    return Violation(kind, message, keys=frozenset(faults))


def other_profile_for(call: Call) -> str | None:
    fitting = (p for p in PROFILES.values() if not p.shape_faults(call.head, text_of(call.head)))
    return next((profile.name for profile in fitting if profile is not call.profile), None)


def name_of_blank(call: Call) -> str:
    return {None: "a null block", "": "an empty block"}.get(call.case.block, "a whitespace block")
