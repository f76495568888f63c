"""Functions as they are written: other modes, requests, SDK objects, and glue that refuses."""

import shlex
import sys

import pytest

from onehead import invariants
from onehead_reference import with_system_block
from project import ONEHEAD, ROOT, first_quick, need

SYSTEM = "[{'role': 'system', 'content': block}][: bool(block and block.strip())]"
SOUND = f"def build(messages, block):\n    return {SYSTEM} + messages\n"
STRINGS = "all(isinstance(m.get('content'), str) for m in messages)"
CONVERTER = f"""
import sys
sys.path.append({str(ROOT / "conformance/zoo/specimens")!r})
from converters import convert
build = lambda messages, block: convert({SYSTEM} + messages)
"""
BUILDER = f"""
class Builder:
    def __init__(self, block):
        self.block = block
    def build(self, messages):
        block = self.block
        return {SYSTEM} + messages
"""


@pytest.mark.parametrize(
    ("source", "words", "flags"),
    [
        ("build = lambda m, b: (b, m)", "t.py:build --profile openai", "--profile anthropic"),
        ("build = lambda m, b: {'system': b, 'messages': m}", "t.py:build", "--profile anthropic"),
        (
            "build = lambda m, b: {'system_instruction': b, 'contents': m[: len(m[0]['parts'])]}",
            "t.py:build --profile openai",
            "--profile gemini",
        ),
        (SOUND, "t.py:build --profile anthropic", "--profile openai"),
        (SOUND, "t.py:build --profile openai --factory", "--profile openai"),
        (
            "build = lambda m, model='m': [{'role': 'system', 'content': 'Hi.'}, *m]",
            "t.py:build",
            "--profile openai --no-block",
        ),
        ("build = lambda m: len(m)", "t.py:build", "--no-block --only no-mutation"),
        (
            f"build = lambda block: lambda m: {SYSTEM} + m",
            "t.py:build",
            "--profile openai --factory",
        ),
        ("build = lambda m: m[-9:]", "t.py:build", "--profile openai --inline-block"),
        (
            "build = lambda m: {'messages': m[-9:]}",
            "t.py:build --profile anthropic",
            "--ignore one-head --profile anthropic --no-block",
        ),
        *(
            (
                CONVERTER,
                f"t.py:convert {flags}",
                "--profile openai --returns anthropic --inline-block",
            )
            for flags in ("", "--profile anthropic", "--profile openai --inline-block")
        ),
        *(
            (CONVERTER, f"t.py:build {flags}", "--profile openai --returns anthropic")
            for flags in ("", "--profile openai", "--profile anthropic", "--returns gemini")
        ),
        (BUILDER, "t.py:Builder.build --profile openai", "--profile openai --factory"),
    ],
)
def test_another_shape_gets_the_command_to_run_and_no_verdict(project, source, words, flags):
    project.write("t.py", source)
    outcome = project.run([*ONEHEAD, "check", *words.split()])
    assert (outcome.code, outcome.out) == (2, "")
    start, *options = outcome.err.splitlines()[-1].strip().split(" --")
    assert start == f"onehead check {words.split()[0]}"
    assert sorted(options) == sorted(f" {flags}".split(" --")[1:])


@pytest.mark.parametrize(
    ("source", "name", "flags"),
    [
        (
            "export const build = (m) => [{ role: 'system', content: 'Hi.' }, ...m];",
            "build",
            "--no-block",
        ),
        (
            """export class B {
              constructor(block) {
                this.head = block?.trim() ? [{ role: "system", content: block }] : [];
              }
              build(messages) { return [...this.head.map((m) => ({ ...m })), ...messages]; }
            }""",
            "B.build",
            "--factory",
        ),
    ],
)
@pytest.mark.slow
def test_in_javascript_too_and_that_command_passes(project, source, name, flags):
    need("node")
    project.write("t.mjs", source)
    instead = project.check(f"t.mjs:{name}", "--profile", "openai").err.splitlines()[-1]
    assert flags in instead
    assert project.run([*ONEHEAD, *shlex.split(instead)[1:]]).code == 0


def test_an_instance_method_is_told_how_to_get_an_instance(project):
    project.write("t.py", "class B:\n    def build(self, messages, block): ...")
    outcome = project.check("t.py:B.build")
    assert outcome.code == 2
    assert "build = B().build" in outcome.err


@pytest.mark.slow
def test_glue_that_takes_only_strings_is_judged_on_strings(project):
    joins = "    ''.join(m['content'] for m in messages)\n    return"
    project.write("t.py", SOUND.replace("    return", joins))
    failing = project.check("t.py:build", "--profile", "openai")
    assert failing.having("fail") == ["one-head"]
    assert all(way in failing.out for way in ("Fix the", "def accepts", "--update-baseline"))
    project.write(
        "t.py", SOUND.replace("    return", joins) + f"accepts = lambda messages, block: {STRINGS}"
    )
    outcome = project.check("t.py:build", "--profile", "openai")
    assert outcome.code == 0
    assert "image_url parts" in outcome.report["set_aside_kinds"]
    assert "assistant messages" not in outcome.report["set_aside_kinds"]


