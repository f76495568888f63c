"""How an agent is started: a bare command, or a data file for a known host."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath

from onehead.core.errors import CouldNotCheck, nearest
from onehead.core.files import read_json, write_text
from onehead.probing.environment import agent_environment

SHIPPED = Path(__file__).with_name("recipes")
_PLACEHOLDER = re.compile(r"\{(url|state|prompt)\}")
_HOME = {
    "HOME": "",
    "USERPROFILE": "",
    "XDG_CONFIG_HOME": ".config",
    "XDG_CACHE_HOME": ".cache",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}


@dataclass(frozen=True)
class Recipe:
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    own_home: bool = False

    @property
    def once_a_turn(self) -> bool:
        return any("{prompt}" in word for word in self.command)


@dataclass(frozen=True)
class Launch:
    """A recipe made ready for one conversation."""

    recipe: Recipe
    folder: Path
    environment: Mapping[str, str]
    values: Mapping[str, str]

    def command(self, prompt: str = "") -> list[str]:
        return [_filled(word, {**self.values, "prompt": prompt}) for word in self.recipe.command]


def load_recipe(agent: str, arguments: Sequence[str], folder: Path) -> Recipe:
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.json"))}
    if agent not in shipped and not set(agent) & set("./\\") and not (folder / agent).is_file():
        raise CouldNotCheck(f"there is no recipe {agent}. {nearest(agent, shipped)}")
    path = shipped.get(agent, folder / agent)
    data = read_json(path, "recipe")
    for name in data.get("files", {}):
        if PureWindowsPath(name).anchor or ".." in PurePosixPath(name.replace("\\", "/")).parts:
            raise CouldNotCheck(f"the recipe {path} would write {name}, which is outside its home")
    program, *words = data["command"]
    place = words.index("{arguments}") if "{arguments}" in words else len(words)
    words[place : place + 1] = arguments
    files = {
        name: content if isinstance(content, str) else json.dumps(content, indent=2)
        for name, content in data.get("files", {}).items()
    }
    command = [_program(program, folder, data.get("install")), *words]
    return Recipe(command, data.get("environment", {}), files, own_home=True)


def _program(name: str, folder: Path, install: str | None) -> str:
    """Hosts written in JavaScript are often installed in the project and not on the PATH."""
    if os.path.dirname(name):
        return name
    search = os.pathsep.join([str(folder / "node_modules" / ".bin"), *os.get_exec_path()])
    if found := shutil.which(name, path=search):
        return found
    hint = f" Install it with: {install}" if install else ""
    raise CouldNotCheck(f"could not start {name}: there is no such program.{hint}")


@contextmanager
def prepared(recipe: Recipe, url: str, folder: Path) -> Iterator[Launch]:
    """Each conversation gets an empty folder for the agent's state, which is a recipe's home."""
    with tempfile.TemporaryDirectory(prefix="onehead-", ignore_cleanup_errors=True) as name:
        state = Path(name)
        values = {"url": url, "state": state.as_posix()}
        environment = {**agent_environment(os.environ, url), "ONEHEAD_STATE": name}
        if recipe.own_home:
            environment |= {variable: str(state / place) for variable, place in _HOME.items()}
        environment |= {key: _filled(value, values) for key, value in recipe.environment.items()}
        for file, content in recipe.files.items():
            write_text(state / file, _filled(content, values))
        yield Launch(recipe, folder, environment, values)


def _filled(text: str, values: Mapping[str, str]) -> str:
    """Other braces are the user's own, so `str.format` will not do."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)
