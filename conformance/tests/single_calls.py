"""A target to make single calls of, which is far quicker than a whole check."""

from types import SimpleNamespace

import pytest

from onehead.checking.targets.launch import launch_for
from onehead.checking.targets.process import ProcessTarget
from onehead.core.options import Options
from project import need


def both(python, javascript):
    files = [("t.py", python), ("t.mjs", javascript)]
    return pytest.mark.parametrize(("file", "source"), files, ids=["python", "node"])


def opened(project, file, source, **options):
    if not file.endswith(".py"):
        need("node")
    project.write(file, source)
    options = Options.of({"target": f"{file}:build", "timeout": 30, **options})
    setup = SimpleNamespace(options=options, folder=project.folder)
    return ProcessTarget(launch_for(setup), options)
