"""Imports a Python target, by its module's name or its file's path."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .python_calls import Unfit, traceback_of

_ON_IMPORT = (
    "An import runs the file's top level: set the variables that it needs, "
    "or give the function a file of its own."
)


def load(place: str, name: str) -> tuple[ModuleType, Any, Any]:
    """The module, what holds the function, and the function."""
    sys.path.insert(0, os.getcwd())
    sys.path.append(os.path.abspath("src"))
    try:
        is_file = place.endswith(".py")
        module = _import_file(os.path.abspath(place)) if is_file else importlib.import_module(place)
    except BaseException as error:
        hint = _ON_IMPORT
        if isinstance(error, ModuleNotFoundError):
            hint = f"This ran under {sys.executable}. Name another interpreter with --python."
        raise Unfit(f"could not import {place}\n{traceback_of(error)}\n{hint}") from None
    owner: Any = None
    found: Any = module
    for part in name.split("."):
        if not hasattr(found, part):
            import difflib

            names = [key for key, value in vars(found).items() if callable(value)]
            close = difflib.get_close_matches(part, names, 1, 0.5)
            hint = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(names[:12])}"
            raise Unfit(f"{place} has no {name}. {hint if names else ''}")
        owner, found = found, getattr(found, part)
    return module, owner, found


def _import_file(path: str) -> ModuleType:
    """As part of its package. Where no `__init__.py` shows how far up that starts, imports do."""
    with open(path, "rb") as file:
        dots = re.findall(rb"^\s*from +(\.+)[\w.]* +import ", file.read(), re.MULTILINE)
    depth = max(map(len, dots), default=0)
    root, names = os.path.dirname(path), [os.path.basename(path)[:-3]]
    while True:
        while os.path.basename(root) and (
            len(names) <= depth or os.path.isfile(os.path.join(root, "__init__.py"))
        ):
            root, package = os.path.split(root)
            names.insert(0, package)
        search_path = sys.path[:]
        sys.path[:] = [root, *search_path, os.path.dirname(path)]
        try:
            return _import_under(root, names, path)
        except (ImportError, ValueError) as error:  # The second is Python 3.8's.
            above = root.split(os.sep)[::-1]
            if "attempted relative import" in str(error) and above[0]:
                depth = len(names)
            elif isinstance(error, ModuleNotFoundError) and error.name in above:
                depth = len(names) + above.index(error.name)
            else:
                raise
            sys.path[:] = search_path


def _import_under(root: str, names: list[str], path: str) -> ModuleType:
    """Under another name, if something else already has its own."""
    top, *rest = (name for name in names if name != "__init__")
    is_taken = top in sys.modules or "." in top
    if len(names) == 1 or any("." in name for name in rest):
        return _module_at("_onehead_target" if is_taken else top, path)
    found = None if is_taken else importlib.util.find_spec(top)
    if not found or os.path.join(root, top) not in (found.submodule_search_locations or ()):
        stand_in = ModuleSpec(f"_onehead_{len(names)}", None)
        stand_in.submodule_search_locations = [os.path.join(root, top)]
        sys.modules[stand_in.name] = importlib.util.module_from_spec(stand_in)
        return importlib.import_module(".".join([stand_in.name, *names[1:]]))
    return importlib.import_module(".".join([top, *rest]))


def _module_at(name: str, path: str) -> ModuleType:
    spec: Any = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
