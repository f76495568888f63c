"""A trace or a gateway's log gets the findings of the wire, but for what it loses."""

import copy
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onehead
from wire_conversations import HEAD, conversation, records
from wire_designs import DESIGNS, clock_is_appended

ASKS = conversation()
BODIES = [line["body"] for line in records(ASKS)]
FAULTY = [line["body"] for line in records(clock_is_appended(ASKS))]


def genai(body, written=json.dumps):
    def parts(message):
        if message["role"] == "tool":
            answer = {"id": message["tool_call_id"], "response": message["content"]}
            return [{"type": "tool_call_response", **answer}]
        calls = [{"id": call["id"], **call["function"]} for call in message.get("tool_calls", ())]
        texts = [("reasoning", message.get("reasoning_content")), ("text", message["content"])]
        return [{"type": kind, "content": text} for kind, text in texts if text is not None] + [
            {"type": "tool_call", **call} for call in calls
        ]

    tools = [{"type": "function", **tool["function"]} for tool in body.get("tools", ())]
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": body["model"],
        "gen_ai.input.messages": written(
            [{"role": message["role"], "parts": parts(message)} for message in body["messages"]]
        ),
        **({"gen_ai.tool.definitions": written(tools)} if tools else {}),
    }


def ai_sdk(body):
    def parts(message):
        if message["role"] == "tool":
            output = {"type": "text", "value": message["content"]}
            return [
                {"type": "tool-result", "toolCallId": message["tool_call_id"], "output": output}
            ]
        # A marker that moves with each request.
        marked = {"providerOptions": {"anthropic": {}}} if message is body["messages"][-1] else {}
        calls = [
            {"toolCallId": c["id"], "toolName": f["name"], "input": json.loads(f["arguments"])}
            for c in message.get("tool_calls", ())
            for f in [c["function"]]
        ]
        text = [{"type": "text", "text": message["content"], **marked}]
        return text * (message["content"] is not None) + [{"type": "tool-call", **c} for c in calls]

    messages = [{"role": m["role"], "content": parts(m)} for m in body["messages"]]
    return {
        "gen_ai.request.model": body["model"],
        "ai.prompt.messages": json.dumps(messages),
        "ai.prompt.tools": [json.dumps(tool["function"]) for tool in body.get("tools", ())],
    }


def flattened(value, key):
    if not isinstance(value, (dict, list)):
        return {} if value is None else {key: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for name, item in items for k, v in flattened(item, f"{key}.{name}").items()}


def openinference(body):
    messages = [
        {"message": {**m, "tool_calls": [{"tool_call": c} for c in m.get("tool_calls", ())]}}
        for m in body["messages"]
    ]
    tools = [{"tool": {"json_schema": json.dumps(tool)}} for tool in body.get("tools", ())]
    return {
        "openinference.span.kind": "LLM",
        **flattened(
            {"model_name": body["model"], "input_messages": messages, "tools": tools}, "llm"
        ),
    }


def openllmetry(body):
    messages = [
        {**m, "tool_calls": [{"id": c["id"], **c["function"]} for c in m.get("tool_calls", ())]}
        for m in body["messages"]
    ]
    functions = [tool["function"] for tool in body.get("tools", ())]
    tools = [{**each, "parameters": json.dumps(each["parameters"])} for each in functions]
    return {
        "llm.request.type": "chat",
        "gen_ai.request.model": body["model"],
        **flattened(messages, "gen_ai.prompt"),
        **flattened(tools, "llm.request.functions"),
    }


def wrapped(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [wrapped(item) for item in value]}}
    return {"intValue": str(value)} if type(value) is int else {"stringValue": value}


def pairs(attributes):
    return [{"key": key, "value": wrapped(value)} for key, value in attributes.items()]


def span(number, attributes, **fields):
    start = str((1_900_000_000 + number) * 10**9)
    ids = {"traceId": "t", "spanId": f"s{number}", "startTimeUnixNano": start}
    return {**ids, "attributes": pairs(attributes), **fields}


def spans(bodies, convention=genai, **attributes):
    return [span(n, convention(body) | attributes) for n, body in enumerate(bodies)]


def batch(items):
    return {"resourceSpans": [{"scopeSpans": [{"spans": items}]}]}


def events(bodies):
    items = spans(bodies, lambda body: genai(body, written=list))
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": items}]}]}


def payload(number, body, **fields):
    parameters = {"tools": body.get("tools")}
    start = {"call_type": "acompletion", "startTime": 1_900_000_000.5 + number}
    return {**start, **body, "tools": None, "model_parameters": parameters, **fields}


