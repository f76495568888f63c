"""From a wheel, from a git URL and as a GitHub Action, each outside the checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from project import ROOT, need

SOUND = "return sound(messages, block)"
FIRST_FAULT = "return [head(block), *messages] if block else list(messages)"
BOTH_FAULTS = "return ([head(block), *messages] if block else list(messages)) + ['tick']"
SECOND_FAULT = "return sound(messages, block) + ['tick']"


def _install(folder, requirement, *flags):
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--python", folder, *flags, requirement], check=True)
    return folder / ("Scripts" if os.name == "nt" else "bin")


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    # By way of the source distribution, which shows that it is whole too.
    subprocess.run([sys.executable, "-m", "uv", "build", "-q", "-o", folder, ROOT], check=True)
    return _install(folder / "environment", next(folder.glob("*.whl")), "--compile-bytecode")


@pytest.mark.slow
def test_a_git_url(project, tmp_path):
    scripts = _install(tmp_path / "environment", f"git+{ROOT.as_uri()}")
    assert (
        project.run([scripts / "onehead", "check", "onehead_reference:with_system_block"]).code == 0
    )


def test_the_wheel_carries_what_each_command_reads(project, from_wheel):
    onehead = from_wheel / "onehead"
    assert project.run([onehead, "check", "onehead_reference:with_system_block"]).code == 0
    adapter = (
        "export const f = (m, b) => [{role: 'system', content: b}].slice(+!b?.trim()).concat(m)"
    )
    project.write("t.mjs", adapter)
    assert project.run([onehead, "check", "t.mjs:f", "--profile", "openai"]).code == 0
    agent = [from_wheel / "python", ROOT / "conformance/examples/agent.py"]
    assert project.run([onehead, "probe", "--record", "log.jsonl", "--", *agent]).code == 0
    assert project.run([onehead, "audit", "log.jsonl", "--html", "page.html"]).code == 0
    assert sorted(os.listdir(project.folder)) == ["log.jsonl", "page.html", "t.mjs"]


def test_an_unrelated_suite_runs_as_before(project, from_wheel):
    source = """
        import pytest
        @pytest.mark.parametrize("benchmark", ["arithmetic", "trivia"])
        def test_score(benchmark):
            assert benchmark.isalpha()
    """
    project.write("test_it.py", source)
    assert "2 passed" in project.run([from_wheel / "pytest", "-W", "error"]).out


@pytest.mark.slow
def test_a_project_adopts_the_gate(project, from_wheel):
    def gate(body):
        project.function(body)
        command_line = project.run([from_wheel / "onehead", "check", "t.py:build"])
        tests = project.run([from_wheel / "pytest", "--onehead", "t.py:build"])
        assert command_line.code == tests.code
        return tests

    assert gate(SOUND).code == 0
    assert gate(FIRST_FAULT).code == 1
    project.run([from_wheel / "onehead", "check", "t.py:build", "--update-baseline"])
    assert "1 xfailed" in gate(FIRST_FAULT).out
    assert "FAIL no-append" in gate(BOTH_FAULTS).out
    assert "1 failed" in gate(SECOND_FAULT).out
    assert "stale baseline entry" in gate(SOUND).out


ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))


def _run_step(project, step, runner, inputs):
    given = {name: row["default"] for name, row in ACTION["inputs"].items()} | inputs
    variables = {
        name: re.sub(r"\$\{\{ inputs\.([\w-]+) }}", lambda found: given[found[1]], value)
        for name, value in step["env"].items()
    }
    assert "${{" not in step["run"]
    return project.run(["bash", "-eo", "pipefail", "-c", step["run"]], **runner, **variables)


@pytest.mark.slow
def test_the_steps_of_the_action(project, tmp_path):
    install, run = ACTION["runs"]["steps"]
    runner = {
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_WORKSPACE": str(project.folder),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "GITHUB_OUTPUT": str(tmp_path / "output"),
    }
    assert install["working-directory"] == run["working-directory"]
    assert _run_step(project, install, runner, {"python": "gone/python"}).code == 2
    from_the_workspace = {"python": os.path.relpath(sys.executable, tmp_path)}
    elsewhere = runner | {"GITHUB_WORKSPACE": str(tmp_path)}
    assert _run_step(project, install, elsewhere, from_the_workspace).code == 0

    # junitparser is only in the project's own environment.
    project.function(SECOND_FAULT, "my $(touch x).py", before="import junitparser")
    inputs = {"python": sys.executable, "args": "'my $(touch x).py:build' --seed 3"}
    failed = _run_step(project, run, runner, inputs)
    assert failed.code == 1
    assert "\n::error title=onehead no-append%3A " in failed.out
    assert ",file=my $(touch x).py,line=4::" in failed.out
    assert "❌ **fail** | `no-append`" in Path(runner["GITHUB_STEP_SUMMARY"]).read_text("utf-8")
    assert Path(runner["GITHUB_OUTPUT"]).read_text().startswith("verdict=fail\n")
    assert not project.folder.joinpath("x").exists()

    sound_log = str(ROOT / "spec/wire/plain-loop.chat.jsonl")
    assert _run_step(project, run, runner, {"command": "audit", "args": sound_log}).code == 0
    assert _run_step(project, run, runner, {"command": "--version"}).code == 2


def test_actionlint_accepts_the_workflows_and_the_action_that_they_use():
    subprocess.run([need("actionlint")], cwd=ROOT, check=True)
