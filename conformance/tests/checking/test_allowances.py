"""Sound editors pass in every format, alone and together, and each fault beside one still fails."""

import json
import os
from functools import partial
from itertools import count, cycle, groupby

import pytest

from direct import faults
from onehead import invariants
from onehead.checking.cases.conversations import shapes
from onehead.checking.profiles import PROFILES
from onehead.checking.reading.changes import changes
from onehead.checking.reading.contract import Contract
from onehead.checking.reading.transcript import transcript
from onehead.core.options import Options
from onehead_reference import is_blank, with_system_block

SEED, EXAMPLES = (
    int(os.environ.get(f"ONEHEAD_{n}", v)) for n, v in (("SEED", 0), ("EXAMPLES", 30))
)
CONTENT = {"gemini": "parts"}
FORMS = ("openai", "anthropic", "gemini", "responses", "ai-sdk", "exact")
EDITED = (
    "neighbours of one role",
    "later system messages",
    "long tool results",
    "text beside calls",
    "odd texts",
)
"""Families that give the editors something to do."""


def led(profile, messages, block):
    if profile == "exact":
        return with_system_block(messages, block)
    if profile in ("anthropic", "gemini"):
        return None if is_blank(block) else block, messages
    return [{"role": "system", "content": block}] * (not is_blank(block)) + messages


def role(message):
    return message.get("role") if isinstance(message, dict) else None


def starts_a_turn(profile, message):
    results = ("tool_result", "functionResponse")
    return role(message) == "user" and not any(f"'{word}'" in str(message) for word in results)


def trim(profile, messages):
    """Keeps the system messages and the first question too."""
    start = max(0, len(messages) - 7)
    while start and not starts_a_turn(profile, messages[start]):
        start -= 1
    first = [m for m in messages[:1] if role(m) == "user"]
    return [m for m in messages[:start] if role(m) == "system" or any(m is f for f in first)] + (
        messages[start:]
    )


def strip(profile, messages):
    is_text = [role(m) and isinstance(m.get("content"), str) for m in messages]
    pairs = zip(messages, is_text, strict=True)
    return [m | {"content": m["content"].strip()} if text else m for m, text in pairs]


def drop_empty(profile, messages):
    return [m for m in messages if not (role(m) in ("user", "system") and m.get("content") == "")]


def fill(profile, messages):
    return [m | {"content": "."} if role(m) and m.get("content") == "" else m for m in messages]


def merge(profile, messages):
    key, merged = CONTENT.get(profile, "content"), []

    def parts(content):
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    def speaker(m):
        return role(m) in ("user", "assistant", "model") and m.keys() == {"role", key} and m["role"]

    for may_merge, group in groupby(messages, speaker):
        run = list(group)
        if may_merge and all(isinstance(m[key], str) for m in run):
            run = [run[0] | {key: "\n\n".join(m[key] for m in run)}]
        elif may_merge and all(m[key] is not None for m in run):
            run = [run[0] | {key: [part for m in run for part in parts(m[key])]}]
        merged += run
    return merged


def drop_parts(profile, messages):
    key, gone = CONTENT.get(profile, "content"), ("image", "thinking", "reasoning", "file")

    def stays(part):
        return not any(word in str(part.get("type", list(part))).lower() for word in gone)

    kept = [m for m in messages if not (isinstance(m, dict) and m.get("type") == "reasoning")]
    kept = [
        m | {key: list(filter(stays, m[key]))} if role(m) and isinstance(m.get(key), list) else m
        for m in kept
    ]
    return [{k: v for k, v in m.items() if k != "metadata"} if role(m) else m for m in kept]


def with_results(change):
    def edit(profile, messages):
        def walk(value, is_result):
            if isinstance(value, list):
                return [walk(item, is_result) for item in value]
            if not isinstance(value, dict):
                return value
            kinds = ("tool", "toolResult", "tool_result", "function_call_output")
            is_result = is_result or role(value) in kinds or value.get("type") in kinds
            return {
                key: change(item)
                if is_result and key in ("content", "output", "value", "text") and type(item) is str
                else walk(item, is_result or key == "functionResponse")
                for key, item in value.items()
            }

        return walk(messages, is_result=False)

    return edit


