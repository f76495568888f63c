"""What Gemini's generateContent refuses."""

from collections.abc import Iterator

from onehead.checking.refusals import common
from onehead.checking.refusals.common import Named, Refusal
from onehead.checking.values import role_of
from onehead.core.jsonio import listed, mapping
from onehead.core.model import Json
from onehead.dialects.gemini import camel

# Google's own clients have sent results under the last two.
_ROLES = ("user", "model", "function", "tool")
_KEYS = ("text", "inlineData", "fileData", "functionCall", "functionResponse")


def refusals(contents: list[Json]) -> Iterator[Refusal]:
    turns: list[tuple[list[Named], list[Named]]] = []
    before = "model"
    for at, content in enumerate(contents):
        if role_of(content).startswith("("):
            continue
        parts = parts_of(content)
        yield from common.foreign_role(at, content, _ROLES)
        yield from common.foreign_keys(at, parts, _KEYS)
        yield from [] if parts else [Refusal("empty-message", at)]
        yield from (Refusal(kind, at, part) for part in parts for kind in _of_a_part(part))
        results, calls = _named(at, parts, "functionResponse"), _named(at, parts, "functionCall")
        if calls and before == "model":
            yield Refusal("call-opens", at, calls[0].part)
        if results and at == len(contents) - 1 and "functionResponse" not in parts[-1]:
            yield Refusal("text-after-results", at, parts[-1])
        turns.append((_by_id_too(results, turns[-1][1] if turns else []), calls))
        before = role_of(content)
    yield from common.answered_at_once(turns)


def parts_of(content: Json) -> list[Json]:
    parts = listed(mapping(content).get("parts"))
    spelled = ({"text": part} if isinstance(part, str) else camel(part) for part in parts)
    return [{key: item for key, item in part.items() if item is not None} for part in spelled]


def _named(at: int, parts: list[Json], key: str) -> list[Named]:
    return [Named(str(mapping(part[key]).get("name")), at, part) for part in parts if part.get(key)]


def _by_id_too(results: list[Named], calls: list[Named]) -> list[Named]:
    """A result whose id is that of another tool's call, or of none, answers nothing."""
    names = {str(mapping(call.part["functionCall"]).get("id")): call.name for call in calls}
    ids = (str(mapping(result.part["functionResponse"]).get("id")) for result in results)
    return [
        result
        if "None" in (own, *names) or names.get(own) == result.name
        else result._replace(name=own)
        for result, own in zip(results, ids, strict=True)
    ]


def _of_a_part(part: Json) -> Iterator[str]:
    if part.get("text") == "" and not part.get("thoughtSignature"):
        yield "empty-text"
    arguments = mapping(part.get("functionCall")).get("args")
    response = mapping(part.get("functionResponse")).get("response", {})
    is_a_text = isinstance(part.get("text"), str | None)
    if not (is_a_text and isinstance(arguments, dict | None) and isinstance(response, dict)):
        yield "wrong-type"


def unsigned(contents: list[Json]) -> Iterator[Refusal]:
    """Since the user last spoke, the first call of each step needs its signature."""
    for at in reversed(range(len(contents))):
        parts = parts_of(contents[at])
        if role_of(contents[at]) != "model" and not all("functionResponse" in p for p in parts):
            return
        first = next((part for part in parts if part.get("functionCall")), None)
        if first and not first.get("thoughtSignature"):
            yield Refusal("signature-lost", at, first)
