"""`onehead check` from the outside. The zoo has many more faults."""

import os
import shlex

import pytest

import few_cases
from onehead import invariants
from project import ONEHEAD, ROOT

REFERENCE = "onehead_reference:with_system_block"
APPENDS = "return [*sound(messages, block), {'role': 'user', 'content': '[Now: 14:32]'}]"


@pytest.mark.parametrize("profile", ["exact", pytest.param("openai", marks=pytest.mark.slow)])
@pytest.mark.every_family
def test_the_reference_passes_and_no_file_is_left(project, profile):
    target = project.function("return sound(messages, block)")
    outcome = project.onehead("check", target, "--profile", profile)
    assert outcome.code == 0
    assert outcome.report["cases"] >= 1_000
    assert outcome.having("skip") == ["clock-once", "stable-tools"]
    assert all(outcome[name]["checked"] >= 100 for name in outcome.having("pass"))
    assert "not_tried" not in outcome["stable-head"]
    assert os.listdir(project.folder) == ["t.py"]


def test_an_appended_clock_fails_no_append_alone_and_again_repeats_it(project):
    outcome = project.check(project.function(APPENDS), "--seed", "4711")
    assert outcome.having("fail") == ["no-append"]
    (finding,) = outcome["no-append"]["findings"]
    plain = [{"role": "user", "content": "hi", "timestamp": 1}]
    assert finding["case"] == {"messages": plain, "block": "a"}
    assert '+ user  "[Now: 14:32]"' in outcome.out
    assert "\x1b" not in outcome.out
    again = outcome.out.partition("Again: ")[2].partition("\n")[0]
    assert again == "onehead check t.py:build --examples 0 --seed 4711"
    assert project.run([*ONEHEAD, *shlex.split(again)[1:]]).code == 1


@pytest.mark.families("blank vectors", "nearly blank blocks")
def test_a_port_that_uses_strip_fails_on_a_drawn_byte_order_mark(project):
    body = "return [head(block), *messages] if block and block.strip() else list(messages)"
    outcome = project.check(project.function(body))
    assert outcome["blank-passthrough"]["findings"][0]["case"]["block"] == "\ufeff"
    assert '"\\ufeff"' in outcome.out


def test_a_system_head_needs_a_profile_and_fails_an_explicit_exact(project):
    body = "return [{'role': 'system', 'content': block}][: not is_blank(block)] + messages"
    outcome = project.check(project.function(body))
    assert (outcome.code, "--profile openai" in outcome.err) == (2, True)
    assert project.check("t.py:build", "--profile", "exact").having("fail") == ["head-shape"]


@pytest.mark.families("chats that end in a reply")
def test_a_long_case_is_folded(project):
    outcome = project.check(project.function("return sound(messages[-500:], block)"))
    assert len(outcome["history-intact"]["findings"][0]["case"]["messages"]) == 501
    assert "498 more messages" in outcome.out


def test_strict_ignore_and_require(project):
    target = project.function("return messages if is_blank(block) else sound(messages, block)")
    warned = project.check(target, "--profile", "openai")
    assert (warned.code, warned.having("warn")) == (0, ["fresh-list"])
    assert project.check(target, "--profile", "openai", "--strict").having("fail") == ["fresh-list"]
    ignored = project.check(target, "--ignore", "fresh-list", "--require", "clock-once")
    assert (ignored.code, ignored["fresh-list"]["status"]) == (1, "skip")
    assert "clock-once is required, and was skipped" in ignored.out


@pytest.mark.families("vectors", "blank vectors")
def test_two_sound_heads_break_no_other_rule(project):
    target = project.function("return sound(sound(messages, block), block)")
    assert project.check(target, "--ignore", "one-head").code == 0


def test_a_run_that_checked_nothing_is_an_error(project):
    names = [line.split()[0] for line in project.run([*ONEHEAD, "explain"]).out.splitlines()[:13]]
    outcome = project.check(REFERENCE, *(f"--ignore={name}" for name in names))
    assert outcome.code == 2
    assert "nothing was checked" in outcome.err


@pytest.mark.families("blocks of words")
def test_a_raise_on_one_input_is_a_failure_with_its_traceback(project):
    outcome = project.check(
        project.function("1 / (block != 'null')\nreturn sound(messages, block)")
    )
    (finding,) = outcome["one-head"]["findings"]
    assert (outcome.code, finding["case"]["block"]) == (1, "null")
    assert "ZeroDivisionError" in finding["traceback"]


@pytest.mark.parametrize(
    ("trouble", "kind"),
    [pytest.param("time.sleep(99)", "hung", marks=pytest.mark.slow), ("os._exit(3)", "crashed")],
)
def test_a_hang_or_crash_on_one_input_is_a_failure(project, trouble, kind):
    body = f"if block == '\\u3000': {trouble}\nreturn sound(messages, block)"
    outcome = project.check(project.function(body, before="import os, time"), "--timeout", "0.5")
    assert outcome.having("fail") == ["blank-passthrough"]
    (finding,) = outcome["blank-passthrough"]["findings"]
    assert (finding["kind"], finding["case"]["block"]) == (kind, "\u3000")