def payloads(bodies, **fields):
    return [payload(number, body, **fields) for number, body in enumerate(bodies)]


def examine(values):
    return onehead.audit(values).examination


def found(examination):
    return sorted((f.cause.kind, f.severity, f.count, f.request) for f in examination.findings)


def with_unknown_keys(value):
    if isinstance(value, dict):
        return {"future": {"a": 1}} | {key: with_unknown_keys(item) for key, item in value.items()}
    return list(map(with_unknown_keys, value)) if isinstance(value, list) else value


def nested(bodies, depths):
    return [
        {**each, "spanId": each["spanId"] + "u" * n, "parentSpanId": each["spanId"] + "u" * (n + 1)}
        for n in depths
        for each in spans(bodies)
    ]


def with_nulls(bodies):
    text = json.dumps(events(bodies))
    return [json.loads(text.replace('{"arrayValue"', '{"stringValue": null, "arrayValue"'))]


SCORE = {"gen_ai.evaluation.name": "Relevance", "gen_ai.response.id": "1"}
WAYS = {
    "OpenTelemetry": lambda bodies: [batch(spans(bodies))],
    "OpenInference": lambda bodies: [batch(spans(bodies, openinference))],
    "OpenLLMetry": lambda bodies: [batch(spans(bodies, openllmetry))],
    "the AI SDK": lambda bodies: [batch(spans(bodies, ai_sdk))],
    "LiteLLM": payloads,
}
STORED = {
    "events": lambda bodies: [events(bodies)],
    "spans and events": lambda bodies: [events(bodies), batch(spans(bodies))],
    "empty spans, then events": lambda bodies: [
        batch([span(n, {"gen_ai.request.model": "m"}) for n in range(len(bodies))]),
        events(bodies),
    ],
    "batches out of order": lambda bodies: [batch(spans(bodies)[n::3]) for n in (2, 0, 1)],
    "a batch sent twice": lambda bodies: [batch(spans(bodies))] * 2,
    "a framework's span around each": lambda bodies: [
        batch([{**each, "parentSpanId": each["spanId"] + "up"} for each in spans(bodies)]),
        batch([{**each, "spanId": each["spanId"] + "up"} for each in spans(bodies, openinference)]),
    ],
    "an agent's span beside each": lambda bodies: [
        batch(spans(bodies, **{"gen_ai.operation.name": "invoke_agent"})),
        batch(spans(bodies)),
    ],
    "one id for all spans": lambda bodies: [batch([{**s, "spanId": "s"} for s in spans(bodies)])],
    "ids in another case": lambda bodies: [
        events(bodies),
        batch([{**each, "spanId": each["spanId"].upper()} for each in spans(bodies)]),
    ],
    "metrics beside them": lambda bodies: [
        batch(spans(bodies)),
        {"resourceMetrics": [{"attributes": pairs({"gen_ai.request.model": "m"})}]},
    ],
    "an evaluation beside them, and on each": lambda bodies: [
        batch([{**each, "events": [{"attributes": pairs(SCORE)}]} for each in spans(bodies)]),
        {"resourceLogs": [{"scopeLogs": [{"logRecords": [{"attributes": pairs(SCORE)}]}]}]},
    ],
    "three spans around each other": lambda bodies: [batch(nested(bodies, (0, 1, 2)))],
    "events, then two spans": lambda bodies: [events(bodies), batch(nested(bodies, (0, 1)))],
    "events of one span": lambda bodies: [
        batch([span(0, {}, events=[{"attributes": pairs(genai(body))} for body in bodies])])
    ],
    "scores on the spans": lambda bodies: [batch(spans(bodies, openinference, **SCORE))],
    "other evaluations and metrics": lambda bodies: [
        batch(spans(bodies)),
        {"attributes": {"gen_ai.evaluation.score": 4, "gen_ai.request.model": "m"}},
        {"attributes": {"event.name": "gen_ai.evaluation.liked", "gen_ai.response.id": "1"}},
        {"resourceProfiles": [{"resource": {"attributes": pairs({"gen_ai.request.model": "m"})}}]},
        {"descriptor": {}, "dataPoints": [{"attributes": {"gen_ai.request.model": "m"}}]},
    ],
    "attributes on the batch": lambda bodies: [batch(spans(bodies)) | {"attributes": {}}],
    "null for the other types of a value": with_nulls,
    "unknown keys everywhere": lambda bodies: [with_unknown_keys(events(bodies))],
    "Tempo": lambda bodies: [
        {"batches": [{"instrumentationLibrarySpans": [{"spans": spans(bodies)}]}]}
    ],
    "the console exporter": lambda bodies: [
        {"context": {"span_id": f"0x{n}"}, "attributes": genai(body)}
        for n, body in enumerate(bodies)
    ],
    "OpenInference's input.value": lambda bodies: [
        batch(spans(bodies, lambda b: {"llm.model_name": "m", "input.value": json.dumps(b)}))
    ],
    "a framework's input.value": lambda bodies: [
        batch(spans(bodies, openinference, **{"input.value": '{"messages": [{"role": "user"}]}'}))
    ],
    "LiteLLM, newest first": lambda bodies: payloads(bodies)[::-1],
    "LiteLLM's callback": lambda bodies: [{"standard_logging_object": p} for p in payloads(bodies)],
    "LiteLLM's spend log": lambda bodies: [
        {"call_type": "acompletion", "model": "m", "messages": {}, "proxy_server_request": body}
        for body in bodies
    ],
}


