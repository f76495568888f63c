"""Checks with a few families of fixed cases, which is all that most tests need.

python few_cases.py FAMILIES MODULE WORDS...    is `python -m MODULE WORDS...` with those alone
python few_cases.py                             serves `Warm`
"""

import gc
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path

from onehead.checking.cases import fixed
from onehead.checking.profiles import PROFILES

FEW = (
    "plain chats",
    "no messages",
    "no messages, blank block",
    "changing blocks",
    "each kind of message",
)
_SCRIPT = [sys.executable, __file__]
TIMEOUT = 200
_SLOW_TO_IMPORT = (
    "onehead.cli",
    "onehead.checking.engine",
    "onehead.checking.running.search",
    "onehead.wire.auditing.audit",
    "jsonschema",
)
_every_family = fixed.families


def only(names, families=_every_family):
    """A stand-in for `fixed.families`. A family stays whole, so baselines name the same cases."""
    return lambda profile: {k: cases for k, cases in families(profile).items() if k in names}


def command(module, names=FEW):
    return [*_SCRIPT, json.dumps(names), module]


class Warm:
    """Runs `python -m onehead` in a fork of a process that has done the imports already."""

    def __init__(self):
        self._server = None

    def run(self, names, words, folder, environment):
        self._server = self._server or subprocess.Popen(
            _SCRIPT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        with tempfile.TemporaryDirectory() as scratch:
            files = [Path(scratch, name) for name in ("out", "err")]
            request = json.dumps([names, words, folder, environment, files], default=str)
            print(request, file=self._server.stdin, flush=True)
            code = int(self._server.stdout.readline())
            return code, *(file.read_text("utf-8") for file in files)

    def close(self):
        if self._server:
            self._server.communicate()


def _serve():
    # As the command does before it imports Hypothesis.
    os.environ["HYPOTHESIS_NO_PLUGINS"] = "1"
    for module in _SLOW_TO_IMPORT:
        import_module(module)
    families = cache(_every_family)
    for name in ("exact", "openai"):
        families(PROFILES[name])
    gc.freeze()
    for line in sys.stdin:
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
            continue
        signal.alarm(TIMEOUT)
        names, words, folder, environment, files = json.loads(line)
        for number, path in enumerate([os.devnull, *files]):
            with open(path, "wb" if number else "rb") as file:
                os.dup2(file.fileno(), number)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        _run(only(names, families), "onehead", *words)
        return


def _run(families, module, *words):
    fixed.families = families
    sys.path[0], sys.argv[1:] = os.getcwd(), words
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        _run(only(json.loads(sys.argv[1])), *sys.argv[2:])
    else:
        _serve()
