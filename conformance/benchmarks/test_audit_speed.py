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
LARGE = int(os.environ.get("ONEHEAD_LARGE_LOG_MB", "2000"))

pytestmark = pytest.mark.skipif(not hasattr(os, "wait4"), reason="needs a child's resource usage")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(*words):
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak / 1e6)


def audit(log):
    return cost_of("-m", "onehead", "audit", log, "--require", "no-append")


def best(costs):
    return Cost(*map(min, zip(*costs, strict=True)))


@pytest.fixture
def make_log(tmp_path):
    def make(megabytes):
        path = tmp_path / f"{megabytes}.jsonl"
        with path.open("wb") as file:
            subprocess.run([sys.executable, MAKE_LOG, str(megabytes)], stdout=file, check=True)
        return path

    yield make
    for path in tmp_path.iterdir():
        path.unlink()


def test_200_mb_against_parsing(benchmark, make_log):
    log = make_log(200)
    parses, audits = [], []
    benchmark.pedantic(
        lambda: audits.append(audit(log)),
        setup=lambda: parses.append(cost_of("-c", PARSE_ONLY, log)),
        rounds=ROUNDS,
    )
    parsing, auditing = best(parses), best(audits)
    benchmark.extra_info.update(
        time_ratio=round(auditing.seconds / parsing.seconds, 2),
        cpu_ratio=round(auditing.cpu_seconds / parsing.cpu_seconds, 2),
        megabytes=round(auditing.megabytes),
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
