"""Says what a long run is doing, on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Event, Thread

from onehead.core.model import Progress
from onehead.reports.lines import inert

_QUIET_SECONDS = 1.5
_LOG_SECONDS = 15.0


@contextmanager
def progress_line() -> Iterator[Progress]:
    """A spinner on a terminal, a rare line in a log, and nothing at all on a short run."""
    doing = "starting"
    done = Event()
    started = time.monotonic()

    def note(text: str) -> None:
        nonlocal doing
        doing = text

    def words() -> str:
        return inert(f"{doing} ({time.monotonic() - started:.0f} s)")

    def spin() -> None:
        if done.wait(_QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")
        console = Console(stderr=True)
        with Live(spinner, console=console, transient=True, redirect_stdout=False):
            while not done.wait(0.1):
                spinner.update(text=Text(words()))

    def log() -> None:
        while not done.wait(_LOG_SECONDS):
            print(f"onehead: {words()}", file=sys.stderr, flush=True)

    thread = Thread(target=spin if sys.stderr.isatty() else log, daemon=True)
    thread.start()
    with ExitStack() as stack:
        stack.callback(thread.join)
        stack.callback(done.set)
        yield note
