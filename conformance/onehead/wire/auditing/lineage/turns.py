"""Links a probe's requests, which are known to be one conversation, side calls aside."""

from collections import defaultdict
from dataclasses import replace

from onehead.wire.auditing.lineage.likeness import grew, heads_alike
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.request import Request, last_reply


def sessions(requests: list[Request]) -> list[list[Request]]:
    """A recording may hold several conversations, each of which counts its turns from 1."""
    found: list[list[Request]] = [[]]
    latest = 0
    for request in requests:
        if request.turn is not None:
            if request.turn < latest:
                found.append([])
            latest = request.turn
        found[-1].append(request)
    return found


def plainly_aside(session: list[Request]) -> set[Request]:
    """What needs no hindsight: the fake model's own view, or no tools where others have them."""
    played = [request for request in session if request.turn is not None]
    heads = {request.head for request in played if request.tools}

    def is_aside(request: Request) -> bool:
        if any(part.kind == "result" for part in request.history[-1:]):
            return False
        carries_on = request.head in heads and last_reply(request.stem)[1]
        return request.summarised or bool(heads and not request.tools and not carries_on)

    return set(filter(is_aside, played))


def joined_up(links: list[Link]) -> list[Link]:
    """The same links, with every step of the conversation tied to the one before it."""
    played = [link for link in links if link.request.turn is not None]
    if not played:
        return links
    _mark_other_agents(played)
    renewed: dict[Link, Link] = {}
    latest: Link | None = None
    for link in links:
        parent = renewed[link.parent] if link.parent else None
        grown = latest is not None and _grown(latest.request, link.request)
        step = link.request.turn is not None and (grown or not link.side)
        if step and latest and (grown or _skips(link, parent, latest)):
            renewed[link] = Link(link.request, latest, "turn", _cut(latest.request, link.request))
        else:
            renewed[link] = replace(link, parent=parent, weak=link.weak and not step)
        if step:
            latest = renewed[link]
    return list(renewed.values())


def _cut(old: Request, new: Request) -> int:
    """Where the reply to `old` starts, or the end if `new` holds none."""
    stem = new.stem
    start, end = last_reply(stem)
    return len(stem) if set(stem[start:end]) <= set(old.history) else start


def _grown(old: Request, new: Request) -> bool:
    """Whether the last text was added to, and nothing else happened."""
    before, after = old.stem, new.stem
    same = old.setup == new.setup and not new.summarised and before[:-1] == after[:-1]
    return same and bool(before and after) and grew(before[-1], after[-1])


def _skips(link: Link, parent: Link | None, latest: Link) -> bool:
    """Whether it has no parent in the conversation, or a new turn passes over some steps."""
    if parent is None or parent.side:
        return True
    if link.request.turn == latest.request.turn:
        return False
    return parent.request.turn != latest.request.turn or _goes_on_with_steps(parent, latest)


def _goes_on_with_steps(earlier: Link, later: Link) -> bool:
    sent, stem = earlier.request.stem, later.request.stem
    same_agent = earlier.request.tools == later.request.tools and stem[: len(sent)] == sent
    return same_agent and any(part.kind == "result" for part in stem[len(sent) :])


def _mark_other_agents(played: list[Link]) -> None:
    """A conversation that lives within one turn of a weightier one is a side call of it."""
    trees: dict[Link, list[Link]] = defaultdict(list)
    for link in played:
        if not link.side:
            trees[link.root].append(link)
    for tree in trees.values():
        turn = tree[0].request.turn or 0
        if tree[-1].request.turn != turn:
            continue
        for other in trees.values():
            covers = (other[0].request.turn or 0) <= turn <= (other[-1].request.turn or 0)
            if covers and _weight(other) > _weight(tree) and _apart(tree[0], other[-1]):
                for link in tree:
                    link.side = True


def _weight(tree: list[Link]) -> tuple[int, int, int]:
    """Of two lone requests, the side call is the one that wraps the turn in words of its own."""
    turns = {link.request.turn for link in tree}
    return len(turns), len(tree), -sum(part.size for part in tree[0].request.stem[-1:])


def _apart(one: Link, other: Link) -> bool:
    first, second = one.request, other.request
    if first.tools != second.tools:
        return True
    return not first.tools and not heads_alike(first.head, second.head)
