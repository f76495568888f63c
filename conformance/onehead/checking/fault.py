"""One cause of violations: its witness, and which other violations it accounts for."""

from dataclasses import dataclass

from onehead.checking import evidence
from onehead.checking.traits import Traits
from onehead.checking.witness import Sign
from onehead.core.model import Cause, Finding

_OF_PLACES = ("one-head", "no-append", "history-intact", "blank-passthrough")
_NEED_NO_ALIGNMENT = ("no-mutation", "fresh-list")


@dataclass
class Fault:
    cause: Cause
    witness: Sign
    scope: Traits | None
    """The traits that set it off. None if that takes earlier calls, and so any case may show it."""
    count: int = 0
    is_new: bool = True

    def explains(self, sign: Sign, traits: Traits) -> bool:
        """For a violation of the same requirement and kind."""
        if self.witness.needs_an_edit:
            return sign.follows_an_edit
        return self.scope is None or self.scope.within(traits)

    def echoes_as(self, sign: Sign) -> bool:
        """A fault that waits for earlier calls may hit a blank block and miss its control call."""
        echo = sign.violation.echo
        same_way = sign.violation.kind == self.cause.kind
        return bool(self.scope is None and same_way and echo and self.cause.requirement in echo.of)

    def may_echo_as(self, sign: Sign, traits: Traits) -> bool:
        """Whether this fault puts messages out of place in a call that was hard to align."""
        misplaces = (
            self.cause.requirement in _OF_PLACES
            and self.witness.violation.severity == "fail"
            and self.witness.call.parts is not None
        )
        if not (misplaces and sign.call.doubtful):
            return False
        if sign.violation.requirement in _NEED_NO_ALIGNMENT or sign.call.parts is None:
            return False
        scope = self.scope
        if scope and scope.block_class == "text" and not scope.block:
            return scope.history <= traits.history
        return scope is None or scope.within(traits)

    def finding(self) -> Finding:
        violation, call = self.witness.violation, self.witness.call
        return Finding(
            self.cause,
            violation.message,
            violation.severity,
            max(1, self.count),
            evidence.rows(call, violation),
            violation.advice,
            call.reply.error,
            call.case.to_json(),
        )
