"""What `onehead probe` costs on top of the agent's own time. The aim is at most 2.5 s.

The agent's own time is that of the same turns, piped in at once, against a provider that is
already running and never pauses.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from onehead.agent.conversation import DEFAULT, Situation, prompt, without
from onehead.agent.environment import agent_environment
from onehead.agent.provider import serving
from onehead.agent.script import Script

AGENT = [sys.executable, str(Path(__file__).parents[1] / "examples" / "agent.py")]
ROUNDS = 5

pytestmark = pytest.mark.benchmark(group="probe: the example agent, eight turns")


def test_the_agent_alone(benchmark):
    plan = without(DEFAULT, [Situation.PAUSE])
    turns = "".join(f"{prompt(number)}\n" for number in range(1, len(plan) + 1))
    with serving(Script(plan)) as provider:
        environment = agent_environment(os.environ, provider.url)

        def converse():
            traffic = provider.play(Script(plan))
            subprocess.run(AGENT, input=turns, env=environment, capture_output=True, text=True)
            return traffic

        traffic = benchmark.pedantic(converse, rounds=ROUNDS)
    assert traffic.script.unfinished is None


def test_the_whole_command(benchmark, tmp_path):
    command = [sys.executable, "-m", "onehead", "probe", "--", *AGENT]
    options = {"cwd": tmp_path, "capture_output": True, "text": True}
    probed = benchmark.pedantic(subprocess.run, [command], options, rounds=ROUNDS)
    assert probed.returncode == 0, probed.stderr
