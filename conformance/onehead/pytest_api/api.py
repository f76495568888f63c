"""`onehead.conformance`. A target's process may import this too, so the engine is loaded late."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from types import ModuleType
from typing import TYPE_CHECKING, Any

from onehead.core.errors import nearest
from onehead.core.options import flags
from onehead.pytest_api.active_node import active_nodes

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from onehead.pytest_api.suite import CallableSuite
    from onehead.reports.report import Report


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
        from onehead.pytest_api.suite import CallableSuite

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
    to_native: Callable[[Any], Any] | None = None,
    from_native: Callable[[Any], Any] | None = None,
    accepts: Callable[[Any, Any], object] | None = None,
    samples: Sequence[Sequence[Any]] | None = None,
    conversations: "SearchStrategy[Any] | None" = None,
    blocks: "SearchStrategy[Any] | None" = None,
    **options: Any,
) -> object:
    """Check a function. The `options` are the flags of `onehead check`, as in `profile="openai"`.

    While pytest collects a module, this adds one test for each requirement. Anywhere else it
    checks at once, and raises AssertionError unless the verdict is pass.
    """
    __tracebackhide__ = True
    known = {flag.key: flag for flag in flags("check") if flag.key != "python"}
    for key, value in options.items():
        if key not in known:
            raise TypeError(f"conformance() has no argument {key}. {nearest(key, known)}")
        if known[key].repeats:
            options[key] = (value,) if isinstance(value, str) else tuple(value)
    caller = sys._getframe(1)
    subject = Subject(
        function=function,
        glue={
            "to_native": to_native,
            "from_native": from_native,
            "accepts": accepts,
            "samples": samples,
            "allow_text": None,  # The argument is the flag, which adds to the module's list.
        },
        strategies={"conversations": conversations, "blocks": blocks},
        flags=options,
        asking_module=caller.f_globals.get("__name__", ""),
        made_at=(os.path.realpath(caller.f_code.co_filename), caller.f_lineno),
    )
    if "ONEHEAD_SETUP" in os.environ:
        return subject  # A target's process is importing the module, only to find the function.
    active = active_nodes[-1] if active_nodes else None
    if active:
        active.subjects.append(subject)
    if not (active and active.defers):
        from onehead.pytest_api.items import check_now

        check_now(subject, active, caller.f_code)
    return subject
