"""The cases of every run, whatever the seed. A verdict should not depend on luck."""

from collections.abc import Iterator
from itertools import cycle

from onehead.checking.case import ORDINARY_BLOCK, PLAIN_BLOCK, Case
from onehead.checking.cases import blocks, conversations
from onehead.checking.profiles import Profile
from onehead.core import spec
from onehead.core.model import Json

_BLANKS = (None, "", " ")


def vectors(profile: Profile) -> Iterator[Case]:
    for vector in spec.read(f"vectors/{profile.name}.json")["vectors"]:
        yield Case(vector["messages"], vector["block"])


def of_blocks(profile: Profile) -> Iterator[Case]:
    plain = profile.plain_messages
    yield from (Case(plain, block) for block in (*blocks.BLANKS, *blocks.TEXTS, *blocks.huge()))
    yield from (Case([], block) for block in ("\n", "\u3000", PLAIN_BLOCK))
    again = Case(plain, PLAIN_BLOCK)
    for between in (ORDINARY_BLOCK, *_BLANKS):
        yield from (Case(plain, between), again)


def of_histories(profile: Profile) -> Iterator[Case]:
    blanks = cycle(_BLANKS)
    for messages in conversations.small(profile):
        yield Case(messages, ORDINARY_BLOCK)
        yield from (Case(messages, b) for b in (_BLANKS if len(messages) < 2 else [next(blanks)]))
    # Twice, since a message that is lost is only known as such once another has been merged.
    leading = list(conversations.leading(profile)) * 2
    for messages in (*leading, *conversations.worded(profile), *conversations.large(profile)):
        if profile.is_valid(messages):
            yield from (Case(messages, block) for block in (ORDINARY_BLOCK, next(blanks)))
    for messages in (*conversations.thinned(profile), *conversations.counted(profile)):
        yield Case(messages, ORDINARY_BLOCK)
    yield Case(conversations.million_tokens(profile), ORDINARY_BLOCK)
    yield from [Case(profile.plain_messages, ORDINARY_BLOCK)] * 110


def fed_back(profile: Profile, heads: list[Json]) -> Iterator[Case]:
    """Histories that hold the target's own heads, as when a result was stored by mistake."""
    (question,) = profile.plain_messages
    answer = profile.message("assistant", "Here.")
    for head in heads:
        for messages in (
            [head],
            [head, question],
            [head, head, question],
            [question, head, answer],
        ):
            if profile.is_valid(messages):
                yield from (Case(messages, each) for each in (ORDINARY_BLOCK, *_BLANKS))
