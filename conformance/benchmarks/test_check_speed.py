"""Whole commands, start-up included. Each round runs the two that are compared, back to back."""

import os
import shutil
import statistics
import subprocess
import sys
import time

import psutil
import pytest

from onehead.checking.reading.changes import changes
from onehead.checking.reading.contract import Contract
from onehead.core.options import Options
from project import ONEHEAD, ROOT, missing

sys.path.insert(0, str(ROOT / "conformance/third_party"))

from board.environments import Release, environment
from board.runs import workspace

ROUNDS = int(os.environ.get("ONEHEAD_ROUNDS", "7"))
ROLES = ("user", "assistant")
ZOO = ROOT / "conformance/zoo/specimens"
CHECK = [*ONEHEAD, "check"]
REFERENCE = [*CHECK, "onehead_reference:with_system_block"]
APPENDS_A_MEGABYTE = [*CHECK, f"{ZOO}/false_greens.py:appends_a_megabyte", "--profile", "openai"]
BASELINE = [sys.executable, "-m", "pytest", "-q", "-c", os.devnull, "-p", "no:cacheprovider"]
TYPESCRIPT = """export function build<T>(messages: T[], block: string | null): unknown[] {
  const head = { role: "user", content: `[SYSTEM_INSTRUCTIONS]\\n\\n${block}`, timestamp: 0 };
  return [...(block?.trim() ? [head] : []), ...messages];
}"""
OF_EACH_PROFILE = """
def openai(messages, block):
    head = [{"role": "system", "content": block}] if block and block.strip() else []
    return [*head, *messages]

def pair(messages, block):
    return block if block and block.strip() else None, list(messages)
"""
DISCARDING = """
import kit

def discarding(messages, *block):
    {}(messages, *block)
    return {}
"""
AWKWARD_CONSTANTS = rf"""
import re
from onehead_reference import with_system_block

TABLE = "{"lorem ipsum " * 200_000}"
LIMIT = {10**40}
PATTERNS = [re.compile(p) for p in (r"(?=a)b", r"(x)(?!\1)\1", r"(y{{9999}}){{9999}}")]

def build(messages, block):
    if len(messages) > LIMIT or block == TABLE or any(p.match(block or "") for p in PATTERNS):
        pass
    return with_system_block(messages, block)
"""
AROUND_INSTRUCTOR = """
import contextlib, copy
from instructor_json import build as failing

def passing(messages):
    with contextlib.suppress(Exception):
        failing(copy.deepcopy(messages))
    return [{"role": "system", "content": "Answer."}, *messages]
"""


@pytest.fixture
def compare(benchmark, tmp_path):
    def run(command, code, times):
        variables = os.environ | {"HYPOTHESIS_NO_PLUGINS": "1"}
        started = time.perf_counter()
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True)
        times.append(time.perf_counter() - started)
        assert done.returncode == code, done.stdout + done.stderr

    def compare(command, against, code=0):
        ours, theirs = [], []
        benchmark.pedantic(
            lambda: run(command, code, ours),
            setup=lambda: run(against, 0, theirs),
            rounds=ROUNDS,
            warmup_rounds=1,
        )
        seconds, other = (statistics.median(times[-ROUNDS:]) for times in (ours, theirs))
        benchmark.extra_info.update(
            ratio=round(seconds / other, 2), seconds=round(seconds, 2), against=round(other, 2)
        )

    return compare


def test_the_reference_against_the_plain_suite(compare):
    # No plugin but its own is loaded, so that the plain suite is as quick as it can be.
    plugins = ["--disable-plugin-autoload", "-p", "_hypothesis_pytestplugin"]
    compare(REFERENCE, [*BASELINE, *plugins, ROOT / "conformance/test_invariants.py"])


@pytest.mark.parametrize(
    "specimen",
    [
        "wrong_place.py:appends_a_clock",
        "wrong_history.py:keeps_the_last_thousand",
        "wrong_head.py:cuts_a_huge_block",
        "wrong_head.py:caches_by_the_start_of_the_block",
    ],
)
def test_a_failing_check_against_a_passing_one(compare, specimen):
    compare([*CHECK, f"{ZOO / specimen}"], REFERENCE, code=1)


def test_a_failing_check_of_instructor_against_a_passing_one(compare, tmp_path):
    shutil.copy(ROOT / "conformance/third_party/functions/instructor_json.py", tmp_path)
    tmp_path.joinpath("t.py").write_text(AROUND_INSTRUCTOR, "utf-8")
    python = tmp_path / ".venv/bin/python"
    check = [*CHECK, "--profile", "openai", "--no-block", "--python", python]
    with workspace() as folder:
        released = environment("released", folder, os.environ)
        released.provide()
        released.enter(tmp_path, Release("instructor", "1.15.4"))
        # This leaves bytecode, which check reads but does not write.
        subprocess.run([python, "-E", tmp_path / "instructor_json.py"], check=True)
        compare([*check, "t.py:failing"], [*check, "t.py:passing"], code=1)


