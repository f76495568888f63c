"""No model call goes unread without a word, and a log in pieces is read as one."""

import json
import os

import pytest

from onehead.wire.auditing.audit import examine_paths
from wire_conversations import HEAD, conversation, json_lines, records
from wire_designs import clock_is_appended

LINES = records(clock_is_appended(conversation((3, 3, 3))))
SOUND = json_lines(records(conversation()))
BODY = LINES[0]["body"]


def call(path, **body):
    return json_lines([{"path": path, "body": body}])


UNREAD = {
    "a logger's prefix": f"2031-05-06 09:00:00 INFO sent {json.dumps(BODY)}\n",
    "a prefix in brackets": f"[09:00:00] {json.dumps(BODY)}\n",
    "a banner": "Starting\n" * 9 + SOUND,
    "a long run of other lines": "Starting\n" * 50_000 + SOUND,
    "a Python dict": f"DEBUG Request options: {BODY!r}\n",
    "a JSON logger": json_lines([{"level": "info", "msg": f"sent {json.dumps(BODY)}"}]),
    "a wrapper": json_lines([{"event": {"payload": BODY}}]),
    "a wrapper around a prompt": json_lines([{"call": {"model": "m", "input": "Is it due?"}}]),
    "a wrapper in a body": call("/generation", model="m", input={"messages": BODY["messages"]}),
    "a CSV cell": 'id,request\n1,"{}"\n'.format(json.dumps(BODY).replace('"', '""')),
    "Langfuse": json.dumps([{"type": "GENERATION", "input": "Is it due?"}]),
    "a span of no known convention": json.dumps(
        {"trace_id": "t", "span_id": "s", "attributes": {"request_data": json.dumps(BODY)}}
    ),
    "a text completion": call("/v1/completions", model="m", prompt="Is it due?"),
    "Cohere's first API": call("/v1/chat", message="Is it due?", chat_history=[]),
    "Bedrock's invoke": call("/model/amazon.titan-text/invoke", inputText="Is it due?"),
    "a body that was filtered out": "interactions:\n- request: {method: POST, uri: /v1/messages}\n",
    "one among readable calls": SOUND + call("/api/generate", model="m", prompt="Is it due?"),
}
UNRELATED = {
    "test_agent.py": f"client.create(**{BODY!r})\n",
    "README.md": f"# Calls\n\nSend this:\n\n```json\n{json.dumps(BODY)}\n",
    "users.json": json.dumps([{"name": "Ada", "role": "user"}]),
    "reply.json": json.dumps({"model": "m", "choices": [{"message": {"role": "assistant"}}]}),
    "telemetry": call("https://tracing.example/runs", runs=[{"inputs": BODY}]),
    "image": call("/v1/images/generations", model="m", prompt="A shelf"),
    "embedding": call("/model/amazon.titan-embed-text/invoke", inputText="a"),
    "bare embedding": json.dumps({"model": "m", "input": "a", "encoding_format": "float"}),
    "a tool": call("https://tools.example/find/invoke", query="Is it due?"),
    "report.json": json.dumps({"format": 1, "onehead": "0.1.0", "requirements": [{"case": BODY}]}),
    "pipeline.yaml": "when:\n  event: push\n",
    "access.log": "POST /v1/chat/completions 200\n",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "sound").write_text(SOUND)
    return tmp_path / "logs"


