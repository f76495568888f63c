"""Each rule of spec/refusals.json has a result that trips it, and a sound one beside it."""

import json

import pytest

from direct import faults
from onehead.checking.profiles import PROFILES
from onehead.checking.reading.validity import of_a_result, rule_of
from onehead.core import spec

RULES = spec.read("refusals.json")["formats"]
ASK = {"role": "user", "content": "hi"}
TOOL = {"toolUseId": "a", "name": "read", "input": {}}
ANSWER = {"toolResult": {"toolUseId": "a", "content": [{"text": "ok"}]}}
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": []}


def sound(form):
    """A question and a tool step under way, with reasoning where the format signs that."""
    if form == "converse":
        turns = [("user", {"text": "hi"}), ("assistant", {"toolUse": TOOL}), ("user", ANSWER)]
        return [{"role": role, "content": [block]} for role, block in turns]
    question, call, result = PROFILES[form].plain_messages + PROFILES[form].tool_step(0, ["ok"])
    if form == "anthropic":
        call = call | {"content": [THINKING, *call["content"]]}
    calls = [REASONING, call | {"id": "fc_1"}] if form == "responses" else [call]
    return [question, *calls, result]


def swap(old, new):
    def spoil(messages):
        assert old in json.dumps(messages)
        return json.loads(json.dumps(messages).replace(old, new))

    return spoil


def then(*more):
    return lambda messages: [*messages, *more]


def user(*parts, key="content"):
    return {"role": "user", key: list(parts)}


def marked(*lifetimes):
    markers = ({"type": "ephemeral", "ttl": ttl} for ttl in lifetimes)
    return then(user(*({"type": "text", "text": "a", "cache_control": m} for m in markers)))


TEXT, IMAGE_URL = {"type": "text", "text": "a"}, {"type": "image_url", "image_url": {"url": "a"}}
OF_EVERY_FORMAT = {
    "call-without-result": lambda messages: messages[:-1],
    "result-without-call": lambda messages: [messages[0], messages[-1]],
    "foreign-role": then({"role": "toolResult", "content": [], "parts": []}),
}
SPOILS = {
    "openai": {
        "long-id": swap("call_0_0", "x" * 41),
        "empty-calls": then({"role": "assistant", "content": "a", "tool_calls": []}),
        "null-content": then({"role": "assistant", "content": None}),
        "foreign-part": then(user({"type": "image", "source": {}})),
        "wrong-type": swap('"arguments": "', '"arguments": {}, "was": "'),
    },
    "responses": {
        "reasoning-alone": swap(', "id": "fc_1"', ""),
        "reasoning-lost": lambda items: [items[0], *items[2:]],
        "old-reasoning-lost": lambda items: [items[0], *items[2:], ASK],
        "long-id": swap("call_0_0", "x" * 65),
        "repeated-id": swap("rs_1", "fc_1"),
        "foreign-part": then({"role": "assistant", "content": [TEXT | {"type": "input_text"}]}),
        "wrong-type": swap('"output": "ok"', '"output": {}'),
    },
    "anthropic": {
        "result-not-first": lambda m: [*m[:2], user(TEXT, *m[2]["content"])],
        "empty-text": then(user(TEXT | {"text": " "})),
        "empty-message": then(user()),
        "repeated-id": lambda messages: messages + messages[1:],
        "bad-id": swap("toolu_0_0", "functions.read:0"),
        "reasoning-lost": swap(json.dumps(THINKING) + ", ", ""),
        "signature-lost": swap("c2ln", ""),
        "too-many-markers": marked(*["5m"] * 5),
        "marker-order": marked("5m", "1h"),
        "prefill-space": then({"role": "assistant", "content": "So "}),
        "system-first": lambda messages: [{"role": "system", "content": "a"}, *messages],
        "opens-with-a-reply": lambda messages: messages[1:],
        "foreign-part": then(user(IMAGE_URL)),
        "wrong-type": swap('"input": {', '"input": "{}", "was": {'),
    },
    "gemini": {
        "call-opens": lambda contents: contents[1:],
        "signature-lost": swap("thoughtSignature", "other"),
        "text-after-results": lambda c: [*c[:2], user(*c[2]["parts"], {"text": "a"}, key="parts")],
        "empty-message": then(user(key="parts")),
        "empty-text": then(user({"text": ""}, key="parts")),
        "foreign-part": then(user(IMAGE_URL, key="parts")),
        "wrong-type": swap('{"output": "ok"}', '"ok"'),
    },
    "converse": {
        "same-role": then(user({"text": "a"})),
        "opens-with-a-reply": lambda messages: messages[1:],
        "repeated-id": lambda messages: [*messages[:2], user(ANSWER, ANSWER)],
        "empty-text": swap('"hi"', '" "'),
        "empty-message": then({"role": "assistant", "content": []}),
        "foreign-part": swap('{"text": "hi"}', json.dumps(TEXT)),
        "wrong-type": swap('"input": {}', '"input": "{}"'),
    },
}


