import json
import sys

import pytest
from hypothesis import given, seed
from junitparser import JUnitXml

from onehead import invariants, strategies
from onehead_reference import with_system_block
from project import quick

APPENDS = "return [*sound(messages, block), {'role': 'user', 'content': 'tick'}]"


def test_one_test_for_each_requirement_and_a_failure_as_on_the_command_line(project):
    target = project.function(APPENDS)
    outcome = project.pytest("--onehead", target, "--junitxml", "out.xml")
    assert "1 failed, 9 passed, 2 skipped" in outcome.out
    assert "conformance/onehead" not in outcome.out
    (suite,) = JUnitXml.fromfile(str(project.folder / "out.xml"))
    (failed,) = (case for case in suite if not case.is_passed and not case.is_skipped)
    assert failed.name == "no-append"
    assert '+ user  "tick"' in failed.result[0].text


@pytest.mark.slow
def test_selection_workers_and_one_run_for_all_tests(project):
    before = "open('starts', 'a').write('.')"
    target = project.function("return sound(messages, block)", before=before)
    words = ["--onehead", target, "--onehead-profile", "openai"]
    outcome = project.pytest(*words, "-n", "1", "-k", "one-head or stable-head or fresh-list")
    assert "3 passed" in outcome.out
    assert project.folder.joinpath("starts").read_text() == "..."


def test_a_target_that_will_not_load_fails_whatever_is_selected(project):
    outcome = project.pytest("--onehead", "gone.py:build", "-k", "clock-once")
    assert outcome.code == 1
    assert "there is no file gone.py" in outcome.out


@pytest.mark.slow
def test_conformance_of_a_function_and_of_a_closure_with_a_baseline(project):
    body = "return sound(messages, block if is_blank(block) else f'{block}{time.gmtime()[0]}')"
    project.check(project.function(body, before="import time"), "--update-baseline")
    source = """
        import onehead
        from onehead_reference import with_system_block
        from t import build

        test_imported = onehead.conformance(build, examples=0)
        test_closure = onehead.conformance(lambda m, b: with_system_block(m, b), examples=0)
    """
    project.write("test_it.py", source)
    outcome = project.pytest("-v", "-W", "error")
    assert outcome.code == 0
    assert "test_it.py::test_imported::stable-head XFAIL" in outcome.out
    assert "test_it.py::test_closure::stable-head PASSED" in outcome.out
    assert outcome.out.count("not tried: another process") == 1


@pytest.mark.slow
def test_closures_get_baseline_entries_of_their_own(project):
    source = """
        import onehead
        from onehead_reference import with_system_block as sound
        test_first = onehead.conformance(lambda m, b: [*sound(m, b), "tick"], examples=0)
        test_second = onehead.conformance(lambda m, b: sound(m, b), examples=0)
    """
    project.write("tests/test_it.py", source)
    assert "1 xfailed" in project.pytest("--onehead-update-baseline").out
    (entry,) = json.loads(project.folder.joinpath("onehead-baseline.json").read_bytes())["entries"]
    assert entry["target"] == "tests/test_it.py:test_first"
    assert project.check("onehead_reference:with_system_block").code == 0


def test_the_plugin_imports_nothing_in_a_run_that_does_not_use_it(project):
    source = """
        import sys
        def test_it():
            assert not {"onehead.gate", "click", "rich", "aiohttp", "orjson"} & set(sys.modules)
    """
    project.write("test_it.py", source)
    assert "1 passed" in project.pytest().out


@pytest.mark.slow
def test_benchmarks_report_the_time_that_the_target_measured(project):
    source = """
        import json, sys
        for line in sys.stdin:
            request = json.loads(line)
            seconds = len(request["messages"]) * float(sys.argv[1])
            print(json.dumps({"id": request["id"], "result": [], "seconds": seconds}), flush=True)
    """
    project.write("a.py", source)
    words = ["--onehead", "mine", "--benchmark-only", "-k", "not 100000"]

    def run(seconds, *more):
        command = json.dumps([sys.executable, "a.py", seconds])
        project.write("onehead.toml", f"[check.mine]\ncommand = {command}")
        return project.pytest(*words, *more)

    assert run("1", "--benchmark-json", "times.json", "--benchmark-save", "first").code == 0
    rows = json.loads(project.folder.joinpath("times.json").read_bytes())["benchmarks"]
    means = {row["name"]: row["stats"]["mean"] for row in rows}
    assert set(means) == {"target[10]", "target[1000]", "reference[10]", "reference[1000]"}
    assert (means["target[10]"], means["target[1000]"]) == pytest.approx((10, 1_000))
    slower = run("2", "--benchmark-compare", "--benchmark-compare-fail", "mean:50%")
    assert slower.code != 0
    assert "target[10]" in slower.out + slower.err


@seed(0)
@quick(50)
@given(strategies.conversations(), strategies.blocks() | strategies.blank_blocks())
def test_the_library_passes_the_reference(messages, block):
    assert invariants.violations(with_system_block, messages, block) == []


def test_the_library_names_the_broken_rule_and_spares_the_callers_list():
    def appends_in_place(messages, block):
        messages.append("tick")
        return with_system_block(messages, block)

    messages = [{"role": "user", "content": "Where?"}]
    found = invariants.violations(appends_in_place, messages, "Be brief.")
    assert {violation.requirement for violation in found} == {"no-append", "no-mutation"}
    assert len(messages) == 1
    with pytest.raises(AssertionError, match="FAIL no-append") as raised:
        invariants.assert_conforms(appends_in_place, messages, "Be brief.", ignore=["no-mutation"])
    assert "no-mutation" not in str(raised.value)
