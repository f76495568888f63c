"""Sound conversations pass and planted faults are found, in any dialect and interleaving."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onehead
from onehead.wire.auditing.rules.kinds import KINDS
from project import sampled
from wire_conversations import DIALECTS, HEAD, audited, conversation, having, kinds, records
from wire_sound_designs import DESIGNS

QUICK = settings(derandomize=True, database=None, deadline=None)
SOUND = [name for name, (_, kind, _) in DESIGNS.items() if kind is None]
FAULTY = [name for name in DESIGNS if name not in SOUND]

dialects = st.sampled_from(list(DIALECTS))
shapes = st.builds(
    lambda first, rest: (first, *rest),
    st.integers(1, 3),
    st.lists(st.integers(0, 2), min_size=3, max_size=4),
)


@st.composite
def interleavings(draw, logs):
    order = draw(st.permutations([n for n, log in enumerate(logs) for _ in log]))
    rests = [iter(log) for log in logs]
    return [next(rests[n]) for n in order]


@st.composite
def sound_logs(draw, name, dialect):
    change, _, _ = DESIGNS[draw(st.sampled_from(SOUND))]
    asks = conversation(draw(shapes), name, opening=draw(st.sampled_from([None, "hi"])))
    return records(change(asks), dialect)


def assert_found_alone(report, kind):
    fault = KINDS[kind]
    assert kind in kinds(report)
    assert report[fault.requirement].status == fault.severity
    blamed = having(report, "fail") - {fault.requirement}
    # A reminder before the question is, on a call with no tool step, also a vanishing tail.
    assert blamed <= ({"no-append"} if kind == "moved" else set())


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("name", DESIGNS)
def test_each_design_in_each_dialect(name, dialect):
    change, kind, _ = DESIGNS[name]
    report = audited(change(conversation((1, 2, 0, 1))), dialect)
    if kind:
        assert_found_alone(report, kind)
    else:
        assert (report.verdict, kinds(report)) == ("pass", set())
        assert report["history-intact"].checked


@sampled(120, st.data(), st.lists(dialects, min_size=1, max_size=4))
def test_sound_conversations_pass_under_any_interleaving(data, chosen):
    logs = [data.draw(sound_logs("abcd"[n], dialect)) for n, dialect in enumerate(chosen)]
    report = onehead.audit(data.draw(interleavings(logs)))
    assert report.verdict == "pass"
    assert report["no-append"].checked


@sampled(200, st.data(), st.sampled_from(FAULTY), dialects, shapes)
def test_a_planted_fault_is_found_among_sound_conversations(data, name, dialect, shape):
    change, kind, _ = DESIGNS[name]
    faulty = records(change(conversation(shape, "x")), dialect)
    logs = [faulty, data.draw(sound_logs("a", dialect)), data.draw(sound_logs("b", dialect))]
    assert_found_alone(onehead.audit(data.draw(interleavings(logs))), kind)


@settings(QUICK, max_examples=60)
@given(st.sampled_from(list(DESIGNS)), dialects)
def test_a_bare_body_is_read_as_one_with_a_path(name, dialect):
    lines = records(DESIGNS[name][0](conversation((1, 1, 0, 1))), dialect)
    bodies = [{"model": line["path"], **line["body"]} for line in lines]
    assert kinds(onehead.audit(bodies)) == kinds(onehead.audit(lines))


@settings(QUICK, max_examples=30)
@given(st.data(), dialects)
def test_chats_that_open_alike_under_heads_of_their_own_are_kept_apart(data, dialect):
    logs = [
        records([a.but(head=(f"{HEAD} Reader {n}.",)) for a in conversation(opening="hi")], dialect)
        for n in range(3)
    ]
    report = onehead.audit(data.draw(interleavings(logs)))
    assert kinds(report) == set()
    assert [len(strip.bars) for strip in report.examination.strips] == [6, 6, 6]
