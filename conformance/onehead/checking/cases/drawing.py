"""Has Hypothesis draw in another process, while this one runs the fixed cases.

Importing Hypothesis and drawing would otherwise be a quarter of a check's time.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from onehead.checking.cases.dialogue import Step
from onehead.core import children
from onehead.core.model import Json

# The search path is replaced first, since `-c` puts the user's folder at its front.
_PROGRAM = """
import sys
sys.path[:] = sys.argv[4:]
import gc, json, os
gc.disable()
from onehead.checking.cases.generated import draw
print(json.dumps(draw(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))), flush=True)
os._exit(0)
"""


class Drawn(NamedTuple):
    examples: list[tuple[list[Json], str, str | None]]
    """A history, a block of text and a blank one."""
    conversations: list[list[Step]]


_EARLIER: dict[tuple[str, int, int], Drawn] = {}
"""A run of several targets draws once."""


@contextmanager
def drawing(profile: str, seed: int, examples: int) -> Iterator[Callable[[], Drawn]]:
    """Starts at once. What is given waits for the result."""
    key = (profile, seed, examples)

    def here() -> Drawn:
        if examples and key not in _EARLIER:
            from onehead.checking.cases.generated import draw

            _EARLIER[key] = draw(*key)
        return _EARLIER.get(key, Drawn([], []))

    if not examples or key in _EARLIER or "hypothesis" in sys.modules:
        yield here
        return

    def from_the_child() -> Drawn:
        output, _ = child.communicate()
        if child.returncode == 0:
            _EARLIER[key] = Drawn(*json.loads(output.splitlines()[-1]))
        return here()  # If the child failed, the cause shows here.

    with tempfile.TemporaryDirectory(prefix="onehead-", ignore_cleanup_errors=True) as scratch:
        command = [sys.executable, "-c", _PROGRAM, *map(str, key), *sys.path]
        environment = {**os.environ, "TMPDIR": scratch}
        with children.spawn(command, environment, stderr=subprocess.DEVNULL) as child:
            try:
                yield from_the_child
            finally:
                if child.returncode is None:
                    children.end(child)
