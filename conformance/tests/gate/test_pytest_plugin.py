import json
import sys

import pytest
from hypothesis import given, seed
from junitparser import JUnitXml

from onehead import invariants, strategies
from onehead.core import spec
from onehead_reference import with_system_block
from project import quick

APPENDS = "return [*sound(messages, block), {'role': 'user', 'content': 'tick'}]"


def test_one_test_for_each_requirement_and_a_failure_as_on_the_command_line(project):
    target = project.function(APPENDS)
    project.write("onehead.toml", f'[check.mine]\ntarget = "{target}"\nexamples = 0')
    outcome = project.pytest("--onehead", "mine", "--junitxml", "out.xml")
    assert outcome.code == 1
    assert "conformance/onehead" not in outcome.out
    (suite,) = JUnitXml.fromfile(str(project.folder / "out.xml"))
    assert [case.name for case in suite] == list(spec.REQUIREMENTS)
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


def test_every_flag_reaches_the_options_and_the_command_that_repeats_the_run(project):
    conftest = """
        def pytest_collection_finish(session):
            suite = session.items[0].parent.suite
            options = suite.setup.options
            rows, usual = sorted(vars(options).items()), vars(type(options)())
            given = {k: v for k, v in rows if v != usual[k]}
            print(suite.again, given | {"allow": list(options.allow)})
    """
    project.write("conftest.py", conftest)
    project.write("onehead.toml", '[check.a]\ntarget = "t.py:build"\nno-block = true')
    flags = "--returns=gemini --inline-block --side-effects --allow=trim --allow=merge"
    flags += " --max-size=9 --max-seconds=0.5"
    words = flags.replace("--", "--onehead-").split()
    outcome = project.pytest("--collect-only", "-q", "--onehead=a", *words)
    assert f"onehead check a {flags} --seed" in outcome.out
    assert (
        "{'allow': ['trim', 'merge'], 'inline_block': True, 'max_seconds': 0.5, 'max_size': 9, "
        "'no_block': True, 'returns': 'gemini', 'side_effects': True, 'target': 't.py:build'}"
    ) in outcome.out


@pytest.mark.every_family
def test_the_plugin_imports_and_prints_nothing_in_a_run_that_does_not_use_it(project):
    source = """
        import sys
        def test_it():
            heavy = {"onehead.gate", "click", "rich", "aiohttp", "orjson", "cloudpickle"}
            assert not heavy & set(sys.modules)
    """
    project.write("test_it.py", source)
    outcome = project.pytest("-q")
    assert "1 passed" in outcome.out
    assert "onehead" not in outcome.out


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
    assert {violation.requirement for violation in found} == {"no-mutation"}
    assert len(messages) == 1
    with pytest.raises(AssertionError, match="FAIL no-append") as raised:
        invariants.assert_conforms(appends_in_place, messages, "Be brief.", ignore=["no-mutation"])
    assert "no-mutation" not in str(raised.value)
