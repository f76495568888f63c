"""Each thing that can be declared lets its function pass, and not the twin with a regression."""

import pytest

from direct import examined, faults
from onehead import invariants
from onehead.checking.case import Case
from onehead.checking.cases.conversations import shapes
from onehead.checking.inputs import inputs_in
from onehead.checking.profiles import PROFILES
from onehead.checking.reading.call import read
from onehead.checking.reading.changes import changes
from onehead.checking.reading.contract import Contract
from onehead.checking.targets.answer import Answer
from onehead.core.options import Options
from onehead_reference import is_blank

pytestmark = pytest.mark.families(
    "text beside calls", "each kind first and last", "system messages in parts"
)
SHOTS = [{"role": "user", "content": "What is 2+2?"}, {"role": "assistant", "content": "Four."}]
TEXTS = [shot["content"] for shot in SHOTS]


def broken_rules(edit, **options):
    def build(messages, block):
        return [{"role": "system", "content": block}] * (not is_blank(block)) + edit(messages)

    return {name.partition("/")[0] for name in faults(build, profile="openai", **options)}


def without(*keys):
    return lambda messages: [{k: v for k, v in m.items() if k not in keys} for m in messages]


def blind(messages):
    def seen(content):
        return [part for part in content if part["type"] != "image_url"] or "(nothing)"

    return [m | {"content": seen(m["content"])} if has_an_image(m) else m for m in messages]


def without_images_beside_text(messages):
    return [blind([m])[0] if has_an_image(m) and m["content"][1:] else m for m in messages]


def has_an_image(message):
    parts = message["content"] if isinstance(message.get("content"), list) else []
    return [part["type"] for part in parts].count("image_url") == 1


def noted(note):
    def edit(messages):
        start = max(0, len(messages) - 20)
        while start and messages[start]["role"] in ("tool", "function"):
            start -= 1
        return [{"role": "user", "content": note.format(start)}] * bool(start) + messages[start:]

    return edit


def prefixed(prefix):
    return lambda messages: [
        m | {"content": prefix + m["content"]}
        if m.get("role") == "user" and isinstance(m["content"], str)
        else m
        for m in messages
    ]


def stepless(*, also_the_last=False, also_the_texts=False):
    def edit(messages):
        asked = max((n for n, m in enumerate(messages) if m.get("role") == "user"), default=0)
        end = len(messages) if also_the_last else asked
        old = [
            without("tool_calls")([m])[0] if m.get("tool_calls") else m
            for m in messages[:end]
            if m.get("role") != "tool"
            and (not m.get("tool_calls") or (m.get("content") and not also_the_texts))
        ]
        return old + messages[end:]

    return edit


def spaced(messages):
    return [m | {"content": " "} if m.get("content") == "" else m for m in messages]


NOTE = {"allow": ["trim"], "allow_text": ["[12 earlier messages left out]"]}
DECLARED = {
    "example turns": (
        {"allow_text": TEXTS},
        lambda messages: SHOTS + messages,
        (lambda messages: messages + SHOTS, "no-append"),
    ),
    "a note for a trim": (
        NOTE,
        noted("[{} earlier messages left out]"),
        (noted("[undefined earlier messages left out]"), "history-intact"),
    ),
    "a prefix": (
        {"allow_text": ["User says:"]},
        prefixed("User says: "),
        (lambda messages: prefixed("User says: ")(blind(messages)), "history-intact"),
    ),
    "old steps": (
        {"allow": ["drop-steps"]},
        stepless(),
        (stepless(also_the_last=True), "history-intact"),
    ),
    "the texts beside old steps": (
        {"allow": ["drop-steps"]},
        stepless(),
        (stepless(also_the_texts=True), "history-intact"),
    ),
    "reasoning": (
        {"allow": ["drop-reasoning"]},
        without("reasoning_content"),
        (without_images_beside_text, "history-intact"),
    ),
    "media": (
        {"allow": ["drop-media"]},
        without_images_beside_text,
        (without("reasoning_content"), "history-intact"),
    ),
    "fields": (
        {"allow": ["drop-fields"]},
        without("annotations"),
        (without("reasoning_content"), "history-intact"),
    ),
    "a space as a filler": (
        {"allow": ["drop-empty"]},
        spaced,
        (prefixed(" "), "history-intact"),
    ),
}


@pytest.mark.parametrize(("options", "sound", "twin"), DECLARED.values(), ids=DECLARED)
def test_what_is_declared_passes_and_its_twin_fails(options, sound, twin):
    faulty, rule = twin
    assert broken_rules(sound, **options) == set()
    assert rule in broken_rules(faulty, **options)


