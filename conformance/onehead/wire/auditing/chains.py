"""Restores the history that a server holds for requests that send only what is new."""

from typing import NamedTuple

from onehead.wire.auditing.parts import Parts, size_of
from onehead.wire.auditing.request import Request

# The client cannot change what the server holds, so the middle of a long chain has nothing to
# tell. Leaving it out keeps time and memory linear.
_FIRST_MESSAGES, _LAST_MESSAGES = 8, 16


class Ties(NamedTuple):
    """The names by which a request and its reply are known to the server."""

    previous: str
    conversation: str
    reply_id: str
    reply: tuple[Parts, ...]


class Server:
    """Is shown the requests in the order in which they were sent."""

    def __init__(self) -> None:
        self._replies: dict[str, tuple[Request, tuple[Parts, ...]]] = {}
        self._conversations: dict[str, tuple[Request, tuple[Parts, ...]]] = {}

    def restore(self, request: Request, ties: Ties) -> None:
        """Puts what the server holds between the request's instructions and its own messages."""
        if ties.previous:
            known = self._replies.get(ties.previous)
        else:
            known = self._conversations.get(ties.conversation)
        request.chained = bool(ties.previous)
        if known:
            _continue(request, *known)
        elif ties.previous or ties.conversation:
            request.history_hidden = True
        if request.rejected:
            return
        if ties.reply_id:
            self._replies[ties.reply_id] = request, ties.reply
        if ties.conversation:
            self._conversations[ties.conversation] = request, ties.reply


def _continue(request: Request, before: Request, reply: tuple[Parts, ...]) -> None:
    top, *own = request.messages
    sent = before.messages[1:]
    first = len(before.head) + _FIRST_MESSAGES
    last = max(first, len(sent) - _LAST_MESSAGES)
    held = sent[:first] + sent[last:] + reply
    request.messages = (top, *held, *own)
    request.held = len(held)
    request.step_length = sum(map(len, (*reply, *own)))
    request.left_out = before.left_out + sum(map(size_of, sent[first:last]))
    request.follows = before
    request.history_hidden |= before.history_hidden
