"""The fake provider and its model, over plain HTTP."""

import gzip
import json
import socket
import sys
import urllib.error
import urllib.request
import zlib

import brotli
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from agent_dialects import DIALECTS
from agent_runs import QUICK, converse
from agent_tiny import CITY, TOOLS
from onehead.core.errors import CouldNotCheck
from onehead.wire.probing.conversation import DEFAULT, prompt
from onehead.wire.probing.provider import LARGEST_BODY, serving
from onehead.wire.probing.script import Script

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHAT = DIALECTS["chat"]
OPENING = CHAT.body("Be brief.", [("user", prompt(1))], TOOLS)


def post(url, body, path=CHAT.path, headers=None):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(url + path, data, headers or {})) as got:
            return got.status, json.load(got)
    except urllib.error.HTTPError as error:
        with error:
            return error.code, json.load(error)


def calls_for(provider, **fields):
    return CHAT.read(post(provider.url, OPENING | fields)[1])[1]


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("br", brotli.compress),
        ("zstd", zstd.compress),
    ],
)
def test_compressed_bodies(onehead_provider, encoding, compress):
    packed = compress(json.dumps(OPENING).encode())
    answer = post(onehead_provider.url, packed, headers={"Content-Encoding": encoding})
    assert answer[0] == 200
    assert answer == post(onehead_provider.url, OPENING)


@pytest.mark.parametrize(
    ("body", "headers", "status", "words"),
    [
        (b"{", {}, 400, "not JSON"),
        (b"\xff\xfe\xfd", {}, 400, "not JSON"),
        (b"[" * 100_000, {}, 400, "not JSON"),
        (b"[]", {}, 400, "not a JSON object"),
        (b'{"messages": "hi"}', {}, 400, "must be a list"),
        (b"not gzip at all", {"Content-Encoding": "gzip"}, 400, "Content-Encoding"),
        (gzip.compress(bytes(LARGEST_BODY + 1), 1), {"Content-Encoding": "gzip"}, 413, "larger"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_and_named(onehead_provider, body, headers, status, words):
    assert post(onehead_provider.url, body, headers=headers)[0] == status
    assert words in str(onehead_provider.report())


KEYS = """role content type text tools function name parameters tool_choice parts tool_calls id
functionDeclarations response_format json_schema schema required properties system instructions
previous_response_id call_id output messages input contents generationConfig""".split()  # noqa: SIM905
WORDS = st.sampled_from([*KEYS, "user", "item_reference", "final_answer", prompt(1), "\ud800"])
ODD_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)


def test_no_body_crashes_it():
    with serving(Script(DEFAULT)) as provider:

        @seed(0)
        @settings(QUICK, max_examples=80)
        @given(st.sampled_from(list(DIALECTS.values())), st.dictionaries(WORDS, ODD_JSON), ODD_JSON)
        def run(dialect, fields, message):
            traffic = provider.play(Script(DEFAULT))
            body = dict.fromkeys(("messages", "input", "contents"), (message,)) | fields
            assert post(provider.url, body, dialect.path)[0] in (200, 400, 404)
            assert traffic.crash is None

        run()


@pytest.mark.parametrize("asked", [False, True])
def test_a_chat_stream_ends_with_usage_in_a_chunk_of_its_own_only_on_request(
    onehead_provider, asked
):
    body = OPENING | {"stream": True, "stream_options": {"include_usage": asked}}
    with urllib.request.urlopen(onehead_provider.url + CHAT.path, json.dumps(body).encode()) as got:
        *_, last, done = got.read().decode().strip().split("\n\n")
    chunk = json.loads(last.removeprefix("data: "))
    assert (done, chunk["choices"] == []) == ("data: [DONE]", asked)
    assert chunk["usage"]["prompt_tokens"] > 0


def test_a_gemini_stream_is_an_array_unless_sse_is_asked_for(onehead_provider):
    gemini = DIALECTS["gemini"]
    body = gemini.body(None, [("user", prompt(1))], [])
    _, chunks = post(onehead_provider.url, body, "/v1beta/models/m:streamGenerateContent")
    whole = gemini.read(post(onehead_provider.url, body, gemini.path)[1])[0]
    assert (len(chunks), "".join(gemini.read(chunk)[0] for chunk in chunks)) == (2, whole)


def test_a_request_without_a_turn_does_not_start_the_conversation(onehead_provider):
    assert calls_for(onehead_provider, messages=[{"role": "user", "content": "ping"}]) == []
    assert [call["id"] for call in calls_for(onehead_provider)] == ["call_onehead_1_0"]


def test_it_listens_on_loopback_and_stops():
    with serving(Script(DEFAULT)) as provider:
        host, port = provider.url.removeprefix("http://").split(":")
        assert host == "127.0.0.1"
        with (
            pytest.raises(CouldNotCheck, match=f"port {port}"),
            serving(Script(DEFAULT), int(port)),
        ):
            pass
    with socket.create_server((host, int(port))) as successor:
        assert successor.getsockname() == (host, int(port))


def test_a_resent_request_gets_the_same_reply_though_its_clock_has_moved(onehead_provider):
    bodies = [CHAT.body(f"It is 10:0{n}.", [("user", prompt(1))], TOOLS) for n in range(3)]
    first, *others = (post(onehead_provider.url, body) for body in bodies)
    assert others == [first, first]


def test_ids_never_repeat(onehead_provider, tmp_path):
    converse(onehead_provider, "chat", "compacts", "title-last")
    onehead_provider.report(record=tmp_path / "log")
    lines = [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]
    replies = [line["response"] for line in lines if line["status"] == 200]
    ids = [reply["id"] for reply in replies]
    ids += [call["id"] for reply in replies for call in CHAT.read(reply)[1]]
    assert len(set(ids)) == len(ids) > 30


@pytest.mark.parametrize("dialect", DIALECTS)
def test_only_a_named_tool_is_called(onehead_provider, dialect):
    assert converse(onehead_provider, dialect).ran == []
    ran = converse(onehead_provider, dialect, tools=['get_weather={"unit": "C"}']).ran
    assert {name for name, _ in ran} == {"get_weather"}
    assert ran[0][1] == {"city": "onehead-1-0", "unit": "C"}


def test_a_request_that_forbids_calls_gets_none(onehead_provider):
    assert calls_for(onehead_provider, tool_choice="none") == []


@pytest.mark.parametrize(("parallel", "calls"), [(True, 2), (False, 1)])
def test_parallel_calls_come_only_if_allowed(onehead_provider, parallel, calls):
    onehead_provider.turns(without=["pause"])
    messages = [{"role": "user", "content": prompt(2)}]
    assert (
        len(calls_for(onehead_provider, messages=messages, parallel_tool_calls=parallel)) == calls
    )


@pytest.mark.parametrize(("choice", "called"), [("required", ["final_answer"]), ("auto", [])])
def test_the_answer_goes_through_a_tool_only_if_text_is_forbidden(onehead_provider, choice, called):
    onehead_provider.turns(without=["tool-step"])
    tools = CHAT.body(None, [], [*TOOLS, {"name": "final_answer", "parameters": CITY}])["tools"]
    calls = calls_for(onehead_provider, tools=tools, tool_choice=choice)
    assert [call["name"] for call in calls] == called


def test_an_answer_that_must_be_json_fits_its_schema(onehead_provider):
    wanted = {"type": "json_schema", "json_schema": {"name": "place", "schema": CITY}}
    _, response = post(onehead_provider.url, OPENING | {"tools": [], "response_format": wanted})
    assert "onehead-reply-1-mark" in json.loads(CHAT.read(response)[0])["city"]
