"""The step of the GitHub Action. Its inputs come from the environment, and no shell reads them."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from onehead.cli import main
from onehead.core.errors import nearest
from onehead.core.files import split_words
from onehead.core.model import EXIT_CODES
from onehead.gate.interpreters import DEFAULT_PYTHON_VARIABLE
from onehead.reports.lines import inert

_COMMANDS = ("check", "probe", "audit", "replay")


def step() -> int:
    folder = Path(tempfile.mkdtemp(prefix="onehead-", dir=os.environ["RUNNER_TEMP"]))
    code = _run(folder)
    if (folder / "summary.md").exists():
        _append("GITHUB_STEP_SUMMARY", (folder / "summary.md").read_text("utf-8"))
    verdict = next((name for name, known in EXIT_CODES.items() if known == code), "error")
    _append("GITHUB_OUTPUT", f"verdict={verdict}\nreport={folder / 'report.json'}\n")
    return code


def _run(folder: Path) -> int:
    command = os.environ["INPUT_COMMAND"]
    if command not in _COMMANDS:
        return _refuse(f"there is no command {command}. {nearest(command, _COMMANDS)}")
    on_windows = os.name == "nt" or os.environ.get("RUNNER_OS") == "Windows"
    try:
        words = split_words(os.environ["INPUT_ARGS"], escapes=not on_windows)
    except ValueError as error:
        return _refuse(f"could not read args: {error}")
    if (python := _interpreter(os.environ["INPUT_PYTHON"])) is None:
        return _refuse(f"there is no Python interpreter at {os.environ['INPUT_PYTHON']}")
    os.environ[DEFAULT_PYTHON_VARIABLE] = os.path.abspath(python)
    reports = ["--json", str(folder / "report.json"), "--markdown", str(folder / "summary.md")]
    sys.argv[1:] = [command, "--annotations", *reports, *words]
    try:
        main()
    except SystemExit as ending:
        return int(ending.code or 0)
    return EXIT_CODES["error"]


def _interpreter(given: str) -> str | None:
    """As action.yml finds it: on PATH or from the working directory, then from the workspace."""
    places = (given, os.path.join(os.environ.get("GITHUB_WORKSPACE", ""), given))
    found = (shutil.which(place + ending) for place in places for ending in ("", ".exe"))
    return next(filter(None, found), None)


def _refuse(message: str) -> int:
    print(f"::error title=onehead::{inert(message).replace('%', '%25')}")
    return EXIT_CODES["error"]


def _append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)


if __name__ == "__main__":
    sys.exit(step())
