"""What the fake provider needs to know of an API."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from onehead.core.model import Json, dig
from onehead.dialects.base import Dialect
from onehead.wire.probing.reply import FakeReply, Refusal

Job = Literal["reply", "count", "compact"]


@dataclass(frozen=True)
class Terms:
    """What a request lets the model do."""

    tools: dict[str, Json] = field(default_factory=dict)
    """The schema of each function on offer, by name."""
    may_call: bool = True
    must_call: bool = False
    parallel: bool = True
    answer_schema: Json = None
    """Set if the answer has to be JSON."""


class Api(ABC):
    name: ClassVar[str]
    routes: ClassVar[dict[Job, str]]
    """Patterns for the whole path, of which the first to match counts."""
    dialect: ClassVar[Dialect]
    overflow_message: ClassVar[str]
    retries_rate_limit: ClassVar[bool] = True
    """Whether its official client does."""
    sse_on_request: ClassVar[bool] = False
    """Whether a stream is one JSON array unless the query says alt=sse."""

    @abstractmethod
    def terms(self, body: Json) -> Terms: ...

    @abstractmethod
    def response(self, reply: FakeReply, path: str, body: Json) -> Json:
        """The whole answer, as it is sent when not streamed."""

    @abstractmethod
    def events(self, response: Json, body: Json) -> Iterable[Json]:
        """The same answer in pieces."""

    @abstractmethod
    def error(self, refusal: Refusal) -> Json: ...

    def job(self, path: str) -> Job | None:
        return next((job for job, route in self.routes.items() if re.fullmatch(route, path)), None)

    def counted(self, tokens: int) -> Json:
        return {"input_tokens": tokens}

    def compacted(self, summary: FakeReply, body: Json) -> Json:
        """Only for an API that has such a route."""
        raise NotImplementedError

    def owns(self, path: str, headers: Mapping[str, str]) -> bool:
        """Whether a request for a route that nobody serves comes from a client of this API."""
        return False

    def in_full(self, body: Json) -> Json:
        """The request with whatever the server holds for it written out."""
        key = self.dialect.fields[1]
        if not isinstance(body.get(key), list):
            raise Refusal(400, f"`{key}` must be a list")
        return body

    def streams(self, path: str, body: Json) -> bool:
        return bool(body.get("stream"))


def halves(text: str) -> tuple[str, str]:
    """Two deltas, so that a client has to join them."""
    return text[: len(text) // 2], text[len(text) // 2 :]


def schemas_by_name(functions: Iterable[Json], *schema_keys: str) -> dict[str, Json]:
    return {
        function["name"]: next((function[key] for key in schema_keys if key in function), {})
        for function in functions
        if isinstance(dig(function, "name"), str)
    }
