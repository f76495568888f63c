"""Which target a baseline entry belongs to.

One function has many spellings: a configured name, a module, and a path from any folder.
"""

import filecmp
import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from onehead.core.files import split_words
from onehead.core.options import Options
from onehead.gate.config import Config, Setup
from onehead.gate.interpreters import module_file

_DEEPEST_PACKAGE = 3
"""Folders above a package's source, as in services/api/src/."""


class _Location(NamedTuple):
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
        place = self._locate(setup)
        for twin in self._configured_at(place):
            if setup.command == "check" and _profile(twin.options) == _profile(setup.options):
                return twin.name
        for start in (self._folder, setup.folder.resolve()):
            if place and place.path.is_relative_to(start):
                path = place.path.relative_to(start).as_posix()
                return f"{path}:{place.function}" if place.function else path
        return setup.name

    def names_of(self, setup: Setup) -> set[str]:
        """Entries that were written before the target got a name, or a known file, still count."""
        name = self.name_of(setup)
        if setup.command != "check":
            return {name}
        if name not in self._config.names("check"):
            return {name, setup.name} if _names_a_module(setup.name) else {name}
        place = self._locate(self._config.named("check", name, {}))
        if place and place.path.is_relative_to(self._folder):
            path = place.path.relative_to(self._folder).as_posix()
            if len(self._configured_at(place)) == 1:
                return {name, f"{path}:{place.function}"}
        return {name}

    def exists(self, target: str, python: str | None = None) -> bool:
        """For a target that was typed: whether its file, module or program is still there."""
        try:
            first_word = split_words(target, escapes=False)[0]
        except (ValueError, IndexError):
            first_word = target
        folders = (self._folder, Path.cwd())
        file, _, function = target.rpartition(":")
        for folder in folders:
            if file and os.path.isfile(folder / file):
                return re.split(r"[.\[]", function)[0].encode() in (folder / file).read_bytes()
            if os.path.exists(folder / target) or os.path.exists(folder / first_word):
                return True
        if _names_a_module(target):
            package = file.split(".")[0]
            return any(module_file(package, p, f) for f in folders for p in (python, None))
        return bool(first_word == "-" or shutil.which(first_word))

    def _configured_at(self, place: _Location | None) -> list[Setup]:
        setups = (self._config.named("check", name, {}) for name in self._config.names("check"))
        return [setup for setup in setups if place and place == self._locate(setup)]

    def _locate(self, setup: Setup) -> _Location | None:
        """The project's own file or folder that a target names."""
        target = setup.options.target if setup.configured else setup.name
        file, _, function = target.rpartition(":")
        if file and os.path.isfile(setup.folder / file):
            return _Location((setup.folder / file).resolve(), function)
        if _names_a_module(target):
            found = module_file(file, setup.options.python, setup.folder)
            source = found and self._source_of(found)
            return _Location(source.resolve(), function) if source else None
        is_there = target and os.path.exists(setup.folder / target)
        return _Location((setup.folder / target).resolve(), "") if is_there else None

    def _source_of(self, file: Path) -> Path | None:
        """CI often installs a copy of the package that a developer runs in place."""
        packages = next((folder for folder in file.parents if _holds_packages(folder)), None)
        if packages is None:
            return file
        for depth in range(_DEEPEST_PACKAGE + 1):
            for source in sorted(self._folder.glob(f"{'*/' * depth}{file.relative_to(packages)}")):
                if not any(map(_holds_packages, source.parents)) and filecmp.cmp(source, file):
                    return source
        return None


def _profile(options: Options) -> str:
    return options.profile or "exact"


def _names_a_module(target: str) -> bool:
    module = target.rpartition(":")[0]
    is_file = re.search(r"\.(py|[cm]?[jt]sx?)$", module)
    return not is_file and all(part.isidentifier() for part in module.split("."))


def _holds_packages(folder: Path) -> bool:
    return folder.name in ("site-packages", "dist-packages")
