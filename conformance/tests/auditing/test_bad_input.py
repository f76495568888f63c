"""Bad input is named, and never passes or ends in a traceback."""

import copy
import gzip
import json
import random

import pytest
import yaml
from hypothesis import strategies as st

import onehead
from onehead.wire.auditing import limits
from onehead.wire.auditing.audit import examine_paths
from onehead.wire.auditing.logs import json_text, streams
from project import sampled
from wire_conversations import DIALECTS, conversation, json_lines, records
from wire_designs import DESIGNS

LINES = json_lines(records(conversation())).splitlines(keepends=True)
TEXT = "".join(LINES)


@pytest.fixture
def examine(tmp_path):
    def run(content):
        (tmp_path / "log").write_bytes(content if isinstance(content, bytes) else content.encode())
        named, in_folder = examine_paths([tmp_path / "log"]), examine_paths([tmp_path])
        assert bool(named.errors) == bool(in_folder.errors)
        return named

    return run


@pytest.mark.parametrize("ending", ["", "\n", "\r\n\n"])
def test_a_last_line_cut_off_anywhere_is_a_warning_with_its_number(examine, ending):
    for length in range(1, len(LINES[0]) - 1, 13):
        examination = examine(TEXT + LINES[0][:length] + ending)
        assert (examination.cases, examination.errors) == (6, [])
        assert ["line 7 is cut off" in warning for warning in examination.warnings] == [True]


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    ("line", "why"),
    [
        (LINES[0][:50].encode(), "is not valid JSON"),
        (b"INFO started", "is not valid JSON"),
        (b"[INFO] started", "is not valid JSON"),
        (b'{"a": "caf\xe9"}', "is not UTF-8"),
        (b"42", "is JSON, but not an object"),
        (b'{"path": "/v1/messages", "body": {"messages": 3}}', "is a model request whose"),
        (b'{"path": "/v1/messages", "body": "{"}', "has a request to a model whose body"),
        (b'{"body": {}, "turn": "1"}', "has a turn that"),
        (b'{"a":' * 100_000 + b"1" + b"}" * 100_000, "is nested deeper"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_any_other_broken_line_is_an_error_with_its_number(examine, line, why, place):
    lines = [each.encode() for each in LINES]
    examination = examine(b"".join([*lines[:place], line, b"\n", *lines[place:]]))
    assert [f"line {place + 1} {why}" in error for error in examination.errors] == [True]
    assert examination.cases == 6


@pytest.mark.parametrize("line", ["Killed", '{"body": {},}', '{"body": {}}}'])
def test_a_last_line_that_is_broken_otherwise_is_not_called_cut_off(examine, line):
    assert "line 7 is not valid JSON" in examine(TEXT + line).errors[0]


def test_a_cut_off_gzip_file_is_read_as_far_as_it_goes(examine):
    examination = examine(gzip.compress(TEXT.encode(), compresslevel=0)[:-40])
    assert (examination.cases, examination.errors) == (5, [])
    assert any("gzip file that is cut off" in warning for warning in examination.warnings)


def test_a_cassette_body_that_is_no_longer_json_is_a_warning(examine):
    bodies = ["{oops", *(json.dumps(json.loads(line)["body"]) for line in LINES)]
    calls = [{"request": {"uri": "/v1/chat/completions", "body": body}} for body in bodies]
    examination = examine(yaml.dump({"interactions": calls}))
    assert (examination.cases, examination.errors) == (6, [])
    assert examination.warnings[0].endswith("body is not JSON (call 1)")


LAUGHS = "interactions:\n- &a0 [x]\n" + "".join(
    f"- &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)
DEEP = {"role": "user", "content": json.loads("[" * 400 + "]" * 400)}


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "is empty"),
        ("Dear reader,\n", "is not a log"),
        ('{"name": "shop"}', "no model request was found"),
        ('{"format": 2, "body": {}}\n' + TEXT, "line 1 is in log format 2"),
        (f"[{','.join(LINES)}", "the array is never closed"),
        (f"[\n{LINES[0]},\n{{oops}}]", "line 4 is not valid JSON"),
        ("[" * 200_000, "is nested deeper"),
        (json.dumps({"messages": [DEEP]}), "is nested deeper"),
        (TEXT + "oops\n" * 5000, "100 broken lines or more"),
        (gzip.compress(TEXT.encode(), mtime=0)[:30] + b"\xff" * 90, "is a damaged gzip file"),
        ("interactions:\n- key: 'sk-123\n", "is not valid YAML"),
        ("interactions:\n- \x00", "is not valid YAML"),
        ("interactions: " + "[" * 200_000, "is nested deeper"),
        (LAUGHS, "has aliases for more than"),
        ("interactions:\n- request: {parsed_body: {messages: &a [{role: *a}]}}", "nested deeper"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_refusals_name_their_cause(examine, content, why):
    [error, *_] = sorted(examine(content).errors, key=lambda error: why not in error)
    assert why in error
    assert "sk-123" not in error


@pytest.mark.parametrize("text", ['{"body": "%s"}\n', '[{"body": "%s"}]', TEXT + '"%s"\n'])
def test_a_record_past_the_limit_is_refused(examine, monkeypatch, text):
    monkeypatch.setattr(json_text, "RECORD_BYTES", 10_000)
    assert limits.TOO_LARGE in examine(text % ("x" * 20_000)).errors[0]


def test_a_gzip_file_that_unpacks_past_the_limit_is_refused(examine, monkeypatch):
    monkeypatch.setattr(streams, "PACKING_GRACE", 1_000_000)
    assert "times its size" in examine(gzip.compress(TEXT.encode() + b"\n" * 3_000_000)).errors[0]


def test_yaml_tags_run_nothing(examine, tmp_path):
    examine(f"interactions:\n- !!python/object/apply:os.mkdir ['{tmp_path / 'made'}']\n")
    assert not (tmp_path / "made").exists()


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(onehead.CouldNotCheck, match="there is no file or folder"):
        examine_paths([tmp_path / "nowhere"])


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


ODD_VALUES = [None, True, 7, 1.5, "", "\ud800", "system", [], [[]], [None], ["a"], {}, {"a": {}}]


@sampled(
    250, st.sampled_from(list(DESIGNS)), st.sampled_from(list(DIALECTS)), st.integers(0, 2**32)
)
def test_any_value_in_any_place_gets_a_report(name, dialect, seed):
    chance = random.Random(seed)
    lines = json.loads(json.dumps(records(DESIGNS[name][0](conversation((1, 0, 0, 1))), dialect)))
    for holder, key in chance.sample(list(places(lines)), 12):
        holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))
    report = onehead.audit(lines, block=chance.choice([None, "loan"]))
    assert report.verdict == "error" or report.examination.cases
    assert str(report).encode()
