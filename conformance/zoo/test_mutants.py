"""mutmut on the reference, with the conformance suite as its only test."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import onehead_reference
from onehead.core import spec

pytestmark = pytest.mark.slow

# A copy under another name, since the suite takes its own idea of a head from the original.
SUITE = f"""
from datetime import datetime

import pytest
import mutated
import onehead


def test_function():
    # mutmut runs only the tests that it saw call the mutated function in their own process.
    mutated.with_system_block([], "a")
    onehead.conformance(mutated.with_system_block, profile="exact")


def test_stamp_vectors():
    for vector in {spec.read("vectors/stamp.json")["vectors"]!a}:
        moment = datetime.fromisoformat(vector["received_at"])
        assert mutated.stamp(vector["text"], moment) == vector["result"]
        with pytest.raises(ValueError, match="^received_at needs a time zone"):
            mutated.stamp(vector["text"], moment.replace(tzinfo=None))
"""


def test_every_mutant_that_changes_behaviour_dies(tmp_path):
    source = Path(onehead_reference.__file__).parent
    shutil.copytree(source, tmp_path / "mutated", ignore=shutil.ignore_patterns("__pycache__"))
    tmp_path.joinpath("tests").mkdir()
    tmp_path.joinpath("tests/test_suite.py").write_text(SUITE, "utf-8")
    tmp_path.joinpath("setup.cfg").write_text("[mutmut]\nsource_paths = mutated\n")

    def mutmut(*words):
        command = [str(Path(sys.executable).with_name("mutmut")), *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    mutmut("run")
    results = dict(
        line.strip().split(": ") for line in mutmut("results", "--all", "true").splitlines()
    )
    alive = [mutmut("show", name) for name, status in results.items() if status != "killed"]
    print(f"{len(results)} mutants, {len(alive)} alive", *alive, sep="\n")
    assert len(results) > 20
    assert alive == []
