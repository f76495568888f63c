"""Conformance suite for the code that builds an LLM agent's context.

Public: `conformance`, `audit`, `Report`, `CouldNotCheck`, `__version__`, and the modules
`onehead.strategies` and `onehead.invariants`. Everything else may change without notice.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from onehead.core.version import VERSION

if TYPE_CHECKING:
    from onehead.core.errors import CouldNotCheck
    from onehead.pytest_api.api import conformance
    from onehead.reports.report import Report
    from onehead.wire.api import audit

__all__ = ["CouldNotCheck", "Report", "__version__", "audit", "conformance"]
__version__ = VERSION

# pytest imports this package in every run, so each name is loaded on first use.
_HOMES = {
    "CouldNotCheck": "onehead.core.errors",
    "Report": "onehead.reports.report",
    "audit": "onehead.wire.api",
    "conformance": "onehead.pytest_api.api",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in ("invariants", "strategies"):
            return import_module(f"onehead.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'onehead' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