@pytest.mark.parametrize("way", WAYS)
def test_each_design_gets_the_findings_of_the_wire(way):
    compared = 0
    for name, (change, kind, _) in DESIGNS.items():
        lines = records(change(conversation()))
        plain = all(line.keys() == {"path", "body"} for line in lines)
        if plain and kind not in ("schema-reordered", "arguments-respelled", "reasoning-dropped"):
            traced = examine(WAYS[way]([line["body"] for line in lines]))
            assert (found(traced), traced.errors) == (found(examine(lines)), []), name
            compared += 1
    assert compared > 30


@pytest.mark.parametrize("way", STORED)
def test_each_call_is_read_once_and_in_its_place(way):
    stored, wire = examine(STORED[way](FAULTY)), examine(FAULTY)
    assert (found(stored), stored.cases) == (found(wire), len(FAULTY))
    assert (stored.errors, stored.warnings) == ([], [])


def test_an_id_in_base64_is_the_same_id():
    items = [span(0, genai(BODIES[0]), spanId=one) for one in ("00000000000000ff", "AAAAAAAAAP8=")]
    assert examine([batch(items)]).cases == 1


@pytest.mark.parametrize(("span_id", "times"), [("0" * 16, (0, 0)), ("s", (0, 1, 1))])
def test_events_of_one_length_are_not_taken_for_each_other(span_id, times):
    items = [
        span(0, genai(BODIES[0]), spanId=span_id, timeUnixNano=1_900_000_000 + n) for n in times
    ]
    assert examine([batch(items)]).cases == 2


def test_the_order_of_keys_is_not_judged_in_a_trace_and_the_report_says_so():
    def shuffled(value):
        text = json.dumps(value)
        return json.dumps(json.loads(text, object_pairs_hook=lambda p: dict(p[::-1])))

    items = [span(n, genai(body, (json.dumps, shuffled)[n % 2])) for n, body in enumerate(BODIES)]
    examination = examine([batch(items)])
    assert (examination.findings, examination.checked["stable-tools"]) == ([], 5)
    assert any("order of keys" in note for note in examination.notes)


@pytest.mark.parametrize(
    "written",
    [
        lambda name: {"type": "function", "name": name},
        lambda name: {"type": "function", "function": {"name": name}},
        lambda name: json.dumps({"name": name}),
        str,
    ],
)
def test_stable_tools_says_so_where_a_trace_has_only_their_names(written):
    def with_names(names):
        items = [
            span(n, genai(body) | {"gen_ai.tool.definitions": json.dumps([*map(written, its)])})
            for n, (body, its) in enumerate(zip(BODIES, names, strict=True))
        ]
        return onehead.audit([batch(items)])

    assert "stable-tools: descriptions and parameters" in str(with_names(["ab"] * len(BODIES)))
    assert with_names(["ab", *["ba"] * len(BODIES[1:])])["stable-tools"].status == "fail"


def test_tools_are_not_judged_where_a_trace_has_none():
    examination = examine([batch(spans([{**body, "tools": []} for body in BODIES]))])
    assert not examination.checked.get("stable-tools")
    assert any("records no tools" in note for note in examination.notes)


