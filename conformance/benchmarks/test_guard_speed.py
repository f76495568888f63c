"""A whole check with the guard, against one without. CPU time is steadier than the clock's."""

import os
import statistics
import subprocess

import pytest

from project import ONEHEAD, need

ROUNDS = int(os.environ.get("ONEHEAD_ROUNDS", "7"))
JAVASCRIPT = """export function build(messages, block) {
  const head = { role: "user", content: `[SYSTEM_INSTRUCTIONS]\\n\\n${block}`, timestamp: 0 };
  return [...(block?.trim() ? [head] : []), ...messages];
}"""


@pytest.mark.parametrize("target", ["onehead_reference:with_system_block", "port.mjs:build"])
def test_the_guard_against_side_effects(benchmark, tmp_path, target):
    if ".mjs" in target:
        need("node")
    tmp_path.joinpath("port.mjs").write_text(JAVASCRIPT)
    guarded, free = [], []

    def run(times, *flags):
        before = sum(os.times()[2:4])
        command = [*ONEHEAD, "check", target, *flags]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        times.append(sum(os.times()[2:4]) - before)
        assert done.returncode == 0, done.stdout + done.stderr

    benchmark.pedantic(
        lambda: run(guarded),
        setup=lambda: run(free, "--side-effects"),
        rounds=ROUNDS,
        warmup_rounds=1,
    )
    seconds, other = (statistics.median(times[-ROUNDS:]) for times in (guarded, free))
    benchmark.extra_info.update(
        ratio=round(seconds / other, 2), cpu_seconds=round(seconds, 2), against=round(other, 2)
    )
