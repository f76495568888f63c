"""What a request costs: how much of it is reused, read again and new."""

from collections import defaultdict
from collections.abc import Iterable
from math import ceil

from onehead.core.text import common_prefix
from onehead.wire.auditing.exchange import Usage
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.parts import Parts, shared_start, size_of
from onehead.wire.auditing.request import Request
from onehead.wire.reports.bars import Split

CHARACTERS_A_TOKEN = 4
# Few models cache a shorter prefix, and OpenAI's caches grow in steps. Neither is waste.
_SHORTEST_CACHED, _CACHE_STEP = 1024, 128


def reported(request: Request) -> Usage | None:
    """A probe's fake provider makes its counts up, to steer the agent."""
    usage = request.usage
    return usage if usage and usage.input and request.turn is None else None


def characters(link: Link) -> Split:
    new = link.request
    if link.parent is None:
        return Split(0, 0, new.size)
    old = link.parent.request
    held = link.basis == "server"
    kept = held or new.history[: len(old.history)] == old.history
    if kept and old.cache == new.cache and old.setup == new.setup:
        reused = min(old.size, new.size)
        return Split(reused, 0, new.size - reused)
    before, after = (r.tools + (r.head if held else r.parts) for r in (old, new))
    same = shared_start(before, after) if old.cache == new.cache else 0
    reused = size_of(after[:same])
    if old.cache == new.cache and same < min(len(before), len(after)):
        reused += common_prefix(before[same].text, after[same].text)
    added = new.history[new.step_start if held else link.cut :]
    if not kept:
        moved = set(before[same:]) - set(new.history[: link.cut])
        added = tuple(part for part in added if part not in moved)
    reread = max(0, min(new.size - size_of(added), old.size) - reused)
    return Split(reused, reread, new.size - reused - reread)


def estimate(size: Split) -> Split:
    """In tokens, rounded up so that a change of one character is not free."""
    reused, reread, new = (ceil(part / CHARACTERS_A_TOKEN) for part in size)
    return Split(reused, reread, new)


def tokens(link: Link, size: Split) -> Split:
    usage = reported(link.request)
    if usage is None:
        return estimate(size)
    total = sum(size) or 1
    repeated = round(usage.input * (size.reused + size.reread) / total)
    if link.parent and (earlier := reported(link.parent.request)):
        # If all of the parent is repeated, its own count is exact.
        whole = size.reused == link.parent.request.size
        repeated = min(usage.input if whole else repeated, earlier.input)
    if usage.cached is None or (not usage.cached and repeated < _SHORTEST_CACHED):
        reread = min(repeated, round(usage.input * size.reread / total))
        return Split(repeated - reread, reread, usage.input - repeated)
    reused = min(usage.cached, usage.input)
    reread = max(0, repeated - reused)
    if not size.reread and reread < _CACHE_STEP:
        reused, reread = reused + reread, 0
    return Split(reused, reread, usage.input - reused - reread)


def never_cached(splits: Iterable[tuple[Link, Split]]) -> set[Link]:
    """Requests that repeat a long start, where the provider cached none with that head."""
    alike: dict[tuple[tuple[str, ...], tuple[Parts, Parts]], list[tuple[Link, int]]]
    alike = defaultdict(list)
    cached = set()
    for link, size in splits:
        request = link.request
        if (usage := reported(request)) and usage.cached is not None:
            key = request.cache, request.setup
            # Single calls have no parent, and still share their tools and head.
            stable = max(size.reused, size_of(request.tools + request.head))
            alike[key].append(
                (link, 0 if size.reread else usage.input * stable // (sum(size) or 1))
            )
            if usage.cached:
                cached.add(key)
    return {
        link
        for key, group in alike.items()
        if key not in cached
        for link, stable in group[1:]
        if stable >= _SHORTEST_CACHED
    }
