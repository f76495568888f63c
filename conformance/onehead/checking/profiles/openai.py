"""Any function over OpenAI-style chat messages."""

from collections.abc import Iterator

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles import common
from onehead.checking.profiles.base import ARGUMENTS_TEXT, Profile, ToolCall
from onehead.checking.profiles.common import CALL_ID, NAME, typed, without
from onehead.checking.profiles.forms import Form, absent, like, some, tagged
from onehead.checking.values import role_of
from onehead.core.model import Json, dig

_TEXT = typed("text", text=PLAIN_TEXT)
_IMAGE = typed("image_url", image_url={"url": common.IMAGE_DATA_URL})
_AUDIO = typed("input_audio", input_audio={"data": common.AUDIO_DATA, "format": "wav"})
_FILE = typed("file", file={"file_id": "file-1"})
_PARTS = [
    *(_TEXT, _IMAGE, _AUDIO, _FILE, typed("image_url", image_url={"url": common.IMAGE_URL})),
    typed("file", file={"filename": common.PDF_NAME, "file_data": common.PDF_DATA_URL}),
    typed("image_url", image_url={"url": common.IMAGE_DATA_URL, "detail": "low"}),
    *(
        typed("image_url", image_url={"url": common.IMAGE_URL, "detail": detail})
        for detail in ("auto", "high", "original")
    ),
]
_REFUSAL = typed("refusal", refusal=PLAIN_TEXT)
_MOST_CALLS = 128

_MARKED = {"cache_control?": dict, "prompt_cache_breakpoint?": dict}
_A_TEXT = like(_TEXT) | _MARKED
_TEXTS = (str, some(_A_TEXT))
_A_FUNCTION = {"name": NAME, "arguments": like(ARGUMENTS_TEXT)}
_A_CALL = (
    typed("function", id=CALL_ID, function=_A_FUNCTION),
    typed("custom", id=CALL_ID, custom={"name": NAME, "input": str}),
)
_A_REPLY: dict[str, Form] = {
    "content?": (str, None, some((_A_TEXT, like(_REFUSAL)))),
    "tool_calls?": (None, some(_A_CALL)),
    "function_call?": (None, _A_FUNCTION),
    "refusal?": (None, str),
    "audio?": (None, {"id": str}),
}
_INSTEAD_OF_CONTENT = ("tool_calls", "function_call", "audio")
_ANY = {f"{key}?": absent for key in (*_INSTEAD_OF_CONTENT, "refusal", "tool_call_id")}
_ANY_MESSAGE = _ANY | {"reasoning_content?": absent, "name?": NAME, "content": _TEXTS}
_is_message = tagged(
    "role",
    {
        "system": _ANY_MESSAGE,
        "developer": _ANY_MESSAGE,
        "user": _ANY_MESSAGE | {"content": (str, some(tuple(like(p) | _MARKED for p in _PARTS)))},
        "assistant": _ANY | {"name?": NAME} | _A_REPLY,
        "tool": _ANY_MESSAGE | {"tool_call_id": str},
        "function": _ANY | {"content": str, "name": NAME},
    },
    closed=False,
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

    def is_well_formed(self, turn: list[Json]) -> bool:
        if not all(map(_is_message, turn)):
            return False
        calls = [message.get("tool_calls") or () for message in turn]
        # A legacy call has no id, and its result comes next.
        asked = [dig(message, "function_call", "name") for message in (None, *turn)]
        answered = [dig(m, "name") if role_of(m) == "function" else None for m in (*turn, None)]
        return (
            asked == answered
            and max(map(len, calls), default=0) <= _MOST_CALLS
            and common.are_unique([call["id"] for some in calls for call in some])
            and not any(map(_says_nothing, turn))
        )

    def written(self, calls: list[ToolCall], text: str) -> list[Json]:
        asked = [
            {
                "id": c.id,
                "type": "function",
                "function": {"name": c.name, "arguments": c.arguments_text},
            }
            for c in calls
        ]
        results = [{"role": "tool", "tool_call_id": c.id, "content": c.said_output} for c in calls]
        return [{"role": "assistant", "content": text or None, "tool_calls": asked}, *results]

    def incomplete(self) -> list[list[Json]]:
        nameless = typed("file", file={"file_data": common.PDF_DATA_URL})
        call, _ = self.tool_step(0, [PLAIN_TEXT])
        return [[self.message("user", [nameless])], [*self.plain_messages, call]]

    def shapes(self) -> Iterator[list[Json]]:
        yield from ([self.message("user", parts)] for parts in _user_parts())
        yield from ([single] for single in self._singles())
        call, result = self.tool_step(0, [PLAIN_TEXT])
        yield [call | {"content": PLAIN_TEXT}, result | {"name": "read"}]
        yield [call | {"content": ""}, result | {"content": [_TEXT]}]
        yield [call, result | {"content": self.text_parts([PLAIN_TEXT, "two"])}]
        yield [without(call, "content"), result]
        bare = {"name": "Get-all_2", "arguments": "{}"}
        odd = typed("function", id=f"call{'x' * 22}_0_0", function=bare)
        custom = typed("custom", id="call_0_0", custom={"name": "run", "input": PLAIN_TEXT})
        for other in (odd, custom):
            yield [call | {"tool_calls": [other]}, result | {"tool_call_id": other["id"]}]
        parallel, first, second = self.tool_step(1, [PLAIN_TEXT, PLAIN_TEXT])
        yield [parallel, second, first]
        legacy = without(call, "tool_calls") | {"function_call": call["tool_calls"][0]["function"]}
        yield [legacy, self.message("function", PLAIN_TEXT) | {"name": "read"}]
        yield [self.message("user", f"m{at}") | {"timestamp": at} for at in (9, 5, 5, 0)]

    def _singles(self) -> Iterator[Json]:
        user, reply = self.message("user", PLAIN_TEXT), self.message("assistant", PLAIN_TEXT)
        yield from (user | {"name": name} for name in ("customer", "Front-desk_2"))
        yield reply | {"name": "planner"}
        yield reply | {"content": [_TEXT]}
        yield reply | dict.fromkeys((*_INSTEAD_OF_CONTENT, "refusal"))
        yield reply | {"reasoning_content": PLAIN_TEXT, "annotations": []}
        yield reply | {"content": "", "refusal": PLAIN_TEXT}
        yield reply | {"content": [_REFUSAL]}
        yield reply | {"content": None, "audio": {"id": "audio_1"}}
        yield self.message("developer", PLAIN_TEXT)
        yield self.message("developer", [_TEXT]) | {"name": "policy"}
        yield self.message("system", [_TEXT])
        yield self.message("system", PLAIN_TEXT) | {"name": "summary"}


def _user_parts() -> Iterator[list[Json]]:
    yield from ([part] for part in _PARTS)
    yield from ([_TEXT, _IMAGE], [_IMAGE, _TEXT], [_FILE, _TEXT])
    yield [_TEXT | {"cache_control": typed("ephemeral")}]
    yield [_TEXT | {"text": ""}, _TEXT | {"text": " two "}, _TEXT]
    for marker in ({"mode": "explicit"}, {"mode": "explicit", "ttl": "30m"}):
        yield [p | {"prompt_cache_breakpoint": marker} for p in (_TEXT, _IMAGE, _AUDIO, _FILE)]


def _says_nothing(message: Json) -> bool:
    return message.get("content") is None and not any(map(message.get, _INSTEAD_OF_CONTENT))
