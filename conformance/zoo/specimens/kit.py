"""What the Python specimens share, so that each shows only its own fault."""

from onehead_reference import SYSTEM_INSTRUCTIONS_HEADER as HEADER
from onehead_reference import is_blank
from onehead_reference import system_block_message as head
from onehead_reference import with_system_block as sound

__all__ = ["HEADER", "chat", "field", "head", "is_blank", "led_by", "role", "sound", "system"]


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
