"""Reads a function's entry from a baseline of format 1 or 2. Nothing else knows those formats."""

from onehead.core.model import Json

_TAILS = ["appended", "appended-2", "appended-more"]
_REWRITTEN = [
    *("stripped", "whitespace-changed", "text-lost", "text-added", "text-changed", "clipped"),
    *("call-changed", "call-parted", "part-lost", "field-lost", "field-added", "field-changed"),
    *("role-changed", "reshaped", "merged", "empty-dropped", "empty-filled", "edit-varies"),
]
_DROPPED = ["oldest-dropped", "short-chat-cut", "dropped", "hoisted"]
_NEW_KINDS = {
    "appended": _TAILS,
    "changed": _REWRITTEN,
    "dropped": [*_DROPPED, "merged", "empty-dropped", "part-lost", "call-parted"],
    "inserted": ["inserted", "call-parted"],
    "reordered": ["reordered"],
    "raised": ["raised", "refused"],
    "missing": ["missing", "deferred", "misplaced"],
    "misplaced": ["missing", "deferred", "misplaced"],
    "folded": ["missing", "deferred", "misplaced"],
    "extra": ["extra", "extra-more"],
    "block-skipped": ["deferred", "lead-lost"],
    "leading-lost": ["lead-lost"],
    "leading-removed": ["lead-removed"],
    "head-added": ["head-added", "text-added"],
}
_HAD_NO_FINER_KINDS = ("no-mutation", "stable-head", "verbatim-block", "head-shape")
# Those releases listed a cause alone, and it excused these echoes.
_ECHOES = {
    "no-mutation": ["no-append", "history-intact", "blank-passthrough"],
    "stable-head": ["verbatim-block", "head-shape", "one-head/lead-lost"],
    "verbatim-block": ["head-shape/content", "stable-head/with-the-process"],
    "one-head/extra": ["head-shape"],
    "one-head/misplaced": [
        "history-intact/inserted",
        "history-intact/call-parted",
        "head-survives",
    ],
    "one-head/folded": ["history-intact", "head-survives"],
}


def migrated(row: Json) -> tuple[tuple[str, ...], str, int, tuple[Json, ...]]:
    """The fields of an `Entry`. While its example fails, it accepts what its old kind covered."""
    rule = row["id"]
    stored = [{"kind": row["kind"]}, *row.get("examples", ())]
    covers = ([rule] if rule in _HAD_NO_FINER_KINDS else []) + _ECHOES.get(rule, [])
    for old_kind in {example["kind"] for example in stored}:
        kinds = _NEW_KINDS.get(old_kind, [old_kind])
        covers += _ECHOES.get(f"{rule}/{old_kind}", [])
        covers += [f"{name}/{kind}" for name in (rule, "blank-passthrough") for kind in kinds]
    if row["witness"].get("during"):  # All that went wrong in overlapping calls was one finding.
        covers += ["one-head/missing", "blank-passthrough/head-added", "verbatim-block"]
    examples = tuple(example.get("case", row["witness"]) for example in stored)
    return tuple(covers), "any", 0, examples
