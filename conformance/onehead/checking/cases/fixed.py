"""The cases of every run, whatever the seed. A verdict should not depend on luck."""

from collections.abc import Iterable, Iterator

from onehead.checking.case import ORDINARY_BLOCK, PLAIN_BLOCK, Case
from onehead.checking.cases import blocks, conversations
from onehead.checking.profiles import Profile
from onehead.core import spec
from onehead.core.model import Json

EDITION = 3
"""Baselines name a case by its family and its index, so a released family never changes."""
_LATER_FAMILIES = {
    "calls of different tools": 2,
    "system messages in parts": 2,
    "results like attachments": 2,
    "one huge message": 3,
    "options beside markers": 3,
}
"""The edition that brought each family, if it was not the first."""
_BLANKS = (None, "", " ")


def edition_of(family: str) -> int:
    return _LATER_FAMILIES.get(family, 1)


def families(profile: Profile) -> dict[str, Iterable[Case]]:
    """In the order to run. In each, cases that are likely to fail together lie together."""
    plain = profile.plain_messages
    talk = conversations.chat(profile, 2_047)
    vectors = [
        Case(vector["messages"], vector["block"])
        for vector in spec.read(f"vectors/{profile.name}.json")["vectors"]
    ]

    def of_blocks(*some: str | None) -> list[Case]:
        return [Case(plain, block) for block in some]

    def of_lengths(*lengths: int) -> list[Case]:
        return _cases(talk[:length] for length in lengths)

    alone = list(conversations.alone(profile))
    outer = list(conversations.first_and_last(profile))
    inner = list(conversations.in_the_middle(profile))
    leading = list(conversations.leading(profile))
    worded = list(conversations.worded(profile))
    # Each kind of blank block meets a third of the odd texts.
    worded_for_null, worded_for_empty, worded_for_space = (worded[start::3] for start in range(3))
    loops = list(conversations.long_loops(profile))
    long_texts = list(conversations.long_texts(profile))
    long_results = list(conversations.long_results(profile))
    found = {
        "plain chats": of_lengths(*range(1, 22, 2), 31, 51, 101),
        "no messages": [Case([], block) for block in (ORDINARY_BLOCK, PLAIN_BLOCK)],
        "no messages, blank block": [Case([], block) for block in (*_BLANKS, "\n", "\u3000")],
        "vectors": [case for case in vectors if not profile.blankness(case.block)],
        "blank vectors": [case for case in vectors if profile.blankness(case.block)],
        "runs of whitespace": of_blocks(*blocks.BLANK_RUNS),
        "nearly blank blocks": of_blocks(*blocks.NEAR_BLANKS),
        "blocks of words": of_blocks(*blocks.WORDS, *blocks.HEADERS, *blocks.UNICODE),
        "blocks with syntax": of_blocks(*blocks.SYNTAX),
        "blocks with layout": of_blocks(*blocks.LAYOUT),
        "long blocks": of_blocks(*blocks.PROSE, *blocks.huge()),
        "similar blocks": of_blocks(*blocks.PAIRS),
        "changing blocks": of_blocks(
            *(block for other in (ORDINARY_BLOCK, *_BLANKS) for block in (other, PLAIN_BLOCK))
        ),
        "each kind of message": _cases([*alone, *conversations.thinned(profile)]),
        "each kind first and last": _cases(outer),
        "each kind in the middle": _cases(inner),
        "neighbours of one role": _cases(conversations.neighbours(profile)),
        "leading system messages": _cases(leading),
        "later system messages": _cases(conversations.later(profile)),
        "text beside calls": _cases(conversations.beside_calls(profile)),
        "odd texts": _cases([*worded, *conversations.in_prose(profile)]),
        "each category of character": _cases(
            conversations.everywhere(profile, [f"x{point}y"]) for point in blocks.CATEGORIES
        ),
        "null block": _cases(
            [*alone, *leading, *worded_for_null, talk[:201], long_texts[-1]], None
        ),
        "empty block": _cases([*outer, *leading[:3], *worded_for_empty, loops[2]], ""),
        "whitespace block": _cases(
            [*inner, *leading[:3], *worded_for_space, long_results[-1]], " "
        ),
        "chats that end in a reply": of_lengths(*range(2, 65, 2), 200, 256, 1_000),
        "long chats": of_lengths(*(n for n in range(23, 64, 2) if n not in (31, 51)), 2_047),
        "tool loops": _cases([*conversations.loops(profile), *loops]),
        "interrupted tool loops": _cases(conversations.interrupted_loops(profile)),
        "long chats behind a system message": _cases(conversations.led_and_long(profile)),
        "each kind repeated": _cases(conversations.repeated(profile)),
        "long tool results": _cases(long_results),
        "each kind of result, long": _cases(conversations.long_forms_of_result(profile)),
        "long texts": _cases(long_texts),
        "large histories": _cases(conversations.large(profile)),
        "calls of different tools": _cases(conversations.different_tools(profile)),
        "system messages in parts": _cases(conversations.systems_in_parts(profile)),
        "results like attachments": _cases(conversations.like_attachments(profile)),
        "one huge message": _cases(conversations.with_a_huge_message(profile)),
        "options beside markers": _cases(conversations.with_options(profile)),
        "one call repeated": of_blocks(ORDINARY_BLOCK) * 110,
    }
    return {name: cases for name, cases in found.items() if cases}


def _cases(histories: Iterable[list[Json]], block: str | None = ORDINARY_BLOCK) -> list[Case]:
    """A history is empty if the profile takes none of its turns."""
    return [Case(messages, block) for messages in histories if messages]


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
