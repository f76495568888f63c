"""Reads and writes the small files that users keep: configuration, baselines and reports."""

import contextlib
import json
import os
import re
import shlex
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from onehead.core import spec
from onehead.core.errors import CouldNotCheck, nearest
from onehead.core.model import Json
from onehead.core.text import show

if TYPE_CHECKING:
    from jsonschema import ValidationError

LARGEST_FILE = 256 * 2**20


def cache_folder() -> Path:
    """The user's, or where that cannot be written, one that lasts for this process."""
    from platformdirs import user_cache_path

    folder = user_cache_path("onehead")
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else Path(_scratch().name)


@cache
def _scratch() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="onehead-")


def relative(path: str | Path) -> str:
    """From the current folder, with forward slashes. A path on another drive stays whole."""
    with contextlib.suppress(ValueError):
        path = os.path.relpath(path)
    return str(path).replace(os.sep, "/")


def split_words(line: str, *, escapes: bool = os.name != "nt") -> list[str]:
    """As a shell would. Without `escapes` a backslash is plain text, as in a Windows path."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = "\\" if escapes else ""
    return list(lexer)


def read_text(path: Path, what: str) -> str:
    """UTF-8, -16 or -32, with or without a byte-order mark."""
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > LARGEST_FILE:
                raise CouldNotCheck(f"the {what} {path} is larger than {LARGEST_FILE >> 20} MB")
            data = file.read(LARGEST_FILE)
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise CouldNotCheck(f"could not read the {what} {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CouldNotCheck(
            f"line {line} of the {what} {path} is not UTF-8. Save the file as UTF-8."
        ) from None


def read_json(path: Path, what: str) -> Json:
    """The document in a file, once it fits the schema called `what`."""
    try:
        document = json.loads(text := read_text(path, what))
    except (ValueError, RecursionError) as error:
        if conflict := re.search(r"^(<{7}|={7}|>{7})( |\r?$)", text, re.MULTILINE):
            line = text.count("\n", 0, conflict.start()) + 1
            raise CouldNotCheck(
                f"the {what} {path} has a merge conflict at line {line}. Resolve it first."
            ) from None
        raise CouldNotCheck(f"the {what} {path} is not valid JSON: {error}") from None
    validate(document, spec.read(f"schemas/{what}.schema.json"), f"the {what} {path}")
    return document


def validate(document: Json, schema: Json, source: str) -> None:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    formats = schema["properties"]["format"]
    newest = max(formats["enum"]) if "enum" in formats else formats["const"]
    found = document.get("format") if isinstance(document, dict) else None
    if isinstance(found, int) and found > newest:
        raise CouldNotCheck(
            f"{source} has format {found}, and this onehead reads up to {newest}. Upgrade onehead."
        )
    errors = list(Draft202012Validator(schema).iter_errors(document))
    # A mistyped key also leaves a required one missing, and is the better thing to be told.
    mistyped = [error for error in errors if error.validator == "additionalProperties"]
    if errors:
        error = best_match(mistyped or errors)
        place = ".".join(map(str, error.absolute_path))
        raise CouldNotCheck(f"{source}{f', at {place}' if place else ''}: {_describe(error)}")


def _describe(error: "ValidationError") -> str:
    rules: Json = error.schema
    value: Json = error.instance
    if error.validator == "additionalProperties":
        key = next(key for key in value if key not in rules["properties"])
        return f"unknown key {key}. {nearest(key, rules['properties'])}"
    if error.validator == "enum" and not isinstance(rules["enum"][0], str):
        return f"expected one of {show(rules['enum'])}, found {show(value)}"
    if error.validator == "enum":
        return f"{value} is not allowed. {nearest(str(value), map(str, rules['enum']))}"
    if error.validator == "type":
        return f"expected {rules['type']}, found {show(value)}"
    if error.validator == "oneOf" and "description" in rules:
        return str(rules["description"])
    return error.message[:300]


def write_text(path: Path, text: str) -> None:
    """Replace the file in one step, so that an interrupted run leaves the old one whole."""
    data = text.encode(errors="backslashreplace")
    try:
        if path.exists() and not path.is_file():
            with contextlib.suppress(BrokenPipeError):
                path.write_bytes(data)
            return
        final = path.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        draft = final.with_name(f".{final.name}.{os.getpid()}.tmp")
        try:
            draft.write_bytes(data)
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CouldNotCheck(f"could not write {path}: {error.strerror}") from None
