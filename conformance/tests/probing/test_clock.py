"""The moved clock, inside running agents."""

import json
import shutil
import sys
import time

import pytest

from agent_runs import SLOW, TINY, probe, python, reached, tiny, with_status

CHAT = f"""
import sys, time
sys.path.insert(0, {str(TINY.parent)!r})
from agent_tiny import TinyAgent
"""
NODE = """
(async () => {
  const history = [];
  for await (const content of require("readline").createInterface({ input: process.stdin })) {
    history.push({ role: "user", content });
    const messages = [{ role: "system", content: `Be brief. ${%s}` }, ...history];
    const url = process.env.OPENAI_BASE_URL + "/chat/completions";
    const reply = await fetch(url, { method: "POST", body: JSON.stringify({ messages }) });
    history.push((await reply.json()).choices[0].message);
  }
})();
"""
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")


@pytest.mark.parametrize("unit", ["minute", "hour", "weekday", "date"])
@pytest.mark.parametrize("habit", ["", pytest.param("reads-all", marks=pytest.mark.slow)])
def test_a_coarse_clock_in_the_head_fails(unit, habit):
    assert with_status(probe(tiny(f"{unit}-in-head", habit)), "fail") == {"stable-head"}


def test_time_runs_forward_from_the_past_to_the_truth(tmp_path):
    source = CHAT + (
        "agent, log = TinyAgent('chat'), open('times', 'w', 1)\n"
        "for line in sys.stdin: print(time.time(), file=log); agent.turn(line)"
    )
    started = time.time()
    assert {"clock", "next-day"} <= reached(probe(python(source), tmp_path))
    times = [float(line) for line in (tmp_path / "times").read_text().split()]
    assert times == sorted(times)
    assert times[0] < started - 86_400
    assert started < times[-1] < time.time()


@pytest.mark.parametrize("left_out", ["clock", "next-day"])
def test_the_date_can_be_left_alone(left_out):
    report = probe(tiny("date-in-head"), without=[*SLOW, left_out])
    assert "next-day" not in reached(report)
    if time.localtime()[3:5] != (0, 0):
        assert report.verdict == "pass"


def test_an_agents_own_sitecustomize_still_runs(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("TRAIT = 'date-in-head'")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    source = CHAT + (
        "agent = TinyAgent('chat', sys.modules['sitecustomize'].TRAIT)\n"
        "for line in sys.stdin: agent.turn(line)"
    )
    assert with_status(probe(python(source)), "fail") == {"stable-head"}


@needs_node
@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "failed"),
    [
        ("mine", set()),
        ("mine + new Date().toISOString().slice(0, 10)", {"stable-head"}),
        ("new Intl.DateTimeFormat('en', { weekday: 'long' }).format()", {"stable-head"}),
    ],
)
def test_in_node_with_its_own_options(tmp_path, monkeypatch, ending, failed):
    (tmp_path / "my own.cjs").write_text("globalThis.mine = 'Today: ';")
    monkeypatch.setenv("NODE_OPTIONS", f"--require {json.dumps(str(tmp_path / 'my own.cjs'))}")
    report = probe(["node", "-e", NODE % ending], without=[*SLOW, "rate-limit"])
    assert (with_status(report, "fail"), "clock" in reached(report)) == (failed, True)


def test_a_launcher_with_a_moved_clock_does_not_count_for_its_agent():
    deaf = [sys.executable, "-E", *tiny()[1:]]
    report = probe(python(f"import subprocess; subprocess.run({deaf!r})"))
    assert "could not be moved" in report.to_json()["not_reached"]["clock"]
    assert "after a moved clock" in report["stable-head"].not_tried


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs time zones")
def test_a_new_process_whose_clock_is_out_of_reach_gets_another_time_zone():
    words = tiny("date-in-head", "resumes", "{state}/chat.json", "{prompt}")[1:]
    report = probe([sys.executable, "-E", *words])
    assert with_status(report, "fail") == {"stable-head"}
    assert reached(report) & {"clock", "next-day", "resume"} == {"next-day", "resume"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("traits", "failed", "left_out"),
    [
        ("expires=1800", set(), ["clock"]),
        ("expires=1800 date-in-head", {"stable-head"}, ["clock"]),
        ("forgets", {"history-intact"}, []),
    ],
)
def test_a_session_that_expires_is_not_blamed_for_forgetting(traits, failed, left_out):
    report = probe(tiny(*traits.split()))
    assert (with_status(report, "fail"), report.to_json()["left_out"]) == (failed, left_out)