@pytest.mark.parametrize(
    "glue",
    [
        "accepts = lambda messages, block: len(messages) < 2",
        "accepts = lambda messages, block: not (block or '').strip()",
        "to_native = from_native = lambda messages: [m for m in messages if m['role'] == 'system']",
        "accepts = lambda messages, block: len(messages) == 3",
    ],
)
@pytest.mark.slow
def test_refusing_is_no_way_to_pass(project, glue):
    project.write("t.py", f"{SOUND}\n{glue}")
    outcome = project.check("t.py:build", "--profile", "openai")
    assert outcome.code == 2
    assert "a pass would mean nothing" in outcome.err


@pytest.mark.slow
@pytest.mark.every_family
def test_an_adapter_may_decline_and_need_not_take_over_a_megabyte(project):
    source = f"""
        import json, sys
        for line in sys.stdin:
            assert len(line) < 2**20
            request = json.loads(line)
            messages, block = request["messages"], request["block"]
            reply = {{"result": {SYSTEM} + messages}} if block else {{"declined": "no block"}}
            print(json.dumps({{"id": request["id"], **reply}}), flush=True)
    """
    project.write("a.py", source)
    outcome = project.check(
        "--profile", "openai", "--only", "one-head", "--", sys.executable, "a.py"
    )
    assert (outcome.code, outcome.having("pass")) == (0, ["one-head"])
    assert {"null blocks", "empty blocks"} <= set(outcome.report["set_aside_kinds"])


@pytest.mark.slow
def test_under_only_no_mutation_a_raise_is_judged_by_its_input_but_all_cannot_raise(project):
    words = ["t.py:build", "--profile", "openai", "--no-block", "--only", "no-mutation"]
    project.write(
        "t.py", "def build(m):\n    if len(m) == 3:\n        m.pop()\n        raise OSError"
    )
    assert project.check(*words).having("fail") == ["no-mutation"]
    project.write("t.py", "def build(m):\n    raise OSError('no server')")
    outcome = project.check(*words)
    assert (outcome.code, "no server" in outcome.err) == (2, True)


@pytest.mark.slow
def test_a_mutation_is_one_finding_unless_it_is_left_out(project):
    body = """
        if messages and messages[-1]["role"] == "user":
            messages[-1]["content"] += " Answer in JSON."
        else:
            messages.append({"role": "user", "content": "Answer in JSON."})
        return [{"role": "system", "content": block}] * (not is_blank(block)) + messages
    """
    target = project.function(body)
    outcome = project.check(target, "--profile", "openai")
    assert sum(len(row["findings"]) for row in outcome.report["requirements"]) == 1
    assert outcome["no-append"]["status"] == "skip"
    outcome = project.check(target, "--profile", "openai", "--ignore", "no-mutation")
    # A list of parts gains each letter as a part, which the provider refuses.
    assert outcome.having("fail") == ["no-append", "history-intact", "valid-request"]


def test_a_pass_names_the_lines_that_no_case_reached(project):
    body = "if os.environ.get('NO_SUCH'):\n    return []\nreturn sound(messages, block)"
    outcome = project.check(project.function(body, before="import os"))
    assert (outcome.code, outcome.report["unreached"]) == (0, [{"file": "t.py", "line": 6}])
    assert "No case reached t.py:6" in outcome.out


@pytest.mark.parametrize(
    ("body", "offered"),
    [
        ("return [head(block), *messages] if block else list(messages)", True),
        ("return [*sound(messages, block), *[head('More.')] * (not is_blank(block))]", False),
    ],
    ids=["a blank block", "any input"],
)
def test_a_failing_run_offers_to_set_aside_only_input_that_can_be(project, body, offered):
    outcome = project.check(project.function(body))
    assert "--update-baseline" in outcome.out
    assert ("def accepts" in outcome.out) == offered


@pytest.mark.parametrize("flags", [["--only", "blank-passthrough"], ["--ignore", "no-append"]])
def test_a_rule_that_is_not_judged_hides_no_other(project, flags):
    target = project.function("return [*sound(messages, block), {'role': 'user', 'content': 'x'}]")
    assert project.check(target, *flags).having("fail") == ["blank-passthrough"]


