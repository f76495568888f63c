"""Reads the specification's data, so that the text of a rule stands once."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from onehead.core.errors import CouldNotCheck, nearest
from onehead.core.model import Json

_IN_WHEEL = Path(__file__).parents[1] / "_spec"
FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "spec"


@dataclass(frozen=True)
class Requirement:
    id: str
    core: bool
    title: str
    function: str | None
    """The rule for a function, or None if a function cannot show it."""
    wire: str | None
    """The rule for requests, or None if they cannot show it."""
    exclusion: str | None
    """Why one of the two is None."""
    reason: str
    fix: str


@cache
def read(name: str) -> Json:
    return json.loads((FOLDER / name).read_bytes())


VERSION: str = read("requirements.json")["spec"]
REQUIREMENTS = {row["id"]: Requirement(**row) for row in read("requirements.json")["requirements"]}


def requirement(name: str) -> Requirement:
    if name not in REQUIREMENTS:
        raise CouldNotCheck(f"there is no requirement {name}. {nearest(name, REQUIREMENTS)}")
    return REQUIREMENTS[name]
