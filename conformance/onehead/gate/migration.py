"""Reads a function's entry from a baseline of an older format. Nothing else knows those formats.

Each function gives fields of an `Entry`.
"""

from collections.abc import Sequence

from onehead.core.model import Json

_TAILS = ["appended", "appended-2", "appended-more"]
_GONE = [
    *("dropped", "oldest-dropped", "short-chat-cut", "steps-dropped", "hoisted", "merged"),
    *("empty-dropped", "reasoning-dropped", "media-dropped", "part-lost", "call-parted"),
]
_REWORDED = [
    *("stripped", "whitespace-changed", "text-lost", "text-added", "text-changed", "clipped"),
    *("empty-filled", "part-replaced", "merged"),
]
_OF_FIELDS = [
    *("field-lost", "field-added", "field-changed", "reshaped", "role-changed", "call-changed"),
    *("error-unmarked", "reasoning-dropped"),
]
_OF_A_HISTORY = [
    *(_GONE + _REWORDED + _OF_FIELDS),
    *("inserted", "reordered", "changed", "edit-varies", "miswritten"),
]
_PARTED = ["valid-request/result-without-call", "valid-request/call-without-result"]
_ANY_CHANGE_OF_THE_HISTORY = [
    "history-intact",
    *(f"blank-passthrough/{kind}" for kind in _OF_A_HISTORY),
    *_PARTED,
]
_MISWRITTEN = ["valid-request/foreign-role", "valid-request/wrong-type"]
# The search that named a mutation guessed at allowances. These are the plain names for its guesses.
_MUTATIONS: dict[str, Sequence[str]] = {
    **{kind: [*_GONE, "text-lost"] for kind in _GONE},
    **dict.fromkeys(("clipped", "empty-filled", "text-changed"), (*_REWORDED, "field-added")),
    "text-added": ["field-added"],
    "merged": _GONE + _REWORDED,
    "inserted": ["text-added"],
    "field-lost": ["reasoning-dropped", "media-dropped"],
    "field-changed": ["error-unmarked", "field-lost", "role-changed"],
    "field-added": ["field-changed"],
    "call-changed": ["dropped", "inserted"],
}
# No process is in the future any more, so one that was loaded long ago shows these.
_OF_TIME: dict[str, Sequence[str]] = {
    "with-the-time": ["with-the-process", "dated"],
    "with-the-process": ["dated"],
    "dated": ["with-the-process"],
}


def from_format_3(row: Json) -> dict[str, Json]:
    rule, kind = row["id"], row["kind"]
    if rule in ("history-intact", "blank-passthrough") and kind in _OF_A_HISTORY:
        covers = _ANY_CHANGE_OF_THE_HISTORY + _MISWRITTEN * (kind == "miswritten")
        return {"covers": tuple(covers), "is_provisional": True}
    others = {"no-mutation": _MUTATIONS, "stable-head": _OF_TIME}.get(rule, {}).get(kind, [])
    return {"covers": tuple(f"{rule}/{one}" for one in (kind, *others))}


_NEW_KINDS = {
    "appended": _TAILS,
    "changed": [
        *_REWORDED,
        *_OF_FIELDS,
        "empty-dropped",
        "media-dropped",
        "part-lost",
        "call-parted",
        "changed",
        "edit-varies",
    ],
    "dropped": _GONE,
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


def from_formats_1_and_2(row: Json) -> dict[str, Json]:
    """While its example fails, it accepts what its old kind covered."""
    rule = row["id"]
    stored = [{"kind": row["kind"]}, *row.get("examples", ())]
    covers = ([rule] if rule in _HAD_NO_FINER_KINDS else []) + _ECHOES.get(rule, [])
    for old_kind in {example["kind"] for example in stored}:
        kinds = _NEW_KINDS.get(old_kind, [old_kind])
        covers += _ECHOES.get(f"{rule}/{old_kind}", [])
        covers += [f"{name}/{kind}" for name in (rule, "blank-passthrough") for kind in kinds]
    if any(name.endswith("/call-parted") or name == "history-intact" for name in covers):
        covers += _PARTED
    if row["witness"].get("during"):  # All that went wrong in overlapping calls was one finding.
        covers += ["one-head/missing", "blank-passthrough/head-added", "verbatim-block"]
    examples = tuple(example.get("case", row["witness"]) for example in stored)
    return {"covers": tuple(covers), "cases": "any", "examples": examples}