@pytest.mark.slow
def test_glue_that_raises_on_every_tool_step_is_no_pass_unless_accepts_says_so(project):
    copy = "lambda messages: [m for m in messages if m['role'] != 'tool' or 1 / 0]"
    glue = f"{SOUND}to_native = from_native = {copy}\n"
    project.write("t.py", glue)
    outcome = project.check("t.py:build", "--profile", "openai")
    assert (outcome.code, "tool steps were not judged" in outcome.err) == (2, True)
    project.write("t.py", f"{glue}accepts = lambda messages, block: 'tool' not in str(messages)")
    assert project.check("t.py:build", "--profile", "openai").code == 0


def test_an_invariant_that_is_called_alone_hands_no_blame_on():
    def appends(messages, block):
        return [*with_system_block(messages, block), {"role": "user", "content": "x"}]

    with pytest.raises(AssertionError, match="after the conversation for a null block"):
        invariants.blank_passthrough(appends, [{"role": "user", "content": "hi"}], None)


@pytest.mark.parametrize("forms", ["ps", "sp", "psp", "sps"])
def test_markers_on_one_text_that_was_given_as_a_string_and_as_a_part(forms):
    part = {"type": "text", "text": "hi"}

    def marks_all(messages, block):
        marked = [part | {"cache_control": {"type": "ephemeral"}}]
        return block, [message | {"content": marked} for message in messages]

    messages = [{"role": "user", "content": [part] if form == "p" else "hi"} for form in forms]
    assert invariants.violations(marks_all, messages, "a", profile="anthropic") == []


def test_a_head_below_a_lead_that_says_the_same():
    def stacks_below(messages, block):
        leads = [m for m in messages if m["role"] == "system"]
        return [*leads, {"role": "system", "content": block}, *messages[len(leads) :]]

    history = [{"role": "system", "content": text} for text in ("Rule.", "Other.")]
    assert invariants.violations(stacks_below, history, "Rule.", profile="openai") == []


@pytest.mark.parametrize(
    ("file", "source", "code"),
    first_quick(
        ("t.py", "def build(m):\n    yield 1\n    m.append({})", 1),
        ("t.py", "async def build(m):\n    yield 1\n    m.append({})", 1),
        ("t.py", "build = lambda m: map(m.append, [{}])", 1),
        ("t.py", "def build(m):\n    yield from m", 0),
        ("t.py", "build = lambda m: lambda: m.append({})", 2),
        ("t.mjs", "export function* build(m) { yield 1; m.push({}); }", 1),
        ("t.mjs", "export async function* build(m) { yield 1; m.push({}); }", 1),
        ("t.mjs", "export const build = (m) => () => m.push({});", 2),
    ),
)
def test_no_mutation_does_not_pass_code_that_has_yet_to_run(project, file, source, code):
    need("node")
    project.write(file, source)
    flags = ("--profile", "openai", "--no-block", "--only", "no-mutation")
    assert project.check(f"{file}:build", *flags).code == code


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        (
            """export function build(messages, block) {
              const isCall = (part) => part.type === "tool-call";
              return { system: block, messages: messages.filter((m) => m.role || isCall(m)) };
            }""",
            "--profile ai-sdk",
        ),
        (
            """export const accepts = (messages) => messages.every((m) => m.parts.length);
            export const build = (contents, block) => ({ systemInstruction: block, contents });""",
            "--profile gemini",
        ),
        (
            """const part = (m) => m.tool_calls
              ? { functionCall: { name: m.tool_calls[0].function.name } }
              : m.role === "tool" ? { functionResponse: { response: {} } } : { text: m.content };
            export const build = (messages) => ({
              systemInstruction: messages.find((m) => m.role === "system")?.content,
              contents: messages.filter((m) => m.role !== "system").map((m) => (
                { role: m.role === "assistant" ? "model" : "user", parts: [part(m)] })),
            });""",
            "--profile openai --returns gemini --inline-block",
        ),
    ],
)
@pytest.mark.slow
def test_a_first_run_in_javascript_names_the_whole_command(project, source, flags):
    need("node")
    project.write("t.mjs", source)
    outcome = project.run([*ONEHEAD, "check", "t.mjs:build"])
    assert outcome.code == 2
    assert sorted(outcome.err.splitlines()[-1].split()[3:]) == sorted(flags.split())


@pytest.mark.slow
def test_a_secret_of_the_source_that_the_function_returns_is_in_no_report(project):
    project.write(
        "t.py",
        "DB_PASSWORD = 'plum-Tree-88'\n"
        "def build(messages, block):\n"
        "    head = {'role': 'system', 'content': f'{block} Use {DB_PASSWORD}.'}\n"
        "    return [head, *messages, head]\n",
    )
    for flags in ((), ("--json", "-"), ("--junit", "-"), ("--html", "-")):
        outcome = project.check("t.py:build", "--profile", "openai", *flags)
        assert "[hidden]" in outcome.out
        assert "plum" not in outcome.out + outcome.err
