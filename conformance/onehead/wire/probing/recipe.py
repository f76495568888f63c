"""How an agent is started: a bare command, or a data file for a known host."""

import json
import os
import re
import shutil
import socket
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath, PureWindowsPath

from onehead.core.errors import CouldNotCheck, nearest
from onehead.core.files import read_json, split_words, write_text
from onehead.wire.probing.environment import agent_environment

SHIPPED = Path(__file__).with_name("recipes")
# ${port} and ${user} are a shell's.
_PLACEHOLDER = re.compile(r"\{(url|state|prompt)\}|(?<!\$)\{(port|user)\}")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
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
    serve: Sequence[str] = ()
    """The command of a service that runs throughout."""
    service_environment: Mapping[str, str] = field(default_factory=dict)

    @property
    def once_a_turn(self) -> bool:
        return any("{prompt}" in word for word in self.command)

    @property
    def restarts(self) -> bool:
        """Whether the agent is a new process in each turn."""
        return self.once_a_turn and not self.serve

    @property
    def has_users(self) -> bool:
        return self.once_a_turn and _holds(self.command, "user")


@dataclass(frozen=True)
class PreparedRecipe:
    """A recipe made ready for one conversation."""

    recipe: Recipe
    folder: Path
    environment: Mapping[str, str]
    values: Mapping[str, str]

    @property
    def port(self) -> int:
        return int(self.values["port"])

    def command(self, prompt: str = "", user: str = "") -> list[str]:
        values = {**self.values, "prompt": prompt} | ({"user": user} if user else {})
        return [_filled(word, values) for word in self.recipe.command]

    def service(self) -> tuple[list[str], dict[str, str]]:
        """Its command, and its environment."""
        own = {k: _filled(v, self.values) for k, v in self.recipe.service_environment.items()}
        command = [_filled(word, self.values) for word in self.recipe.serve]
        return command, {**self.environment, **own}


def with_service(recipe: Recipe, serve: str) -> Recipe:
    try:
        words = split_words(serve)
    except ValueError as error:
        raise CouldNotCheck(f"--serve cannot be split into words: {str(error).lower()}") from None
    if not _holds(words, "port"):
        raise CouldNotCheck(
            "--serve needs {port}, where the service is told which port to listen on.\n"
            "For example: --serve 'uvicorn app:app --port {port}', or 'PORT={port} node app.js'"
        )
    if _holds(recipe.command, "user") and not recipe.once_a_turn:
        raise CouldNotCheck("{user} needs {prompt} in the same command, which sends one turn")
    assignments = list(takewhile(_ASSIGNMENT.match, words))
    if assignments == words:
        raise CouldNotCheck("--serve sets variables, and names no program")
    variables = dict(word.split("=", 1) for word in assignments)
    return replace(recipe, serve=words[len(assignments) :], service_environment=variables)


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
def prepared(
    recipe: Recipe, url: str, folder: Path, google_credentials: Path | None = None
) -> Iterator[PreparedRecipe]:
    """Each conversation gets an empty folder for the agent's state, which is a recipe's home."""
    with tempfile.TemporaryDirectory(prefix="onehead-", ignore_cleanup_errors=True) as name:
        state = Path(name)
        values = {"url": url, "state": state.as_posix()}
        if recipe.serve:
            with socket.create_server(("127.0.0.1", 0)) as free:
                values["port"] = str(free.getsockname()[1])
        environment = agent_environment(os.environ, url, google_credentials)
        environment["ONEHEAD_STATE"] = name
        if recipe.own_home:
            environment |= {variable: str(state / place) for variable, place in _HOME.items()}
        environment |= {key: _filled(value, values) for key, value in recipe.environment.items()}
        for file, content in recipe.files.items():
            write_text(state / file, _filled(content, values))
        yield PreparedRecipe(recipe, folder, environment, values)


def _filled(text: str, values: Mapping[str, str]) -> str:
    """Other braces are the user's own, so `str.format` will not do."""
    return _PLACEHOLDER.sub(lambda found: values.get(found[1] or found[2], found[0]), text)


def _holds(command: Sequence[str], name: str) -> bool:
    return any(name in found.groups() for word in command for found in _PLACEHOLDER.finditer(word))
