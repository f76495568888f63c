"""Sound converters between each pair of formats pass, and their usual faults fail."""

import json
import os
from itertools import count

import pytest

from direct import faults
from onehead.checking.case import Case
from onehead.checking.profiles import PROFILES
from onehead.checking.reading.call import read
from onehead.checking.reading.contract import Contract
from onehead.checking.reading.transcript import transcript
from onehead.checking.targets.answer import Answer
from onehead.core.options import Options
from onehead_reference import is_blank

SEED, EXAMPLES = (
    int(os.environ.get(f"ONEHEAD_{n}", v)) for n, v in (("SEED", 0), ("EXAMPLES", 30))
)
MIXED = ("leading system messages", "later system messages", "text beside calls")
new_ids = count()


def neutral(messages, profile):
    """System texts, and then (role, sort, text, name, id) with new ids, as some converters make."""
    entries, ids, names = transcript(messages, profile), {}, {}
    if any(e.sort in ("part", "summary") or (e.sort == "call" and not e.id) for e in entries):
        raise NotImplementedError
    steps = []
    for e in (e for e in entries if e.role != "system" and e.sort != "blank"):
        if e.sort == "call":
            ids[e.id], names[e.id] = f"id{next(new_ids)}", e.name
        steps.append((e.role, e.sort, e.text, names.get(e.id, ""), ids.get(e.id, "")))
    return [e.text for e in entries if e.role == "system"], steps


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
        if sort == "result":
            return {"type": "tool_result", "tool_use_id": call_id, "content": text}
        return {"type": "text", "text": text}

    blocks = [{"type": "text", "text": text} for text in system]
    return {"system": blocks, "messages": grouped(steps, "content", block)}


def to_gemini(system, steps):
    def part(sort, text, name, call_id):
        if sort == "call":
            return {"function_call": {"id": call_id, "name": name, "args": as_object(text)}}
        if sort == "result":
            return {"function_response": {"id": call_id, "name": name, "response": as_object(text)}}
        return {"text": text}

    config = {"system_instruction": "\n".join(system) or None}
    return {"contents": grouped(steps, "parts", part, "model"), "config": config}


def to_converse(system, steps):
    def block(sort, text, name, call_id):
        if sort == "call":
            return {"toolUse": {"toolUseId": call_id, "name": name, "input": as_object(text)}}
        if sort == "result":
            return {"toolResult": {"toolUseId": call_id, "content": [{"text": text}]}}
        return {"text": text}

    return grouped(steps, "content", block), [{"text": text} for text in system]


def to_responses(system, steps):
    def item(role, sort, text, name, call_id):
        if sort == "call":
            return {"type": "function_call", "call_id": call_id, "name": name, "arguments": text}
        if sort == "result":
            return {"type": "function_call_output", "call_id": call_id, "output": text}
        return {"role": role, "content": text}

    return {"instructions": "\n\n".join(system), "input": [item(*step) for step in steps]}


def to_openai(system, steps):
    messages = [{"role": "system", "content": text} for text in system]
    for role, sort, text, name, call_id in steps:
        if sort == "result":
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
                ("exact", "anthropic"),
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
        (of_sort("result", 4, lambda _: "other"), "history-intact/call-parted"),
        (of_sort("result", 2, lambda text: f"Result: {text}"), "history-intact/text-added"),
        (of_sort("text", 0, lambda _: "user"), "history-intact/role-changed"),
        (of_sort("text", 2, str.strip), "history-intact/stripped"),
        (swaps_two_results, "history-intact/reordered"),
        (lambda system, steps: (system[:1] + system[2:], steps), "history-intact/dropped"),
        (lambda system, steps: (system + system[1:], steps), "one-head/doubled"),
        (lambda system, steps: (system or ["Be kind."], steps), "blank-passthrough/head-added"),
    ],
)
@pytest.mark.families(*MIXED)
def test_a_faulty_converter_fails(spoil, fault):
    assert fault in checked("openai", "gemini", spoil, examples=0)


@pytest.mark.parametrize(
    ("returns", "right", "wrong", "kind"),
    [
        ("gemini", '"role": "model"', '"role": "assistant"', "miswritten"),
        ("anthropic", '"role": "assistant"', '"role": "model"', "miswritten"),
        *(
            (returns, '{"page": 2}', json.dumps('{"page": 2}'), "miswritten")
            for returns in ("anthropic", "gemini", "converse")
        ),
        *(
            (returns, json.dumps('{"page":2}'), '{"page":2}', "miswritten")
            for returns in ("openai", "responses")
        ),
        ("gemini", '"read", "response"', '"tool", "response"', "call-parted"),
    ],
)
def test_what_the_provider_would_refuse_fails(returns, right, wrong, kind):
    profile = PROFILES["ai-sdk"]
    history = profile.plain_messages + profile.tool_step(0, ["ok"], arguments={"page": 2})

    request = json.dumps(WRITERS[returns](["a"], neutral(history, profile.name)[1]))
    contract = Contract.of(Options(profile=profile.name, returns=returns))

    def kinds(written):
        answer = Answer(json.loads(request.replace(right, written)))
        return read(contract, Case(history, "a"), answer, history, "a").faults

    assert (kinds(right), kinds(wrong)) == ([], [kind])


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
