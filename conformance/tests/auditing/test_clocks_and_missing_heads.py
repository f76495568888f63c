"""Clocks that are easy to miss, and a log in which there is no head to judge."""

import pytest

import onehead
from wire_conversations import conversation, records


def reminder(minute):
    time = f"2031-05-06T10:{minute:02}:00Z"
    return {"type": "current_time_reminder", "id": f"c{minute}", "current_time": time}


def with_reminders(design):
    history = []
    for turn in range(4):
        history.append({"role": "user", "content": f"Is loan {turn} due?"})
        sent = [*history, reminder(turn)] if design != "from the provider" else list(history)
        if design == "refreshed":
            sent = [reminder(turn) if "current_time" in item else item for item in sent]
        yield {"model": "m", "instructions": "Be brief.", "input": sent}
        history += [reminder(turn)] * (design != "dropped")
        history.append({"role": "assistant", "content": f"Loan {turn} is not due."})


@pytest.mark.parametrize(
    ("design", "kinds"),
    [
        ("kept", []),
        ("from the provider", []),
        ("dropped", ["tail-dropped"]),
        ("refreshed", ["clock-rewritten"]),
    ],
)
def test_a_time_reminder_is_judged_as_the_clients_text(design, kinds):
    examination = onehead.audit(with_reminders(design)).examination
    assert [finding.cause.kind for finding in examination.findings] == kinds
    assert examination.checked["no-append"] == 3


def test_a_clock_that_changes_beside_a_counter_is_not_said_to_stand_still():
    heads = (f"Now: 2031-05-06 10:0{n}:00\nThe cart holds {7 * n} items." for n in range(9))
    report = onehead.audit(records([ask.but(head=(next(heads),)) for ask in conversation()]))
    assert (report["stable-head"].status, report["clock-once"].status) == ("fail", "warn")
    assert "not change" not in str(report)


def test_a_log_without_instructions_says_so_first_and_last():
    lines = str(onehead.audit(records([ask.but(head=()) for ask in conversation()]))).splitlines()
    assert "No request had instructions" in lines[2]
    assert lines[-1].endswith("no request had instructions")
    assert "had instructions" not in str(onehead.audit(records(conversation())))
