"""The dialects read what the providers' SDKs send, and drop nothing that the model sees."""

import base64
import json

import pytest

import onehead
from onehead.wire.auditing.usage import usage_in
from wire_conversations import HEAD, conversation, record

ASKS = conversation()[1:4]


def kinds(lines):
    examination = onehead.audit(lines).examination
    assert (examination.errors, examination.warnings) == ([], [])
    assert examination.checked["no-append"] == len(lines) - 1
    return [finding.cause.kind for finding in examination.findings]


def changed(dialect, place, fields_of_each):
    """A conversation in which the value at one place gains other fields in each request."""
    lines = json.loads(json.dumps([record(ask, dialect) for ask in ASKS]))
    for line, fields in zip(lines, fields_of_each, strict=True):
        value = line["body"]
        for key in place.split():
            value = value[int(key) if key.isdigit() else key]
        value.update(fields)
    return lines


PLACES = [
    ("chat", "messages 1"),
    ("chat", "messages 2"),
    ("chat", "messages 2 tool_calls 0"),
    ("chat", "messages 2 tool_calls 0 function"),
    ("chat", "messages 3"),
    *(("responses", f"input {n}") for n in range(3)),
    *(("anthropic", f"messages {n}{rest}") for n in range(3) for rest in ("", " content 0")),
    ("gemini", "contents 0 parts 0"),
    ("gemini", "contents 1 parts 0 functionCall"),
    ("gemini", "contents 2 parts 0 functionResponse"),
    ("converse", "messages 1 content 0 toolUse"),
    ("converse", "messages 2 content 0 toolResult"),
]


@pytest.mark.parametrize(("dialect", "place"), PLACES)
def test_an_unknown_field_is_compared(dialect, place):
    fields = [{"novel": word} for word in ("kept", "kept", "altered")]
    assert kinds(changed(dialect, place, [fields[0]] * 3)) == []
    report = onehead.audit(changed(dialect, place, fields), strict=True)
    assert report["history-intact"].status == "fail"
    assert "altered" in str(report)


@pytest.mark.parametrize(("dialect", "place"), PLACES)
def test_defaults_and_notes_may_come_and_go(dialect, place):
    notes = {"annotations": [{"type": "url"}], "cache_control": {"type": "ephemeral"}}
    defaults = {"refusal": None, "is_error": False, "citations": [], "caller": {"type": "direct"}}
    assert kinds(changed(dialect, place, [notes, defaults, {}])) == []


@pytest.mark.parametrize(
    ("kind", "field"), [("apply_patch_call", "operation"), ("computer_call", "actions")]
)
def test_a_call_without_arguments_is_compared_whole(kind, field):
    lines = [record(ask, "responses") for ask in ASKS]
    for line, what in zip(lines, ("first", "first", "other"), strict=True):
        call_id = line["body"]["input"][1]["call_id"]
        line["body"]["input"][1] = {"type": kind, "call_id": call_id, field: {"what": what}}
    assert kinds(lines) == ["rewritten"]


def test_a_marker_may_leave_a_block_inside_a_result():
    def result(**marker):
        return {"content": [{"type": "search_result", "content": [{"text": "Due.", **marker}]}]}

    marked = result(cache_control={"type": "ephemeral"})
    assert kinds(changed("anthropic", "messages 2 content 0", [marked, result(), result()])) == []


def billed(number, *texts):
    texts = (f"x-anthropic-billing-header: cch={number}ab{number};", *texts)
    return {"system": [{"type": "text", "text": text} for text in texts]}


def test_the_billing_block_counts_only_where_anthropic_does_not_take_it_off():
    assert kinds(changed("anthropic", "", [billed(n, HEAD) for n in range(3)])) == []
    heads = [{"content": billed(n, HEAD)["system"]} for n in range(3)]
    assert onehead.audit(changed("chat", "messages 0", heads))["stable-head"].status == "fail"


def test_guarded_text_is_text():
    lines = [record(ask, "converse") for ask in ASKS]
    first = lines[0]["body"]["messages"][0]
    first["content"] = [{"guardContent": {"text": first["content"][0]}}]
    lines[0]["body"]["system"] = [{"guardContent": {"text": {"text": HEAD}}}]
    assert kinds(lines) == []