cut = with_results(lambda t: f"{t[:200]}\n[{len(t) - 300} cut]\n{t[-100:]}" if len(t) > 400 else t)


def clear(profile, messages):
    return with_results(lambda _: "[old output]")(profile, messages[:-3]) + messages[-3:]


def checked(profile, edits, allow, examples=EXAMPLES):
    def build(messages, block):
        for edit in edits:
            messages = edit(profile, messages)
        return led(profile, messages, block)

    # These editors keep the history, and mind no provider's rules.
    options = {"allow": allow, "ignore": ["valid-request"], "seed": SEED, "examples": examples}
    return faults(build, profile=profile, **options)


EDITORS = [
    (trim, "trim"),
    (strip, "strip"),
    (drop_empty, "drop-empty"),
    (fill, "drop-empty"),
    (merge, "merge"),
    (drop_parts, "drop-parts"),
    (cut, "clip"),
    (clear, "clip"),
]


@pytest.mark.slow
@pytest.mark.parametrize(("editor", "profile"), list(zip(EDITORS, cycle(FORMS))))
@pytest.mark.every_family
def test_a_sound_editor_passes(editor, profile):
    edit, name = editor
    assert checked(profile, [edit], [name]) == set()


@pytest.mark.parametrize(
    "profile",
    [
        pytest.param("openai", marks=pytest.mark.families(*EDITED), id="a few families"),
        *(pytest.param(form, marks=[pytest.mark.slow, pytest.mark.every_family]) for form in FORMS),
    ],
)
def test_all_of_them_together_pass(profile):
    edits = [trim, cut, drop_parts, strip, drop_empty, merge]
    assert checked(profile, edits, [name for _, name in EDITORS]) == set()


def without_the_middle(profile, messages):
    return messages[:2] + messages[4:] if len(messages) > 30 else messages


def with_a_summary(profile, messages):
    kept = trim(profile, messages)
    return [{"role": "user", "content": "Earlier: …"}] * (len(kept) < len(messages)) + kept


def joins_with_a_label(profile, messages):
    merged = merge(profile, messages)
    texts = (m.get("content") for m in merged)
    return [
        m | {"content": text.replace("\n\nPoint", "\nAlso: Point")} if type(text) is str else m
        for m, text in zip(merged, texts, strict=True)
    ]


def drops_all_without_text(profile, messages):
    return [m for m in messages if isinstance(m.get("content"), str) and m["content"]]


numbers = count()


@pytest.mark.parametrize(
    ("edit", "name", "kind"),
    [
        (without_the_middle, "trim", "dropped"),
        (with_a_summary, "trim", "inserted"),
        (lambda _, messages: strip("openai", trim("openai", messages)), "trim", "stripped"),
        (joins_with_a_label, "merge", "text-added"),
        (drops_all_without_text, "drop-empty", "dropped"),
        (with_results(lambda text: f"{text} [seen]"), "clip", "text-added"),
        (with_results(str.upper), "clip", "text-changed"),
        (with_results(lambda _: f"[saved as {next(numbers)}]"), "clip", "edit-varies"),
        (with_results(lambda text: " ".join(text.split())), "strip", "whitespace-changed"),
        (lambda _, messages: [m for m in messages if role(m) != "tool"], "clip", "dropped"),
    ],
)
@pytest.mark.families(*EDITED)
def test_an_allowance_switches_nothing_off(edit, name, kind):
    assert f"history-intact/{kind}" in checked("openai", [edit], [name], examples=0)


