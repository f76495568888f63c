"""What a failure says: which flags it offers, and whether its example shows the difference."""

import shlex
from itertools import pairwise

import pytest

from direct import examined
from onehead.checking.findings.message_rows import listed
from onehead.checking.reading.changes import changes
from onehead.checking.reading.contract import Contract
from onehead.core.options import Options
from onehead.reports.html.differences import evidence_html
from onehead_reference import is_blank

pytestmark = pytest.mark.families("each kind first and last", "later system messages", "odd texts")
CONVERTER = """
    import json

    def blocks(content):
        found = []
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
        for part in parts or []:
            if part["type"] == "text":
                found += [{"type": "text", "text": part["text"]}] * bool(part["text"].strip())
            elif part["type"] == "image_url":
                source = {"type": "url", "url": part["image_url"]["url"]}
                found += [{"type": "image", "source": source}]
            else:
                raise ValueError("unsupported part")
        return found

    def convert(messages):
        system, turns = [], []
        for message in messages:
            role, content = message["role"], blocks(message.get("content"))
            if role == "tool":
                result = {"type": "tool_result", "tool_use_id": message["tool_call_id"]}
                role, content = "user", [result | {"content": content}]
            for call in message.get("tool_calls") or []:
                name = call["function"]["name"]
                given = json.loads(call["function"]["arguments"] or "{}")
                content.append({"type": "tool_use", "id": call["id"], "name": name, "input": given})
            if role in ("system", "developer"):
                system += content
            elif turns and turns[-1]["role"] == role:
                turns[-1]["content"] += content
            elif content:
                turns.append({"role": role, "content": content})
        return {"messages": turns} | ({"system": system} if system else {})
"""


def examination_of(edit, **options):
    def build(messages, block):
        return [{"role": "system", "content": block}] * (not is_blank(block)) + edit(messages)

    return examined(build, profile="openai", examples=0, **options)


def example_of(edit):
    """The rows of what was given and of what came back."""
    findings = examination_of(edit).findings
    rows = next(f.evidence for f in findings if f.cause.requirement == "history-intact")
    labels = [row.label for row in rows]
    return rows[labels.index("given") : labels.index("returned")], rows[labels.index("returned") :]


def each_content(change):
    return lambda messages: [
        m | {"content": change(m["content"])} if m.get("content") else m for m in messages
    ]


@each_content
def loses_an_image(content):
    if isinstance(content, str) or content[0]["type"] != "text":
        return content
    return [part for part in content if part["type"] != "image_url"]


def test_a_converter_is_green_with_the_command_that_it_is_given_until_it_loses_an_image(project):
    project.write("t.py", CONVERTER)
    first = project.check(
        "t.py:convert", "--profile=openai", "--returns=anthropic", "--inline-block"
    )
    assert first.code == 1
    assert "as they are" not in first.out
    assert "drop-parts" not in first.out
    command = next(line for line in first.out.splitlines()[::-1] if "onehead check" in line)
    words = shlex.split(command)[2:]
    for flag, name in pairwise(words):
        if flag in ("--allow", "--decline"):
            assert f"{flag} {name}" in " ".join(first.out.partition("What to do")[0].split())
    assert project.check(*words).code == 0
    project.write("t.py", CONVERTER.replace('found += [{"type": "image"', '[{"type": "image"'))
    assert project.check(*words).having("fail") == ["history-intact"]


def test_the_narrowest_flag_is_offered():
    def edit(messages):
        return [{k: v for k, v in m.items() if k != "reasoning_content"} for m in messages]

    assert examination_of(edit).offered == {"allow": ("drop-reasoning",)}


@pytest.mark.families("tool loops", "each kind repeated")
def test_a_window_that_parts_a_result_from_its_call_is_still_offered_a_trim():
    examination = examination_of(lambda messages: messages[-20:])
    assert examination.offered == {"allow": ("trim",)}
    assert ("valid-request", "result-without-call") in {f.cause[:2] for f in examination.findings}


@pytest.mark.parametrize(
    "edit",
    [
        lambda messages: messages[:-1] or messages,
        lambda messages: [m for m in messages if m.get("role") != "assistant"],
        each_content(lambda content: content[:3]),
    ],
)
def test_no_flag_is_offered_that_would_clear_only_some_cases(edit):
    examination = examination_of(edit)
    assert examination.findings
    assert examination.offered == {}


