"""Cache markers tell a provider what to cache. The model never sees them."""

from onehead.checking.values import encoded, fingerprint
from onehead.core.model import Json
from onehead.dialects.pieces import CACHE_MARKERS

_AS_KEYS = [f'"{marker}":'.encode() for marker in (*CACHE_MARKERS, "providerOptions")]


def has_markers(value: Json) -> bool:
    text = encoded(value)
    return any(key in text for key in _AS_KEYS)


def unmarked(value: Json) -> Json:
    if isinstance(value, dict):
        fields = {key: unmarked(item) for key, item in value.items() if key not in CACHE_MARKERS}
        if isinstance(options := fields.pop("providerOptions", None), dict):
            # The AI SDK keeps its markers there, in an object for each provider.
            options = {provider: own for provider, own in options.items() if own}
        return fields | {"providerOptions": options} if options else fields
    if isinstance(value, list):
        return [unmarked(item) for item in value if not _is_only_a_marker(item)]
    return value


def both_unmarked(history: list[Json], result: list[Json]) -> tuple[list[Json], list[Json]]:
    """A string has to become a text part to carry a marker, so such a text counts as a string."""
    given, sent = unmarked(history), unmarked(result)
    marked = {fingerprint(_as_string(unmarked(m))) for m in result if has_markers(m)}
    carriers = marked & set(map(fingerprint, given))

    def plain(message: Json) -> Json:
        string = _as_string(message)
        return string if string is not message and fingerprint(string) in carriers else message

    return list(map(plain, given)), list(map(plain, sent))


def same_bytes(first: list[Json], second: list[Json], *, may_be_marked: bool) -> bool:
    """Whether two heads are the same, key order included, but for their markers."""
    if encoded(first) == encoded(second):
        return True
    if not (may_be_marked and has_markers([first, second])):
        return False
    was, now = ([_as_string(unmarked(head)) for head in heads] for heads in (first, second))
    return encoded(was) == encoded(now)


def _is_only_a_marker(item: Json) -> bool:
    return isinstance(item, dict) and len(item) == 1 and next(iter(item)) in CACHE_MARKERS


def _as_string(message: Json) -> Json:
    content = message.get("content") if isinstance(message, dict) else None
    (part,) = content if isinstance(content, list) and len(content) == 1 else [None]
    is_text = isinstance(part, dict) and part.keys() == {"type", "text"}
    return message | {"content": part["text"]} if is_text and part else message
