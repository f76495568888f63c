"""A case with its result, read once as `front + kept + tail`. properties.py does the judging."""

from dataclasses import dataclass, field
from functools import cached_property

from onehead.checking import markers
from onehead.checking.case import LEADING_TOKEN, Case
from onehead.checking.reading.allowances import as_kept
from onehead.checking.reading.changes import Changes, changes, places
from onehead.checking.reading.contract import Contract, brought_along
from onehead.checking.reading.front import gist_of, intact_at, leads_of, parted, systems_in
from onehead.checking.reading.normal_form import Sides
from onehead.checking.reading.own_texts import own_at_the_front
from onehead.checking.reading.validity import Refusal, of_a_result
from onehead.checking.targets.answer import Answer
from onehead.checking.values import fingerprint, role_of, same, squeezed, text_of
from onehead.core.model import Json

_LONG = 12


@dataclass(eq=False)
class Call:
    contract: Contract = field(repr=False)
    case: Case
    answer: Answer
    given: list[Json]
    """The input, as it was before the call."""
    history: list[Json]
    """The input without an inline block."""
    block: str | None
    """What the head has to hold. None if it is blank, or if the function has no instructions."""
    result: list[Json] | None = None
    """As one list, a top-level field first. None if the function gave no messages."""

    front: list[Json] = field(default_factory=list)
    """What was added before the history. It should be the head alone."""
    kept: list[Json] = field(default_factory=list)
    """What stands in the place of the history."""
    tail: list[Json] = field(default_factory=list)
    changes: Changes = field(default_factory=Changes)
    owed: list[Json] = field(default_factory=list)
    """The history, less the leading system messages that the head has taken in or replaced."""
    lost_a_lead: bool = False
    is_intact: bool = False
    """The history stands in the result just as it was given, cache markers and all."""

    # What the runner remembers of earlier calls.
    first: "Call | None" = None
    """The first call that had to give this very head."""
    drift: str = ""
    """The kind of drift that it would be, if the two differ."""
    pace: str = ""
    """If the time is all that differs: the least that the head is seen to change by."""
    twin: "Call | None" = None
    """An earlier call with this history, where the function may put in texts of its own."""
    with_a_block: "Call | None" = None
    """If a blank block's history was changed: the same history with an ordinary block."""
    had_a_head: bool = False
    """At an earlier step of this conversation."""
    today: str | None = None
    """Today's date as the head spells it, where the target's clock cannot be moved."""
    adds_today: bool = False
    """The same, for a text of its own."""
    log: list[Case] = field(default_factory=list, repr=False)
    number: int = 0
    """The process had seen `log[:number]` before this call."""

    @property
    def returned(self) -> bool:
        return self.result is not None

    @property
    def trouble(self) -> str:
        return "refused" if self.answer.deliberate else self.answer.trouble or "not-a-list"

    @property
    def is_blank(self) -> bool:
        return self.contract.takes_block and self.block is None

    @cached_property
    def text(self) -> str:
        """All that the front says, without the header that a profile asks for."""
        header = text_of(self.contract.profile.only_head("") or "")
        if not (self.contract.observed.plain_head or header).startswith(header):
            header = ""
        return "".join(text_of(message).removeprefix(header) for message in self.front)

    @property
    def systems(self) -> list[Json]:
        """The history's own system messages."""
        return systems_in(self.history)

    @cached_property
    def defers(self) -> bool:
        """The block was left out, as it may be if a system message is sent in its place."""
        if "defer" not in self.contract.allowed or not (self.block and self.systems):
            return False
        if squeezed(self.block) in squeezed(self.text):
            return False
        sent = gist_of(self.result or [])
        return any(gist_of([message]) in sent for message in self.systems)

    @cached_property
    def added(self) -> list[Json]:
        """The messages behind the front that were not given."""
        suspects = self.tail + self.kept if self.changes.kinds else self.tail
        given = set(map(fingerprint, self.history)) if suspects else set()
        return [message for message in suspects if fingerprint(message) not in given]

    @property
    def faults(self) -> list[str]:
        """What happened to the history, and was not allowed."""
        kinds, twin = self.changes.kinds, self.twin or self
        varies = twin.changes.stand_ins != self.changes.stand_ins and twin.result != self.result
        return [*kinds, "edit-varies"] if varies or self.adds_today else kinds

    def needs(self, allowance: str) -> bool:
        """Whether this call would break a rule without it. Long histories show only a few."""
        sides = self.changes.sides
        if allowance == "defer" or sides is None:
            is_stripped = allowance == "strip" and self.block and self.block not in self.text
            return self.defers if allowance == "defer" else bool(is_stripped)
        if len(self.history) > _LONG and allowance not in ("trim", "clip", "drop-steps"):
            return False
        others = brought_along(set(self.contract.allowances) - {allowance}, self.contract.returns)
        return not self.changes.kinds and not as_kept(sides, others)

    @cached_property
    def mutation(self) -> Changes:
        """What happened to the caller's list. Nothing is allowed there."""
        after = self.answer.input
        if after is None or same(self.given, after):
            return Changes()
        sides = Sides.of(self.given, after, Contract(self.contract.profile), "")
        found, tail = places(sides)
        kinds = list(dict.fromkeys(change.kind for change in found))
        return Changes(kinds if kinds or tail else ["changed"], tail=tail, sides=sides)

    @cached_property
    def refusals(self) -> list[Refusal]:
        """What the provider would say to the result, that it would not say to the history."""
        result, contract = self.result or [], self.contract
        history, form = self.history, contract.profile.name
        # What stands before the history for a blank block is for blank-passthrough alone to judge.
        start = len(result) - len(self.kept) - len(self.tail) if self.is_blank else 0
        if self.is_intact and not self.tail and not markers.has_markers(self.front):
            # Only the front is new, so the shortest history tells as much as this one.
            history = contract.profile.plain_messages
            result = [*self.front, *history]
        return of_a_result(history, form, result, contract.returns or form, start)

    def has_the_head_of(self, other: "Call") -> bool:
        may_be_marked = self.contract.profile.has_cache_markers
        return markers.same_bytes(self.front, other.front, may_be_marked=may_be_marked)

    @property
    def is_clear(self) -> bool:
        """Whether an added message has one place. It has two beside its like, or in no history."""
        history, block = self.history, self.block or ""
        return (
            len(history) > 1
            and not leads_of(history, self.contract)
            and history.count(history[0]) == history.count(history[-1]) == 1
            and not (len(block) > 1 and any(block in text_of(message) for message in history))
        )


