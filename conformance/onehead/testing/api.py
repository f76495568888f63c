"""`onehead.conformance`. A target's process may import this too, so the engine is loaded late."""

import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from types import ModuleType
from typing import TYPE_CHECKING, Any

from onehead.testing.scene import scenes

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from onehead.reports.report import Report
    from onehead.testing.suite import CallableSuite


@dataclass(eq=False, repr=False)
class Subject:
    """What `conformance` was asked to check."""

    function: Callable[..., Any]
    glue: Mapping[str, Any]
    flags: Mapping[str, Any]
    strategies: Mapping[str, Any]
    asking_module: str
    """The name of the module that called `conformance`."""
    made_at: tuple[str, int] | None = None
    """The file and line of that call."""

    @cached_property
    def suite(self) -> "CallableSuite":
        from onehead.testing.suite import CallableSuite

        return CallableSuite(self)

    @property
    def report(self) -> "Report":
        return self.suite.report

    @property
    def qualname(self) -> str:
        function = getattr(self.function, "func", self.function)
        return str(getattr(function, "__qualname__", type(function).__name__))

    @property
    def home(self) -> ModuleType | None:
        """The module that holds this very function under its own name."""
        module = sys.modules.get(getattr(self.function, "__module__", ""))
        found: object = reduce(lambda o, n: getattr(o, n, None), self.qualname.split("."), module)
        has_source = str(getattr(module, "__file__", "")).endswith(".py")
        return module if found is self.function and has_source else None

    @property
    def brings_glue(self) -> bool:
        """Whether it was given any glue that does not stand beside the function."""
        return any(
            given is not None and given is not getattr(self.home, key, None)
            for key, given in self.glue.items()
        )

    @property
    def path(self) -> str:
        """Where the function is in `namespace()`. A factory's method needs its class."""
        return ".".join(["target", *(self.qualname.split(".")[1:] if self.home else ())])

    def namespace(self) -> dict[str, Any]:
        """What a glue file would define. An argument wins over the function's own module."""
        home = self.home
        target = getattr(home, self.qualname.split(".")[0]) if home else self.function
        return {"target": target} | {
            key: getattr(home, key, None) if given is None else given
            for key, given in self.glue.items()
        }


def conformance(
    function: Callable[..., Any],
    *,
    profile: str | None = None,
    returns: str | None = None,
    no_block: bool = False,
    inline_block: bool = False,
    factory: bool = False,
    allow: Collection[str] = (),
    side_effects: bool = False,
    to_native: Callable[[Any], Any] | None = None,
    from_native: Callable[[Any], Any] | None = None,
    accepts: Callable[[Any, Any], object] | None = None,
    samples: Sequence[Sequence[Any]] | None = None,
    conversations: "SearchStrategy[Any] | None" = None,
    blocks: "SearchStrategy[Any] | None" = None,
    strict: bool | None = None,
    only: Collection[str] = (),
    ignore: Collection[str] = (),
    require: Collection[str] = (),
    baseline: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    examples: int | None = None,
    timeout: float | None = None,
    max_size: int | None = None,
    max_seconds: float | None = None,
) -> object:
    """Check a function, with the options of `onehead check`.

    While pytest collects a module, this adds one test for each requirement. Anywhere else it
    checks at once, and raises AssertionError unless the verdict is pass.
    """
    flags = dict(locals())  # Each argument that is not taken out below is a flag.
    __tracebackhide__ = True
    for key in ("allow", "only", "ignore", "require"):
        flags[key] = (flags[key],) if isinstance(flags[key], str) else tuple(flags[key])
    caller = sys._getframe(1)
    subject = Subject(
        function=flags.pop("function"),
        glue={key: flags.pop(key) for key in ("to_native", "from_native", "accepts", "samples")},
        strategies={key: flags.pop(key) for key in ("conversations", "blocks")},
        flags=flags,
        asking_module=caller.f_globals.get("__name__", ""),
        made_at=(os.path.realpath(caller.f_code.co_filename), caller.f_lineno),
    )
    if "ONEHEAD_SETUP" in os.environ:
        return subject  # A target's process is importing the module, only to find the function.
    scene = scenes[-1] if scenes else None
    if scene:
        scene.subjects.append(subject)
    if not (scene and scene.defers):
        from onehead.testing.items import check_now

        check_now(subject, scene, caller.f_code)
    return subject
