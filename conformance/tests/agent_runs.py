"""Short ways to probe an agent from a test."""

import subprocess
import sys
from pathlib import Path

from hypothesis import HealthCheck, settings

from agent_tiny import TinyAgent
from onehead.core.options import Options
from onehead.gate.config import Setup
from onehead.gate.decision import Policy, decide
from onehead.wire.probing.probe import examine

TINY = Path(__file__).with_name("agent_tiny.py")
EXAMPLE = Path(__file__).parents[1] / "examples" / "agent.py"
SLOW = ["pause", "rising-usage", "empty-reply", "long-loop", "overflow"]
QUICK = settings(database=None, deadline=None, suppress_health_check=list(HealthCheck))


def tiny(*traits, dialect="chat"):
    return [sys.executable, str(TINY), dialect, *traits]


def python(source):
    return [sys.executable, "-c", source]


def probe(command, folder=TINY.parent, **options):
    """What takes long is left out unless a test asks for it."""
    options = Options.of({"command": command, "without": SLOW, **options})
    return decide(examine(Setup("probe", "agent", options, folder)), Policy.of(options))


def converse(provider, dialect, *traits, **options):
    """The same in this process, which is ten times as quick."""
    agent = TinyAgent(dialect, *traits)
    for turn in provider.turns(**{"without": ["pause"], **options}):
        agent.turn(turn)
    return agent


def command_line(*words, folder):
    command = [sys.executable, "-m", "onehead", *map(str, words)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def with_status(report, status):
    return {result.id for result in report.requirements if result.status == status}


def reached(report):
    return set(report.examination.details["reached"])


def gist(examination):
    return sorted((f.cause.kind, f.severity, f.request, f.count) for f in examination.findings)
