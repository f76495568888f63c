"""--serve, {port} and {user}."""

import re
import shlex
import sys

import pytest

from agent_runs import SLOW, TINY, gist, probe, python, reached, with_status
from onehead.wire.auditing.audit import examine_paths

SERVICE = [sys.executable, str(TINY.with_name("agent_service.py")), "{port}"]


def served(*traits, user="{user}", **options):
    command = [sys.executable, "-S", *SERVICE[1:], "send", user, "{prompt}"]
    return probe(command, serve=shlex.join([*SERVICE, *traits]), **options)


def test_two_users_of_a_sound_service_are_two_conversations(tmp_path):
    report = served("compacts", strict=True, record=tmp_path / "log.jsonl")
    report.assert_passed()
    assert report.to_json()["audit"]["conversations"] == 2
    assert {"clock", "next-day", "compaction"} <= reached(report)
    assert "resume" not in reached(report)
    audited = examine_paths([tmp_path / "log.jsonl"])
    assert (gist(audited), audited.checked) == ([], report.examination.checked)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "what"),
    [("shares-history", "words"), ("shares-head", "id"), ("shares-last", "words")],
)
def test_a_leak_is_named_and_takes_the_blame(fault, what):
    examination = served(fault).examination
    (finding,) = examination.findings
    assert finding.cause == ("history-intact", "leak-between-users", f"a user's {what}")
    assert "leak" in finding.message
    assert finding.evidence[1].whole
    bars = {bar.request: bar for strip in examination.strips for bar in strip.bars}
    assert bars[finding.request].causes == (finding.cause,)
    assert {c for bar in bars.values() for c in (*bar.causes, bar.blamed) if c} == {finding.cause}


@pytest.mark.slow
def test_the_clock_of_a_service_moves():
    assert with_status(served("date-in-head", user="ann"), "fail") == {"stable-head"}


@pytest.mark.slow
def test_a_service_that_answers_later_is_waited_for():
    served("answers-later", user="ann", strict=True).assert_passed()


@pytest.mark.slow
def test_a_service_that_dies_of_a_situation_is_started_again():
    report = served("dies-of-errors", "no-retry", "dies-on-empty", without=["pause", "long-loop"])
    assert report.verdict == "pass"
    assert report.to_json()["left_out"] == ["rate-limit", "empty-reply", "overflow"]


@pytest.mark.slow
def test_a_service_that_dies_on_a_plain_turn_gets_no_verdict():
    (error,) = served("crashes", without=[*SLOW, "tool-step"]).examination.errors
    assert "The service exited with 3." in error
    assert "| out of memory" in error


def test_variables_may_lead_the_command_of_a_service():
    shows = shlex.join(python("import os; raise SystemExit(os.environ['AT'])"))
    (error,) = probe(["unused"], serve=f"AT='port={{port}}' {shows}").examination.errors
    assert re.search(r"\| port=\d+$", error)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("raise SystemExit('no database')", ["exited with 1", "| no database"]),
        ("import time; time.sleep(600)", ["still running after"]),
    ],
)
def test_a_service_that_never_listens_gets_no_verdict(source, words):
    serve = shlex.join([*python(source), "{port}"])
    timeout = 0.3 if "sleep" in source else 60
    (error,) = probe(["unused"], serve=serve, timeout=timeout).examination.errors
    for word in ["never listened", *words]:
        assert word in error