@pytest.mark.parametrize("place", ["namespace", "leading item"])
def test_the_order_of_grouped_tools_counts(place):
    lines = [record(ask, "responses") for ask in ASKS]
    for body, direction in zip((line["body"] for line in lines), (1, 1, -1), strict=True):
        tools = body.pop("tools")[::direction]
        if place == "namespace":
            body["tools"] = [{"type": "namespace", "name": "desk", "tools": tools}]
        else:
            body["input"].insert(0, {"type": "additional_tools", "tools": tools})
    assert kinds(lines) == ["tools-reordered"]


def stream(*events):
    return "".join(f"event: x\r\ndata: {json.dumps(event)}\r\n\r\n" for event in events)


def thread(number, streamed):
    use = {"type": "tool_use", "id": f"call_{number}", "name": "find", "input": {}}
    halves = [{"index": 0, "delta": {"partial_json": half}} for half in ('{"a"', ": 1}")]
    opening = {"message": {"id": f"id_{number}", "content": []}}
    answer = [{"type": "tool_result", "tool_use_id": f"call_{number - 1}", "content": "Due."}]
    ties = {"type": "continue", "previous_message_id": f"id_{number - 1}"}
    body = {"thread": ties, **billed(number)} if number else {"thread": {}, **billed(0, HEAD)}
    return {
        "path": "/v1/messages",
        "body": {**body, "messages": [{"role": "user", "content": answer if number else "Due?"}]},
        "response": stream(opening, {"index": 0, "content_block": use}, *halves)
        if streamed
        else {"id": f"id_{number}", "content": [use]},
    }


def interaction(number, streamed):
    call = {"type": "function_call", "id": f"call_{number}", "name": "find", "arguments": {}}
    answer = {"type": "function_result", "call_id": f"call_{number - 1}", "result": "Due."}
    ties = {"previous_interaction_id": f"id_{number - 1}", "input": [answer]}
    done = {"interaction": {"id": f"id_{number}"}}
    return {
        "path": "/v1beta/interactions",
        "body": {
            "model": "m",
            "system_instruction": HEAD,
            **(ties if number else {"input": "Due?"}),
        },
        "response": stream({"index": 0, "step": call}, done)
        if streamed
        else {"id": f"id_{number}", "steps": [call]},
    }


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("link", [thread, interaction])
def test_a_chain_is_followed_through_its_replies(link, streamed):
    examination = onehead.audit([link(number, streamed) for number in range(3)]).examination
    assert (examination.findings, examination.details["audit"]["pairs"]) == ([], 2)


@pytest.mark.parametrize("streamed", [False, True])
def test_an_interaction_must_answer_the_call_that_it_was_given(streamed):
    lines = [interaction(number, streamed) for number in range(3)]
    lines[2]["body"]["input"][0]["call_id"] = "call_other"
    assert "result-without-call" in kinds(lines)


def test_an_interaction_does_not_inherit_its_instructions():
    lines = [interaction(number, streamed=False) for number in range(3)]
    del lines[2]["body"]["system_instruction"]
    assert kinds(lines) == ["head-lost"]


APART = {"input_tokens": 10, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 20}
DETAILS = {"cached_tokens": 70, "cache_write_tokens": 20}
CONVERSE = {"inputTokens": 10, "cacheReadInputTokens": 70, "cacheWriteInputTokens": 20}
CHUNK = base64.b64encode(json.dumps({"message": {"usage": APART}}).encode()).decode()


@pytest.mark.parametrize(
    "events",
    [
        [{"usage": None}, {"usage": {"prompt_tokens": 100, "prompt_tokens_details": DETAILS}}],
        [{"response": {"usage": {"input_tokens": 100, "input_tokens_details": DETAILS}}}],
        [{"message": {"usage": APART}}, {"usage": {"output_tokens": 9, "input_tokens": None}}],
        [{"metadata": {"usage": CONVERSE}}],
        [{"usageMetadata": {"promptTokenCount": 100, "cachedContentTokenCount": 70}}],
        [{"interaction": {"usage": {"total_input_tokens": 100, "total_cached_tokens": 70}}}],
    ],
)
def test_cached_tokens_are_counted_in_the_input(events):
    for response in (events, stream(*events), json.dumps(events, indent=1)):
        assert usage_in(response)[:2] == (100, 70)


def test_usage_is_found_in_bedrocks_frames():
    assert usage_in(f'\0\0:event-type chunk{{"bytes":"{CHUNK}"}}\0') == (100, 70, 20)


def test_no_usage_is_made_up():
    assert usage_in({"content": [{"input": {"usage": {"input_tokens": 5}}}]}) is None
    assert usage_in({"usage": {"prompt_tokens": 5}}) == (5, None, 0)
