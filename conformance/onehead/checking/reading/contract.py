"""What a function is held to, and the few things that it is free to choose."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache

from onehead.checking.profiles import PROFILES, Profile, common, profile_named
from onehead.checking.profiles.base import is_pair
from onehead.checking.values import role_of, squeezed
from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json
from onehead.core.options import Options

_DROP_PARTS = ("drop-reasoning", "drop-media", "drop-fields")


@dataclass
class Observed:
    """Learnt from the first calls, and shared by every process of the target."""

    plain_head: str | None = None
    """The text in front of a plain chat, for the ordinary block. Empty if nothing is there."""
    front_size: int = 1
    """How many messages that is, if there are several."""
    head_role: str | None = None
    own_block: str | None = None
    """The instructions of a function that takes no block."""
    kept_leads: set[str] = field(default_factory=set)
    """The roles of leading system messages that it does not replace."""
    stand_ins: set[str] = field(default_factory=set)
    """Texts that it has put in the place of a result, or of nothing."""


@dataclass(frozen=True)
class Contract:
    profile: Profile
    takes_block: bool = True
    inline: bool = False
    """The block is given as the first of the messages."""
    returns: str | None = None
    allowances: tuple[str, ...] = ()
    """As they were named."""
    allowed: frozenset[str] = frozenset()
    """With those that they bring along."""
    own_texts: set[str] = field(default_factory=set)
    """Those of `--allow-text`, and the glue's once it has loaded."""
    declined: tuple[str, ...] = ()
    observed: Observed = field(default_factory=Observed)

    @classmethod
    def of(cls, options: Options) -> "Contract":
        profile = profile_named(options.profile or "exact")
        returns, inline = options.returns, options.inline_block
        if inline and profile.name in ("exact", "gemini"):
            raise CouldNotCheck(
                f"--inline-block gives the block as a system message, and the profile "
                f"{profile.name} has none. Name the format that the function takes with --profile."
            )
        names = tuple(dict.fromkeys(options.allow))
        allowed = brought_along(names, returns)
        if not all(map(squeezed, options.allow_text)):
            raise CouldNotCheck(
                "--allow-text needs a text. For an empty one, see --allow drop-empty."
            )
        texts, declined = set(options.allow_text), tuple(dict.fromkeys(options.decline))
        return cls(profile, not options.no_block, inline, returns, names, allowed, texts, declined)

    @property
    def own_pattern(self) -> re.Pattern[str] | None:
        return _pattern_of(frozenset(self.own_texts)) if self.own_texts else None

    @property
    def results(self) -> str:
        """The forms that a result may take, in words."""
        if self.returns is None:
            return self.profile.results
        return f"a request, a list of messages or a pair in the format {self.returns}"

    def read(self, result: Json) -> list[Json] | None:
        """A result as one list, with a top-level field first. None if it has no such form."""
        if self.returns is None:
            return self.profile.read(result)
        if isinstance(result, list) and len(result) == 2 and _comes_first(*result):
            result = result[::-1]
        if isinstance(result, list) and not is_pair(result):
            return result
        if self.returns in ("openai", "converse"):
            return common.read_request(result, "system", "messages")
        return PROFILES[self.returns].read(result)

    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        if self.returns == "converse":
            return common.top_level_faults(head, "system", {"text?": str})
        return PROFILES.get(self.returns or "", self.profile).shape_faults(head, block)


@cache
def _pattern_of(texts: frozenset[str]) -> re.Pattern[str]:
    longest_first = sorted(map(str.strip, texts), key=lambda text: (-len(text), text))
    return re.compile("|".join(re.sub("[0-9]+", "[0-9]+", re.escape(t)) for t in longest_first))


def brought_along(names: Collection[str], returns: str | None) -> frozenset[str]:
    """A converter is free to divide texts into messages and parts as it likes."""
    free = ["merge", "drop-fields"] * bool(returns)
    return frozenset([*names, *free, *_DROP_PARTS * ("drop-parts" in names)])


def _comes_first(history: Json, system: Json) -> bool:
    """Whether a pair is `(messages, system)`, as some converters have it."""
    if not isinstance(history, list):
        return False
    if not isinstance(system, list):
        return True
    if not history:
        return not any(map(role_of, system))
    return any(role_of(message) in ("user", "assistant", "model") for message in history)
