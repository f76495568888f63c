import json
import shutil
import sys

import pytest

from direct import faults
from onehead.checking.targets.launch import choose_target
from onehead.core.model import Cause, Finding
from onehead.gate.baseline import Baseline, Entry
from onehead.gate.config import Config
from onehead_reference import with_system_block
from project import ROOT, fits

WHITESPACE = "return [head(block), *messages] if block else list(messages)"
ALSO_NULL = f"len(block)\n{WHITESPACE}"
SOUND = "return sound(messages, block)"


def _entries(project):
    document = json.loads(project.folder.joinpath("onehead-baseline.json").read_bytes())
    assert fits(document, "baseline")
    return document["entries"]


def _store(project, entries):
    project.write("onehead-baseline.json", json.dumps({"format": 4, "entries": entries}))


def test_the_life_of_a_known_failure(project):
    target = project.function(WHITESPACE)
    assert project.check(target, "--update-baseline").code == 0
    (entry,) = _entries(project)
    assert (entry["kind"], entry["example"]) == (
        "head-added",
        ['block    " "', 'given    user "hi"'],
    )
    _store(project, [entry | {"reason": "Fixed upstream soon."}])

    known = project.onehead("check", f"./{target}", "--seed", "99", "--examples", "10")
    assert (known.code, known.having("known")) == (0, ["blank-passthrough"])
    assert "Fixed upstream soon." in known.out

    project.function(ALSO_NULL)
    second = project.check(target)
    news = [f for f in second["blank-passthrough"]["findings"] if not f["known"]]
    assert (second.code, [f["case"]["block"] for f in news]) == (1, [None])
    project.check(target, "--update-baseline")
    assert [entry["reason"] for entry in _entries(project)] == ["Fixed upstream soon.", ""]

    project.function(SOUND)
    stale = project.check(target)
    assert stale.code == 1
    assert "stale baseline entry" in stale.out
    assert "--update-baseline" in stale.out
    assert project.check(target, "--update-baseline").code == 0
    assert _entries(project) == []


@pytest.mark.families("blocks with syntax", "long blocks")
def test_an_entry_does_not_hide_the_same_violation_in_other_cases(project):
    body = "return sound(messages, block if is_blank(block) else block.replace('{}', '_')SECOND)"
    target = project.function(body.replace("SECOND", ""))
    project.check(target, "--update-baseline")
    project.function(body.replace("SECOND", "[:9000]"))
    findings = project.check(target)["verbatim-block"]["findings"]
    sizes = [(finding["known"], len(finding["case"]["block"])) for finding in findings]
    assert sizes == [(False, 9_001), (True, 2)]


def test_entries_that_name_nothing_fail_and_other_targets_keep_theirs(project):
    project.check(project.function(WHITESPACE, "other.py"), "--update-baseline")
    (entry,) = _entries(project)
    target = project.function(SOUND)
    unknown = [entry | {"target": "gone.py:build"}, entry | {"target": target, "id": "no-rule"}]
    _store(project, [entry, *unknown])
    outcome = project.check(target)
    assert outcome.code == 1
    assert ["no-rule" in p or "gone.py" in p for p in outcome.report["problems"]] == [True, True]
    project.check(target, "--update-baseline")
    assert _entries(project) == [entry]


def test_a_run_that_ends_in_an_error_leaves_the_baseline_alone(project):
    _store(project, [])
    project.function(WHITESPACE)
    project.write("onehead.toml", '[check.a]\ntarget = "t.py:build"\n[check.b]\ntarget = "t.py:x"')
    assert project.check("--update-baseline").code == 2
    assert (
        project.run(
            [
                sys.executable,
                "-m",
                "onehead",
                "check",
                "a",
                "--examples=0",
                "--update-baseline",
                "--junit",
                "t.py/x",
            ]
        ).code
        == 2
    )
    assert _entries(project) == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<<<<<<< HEAD", "merge conflict at line 1"),
        ("{", "not valid JSON"),
        ('{"format": 5, "entries": []}', "Upgrade onehead"),
        ('{"format": 1, "entrys": []}', "Did you mean entries?"),
        ("[]", "expected object"),
    ],
)
def test_a_broken_baseline_is_named_and_kept(project, text, said):
    path = project.write("onehead-baseline.json", text)
    outcome = project.check(project.function(SOUND), "--update-baseline")
    assert outcome.code == 2
    assert said in outcome.err
    assert path.read_text() == text


def test_files_of_format_1_still_open(project):
    stored = ROOT / "conformance/tests/gate/format-1"
    project.write("onehead.toml", (stored / "onehead.toml").read_text("utf-8"))
    baseline = (stored / "baseline.json").read_text("utf-8")
    project.folder.joinpath("known.json").write_text(baseline.replace("\n", "\r\n"), "utf-16")
    project.function(WHITESPACE)
    assert project.check().having("known") == ["blank-passthrough"]
    project.write("onehead.toml", "")
    replayed = project.onehead("replay", str(stored / "report.json"), "t.py:build")
    assert replayed.having("fail") == ["blank-passthrough"]


