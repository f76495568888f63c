"""Named targets and their options, from onehead.toml or [tool.onehead] in pyproject.toml."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from onehead.core.errors import CouldNotCheck, nearest
from onehead.core.files import read_text, validate
from onehead.core.model import Command, Json
from onehead.core.options import Given, Options, flags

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
    table: Given = field(default_factory=dict)

    def names(self, command: Command) -> list[str]:
        return list(self.table.get(command, {}))

    def all(self, command: Command, given: Given) -> list[Setup]:
        if not self.names(command):
            where = f"{self.path} names none" if self.path else "there is no configuration"
            raise CouldNotCheck(f"no target was given, and {where}. See onehead {command} --help.")
        return [self.named(command, name, given) for name in self.names(command)]

    def named(self, command: Command, name: str, given: Given) -> Setup:
        if name not in self.names(command):
            hint = nearest(name, self.names(command))
            raise CouldNotCheck(f"{self.path} names no {command} target {name}. {hint}")
        options = self._merged(self.table[command][name], given)
        return Setup(command, name, options, self.folder, configured=True)

    def unnamed(self, command: Command, typed: str, given: Given) -> Setup:
        return Setup(command, typed, self._merged({}, given), Path.cwd())

    def _merged(self, own: Given, typed: Given) -> Options:
        """A flag that was not given is None or empty. Some of the lists add up."""
        shared = {key: value for key, value in self.table.items() if key not in get_args(Command)}
        own = {key.replace("-", "_"): value for key, value in own.items()}
        given = {key: value for key, value in typed.items() if value not in (None, ())}
        options = {**shared, **own, **given}
        for key in ("ignore", "require", "allow", "allow_text", "decline"):
            names = (name for layer in (shared, own, given) for name in layer.get(key, ()))
            options[key] = list(dict.fromkeys(names))
        if "baseline" in options:
            start = Path() if "baseline" in given else self.folder
            options["baseline"] = start / options["baseline"]
        return Options.of(options)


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


def schema() -> Json:
    """spec/schemas/ has a copy, for editors."""

    def table(keys: Json, **rules: Json) -> Json:
        return {"type": "object", **rules, "properties": keys, "additionalProperties": False}

    def targets(command: Command, own: Json, **rules: Json) -> Json:
        keys = {key: flag.schema for flag in flags(command) for key in (flag.name, flag.key)}
        return {"type": "object", "additionalProperties": table(own | keys, **rules)}

    words = {"type": "array", "items": {"type": "string"}, "minItems": 1}
    either = [{"required": ["target"]}, {"required": ["command"]}]
    keys = {
        "format": {"const": 1},
        **{flag.key: flag.schema for flag in flags() if len(flag.help) == len(get_args(Command))},
        "check": targets(
            "check",
            {"target": {"type": "string"}, "command": words},
            description="give either target or command",
            oneOf=either,
        ),
        "audit": targets("audit", {"paths": words}, required=["paths"]),
        "probe": targets("probe", {"command": words}),
    }
    title = "onehead.toml, or the table tool.onehead of pyproject.toml"
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **table(keys, title=title)}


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
    validate(document, schema(), str(path))
    return Config(path.absolute().parent, path, document)
