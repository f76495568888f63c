"""What `--allow` permits. Each name is a weaker promise: other kinds of change still fail."""

from collections.abc import Iterable

ALLOWANCES = {
    "trim": {"oldest-dropped"},
    "merge": {"merged", "reshaped"},
    "clip": {"clipped"},
    "strip": {"stripped"},
    "drop-empty": {"empty-dropped", "empty-filled"},
    "drop-parts": {"part-lost", "field-lost"},
    "hoist": {"hoisted"},
    "defer": {"deferred"},
}


def kinds_allowed_by(names: Iterable[str]) -> frozenset[str]:
    return frozenset(kind for name in names for kind in ALLOWANCES[name])


def allowance_for(kind: str) -> str | None:
    return next((name for name, kinds in ALLOWANCES.items() if kind in kinds), None)
