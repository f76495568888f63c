"""A function to be checked from pytest, and the one run that all its tests share."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property, reduce
from os import PathLike
from pathlib import Path
from typing import Any

from hypothesis.strategies import SearchStrategy

from onehead.checking.engine import examine_target, open_target
from onehead.checking.search import Search
from onehead.checking.targets.base import Target
from onehead.checking.targets.in_process import InProcessTarget
from onehead.checking.targets.launch import python_launch
from onehead.checking.targets.process import ProcessTarget
from onehead.checking.targets.runners.python_calls import Glue
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Examination, Progress
from onehead.gate import config
from onehead.gate.baseline import Entry
from onehead.gate.config import Config, Options, Setup
from onehead.gate.runs import Run
from onehead.reports.report import Report


class Suite:
    """A target that the command line could name."""

    def __init__(self, choose: Callable[[Config], Setup]) -> None:
        self._choose = choose
        self.again = ""
        """The command that repeats the run, up to the seed that ends it."""
        self.search = Search()
        """What the options leave open. Under pytest it follows Hypothesis's settings."""
        self.updating = False
        self.address_in_tests = ""
        """The file and variable that hold it, as `tests/test_context.py:test_context`."""

    @cached_property
    def _config(self) -> Config:
        return config.load()

    @cached_property
    def setup(self) -> Setup:
        return self._choose(self._config)

    @cached_property
    def report(self) -> Report:
        run = Run(self._config, updating=self.updating)
        (report,) = run.reports([self.setup], self._examine)
        run.save()
        return report

    @contextmanager
    def target(self) -> Iterator[Target]:
        with closing(open_target(self.setup)) as target:
            yield target

    def _examine(self, setup: Setup, known: Sequence[Entry], progress: Progress) -> Examination:
        given = {key: setup.options[key] for key in ("seed", "examples") if key in setup.options}
        search = replace(self.search, name=setup.name, **given)
        with self.target() as target:
            examination = examine_target(target, setup.options, known, progress, search)
        examination.again = f"{self.again} {search.seed}" if self.again else ""
        return examination


class CallableSuite(Suite):
    """Any callable. It runs in child processes if they can import it, and otherwise in this one."""

    def __init__(
        self,
        function: Callable[..., Any],
        glue: Glue,
        flags: Options,
    ) -> None:
        self._function = function
        self._address = _address(function, glue)
        self._glue = glue
        self._flags = flags
        super().__init__(self._unnamed)

    def _unnamed(self, configuration: Config) -> Setup:
        name = ":".join(self._address) if self._address else self.address_in_tests
        return configuration.unnamed("check", name, self._flags)

    @contextmanager
    def target(self) -> Iterator[Target]:
        target = self._in_a_child() or InProcessTarget(
            self._function, self._glue, self.setup.options
        )
        with closing(target):
            yield target

    def _in_a_child(self) -> Target | None:
        if self._address is None:
            return None
        launch = python_launch(sys.executable, *self._address, self.setup.folder, sys.path)
        target = ProcessTarget(launch, self.setup.options)
        try:
            target.start().load()
        except BaseException as error:
            target.close()
            if not isinstance(error, CouldNotCheck):
                raise
            return None  # Its module may import only under pytest.
        return target


def conformance(
    function: Callable[..., Any],
    *,
    profile: str = "exact",
    no_block: bool = False,
    factory: bool = False,
    to_native: Callable[[Any], Any] | None = None,
    from_native: Callable[[Any], Any] | None = None,
    accepts: Callable[[Any, Any], object] | None = None,
    conversations: SearchStrategy[Any] | None = None,
    blocks: SearchStrategy[Any] | None = None,
    strict: bool | None = None,
    only: Collection[str] = (),
    ignore: Collection[str] = (),
    require: Collection[str] = (),
    baseline: str | PathLike[str] | None = None,
    seed: int | None = None,
    examples: int | None = None,
    timeout: float | None = None,
) -> object:
    """One test for each requirement, once assigned to a name in a test module.

    The options are those of `onehead check`. `conversations` and `blocks` join its strategies.
    """
    ids = {"only": only, "ignore": ignore, "require": require}
    flags = {
        **{key: (names,) if isinstance(names, str) else tuple(names) for key, names in ids.items()},
        "profile": profile,
        "no_block": no_block,
        "factory": factory,
        "strict": strict,
        "baseline": baseline,
        "seed": seed,
        "examples": examples,
        "timeout": timeout,
    }
    suite = CallableSuite(function, Glue(to_native, from_native, accepts), flags)
    suite.search = Search(conversations=conversations, blocks=blocks)
    return suite


def _address(function: Callable[..., Any], glue: Glue) -> tuple[str, str] | None:
    """The file and name under which a child would find this very function, with this glue."""
    module = sys.modules.get(getattr(function, "__module__", ""))
    name = getattr(function, "__qualname__", "")
    file = getattr(module, "__file__", None) or ""
    found: object = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), module)
    if module is None or found is not function or not file.endswith(".py"):
        return None
    own_glue = (getattr(module, key, None) for key in Glue._fields)
    if any(given and given is not own for given, own in zip(glue, own_glue, strict=True)):
        return None
    path = Path(file)
    is_the_users = path.is_relative_to(Path.cwd()) and "site-packages" not in path.parts
    return (path.relative_to(Path.cwd()).as_posix() if is_the_users else module.__name__), name
