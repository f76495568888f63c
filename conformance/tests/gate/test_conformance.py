"""`onehead.conformance` checks wherever it is called, and any callable gets every check."""

import functools
import json
import os
import sys
import threading

import pytest

import onehead
from onehead.checking.case import Case
from onehead.pytest_api.api import Subject
from onehead_reference import with_system_block as sound

GLUE = dict.fromkeys(["to_native", "from_native", "accepts", "samples"])
HI = [{"role": "user", "content": "hi"}]
EVERYWHERE = """
    import unittest
    import helper, onehead
    from onehead_reference import with_system_block as f

    onehead.conformance(f)
    in_a_list = [onehead.conformance(lambda m, b: m) for _ in range(2)]
    test_twice = onehead.conformance(min)
    test_twice = onehead.conformance(f)

    class TestPlain:
        test_a = onehead.conformance(f)

    class TestWithInit:
        test_b = onehead.conformance(f)
        def __init__(self): ...

    class OfUnittest(unittest.TestCase):
        test_c = onehead.conformance(f)

    class NoTest:
        test_d = onehead.conformance(max)
"""
FROM_THE_TOP = """
    import threading, time
    import onehead
    from onehead_reference import with_system_block as sound

    class Agent:
        def __init__(self):
            self.lock, self.made = threading.Lock(), time.strftime(" %Y")
        def build(self, messages, block):
            return sound(messages, block + self.made if block and block.strip() else block)

    class TestIt:
        test_agent = onehead.conformance(Agent().build, only="stable-head", examples=0)
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def process_id(messages, block, label="pid"):
    return [label, os.getpid()]


class Agent:
    def build(self, messages, block):
        return process_id(messages, block)


def answer_of(function, **glue):
    suite = Subject(function, GLUE | glue, {}, {}, __name__).suite
    with suite.target() as target:
        return target.start().call(Case(HI, "Be brief."))


@pytest.mark.parametrize(
    "function",
    [lambda m, b: process_id(m, b), functools.partial(process_id, label="pid"), Agent().build],
    ids=["lambda", "partial", "method"],
)
def test_any_callable_runs_in_another_process(function):
    label, pid = answer_of(function).result
    assert (label, pid == os.getpid()) == ("pid", False)


def test_the_constants_of_a_closure_and_of_the_call_that_made_it_are_found(monkeypatch):
    def make(given):
        written = "/written"
        return lambda m, b: [one for one in m if one not in (written, given)]

    monkeypatch.setattr("onehead.pytest_api.items.check_now", lambda *_: None)
    subject = onehead.conformance(
        make("/given"),
    )
    with subject.suite.target() as target:
        instance = target.start()
        instance.call(Case(HI, "Be brief."))
        assert {"/written", "/given"} <= set(instance.source()["strings"])


def test_a_lambda_is_guarded(tmp_path):
    assert answer_of(lambda m, b: os.mkdir("made")).stopped
    assert not tmp_path.joinpath("made").exists()


def test_given_glue_joins_that_of_the_functions_module(project, monkeypatch):
    glue = "to_native = lambda m: ['native']\nfrom_native = list"
    project.function("return [*messages, block]", "glued.py", before=glue)
    monkeypatch.syspath_prepend(project.folder)
    import glued

    assert answer_of(glued.build, accepts=lambda m, b: True).result == ["native", "Be brief."]
    assert answer_of(glued.build, accepts=lambda m, b: False).declined


def test_what_cannot_be_sent_fails_and_says_what_to_do():
    lock = threading.Lock()
    with pytest.raises(AssertionError, match=r"(?s)cannot be sent there.*lock.*top of a module"):
        onehead.conformance(lambda m, b: lock and sound(m, b))


def test_a_broken_configuration_is_an_assertion_too(tmp_path):
    tmp_path.joinpath("onehead.toml").write_text("strict = ")
    with pytest.raises(AssertionError, match="not valid TOML"):
        onehead.conformance(sound)


def test_every_call_during_collection_becomes_tests_once(project):
    project.write("helper.py", "import onehead\nnever_imported = onehead.conformance(len)")
    project.write("test_it.py", EVERYWHERE)
    listed = project.pytest("--collect-only", "-q").out.splitlines()
    assert sorted(line.split("::", 1)[1][:-11] for line in listed if "::no-append" in line) == [
        *("OfUnittest::test_c", "TestPlain::test_a", "TestWithInit::test_b"),
        *("onehead[lambda-2]", "onehead[lambda]", "onehead[len]", "onehead[max]", "onehead[min]"),
        *("onehead[with_system_block]", "test_twice"),
    ]


@pytest.mark.slow
def test_a_closure_in_a_test_meets_another_clock():
    import time

    def build(messages, block):
        return sound(messages, block + time.strftime(" %Y") if block and block.strip() else block)

    with pytest.raises(AssertionError, match="FAIL stable-head"):
        onehead.conformance(build, accepts=lambda m, b: True, only="stable-head", examples=0)


@pytest.mark.slow
def test_what_a_test_module_makes_is_made_again_in_each_process(project):
    project.write("tests/test_it.py", FROM_THE_TOP)
    outcome = project.pytest("--import-mode=importlib")
    assert (outcome.code, "FAIL stable-head" in outcome.out) == (1, True)


@pytest.mark.slow
def test_a_script_is_checked_and_not_run_again(project):
    source = """
        import onehead
        print(".", end="", file=open("runs", "a"))
        def build(messages, block):
            return [*messages, {"role": "user", "content": "tick"}]
        onehead.conformance(build, profile="openai", only="no-append", examples=0)
    """
    project.write("script.py", source)
    outcome = project.run([sys.executable, "script.py"])
    assert (outcome.code, "FAIL no-append" in outcome.err) == (1, True)
    assert project.folder.joinpath("runs").read_text() == "."


@pytest.mark.slow
@pytest.mark.every_family
def test_baselines_and_notes_under_xdist(project):
    source = """
        import onehead, pytest
        from onehead_reference import with_system_block as sound

        def appends(m, b):
            return [*sound(m, b), {"role": "user", "content": "tick"}]

        options = dict(only="no-append", examples=0, accepts=lambda m, b: len(m) < 100)
        test_named = onehead.conformance(appends, **options)

        @pytest.mark.parametrize("name", ["a:b"])
        def test_inside(name):
            onehead.conformance(appends, **options)
    """
    project.write("tests/test_it.py", source)
    project.pytest("--onehead-update-baseline", "--assert=rewrite")
    entries = json.loads(project.folder.joinpath("onehead-baseline.json").read_bytes())["entries"]
    names = {"tests/test_it.py:test_named", "tests/test_it.py:test_inside[a.b]"}
    assert {entry["target"] for entry in entries} == names
    outcome = project.pytest("-n", "1", "-W", "error", "--disable-warnings")
    assert (outcome.code, "1 xfailed" in outcome.out) == (0, True)
    notes = outcome.out.partition("= onehead =")[2].split("tests/test_it.py::")[1:3]
    assert ["set aside" in note and "known: no-append" in note for note in notes] == [True, True]
