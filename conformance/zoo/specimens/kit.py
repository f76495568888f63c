"""What the Python specimens share, so that each shows only its own fault."""

from onehead_reference import SYSTEM_INSTRUCTIONS_HEADER as HEADER
from onehead_reference import is_blank
from onehead_reference import system_block_message as head
from onehead_reference import with_system_block as sound

__all__ = [
    "HEADER",
    "chat",
    "edited",
    "field",
    "head",
    "is_blank",
    "is_system",
    "led_by",
    "parts",
    "role",
    "sound",
    "system",
    "text",
    "text_of",
]


def field(message, key):
    """The exact profile takes any JSON value for a message."""
    return message.get(key) if isinstance(message, dict) else None


def role(message):
    return field(message, "role")


def led_by(first, messages, block):
    return list(messages) if is_blank(block) else [first(), *messages]


def system(text):
    return {"role": "system", "content": text}


def chat(messages, block):
    return led_by(lambda: system(block), messages, block)


def text(message):
    return message["content"] if isinstance(message.get("content"), str) else ""


def text_of(message):
    return text(message) or "".join(part.get("text", "") for part in parts(message))


def is_system(message):
    return role(message) in ("system", "developer")


def parts(message):
    return message["content"] if isinstance(message.get("content"), list) else []


def edited(messages, of_role, change):
    return [
        m | {"content": change(text(m))} if role(m) == of_role and text(m) else m for m in messages
    ]