@pytest.mark.families("blocks of words")
def test_a_crash_that_does_not_repeat_is_only_a_warning(project):
    body = """
        if block == "null" and not os.path.exists("crashed"):
            os.mkdir("crashed")
            os._exit(1)
        return sound(messages, block)
    """
    outcome = project.check(project.function(body, before="import os"), "--side-effects")
    assert outcome.code == 0
    assert "crashed on 1 call" in outcome.report["warnings"][0]


@pytest.mark.slow
def test_the_same_seed_gives_the_same_cases_and_examples_add_more(project):
    body = "open('calls', 'a').write(ascii((messages, block))[:300] + '\\n')\n"
    target = project.function(body + "return sound(messages, block)")
    runs, cold = [], {"PYTHONHASHSEED": "random"}
    for words in (["--seed", "1"], ["--seed", "1"], ["--seed", "2", "--examples", "200"]):
        cases = project.onehead("check", target, "--side-effects", *words, **cold).report["cases"]
        runs.append((cases, project.folder.joinpath("calls").read_text("ascii")))
        project.folder.joinpath("calls").unlink()
    assert runs[0] == runs[1]
    assert runs[2][0] > runs[0][0] + 200


@pytest.mark.slow
def test_check_loads_nothing_that_only_the_other_commands_need(project):
    outcome = project.run([ONEHEAD[0], "-X", "importtime", *ONEHEAD[1:], "check", REFERENCE])
    loaded = {line.rpartition("|")[2].strip() for line in outcome.err.splitlines()}
    assert "onehead.checking.engine" in loaded
    assert not loaded & {
        "onehead.wire.auditing",
        "onehead.wire.probing",
        "aiohttp",
        "yaml",
        "jsonschema",
        "pytest",
    }


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour(project):
    example = ROOT / "conformance/examples/clock_appended.py"
    command = [*few_cases.command("onehead"), "check", f"{example}:build_context", "--examples=0"]
    outcome = project.run(
        [ONEHEAD[0], "-c", f"import pty; pty.spawn({command})"], TERM="xterm", NO_COLOR=""
    )
    assert "\x1b[1;31mFAIL no-append" in outcome.out


def test_a_head_that_goes_wrong_late_in_every_process_fails_stable_head(project):
    body = "return sound(messages, block if is_blank(block) or next(calls) < 40 else 'As before.')"
    target = project.function(body, before="calls = iter(range(10**9))")
    assert "stable-head" in project.check(target).having("fail")


def test_an_altered_block_is_not_also_blamed_on_a_leading_system_message():
    def trims(messages, block):
        return [{"role": "system", "content": block.strip()}, *messages]

    history = [{"role": "system", "content": "Earlier."}, {"role": "user", "content": "hi"}]
    found = invariants.violations(trims, history, " Be brief. ", profile="openai")
    assert {violation.requirement for violation in found} == {"verbatim-block"}


def test_a_stopped_call_is_no_pass_and_hides_no_failure(project):
    notes = project.write("notes", "mine")
    harm = "if block == '/wipe': os.remove('notes')\n"
    outcome = project.check(
        project.function(harm + "return sound(messages, block)", before="import os")
    )
    assert (outcome.code, "tried to delete notes" in outcome.err) == (2, True)
    assert all(way in outcome.err for way in ("Stub", "accepts", "--side-effects"))
    assert project.check(project.function(harm + APPENDS, before="import os")).code == 1
    assert notes.read_text() == "mine"


@pytest.mark.families("long texts")
@pytest.mark.slow
def test_a_deliberate_error_says_so_and_max_size_leaves_its_cases_out(project):
    body = "if len(repr(messages)) > 10**5: raise ValueError('does not fit')\n"
    target = project.function(body + "return sound(messages, block)")
    outcome = project.check(target)
    assert outcome["one-head"]["findings"][0]["kind"] == "refused"
    assert "--max-size" in outcome.out
    outcome = project.check(target, "--max-size", "60000")
    assert (outcome.code, "set aside" in outcome.out.splitlines()[-1]) == (0, True)
    assert project.check(target, "--max-size", "100").code == 2


@pytest.mark.parametrize(("body", "code"), [("return sound(messages, block)", 2), (APPENDS, 1)])
def test_max_seconds_ends_the_run_and_never_passes(project, body, code):
    target = project.function(f"time.sleep(0.02)\n{body}", before="import time")
    outcome = project.check(target, "--max-seconds", "0.5")
    assert (outcome.code, "ended early" in outcome.out + outcome.err) == (code, True)


def test_a_page_holds_whole_texts(project):
    ending = "and this is its very end"
    body = (
        f"return [*sound(messages, block), {{'role': 'user', 'content': 'x ' * 900 + '{ending}'}}]"
    )
    project.check(project.function(body), "--html", "page.html")
    assert ending in project.folder.joinpath("page.html").read_text("utf-8")
