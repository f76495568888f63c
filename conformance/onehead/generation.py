"""Runs Hypothesis the same way everywhere, whatever profile the user's own tests have loaded."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory


def generation_settings(
    examples: int, phases: Sequence[Phase] = (Phase.generate,), steps: int = 50
) -> settings:
    """No deadline or health check, which would make a gate flaky, and no database."""
    return settings(
        settings.get_profile("default"),
        max_examples=examples,
        stateful_step_count=steps,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )


@contextmanager
def temporary_home() -> Iterator[None]:
    """Keep Hypothesis's caches out of the user's folder."""
    usual = storage_directory(intent_to_write=False)
    with tempfile.TemporaryDirectory(prefix="onehead-") as folder, _no_scan_for_constants():
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            # Newer versions of Hypothesis wrap the path.
            set_hypothesis_home_dir(getattr(usual, "path", usual))  # type: ignore[arg-type]


@contextmanager
def _no_scan_for_constants() -> Iterator[None]:
    """Hypothesis parses every local module for values to draw, and has no setting against it.

    With no cache that is slow, and it makes a seed's cases depend on what was imported.
    """
    internals = vars(sys.modules.get("hypothesis.internal.conjecture.providers", sys))
    if not {"_get_local_constants", "_local_constants"} <= internals.keys():
        yield
        return
    scan = internals["_get_local_constants"]
    internals["_get_local_constants"] = lambda: internals["_local_constants"]
    try:
        yield
    finally:
        internals["_get_local_constants"] = scan