@pytest.mark.parametrize("profile", ["anthropic", "gemini", "responses"])
def test_a_profile_against_openai(compare, tmp_path, profile):
    tmp_path.joinpath("t.py").write_text(OF_EACH_PROFILE, "utf-8")
    compare(
        [*CHECK, "t.py:pair", "--profile", profile], [*CHECK, "t.py:openai", "--profile", "openai"]
    )


@pytest.mark.parametrize(
    ("module", "name", "shape", "flags"),
    [
        ("editors", "keeps_the_newest", "", "--allow trim"),
        ("editors", "joins_neighbours", "", "--allow merge"),
        ("editors", "cuts_long_results", "", "--allow clip"),
        ("converters", "convert", "--inline-block", "--returns anthropic --allow hoist"),
    ],
)
def test_an_editor_or_converter_against_one_that_discards_its_work(
    compare, tmp_path, module, name, shape, flags
):
    for file in ("kit.py", f"{module}.py"):
        shutil.copy(ZOO / file, tmp_path)
    with tmp_path.joinpath(f"{module}.py").open("a", encoding="utf-8") as source:
        source.write(
            DISCARDING.format(name, "list(messages)" if shape else "kit.chat(messages, *block)")
        )
    check = [*CHECK, "--profile", "openai", *shape.split()]
    compare([*check, f"{module}.py:{name}", *flags.split()], [*check, f"{module}.py:discarding"])


@pytest.mark.parametrize("text", ["Message {}", "The same"], ids=["distinct", "repeated"])
def test_judging_a_trim_of_20000_messages_against_one_of_5000(benchmark, text):
    """A ratio of 4 is linear."""
    contract = Contract.of(Options(profile="openai", allow=("trim",)))

    def seconds(size):
        history = [{"role": ROLES[n % 2], "content": text.format(n)} for n in range(size)]
        started = time.process_time()
        assert not changes(history, history[size // 2 :], contract).kinds
        assert changes(history, history[size // 2 : -1] + history[:1], contract).kinds
        return time.process_time() - started

    pairs = []
    benchmark.pedantic(lambda: pairs.append((seconds(20_000), seconds(5_000))), rounds=ROUNDS)
    large, small = map(statistics.median, zip(*pairs, strict=True))
    benchmark.extra_info.update(ratio=round(large / small, 2), seconds=round(large, 2))


def test_an_appended_megabyte_against_the_reference(compare):
    compare(APPENDS_A_MEGABYTE, REFERENCE, code=1)


def test_awkward_constants_against_none(compare, tmp_path):
    tmp_path.joinpath("t.py").write_text(AWKWARD_CONSTANTS, "utf-8")
    compare([*CHECK, "t.py:build"], REFERENCE)


@pytest.mark.parametrize(
    ("program", "file"), [(sys.executable, "py"), ("node", "mjs")], ids=["python", "node"]
)
def test_an_adapter_against_python(compare, program, file):
    compare(
        [*CHECK, "--", program, ROOT / f"conformance/examples/adapters/adapter.{file}"], REFERENCE
    )


@pytest.mark.parametrize("loader", ["jiti", "tsx"])
def test_typescript_against_python(compare, tmp_path, loader):
    installed = ROOT / ".cache" / loader / "node_modules"
    if not installed.is_dir():
        missing(f"needs npm install --prefix .cache/{loader} {loader}")
    tmp_path.joinpath("node_modules").symlink_to(installed)
    tmp_path.joinpath("t.ts").write_text(TYPESCRIPT, "utf-8")
    compare([*CHECK, "t.ts:build"], REFERENCE)


@pytest.mark.parametrize(
    ("command", "code"), [(REFERENCE, 0), (APPENDS_A_MEGABYTE, 1)], ids=["reference", "megabyte"]
)
def test_memory_of_all_processes_together(benchmark, command, code):
    def peak():
        most = 0
        with psutil.Popen(command, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None:
                try:
                    most = max(
                        most, sum(p.memory_info().rss for p in (run, *run.children(recursive=True)))
                    )
                except psutil.Error:
                    continue
                time.sleep(0.005)
        assert run.returncode == code
        return most

    benchmark.extra_info["megabytes"] = round(benchmark.pedantic(peak) / 1e6)
