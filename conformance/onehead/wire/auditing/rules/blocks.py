"""Under `--block`, finds the conversations that never had the text."""

from collections import Counter
from collections.abc import Iterator

from onehead.wire.auditing.lineage.link import Link
from onehead.wire.auditing.request import last_reply
from onehead.wire.auditing.rules.kinds import RequestViolation


def without_the_block(links: list[Link]) -> Iterator[tuple[Link, RequestViolation]]:
    """Another agent's calls need not hold it. They are told by having other tools."""
    holders = [link for link in links if link.request.blocks]
    tools = {link.request.tools for link in holders}
    roots = {link.root for link in holders}
    sizes = Counter(link.root for link in links if link.basis != "retry")
    excused = set(holders)
    for link in links:
        request = link.request
        hidden = request.head_hidden or request.history_hidden
        if link in excused or link.parent in excused or link.side or hidden:
            # It has the block, or it is no step, or losing the block is head-survives' to tell.
            excused.add(link)
            continue
        midway = bool(last_reply(link.root.request.stem)[1])
        same_agent = request.tools in tools and (request.tools or midway or sizes[link.root] > 1)
        if holders and not same_agent and link.root not in roots:
            continue
        if midway and holders and holders[0].request.number < request.number:
            yield link, RequestViolation("head-lost", new=request.parts[0])
        else:
            yield link, RequestViolation("block-missing", new=next(iter(request.parts), None))
