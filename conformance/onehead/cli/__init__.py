"""The command line. Each command imports its engine only when it runs."""

import errno
import gc
import io
import os
import signal
import sys
from types import FrameType
from typing import Any, TextIO

import click

from onehead.cli.audit import audit
from onehead.cli.check import check, replay
from onehead.cli.explain import explain
from onehead.cli.probe import probe
from onehead.cli.report_files import withdraw_passes
from onehead.core import spec
from onehead.core.errors import CouldNotCheck
from onehead.core.model import EXIT_CODES
from onehead.core.version import VERSION
from onehead.reports.terminal import message_lines, print_lines


@click.group(
    commands=[check, probe, audit, replay, explain],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, message=f"onehead %(version)s (spec {spec.VERSION})")
def onehead() -> None:
    """Check that an LLM agent puts its instructions in front, once, and changes nothing else.

    \b
    Examples:
      onehead check context.py:with_system_block    a function
      onehead probe -- python agent.py              a whole agent
      onehead audit tests/cassettes/                recorded requests
      onehead explain no-append                     a rule, its reason and the usual fix

    Exit 0: conforms. Exit 1: a requirement failed. Exit 2: could not check.
    """


def main() -> None:
    # A run makes millions of objects and hardly a cycle, so frequent collection is waste.
    gc.set_threshold(100_000)
    _prepare_streams()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), _unwind)
    try:
        withdraw_passes(sys.argv[1:])
        onehead(prog_name="onehead")
    except CouldNotCheck as error:
        _give_up(str(error))
    except Exception as error:
        if os.environ.get("ONEHEAD_DEBUG"):
            raise
        # Python's own exit code would be 1, which says that the target failed.
        _give_up(f"internal error: {error!r}\nPlease report it. ONEHEAD_DEBUG=1 shows where.")
    finally:
        gc.freeze()  # Nor is there anything to gain from one at the exit.


def _unwind(number: int, _frame: FrameType | None) -> None:
    """Leave through the `finally` blocks, which end the children. A second Ctrl-C must wait."""
    signal.signal(number, signal.SIG_IGN)
    sys.exit(128 + number)


def _give_up(message: str) -> None:
    print_lines(message_lines("", message), sys.stderr)
    sys.exit(EXIT_CODES["error"])


class _Outlet(io.FileIO):
    """Once the reader has gone, as after `| head`, the rest is dropped."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # The second is Windows's.
                raise
            return len(data)


def _prepare_streams() -> None:
    """So that their reader has no say in how a run ends."""
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)


def _prepared(stream: TextIO | None) -> TextIO:
    if isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    outlet = _Outlet(stream.fileno(), "w", closefd=False) if stream else _Outlet(os.devnull, "w")
    # Windows would give a pipe the locale's code page, which has no bars.
    return io.TextIOWrapper(
        io.BufferedWriter(outlet), "utf-8", "backslashreplace", line_buffering=True
    )
