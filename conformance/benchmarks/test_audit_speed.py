"""`onehead audit`, start-up included, against a loop that only calls json.loads on each line."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest

MAKE_LOG = Path(__file__).with_name("make_log.py")
PARSE_ONLY = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"
ROUNDS = int(os.environ.get("ONEHEAD_ROUNDS", "7"))
FAULTY = ("clock", "new-head")
LARGE = int(os.environ.get("ONEHEAD_LARGE_LOG_MB", "2000"))

pytestmark = pytest.mark.skipif(not hasattr(os, "wait4"), reason="needs a child's resource usage")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(*words, exit_code=0):
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) == exit_code
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak / 1e6)


def audit(log):
    code = int(log.stem in FAULTY)
    return cost_of("-m", "onehead", "audit", log, "--require", "stable-head", exit_code=code)


def best(costs):
    return Cost(*map(min, zip(*costs, strict=True)))


@pytest.fixture
def make_log(tmp_path):
    def make(megabytes, kind="sound"):
        path = tmp_path / f"{kind}.jsonl"
        with path.open("wb") as file:
            subprocess.run(
                [sys.executable, MAKE_LOG, str(megabytes), kind], stdout=file, check=True
            )
        return path

    yield make
    for path in tmp_path.iterdir():
        path.unlink()


@pytest.mark.parametrize("kind", ["sound", *FAULTY, "markers", "trace"])
def test_200_mb_against_parsing(benchmark, make_log, kind):
    # With --benchmark-disable it is only run to see that it still works.
    log = make_log(10 if benchmark.disabled else 200, kind)
    parses, audits = [], []
    benchmark.pedantic(
        lambda: audits.append(audit(log)),
        setup=lambda: parses.append(cost_of("-c", PARSE_ONLY, log)),
        rounds=ROUNDS,
    )
    if benchmark.disabled:
        return
    parsing, auditing = best(parses), best(audits)
    benchmark.extra_info.update(
        time_ratio=round(auditing.seconds / parsing.seconds, 2),
        cpu_ratio=round(auditing.cpu_seconds / parsing.cpu_seconds, 2),
        megabytes=round(auditing.megabytes),
    )


def test_a_long_chain_against_one_a_quarter_as_long(benchmark, make_log):
    """Five megabytes are about 10,000 requests. A ratio of four or less is linear."""
    megabytes = 1 if benchmark.disabled else 5
    short = audit(make_log(megabytes, "chain"))
    long = benchmark.pedantic(audit, [make_log(4 * megabytes, "chain")])
    benchmark.extra_info.update(
        cpu_seconds=round(short.cpu_seconds, 1),
        megabytes=round(short.megabytes),
        cpu_ratio=round(long.cpu_seconds / short.cpu_seconds, 2),
        memory_ratio=round(long.megabytes / short.megabytes, 2),
    )


def test_a_large_log_against_parsing(benchmark, make_log):
    """Parsing is linear, so the same ratio to it at ten times the size shows that audit is."""
    log = make_log(LARGE)
    parsing = cost_of("-c", PARSE_ONLY, log)
    large = benchmark.pedantic(audit, [log])
    benchmark.extra_info.update(
        cpu_ratio=round(large.cpu_seconds / parsing.cpu_seconds, 2),
        megabytes=round(large.megabytes),
    )
