"""However a log is stored, it gets the result of the plain one."""

import base64
import gzip
import io
import json
import zlib

import brotli
import pytest
import yaml

from onehead.wire.auditing.audit import examine_paths
from onehead.wire.auditing.logs import packing
from wire_conversations import HEAD, conversation, json_lines, records
from wire_designs import clock_is_appended

SECRET = "s3cr3t-credential"
URL = f"https://me:{SECRET}@llm.example/v1/chat/completions?key={SECRET}"
HEADERS = {"authorization": [f"Bearer {SECRET}"]}
ASKS = [ask.but(head=(f"{HEAD} é 🚲 \u2028 \ud83d",)) for ask in clock_is_appended(conversation())]
LINES = records(ASKS)
BODIES = [line["body"] for line in LINES]
TEXT = json_lines(LINES)


def cassette(body, key="interactions"):
    other = {"request": {"uri": "https://llm.example/v1/files", "body": None}}
    calls = [{"request": {"uri": URL, "headers": HEADERS, **body(each)}} for each in BODIES]
    return {key: [other, *calls], "version": 1}


def as_bytes(body):
    return json.dumps(body).encode()


def har():
    entries = [
        {
            "startedDateTime": f"2031-05-06T{9 + n % 2:02}:{n:02}:00.000+0{n % 2}:00",
            "request": {"url": URL, "headers": HEADERS, "postData": {"text": json.dumps(body)}},
        }
        for n, body in enumerate(BODIES)
    ]
    return {"log": {"entries": entries[::-1]}}


def ruby(field, value):
    return yaml.dump(cassette(lambda b: {"body": {field: value(b)}}, "http_interactions"))


PACKERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": packing.zstd.compress,
    "zstd, br": lambda data: brotli.compress(packing.zstd.compress(data)),
}


def packed(encoding, pack):
    headers = {"Content-Encoding": [encoding]}
    return yaml.dump(cassette(lambda body: {"body": pack(as_bytes(body)), "headers": headers}))


def httpmock(field, value):
    request = {"path": "/v1/chat/completions", "method": "POST"}
    calls = [{"when": {**request, field: value(body)}, "then": {"status": 200}} for body in BODIES]
    return yaml.dump_all(calls, sort_keys=False)


