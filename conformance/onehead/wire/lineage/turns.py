"""Links a probe's requests, which are known to be one conversation, side calls aside."""

from collections import defaultdict
from dataclasses import replace

from onehead.wire.lineage.likeness import heads_alike
from onehead.wire.lineage.link import Link
from onehead.wire.request import Request, last_reply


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
    tools = any(request.tools for request in played)
    return {
        request
        for request in played
        if (request.summarised or (tools and not request.tools))
        and not any(part.kind == "result" for part in request.history[-1:])
    }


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
        step = link.request.turn is not None and not link.side
        if step and latest and _skips(link, parent, latest):
            stem = link.request.stem
            start, end = last_reply(stem)
            renewed[link] = Link(link.request, latest, "turn", start if end else len(stem))
        else:
            renewed[link] = replace(link, parent=parent, weak=link.weak and not step)
        if step:
            latest = renewed[link]
    return list(renewed.values())


def _skips(link: Link, parent: Link | None, latest: Link) -> bool:
    """Whether it has no parent in the conversation, or one from before the last turn."""
    if parent is None or parent.side:
        return True
    return parent.request.turn != latest.request.turn and link.request.turn != latest.request.turn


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
