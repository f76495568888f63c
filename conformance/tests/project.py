"""A user's project in a scratch folder, and the real command line run in it."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from jsonschema import Draft202012Validator

import few_cases
from onehead.core import spec

ROOT = Path(__file__).parents[2]
ONEHEAD = [sys.executable, "-m", "onehead"]
PYTEST = [sys.executable, "-m", "pytest"]
PRELUDE = "from onehead_reference import is_blank, system_block_message as head\n"
PRELUDE += "from onehead_reference import with_system_block as sound\n"


def need(program):
    """The program's path. Without it the test skips, except in CI, where nothing may."""
    return shutil.which(program) or missing(f"needs {program}")


def missing(reason):
    if os.environ.get("ONEHEAD_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


def quick(examples):
    return settings(max_examples=examples, deadline=None, suppress_health_check=list(HealthCheck))


def sampled(examples, *strategies):
    """Like `given`. A tenth of the examples make a quick test, and all of them a slow one."""

    def decorate(test):
        @pytest.mark.parametrize(
            "count", [examples // 10, pytest.param(examples, marks=pytest.mark.slow)]
        )
        def run(count):
            limits = settings(max_examples=count, derandomize=True, database=None, deadline=None)
            limits(given(*strategies)(test))()

        return run

    return decorate


def first_quick(*cases):
    """For `parametrize`: every case but the first is slow."""
    return [cases[0], *(pytest.param(*case, marks=pytest.mark.slow) for case in cases[1:])]


def fits(document, schema):
    Draft202012Validator(spec.read(f"schemas/{schema}.schema.json")).validate(document)
    return True


@dataclass
class Outcome:
    code: int
    out: str
    err: str
    report: dict | None = None

    def __getitem__(self, requirement):
        return next(row for row in self.report["requirements"] if row["id"] == requirement)

    def having(self, status):
        return [row["id"] for row in self.report["requirements"] if row["status"] == status]


class Project:
    def __init__(self, folder, families=None, warm=None):
        """With `families`, onehead and pytest run no other fixed cases: see few_cases.py."""
        self._families, self._warm = families, warm
        self.folder = folder / "project"
        self.folder.mkdir()
        self.report_path = folder / "report.json"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
        return path

    def function(self, body, name="t.py", before=""):
        """Write `build(messages, block)`, with the reference at hand as `sound`."""
        body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
        self.write(
            name, f"{PRELUDE}{textwrap.dedent(before)}\ndef build(messages, block):\n{body}\n"
        )
        return f"{name}:build"

    def run(self, command, **variables):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST")}
        if self._families and command[:3] in (ONEHEAD, PYTEST):
            # A variable may be one that is read at the start, which a fork is past.
            if command[:3] == ONEHEAD and hasattr(os, "fork") and not variables:
                words = command[3:]
                return Outcome(*self._warm.run(self._families, words, self.folder, environment))
            command = [*few_cases.command(command[2], self._families), *command[3:]]
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=environment | variables,
            capture_output=True,
            encoding="utf-8",
            timeout=few_cases.TIMEOUT,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def onehead(self, command, *words, **variables):
        """Every run also shows that the JSON fits its schema and that no frame of ours leaks."""
        self.report_path.unlink(missing_ok=True)
        words = [command, "--json", str(self.report_path), *words]
        outcome = self.run([*ONEHEAD, *words], **variables)
        assert "internal error" not in outcome.err
        assert str(ROOT / "conformance" / "onehead") not in outcome.out + outcome.err
        if self.report_path.exists():
            outcome.report = json.loads(self.report_path.read_bytes())
            assert fits(outcome.report, "report")
            assert outcome.report["verdict"] == ("pass", "fail", "error")[outcome.code]
        return outcome

    def check(self, *words, **variables):
        """Without generated cases, which most tests do not need."""
        return self.onehead("check", "--examples", "0", *words, **variables)

    def pytest(self, *words):
        """Where bytecode is off, rewriting the asserts of Hypothesis would take seconds a run."""
        quick = ["-p", "no:cacheprovider", "--assert=plain"]
        return self.run([*PYTEST, *quick, *words])