@pytest.mark.parametrize(
    ("values", "setting"),
    [
        ([batch([span(0, {"gen_ai.request.model": "m"})])], "CAPTURE_MESSAGE_CONTENT=span_only"),
        ([batch([span(0, {"llm.request.type": "chat"})])], "TRACELOOP_TRACE_CONTENT=true"),
        (
            [batch([span(0, {"gen_ai.system": "a", "gen_ai.input.messages_ref": "s3://b"})])],
            "were uploaded",
        ),
        (
            [
                batch(
                    spans(
                        [{"model": "m", "messages": [{"content": "__REDACTED__"}]}], openinference
                    )
                )
            ],
            "OPENINFERENCE_HIDE_INPUTS",
        ),
        (
            payloads(
                [{"model": "m", "messages": [{"role": "user", "content": "redacted-by-litellm"}]}]
            ),
            "turn_off_message_logging",
        ),
    ],
)
def test_calls_without_content_name_the_setting_even_beside_others(values, setting):
    [error] = examine([*BODIES, *values]).errors
    assert "holds 1 model call that was not read" in error
    assert setting in error


def without_the_oldest(attributes):
    return {key: value for key, value in attributes.items() if ".prompt.0." not in key}


@pytest.mark.parametrize(
    ("last", "setting"),
    [
        (span(9, openllmetry(BODIES[-1]), droppedAttributesCount=2), "ATTRIBUTE_COUNT_LIMIT"),
        (span(9, without_the_oldest(openllmetry(BODIES[-1]))), "ATTRIBUTE_COUNT_LIMIT"),
        (span(9, genai(BODIES[-1], lambda v: json.dumps(v)[:300])), "VALUE_LENGTH_LIMIT"),
    ],
    ids=["counted", "not counted", "too long"],
)
def test_a_span_that_was_cut_short_is_a_warning_and_is_not_judged(last, setting):
    examination = examine([batch([*spans(BODIES[:-1], openllmetry), last])])
    assert (examination.findings, examination.errors, examination.cases) == ([], [], 5)
    assert [setting in warning for warning in examination.warnings] == [True]


@pytest.mark.parametrize(
    "counts",
    [
        {"gen_ai.usage.input_tokens": 100, "gen_ai.usage.cache_read.input_tokens": 70},
        {"gen_ai.usage.prompt_tokens": 30, "gen_ai.usage.cache_read_input_tokens": 70},
        {"llm.token_count.prompt": 100, "llm.token_count.prompt_details.cache_read": 70},
    ],
)
def test_a_span_gives_its_usage(counts):
    report = onehead.audit([batch(spans(BODIES[:2], **counts))])
    assert report.to_json()["usage"] == {"input_tokens": 200, "cached_tokens": 140}


def test_a_chain_is_followed_where_the_trace_keeps_its_ids():
    def link(number):
        said = [{"role": "user", "content": f"Is loan {number} due?"}]
        reply = [{"role": "assistant", "parts": [{"type": "text", "content": f"No, {number}."}]}]
        chained = {"gen_ai.request.previous_response.id": f"resp_{number - 1}"} if number else {}
        return (
            genai({"model": "m", "messages": said})
            | chained
            | {
                "gen_ai.system_instructions": json.dumps(
                    [{"type": "text", "content": HEAD}][number // 2 :]
                ),
                "gen_ai.response.id": f"resp_{number}",
                "gen_ai.output.messages": json.dumps(reply),
            }
        )

    examination = examine([batch([span(number, link(number)) for number in range(3)])])
    assert found(examination) == [("head-lost", "fail", 1, 3)]


def test_litellm_counts_no_tokens_for_an_answer_from_its_own_cache():
    usage = {"usage_object": {"prompt_tokens": 9, "prompt_tokens_details": {"cached_tokens": 4}}}
    logged = [payload(n, BODIES[n], metadata=usage, cache_hit=bool(n)) for n in range(2)]
    assert onehead.audit(logged).to_json()["usage"] == {"input_tokens": 9, "cached_tokens": 4}


@pytest.mark.parametrize("depth", [300, 100_000])
def test_nesting_inside_an_attribute_is_refused(depth):
    messages = '[{"role": "user", "parts": %s}]' % ("[" * depth + "]" * depth)
    [error] = examine([batch([span(0, {"gen_ai.input.messages": messages})])]).errors
    assert "nested deeper" in error


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


ODD_VALUES = [None, True, 7, 1e999, "", "\ud800", "[", "[]", "[1]", "{}", "7", [], [[]], ["a"], {}]


@settings(derandomize=True, database=None, deadline=None, max_examples=250)
@given(st.sampled_from([*WAYS.values(), *STORED.values()]), st.integers(0, 2**32))
def test_any_value_in_any_place_gets_a_report(way, seed):
    chance = random.Random(seed)
    values = json.loads(json.dumps(way(BODIES[:2])))
    for holder, key in chance.sample(list(places(values)), 6):
        holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))
    report = onehead.audit(values)
    assert report.verdict == "error" or report.examination.cases
