"""One broken rule in one call, and the words for it."""

from typing import TYPE_CHECKING

from onehead.checking.properties import judge
from onehead.checking.reading.allowances import ALLOWANCES
from onehead.checking.reading.call import Call
from onehead.checking.reading.kinds import WORDS
from onehead.checking.reading.validity import Rule, rule_of
from onehead.core.secrets import Secrets
from onehead.core.text import show

if TYPE_CHECKING:
    from onehead.core.model import Severity

_ALLOWANCE_FOR = {row.kind: name for name, row in ALLOWANCES.items()} | {"deferred": "defer"}
_EMPTIED = "a text was put in the place of a part that was left out, or its message was dropped"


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
    def rule(self) -> Rule | None:
        """The provider's, if that is what was broken."""
        form = self.call.contract.returns or self.call.contract.profile.name
        return rule_of(self.kind, form) if self.requirement == "valid-request" else None

    @property
    def severity(self) -> "Severity":
        if self.requirement == "fresh-list":
            return self.call.contract.profile.same_list_severity
        if self.rule:
            return self.rule.severity
        return "warn" if self.kind == "lead-removed" else "fail"

    @property
    def message(self) -> str:
        call, words = self.call, self.rule.words if self.rule else WORDS[self.kind]
        if self.kind == "with-the-time" and call.pace:
            return f"{words}, by the {call.pace}"
        if self.kind == "empty-dropped" and (sides := call.changes.sides):
            is_emptied = not any(u.sort in ("blank", "result") and not u.gist for u in sides.given)
            words = _EMPTIED if is_emptied else words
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
        return _ALLOWANCE_FOR.get(self.kind) if is_allowable else None


def violations_in(call: Call) -> list[Violation]:
    if call.answer.declined is not None:
        return []
    return [Violation(rule, kind, call) for rule, kinds in judge(call).items() for kind in kinds]
