"""Any function over OpenAI-style chat messages."""

from collections.abc import Iterator, Sequence

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles import common
from onehead.checking.profiles.base import ARGUMENTS_TEXT, Profile
from onehead.checking.profiles.common import typed, without
from onehead.checking.profiles.forms import Form, absent, some, tagged
from onehead.core.model import Json

_TEXT_PART: dict[str, dict[str, Form]] = {"text": {"text": str}}
_USER_PARTS = _TEXT_PART | {
    "image_url": {"image_url": {"url": str}},
    "input_audio": {"input_audio": {"data": str, "format": str}},
    "file": {"file": ({"file_id": str}, {"file_data": str})},
}
_TEXTS = (str, some(tagged("type", _TEXT_PART)))
_FUNCTION = {"name": str, "arguments": str}
_CALLS: dict[str, dict[str, Form]] = {
    "function": {"id": str, "function": _FUNCTION},
    "custom": {"id": str, "custom": {"name": str, "input": str}},
}
_REPLY: dict[str, Form] = {
    "content?": (str, None, some(tagged("type", _TEXT_PART | {"refusal": {"refusal": str}}))),
    "tool_calls?": (None, [tagged("type", _CALLS)]),
    "function_call?": (None, _FUNCTION),
    "refusal?": (None, str),
    "audio?": (None, {"id": str}),
}
_INSTEAD_OF_CONTENT = ("tool_calls", "function_call", "refusal", "audio")
_NO_OTHERS = {f"{key}?": absent for key in (*_INSTEAD_OF_CONTENT, "tool_call_id")}
_is_message = tagged(
    "role",
    {
        "system": _NO_OTHERS | {"content": _TEXTS},
        "developer": _NO_OTHERS | {"content": _TEXTS},
        "user": _NO_OTHERS | {"content": (str, some(tagged("type", _USER_PARTS)))},
        "assistant": _NO_OTHERS | _REPLY,
        "tool": _NO_OTHERS | {"content": _TEXTS, "tool_call_id": str},
        "function": _NO_OTHERS | {"content": (str, None), "name": str},
    },
)


class OpenAI(Profile):
    name = "openai"
    results = "a list, or a mapping with messages"
    leading_roles = ("system", "developer")

    def read(self, result: Json) -> list[Json] | None:
        messages = result.get("messages") if isinstance(result, dict) else result
        return messages if common.is_message_list(messages) else None

    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        return common.message_faults(head, ("system", "developer", "user"))

    def is_valid(self, messages: list[Json]) -> bool:
        unanswered: list[tuple[str, str]] = []
        for message in messages:
            if not _is_message(message):
                return False
            role = message["role"]
            if role in ("tool", "function"):
                answer = (role, message["tool_call_id" if role == "tool" else "name"])
                if answer not in unanswered:
                    return False
                unanswered.remove(answer)
            elif unanswered or _says_nothing(message):
                return False
            elif role == "assistant":
                unanswered = [("tool", call["id"]) for call in message.get("tool_calls") or ()]
                if legacy := message.get("function_call"):
                    unanswered.append(("function", legacy["name"]))
        return not unanswered

    def message(self, role: str, content: Json) -> Json:
        return {"role": role, "content": content}

    def tool_step(
        self, number: int, outputs: Sequence[str], failed: bool = False, name: str = "read"
    ) -> list[Json]:
        by_id = common.call_ids(number, outputs)
        function = {"name": name, "arguments": ARGUMENTS_TEXT}
        calls = [{"id": call, "type": "function", "function": function} for call in by_id]
        results = [
            {"role": "tool", "tool_call_id": call, "content": "Error: " * failed + output}
            for call, output in by_id.items()
        ]
        return [{"role": "assistant", "content": None, "tool_calls": calls}, *results]

    def shapes(self) -> Iterator[list[Json]]:
        yield from ([self.message("user", parts)] for parts in _user_parts())
        yield from ([single] for single in self._singles())
        call, result = self.tool_step(0, [PLAIN_TEXT])
        yield [call | {"content": PLAIN_TEXT}, result | {"name": "read"}]
        yield [call | {"content": ""}, result | {"content": [_TEXT]}]
        yield [without(call, "content"), result]
        odd = typed("function", id="call|" + "x" * 64, function={"name": "a.b", "arguments": ""})
        custom = typed("custom", id="call_c", custom={"name": "run", "input": PLAIN_TEXT})
        for other in (odd, custom):
            yield [call | {"tool_calls": [other]}, result | {"tool_call_id": other["id"]}]
        parallel, first, second = self.tool_step(1, [PLAIN_TEXT, PLAIN_TEXT])
        yield [parallel, second, first]
        legacy = without(call, "tool_calls") | {"function_call": call["tool_calls"][0]["function"]}
        for output in (PLAIN_TEXT, None):
            yield [legacy, self.message("function", output) | {"name": "read"}]
        yield [self.message("user", f"m{at}") | {"timestamp": at} for at in (9, 5, 5, 0)]

    def _singles(self) -> Iterator[Json]:
        user, reply = self.message("user", PLAIN_TEXT), self.message("assistant", PLAIN_TEXT)
        yield from (user | {"name": name} for name in ("customer", "Front desk (2)"))
        yield reply | {"name": "planner"}
        yield reply | {"tool_calls": []}
        yield reply | {"content": [_TEXT]}
        yield reply | dict.fromkeys(_INSTEAD_OF_CONTENT)
        yield reply | {"reasoning_content": PLAIN_TEXT, "annotations": []}
        yield reply | {"content": None, "refusal": PLAIN_TEXT}
        yield reply | {"content": [typed("refusal", refusal=PLAIN_TEXT)]}
        yield reply | {"content": None, "audio": {"id": "audio_1"}}
        yield self.message("developer", PLAIN_TEXT)
        yield self.message("developer", [_TEXT]) | {"name": "policy"}
        yield self.message("system", [_TEXT])
        yield self.message("system", PLAIN_TEXT) | {"name": "summary"}


_TEXT = typed("text", text=PLAIN_TEXT)


def _user_parts() -> Iterator[list[Json]]:
    image = typed("image_url", image_url={"url": common.IMAGE_DATA_URL})
    wav, mp3 = (
        typed("input_audio", input_audio={"data": common.AUDIO_DATA, "format": kind})
        for kind in ("wav", "mp3")
    )
    file = typed("file", file={"file_id": "file-1"})
    yield from ([_TEXT], [_TEXT, image], [image], [wav], [mp3], [file])
    yield [_TEXT | {"text": ""}, _TEXT | {"text": " two "}, _TEXT]
    yield [typed("file", file={"filename": "x.pdf", "file_data": common.PDF_DATA_URL}), _TEXT]
    yield [typed("image_url", image_url={"url": common.IMAGE_URL})]
    yield [typed("image_url", image_url={"url": common.IMAGE_DATA_URL, "detail": "low"})]
    for detail in ("auto", "high", "original"):
        yield [typed("image_url", image_url={"url": common.IMAGE_URL, "detail": detail})]
    yield [_TEXT | {"cache_control": typed("ephemeral")}]
    for marker in ({"mode": "explicit"}, {"mode": "explicit", "ttl": "30m"}):
        yield [part | {"prompt_cache_breakpoint": marker} for part in (_TEXT, image, wav, file)]


def _says_nothing(message: Json) -> bool:
    if message["role"] != "assistant" or message.get("content") is not None:
        return False
    return not any(map(message.get, _INSTEAD_OF_CONTENT))
