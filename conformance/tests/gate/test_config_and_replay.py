import json
import shutil

import pytest

from onehead.core.errors import CouldNotCheck
from onehead.gate import config
from project import ROOT, first_quick

APPENDS = "return [*sound(messages, block), {'role': 'user', 'content': 'tick'}]"


def test_a_bare_check_runs_every_named_target_from_any_subfolder(project):
    project.function("return sound(messages, block)", "good.py")
    project.function(APPENDS, "bad.py")
    table = """
        [tool.onehead.check.good]
        target = "good.py:build"
        profile = "openai"
        [tool.onehead.check.bad]
        target = "bad.py:build"
    """
    project.write("pyproject.toml", table)
    project.folder = project.write("sub/file", "").parent
    outcome = project.check()
    assert (outcome.code, outcome.having("fail")) == (1, ["no-append"])
    parts = [
        (part["target"], part["profile"], part["verdict"]) for part in outcome.report["targets"]
    ]
    assert parts == [("good", "openai", "pass"), ("bad", "exact", "fail")]
    shutil.copy(project.report_path, project.folder / "saved.json")
    assert project.onehead("replay", "saved.json").report["target"] == "bad"
    assert "Did you mean good?" in project.check("god").err


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            '[check.a]\ntarget = "m:f"\nprofil = "x"',
            "at check.a: unknown key profil. Did you mean profile?",
        ),
        ('[check.a]\ntargte = "m:f"', "Did you mean target?"),
        ('[checks.a]\ntarget = "m:f"', "Did you mean check?"),
        ('[check.a]\nprofile = "exact"', "give either target or command"),
        ('ignore = "no-append"', 'expected array, found "no-append"'),
        ("strict = 2026-01-01", "expected boolean"),
        ("strict = ", "not valid TOML"),
        ("format = 2", "Upgrade onehead"),
    ],
)
def test_a_mistake_in_the_configuration(project, text, said):
    with pytest.raises(CouldNotCheck) as raised:
        config.load(project.write("onehead.toml", text))
    assert said in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_configuration_reads_the_same_however_it_was_saved(tmp_path, encoding):
    tmp_path.joinpath("onehead.toml").write_bytes(
        '[check."é"]\r\ntarget = "m:f"\r\n'.encode(encoding)
    )
    assert config.load(start=tmp_path).names("check") == ["é"]


@pytest.mark.parametrize(
    ("specimen", "requirement"),
    first_quick(
        ("wrong_head.py:shares_one_cached_head", "stable-head"),
        ("wrong_head.py:writes_the_date_into_an_exact_head", "stable-head"),
        ("wrong_head.py:shortens_the_head_after_500_calls", "stable-head"),
        ("wrong_head.py:falls_back_on_the_last_block", "blank-passthrough"),
    ),
)
@pytest.mark.families("one call repeated", "blocks with syntax")
def test_a_case_of_several_calls_replays(project, specimen, requirement):
    target = f"{ROOT}/conformance/zoo/specimens/{specimen}"
    assert "before" in project.check(target)[requirement]["findings"][0]["case"]
    shutil.copy(project.report_path, project.folder / "saved.json")
    replayed = project.onehead("replay", "saved.json", target)
    assert requirement in replayed.having("fail")
    mended = project.onehead("replay", "saved.json", "onehead_reference:with_system_block")
    assert (mended.code, requirement in mended.having("pass")) == (0, True)


def test_replay_never_runs_what_the_report_names(project):
    project.function("return []", "named.py", before="open('ran', 'w')")
    report = json.loads((ROOT / "conformance/tests/gate/format-1/report.json").read_bytes())
    project.write("saved.json", json.dumps(report | {"target": "named.py:build"}))
    outcome = project.onehead("replay", "saved.json")
    assert outcome.code == 2
    assert "no target was given" in outcome.err
    assert not project.folder.joinpath("ran").exists()
    project.write("saved.json", json.dumps(report | {"requirements": []}))
    assert "no saved case" in project.onehead("replay", "saved.json", "named.py:build").err
