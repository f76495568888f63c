"""onehead probe, as it is typed."""

import json
import os
import shlex
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from agent_runs import command_line, python, tiny
from onehead.cli import onehead
from project import fits

QUICK = ("--without", "pause")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(onehead, words, catch_exceptions=False)


def test_a_failure_is_printed_recorded_and_agreed_on_by_audit(tmp_path):
    flags = [*QUICK, "--record", "log.jsonl", "--json", "report.json"]
    probed = command_line("probe", *flags, "--", *tiny("appends-clock"), folder=tmp_path)
    assert (probed.returncode, probed.stderr) == (1, "")
    assert "FAIL no-append" in probed.stdout
    assert "Again: onehead probe --without pause -- " in probed.stdout
    assert fits(json.loads((tmp_path / "report.json").read_text()), "report")
    lines = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text().splitlines()]
    assert {tuple(line) for line in lines} == {
        ("format", "path", "body", "status", "response", "turn")
    }
    assert {line["turn"] for line in lines} == set(range(1, 12))
    assert command_line("audit", "log.jsonl", folder=tmp_path).returncode == 1


@pytest.mark.slow
def test_a_configured_agent_and_its_baseline(run, tmp_path):
    command = json.dumps(tiny("forgets", "knows-its-tools"))
    options = 'tool = ["get_weather"]\nwithout = ["pause"]\nusage = 9'
    (tmp_path / "onehead.toml").write_text(f"[probe.bot]\ncommand = {command}\n{options}")
    assert run("probe").exit_code == 1
    assert run("probe", "bot", "--update-baseline").exit_code == 0
    assert "known history-intact" in run("probe", "bot").output
    assert "Did you mean bot?" in run("probe", "bott").output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no target was given"),
        (["--", "onehead-no-such-agent"], "there is no such program"),
        (["--without", "paws", "--", "agent"], "Did you mean pause?"),
        (["--tool", "read={", "--", "agent"], "NAME=JSON"),
        (["--agent", "pie"], "Did you mean pi?"),
        (["--record", ".", "--", "agent"], "could not write"),
        (["--serve", "app", "--", "agent"], "needs {port}"),
        (["--serve", "app '{port}", "--", "agent"], "no closing quotation"),
        (["--serve", "app {port}", "--", "send", "{user}"], "needs {prompt}"),
        (["--block", " ", "--", "agent"], "--block"),
        (["--", *python("pass")], "no model request"),
    ],
)
def test_what_cannot_be_checked_exits_2(run, words, message):
    result = run("probe", *words)
    assert (result.exit_code, message in result.stderr) == (2, True), result.output


@pytest.mark.skipif(sys.platform != "linux", reason="needs signals, and the adoption of orphans")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("role", ["agent", "service"])
@pytest.mark.slow
def test_nothing_outlives_onehead(tmp_path, name, role):
    os.mkfifo(tmp_path / "alive")
    source = """
import subprocess, time
pipe = open("alive", "w", 1)
for script in ("sleep 30; echo in another session", "(sleep 30; echo an orphan) &"):
    subprocess.Popen(["sh", "-c", script], stdout=pipe, start_new_session=True)
time.sleep(1)
print("ready", file=pipe)
time.sleep(30)
print("the process itself", file=pipe)
"""
    served = ["--serve", shlex.join([*python(source), "{port}"]), "--", "true"]
    words = served if role == "service" else ["--", *python(source)]
    command = [sys.executable, "-m", "onehead", "probe", *words]
    number = getattr(signal, name)
    with subprocess.Popen(command, cwd=tmp_path) as process, open(tmp_path / "alive") as alive:
        assert alive.readline() == "ready\n"
        process.send_signal(number)
        assert alive.read() == ""
    assert process.returncode == (-number if name == "SIGKILL" else 128 + number)


def test_the_server_is_loaded_only_when_it_is_needed():
    source = "import sys, onehead.cli, onehead.pytest_plugin; sys.exit('aiohttp' in sys.modules)"
    assert subprocess.run(python(source)).returncode == 0


def test_a_command_can_be_imported_before_the_command_line():
    source = "import onehead.cli.probe"
    assert subprocess.run([sys.executable, "-c", source], check=False).returncode == 0