WAYS = {
    "bare bodies": json_lines(BODIES),
    "nested records": json_lines({"request": {"url": URL, "body": body}} for body in BODIES),
    "bodies as text": json_lines({"path": URL, "body": json.dumps(body)} for body in BODIES),
    "with a version": json_lines({"format": 1, **line} for line in LINES),
    "array": json.dumps(LINES),
    "pretty array": json.dumps(LINES, indent=2),
    "array of one a line": "[\n" + ",\n".join(map(json.dumps, LINES)) + "\n]\n",
    "pretty records": "\n".join(json.dumps(line, indent=2) for line in LINES),
    "pretty and unindented": "\n".join(json.dumps(line, indent=0) for line in LINES),
    "no last newline": TEXT.rstrip(),
    "blank lines": "\n \n" + TEXT.replace("\n", "\n\n\t\n"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "joined files with marks": b"".join(json_lines([n]).encode("utf-8-sig") for n in LINES),
    "UTF-16": TEXT.encode("utf-16"),
    "UTF-16 with no mark": TEXT.encode("utf-16-be"),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip in members": b"".join(gzip.compress(json_lines([n]).encode()) for n in LINES),
    "gzipped UTF-16": gzip.compress(TEXT.encode("utf-16")),
    "VCR": yaml.dump(cassette(lambda body: {"body": json.dumps(body)})),
    "VCR in UTF-16": yaml.dump(cassette(lambda body: {"body": as_bytes(body)})).encode("utf-16"),
    "VCR packed": yaml.dump(cassette(lambda body: {"body": gzip.compress(as_bytes(body))})),
    **{f"VCR in {encoding}": packed(encoding, pack) for encoding, pack in PACKERS.items()},
    **{f"VCR once in {encoding}": packed(encoding, bytes) for encoding in PACKERS},
    "VCR with a file": yaml.dump(cassette(lambda body: {"body": io.BytesIO(as_bytes(body))})),
    "VCR with an iterator": yaml.dump(
        cassette(lambda body: {"body": iter([as_bytes(body)[:9], as_bytes(body)[9:]])})
    ),
    "httpmock": httpmock("body", json.dumps),
    "httpmock in base64": httpmock("body_base64", lambda b: base64.b64encode(as_bytes(b)).decode()),
    "VCR parsed": yaml.dump(cassette(lambda body: {"parsed_body": body})),
    "VCR typed": yaml.dump(cassette(lambda body: {"body": {"type": "json", "content": body}})),
    "VCR as JSON": json.dumps(cassette(lambda body: {"body": json.dumps(body)}), indent=4),
    "Ruby": "---\n" + ruby("string", json.dumps),
    "Ruby binary": ruby("string", as_bytes).replace("!!binary", "!binary"),
    "Ruby base64": ruby("base64_string", lambda body: base64.b64encode(as_bytes(body)).decode()),
    "LangChain": yaml.dump(
        {"requests": [{"uri": URL, "body": as_bytes(body)} for body in BODIES], "responses": []}
    ),
    "HAR": json.dumps(har()),
    "pretty HAR": json.dumps(har(), indent=2),
}


def examine(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return examine_paths([path])


def gist(examination):
    found = [(f.cause, f.count, f.request, f.evidence) for f in examination.findings]
    return found, examination.strips, examination.checked, examination.errors, examination.warnings


@pytest.mark.parametrize("way", WAYS)
def test_same_result_however_stored(tmp_path, way):
    plain = examine(tmp_path / "log.txt", TEXT)
    stored = examine(tmp_path / "log.txt", WAYS[way])
    assert [finding.count for finding in plain.findings] == [5]
    assert gist(stored) == gist(plain)
    assert SECRET not in repr(stored)


@pytest.mark.parametrize("way", WAYS)
def test_every_format_is_found_in_a_folder(tmp_path, way):
    examine(tmp_path / "no-extension", WAYS[way])
    assert examine_paths([tmp_path]).cases == len(LINES)


@pytest.mark.parametrize("encoding", ["gzip", "deflate", "br", "zstd"])
@pytest.mark.parametrize("grace", [100_000, 10_000_000], ids=["each", "together"])
def test_bodies_that_unpack_past_the_limit_are_refused(tmp_path, monkeypatch, encoding, grace):
    monkeypatch.setattr(packing, "PACKING_GRACE", grace)
    bomb = PACKERS[encoding](b" " * 3_000_000)
    [error] = examine(tmp_path / "log", packed(encoding, lambda _: bomb)).errors
    assert "times its size" in error


def test_an_array_larger_than_the_read_buffer(tmp_path):
    asks = [ask.but(head=("long " * 100_000,)) for ask in conversation()]
    examination = examine(tmp_path / "log", json.dumps(records(asks), indent=1))
    assert (examination.checked["no-append"], examination.errors) == (5, [])


@pytest.mark.parametrize(
    "call",
    [
        {"path": "/v1/messages/count_tokens?beta=true", "body": BODIES[0]},
        {"path": "/v1beta/models/m:countTokens", "body": {"contents": [{"parts": []}]}},
        {"path": "/v1/responses/compact", "body": {"model": "m", "input": "a"}},
        {"path": "/v1/embeddings", "body": {"model": "m", "input": "a"}},
        {"path": "/v1/chat/completions", "body": None},
        {"model": "text-embedding-3-small", "input": "a"},
        {"event": "started"},
    ],
)
def test_other_calls_are_passed_over_and_counted(tmp_path, call):
    examination = examine(tmp_path / "log", json_lines([call, *LINES]))
    assert (examination.cases, examination.details["audit"]["other_calls"]) == (len(LINES), 1)


def test_unrelated_files_in_a_folder_are_passed_over_and_counted(tmp_path):
    unrelated = {
        "README.md": b"# Cassettes\n",
        "empty": b"",
        "logo.png": b"\x89PNG\r\n\x1a\n\x00\x00\xff",
        "settings.json": b'{\n // a comment\n "strict": true\n}',
        "numbers.json": b"[1, 2]",
        "package.json": b'{"name": "shop"}',
        "setup.ini": b"[tool]\nname = shop\n",
        "pod.yaml": b"requests:\n  cpu: 1\n",
    }
    for name, content in unrelated.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "log").write_text(TEXT)
    examination = examine_paths([tmp_path])
    assert (examination.errors, examination.cases) == ([], len(LINES))
    assert examination.details["audit"]["unrelated_files"] == len(unrelated)


def test_workers_give_the_result_of_one_process(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(TEXT + " " * 1_100_000)
    apart = [examine_paths([tmp_path / name]).findings[0] for name in "ab"]
    assert examine_paths([tmp_path]).findings == apart


def test_files_of_one_name_keep_causes_of_their_own(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "log").write_text(TEXT)
    found = examine_paths([tmp_path / "a", tmp_path / "b/log", tmp_path / "a/log"]).findings
    assert len({finding.cause for finding in found}) == len(found) == 2
