"""The cases of every run, whatever the seed. A verdict should not depend on luck."""

from collections.abc import Iterator

from onehead.checking.case import PLAIN_BLOCK, Case
from onehead.checking.cases import blocks, conversations
from onehead.checking.profiles import Profile
from onehead.core import spec
from onehead.core.model import Json

_ONE_OF_EACH_CLASS = (blocks.ORDINARY, None, "", " ")


def vectors(profile: Profile) -> Iterator[Case]:
    for vector in spec.read(f"vectors/{profile.name}.json")["vectors"]:
        yield Case(vector["messages"], vector["block"])


def triggers(profile: Profile) -> Iterator[Case]:
    plain = profile.plain_messages
    yield from (Case(plain, block) for block in (*blocks.BLANKS, *blocks.TEXTS, *blocks.huge()))
    for messages in (*conversations.small(profile), *conversations.large(profile)):
        yield from (Case(messages, block) for block in _ONE_OF_EACH_CLASS)
    yield from (Case(messages, blocks.ORDINARY) for messages in conversations.counted(profile))
    yield from (Case([], block) for block in ("\n", "\u3000", PLAIN_BLOCK))
    again = Case(plain, PLAIN_BLOCK)
    yield from [again] * 110
    for between in (blocks.ORDINARY, None, "", " "):
        yield from (Case(plain, between), again)


def fed_back(profile: Profile, heads: list[Json], block: str) -> Iterator[Case]:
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
                yield from (Case(messages, each) for each in (block, None, "", " "))