@pytest.mark.parametrize("form", UNREAD)
@pytest.mark.parametrize("join", [False, True])
def test_unread_calls_warn_in_a_folder_and_are_an_error_by_name(folder, form, join):
    (folder / "other").write_text(UNREAD[form])
    searched = examine_paths([folder], join=join)
    named = examine_paths([folder / "sound", folder / "other"], join=join)
    assert (searched.errors, named.warnings) == ([], [])
    [warning] = searched.warnings
    assert named.errors == [warning]
    assert warning.startswith(f"{folder / 'other'} holds ")
    assert "not read" in warning
    counts = searched.details["audit"]
    assert (counts["other_calls"], counts["logs"]) == (0, 1 if join else searched.cases // 6)


def test_what_only_quotes_a_request_or_goes_elsewhere_is_passed_over(folder):
    for name, text in UNRELATED.items():
        (folder / name).write_text(text)
    examination = examine_paths([folder])
    assert (examination.errors, examination.warnings, examination.cases) == ([], [], 6)


def test_an_archive_that_is_not_opened_is_named(folder):
    (folder / "spans.jsonl.zst").write_bytes(b"\x28\xb5\x2f\xfd\0")
    assert ["spans.jsonl.zst is packed" in w for w in examine_paths([folder]).warnings] == [True]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_linked_folder_is_named_unless_it_is_read_anyway(folder, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (folder / "link").symlink_to(tmp_path / "elsewhere")
    (folder / "loop").symlink_to(folder)
    [warning] = examine_paths([folder]).warnings
    assert warning.startswith(f"{folder / 'link'} is a link to a folder")
    assert examine_paths([folder, folder / "link"]).warnings == []


def gist(examination):
    return [(f.cause.kind, f.count, f.request) for f in examination.findings], examination.checked


@pytest.mark.parametrize(
    "time",
    [
        lambda n: {},
        lambda n: {"timestamp": 1_900_000_000 + n},
        lambda n: {"ts": (1_900_000_000 + n) * 1000},
        lambda n: {"time": f"2031-05-06T09:00:00.{n:02}Z"},
        lambda n: {"response": {"created": 1_900_000_000 + n}},
    ],
    ids=["names", "seconds", "milliseconds", "ISO", "the response's"],
)
def test_one_request_a_file_is_joined_by_time_or_else_by_name(tmp_path, time):
    (tmp_path / "whole").write_text(json_lines(LINES))
    (tmp_path / "split").mkdir()
    names = [f"{n * 5 % len(LINES) if time(0) else n}.json" for n in range(len(LINES))]
    for number, (name, line) in enumerate(zip(names, LINES, strict=True)):
        (tmp_path / "split" / name).write_text(json.dumps(line | time(number), indent=1))
    joined = examine_paths([tmp_path / "split"], join=True)
    assert gist(joined) == gist(examine_paths([tmp_path / "whole"]))
    assert gist(joined) == gist(examine_paths([tmp_path / "split"]))
    assert [finding.file for finding in joined.findings] == [str(tmp_path / "split" / names[1])]


def test_rotated_logs_are_joined_though_the_newest_has_the_first_name(tmp_path):
    lines = [line | {"time": 1_900_000_000 + n} for n, line in enumerate(LINES)]
    for name, start in (("log", 8), ("log.1", 4), ("log.2", 0)):
        (tmp_path / name).write_text(json_lines(lines[start : start + 4]))
    assert gist(examine_paths([tmp_path], join=True))[0] == [("tail-dropped", 11, 2)]


def write_apart(project, name, lines=LINES):
    return [project.write(name.format(n), json.dumps(line)) for n, line in enumerate(lines)]


@pytest.mark.parametrize("name", ["logs/{}.json", "logs/{}/request.json", "logs/a/b/{}.json"])
def test_files_of_one_request_are_joined_unasked(project, name):
    files = write_apart(project, name)
    project.write(name.format("notes"), "No log.")
    for paths in ([project.folder / "logs"], files):
        assert gist(examine_paths(paths))[0] == [("tail-dropped", 11, 2)]


def test_each_such_folder_is_a_log_of_its_own(project):
    for folder in "ab":
        write_apart(project, f"logs/{folder}/{{}}.json")
    write_apart(project, "logs/mixed/{}.json")
    project.write("logs/mixed/long.jsonl", SOUND)
    triggers = [f.cause.trigger for f in examine_paths([project.folder / "logs"]).findings]
    assert triggers == ["a clock in a", "a clock in b"]


def test_what_a_file_shows_by_itself_keeps_its_name_in_a_baseline(project):
    asks = [ask.but(head=(HEAD, HEAD)) for ask in conversation((0, 0))]
    files = write_apart(project, "logs/{}.json", records(asks))
    joined = examine_paths([project.folder / "logs"])
    assert joined.checked["no-append"] == 1
    alone = [finding.cause for file in files for finding in examine_paths([file]).findings]
    assert [finding.cause for finding in joined.findings] == alone != []


def test_join_is_a_flag_and_a_key_of_the_configuration(project):
    project.write("logs/0.jsonl", json_lines([LINES[0], *records(conversation((0,), "b"))]))
    project.write("logs/1.jsonl", json_lines(LINES[1:2]))
    apart = project.onehead("audit", "logs")
    assert (apart.code, "add --join" in apart.out) == (0, True)
    joined = project.onehead("audit", "logs", "--join")
    assert (joined.code, "onehead audit logs --join" in joined.out) == (1, True)
    project.write("pyproject.toml", '[tool.onehead.audit.all]\npaths = ["logs"]\njoin = true\n')
    assert project.onehead("audit").code == 1
