"""The search that follows the code. The zoo has the faults that only it finds."""

import inspect
from contextlib import closing

import pytest

from onehead.checking.case import Case
from onehead.checking.profiles import profile_named
from onehead.checking.running.guided import follow
from single_calls import opened


def straight(messages, block):
    is_blank = block is None or not block
    return [is_blank, *messages]


def never_finished(messages, block):
    if block is None:
        return ["deploy", "options", " ", "two words", 12]
    return list(messages)


def searched(project, function, profile="openai", seed=0, calls=150):
    profile, cases = profile_named(profile), []
    source = f"{inspect.getsource(function)}\nbuild = {function.__name__}\n"
    with closing(opened(project, "t.py", source)) as target:
        instance = target.start()

        def put(case):
            cases.append(case)
            return instance.call(case)

        instance.call(Case(profile.plain_messages, "a"))
        follow(profile, instance, put, seed, calls)
    return cases


def test_it_makes_no_call_when_everything_has_run(project):
    assert searched(project, straight) == []


def test_it_keeps_to_its_count_and_its_seed(project):
    first, again, other = (searched(project, never_finished, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert 100 < len(first) <= 150


@pytest.mark.parametrize("name", ["exact", "openai", "anthropic", "gemini", "responses", "ai-sdk"])
def test_its_histories_are_valid_and_use_the_targets_words(project, name):
    cases = searched(project, never_finished, name)
    assert all(profile_named(name).is_valid(case.messages) for case in cases)
    assert any("deploy" in str(case.messages) for case in cases)