def test_an_approval_goes_with_its_step():
    step = {"toolCallId": "1", "toolName": "read"}
    asked = {"type": "tool-approval-request", "approvalId": "a", "toolCallId": "1"}
    answered = {"type": "tool-approval-response", "approvalId": "a", "approved": True}
    result = {"type": "tool-result", **step, "output": {"type": "text", "value": "ok"}}
    history = [
        {"role": "assistant", "content": [{"type": "tool-call", **step, "input": {}}, asked]},
        {"role": "tool", "content": [answered]},
        {"role": "tool", "content": [result]},
        {"role": "user", "content": "hi"},
    ]

    def build(messages, block):
        return {"system": block, "messages": messages[-1:]}

    assert not invariants.violations(build, history, "a", profile="ai-sdk", allow=["drop-steps"])


def test_the_same_words_in_the_history_are_the_users():
    def edit(messages):
        return SHOTS + [m for m in messages if m.get("content") != "hi"]

    assert "history-intact" in broken_rules(edit, allow_text=[*TEXTS, "hi"])


@pytest.mark.parametrize("last", [[{"type": "file", "file": {"file_id": "1"}}], "", TEXTS[0]])
def test_examples_before_a_last_message_with_no_other_words_are_not_appended(last):
    history = [{"role": "user", "content": "hi"}, {"role": "user", "content": last}]
    contract = Contract.of(Options(profile="openai", allow_text=tuple(TEXTS)))
    found = changes(history, [history[0], *SHOTS, history[1]], contract)
    assert (found.kinds, found.tail) == ([], 0)


def test_examples_after_a_users_like_words_are_appended():
    def kinds(edit):
        def build(messages, block):
            return [{"role": "system", "content": block}, *edit(messages)]

        contract = Contract.of(Options(profile="openai", allow_text=tuple(TEXTS)))
        case = Case(SHOTS[:1], "a")
        call = read(contract, case, Answer(build(SHOTS[:1], "a")), SHOTS[:1], "a")
        return call.changes.kinds, len(call.tail)

    assert kinds(lambda messages: SHOTS + messages) == ([], 0)
    assert kinds(lambda messages: messages + SHOTS) == ([], 2)


def test_a_clock_is_no_text_of_its_own(project):
    target = project.function(
        """
        stamp = time.strftime("[Now: %H:%M]")
        stamped = [m | {"content": "hi" + stamp} if m == PLAIN else m for m in messages]
        return sound(stamped, block)
        """,
        before=f"import time\nPLAIN = {PROFILES['exact'].plain_messages[0]}",
    )
    assert project.check(target, "--allow-text", "[Now: 12:30]").having("fail") == [
        "history-intact"
    ]


@pytest.mark.parametrize("language", ["py", "mjs"])
def test_glue_may_list_the_texts(project, language):
    source = {
        "py": """
            allow_text = ["Example."]
            def build(messages):
                example = {"role": "user", "content": "Example."}
                return [{"role": "system", "content": "Rule."}, example, *messages]
            """,
        "mjs": """
            export const allow_text = ["Example."];
            const example = { role: "user", content: "Example." };
            export const build = (all) => [{ role: "system", content: "Rule." }, example, ...all];
            """,
    }
    project.write(f"t.{language}", source[language])
    outcome = project.check(f"t.{language}:build", "--profile", "openai", "--no-block")
    assert (outcome.code, "allowed: 1 text" in outcome.out) == (0, True), outcome.out


def test_declined_input_is_never_given_and_a_pass_names_it():
    def build(messages, block):
        assert "input_audio" not in str(messages)
        assert not any(m.get("role") == "developer" for m in messages)
        return [{"role": "system", "content": block}] * (not is_blank(block)) + messages

    examination = examined(build, profile="openai", decline=["audio", "developer"], examples=0)
    assert (examination.findings, examination.errors) == ([], [])
    assert "declined: audio, developer" in examination.caveat


@pytest.mark.parametrize("profile", ["openai", "anthropic", "gemini", "responses", "ai-sdk"])
def test_every_format_has_images_to_decline_and_no_text_looks_like_one(profile):
    its = PROFILES[profile]
    assert any("images" in inputs_in(turn) for turn in shapes(its))
    assert not inputs_in([*its.plain_messages, {"content": '{"type":"image","role":"developer"}'}])


def test_the_last_line_says_if_no_tool_step_was_judged(project):
    declines = "def accepts(messages, block): return 'toolCall' not in str(messages)"
    outcome = project.check(project.function("return sound(messages, block)", before=declines))
    assert outcome.out.splitlines()[-1].endswith("no tool step was judged")