@pytest.mark.slow
@pytest.mark.parametrize("into_the_head", [True, False])
@pytest.mark.every_family
def test_hoisting(into_the_head):
    def build(messages, block):
        later = [n for n, m in enumerate(messages) if n and role(m) == "system"]
        later = [
            n for n in later if any(role(m) not in ("system", "developer") for m in messages[:n])
        ]
        if not into_the_head:
            kept = [m | {"role": "user"} if n in later else m for n, m in enumerate(messages)]
            return led("openai", kept, block)
        texts = [entry.text for entry in transcript([messages[n] for n in later], "openai")]
        kept = [m for n, m in enumerate(messages) if n not in later]
        return led("openai", kept, "\n".join([block] * (not is_blank(block)) + texts))

    options = {"profile": "openai", "seed": SEED, "examples": EXAMPLES}
    assert faults(build, allow=["hoist"], **options) == set()
    assert "history-intact/hoisted" in faults(build, **options)


def test_a_merge_may_move_the_reasoning_between_two_texts():
    first, second = ({"role": "assistant", "content": text} for text in ("One.", "Two."))
    history = [{"role": "user", "content": "hi"}, first, second | {"reasoning_content": "Hm."}]

    def build(messages, block):
        merged = [history[0], history[2] | {"content": "One.\nTwo."}]
        return led("openai", merged if messages == history else messages, block)

    invariants.assert_conforms(build, history, "Rule.", profile="openai", allow=["merge"])


@pytest.mark.slow
@pytest.mark.every_family
def test_a_merge_may_join_the_empty_text_beside_a_call():
    call = {"id": "1", "type": "function", "function": {"name": "read", "arguments": "{}"}}
    step = {"role": "assistant", "content": "", "tool_calls": [call]}
    result = {"role": "tool", "tool_call_id": "1", "content": "ok"}
    history = [{"role": "assistant", "content": "hi"}, step, result]
    merged = [step | {"content": "hi\n"}, result]
    assert not changes(history, merged, contract_of("merge")).kinds


def test_a_text_that_may_be_stripped_may_be_divided_with_its_spaces():
    parts = [{"type": "text", "text": text} for text in (" x", "hi")]
    whole, divided = ([{"role": "user", "content": one}] for one in (" x\nhi", parts))
    assert not changes(whole, divided, contract_of("merge", "strip")).kinds


def said(speaker, content):
    return {"role": speaker, "content": content}


def gemini_step(output):
    call = {"functionCall": {"name": "read", "args": {}}}
    result = {"functionResponse": {"name": "read", "response": {"output": output}}}
    return [{"role": "model", "parts": [call]}, {"role": "user", "parts": [result]}]


def anthropic_step(*content):
    call, _ = PROFILES["anthropic"].tool_step(0, ["ok"])
    result = {"type": "tool_result", "tool_use_id": "toolu_0_0", "content": list(content)}
    return [call, said("user", [result])]


def found_by_search(text):
    return {
        "type": "search_result",
        "source": "a",
        "title": "b",
        "content": [TEXT | {"text": text}],
    }