@pytest.mark.parametrize("stand_in", ["[cleared]", "Old result: null, 0 of {} kept"])
def test_no_flag_is_offered_that_another_makes_needless(stand_in):
    def clears_results(messages):
        return [m | {"content": stand_in} if m["role"] == "tool" else m for m in messages]

    examination = examination_of(clears_results)
    assert [finding.cause.kind for finding in examination.findings] == ["clipped"]
    assert examination.offered == {"allow": ("clip",)}


def test_a_clip_keeps_its_name_beside_a_fault():
    def cleared(part):
        result = part.get("functionResponse")
        return (
            part | {"functionResponse": result | {"response": {"output": "-"}}} if result else part
        )

    def build(contents, block):
        kept = [content | {"parts": list(map(cleared, content["parts"]))} for content in contents]
        return None if is_blank(block) else block, kept

    examination = examined(build, profile="gemini", examples=0)
    assert {finding.cause.kind for finding in examination.findings} == {"clipped", "error-unmarked"}
    assert examination.offered == {"allow": ("clip",)}


@pytest.mark.families("each kind of result, long")
def test_a_wrapper_around_results_is_no_clip():
    def wrapped(message):
        is_a_result = message["role"] == "tool" and isinstance(message["content"], str)
        return message | {"content": f"<r>{message['content']}</r>"} if is_a_result else message

    examination = examination_of(lambda messages: list(map(wrapped, messages)))
    kinds = {finding.cause.kind for finding in examination.findings}
    assert "text-added" in kinds
    assert "clipped" not in kinds


@pytest.mark.families("each kind repeated")
def test_a_trim_is_one_finding_though_it_may_take_only_an_image():
    def window(messages):
        users = [n for n, message in enumerate(messages) if message["role"] == "user"]
        return messages[users[-5] :] if users[5:] else messages

    assert [finding.cause.kind for finding in examination_of(window).findings] == ["oldest-dropped"]


def test_a_message_that_has_lost_a_field_is_not_called_merged():
    reply = {"role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]}
    contract = Contract.of(Options(profile="openai"))
    assert changes([reply | {"id": "1"}], [reply], contract).needs == ["drop-fields"]


@pytest.mark.families("plain chats")
def test_a_trimmer_with_a_note_is_told_of_both_flags():
    def edit(messages):
        note = {"role": "assistant", "content": f"[{len(messages) - 9} left out]"}
        return [note, *messages[-9:]] if messages[9:] else messages

    questions = [finding.question for finding in examination_of(edit).findings]
    assert any("--allow-text" in one and "--allow trim" in one for one in questions)


def test_a_placeholder_for_an_image_is_not_called_an_empty_text():
    @each_content
    def edit(content):
        is_an_image = isinstance(content, list) and content[0]["type"] == "image_url"
        return [{"type": "text", "text": "[image]"}, *content[1:]] if is_an_image else content

    messages = [finding.message for finding in examination_of(edit).findings]
    assert any("in the place of a part" in message for message in messages)
    assert not any("empty" in message for message in messages)


def test_a_row_shows_the_tool_and_the_signature_of_a_step():
    call = {"functionCall": {"name": "read"}, "thoughtSignature": "c2ln"}
    result = {"functionResponse": {"name": "search", "response": {"output": "ok"}}}
    (row,) = listed("given", [{"role": "model", "parts": [call, result]}])
    assert row.text == '[read() +thoughtSignature, result of search {"output": "ok"}]'


def test_a_text_of_its_own_is_mentioned_and_never_in_the_command():
    examination = examination_of(lambda messages: [{"role": "user", "content": "Eg."}, *messages])
    assert any("--allow-text" in finding.question for finding in examination.findings)
    assert examination.offered == {}


def test_the_part_that_was_lost_is_marked_and_not_its_message():
    given, returned = example_of(loses_an_image)
    assert [(row.mark, "image" in row.text) for row in given] == [("", False), ("-", True)]
    assert not any(row.mark for row in returned)


def test_the_texts_of_an_example_differ():
    given, _ = example_of(lambda messages: messages[::-1])
    assert len({row.text for row in given}) == len(given) > 1


@pytest.mark.families("long texts")
def test_a_long_text_is_cut_where_it_differs_and_its_size_is_shown():
    _, returned = example_of(each_content(lambda c: c[:900] + "!" if len(c) > 900 else c))
    assert any(row.text.count("…") and '!"' in row.text for row in returned)
    assert any("901" in row.text for row in returned)


def test_the_page_says_what_its_marks_mean():
    given, returned = example_of(loses_an_image)
    assert "<code>-</code> is gone" in evidence_html([*given, *returned])
