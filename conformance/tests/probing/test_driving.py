"""Agents in a process of their own, with every way of reading turns and of ending."""

import os
import shutil
import sys

import pytest

from agent_runs import EXAMPLE, SLOW, TINY, probe, python, reached, tiny, with_status
from onehead.wire.probing import attempts
from onehead.wire.probing.driver import Pace
from project import first_quick

CHAT = f"""
import os, subprocess, sys, threading, time
sys.path.insert(0, {str(TINY.parent)!r})
from agent_tiny import TinyAgent
agent = TinyAgent("chat")
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs time zones or signals")


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr(attempts, "BRISK", Pace(settle=0.0, first_request=0.2, stall=0.3))
    monkeypatch.setattr(attempts, "PATIENT", Pace(0.25, 30, 30, settle_once_printed=0.25))


def error_of(report):
    assert report.verdict == "error"
    return report.examination.errors[0]


def test_the_example_goes_through_everything_that_one_process_can():
    report = probe([sys.executable, str(EXAMPLE)], without=[], strict=True)
    report.assert_passed()
    assert set(report.to_json()["not_reached"]) == {"resume", "rising-usage"}
    assert len(with_status(report, "pass")) == 8


@pytest.mark.parametrize("habit", ["silent stays", "noisy", "reads-all"])
def test_ways_of_reading_and_printing(habit):
    report = probe(tiny(*habit.split()), strict=True)
    assert (report.verdict, report.examination.cases) == ("pass", 20)


def test_the_pause_moves_a_clock_even_for_an_agent_that_reads_ahead():
    report = probe(tiny("clock-in-head", "reads-all"), without=["clock", *SLOW[1:]])
    assert with_status(report, "fail") == {"stable-head"}


@pytest.mark.slow
def test_an_agent_that_starts_each_turn_at_once_is_given_time(short_waits):
    source = CHAT + (
        "def turn(text):\n"
        "    agent.history.append(('user', text))\n"
        "    answer = agent.post('Be brief.', agent.history)[0]\n"
        "    time.sleep(0.05)\n"
        "    agent.history.append(('assistant', answer))\n"
        "for line in sys.stdin: threading.Thread(target=turn, args=[line]).start()"
    )
    probe(python(source), strict=True).assert_passed()


@pytest.mark.parametrize(
    ("traits", "left_out", "advice"),
    first_quick(
        ("no-retry swallows-errors", ["rate-limit"], "--without rate-limit"),
        ("knows-its-tools swallows-errors", ["tool-step"], "--tool NAME: get_weather, delete_city"),
        ("knows-its-tools no-retry", ["tool-step", "rate-limit"], "KeyError"),
        ("one-call-only swallows-errors", ["parallel-calls"], "--without parallel-calls"),
    ),
)
def test_what_an_agent_dies_on_is_left_out_and_named(short_waits, traits, left_out, advice):
    report = probe(tiny(*traits.split()))
    assert (report.verdict, report.to_json()["left_out"]) == ("pass", left_out)
    assert reached(report).isdisjoint(left_out)
    assert advice in " ".join(report.examination.warnings)
    assert str(report).splitlines()[2].startswith("warning    Left out: ")


def test_a_fault_is_still_found_in_the_gentler_run():
    assert with_status(probe(tiny("no-retry", "appends-clock")), "fail") == {"no-append"}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (python("print('bye')"), ["no model request", "exited with 0", "| bye"]),
        (python("import sys; sys.stdin.read()"), ["no model request", "printed nothing"]),
        (python("raise SystemExit('no key')"), ["exited with 1", "| no key"]),
        (tiny("one-turn"), ["finished 1 of 9 turns", "{prompt}", "exited with 0"]),
        (tiny("reads-all", "one-message"), ["several turns as one message", "{prompt}"]),
        (tiny("only-retries"), ["the same request again and again"]),
        (tiny("never-stops"), ["did not stop", "40 requests"]),
        (tiny("never-stops", "no-tools"), ["did not stop", "40 requests"]),
    ],
)
def test_an_agent_that_does_not_finish_gets_no_verdict(monkeypatch, command, words):
    monkeypatch.setattr(attempts, "PATIENT", attempts.BRISK)
    error = error_of(probe(command))
    for word in [*words, "OPENAI_BASE_URL=http://127.0.0.1:"]:
        assert word in error


def test_a_tool_that_is_not_offered_is_an_error():
    assert "Did you mean get_weather?" in error_of(probe(tiny(), tool=["get_wether"]))


def test_an_agent_that_hangs_is_given_up():
    hangs = python("import time; time.sleep(600)")
    assert "still running after 0.2 s" in error_of(probe(hangs, timeout=0.2))


@posix_only
@pytest.mark.parametrize(
    ("ending", "verdict"), [("for line in sys.stdin: agent.turn(line)", "pass"), ("", "error")]
)
def test_grandchildren_end_with_the_run(tmp_path, ending, verdict):
    os.mkfifo(tmp_path / "alive")
    alive = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    start = (
        "pipe = open('alive', 'w'); print(1, file=pipe, flush=True)\n"
        "subprocess.Popen(['sh', '-c', 'sleep 20; echo 2'], stdout=pipe)\n"
    )
    assert probe(python(CHAT + start + ending), tmp_path).verdict == verdict
    os.set_blocking(alive, True)
    with open(alive) as pipe:
        # This waits for the grandchild's end, and one that lived on would print too.
        assert pipe.read() == "1\n"


@posix_only
@pytest.mark.parametrize(
    ("trait", "failed"),
    first_quick(("date-in-head", {"stable-head"}), ("", set())),
    ids=["date", "sound"],
)
def test_with_a_prompt_it_resumes_in_a_new_process_and_on_the_next_day(trait, failed):
    report = probe(tiny(trait, "resumes", "compacts", "{state}/chat.json", "{prompt}"))
    assert with_status(report, "fail") == failed
    assert {"resume", "next-day", "compaction"} <= reached(report)


@pytest.mark.slow
def test_history_from_an_earlier_run_is_not_mistaken_for_this_one(tmp_path):
    command = tiny("resumes", "compacts", "chat.json", "{prompt}")
    probe(command, tmp_path, strict=True).assert_passed()
    probe(command, tmp_path, strict=True).assert_passed()


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.slow
def test_an_agent_that_loses_lines_while_it_is_busy(short_waits):
    source = """
    const lines = require("readline/promises").createInterface({ input: process.stdin });
    lines.on("close", () => process.exit(0));
    (async () => {
      for (const messages = [{ role: "system", content: "Be brief." }]; ; ) {
        messages.push({ role: "user", content: await lines.question("> ") });
        const url = process.env.OPENAI_BASE_URL + "/chat/completions";
        const reply = await fetch(url, { method: "POST", body: JSON.stringify({ messages }) });
        messages.push((await reply.json()).choices[0].message);
        await new Promise((saved) => setTimeout(saved, 40));
      }
    })();
    """
    report = probe(["node", "-e", source], without=[*SLOW, "rate-limit"])
    assert (report.verdict, report.examination.cases) == ("pass", 9)
