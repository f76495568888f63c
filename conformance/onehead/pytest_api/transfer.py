"""The ways to get any callable into a child process, where every check can be made."""

import io
import marshal
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from onehead.core.files import relative
from onehead.pytest_api.api import Subject

_IMPORT_AGAIN = """\
import importlib.util, operator, sys
spec = importlib.util.spec_from_file_location({name!a}, {file!a})
sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
globals().update(operator.attrgetter({attribute!a})(module).namespace())
"""
_UNPICKLE = """\
import pathlib, pickle
globals().update(pickle.loads(pathlib.Path(__file__).with_suffix(".pickle").read_bytes()))
"""


class ModuleAttribute(NamedTuple):
    """The test module that holds a subject, and its name there."""

    module: ModuleType
    attribute: str


class Way(NamedTuple):
    place: str
    function: str
    is_copy: bool = False
    """The function arrives with its state, and is not made afresh."""


def address(subject: Subject) -> Way | None:
    """How `onehead check` would name this very function, with this glue."""
    if subject.home is None or subject.brings_glue:
        return None
    path = Path(str(subject.home.__file__)).absolute()
    is_the_users = path.is_relative_to(Path.cwd()) and "site-packages" not in path.parts
    is_script = subject.home.__name__ == "__main__"
    place = relative(path) if is_the_users or is_script else subject.home.__name__
    return Way(place, subject.qualname)


def ways(
    subject: Subject, binding: ModuleAttribute | None, folder: Path
) -> Iterator[Way | Exception]:
    """The truest first. Each may write a glue file into `folder`, over the one before."""
    glue = folder / "onehead_glue.py"
    # Importing a script would run it again.
    is_importable = subject.home is not None and subject.home.__name__ != "__main__"
    if is_importable and (way := address(subject)):
        yield way
    if binding:
        module, attribute = binding
        names = {"name": module.__name__, "file": module.__file__, "attribute": attribute}
        glue.write_text(_IMPORT_AGAIN.format_map(names), "ascii")
        yield Way(str(glue), subject.path)
    glue.write_text(_UNPICKLE, "ascii")
    for whole in ([], _own_modules(subject)):
        try:
            glue.with_suffix(".pickle").write_bytes(_pickled(subject, whole))
        except Exception as error:
            yield error
        else:
            yield Way(str(glue), subject.path, is_copy=bool(whole) or not is_importable)


def _pickled(subject: Subject, whole: list[ModuleType]) -> bytes:
    """What comes from the modules in `whole` is copied. Others are imported by the child."""
    with ExitStack() as stack:
        for module in whole:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        _Pickler(buffer := io.BytesIO()).dump(subject.namespace())
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        """cloudpickle would drop the code's file name, and with it our way to its constants."""
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def _own_modules(subject: Subject) -> list[ModuleType]:
    """Those that may import only under pytest."""
    parts = (getattr(part, "func", part) for part in subject.namespace().values())
    names = {subject.asking_module, *(getattr(part, "__module__", "") for part in parts)}
    return [
        module
        for name, module in list(sys.modules.items())
        if (name in names or name.endswith("conftest"))
        and name.partition(".")[0] not in sys.stdlib_module_names
        and "site-packages" not in str(getattr(module, "__file__", ""))
    ]
