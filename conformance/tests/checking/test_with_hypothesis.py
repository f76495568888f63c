"""What Hypothesis's users expect: seeds, profiles, statistics, the database and own strategies."""

import re

import pytest
from hypothesis import strategies as st

import onehead
from onehead import invariants
from onehead_reference import system_block_message as head
from onehead_reference import with_system_block as sound
from project import ROOT

HISTORY = [{"role": "user", "content": "Where?"}, {"role": "assistant", "content": "Here."}]
FAULTS = {
    invariants.one_head: lambda m, b: sound(sound(m, b), b),
    invariants.no_append: lambda m, b: sound(m, b) + ["tick"] * bool(b),
    invariants.no_mutation: lambda m, b: (sound(m, b), m.clear())[0],
    invariants.stable_head: lambda m, b: sound(m, b and f"{b} {len(m)}"),
    invariants.blank_passthrough: lambda m, b: [head(b), *m],
}
RARE = """
    import os
    import onehead
    from hypothesis import settings, strategies as st
    from onehead_reference import with_system_block as sound

    examples = int(os.environ["N"])
    settings.register_profile("mine", settings.get_profile("default"), max_examples=examples)
    settings.load_profile("mine")

    def build(messages, block):
        return sound(messages, block and block.replace(chr(0xA66E), "o"))

    test_it = onehead.conformance(lambda m, b: build(m, b), blocks=st.just(os.environ["BLOCK"]))
"""


@pytest.mark.parametrize("broken", FAULTS, ids=lambda invariant: invariant.__name__)
def test_each_invariant_stands_alone(broken):
    def fails(invariant):
        try:
            for block in ("Be brief.", ""):
                invariant(FAULTS[broken], HISTORY, block)
        except AssertionError:
            return True
        return False

    assert [invariant for invariant in FAULTS if fails(invariant)] == [broken]


def test_a_pair_is_not_passed_under_openai_and_native_messages_are_converted():
    with pytest.raises(onehead.CouldNotCheck, match="anthropic"):
        invariants.one_head(lambda m, b: (b, m), HISTORY, "Be brief.", profile="openai")
    invariants.one_head(lambda m, b: (b, m), HISTORY, "Be brief.", profile="anthropic")
    glue = {
        "to_native": lambda messages: [(m["role"], m["content"]) for m in messages],
        "from_native": lambda pairs: [{"role": role, "content": text} for role, text in pairs],
    }
    invariants.assert_conforms(
        lambda m, b: [("system", b), *m], HISTORY, "a", profile="openai", **glue
    )
    with pytest.raises(AssertionError, match="history-intact"):
        invariants.assert_conforms(
            lambda m, b: [("system", b), m[0]], HISTORY, "a", profile="openai", **glue
        )


@pytest.mark.slow
def test_the_users_own_strategies_join_ours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    word = "".join(reversed("drow-tercer"))
    history = st.just([{"role": "user", "content": word}])

    def drops(messages, block):
        return sound([m for m in messages if word not in str(m)], block)

    assert onehead.conformance(drops, examples=20).report.verdict == "pass"
    with pytest.raises(AssertionError, match="FAIL history-intact"):
        onehead.conformance(drops, examples=20, conversations=history)


@pytest.mark.slow
def test_the_seed_the_profile_the_statistics_and_the_database(project, monkeypatch):
    project.write("test_it.py", RARE.replace("0xA66E", "int('a66e', 16)"))
    monkeypatch.setenv("N", "17")
    monkeypatch.setenv("BLOCK", "plain")
    passing = project.pytest("--hypothesis-show-statistics")
    assert passing.code == 0
    assert "max_examples=17" in passing.out
    monkeypatch.setenv("BLOCK", "\ua66e")
    failing = project.pytest("--hypothesis-seed=5")
    assert (failing.code, "--hypothesis-seed 5" in failing.out) == (1, True)
    assert project.pytest().code == 1
    # One example is the simplest, which is not the user's. Only the database can fail this run.
    monkeypatch.setenv("N", "1")
    assert project.pytest().code == 1


def test_none_of_hypothesiss_private_names_is_used():
    private = re.compile(r"hypothesis\.(internal|_)|\b_hypothesis_\w+")
    sources = (ROOT / "conformance/onehead").rglob("*.py")
    assert [path.name for path in sources if private.search(path.read_text("utf-8"))] == []
