"""Any function over OpenAI-style chat messages."""

from collections.abc import Iterator, Sequence

from onehead.checking.profiles.base import IMAGE_DATA, Profile
from onehead.checking.values import content_text, role_of
from onehead.core.model import Json
from onehead.core.text import show

_HEAD_ROLES = ("system", "developer", "user")
_OWNERS = {"tool_calls": "assistant", "refusal": "assistant", "tool_call_id": "tool"}
_IMAGE = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{IMAGE_DATA}"}}


class OpenAI(Profile):
    name = "openai"
    same_list_severity = "warn"
    disputed_blanks = "\ufeff\x1c\x1d\x1e\x1f\x85"
    leading_roles = ("system", "developer")

    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        if not isinstance(head, dict):
            return {"head": "the head is not an object"}
        faults = {}
        if role_of(head) not in _HEAD_ROLES:
            role = show(head.get("role"))
            faults["role"] = f"the head's role is {role}, not system, developer or user"
        if content_text(head) is None:
            faults["content"] = "the head's content is neither a string nor text parts"
        return faults

    def is_valid(self, messages: list[Json]) -> bool:
        unanswered: list[str] = []
        for message in messages:
            if not _is_message(message):
                return False
            if message["role"] == "tool":
                if message.get("tool_call_id") not in unanswered:
                    return False
                unanswered.remove(message["tool_call_id"])
            elif unanswered:
                return False
            else:
                unanswered = [call["id"] for call in message.get("tool_calls") or ()]
        return not unanswered

    def message(self, role: str, content: Json) -> Json:
        return {"role": role, "content": content}

    def tool_step(
        self, number: int, outputs: Sequence[str], failed: bool = False, name: str = "read"
    ) -> list[Json]:
        ids = [f"call_{number}_{index}" for index in range(len(outputs))]
        function = {"name": name, "arguments": '{"path":  "x.txt", "all":true}'}
        calls = [{"id": call, "type": "function", "function": function} for call in ids]
        results = [
            {"role": "tool", "tool_call_id": call, "content": "Error: " * failed + output}
            for call, output in zip(ids, outputs, strict=True)
        ]
        return [{"role": "assistant", "content": None, "tool_calls": calls}, *results]

    def summary(self, text: str) -> Json:
        return self.message("user", f"Summary of the conversation so far:\n{text}")

    def shapes(self) -> Iterator[list[Json]]:
        message = self.message
        audio = {"type": "input_audio", "input_audio": {"data": "UklGRg==", "format": "wav"}}
        singles = [
            message("user", [_text("Look."), _IMAGE]),
            message("user", [_IMAGE]),
            message("user", [audio]),
            message("user", [_text("One part.")]),
            message("user", [_text(""), _text(" two "), _text("parts")]),
            message("user", [_text("Marked.") | {"cache_control": {"type": "ephemeral"}}]),
            message("user", "hello") | {"name": "customer"},
            message("user", "hello") | {"name": "Front desk (2)"},
            message("assistant", "Done.") | {"tool_calls": []},
            message("assistant", [_text("Done.")]),
            message("assistant", "Done.") | {"refusal": None, "tool_calls": None, "audio": None},
            message("assistant", "Done.") | {"reasoning_content": "Let me see.", "annotations": []},
            message("assistant", None) | {"refusal": "I cannot help with this."},
            message("developer", "Use metric units."),
            message("system", [_text("Use metric units.")]),
            message("system", "Summary: we spoke of trips.") | {"name": "summary"},
        ]
        yield from ([single] for single in singles)
        call, result = self.tool_step(0, ["ok"])
        yield [call | {"content": "Let me look."}, result | {"name": "read"}]
        yield [call | {"content": ""}, result | {"content": [_text("ok")]}]
        yield [{key: call[key] for key in ("role", "tool_calls")}, result]
        bare = {
            "id": "call|" + "x" * 64,
            "type": "function",
            "function": {"name": "a.b", "arguments": ""},
        }
        yield [call | {"tool_calls": [bare]}, result | {"tool_call_id": bare["id"]}]
        parallel, first, second = self.tool_step(1, ["one", "two"])
        yield [parallel, second, first]
        yield [message("user", f"m{at}") | {"timestamp": at} for at in (9, 5, 5, 0)]


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _is_message(message: Json) -> bool:
    if role_of(message) not in (*_HEAD_ROLES, "assistant", "tool"):
        return False
    content, calls = message.get("content"), message.get("tool_calls")
    if any(message["role"] != role and key in message for key, role in _OWNERS.items()):
        return False
    if isinstance(content, list) and message["role"] != "user" and content_text(message) is None:
        return False
    if not all(map(_is_call, calls or ())):
        return False
    if isinstance(content, list):
        return bool(content) and all(map(_is_part, content))
    return isinstance(content, str) or bool(calls or message.get("refusal"))


def _is_call(call: Json) -> bool:
    return set(call) >= {"id", "type", "function"} and set(call["function"]) >= {
        "name",
        "arguments",
    }


def _is_part(part: Json) -> bool:
    return part.get(part.get("type")) not in (None, {})
