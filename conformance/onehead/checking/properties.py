"""The eleven properties that give the verdict. The first five are the core invariants.

A result is read as `front + kept + tail`, where `kept` stands in the place of the history. Each
property looks at one call, and yields the kind of each thing that is wrong with it.
"""

from collections.abc import Callable, Iterator

from onehead.checking.case import BLOCK_TOKEN, LEADING_TOKEN
from onehead.checking.profiles.base import has_a_made_up_field
from onehead.checking.profiles.common import is_top_level
from onehead.checking.reading import texts
from onehead.checking.reading.call import Call
from onehead.checking.reading.front import systems_in
from onehead.checking.reading.kinds import of_a_tail
from onehead.checking.values import same, squeezed, strings, text_of

_TOKENS = (BLOCK_TOKEN, LEADING_TOKEN)
Property = Callable[[Call], Iterator[str]]
PROPERTIES: dict[str, tuple[Callable[[Call], object], Property]] = {}


def invariant(rule: str, when: Callable[[Call], object]) -> Callable[[Property], object]:
    """A call counts towards a pass only if `when` says that it put the property to the test."""
    return lambda holds: PROPERTIES.setdefault(rule, (when, holds))


@invariant("one-head", when=lambda call: not call.is_blank)
def exactly_one_head(call: Call) -> Iterator[str]:
    if not call.returned:
        yield call.trouble
    elif not call.front and not call.defers:
        is_elsewhere = call.block and any(call.block in text_of(m) for m in call.added)
        would_defer = call.systems and "defer" not in call.contract.allowed
        yield "misplaced" if is_elsewhere else "deferred" if would_defer else "missing"
    elif len(call.front) > 1:
        yield "extra" if len(call.front) == 2 else "extra-more"
    elif call.front and not call.contract.takes_block and not squeezed(call.text):
        yield "blank-head"
    if call.front and call.front[0] in call.kept + call.tail and call.front[0] in call.added:
        yield "repeated"
    if call.lost_a_lead:
        yield "lead-lost"
    # Only a text that has one of our tokens can be counted: a fixed wording might hold any other.
    if len(call.front) == 1 and (call.text.count(BLOCK_TOKEN) > 1 or LEADING_TOKEN in call.text):
        given = "".join([call.block or "", *map(text_of, call.systems)])
        sent = "".join([call.text, *map(text_of, systems_in(call.kept))])
        if (call.block or "") in sent and any(sent.count(t) > given.count(t) > 0 for t in _TOKENS):
            yield "doubled"


@invariant("no-append", when=lambda call: call.returned and not call.is_blank)
def nothing_is_appended(call: Call) -> Iterator[str]:
    if call.tail:
        yield of_a_tail(len(call.tail))


@invariant("no-mutation", when=lambda call: call.answer.input is not None)
def input_is_left_alone(call: Call) -> Iterator[str]:
    yield from call.mutation.kinds
    if call.mutation.tail:
        yield of_a_tail(call.mutation.tail)
    if call.answer.native and same(call.given, call.answer.input):
        yield "native-changed"


@invariant("stable-head", when=lambda call: call.front and (call.first or call.today))
def head_is_byte_identical(call: Call) -> Iterator[str]:
    if call.first and not call.has_the_head_of(call.first):
        yield call.drift
    if call.today:
        yield "dated"


@invariant("blank-passthrough", when=lambda call: call.is_blank)
def blank_block_passes_through(call: Call) -> Iterator[str]:
    if not call.returned:
        yield call.trouble
    if call.front or _has_an_empty_head(call):
        # The history's own system messages may have gone into a head, and nothing else.
        carries = call.changes.moved or len(call.owed) < len(call.history)
        yield "text-added" if carries else "head-added"
    if call.tail:
        yield of_a_tail(len(call.tail))
    if call.lost_a_lead:
        yield "lead-lost"
    if _only_removes_a_lead(call):
        yield "lead-removed"
    elif not _edits_with_any_block(call):
        yield from call.faults


@invariant("history-intact", when=lambda call: call.returned and call.history)
def history_is_kept(call: Call) -> Iterator[str]:
    if _edits_with_any_block(call) and not _only_removes_a_lead(call):
        yield from call.faults


@invariant("valid-request", when=lambda call: call.returned and call.history)
def the_provider_takes_the_result(call: Call) -> Iterator[str]:
    yield from (refusal.kind for refusal in call.refusals)


def _has_an_empty_head(call: Call) -> bool:
    """A converter's is no front, as the history's own system messages may have gone there."""
    fields = filter(is_top_level, (call.result or [])[:1])
    return not call.systems and any("" in strings(field) for field in fields)


def _edits_with_any_block(call: Call) -> bool:
    """What befalls an ordinary block too is no fault of how a blank one is passed through."""
    other = call.with_a_block
    return not (call.is_blank and call.changes.kinds) or bool(other and other.changes.kinds)


def _only_removes_a_lead(call: Call) -> bool:
    has_a_lead = call.is_blank and call.faults and call.history[0] in call.systems
    return bool(has_a_lead) and same(call.kept, call.history[1:])


@invariant(
    "verbatim-block", when=lambda call: call.front and call.block and call.contract.takes_block
)
def block_is_carried_as_given(call: Call) -> Iterator[str]:
    kind = texts.of_text(call.block or "", call.text)
    if kind and kind not in call.contract.allowed and not call.defers:
        yield kind


@invariant("head-shape", when=lambda call: call.front and call.block is not None)
def head_fits_the_profile(call: Call) -> Iterator[str]:
    block = call.block or ""
    head = next((message for message in call.front if block in text_of(message)), call.front[0])
    # What became of the block itself is for verbatim-block to say.
    for key in call.contract.shape_faults(head, block if block in call.text else call.text):
        yield key if key in ("role", "content") else "keys"


@invariant("fresh-list", when=lambda call: call.returned and call.answer.same_list is not None)
def result_is_a_new_list(call: Call) -> Iterator[str]:
    if call.answer.same_list:
        yield "same-list"
    if call.answer.refilled:
        yield "refilled"


@invariant("head-survives", when=lambda call: call.had_a_head and call.block and call.returned)
def head_survives_the_conversation(call: Call) -> Iterator[str]:
    if not call.front and not call.defers:
        yield "lost"


def judge(call: Call) -> dict[str, list[str]]:
    """Each rule that the call puts to the test, with the kinds of its violations."""
    may_go_wrong = call.case.is_broken or (call.answer.trouble == "raised" and _is_no_request(call))
    outcomes = {
        rule: list(dict.fromkeys(holds(call)))
        for rule, (applies, holds) in PROPERTIES.items()
        if applies(call) and (rule == "no-mutation" or not may_go_wrong)
    }
    if outcomes.get("stable-head") == ["with-an-edit"]:
        return {"stable-head": ["with-an-edit"]}  # All else that is wrong, we wrote there.
    return outcomes


def _is_no_request(call: Call) -> bool:
    """No provider takes an empty history, or a field that we made up from the target's words."""
    unspoken = call.systems if call.contract.returns or call.contract.inline else []
    return len(call.history) == len(unspoken) or has_a_made_up_field(call.case.messages)
