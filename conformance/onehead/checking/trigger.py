"""Says in a few words what sets a fault off, from its smallest case."""

from collections.abc import Iterator

from onehead.checking.call import Call
from onehead.checking.case import PLAIN_TEXT
from onehead.checking.traits import LONG_TEXT, MANY_MESSAGES, USUAL_KEYS, Traits, kind_of
from onehead.checking.values import content_of, content_text, role_of
from onehead.core.model import Json
from onehead.core.text import quote, visible


def trigger_of(call: Call, traits: Traits) -> str:
    block = f"{traits.block_class} block"
    if "certain letters or digits" in traits.block and "great length" not in traits.block:
        block = f"the block {quote(call.case.block or '', width=24)}"
    elif "great length" in traits.block:
        block += " with great length"
    elif traits.block:
        block += f" with {', '.join(sorted(traits.block))}"
    features = list(dict.fromkeys(_features(call.case.messages)))[:2]
    history = f"history with {' and '.join(features)}" if features else ""
    words = [block, history] if call.takes_block else [history or "any history"]
    if call.case.during:
        words.append("calls that overlap")
    if call.case.clock and not call.case.before:
        words.append("certain times")
    return "; ".join(filter(None, words))


def _features(messages: list[Json]) -> Iterator[str]:
    """The most telling first."""
    texts = [content_text(message) or "" for message in messages]
    if (size := sum(map(len, texts))) > LONG_TEXT + MANY_MESSAGES * len(messages):
        yield f"{size:,} characters of text"
        return
    if len(messages) > MANY_MESSAGES or not messages:
        yield f"{len(messages):,} messages" if messages else "no messages"
        return
    yield from (f"the text {quote(t, width=24)}" for t in texts if t.replace(PLAIN_TEXT, ""))
    for message in messages:
        if isinstance(content := content_of(message), list):
            kinds = (
                kind for kind in map(kind_of, content) if kind != "text" or "content" in message
            )
            yield from (f"{visible(kind)} parts" for kind in kinds)
        if content in ("", []):
            yield "empty content"
    for message in reversed(messages):
        if not isinstance(message, dict):
            yield "a value that is no object"
        elif (role := role_of(message)) != "user" and not message.get("tool_calls"):
            kind = f"{role} message" if role else f"{message.get('type', 'untyped')} item"
            yield f"{'an' if kind[0] in 'aeiou' else 'a'} {visible(kind)}"
    for message in messages:
        keys = message.keys() - USUAL_KEYS if isinstance(message, dict) else ()
        yield from (f"the field {visible(key)}" for key in sorted(keys))
        for part in parts if isinstance(parts := content_of(message), list) else ():
            keys = part.keys() - {"type", "text"} if kind_of(part) == "text" else ()
            yield from (f"a text part with {visible(key)}" for key in sorted(keys))
    if len(messages) > 1:
        yield f"{len(messages)} messages"
