"""Named targets and their options, from onehead.toml or [tool.onehead] in pyproject.toml."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from onehead.core.errors import CouldNotCheck, nearest
from onehead.core.files import read_text, validate
from onehead.core.model import Command, Json

Options = Mapping[str, Json]
DEFAULT_BASELINE = "onehead-baseline.json"


@dataclass(frozen=True)
class Setup:
    """One target and its options: flags over its own table, over the shared keys."""

    command: Command
    name: str
    """Its name in the configuration, or else the target as it was typed."""
    options: Options
    folder: Path
    """Where it runs, and what relative paths in its options start from."""
    configured: bool = False


@dataclass(frozen=True)
class Config:
    folder: Path
    path: Path | None = None
    table: Options = field(default_factory=dict)

    def names(self, command: Command) -> list[str]:
        return list(self.table.get(command, {}))

    def all(self, command: Command, flags: Options) -> list[Setup]:
        if not self.names(command):
            where = f"{self.path} names none" if self.path else "there is no configuration"
            raise CouldNotCheck(f"no target was given, and {where}. See onehead {command} --help.")
        return [self.named(command, name, flags) for name in self.names(command)]

    def named(self, command: Command, name: str, flags: Options) -> Setup:
        if name not in self.names(command):
            hint = nearest(name, self.names(command))
            raise CouldNotCheck(f"{self.path} names no {command} target {name}. {hint}")
        options = self._merged(self.table[command][name], flags)
        return Setup(command, name, options, self.folder, configured=True)

    def unnamed(self, command: Command, typed: str, flags: Options) -> Setup:
        return Setup(command, typed, self._merged({}, flags), Path.cwd())

    def _merged(self, own: Options, flags: Options) -> Options:
        """A flag that was not given is None or empty. Three of the lists add up."""
        shared = {key: value for key, value in self.table.items() if key not in get_args(Command)}
        own = {key.replace("-", "_"): value for key, value in own.items()}
        given = {key: value for key, value in flags.items() if value not in (None, ())}
        options = {**shared, **own, **given}
        for key in ("ignore", "require", "allow"):
            names = (name for layer in (shared, own, given) for name in layer.get(key, ()))
            options[key] = list(dict.fromkeys(names))
        if "baseline" in options:
            start = Path() if "baseline" in given else self.folder
            options["baseline"] = start / options["baseline"]
        return options


def load(path: Path | None = None, start: Path | None = None) -> Config:
    """The file given, or else the nearest one at or above `start`, within the repository."""
    if path is not None:
        if (found := _read(path)) is None:
            raise CouldNotCheck(f"{path} has no [tool.onehead] table")
        return found
    start = start or Path.cwd()
    with_a_baseline = None
    for folder in (start, *start.parents):
        for name in ("onehead.toml", "pyproject.toml"):
            if (folder / name).is_file() and (found := _read(folder / name)):
                return found
        if with_a_baseline is None and (folder / DEFAULT_BASELINE).is_file():
            with_a_baseline = folder
        if (folder / ".git").exists():
            break
    return Config(with_a_baseline or start)


def _read(path: Path) -> Config | None:
    text = read_text(path, "configuration")
    shared_with_other_tools = path.name == "pyproject.toml"
    if shared_with_other_tools and "onehead" not in text:
        return None
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise CouldNotCheck(f"{path} is not valid TOML: {error}") from None
    tools = document.get("tool")
    if isinstance(tools, dict) and "onehead" in tools:
        document = tools["onehead"]
    elif shared_with_other_tools:
        return None
    validate(document, "configuration", str(path))
    return Config(path.absolute().parent, path, document)
