"""Every kind of target, and what is said about the parts that one of them does not allow."""

import json
import os
import subprocess
import sys
import venv

import pytest

from onehead.checking.cases.blocks import BLANK_POINTS
from project import ROOT, fits, need

ADAPTERS = ROOT / "conformance/examples/adapters"
PLAIN_ADAPTER = """
    import datetime, json, sys
    for line in sys.stdin:
        open("requests", "a").write(line[:0 if len(line) > 999 else None])
        request = json.loads(line)
        block = request["block"]
        first = [{"role": "system", "content": f"{block}SUFFIX"}] if block and block.strip() else []
        print(json.dumps({"id": request["id"], "result": first + request["messages"]}), flush=True)
"""
NATIVE_GLUE = """
    class Message:
        def __init__(self, role, content):
            self.role, self.content, self.seen = role, content, False

    def to_native(messages):
        if not all(isinstance(m["content"], str) for m in messages):
            raise ValueError("only plain text")
        return [Message(m["role"], m["content"].strip()) for m in messages]

    def from_native(messages):
        return [{"role": m.role, "content": m.content} for m in messages]
"""
NATIVE_BUILD = "return [Message('system', block)][: not is_blank(block)] + messages"


@pytest.mark.parametrize(
    ("file", "program"),
    [("adapter.py", [sys.executable]), ("adapter.mjs", ["node"]), ("adapter.go", ["go", "run"])],
)
@pytest.mark.slow
@pytest.mark.every_family
def test_an_example_adapter_passes_everything(project, file, program):
    outcome = project.check("--", need(program[0]), *program[1:], str(ADAPTERS / file))
    assert len(outcome.having("pass")) == 11
    (not_tried,) = outcome["stable-head"]["not_tried"]
    assert "a moved clock" in not_tried
    source = (ADAPTERS / file).read_text("utf-8")
    start = max(source.find(opening) for opening in ("for line", "for await", "func main"))
    assert 5 < len(source[start:].splitlines()) <= 30


def test_what_an_adapter_leaves_out_is_not_passed(project):
    project.write("a.py", PLAIN_ADAPTER)
    outcome = project.check("--profile", "openai", "--", sys.executable, "a.py")
    assert outcome.code == 0
    assert outcome["no-mutation"]["reason"] == 'not tried: the adapter leaves out "input"'
    assert outcome["fresh-list"]["status"] == "skip"
    assert "an edited result" in outcome["stable-head"]["not_tried"][1]
    requests = project.folder.joinpath("requests").read_text("ascii").splitlines()
    assert all(fits(json.loads(line), "protocol") for line in requests[::40])


def test_todays_date_is_found_where_the_clock_cannot_be_moved(project):
    today = "{datetime.datetime.now(datetime.timezone.utc):%Y-%m-%d}"
    project.write("a.py", PLAIN_ADAPTER.replace("SUFFIX", f" {today}"))
    outcome = project.check("--profile", "openai", "--", sys.executable, "a.py")
    assert outcome.having("fail") == ["stable-head"]
    assert "today's date" in outcome["stable-head"]["findings"][0]["message"]


@pytest.mark.slow
def test_a_ticking_clock_in_an_adapter_has_a_witness_of_two_calls(project):
    seconds = "{datetime.datetime.now(datetime.timezone.utc):%S}"
    project.write("a.py", PLAIN_ADAPTER.replace("SUFFIX", f" {seconds}"))
    outcome = project.check("--profile", "openai", "--", sys.executable, "a.py")
    (finding,) = outcome["stable-head"]["findings"]
    assert (len(finding["case"]["before"]), finding["kind"]) == (1, "drifts")


@pytest.mark.parametrize(
    "clock", ["date.today().year", "datetime.utcnow().year", "time.gmtime()[0]"]
)
@pytest.mark.slow
def test_every_python_clock_is_moved(project, clock):
    body = f"return sound(messages, block if is_blank(block) else f'{{block}} {{{clock}}}')"
    target = project.function(body, before="import time; from datetime import *; import time")
    outcome = project.check(target)
    assert outcome.having("fail") == ["stable-head"]
    assert outcome["head-shape"]["status"] == "skip"


def test_another_interpreter_needs_nothing_of_ours(project):
    venv.create(project.folder / "bare", symlinks=os.name == "posix")
    project.write("pkg/__init__.py", "")
    project.write("pkg/words.py", "ROLE = 'system'")
    source = """
        import importlib.util
        from .words import ROLE
        assert not importlib.util.find_spec("onehead")
        class Builder:
            @staticmethod
            async def build(messages, block):
                return [{"role": ROLE, "content": block}][: bool((block or "").strip())] + messages
    """
    project.write("pkg/t.py", source)
    outcome = project.check("pkg/t.py:Builder.build", "--python", "bare", "--profile", "openai")
    assert outcome.code == 0


@pytest.mark.families("each kind first and last", "each kind in the middle")
def test_lossy_glue_is_not_blamed_and_refusals_are_counted(project):
    no_tools = "    accepts = lambda ms, _: not any(m['role'] in ('tool', 'function') for m in ms)"
    target = project.function(NATIVE_BUILD, before=NATIVE_GLUE + no_tools)
    outcome = project.check(target, "--profile", "openai")
    assert outcome.code == 0
    assert outcome.report["set_aside"] > 100
    assert "image_url parts" in outcome.report["set_aside_kinds"]


def test_a_change_to_a_native_object_is_seen_though_the_glue_hides_it(project):
    body = f"for m in messages: m.seen = True\n{NATIVE_BUILD}"
    outcome = project.check(project.function(body, before=NATIVE_GLUE), "--profile", "openai")
    assert outcome.having("fail") == ["no-mutation"]
    assert "[0].seen" in outcome.out


def test_commonjs_with_native_messages_and_prints_that_bypass_the_console(project):
    need("node")
    source = """
        class Message { constructor(data) { this.data = data; } }
        exports.to_native = (messages) => messages.map((data) => new Message(data));
        exports.from_native = (messages) => messages.map((message) => message.data);
        exports.build = (messages, block) => {
          require("fs").writeSync(1, "noise");
          if (messages.length > 1) messages[1].seen = true;
          const first = new Message({ role: "system", content: block });
          return block?.trim() ? [first, ...messages] : [...messages];
        };
    """
    project.write("t.cjs", source)
    assert project.check("t.cjs:build", "--profile", "openai").having("fail") == ["no-mutation"]


def test_blank_means_what_javascript_trims():
    script = (
        "for (let p = 0; p <= 0x10ffff; p++) String.fromCodePoint(p).trim() || console.log(`${p}`)"
    )
    trimmed = subprocess.run([need("node"), "-e", script], capture_output=True, text=True).stdout
    assert [chr(int(point)) for point in trimmed.split()] == BLANK_POINTS
