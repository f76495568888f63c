"""The specification's logs get their expected results, and cover every wire rule."""

import json
import re
from functools import cache

import jsonschema
import pytest

from onehead.core import spec
from onehead.wire.auditing.audit import examine_paths
from onehead.wire.auditing.rules.kinds import KINDS
from wire_conversations import audited, conversation

FOLDER = spec.FOLDER / "wire"
EXPECTED = spec.read("wire/expected.json")
VECTORS = {vector["file"]: vector for vector in EXPECTED["vectors"]}
PAGE = (spec.FOLDER / "REQUESTS.md").read_text("utf-8")


@cache
def examined(file):
    return examine_paths([FOLDER / file], block=VECTORS[file].get("block"))


@pytest.mark.parametrize("file", VECTORS)
def test_vector(file):
    vector, examination = VECTORS[file], examined(file)
    failed, warned = (
        {f.cause.requirement for f in examination.findings if f.severity == severity}
        for severity in ("fail", "warn")
    )
    assert (examination.errors, examination.warnings) == ([], [])
    assert examination.details["audit"]["pairs"]
    assert failed <= set(vector["fails_one_of"])
    assert bool(failed) == bool(vector["fails_one_of"])
    assert warned >= set(vector["warns"])
    assert not (warned and vector.get("strict"))


def test_the_page_tells_each_way_to_break_a_rule_and_links_a_log_that_shows_it():
    told = {}
    for requirement, section in re.findall(r"^### (.+)\n((?:(?!#).*\n)*)", PAGE, re.MULTILINE):
        for kind, file, result in re.findall(r"\| \[(.+?)\]\(wire/(.+?)\) \| (\w+)", section):
            told[kind] = requirement, result
            assert (kind, result) in {(f.cause.kind, f.severity) for f in examined(file).findings}
    assert told == {kind: (about.requirement, about.severity) for kind, about in KINDS.items()}


def test_the_pages_runs_of_heads_get_their_results():
    rows = re.findall(r"^\| `(.+)` \| (\w+) \|", PAGE, re.MULTILINE)
    assert rows
    for heads, result in rows:
        pairs = zip(conversation((0,) * 9), heads.split("` `"), strict=False)
        report = audited(ask.but(head=(head,), tools=()) for ask, head in pairs)
        assert report["stable-head"].status == result, heads


def test_the_rules_are_those_of_the_specification():
    on_the_wire = {name for name, rule in spec.REQUIREMENTS.items() if rule.wire}
    assert {fault.requirement for fault in KINDS.values()} == on_the_wire


def test_the_files_fit_their_schemas():
    jsonschema.validate(EXPECTED, spec.read("schemas/wire-vectors.schema.json"))
    assert {path.name for path in FOLDER.glob("*.jsonl")} == set(VECTORS)
    validator = jsonschema.Draft202012Validator(spec.read("schemas/log.schema.json"))
    for file in VECTORS:
        for line in (FOLDER / file).read_bytes().splitlines():
            validator.validate(json.loads(line))
