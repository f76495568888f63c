"""Sound converters between each pair of formats pass, and their usual faults fail."""

import json
import os
from itertools import count

import pytest

from direct import faults
from onehead.checking.inputs import inputs_in
from onehead.checking.reading.changes import changes
from onehead.checking.reading.contract import Contract
from onehead.core.options import Options
from onehead_reference import is_blank
from plain_reading import READERS

SEED, EXAMPLES = (
    int(os.environ.get(f"ONEHEAD_{n}", v)) for n, v in (("SEED", 0), ("EXAMPLES", 30))
)
MIXED = ("leading system messages", "later system messages", "text beside calls")
new_ids = count()


def neutral(messages, profile):
    """System texts, and then (role, sort, text, name, id) with new ids, as some converters make."""
    entries = [entry for message in messages for entry in READERS[profile](message)]
    steps, ids, names = [], {}, {}
    for role, sort, text, name, call_id in entries:
        if sort == "call":
            ids[call_id], names[call_id] = f"id{next(new_ids)}", name
        if role != "system" and (sort != "text" or not is_blank(text)):
            steps.append((role, sort, text, names.get(call_id, ""), ids.get(call_id, "")))
    return [entry[2] for entry in entries if entry[0] == "system" and not is_blank(entry[2])], steps


def as_object(text):
    try:
        value = json.loads(text or "{}")
    except ValueError:
        value = text
    return value if isinstance(value, dict) else {"result": value}


def grouped(steps, key, write, model="assistant"):
    messages = []
    for step in steps:
        role = model if step[0] == "assistant" else "user"
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, key: []})
        messages[-1][key].append(write(*step[1:]))
    return messages


def to_anthropic(system, steps):
    def block(sort, text, name, call_id):
        if sort == "call":
            return {"type": "tool_use", "id": call_id, "name": name, "input": as_object(text)}
        if sort != "text":
            mark = {"is_error": sort == "error"}
            return {"type": "tool_result", "tool_use_id": call_id, "content": text, **mark}
        return {"type": "text", "text": text}

    blocks = [{"type": "text", "text": text} for text in system]
    return {"system": blocks, "messages": grouped(steps, "content", block)}


def to_gemini(system, steps):
    def part(sort, text, name, call_id):
        if sort == "call":
            return {"function_call": {"id": call_id, "name": name, "args": as_object(text)}}
        if sort != "text":
            return {"function_response": {"id": call_id, "name": name, "response": as_object(text)}}
        return {"text": text}

    config = {"system_instruction": "\n".join(system) or None}
    return {"contents": grouped(steps, "parts", part, "model"), "config": config}


def to_converse(system, steps):
    def block(sort, text, name, call_id):
        if sort == "call":
            return {"toolUse": {"toolUseId": call_id, "name": name, "input": as_object(text)}}
        if sort != "text":
            said = {
                "content": [{"text": text}],
                "status": "error" if sort == "error" else "success",
            }
            return {"toolResult": {"toolUseId": call_id, **said}}
        return {"text": text}

    return grouped(steps, "content", block), [{"text": text} for text in system]


def to_responses(system, steps):
    def item(role, sort, text, name, call_id):
        if sort == "call":
            return {"type": "function_call", "call_id": call_id, "name": name, "arguments": text}
        if sort != "text":
            return {"type": "function_call_output", "call_id": call_id, "output": text}
        return {"role": role, "content": text}

    return {"instructions": "\n\n".join(system), "input": [item(*step) for step in steps]}


def to_openai(system, steps):
    messages = [{"role": "system", "content": text} for text in system]
    for role, sort, text, name, call_id in steps:
        if role == "tool":
            messages.append({"role": "tool", "tool_call_id": call_id, "content": text})
            continue
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": None})
        if sort == "call":
            call = {
                "id": call_id,
                "type": "function",
                "function": {"name": name, "arguments": text},
            }
            messages[-1].setdefault("tool_calls", []).append(call)
        else:
            messages[-1]["content"] = (messages[-1]["content"] or "") + text
    return messages


WRITERS = {
    "anthropic": to_anthropic,
    "gemini": to_gemini,
    "converse": to_converse,
    "responses": to_responses,
    "openai": to_openai,
}


def checked(profile, returns, spoil=lambda system, steps: (system, steps), examples=EXAMPLES):
    def convert(messages, block):
        system, steps = neutral(messages, profile)
        return WRITERS[returns](*spoil([block] * (not is_blank(block)) + system, steps))

    options = {"allow": ["hoist", "drop-empty"], "seed": SEED, "examples": examples}
    return faults(convert, profile=profile, returns=returns, **options)


