"""Explains our own words, beside the text that uses them."""

import re

_TERMS = {
    "head": "the instructions at the front of what the model is sent",
    "block": "the text of the instructions",
    "history": "the messages of the conversation so far",
    "trigger": "the kind of input that sets the fault off",
    "read again": "sent before, and paid for in full again",
    "Excused": "changes that agents make on purpose, and that break no rule",
    "compaction": "a summary that takes the place of old messages",
    "side call": "a request outside the conversation, such as one for a title",
    "trim": "old messages are dropped",
    "baseline": "the file of failures that are accepted for now",
    "seed": "the number that fixes the generated cases",
    "profile": "the shape of messages that the function is held to",
}


def terms(text: str) -> str:
    used = (term for term in _TERMS if re.search(rf"(?<![\w/-]){term}s?(?![\w/-]|\.\w)", text))
    meanings = " ".join(f"<span><dfn>{term}</dfn>: {_TERMS[term]}.</span>" for term in used)
    return f'<p class="terms">{meanings}</p>' if meanings else ""
