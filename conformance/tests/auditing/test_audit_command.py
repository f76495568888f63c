"""What a user of `onehead audit` and `onehead.audit` sees."""

import json

import pytest
from click.testing import CliRunner

import onehead
from onehead.cli import onehead as command
from wire_conversations import audited, conversation, json_lines, records
from wire_designs import clock_is_appended, tool_is_withdrawn

SOUND = json_lines(records(conversation()))
FAULTY = json_lines(records(clock_is_appended(conversation())))


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/sound.jsonl").write_text(SOUND)
    (tmp_path / "logs/faulty.jsonl").write_text(FAULTY)
    return tmp_path / "logs"


def run(*words, stdin=None):
    return CliRunner().invoke(command, ["audit", *words], input=stdin, catch_exceptions=False)


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["logs/sound.jsonl"], 0),
        (["logs"], 1),
        (["logs", "--ignore", "no-append"], 0),
        (["logs/sound.jsonl", "--block", "not sent"], 1),
        (["logs/sound.jsonl", "--require", "no-mutation"], 1),
        (["nowhere"], 2),
        ([], 2),
    ],
)
def test_exit_codes(words, code):
    assert run(*words).exit_code == code


def test_standard_input():
    result = run("-", stdin=FAULTY)
    assert result.exit_code == 1
    assert "standard input, line 2, request 2; seen 5 times" in result.output


def test_a_cut_off_line_fails_only_under_strict():
    cut = SOUND + SOUND[:40]
    assert [run("-", *flag, stdin=cut).exit_code for flag in ([], ["--strict"])] == [0, 1]


def test_a_baseline_accepts_one_log_and_hides_no_other(logs):
    baseline = ["--baseline", "known.json"]
    assert run("logs/", *baseline, "--update-baseline").exit_code == 0
    (logs / "faulty.jsonl").write_text(SOUND.replace("a1", "b1") + FAULTY.replace("2031", "2032"))
    assert run("logs", *baseline).exit_code == 0
    (logs / "another.jsonl").write_text(FAULTY)
    assert run("logs", *baseline).exit_code == 1


def test_a_configured_audit_runs_from_its_own_folder(logs, monkeypatch):
    (logs.parent / "onehead.toml").write_text(
        '[audit.good]\npaths = ["logs/sound.jsonl"]\nblock = "lending library"\n'
        '[audit.bad]\npaths = ["logs/faulty.jsonl"]\n'
    )
    monkeypatch.chdir(logs)
    assert [run(*name).exit_code for name in (["good"], ["bad"], [])] == [0, 1, 1]


def test_the_function_gives_the_report_of_the_command():
    shown = json.loads(run("logs/faulty.jsonl", "--json", "-").stdout)
    returned = onehead.audit(FAULTY.splitlines()).to_json()
    statuses = [[(r["status"], r["checked"]) for r in d["requirements"]] for d in (shown, returned)]
    assert statuses[0] == statuses[1]
    assert shown["verdict"] == returned["verdict"] == "fail"


def test_the_function_takes_the_flags():
    asks = tool_is_withdrawn(conversation())
    flags = [{}, {"strict": True}, {"strict": True, "ignore": ["stable-tools"]}]
    assert [audited(asks, **each).verdict for each in flags] == ["pass", "fail", "pass"]


def test_the_function_refuses_what_is_not_a_list_of_bodies():
    with pytest.raises(onehead.CouldNotCheck, match="a list of request bodies"):
        onehead.audit("logs")
    assert [onehead.audit(bodies).verdict for bodies in ([], ["{"])] == ["error", "error"]
