"""What the fake model needs to know of a request, read by the same dialects as a log is."""

import re
from dataclasses import dataclass

from onehead.core.jsonio import Unreadable
from onehead.core.model import Json
from onehead.dialects.base import Dialect
from onehead.dialects.pieces import Piece
from onehead.wire.auditing.cost import CHARACTERS_A_TOKEN
from onehead.wire.auditing.marks import SUMMARY_MARK, turns_in
from onehead.wire.probing.apis.base import Api, Terms
from onehead.wire.probing.reply import Refusal

_ANSWERED = re.compile(r"(?:onehead-reply-|call_onehead_)(\d{1,6})")
# Numbers outside our own marks may be a clock, which does not make a request a new one.
_OTHERS_NUMBERS = re.compile(r"(onehead[\w-]*)|\d+")
_SAID = re.compile(r"onehead-(?:turn|reply)-\d+-mark")
_MOST_USUAL_TOKENS = 20_000


@dataclass(frozen=True)
class Ask:
    api: Api
    terms: Terms
    head: str
    last_text: str
    """The user's text that ends the request. Empty if a tool result does."""
    text: str
    """All that it holds, call ids included."""
    holds_reply: bool
    """Whether the model speaks in it, rather than being quoted."""
    tools_used: frozenset[str]
    turns: frozenset[int]
    answered_turns: frozenset[int]
    said: frozenset[str]
    """The marks of the turns and the answers in it."""
    summaries: frozenset[str]
    identity: int
    """Equal for a request and its retry."""

    @property
    def summarised(self) -> bool:
        return bool(self.summaries)

    @property
    def last_turns(self) -> set[int]:
        return set(turns_in(self.last_text))

    @property
    def tokens(self) -> int:
        """Kept low, so that only the planned usage invites a compaction."""
        return min(len(self.text) // CHARACTERS_A_TOKEN + 1, _MOST_USUAL_TOKENS)


def read_ask(api: Api, body: Json) -> Ask:
    body = api.in_full(body)
    pieces = _pieces(api.dialect, body)
    terms = api.terms(body)
    text = "\n".join(" ".join(filter(None, (p.role, p.id, p.name, p.text))) for p in pieces)
    spoken = [piece for piece in pieces if piece.role != "system"]
    ends_in_text = spoken and spoken[-1].role == "user"
    answered = frozenset(map(int, _ANSWERED.findall(text)))
    return Ask(
        api,
        terms,
        head="\n".join(piece.text for piece in pieces if piece.role == "system"),
        last_text=spoken[-1].text if ends_in_text else "",
        text=text,
        holds_reply=any(piece.role == "assistant" for piece in pieces),
        tools_used=frozenset(piece.name for piece in pieces),
        turns=answered.union(turns_in(text)),
        answered_turns=answered,
        said=frozenset(_SAID.findall(text)),
        summaries=frozenset(SUMMARY_MARK.findall(text)),
        identity=hash((_OTHERS_NUMBERS.sub(r"\1", text), frozenset(terms.tools))),
    )


def _pieces(dialect: Dialect, body: Json) -> list[Piece]:
    try:
        messages = [dialect.envelope(body).instructions, *body[dialect.fields[1]]]
        return [piece for message in messages if message for piece in dialect.pieces(message)]
    except (Unreadable, RecursionError):
        raise Refusal(400, "the body is nested too deeply") from None
