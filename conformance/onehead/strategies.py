"""Hypothesis strategies for your own `@given` tests. `onehead check` draws from the same ones."""

import json

from hypothesis.strategies import SearchStrategy

from onehead.checking.cases import strategies as _for_profile
from onehead.checking.profiles import profile_named
from onehead.core.model import Json

__all__ = ["blank_blocks", "blocks", "conversations"]


def conversations(profile: str = "exact") -> SearchStrategy[list[Json]]:
    """Lists of messages that are valid in the profile. Each is yours to change."""
    return _for_profile.histories(profile_named(profile)).map(_unshared)


def blocks(profile: str = "exact") -> SearchStrategy[str]:
    """Blocks that are not blank, and so must get a head."""
    return _for_profile.text_blocks(profile_named(profile))


def blank_blocks(profile: str = "exact") -> SearchStrategy[str | None]:
    """Null, empty and all-whitespace blocks, which must get none."""
    return _for_profile.blank_blocks(profile_named(profile))


def _unshared(messages: list[Json]) -> list[Json]:
    return [json.loads(json.dumps(message)) for message in messages]
