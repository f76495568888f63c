"""Holds the specification's text, its data and the suite together."""

import json
import re
from typing import get_args

import pytest
from jsonschema import Draft202012Validator

from onehead import invariants
from onehead.checking.case import OLDER_SETTINGS, Case
from onehead.checking.profiles import PROFILES
from onehead.checking.properties import PROPERTIES, judge
from onehead.checking.reading.allowances import ALLOWANCES
from onehead.checking.reading.contract import Contract
from onehead.checking.reading.kinds import WORDS
from onehead.checking.runner import Runner
from onehead.checking.targets.answer import Answer
from onehead.checking.targets.base import SETTINGS, Target
from onehead.core import spec
from onehead.core.options import Allowance, Options
from onehead_reference import is_blank
from project import fits

TEXT = (spec.FOLDER / "SPEC.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^#+ (.+)\n((?:(?!#).*\n)*)", TEXT, re.MULTILINE))


class Scripted(Target):
    def __init__(self, lines):
        super().__init__(Options())
        self._lines = iter(lines)

    def start(self, setting=None, *, for_repeats=False):
        return self

    def call(self, case, timeout=None):
        return Answer.from_json(next(self._lines), case)


def example(heading):
    (block,) = re.findall(r"```jsonl\n(.*?)```", SECTIONS[heading], re.DOTALL)
    return [json.loads(line) for line in block.splitlines()]


@pytest.mark.parametrize(
    "rule", [r for r in spec.REQUIREMENTS.values() if r.function], ids=lambda r: r.id
)
def test_the_example_breaks_its_own_requirement(rule):
    lines = example(rule.id)
    runner = Runner(Scripted(lines), Contract(PROFILES["openai"]))
    calls = [runner.call(Case.from_json(line)) for line in lines]
    broken = {name for call in calls for name, kinds in judge(call).items() if kinds}
    also = {"head-survives": ["one-head"], "valid-request": ["history-intact"]}
    assert broken == {rule.id, *also.get(rule.id, [])}


def _messages(cell):
    call, result = PROFILES["openai"].tool_step(0, [""])
    image = {"type": "image_url", "image_url": {"url": "data:,"}}
    parts = {"[image]": image, "[refusal]": {"type": "refusal", "refusal": "No."}}
    fields = {"[name]": {"name": "ann"}, "[reasoning]": {"reasoning_content": "Hm."}}
    for role, _, text in (words.replace("␣", " ").partition(": ") for words in cell.split("; ")):
        extra, _, rest = text.partition(" ")
        if extra in parts:
            text = [parts[extra], *({"type": "text", "text": word} for word in rest.split())]
        steps = {"call": call, "result": result | {"content": text}}
        own = {"content": rest, **fields[extra]} if extra in fields else {"content": text}
        yield steps.get(role, {"role": role, **own})


@pytest.mark.parametrize("name", get_args(Allowance))
def test_each_allowance_permits_its_first_example_and_not_its_second(name):
    row = re.findall(rf"^\| `{name}` \| (.*) \|$", SECTIONS["Allowances"], re.MULTILINE)[1]
    history, permitted, refused = (list(_messages(cell)) for cell in row.split(" | "))

    def broken(result, *allow):
        def build(messages, block):
            return (
                result if messages == history else [{"role": "system", "content": block}, *messages]
            )

        found = invariants.violations(build, history, "Rule.", profile="openai", allow=allow)
        return [violation.allowance for violation in found]

    assert broken(permitted, name) == []
    assert broken(permitted) == [name]
    assert broken(refused, name)
    assert broken(permitted, *{*get_args(Allowance)} - {name, "trim", "merge", "drop-parts"})


def test_every_kind_that_is_allowed_has_its_words():
    assert {row.kind for row in ALLOWANCES.values()} <= WORDS.keys()
    assert {*ALLOWANCES, "defer"} == set(get_args(Allowance))


@pytest.mark.parametrize("rule", spec.REQUIREMENTS.values(), ids=spec.REQUIREMENTS)
def test_a_requirement_has_its_checks_or_a_stated_exclusion(rule):
    assert (rule.id in PROPERTIES) == bool(rule.function)
    assert bool(rule.exclusion) == (rule.function is None or rule.wire is None)
    for heading, sentence in ((rule.id, rule.function), ("In requests", rule.wire)):
        assert sentence is None or "MUST" in sentence
        assert sentence is None or sentence in " ".join(SECTIONS[heading].split())


def test_no_normative_sentence_stands_outside_a_requirement():
    others = [
        text
        for heading, text in SECTIONS.items()
        if heading not in (*spec.REQUIREMENTS, "In requests")
    ]
    lines = [
        line for text in others for line in text.splitlines() if re.search("MUST|SHOULD", line)
    ]
    assert [line[:16] for line in lines] == ["Breaking a MUST "]
    assert f"version {spec.VERSION}" in TEXT.partition("\n")[0]


def test_the_protocols_example_fits_its_schema():
    assert all(fits(line, "protocol") for line in example("The adapter protocol"))


@pytest.mark.parametrize("name", PROFILES)
def test_vectors_fit_their_schema_and_their_profile(name):
    document = spec.read(f"vectors/{name}.json")
    assert fits(document, "vectors")
    vectors = document["vectors"]
    assert len({vector["name"] for vector in vectors}) == len(vectors)
    for vector in vectors:
        assert vector["requirement"] in spec.REQUIREMENTS
        assert vector["head"] == (not is_blank(vector["block"]))
        assert PROFILES[name].blankness(vector["block"]) is not None


def test_the_schemas_are_sound():
    for path in (spec.FOLDER / "schemas").iterdir():
        Draft202012Validator.check_schema(spec.read(f"schemas/{path.name}"))
    assert fits(spec.read("vectors/stamp.json"), "stamp-vectors")
    cases = [spec.read(f"schemas/{n}.schema.json")["$defs"]["case"] for n in ("report", "baseline")]
    assert cases[0] == cases[1]
    assert set(cases[0]["properties"]["setting"]["enum"]) == {*SETTINGS, *OLDER_SETTINGS}
