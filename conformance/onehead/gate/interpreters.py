"""The interpreter that a Python target runs under, and where it finds a module."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from onehead.core.errors import CouldNotCheck

DEFAULT_PYTHON_VARIABLE = "ONEHEAD_PYTHON"
# Each package on the way is stood in for by an empty one, so that none of the project's code runs.
_FIND_MODULE = """
import sys
sys.path[:] = filter(None, sys.path)
import importlib.util, os
module, *more_folders = sys.argv[1:]
sys.path[:] = [os.getcwd(), *sys.path, os.path.abspath("src"), *more_folders]
parts = module.split(".")
for package in (".".join(parts[:length]) for length in range(1, len(parts))):
    sys.modules[package] = importlib.util.module_from_spec(importlib.util.find_spec(package))
origin = importlib.util.find_spec(module).origin or ""
sys.stdout.buffer.write(b"\\0" + os.fsencode(origin) + b"\\0")
"""


def interpreter(given: str | None, folder: Path) -> str:
    """A path, a name on PATH, or the folder of a virtual environment."""
    given = given or os.environ.get(DEFAULT_PYTHON_VARIABLE)
    if not given:
        return sys.executable
    path = folder / given
    candidates = [path / "bin" / "python", path / "Scripts" / "python.exe", path]
    found = next((str(c) for c in candidates if os.path.isfile(c)), None) or shutil.which(given)
    if found is None:
        raise CouldNotCheck(f"there is no Python interpreter at {given}")
    return found


@cache
def module_file(module: str, given: str | None, folder: Path) -> Path | None:
    """Only that interpreter knows its editable installs. Under pytest, ours has more folders."""
    try:
        python = interpreter(given, folder)
        more_folders = sys.path if python == sys.executable else []
        printed = subprocess.check_output(
            [python, "-B", "-c", _FIND_MODULE, module, *more_folders],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=60,
        )
        return Path(os.fsdecode(printed.split(b"\0")[1]))
    except (CouldNotCheck, OSError, IndexError, subprocess.SubprocessError):
        return None  # Checking the target says what is wrong.
