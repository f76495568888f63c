"""Generated conversations, and their shrinking."""

import pytest
from hypothesis import Phase, example, given, seed, settings

from agent_runs import QUICK, gist, probe, tiny
from agent_tiny import TinyAgent
from onehead.wire.auditing.audit import examine_paths
from onehead.wire.probing.conversation import Situation, Turn, prompt, size, without
from onehead.wire.probing.provider import serving
from onehead.wire.probing.script import Script
from onehead.wire.probing.search import ConversationSearch, conversations
from onehead.wire.probing.trials import judge
from onehead.wire.probing.trouble import what_went_wrong


def searched(seconds):
    """A fault that needs parallel calls in some turn after the first."""
    played = []

    def failures(conversation):
        played.append(conversation)
        return {"rule"} if any(max(turn.steps, default=0) > 1 for turn in conversation[1:]) else ()

    search = ConversationSearch(failures, examples=20, random_seed=0)
    assert search.generate() == ["rule"]
    generated = len(played)
    finished = search.shrink("rule", seconds)
    assert len(set(played)) == len(played)
    return finished, len(played) - generated, min(filter(failures, tuple(played)), key=size)


def test_a_failure_shrinks_to_the_fewest_turns():
    finished, _, smallest = searched(seconds=600)
    assert (finished, smallest) == (True, (Turn(), Turn(steps=(2,))))


def test_nothing_more_is_played_once_the_time_is_up():
    assert searched(seconds=0)[:2] == (False, 0)


@pytest.mark.parametrize(
    "habits", ["compacts stamps title-last", "compacts summary-in-head", "compacts-late no-tools"]
)
def test_a_sound_agent_passes_every_generated_conversation(monkeypatch, habits):
    with serving(Script((Turn(),))) as provider:
        monkeypatch.setenv("ONEHEAD_URL", provider.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")

        @seed(0)
        @settings(QUICK, max_examples=15, phases=(Phase.explicit, Phase.generate))
        @example((Turn(high_usage=True), Turn(), Turn(high_usage=True), Turn()))
        @given(conversations())
        def run(conversation):
            traffic = provider.play(Script(without(conversation, [Situation.PAUSE])))
            agent = TinyAgent("anthropic", *habits.split())
            for number in range(1, len(conversation) + 1):
                agent.turn(prompt(number))
            assert what_went_wrong(traffic) is None
            assert judge(traffic, None, None).findings == []

        run()


@pytest.mark.slow
@pytest.mark.parametrize("flags", [{"ignore": ["history-intact"]}, {"only": ["one-head"]}])
def test_a_requirement_that_is_not_judged_is_not_shrunk(flags):
    report = probe(tiny("forgets"), examples=3, shrink=0, **flags)
    assert report.verdict == "pass"
    assert not [note for note in report.examination.notes if "shrinking" in note]


@pytest.mark.slow
def test_the_report_and_the_recording_show_the_shortest_conversation(tmp_path):
    report = probe(tiny("forgets"), tmp_path, examples=3, record="log.jsonl")
    (finding,) = report["history-intact"].findings
    assert (finding.file, len(finding.details["turns"])) == ("log.jsonl", 2)
    audited = examine_paths([tmp_path / "log.jsonl"])
    assert gist(audited) == gist(report.examination)
    assert [path.name for path in tmp_path.iterdir()] == ["log.jsonl"]