TEXT = {"type": "text", "text": " a "}
MARKED = said("user", [TEXT | {"cache_control": {"type": "ephemeral"}}])
ASK, GEMINI_ASK = said("user", "hi"), {"role": "user", "parts": [{"text": "hi"}]}
PICTURE = {"type": "image", "source": {"type": "url", "url": "https://example.invalid/a"}}
TOOLS = {"type": "additional_tools", "role": "developer", "tools": [{"name": "read"}]}
REFUSAL = said("assistant", [{"type": "refusal", "refusal": "No."}])
LINE = "word " * 20
LOOKALIKES = {
    "a marked text says what a stripped one said": (
        ("openai", "strip"),
        [MARKED, said("user", " a ")],
        [MARKED, said("user", "a")],
    ),
    "the filler is in the block, and a later system message says it": (
        ("openai", "drop-empty"),
        [said("system", ""), ASK, said("system", ".")],
        [said("system", "."), ASK, said("system", ".")],
    ),
    "the result that is cleared was empty": (
        ("openai", "clip"),
        [ASK, *PROFILES["openai"].tool_step(0, [""])],
        [ASK, *PROFILES["openai"].tool_step(0, ["[cleared]"])],
    ),
    "the mark of a cut starts with what was cut": (
        ("openai", "clip"),
        [ASK, *PROFILES["openai"].tool_step(0, [f"{LINE}\n{LINE}"])],
        [ASK, *PROFILES["openai"].tool_step(0, [f"{LINE}\n[1 cut]\n{LINE}"])],
    ),
    "a result is written as JSON to be cut": (
        ("gemini", "clip"),
        [GEMINI_ASK, *gemini_step(f"\u00e9\n{LINE}" * 9)],
        [GEMINI_ASK, *gemini_step(json.dumps({"output": f"\u00e9\n{LINE}" * 9})[:600] + "[cut]")],
    ),
    "the older of two like calls stays, and neither has an id": (
        ("gemini", "drop-steps"),
        [GEMINI_ASK, *gemini_step("failed"), *gemini_step("ok"), GEMINI_ASK],
        [GEMINI_ASK, *gemini_step("failed"), GEMINI_ASK],
    ),
    "one attachment is clipped, and another is dropped": (
        ("anthropic", "clip", "drop-media"),
        [said("user", [TEXT, PICTURE]), *anthropic_step(found_by_search("long"))],
        [said("user", [TEXT]), *anthropic_step(found_by_search("[cut]"))],
    ),
    "a trim keeps a developer's item that has no text": (
        ("responses", "trim"),
        [ASK, TOOLS, REFUSAL, ASK, TOOLS, ASK],
        [TOOLS, ASK, TOOLS, ASK],
    ),
}


@pytest.mark.parametrize(("flags", "history", "kept"), LOOKALIKES.values(), ids=LOOKALIKES)
def test_a_sound_edit_passes_among_lookalikes(flags, history, kept):
    profile, *allow = flags

    def build(messages, block):
        return led(profile, [*(kept if messages == history else messages)], block)

    assert invariants.violations(build, history, "Rule.", profile=profile, allow=allow) == []
    assert invariants.violations(build, history, "Rule.", profile=profile) != []


@pytest.mark.parametrize("budget", [8_000, 200_000])
@pytest.mark.families("one huge message")
def test_a_trimmer_meets_a_message_that_fits_no_budget(budget):
    def fits(message):
        return len(str(message)) // 4 < budget

    def stops(profile, messages):
        ends = [n for n, message in enumerate(messages) if not fits(message)]
        return messages[max(ends, default=-1) + 1 :]

    def skips(profile, messages):
        return [*filter(fits, messages[:-1]), *messages[-1:]]

    def keeps_the_last(profile, messages):
        return stops(profile, messages[:-1]) + messages[-1:]

    assert checked("openai", [keeps_the_last], ["trim"], examples=0) == set()
    for faulty in (stops, skips):
        assert "history-intact/dropped" in checked("openai", [faulty], ["trim"], examples=0)


@pytest.mark.families("options beside markers")
def test_a_cache_marker_must_leave_the_other_options():
    def marked(options_of):
        def mark(profile, messages):
            marker = {"anthropic": {"cacheControl": {"type": "ephemeral"}}}
            last = [m | {"providerOptions": options_of(m) | marker} for m in messages[-1:]]
            return messages[:-1] + last

        return checked("ai-sdk", [mark], [], examples=0)

    assert marked(lambda message: message.get("providerOptions", {})) == set()
    assert marked(lambda message: {}) == {"history-intact/field-lost"}


def contract_of(*allow):
    return Contract.of(Options(profile="openai", allow=allow))


def test_a_changed_message_is_never_taken_for_an_appended_one():
    def build(messages, block):
        last = [m | {"content": f"{m['content']} [14:32]"} for m in messages[-1:] if "content" in m]
        return led("openai", messages[: -len(last) or None] + last, block)

    assert faults(build, profile="openai", only=["no-append"]) == set()