@pytest.mark.every_family
def test_a_baseline_of_format_2_still_opens(project):
    stored = ROOT / "conformance/tests/gate/format-2"
    for name in ("t.py", "onehead-baseline.json"):
        shutil.copy(stored / name, project.folder)
    outcome = project.check("t.py:build", "--profile", "openai")
    assert outcome.code == 0
    assert outcome.having("known") == [
        *("one-head", "no-append", "no-mutation", "stable-head", "blank-passthrough"),
        *("history-intact", "valid-request", "verbatim-block"),
    ]


@pytest.mark.slow
@pytest.mark.every_family
def test_an_update_keeps_old_reasons_and_leaves_another_targets_old_entries_whole(project):
    stored = ROOT / "conformance/tests/gate/format-2"
    shutil.copy(stored / "t.py", project.folder)
    old = json.loads((stored / "onehead-baseline.json").read_bytes())
    old["entries"] = [entry | {"reason": f"Why {entry['id']}."} for entry in old["entries"]]
    project.write("onehead-baseline.json", json.dumps(old))
    project.check(project.function(WHITESPACE, "other.py"), "--update-baseline")
    assert [entry | {"format": 2} for entry in old["entries"]] == _entries(project)[1:]
    assert "--update-baseline once" in project.check("t.py:build", "--profile", "openai").out
    project.check("t.py:build", "--profile", "openai", "--update-baseline")
    for entry in _entries(project)[1:]:
        assert "witness" not in entry
        assert entry["reason"]
    reasons = {(entry["id"], entry["kind"]): entry["reason"] for entry in _entries(project)}
    assert reasons["history-intact", "oldest-dropped"] == "Why history-intact."
    assert reasons["no-mutation", "field-lost"].startswith("Why no-mutation.")


@pytest.mark.every_family
@pytest.mark.parametrize("folder", ["format-3", pytest.param("format-4", marks=pytest.mark.slow)])
def test_a_baseline_of_format_3_or_4_still_opens(project, folder):
    stored = ROOT / "conformance/tests/gate"
    shutil.copy(stored / "format-2/t.py", project.folder)
    shutil.copy(stored / folder / "onehead-baseline.json", project.folder)
    outcome = project.check("t.py:build", "--profile", "openai")
    assert (outcome.code, len(outcome.having("known"))) == (0, 8)


@pytest.mark.families("chats that end in a reply")
def test_a_case_of_a_later_edition_counts_as_generated():
    def trims(messages, block):
        is_a_chat = "toolResult" not in str(messages)
        return with_system_block(messages[-50 * is_a_chat :], block)

    def news(edition):
        listed = {"id": "history-intact", "kind": "oldest-dropped", "command": "check"}
        entry = Entry(listed, ("history-intact/oldest-dropped",), {"plain chats": "12-13"}, edition)
        return faults(trims, entries=[entry], only=["history-intact"], examples=0)

    assert (news(0), news(1)) == (set(), {"history-intact/oldest-dropped"})


@pytest.mark.parametrize("written_as", ["named", "pkg.t:build", "src/pkg/t.py:build"])
def test_every_spelling_of_a_function_has_the_same_entries(tmp_path, monkeypatch, written_as):
    tmp_path.joinpath("src/pkg").mkdir(parents=True)
    tmp_path.joinpath("src/pkg/t.py").write_text("def build(): ...\ndef other(): ...")
    table = {"check": {"named": {"target": "pkg.t:build"}}}
    unconfigured, configured = Config(tmp_path), Config(tmp_path, tmp_path / "onehead.toml", table)
    path = tmp_path / "onehead-baseline.json"
    monkeypatch.chdir(tmp_path)

    def entries(config, typed):
        return len(Baseline(path, config).entries_for(choose_target(config, typed, {})))

    config = configured if written_as == "named" else unconfigured
    baseline = Baseline(path, config)
    finding = Finding(Cause("no-append", "appended", "any"), "", stored={"edition": 1, "cases": {}})
    baseline.accept(choose_target(config, written_as, {}), [finding], [])
    baseline.save()
    for typed in ("pkg.t:build", "./src/pkg/t.py:build"):
        assert (entries(config, typed), entries(configured, typed)) == (1, 1)
    assert (entries(configured, "named"), entries(configured, "pkg.t:other")) == (1, 0)
    monkeypatch.chdir(tmp_path / "src")
    assert entries(config, "pkg/t.py:build") == 1


@pytest.mark.slow
def test_a_test_run_from_a_subfolder_finds_the_baseline(project):
    project.check(project.function(WHITESPACE), "--update-baseline")
    project.write("pytest.ini", "[pytest]\npythonpath = .")
    source = "import onehead, t\ntest_it = onehead.conformance(t.build, examples=0)"
    project.folder = project.write("tests/test_it.py", source).parent
    outcome = project.pytest()
    assert (outcome.code, "1 xfailed" in outcome.out) == (0, True)
