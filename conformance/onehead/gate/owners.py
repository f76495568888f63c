"""Which target a baseline entry belongs to.

One function has many spellings: a configured name, a module, and a path from any folder.
"""

import shlex
import shutil
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from onehead.gate.config import Config, Options, Setup


class _Place(NamedTuple):
    path: Path
    function: str


class Owners:
    def __init__(self, folder: Path, config: Config) -> None:
        """`folder` is the baseline's, which the paths in it start from."""
        self._folder = folder.resolve()
        self._config = config

    def name_of(self, setup: Setup) -> str:
        """The same for every spelling of one target, and in every checkout."""
        if setup.configured:
            return setup.name
        place = _locate(setup.name, setup.folder)
        for twin in self._configured_at(place):
            if setup.command == "check" and _profile(twin.options) == _profile(setup.options):
                return twin.name
        for start in (self._folder, setup.folder.resolve()):
            if place and place.path.is_relative_to(start):
                path = place.path.relative_to(start).as_posix()
                return f"{path}:{place.function}" if place.function else path
        return setup.name

    def names_of(self, setup: Setup) -> set[str]:
        """Entries that were written before the target got a name still count."""
        name = self.name_of(setup)
        if setup.command != "check" or name not in self._config.names("check"):
            return {name}
        named = self._config.named("check", name, {})
        place = _locate(named.options.get("target", ""), named.folder)
        if place and place.path.is_relative_to(self._folder):
            path = place.path.relative_to(self._folder).as_posix()
            if len(self._configured_at(place)) == 1:
                return {name, f"{path}:{place.function}"}
        return {name}

    def exists(self, target: str) -> bool:
        """For a target that was typed: whether its file, module or program is still there."""
        try:
            first_word = shlex.split(target)[0]
        except (ValueError, IndexError):
            first_word = target
        folders = (self._folder, Path.cwd())
        file, _, function = target.rpartition(":")
        for folder in folders:
            if file and _is_there(folder / file) and (folder / file).is_file():
                return function.split(".")[0].encode() in (folder / file).read_bytes()
            if _is_there(folder / target) or _is_there(folder / first_word):
                return True
        search = [*map(str, folders), "src", *sys.path]
        is_module = file and PathFinder.find_spec(file.split(".")[0], search) is not None
        return bool(is_module or first_word == "-" or shutil.which(first_word))

    def _configured_at(self, place: _Place | None) -> list[Setup]:
        setups = (self._config.named("check", name, {}) for name in self._config.names("check"))
        return [
            setup
            for setup in setups
            if place and place == _locate(setup.options.get("target", ""), setup.folder)
        ]


def _profile(options: Options) -> str:
    return str(options.get("profile", "exact"))


def _locate(target: str, folder: Path) -> _Place | None:
    """The file or folder that a target names, if it is there and is not an installed package."""
    file, colon, function = target.rpartition(":")
    if not colon:
        file, function = target, ""
    paths = [folder / file] if file else []
    if function and all(part.isidentifier() for part in file.split(".")):
        roots = [folder, *map(Path, sys.path), folder / "src"]
        stem = file.replace(".", "/")
        paths += [root / name for root in roots for name in (f"{stem}/__init__.py", f"{stem}.py")]
    for path in filter(_is_there, paths):
        if path.is_file() or not function:
            installed = {"site-packages", "dist-packages"} & set(path.parts)
            return None if installed and path != paths[0] else _Place(path.resolve(), function)
    return None


def _is_there(path: Path) -> bool:
    # A target may be a long command line, which is no valid file name.
    try:
        return path.exists()
    except OSError:
        return False
