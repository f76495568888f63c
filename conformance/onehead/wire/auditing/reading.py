"""Turns exchanges into requests, in the form that all dialects share."""

from collections.abc import Callable, Iterable
from itertools import chain

from onehead.core.jsonio import Unreadable, as_written, encode, listed
from onehead.core.model import Json
from onehead.dialects import recognise
from onehead.dialects.base import Dialect, Envelope, markers_in, own_markers, tool_pieces
from onehead.dialects.pieces import Piece
from onehead.wire.auditing.chains import Server, Ties
from onehead.wire.auditing.exchange import Exchange
from onehead.wire.auditing.logs.repeats import Message, Reading, Tools
from onehead.wire.auditing.marks import holds_an_answer, holds_summary
from onehead.wire.auditing.ordering import in_order
from onehead.wire.auditing.parts import Part, Parts, Pool, size_of
from onehead.wire.auditing.request import Request, without_prefill
from onehead.wire.auditing.usage import usage_in

_Pieces = Callable[[Json], Iterable[Piece]]
_MEMO_ENTRIES = 100_000
_UNSEEN_REPLY = Piece("assistant", "reference", "")


class Reader:
    """Reads the exchanges of one log. Its requests are whole only after `finish`."""

    def __init__(self, pool: Pool) -> None:
        self.requests: list[Request] = []
        self.passed_over = 0
        self._pool = pool
        self._memo: dict[int, Reading] = {}
        self._ties: dict[Request, Ties] = {}
        self._probed = False
        self._user_heads: set[Part] = set()

    def add(self, exchange: Exchange, file: str) -> None:
        found = recognise(exchange.path, exchange.body)
        if found is None:
            self.passed_over += 1
            return
        dialect, cache = found
        rejected = exchange.status is not None and exchange.status >= 400
        given = exchange.body.get(dialect.fields[1])
        if dialect.fields[1] == "messages" and not isinstance(given, list) and not rejected:
            raise Unreadable("is a model request whose messages are not a list")
        envelope = dialect.envelope(exchange.body)
        [top], on_top = self._read(dialect, [envelope.instructions])
        own, on_messages = self._read(dialect, listed(given))
        tools, on_tools = self._tools(dialect, envelope.tools)
        answer = "" if exchange.turn is None else as_written(exchange.response)
        request = Request(
            number=len(self.requests) + 1,
            file=file,
            line=exchange.line,
            turn=exchange.turn,
            rejected=rejected,
            summarised=bool(answer) and holds_summary(answer),
            cache=cache,
            fields=dialect.fields,
            tools=tools,
            messages=(top, *own),
            time=exchange.time,
            usage=exchange.usage or usage_in(exchange.response),
            lost=exchange.lost,
            session=exchange.session,
            user=envelope.user,
            markers=own_markers(exchange.body) + on_tools + on_top + on_messages,
            most_markers=envelope.most_markers,
            history_hidden=envelope.head_hidden or "history" in exchange.lost,
            head_hidden=envelope.head_hidden,
        )
        if not (envelope.previous or envelope.conversation):
            self._lay_out(request)
        if answer and exchange.response is not None:
            # A log that no probe made may number its turns too, and its answers have no marks.
            answered = holds_an_answer(answer)
            self._probed |= answered
            request.answered_with_nothing = self._probed and not answered
        self.requests.append(request)
        if ties := self._ties_of(dialect, envelope, None if rejected else exchange.response):
            self._ties[request] = ties

    def finish(self) -> list[Request]:
        """The requests in the order of sending, with what the server held for each."""
        server = Server()
        self.requests = in_order(self.requests, self._ties)
        for number, request in enumerate(self.requests, 1):
            request.number = number
            if ties := self._ties.pop(request, None):
                server.restore(request, ties)
                if ties.previous or ties.conversation:
                    self._lay_out(request)
        return self.requests

    def _lay_out(self, request: Request) -> None:
        parts = tuple(chain.from_iterable(request.messages))
        cut = self._head_length(parts)
        request.size = size_of(request.tools) + size_of(parts) + request.left_out
        request.head, request.history = parts[:cut], parts[cut:]
        # Tools that an item declares are the request's own, unless they come later as an append.
        if declared := [part for part in request.head if part.kind == "tool"]:
            request.tools += tuple(declared)
            request.head = tuple(part for part in request.head if part.kind != "tool")
        request.stem = without_prefill(request.history)

    def _read(self, dialect: Dialect, messages: list[Json]) -> tuple[list[Parts], int]:
        """The parts of each message, and how many cache markers they have in all."""
        read, markers = [], 0
        for message in messages:
            if type(message) is not Message:
                reading = self._known(dialect, "message", message, dialect.pieces)
            elif (reading := message.reading)[0] is not dialect:
                reading = message.reading = self._reading(dialect, message, dialect.pieces)
            read.append(reading[1])
            markers += reading[2]
        return read, markers

    def _tools(self, dialect: Dialect, tools: Json) -> tuple[Parts, int]:
        if type(tools) is Tools and tools.reading[0] is dialect:
            return tools.reading[1:]
        reading = self._known(dialect, "tools", tools, lambda raw: tool_pieces(dialect.tools(raw)))
        if type(tools) is Tools:
            tools.reading = reading
        return reading[1:]

    def _known(self, dialect: Dialect, sort: str, value: Json, pieces: _Pieces) -> Reading:
        """Each request repeats the one before, so nearly every value has been read already."""
        key = hash((dialect.name, sort, encode(value)))
        if (reading := self._memo.get(key)) is None:
            if len(self._memo) > _MEMO_ENTRIES:
                self._memo.clear()
            reading = self._memo[key] = self._reading(dialect, value, pieces)
        return reading

    def _reading(self, dialect: Dialect, value: Json, pieces: _Pieces) -> Reading:
        parts = () if value is None else (*map(self._pool.part, pieces(value)),)
        return dialect, parts, markers_in(value)

    def _head_length(self, parts: Parts) -> int:
        for index, part in enumerate(parts):
            if part.kind in ("text", "tool") and (part.role == "system" or part.marked):
                continue
            if not (part.is_prompt and part.blocks):
                return index
            # With no user's text after it, this one is the user's, with the block folded in.
            if any(after.role == "user" for after in parts[index + 1 : index + 2]):
                self._user_heads.add(part)
            elif part not in self._user_heads:
                return index
        return len(parts)

    def _ties_of(self, dialect: Dialect, envelope: Envelope, response: Json) -> Ties | None:
        reply = dialect.reply(response) if envelope.kept else None
        if not (reply or envelope.previous or envelope.conversation):
            return None
        output = self._read(dialect, reply.messages)[0] if reply else []
        held = tuple(output) or ((self._pool.part(_UNSEEN_REPLY),),)
        return Ties(envelope.previous, envelope.conversation, reply.id if reply else "", held)
