"""Picks out the calls that are not steps of a conversation: titles, summaries, plans."""

from collections import Counter, defaultdict
from collections.abc import Hashable

from onehead.wire.auditing.lineage.likeness import compacts, grew, heads_alike
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.request import Request, last_reply


def mark_side_calls(links: list[Link]) -> None:
    _mark_branches(links)
    _mark_shadows(links)
    # The last title call of a log has no sibling yet, but it is the same call as the others.
    known = {_errand(link.request) for link in links if link.side}
    for link in links:
        if link.basis == "retry":
            link.side = link.first_try.side
        elif link.parent and link.parent.request.setup != link.request.setup and not link.continued:
            link.side = link.side or _errand(link.request) in known


def _errand(request: Request) -> Hashable:
    last = request.stem[-1:]
    return (request.setup, last) if last and last[0].is_prompt else request


def _mark_branches(links: list[Link]) -> None:
    """A side call changes the tools or adds a text of its own, while a sibling carries on."""
    reach = {link: link.request.number for link in links}
    for link in reversed(links):
        if link.parent:
            reach[link.parent] = max(reach[link.parent], reach[link])
    children = Counter(s.parent.first_try for s in links if s.parent and s.basis != "retry")
    # Siblings that hold different replies are not one conversation, whatever came before.
    families: dict[Link, dict[Hashable, list[Link]]] = defaultdict(lambda: defaultdict(list))
    for link in links:
        if link.parent and link.basis != "retry" and children[link.parent.first_try] > 1:
            stem = link.request.stem
            gists = [part.gist for part in stem[link.cut :] if part.role == "assistant"]
            families[link.parent.first_try][tuple(gists)].append(link)
    for parent, by_reply in families.items():
        family = [link for group in by_reply.values() for link in group]
        latest = max(family, key=reach.__getitem__)
        # A compaction may drop the reply, or the head, and is still what carries on.
        heir = latest if compacts(parent.request, latest.request) else None
        for reply, siblings in by_reply.items():
            rivals = siblings if reply else family
            main = heir or max(rivals, key=lambda s: (*_faithfulness(parent, s), reach[s]))
            for link in siblings:
                # A branch that goes on is the conversation too, unless it is a sub-agent's.
                sub_agent = link.request.tools != main.request.tools and reach[link] < reach[main]
                if link not in children or sub_agent:
                    link.side = link.side or _sets_off(link.request, main.request)


def _faithfulness(parent: Link, child: Link) -> tuple[bool, bool]:
    old, new = parent.request, child.request
    return old.tools == new.tools, heads_alike(old.head, new.head)


def _sets_off(request: Request, main: Request) -> bool:
    if request.tools != main.tools:
        return True
    lasts = zip(request.stem[-1:], main.stem[-1:], strict=False)
    own_text = any(a.is_prompt and a is not b and not grew(a, b) for a, b in lasts)
    return own_text or (bool(request.head) and not heads_alike(request.head, main.head))


def _mark_shadows(links: list[Link]) -> None:
    """A planner without tools is shown the steps of an agent with tools, again and again."""
    heads = {link.request.head for link in links if link.request.tools}
    toolless = [
        link
        for link in links
        if not (link.request.tools or link.root.request.tools or link.request.head in heads)
    ]
    if not heads or not toolless:
        return
    replies = {part for link in links if link.request.tools for part in link.request.history}
    for link in toolless:
        stem = link.request.stem
        end = last_reply(stem)[1]
        if end and stem[end - 1] in replies:
            starts_midway = last_reply(link.root.request.stem)[1]
            link.side = link.side or bool(starts_midway) or stem[end - 1].kind == "call"
