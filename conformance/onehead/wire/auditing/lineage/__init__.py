"""Sorts the requests of a log into conversations."""

from onehead.wire.auditing.lineage import turns
from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.lineage.parents import Index
from onehead.wire.auditing.lineage.side_calls import mark_side_calls
from onehead.wire.auditing.request import Request


def trace(requests: list[Request]) -> list[Link]:
    """One link for each request, in the same order."""
    return [link for session in turns.sessions(requests) for link in _trace(session)]


def _trace(session: list[Request]) -> list[Link]:
    index = Index()
    aside = turns.plainly_aside(session)
    links = []
    for request in session:
        link = Link(request, side=True) if request in aside else index.link(request)
        if not link.side:
            index.add(link)
        links.append(link)
    mark_side_calls(links)
    return turns.joined_up(links)
