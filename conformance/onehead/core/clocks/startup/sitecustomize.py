"""Python runs this at start-up when `probe` puts its folder, and nothing else, on PYTHONPATH.

The file that ONEHEAD_CLOCK names holds the seconds by which the wall clock is off, as one double.
It stays open only if the clock did move, which is how `probe` knows.
"""

import contextlib
import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))


def _follow_the_clock_file() -> None:
    import importlib.util
    import mmap

    with open(os.environ["ONEHEAD_CLOCK"], "rb") as file:
        offset = memoryview(mmap.mmap(file.fileno(), 8, access=mmap.ACCESS_READ)).cast("d")
    path = os.path.join(_HERE, os.pardir, "python_clock.py")
    found = importlib.util.spec_from_file_location("_onehead_clock", path)
    assert found is not None
    assert found.loader is not None
    clocks = importlib.util.module_from_spec(found)
    found.loader.exec_module(clocks)
    if not clocks.move_clocks(lambda: offset[0]):
        offset = memoryview(bytes(8)).cast("d")


def _hand_over() -> None:
    """Runs the `sitecustomize` that this one stands in front of, if there is one."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


# An agent whose clock cannot be moved is still probed, and the report says so.
with contextlib.suppress(Exception):
    _follow_the_clock_file()
_hand_over()