def kinds(history, form, result, returns=None):
    return {refusal.kind for refusal in of_a_result(history, form, result, returns or form)}


@pytest.mark.parametrize(("form", "kind"), [(form, kind) for form in RULES for kind in RULES[form]])
def test_each_rule_has_a_source_and_a_result_that_trips_it(form, kind):
    history = sound(form)
    assert kinds(history, form, history) == set()
    assert kind in kinds(history, form, (OF_EVERY_FORMAT | SPOILS[form])[kind](history))
    assert rule_of(kind, form).source.startswith("https://")


@pytest.mark.parametrize("form", RULES)
@pytest.mark.parametrize("junk", [None, 1, "a", [], {}, {"role": [], "content": 1, "parts": 2}])
def test_any_json_is_judged_by_a_rule_of_the_format(form, junk):
    parts = [junk, {"type": junk}, dict.fromkeys(("text", "toolUse", "functionCall"), junk)]
    result = [junk, user(*parts), user(*parts, key="parts"), {"role": "tool", "tool_calls": junk}]
    assert kinds(sound(form), form, result) <= RULES[form].keys()


@pytest.mark.parametrize("returns", [None, "anthropic"])
def test_an_empty_head_for_a_blank_block_breaks_blank_passthrough_alone(returns):
    def build(messages, block):
        return [{"type": "text", "text": block if block and block.strip() else ""}], messages

    options = {"profile": "anthropic", "returns": returns, "examples": 0}
    assert faults(build, **options) == {"blank-passthrough/head-added"}
    assert faults(build, **options, ignore=["blank-passthrough"]) == set()


def test_what_the_history_brought_along_only_warns():
    empty, call = {"role": "user", "content": ""}, sound("openai")[1]
    assert kinds([empty], "openai", [user(TEXT | {"text": ""})], "anthropic") == {
        "empty-text-as-given"
    }
    assert rule_of("empty-text-as-given", "anthropic").severity == "warn"
    _, reply, result = sound("anthropic")
    beside_a_call = [ASK, reply | {"content": [TEXT | {"text": ""}, reply["content"][1]]}, result]
    history = [ASK, call | {"content": ""}, sound("openai")[2]]
    assert kinds(history, "openai", beside_a_call, "anthropic") == {"empty-text"}
    assert kinds(history[1:], "openai", sound("gemini")[1:], "gemini") == {"call-opens-as-given"}


def test_a_text_before_a_result_loses_no_reasoning():
    *before, last = history = sound("anthropic")
    assert kinds(history, "anthropic", [*before, user(TEXT, *last["content"])]) == {
        "result-not-first"
    }


def test_a_warning_about_the_history_excuses_no_failure_of_the_result():
    history, items = (swap("call_0_0", "x" * 65)(sound(form)) for form in ("openai", "responses"))
    assert kinds(history, "openai", history) == set()
    assert kinds(history, "openai", items, "responses") == {"long-id"}


def test_an_empty_head_behind_an_example_turn_breaks_blank_passthrough_alone():
    def build(messages, block):
        head = {"role": "system", "content": block}
        return [{"role": "user", "content": "Eg."}, head, *messages]

    options = {"profile": "openai", "allow_text": ["Eg."], "examples": 0}
    assert faults(build, **options, only=["valid-request"]) == set()
    assert faults(build, **options, only=["blank-passthrough"]) != set()


@pytest.mark.parametrize("blank", ["\ufeff", "\x1c"])
def test_a_disputed_blank_may_be_sent(blank):
    assert kinds([ASK], "openai", [user(TEXT | {"text": blank})], "anthropic") == set()


@pytest.mark.parametrize("profile", ["openai", "ai-sdk"])
@pytest.mark.families("tool loops")
def test_a_trimmer_that_ignores_history_intact_still_has_a_gate(profile):
    def trimmer(may_start):
        def build(messages, block):
            start = max(0, len(messages) - 9)
            while start and not may_start(messages[start]):
                start -= 1
            return [{"role": "system", "content": block}] * bool(
                block and block.strip()
            ) + messages[start:]

        return faults(build, profile=profile, ignore=["history-intact"], examples=0)

    assert trimmer(lambda message: message["role"] not in ("tool", "function")) == set()
    assert trimmer(lambda message: True) == {"valid-request/result-without-call"}


def test_a_finding_quotes_the_error_and_points_at_the_part(project):
    body = """
        mark = lambda m: {**m, "content": [*m["content"], {"type": "text", "text": ""}]}
        marked = [mark(m) if isinstance(m["content"], list) else m for m in messages]
        return None if is_blank(block) else block, marked
    """
    words = ["--profile", "anthropic", "--ignore", "history-intact"]
    outcome = project.check(project.function(body), *words)
    assert outcome.having("fail") == ["valid-request"]
    assert "text content blocks must be non-empty" in outcome.out
    assert '{"type": "text", "text": ""}' in outcome.out
