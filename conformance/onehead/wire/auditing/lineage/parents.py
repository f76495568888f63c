"""Finds the earlier request that each one carries on from.

Cut just before its last model reply, a request says what the one before it was. That claim is
looked up by digest. Grouping by head instead would hide the very faults that are looked for.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from onehead.dialects.responses import REMINDER
from onehead.wire.auditing.lineage.likeness import (
    leading_summary,
    lost_some_head,
    resembles,
    same_agent,
)
from onehead.wire.auditing.lineage.link import Basis, Link
from onehead.wire.auditing.parts import Parts, shared_start
from onehead.wire.auditing.request import Request, last_reply

CANDIDATES = 64
"""How many of the latest requests under one digest are tried, so that time stays linear."""


class Index:
    """The requests seen so far."""

    def __init__(self) -> None:
        self._filed: dict[int, list[Link]] = defaultdict(list)
        self._links: dict[Request, Link] = {}
        self._openings: dict[Link, None] = {}
        self._second_tries: dict[Link, Link] = {}

    def add(self, link: Link) -> None:
        request, stem = link.request, link.request.stem
        start, end = last_reply(stem)
        digest = hash(stem)
        keys: list[Hashable] = [("stem", digest), ("stem and setup", digest, request.setup)]
        if request.user or request.session:
            keys.append(("stem and owner", digest, _owner(request)))
        keys += [("last part", stem[-1:]), ("tools", request.tools)]
        if end:
            keys.append(("reply", _gist(stem[start:end])))
        else:
            self._openings[link] = None
        for key in keys:
            self._filed[hash(key)].append(link)
        self._links[request] = link
        if link.parent:
            self._openings.pop(link.parent, None)
            if _tries_again_with_more(link.parent.request, request):
                self._second_tries[link.parent] = link

    def link(self, request: Request) -> Link:
        stem = request.stem
        if request.history_hidden and not (request.follows or request.head_hidden):
            return self._resent(request, stem) or Link(request)
        if resumed := self._resumed(request, stem):
            return resumed
        if twin := self._twin(request, stem):
            return Link(request, twin, "retry", len(stem))
        if before := self._links.get(request.follows) if request.follows else None:
            return Link(request, before, "server", request.step_start)
        start, end = last_reply(stem)
        found = self._extended(request, stem, range(len(stem) - 1, end, -1)[:CANDIDATES])
        if end and not found:
            found = self._orphaning(request, stem, start, end) or self._claimed(request, start, end)
        return found or self._compacted(request, start if end else len(stem)) or Link(request)

    def _resent(self, request: Request, stem: Parts) -> Link | None:
        """It names a reply that was not logged, and repeats an earlier request as well."""
        start = last_reply(stem)[0]
        earlier = self._exact(request, stem[:start]) if start else None
        if earlier and same_agent(earlier.request, request):
            return _linked(request, earlier, "exact", start)
        return None

    def _claimed(self, request: Request, start: int, end: int) -> Link | None:
        claim = request.history[:start]
        exact = self._exact(request, claim)
        if not exact and claim and claim[-1].name == REMINDER:
            # The provider too may write one, at the start of its reply.
            exact = self._exact(request, claim[:-1])
            start -= bool(exact)
        if exact and (answered := self._answered_try(exact)) is not exact:
            return _linked(request, answered, "near", start)
        if exact and not self._is_bystander(exact, request, request.history[start:end]):
            return _linked(request, exact, "exact", start)
        near = self._near(request, claim) or self._opening(request, claim)
        if exact and not (near and near.request.setup == request.setup):
            return _linked(request, exact, "exact", start)
        if near := near or self._same_ending(request, claim):
            return _linked(request, near, "near", start)
        return self._after_a_gap(request, claim)

    def _answered_try(self, link: Link) -> Link:
        """No reply can be to a request that got none. It is to the try that came after."""
        for _ in range(CANDIDATES):
            if not link.request.unanswered or link not in self._second_tries:
                break
            link = self._second_tries[link]
        return link

    def _is_bystander(self, other: Link, request: Request, reply: Parts) -> bool:
        """A router or a guard is shown the same history, but the reply was not given to it."""
        if not request.tools or same_agent(other.request, request):
            return False
        unfit = other.continued or not other.request.tools
        return unfit and not self._under(request, "reply", _gist(reply))

    def _under(self, request: Request, *key: Hashable) -> list[Link]:
        """The latest requests under a key that may be in one conversation with this one."""
        latest = self._filed.get(hash(key), [])[: -CANDIDATES - 1 : -1]
        return [link for link in latest if _may_join(link, request)] if request.session else latest

    def _resumed(self, request: Request, stem: Parts) -> Link | None:
        """A request whose reply this one ends with: a paused turn, or a step of a text loop."""
        history = request.history
        found = [
            link
            for link in (
                self._under(request, "stem", hash(stem)) if len(stem) < len(history) else ()
            )
            if not link.continued
            and len(sent := link.request.history) < len(history)
            and history[: len(sent)] == sent
            and same_agent(link.request, request)
        ]
        if not found:
            return None
        best = max(found, key=lambda link: _fitness(link, request))
        return Link(request, best, "exact", len(stem), weak=not last_reply(best.request.history)[1])

    def _twin(self, request: Request, stem: Parts) -> Link | None:
        for twin in self._under(request, "stem and setup", hash(stem), request.setup)[:1]:
            old = twin.request
            if not twin.continued and old.follows is request.follows and old.user == request.user:
                return twin
        return None

    def _extended(self, request: Request, stem: Parts, cuts: range) -> Link | None:
        """An earlier request to which this one only adds, with no reply between."""
        for cut in cuts:
            for link in self._under(request, "stem", hash(stem[:cut])):
                opening = _is_opening(link.request)
                if opening and link.request.user != request.user:
                    continue
                if link.request.setup == request.setup or (
                    not opening and request.tools and link.request.tools == request.tools
                ):
                    return _linked(request, link, "exact", cut)
        return None

    def _orphaning(self, request: Request, stem: Parts, start: int, end: int) -> Link | None:
        """Two replies run together where the text that the second one answered is gone."""
        for cut in range(start + 1, min(end, start + CANDIDATES)):
            if stem[cut - 1].kind != "text":
                continue
            for link in self._under(request, "reply", _gist(stem[start:cut])):
                old = link.request
                answered = not (link.continued or old.unanswered) and old.setup == request.setup
                only_text = all(part.is_prompt for part in old.stem[cut:])
                if answered and only_text and old.stem[:cut] == stem[:cut]:
                    return Link(request, link, "near", cut)
        return None

    def _exact(self, request: Request, claim: Parts) -> Link | None:
        digest = hash(claim)
        found = self._under(request, "stem and setup", digest, request.setup)[:1]
        if request.user or request.session:
            found = self._under(request, "stem and owner", digest, _owner(request)) or found
        if claim and not found:
            found = self._under(request, "stem", digest)
        return max(found, key=lambda link: _fitness(link, request), default=None)

    def _near(self, request: Request, claim: Parts) -> Link | None:
        """An earlier request with the same last reply, and something in common after it."""
        start, end = last_reply(claim)
        found = [
            link
            for link in (self._under(request, "reply", _gist(claim[start:end])) if end else ())
            if _share_a_tail(_tail(link.request.stem), claim[end:])
            and (same_agent(link.request, request) or lost_some_head(link.request, request))
        ]
        return _closest(found, request, claim)

    def _opening(self, request: Request, claim: Parts) -> Link | None:
        """A first request whose text is the same but for a clock, a wrapper or a tail."""
        if not claim or last_reply(claim)[1]:
            return None
        found = [
            link
            for link, _ in zip(reversed(self._openings), range(CANDIDATES), strict=False)
            if _may_join(link, request)
            and _share_a_tail(link.request.stem, claim)
            and same_agent(link.request, request)
        ]
        return _closest(found, request, claim)

    def _same_ending(self, request: Request, claim: Parts) -> Link | None:
        """An earlier request that ends alike, though the reply before that is gone or changed."""
        replied = bool(last_reply(claim)[1])
        found = []
        for link in self._under(request, "last part", claim[-1:]) if claim else ():
            old = link.request
            tail = _tail(old.stem)
            if link.carried_on or claim[-len(tail) :] != tail:
                continue
            if replied and not (old.stem[0] is claim[0] and old.setup == request.setup):
                continue
            same_tools = old.tools and old.tools == request.tools
            if same_tools or old.setup == request.setup or lost_some_head(old, request):
                found.append(link)
        return _closest(found, request, claim)

    def _after_a_gap(self, request: Request, claim: Parts) -> Link | None:
        """An earlier request that this one extends by several steps, which were not logged."""
        for cut in _reply_starts(claim):
            for link in self._under(request, "stem", hash(claim[:cut])):
                opening = _is_opening(link.request)
                if link.request.setup == request.setup or (
                    not opening and same_agent(link.request, request)
                ):
                    return _linked(request, link, "exact", cut)
        return None

    def _compacted(self, request: Request, cut: int) -> Link | None:
        """A summary that kept nothing of the last request. Only the tools or head tie the two."""
        summary = leading_summary(request.stem)
        if summary is None:
            return None
        # A provider's own summary leaves no doubt, and may hold instructions that we cannot read.
        native = summary.kind == "summary"
        if not (native or request.tools or request.head):
            return None
        under_way = [
            link
            for link in self._under(request, "tools", request.tools)
            if not link.carried_on
            and (native or not _is_opening(link.request))
            and summary not in link.request.history
        ]
        kept = [link for link in under_way if link.request.head == request.head]
        # A conversation that ends in a side call is likelier: that call asked for the summary.
        kept = [link for link in kept if link.continued] or kept
        lost = [link for link in under_way if not native and lost_some_head(link.request, request)]
        # With several under way nothing says which it is, which is no matter if all had more head.
        if len(kept) > 1 or not (kept or lost):
            return None
        return Link(request, (kept or lost)[0], "near", max(cut, request.stem.index(summary) + 1))


def _linked(request: Request, parent: Link, basis: Basis, cut: int) -> Link:
    return Link(request, parent, basis, cut, weak=_is_opening(parent.request))


def _tries_again_with_more(old: Request, new: Request) -> bool:
    if not old.unanswered or new.summarised or old.setup != new.setup:
        return False
    sent, stem = old.stem, new.stem
    return stem[: len(sent)] == sent and all(part.is_prompt for part in stem[len(sent) :])


def _owner(request: Request) -> tuple[str, str]:
    return request.user, request.session


def _may_join(link: Link, request: Request) -> bool:
    return not request.session or link.request.session in ("", request.session)


def _gist(reply: Parts) -> tuple[int, ...]:
    return tuple([part.gist for part in reply if part.kind != "reasoning"])


def _tail(stem: Parts) -> Parts:
    return stem[last_reply(stem)[1] :]


def _is_opening(request: Request) -> bool:
    return not last_reply(request.stem)[1]


def _share_a_tail(old: Parts, new: Parts) -> bool:
    """A text that both have is not enough: it may be a reminder that every request gets."""
    known = [part for part in new[:CANDIDATES] if any(resembles(o, part) for o in old[:CANDIDATES])]
    if any(part.kind == "result" for part in known):
        return True
    return bool(known) and len(known) == len(new[:CANDIDATES])


def _fitness(link: Link, request: Request) -> tuple[bool, ...]:
    old = link.request
    return (
        old.user == request.user,
        not old.unanswered,
        old.tools == request.tools,
        old.head == request.head,
        not link.continued,
    )


def _closest(found: list[Link], request: Request, claim: Parts) -> Link | None:
    """The one with most of the past in common, and of equals the latest."""
    past, tail = set(claim[: last_reply(claim)[1]]), _tail(claim)

    def closeness(link: Link) -> tuple[int, ...]:
        stem = link.request.stem
        apart = len(past ^ set(stem[: last_reply(stem)[1]]))
        # Where replies are canned and every text is stamped again, only the opening tells.
        opens_alike = resembles(stem[0], claim[0])
        ends_alike = _tail(stem) == tail
        return *_fitness(link, request), -apart, opens_alike, shared_start(stem, claim), ends_alike

    answered = [link for link in found if not link.request.unanswered]
    if len(answered) == 1:
        return answered[0]
    return max(answered, key=closeness, default=None)


def _reply_starts(history: Parts) -> Iterator[int]:
    """Where each of the last few replies starts, the latest first."""
    for _ in range(CANDIDATES):
        start = last_reply(history)[0]
        if not start:
            return
        yield start
        history = history[:start]
