"""What `onehead probe` costs on top of the agent's own time. The aim is at most 1.5 s.

The agent's own time is that of the same turns, piped in at once, against a provider that is
already running and never pauses.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from onehead.wire.probing.conversation import DEFAULT, Situation, prompt, without
from onehead.wire.probing.environment import agent_environment
from onehead.wire.probing.provider import serving
from onehead.wire.probing.script import Script

AGENT = [sys.executable, str(Path(__file__).parents[1] / "examples" / "agent.py")]
ROUNDS = int(os.environ.get("ONEHEAD_ROUNDS", "7"))


def test_the_whole_command_against_the_agent_alone(benchmark, tmp_path):
    plan = without(DEFAULT, [Situation.PAUSE])
    turns = "".join(f"{prompt(number)}\n" for number in range(1, len(plan) + 1))
    alone, probed = [], []

    def run(command, times, **options):
        started = time.perf_counter()
        subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True, **options)
        times.append(time.perf_counter() - started)

    with serving(Script(plan)) as provider:

        def converse():
            traffic = provider.play(Script(plan))
            run(AGENT, alone, input=turns, env=agent_environment(os.environ, provider.url))
            assert traffic.script.unfinished is None

        command = [sys.executable, "-m", "onehead", "probe", "--", *AGENT]
        benchmark.pedantic(lambda: run(command, probed), setup=converse, rounds=ROUNDS)
    seconds, own = statistics.median(probed), statistics.median(alone)
    benchmark.extra_info.update(added_seconds=round(seconds - own, 2), own_seconds=round(own, 2))
