"""Targets that cannot be checked: exit 2, the cause, and no child left behind."""

import os
import signal
import subprocess
import sys
import time

import pytest

import few_cases
from onehead.checking import engine
from onehead.checking.targets import process
from onehead.core.errors import CouldNotCheck
from onehead.core.model import no_progress
from onehead.core.options import Options
from onehead.gate.config import Setup
from project import need

GOOD = "def build(messages, block): return list(messages)"


@pytest.mark.parametrize(
    ("source", "words", "said"),
    [
        (GOOD, ["t.py:biuld"], "Did you mean build?"),
        (GOOD, ["t.py"], "does not name a function"),
        (GOOD, ["other.py:build"], "there is no file other.py"),
        (GOOD, ["no_such_module:build"], "No module named 'no_such_module'"),
        (GOOD, ["t.py:build", "--python", "no/python"], "no Python interpreter"),
        (GOOD, ["t.py:build", "--profile", "opnai"], "Did you mean openai?"),
        (GOOD, ["t.py:build", "--ignore", "no-appends"], "Did you mean no-append?"),
        (GOOD, ["t.py:build", "--baseline", "none.json"], "there is no baseline"),
        (GOOD, ["--", "no-such-program"], "no such program"),
        ("build = 3", ["t.py:build"], "not a function"),
        ("def build(:", ["t.py:build"], "SyntaxError"),
        ("print('last words'); raise SystemExit(0)", ["t.py:build"], "last words"),
        ("import os; os._exit(7)", ["t.py:build"], "exited with code 7"),
        ("def build(messages): return messages", ["t.py:build"], "wrong signature"),
        ("def build(b, m): return [b.strip(), *m]", ["t.py:build"], "takes (block, messages)"),
        (f"{GOOD}\nto_native = list", ["t.py:build"], "both to_native and from_native"),
        (f"{GOOD}\nto_native = from_native = int", ["t.py:build"], "the glue raised TypeError"),
        ("def build(m, b):\n while 1: pass", ["t.py:build", "--timeout", ".2"], "within 0.2 s"),
    ],
)
def test_a_python_target(project, source, words, said):
    project.write("t.py", source)
    outcome = project.check(*words)
    assert (outcome.code, outcome.out) == (2, "")
    assert said in outcome.err


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("export const other = 1;", "It exports: other"),
        ("import 'no-such-package';", "no-such-package"),
        ("export const build = ({ messages }) => [...messages];", "wrong signature"),
        ("export const build = (b, m) => [b.trim(), ...m];", "takes (block, messages)"),
    ],
)
def test_a_javascript_target(project, source, said):
    need("node")
    project.write("t.mjs", source)
    outcome = project.check("t.mjs:build")
    assert outcome.code == 2
    assert said in outcome.err


def test_a_missing_node(project):
    project.write("t.mjs", "")
    outcome = project.check("t.mjs:build", PATH="")
    assert outcome.code == 2
    assert "needs Node.js" in outcome.err


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("", "exited with code 0"),
        ("print('hello')", 'not JSON: "hello"'),
        ("print('[]')", "not an object"),
        ("print(input())", 'neither "result" nor "error"'),
        ("""print('{"id": 99, "result": []}')""", '"id" is not 1'),
        ("""print('{"id": 1, "result": [], "input": 3}')""", '"input" has the wrong type'),
        ("while True: print('x' * 99999, end='')", "flooded its output"),
        ("while True: print()", "flooded its output"),
        ("while True: print('complaint\\n' * 9999, file=sys.stderr)", "flooded its output"),
    ],
)
def test_an_adapter(project, source, said):
    script = f"import sys; print('complaint', file=sys.stderr, flush=True)\n{source}"
    outcome = project.check("--", sys.executable, "-c", script)
    assert outcome.code == 2
    assert said in outcome.err
    assert "complaint" in outcome.err


def test_an_adapter_that_hangs_from_the_start(monkeypatch, tmp_path):
    monkeypatch.setattr(process, "_START_SECONDS", 0.2)
    options = {"command": [sys.executable, "-c", "input(); input()"], "timeout": 0.1, "examples": 0}
    with pytest.raises(CouldNotCheck, match="gave no answer within"):
        engine.examine(Setup("check", "", Options.of(options), tmp_path), [], no_progress)


def _is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(
    "ending",
    [
        None,
        "SIGINT",
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("SIGTERM", "SIGKILL")),
    ],
)
def test_no_child_outlives_the_run(project, ending):
    need("ps")
    if ending == "SIGKILL" and sys.platform != "linux":
        pytest.skip("only Linux can promise it")
    before = """
        import os, subprocess, time
        child = subprocess.Popen(["sleep", "99"])
        open("pids", "a").write(f"{os.getpid()} {child.pid} ")
    """
    stall = "if block is None: open('stalled', 'w'); time.sleep(99)\n" if ending else ""
    target = project.function(stall + "return sound(messages, block)", before=before)
    words = ["check", target, "--examples", "0", "--timeout", "90", "--side-effects"]
    command = [*few_cases.command("onehead"), *words]
    with subprocess.Popen(command, cwd=project.folder, stderr=subprocess.PIPE) as run:
        while ending and run.poll() is None and not project.folder.joinpath("stalled").exists():
            time.sleep(0.05)
        if ending:
            run.send_signal(getattr(signal, ending))
        assert run.communicate(timeout=60)[1] == b""
    assert run.returncode == {None: 0, "SIGINT": 130, "SIGTERM": 143, "SIGKILL": -9}[ending]
    pids = project.folder.joinpath("pids").read_text().split()
    assert pids
    # After SIGKILL it is the system that ends them, a moment later.
    deadline = time.monotonic() + 5 * (ending == "SIGKILL")
    while any(map(_is_running, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(_is_running, pids))