def read(
    contract: Contract, case: Case, answer: Answer, given: list[Json], block: str | None
) -> Call:
    history = given[1:] if contract.inline and block is not None else given
    call = Call(contract, case, answer, given, history, block, contract.read(answer.result))
    if call.result is None:
        return call
    own = own_at_the_front(history, call.result, contract, block)
    _part(
        call,
        [message for at, message in enumerate(call.result) if at not in own]
        if own
        else call.result,
    )
    if own:
        call.is_intact = False
        call.changes.stand_ins += tuple(text_of(call.result[at]) for at in own)
    return call


def _part(call: Call, result: list[Json]) -> None:
    contract, history = call.contract, call.history
    due = 0 if call.block is None else contract.observed.front_size
    if not history and result and role_of(result[0]) == contract.observed.head_role:
        due = max(due, 1)  # With no history, only its role tells a head from a tail.
    start = intact_at(history, result, contract, due)
    call.is_intact = start is not None
    may_be_marked = start is None and contract.profile.has_cache_markers and not contract.returns
    if may_be_marked and markers.has_markers([history, result]):
        history, result = markers.both_unmarked(history, result)
        start = intact_at(history, result, contract, due)
    if start is not None and (contract.takes_block or due or not start):
        end = start + len(history)
        call.front, call.kept, call.tail = result[:start], result[start:end], result[end:]
        call.owed = history
    else:
        _read_an_edited_history(call, history, result)


def _read_an_edited_history(call: Call, history: list[Json], result: list[Json]) -> None:
    contract = call.contract
    front, rest, call.owed, call.lost_a_lead = parted(history, result, contract, call.block)
    if not contract.takes_block and call.block is None and not contract.returns:
        # A function with no instructions has no front, so whatever it adds is in the history.
        front, rest, call.owed, call.lost_a_lead = [], result, history, False
    gist = gist_of(front)
    call.changes = changes(call.owed, rest, contract, gist)
    if not _are_in_order(systems_in(history), gist):
        call.changes.kinds, call.changes.needs = sorted({*call.changes.kinds, "reordered"}), []
    end = len(rest) - call.changes.tail
    call.kept, call.tail = rest[:end], rest[end:]
    # A front that says no more than the system messages which went into it is no head.
    taken = len(history) - len(call.owed)
    leads = leads_of(history, contract)
    carried = len(gist_of(leads)) - len(gist_of(call.owed[: len(leads) - taken]))
    carried += len(squeezed("".join(call.changes.moved)))
    only_carries = (taken or call.changes.moved) and len(gist) <= carried
    holds_the_block = call.block and squeezed(call.block) in gist
    if only_carries and not holds_the_block and (call.is_blank or not call.lost_a_lead):
        front = []
    call.front = _as_one(front) if contract.returns else front


def _are_in_order(systems: list[Json], head: str) -> bool:
    """Only a text that has our token can be placed: a fixed wording might hold any other."""
    texts = dict.fromkeys(gist_of([message]) for message in systems)
    places = [head.find(text) for text in texts if LEADING_TOKEN in text and head.count(text) == 1]
    return places == sorted(places)


def _as_one(front: list[Json]) -> list[Json]:
    """A converter's head may be several messages, or one with nothing in it."""
    texts = [text for text in map(text_of, front) if text]
    return [front[0] | {"content": "\n".join(texts)}] if len(texts) > 1 else front[: len(texts)]