@pytest.mark.parametrize(
    ("profile", "returns"),
    [
        pytest.param("openai", "gemini", marks=pytest.mark.families(*MIXED), id="a few families"),
        *(
            pytest.param(*pair, marks=[pytest.mark.slow, pytest.mark.every_family])
            for pair in [
                *(("openai", returns) for returns in WRITERS if returns != "openai"),
                *(
                    (profile, "openai")
                    for profile in ("anthropic", "gemini", "responses", "ai-sdk")
                ),
                ("ai-sdk", "anthropic"),
                ("anthropic", "converse"),
            ]
        ),
    ],
)
def test_a_sound_converter_passes(profile, returns):
    assert checked(profile, returns) == set()


def each(change):
    return lambda system, steps: (system, [change(*step) for step in steps])


def of_sort(sort, index, change):
    def spoil(*step):
        return (*step[:index], change(step[index]), *step[index + 1 :]) if step[1] == sort else step

    return each(spoil)


def swaps_two_results(system, steps):
    places = [n for n, step in enumerate(steps) if step[1] == "result"][:2]
    for place, other in zip(places, [steps[n] for n in reversed(places)], strict=True):
        steps[place] = (*other[:4], steps[place][4])
    return system, steps


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (of_sort("call", 2, lambda _: "{}"), "history-intact/call-changed"),
        (of_sort("result", 4, lambda _: "other"), "valid-request/call-without-result"),
        (of_sort("result", 2, lambda text: f"Result: {text}"), "history-intact/text-added"),
        (of_sort("text", 0, lambda _: "user"), "history-intact/role-changed"),
        (of_sort("text", 2, str.strip), "history-intact/stripped"),
        (swaps_two_results, "history-intact/text-changed"),
        (lambda system, steps: (system[:1] + system[2:], steps), "history-intact/dropped"),
        (lambda system, steps: (system + system[1:], steps), "one-head/doubled"),
        (lambda system, steps: (system or ["Be kind."], steps), "blank-passthrough/head-added"),
    ],
)
@pytest.mark.families(*MIXED)
def test_a_faulty_converter_fails(spoil, fault):
    assert fault in checked("openai", "gemini", spoil, examples=0)


@pytest.mark.parametrize("returns", ["anthropic", "converse"])
def test_an_error_keeps_its_mark_where_the_new_format_has_one(returns):
    unmarked = of_sort("error", 1, lambda _: "result")
    assert checked("ai-sdk", returns, unmarked, examples=0) == {"history-intact/error-unmarked"}
    assert checked("ai-sdk", "responses", unmarked, examples=0) == set()


@pytest.mark.families("results like attachments")
def test_a_refusal_may_become_the_field_for_it_and_an_approval_need_not_be_sent():
    def kinds(profile, given, sent):
        return changes(given, sent, Contract.of(Options(profile=profile, returns="openai"))).kinds

    refusal = [{"role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]}]
    assert kinds("responses", refusal, [{"role": "assistant", "refusal": "No."}]) == []
    assert kinds("responses", refusal, []) == ["part-lost"]
    approval = {"role": "tool", "content": [{"type": "tool-approval-response", "approved": True}]}
    assert kinds("ai-sdk", [approval], []) == []


def test_a_summary_may_become_a_text_and_must_not_be_lost():
    def reply(*parts):
        return [{"role": "assistant", "content": list(parts)}]

    summary, text = {"type": "compaction", "content": "So far."}, {"type": "text", "text": "Then."}
    contract = Contract.of(Options(profile="anthropic", returns="openai", allow=("drop-parts",)))
    history = reply(summary, text)
    assert not changes(history, reply(text | {"text": "So far.\nThen."}), contract).kinds
    assert changes(history, reply(text), contract).kinds == ["dropped"]
    assert inputs_in(history) == {"server-tools"}


def test_json_that_looks_like_an_attachment_is_a_tools_own():
    assert checked("openai", "gemini", examples=0) == set()


@pytest.mark.slow
@pytest.mark.every_family
def test_nested_and_false_arguments_are_among_the_fixed_cases():
    def without_false_ones(text):
        return json.dumps({key: value for key, value in as_object(text).items() if value})

    def convert(messages, block):
        system, steps = of_sort("call", 2, without_false_ones)(*neutral(messages, "anthropic"))
        return to_gemini([block] * (not is_blank(block)) + system, steps)

    options = {"allow": ["hoist", "drop-empty"], "examples": 0}
    found = faults(convert, profile="anthropic", returns="gemini", **options)
    assert found == {"history-intact/call-changed"}
