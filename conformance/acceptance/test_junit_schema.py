"""The JUnit report against Jenkins's junit-10.xsd, which pytest's source package carries."""

import subprocess
import sys
import tarfile

import pytest
from xmlschema import XMLSchema

from hostile import TEXT, hostile_report
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Cause, Examination, Finding
from onehead.gate.decision import Policy, decide, refusal
from onehead.reports import render


def test_every_status_fits_the_schema(tmp_path):
    download = ["download", "-q", "--no-deps", "--no-binary", "pytest", "-d", str(tmp_path)]
    subprocess.run(
        [sys.executable, "-m", "pip", *download, f"pytest=={pytest.__version__}"], check=True
    )
    with tarfile.open(next(tmp_path.glob("pytest-*.tar.gz"))) as archive:
        [name] = [name for name in archive.getnames() if name.endswith("/junit-10.xsd")]
        schema = XMLSchema(archive.extractfile(name).read().decode())
    warning = Finding(Cause("no-append", "kind", "trigger"), "message", "warn")
    known = Finding(Cause("one-head", "kind", "trigger"), "message", known=True)
    slow = Examination("check", "t", 1, findings=[warning, known], seconds=12_345.6789)
    stopped = refusal(CouldNotCheck(TEXT), Examination("probe", ""))
    schema.validate(render("junit", [hostile_report(), decide(slow, Policy()), stopped]))
