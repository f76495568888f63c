"""Requests that send only what is new, and name the reply that they continue."""

import json
import tracemalloc

import pytest

import onehead
from wire_conversations import HEAD, kinds


def call(number):
    return {"type": "function_call", "call_id": f"c{number}", "name": "f", "arguments": "{}"}


def chain(inputs, respond, **fields):
    lines = []
    for number, items in enumerate(inputs):
        previous = {"previous_response_id": f"r{number - 1}"} if number else {}
        body = {"model": "m", "input": items, **previous, **fields}
        response = respond({"id": f"r{number}", "output": [call(number)]})
        lines.append({"path": "/v1/responses", "body": body, "response": response})
    return lines


def streamed(response):
    events = [{"response": {**response, "output": []}}, {"delta": "x"}, {"response": response}]
    return "".join(f"event: e\r\ndata: {json.dumps(e)}\r\n\r\n" for e in events) + "data: [DONE]"


def output(call_id):
    return {"type": "function_call_output", "call_id": call_id, "output": "ok"}


SYSTEM = {"role": "system", "content": HEAD}
QUESTION = {"role": "user", "content": "Is it due?"}


@pytest.mark.parametrize("respond", [dict, json.dumps, streamed])
@pytest.mark.parametrize(
    ("second", "found"),
    [
        ([output("c0")], set()),
        ([SYSTEM, output("c0")], {"head-in-chain"}),
        ([QUESTION], {"call-without-result"}),
        ([call(0), output("c0")], {"history-resent"}),
        ([output("c9")], {"result-without-call"}),
    ],
)
def test_a_chain_is_rebuilt_from_its_responses(respond, second, found):
    report = onehead.audit(chain([[SYSTEM, QUESTION], second], respond))
    assert (report.examination.details["audit"]["pairs"], kinds(report)) == (1, found)


def test_instructions_are_not_inherited_along_a_chain():
    lines = chain([[QUESTION], [output("c0")]], dict, instructions=HEAD)
    del lines[1]["body"]["instructions"]
    assert kinds(onehead.audit(lines)) == {"head-lost"}


@pytest.mark.parametrize("state", [{"previous_response_id": "r9"}, {"conversation": {"id": "k"}}])
def test_what_the_server_holds_is_not_judged(state):
    bodies = [{"model": "m", "input": i, **state} for i in ([SYSTEM, QUESTION], [output("c0")])]
    report = onehead.audit(bodies)
    assert (kinds(report), report["history-intact"].status) == (set(), "skip")
    assert any("the server holds" in note for note in report.examination.notes)


def steps(count):
    return [[SYSTEM, QUESTION], *([output(f"c{number}")] for number in range(count - 1))]


@pytest.mark.parametrize(
    ("last", "found"),
    [
        ([output("c98")], set()),
        ([SYSTEM, output("c98")], {"head-in-chain"}),
        ([output("c97"), output("c98")], {"history-resent"}),
        ([output("c")], {"result-without-call"}),
    ],
)
def test_the_end_of_a_long_chain_is_judged_as_its_start_is(last, found):
    lines = chain([*steps(99), last], dict)
    assert kinds(onehead.audit(lines)) == kinds(onehead.audit(lines[::-1])) == found


def test_a_long_chain_may_go_back_to_sending_everything():
    everything = [SYSTEM, QUESTION, *(i for n in range(60) for i in (call(n), output(f"c{n}")))]
    lines = chain([*steps(60), everything], dict)
    del lines[-1]["body"]["previous_response_id"]
    assert kinds(onehead.audit(lines)) == set()


@pytest.mark.parametrize("respond", [dict, lambda _: None])
def test_a_resent_history_is_seen_with_or_without_the_replies(respond):
    lines = chain([[QUESTION], [QUESTION, call(0), output("c0")]], respond, instructions=HEAD)
    assert kinds(onehead.audit(lines)) == {"history-resent"}


def test_a_user_may_say_the_same_again_along_a_chain():
    lines = chain([[QUESTION]] * 3, lambda response: {**response, "output": []}, instructions=HEAD)
    assert kinds(onehead.audit(lines)) == set()


def test_the_memory_of_a_chain_grows_with_its_length_and_no_faster():
    def peak(count):
        lines = chain(steps(count), dict)
        tracemalloc.start()
        try:
            onehead.audit(lines)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)
    assert peak(800) < 5 * peak(200)
