"""What a converter left as its source had it. The dialects read that, and providers refuse it."""

from onehead.checking.profiles.forms import is_an_object
from onehead.checking.values import content_of, role_of
from onehead.core.model import Json, dig


def miswritten(messages: list[Json], form: str) -> list[int]:
    """The indexes of messages with another format's word for the model, or its arguments."""
    other_role = "assistant" if form == "gemini" else "model"
    return [
        at
        for at, message in enumerate(messages)
        if role_of(message) == other_role or _has_foreign_arguments(message, form)
    ]


def _has_foreign_arguments(message: Json, form: str) -> bool:
    """OpenAI's two formats take arguments as a JSON text, and the others as an object."""
    if form in ("openai", "responses"):
        calls = [message, *(dig(call, "function") for call in _items(dig(message, "tool_calls")))]
        functions = (call for call in calls if dig(call, "name"))
        return any(isinstance(dig(call, "arguments"), dict) for call in functions)
    places = [("input",), ("toolUse", "input"), ("functionCall", "args")]
    found = (dig(part, *place) for part in _items(content_of(message)) for place in places)
    return any(isinstance(value, str) and is_an_object(value) for value in found)


def _items(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []
