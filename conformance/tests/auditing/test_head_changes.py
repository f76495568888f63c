"""Which changes of a head are somebody's edit, and which are a fault."""

import pytest

from wire_conversations import HEAD, TOOLS, audited, conversation

FACTS = ["likes atlases", "owes nothing", "reads slowly", "has moved", "is a poet", "skis", "sings"]
MEMORIES = [f"{HEAD}\nThe reader {fact}." for fact in FACTS]
ANN, BOB, CY, DI = "Argue for it.", "Find each flaw, coldly.", "Sum up.", "You judge the debate."


def found(heads, tools=(), steps=0):
    """The findings of a chat with one head for each request."""
    asks = conversation((steps,) * len(heads))
    report = audited(a.but(head=(h,), tools=tools) for a, h in zip(asks, heads, strict=False))
    return {(f.cause.kind, f.severity, f.count) for f in report.examination.findings}


def edit(old, new):
    return [f"{HEAD}\n{text}" for text in (old, old, new, new)]


@pytest.mark.parametrize("tools", [(), TOOLS])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Lend 5 books.", "Lend 6 books."),
        ("A fine is $0.25, up to $10.", "A fine is $0.40, up to $12."),
        ("The code word is MAPLE7.", "The code word is OTTER9."),
        ("Quote SAVE10-2031.", "Quote WINTER25-2032."),
        ("Ring 5550100123.", "Ring 5550100987."),
        ("Follow policy v1.2.", "Follow policy v1.3."),
        ("We close at 17:00.", "We close at 17:45."),
        ("Hours: 9:00-17:00", "Hours: 9:30-18:00"),
        ("The offer runs until 2031-03-01.", "The offer runs until 2031-04-01."),
        ("The code is DEADBE3F.", "The code is CAFEF00D."),
        ("Send at most 1500000000 bytes.", "Send at most 1600000000 bytes."),
        ("The wait is now 24h.", "The wait is now 48h."),
        ("Lunch is at 1 PM.", "Lunch is at 2 PM."),
        ("Reply within 24h.", "Reply within 48h."),
        ("Show the list for March.", "Show the list for April."),
        ("We are closed on Monday.", "We are closed on Tuesday."),
    ],
)
def test_one_deliberate_edit_only_warns(old, new, tools):
    assert found(edit(old, new), tools) == {("head-edited", "warn", 1)}


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("2031-03-01", "2031-03-02", "clock-in-head"),
        ("It is 09:00.", "It is 10:00.", "clock-in-head"),
        ("It is 2 PM.", "It is 3 PM.", "clock-in-head"),
        ("09:14", "09:15", "clock-in-head"),
        ("Monday", "Tuesday", "clock-in-head"),
        ("Run 0f8fad5b-d9cb-469f", "Run 7c9e6679-7425-40de", "id-in-head"),
        ("Run s_x7Kq2Lm9Zp4Tw", "Run s_b3Nv8Rc1Yh6Qe", "id-in-head"),
    ],
)
def test_what_nobody_typed_fails_the_first_time(old, new, kind):
    assert found(edit(old, new)) == {(kind, "fail", 1)}


def test_a_number_that_changes_again_is_a_counter_and_each_change_counts():
    heads = [f"{HEAD} Turn {n // 3}." for n in range(9)]
    assert found(heads) == {("counter-in-head", "fail", 2)}


def test_edits_of_two_numbers_are_no_counter():
    heads = [f"Lend {a} books. {HEAD} Renew {b} times." for a, b in ["52", "52", "62", "62", "63"]]
    assert found(heads) == {("head-edited", "warn", 2)}


@pytest.mark.parametrize("tools", [(), TOOLS])
@pytest.mark.parametrize(
    "heads",
    [
        MEMORIES[:3],
        MEMORIES,
        MEMORIES + MEMORIES[:3],
        [f"The reader {fact}. {HEAD}" for fact in FACTS[:3]],
        [ANN, BOB, CY, DI],
    ],
)
def test_a_head_that_is_new_on_turn_after_turn_fails(heads, tools):
    assert found(heads, tools) == {("head-keeps-changing", "fail", len(heads) - 1)}


@pytest.mark.parametrize("tools", [(), TOOLS])
@pytest.mark.parametrize(
    "heads",
    [
        [ANN, BOB] * 3,
        [ANN, BOB, CY, DI, ANN],
        [DI, ANN, DI, BOB, DI, CY],
        [f"You are speaker {n}. {HEAD}" for n in (1, 2, 3, 1, 2)],
    ],
)
def test_speakers_who_take_turns_only_warn(heads, tools):
    assert found(heads, tools) == {("head-edited", "warn", len(heads) - 1)}


@pytest.mark.parametrize(
    "heads", [[ANN, BOB, CY], MEMORIES[:3] * 2, [m for m in MEMORIES[:4] for _ in range(2)]]
)
def test_without_tools_a_few_changes_only_warn(heads):
    assert {kind for kind, _, _ in found(heads)} == {"head-edited"}


def test_a_line_that_comes_and_goes_under_the_same_tools_is_no_speaker():
    assert found([HEAD, MEMORIES[0]] * 2, TOOLS) == {("head-keeps-changing", "fail", 3)}
    flipping = [f"{ANN}\n{BOB}", f"{BOB}\n{ANN}"] * 2
    assert found(flipping, TOOLS) == {("head-keeps-changing", "fail", 3)}
    assert found([ANN, BOB] * 2, TOOLS, steps=3) == {("head-keeps-changing", "fail", 3)}


def test_agents_with_tools_of_their_own_may_hand_on_and_on():
    asks = [
        ask.but(head=(head,), tools=((f"hand_to_{n}", {}),))
        for n, (ask, head) in enumerate(zip(conversation((6,)), MEMORIES, strict=True))
    ]
    assert audited(asks).verdict == "pass"


@pytest.mark.parametrize(
    ("head", "doubled"),
    [
        (f"{HEAD}{HEAD}", True),
        (f"{HEAD}\n\n---\n\n{HEAD}\nBe kind.", True),
        (f"{HEAD}Be kind.\n{HEAD}", True),
        (f"{HEAD}\n{' '.join(FACTS)} {ANN} {BOB}\n{HEAD}", False),
        (f"{HEAD}\n" * 40, False),
        ("Be brief. Be brief.", False),
    ],
)
def test_a_head_that_is_mostly_two_copies_fails(head, doubled):
    assert found([head] * 2) == ({("head-doubled", "fail", 2)} if doubled else set())
