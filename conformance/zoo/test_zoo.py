"""Each fault is caught under a requirement that it claims, and each oddity passes.

A faulty specimen is stopped at its fault. A few also run to their report, and `-m slow` runs the
others so. ONEHEAD_SEEDS=20 gives every specimen every seed. By default each gets one of the twenty.
"""

import os
import re

import pytest
from catalogue import FOLDER, SPECIMENS, outcome

from onehead.checking.violations.tally import Tally
from onehead.core import spec

SEEDS = int(os.environ.get("ONEHEAD_SEEDS", "0"))
FAULTY = [specimen for specimen in SPECIMENS if "fail" in specimen.expected.values()]
ONE_FOR_EACH_RULE = list({next(iter(s.expected)): s for s in reversed(FAULTY)}.values())


def runs(specimens, *marks):
    return [
        pytest.param(specimen, seed, id=f"{specimen.name}-{seed}", marks=marks)
        for seed in range(SEEDS or 20)
        for number, specimen in enumerate(SPECIMENS)
        if specimen in specimens and (SEEDS or seed == number % 20)
    ]


class Caught(BaseException):
    """No `Exception`, which Hypothesis would take for a failure of its own."""


@pytest.mark.parametrize(("specimen", "seed"), runs([s for s in SPECIMENS if s not in FAULTY]))
def test_no_false_alarm(specimen, seed):
    report = specimen.check(seed)
    assert outcome(report) == specimen.expected, str(report)


@pytest.mark.parametrize(("specimen", "seed"), runs(FAULTY))
def test_the_fault_is_caught(specimen, seed, monkeypatch):
    add = Tally.add

    def add_and_stop(tally, *arguments):
        add(tally, *arguments)
        if any(group.best.requirement in specimen.expected for group in tally.failing):
            raise Caught

    monkeypatch.setattr(Tally, "add", add_and_stop)
    with pytest.raises(Caught):
        print(specimen.check(seed))


@pytest.mark.parametrize(
    ("specimen", "seed"),
    runs(ONE_FOR_EACH_RULE)
    + runs([s for s in FAULTY if s not in ONE_FOR_EACH_RULE], pytest.mark.slow),
)
def test_the_report_names_the_fault(specimen, seed):
    report = specimen.check(seed)
    assert report.verdict == "fail", str(report)
    assert outcome(report).items() & specimen.expected.items(), str(report)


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
    assert len(FAULTY) >= 60
    assert len(SPECIMENS) - len(FAULTY) >= 10