@pytest.mark.parametrize(
    ("texts", "edited"), [(["1", "2", "?"], ["?", "?", "?"]), (["<b>", "\t"], ["", "\t"])]
)
def test_an_edit_that_makes_messages_alike_appends_nothing(texts, edited):
    history, kept = ([{"role": "user", "content": text} for text in t] for t in (texts, edited))

    def build(messages, block):
        return led("openai", kept if messages == history else messages, block)

    found = invariants.violations(build, history, "Rule.", profile="openai")
    assert {violation.requirement for violation in found} == {"history-intact"}


def test_deferring_needs_a_system_message_that_is_still_there_after_the_trim():
    def build(messages, block, keeps_the_lead=False):
        kept = [m for m in trim("openai", messages) if keeps_the_lead or m in messages[-7:]]
        has_a_lead = bool(messages) and role(messages[0]) == "system"
        return kept if has_a_lead else led("openai", trim("openai", messages), block)

    history = [
        {"role": speaker, "content": f"m{n}"}
        for n, speaker in enumerate(["system", *["user", "assistant"] * 10, "user"])
    ]
    options = {"profile": "openai", "allow": ["defer", "trim"]}
    assert invariants.violations(partial(build, keeps_the_lead=True), history, "a", **options) == []
    found = invariants.violations(build, history, "a", **options)
    assert [violation.name for violation in found] == [("one-head", "missing")]


def with_outputs(*outputs):
    step = PROFILES["openai"].tool_step(0, outputs)
    return [{"role": "user", "content": "Where?"}, *step]


@pytest.mark.parametrize(
    ("outputs", "is_clipped"),
    [
        (["[cleared]", "[cleared]"], True),
        (["[cleared]", "two"], True),
        (["two", "two"], False),
        *(
            ([accident, "two"], False)
            for accident in ("", "[object Object],[object Object]", "undefined", "None")
        ),
        (["<generator object read at 0x7f3a>", "two"], False),
    ],
)
def test_a_stand_in_is_no_accident_and_no_other_result(outputs, is_clipped):
    history = with_outputs("one", "two")

    def build(messages, block):
        return led("openai", with_outputs(*outputs) if messages == history else messages, block)

    found = invariants.violations(build, history, "Rule.", profile="openai", allow=["clip"])
    assert (found == []) is is_clipped


@pytest.mark.slow
@pytest.mark.every_family
def test_a_clipped_result_is_still_an_error():
    def clip(profile, messages):
        def of_block(block):
            is_long = isinstance(block.get("content"), str) and len(block["content"]) > 5_000
            anew = {key: block.get(key) for key in ("type", "tool_use_id")}
            return anew | {"content": "[cut]"} if is_long and "tool_use_id" in block else block

        return [
            m | {"content": list(map(of_block, m["content"]))} if type(m["content"]) is list else m
            for m in messages
        ]

    assert checked("anthropic", [clip], ["clip"]) == {"history-intact/error-unmarked"}


@pytest.mark.parametrize("turns", [8, 14, 20, 23])
def test_a_trim_of_texts_that_are_alike_but_for_their_markers_passes(turns):
    def build(messages, block):
        starts = [n for n, message in enumerate(messages) if role(message) == "user"]
        return led("openai", messages[starts[-turns] :] if starts[turns:] else messages, block)

    history = PROFILES["openai"].history(shapes(PROFILES["openai"]))
    assert invariants.violations(build, history, "Rule.", profile="openai", allow=["trim"]) == []


@pytest.mark.parametrize("order", [reversed, sorted])
@pytest.mark.families("leading system messages", "later system messages")
def test_hoisted_messages_keep_their_order(order):
    def build(messages, block):
        systems = [m for m in messages if role(m) == "system"]
        texts = [unit.text for unit in transcript(systems, "openai")]
        rest = [m for m in messages if role(m) != "system"]
        return led("openai", rest, "\n".join([block] * (not is_blank(block)) + [*order(texts)]))

    found = faults(build, profile="openai", allow=["hoist"], examples=0)
    assert "history-intact/reordered" in found
