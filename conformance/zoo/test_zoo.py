"""Each fault is caught under a requirement that it claims, and each oddity passes.

ONEHEAD_SEEDS=20 gives every specimen every seed. By default each gets one of the twenty.
"""

import os
import re

import pytest
from catalogue import FOLDER, SPECIMENS, outcome

from onehead.core import spec

SEEDS = int(os.environ.get("ONEHEAD_SEEDS", "0"))
RUNS = [
    pytest.param(specimen, seed, id=f"{specimen.name}-{seed}")
    for seed in range(SEEDS or 20)
    for number, specimen in enumerate(SPECIMENS)
    if SEEDS or seed == number % 20
]


@pytest.mark.parametrize(("specimen", "seed"), RUNS)
def test_verdict(specimen, seed):
    report = specimen.check(seed)
    found, expected = outcome(report), specimen.expected
    if "fail" in expected.values():
        assert report.verdict == "fail", str(report)
        assert found.items() & expected.items(), str(report)
    else:
        assert found == expected, str(report)


@pytest.mark.parametrize(
    "specimen", [s for s in SPECIMENS if s.needs_generation], ids=lambda s: s.name
)
def test_no_fixed_case_shows_it(specimen):
    assert outcome(specimen.check(examples=0)) == {}


def test_every_check_has_a_fault_that_trips_it():
    tripped = {name for s in SPECIMENS for name, status in s.expected.items() if status == "fail"}
    assert tripped == {rule.id for rule in spec.REQUIREMENTS.values() if rule.function}


def test_no_specimen_is_left_out_by_a_mistyped_claim():
    sources = [path.read_text("utf-8") for path in FOLDER.glob("*.*") if path.name != "kit.py"]
    pattern = (
        r"^(?:export )?(?:async )?(?:def|function|class) (?!accepts|to_native|from_native)[a-zA-Z]"
    )
    assert sum(len(re.findall(pattern, text, re.MULTILINE)) for text in sources) == len(SPECIMENS)
    faulty = sum("fail" in specimen.expected.values() for specimen in SPECIMENS)
    assert faulty >= 60
    assert len(SPECIMENS) - faulty >= 10
