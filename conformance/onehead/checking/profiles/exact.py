"""The original function and its ports: one possible head, over pi's messages or any JSON value."""

from collections.abc import Iterator

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles.base import ARGUMENTS, IMAGE_DATA, Profile, ToolCall
from onehead.checking.values import ABSENT, same
from onehead.core.model import Json
from onehead.core.text import show
from onehead_reference import system_block_message

_IMAGE = {"type": "image", "data": IMAGE_DATA, "mimeType": "image/png"}
_START_MILLISECONDS = 1_700_000_000_000
_ANY_VALUES: list[Json] = [
    *(None, True, False, 0, 1, -1, 0.5, 123_456_789_012_345, "", "text", [], {}),
    [{"role": "user", "content": "nested"}],
    {"content": "no role"},
    {"role": None, "content": None, "timestamp": None},
    {"role": "user"},
    {"role": "user", "content": {"text": "an object"}, "timestamp": "2020-01-02T03:04:05Z"},
]


class Exact(Profile):
    name = "exact"
    same_list_severity = "fail"
    disputed_blanks = ""
    has_cache_markers = False

    def only_head(self, block: str) -> Json:
        return system_block_message(block)

    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        if not isinstance(head, dict):
            return {"head": "the head is not an object"}
        wanted = self.only_head(block)
        return {
            key: _fault(key, wanted.get(key, ABSENT), head.get(key, ABSENT))
            for key in wanted | head
            if not same(wanted.get(key, ABSENT), head.get(key, ABSENT))
        }

    def message(self, role: str, content: Json) -> Json:
        if role == "assistant" and isinstance(content, str):
            content = [_text(content)]
        return {"role": role, "content": content, "timestamp": 1}

    def is_valid(self, messages: list[Json]) -> bool:
        return True

    def takes(self, turn: list[Json]) -> bool:
        return True

    is_well_formed = takes

    def written(self, calls: list[ToolCall], text: str) -> list[Json]:
        said = [_text(text)] if text else []
        asked = [
            {"type": "toolCall", "id": c.id, "name": c.name, "arguments": c.arguments}
            for c in calls
        ]
        results = [
            self.message("toolResult", [_text(call.output)])
            | {"toolCallId": call.id, "toolName": call.name, "isError": call.failed}
            for call in calls
        ]
        return [self.message("assistant", said + asked) | {"stopReason": "toolUse"}, *results]

    def summary(self, text: str) -> Json:
        return {
            "role": "compactionSummary",
            "summary": text,
            "tokensBefore": 90_000,
            "timestamp": 1,
        }

    def placed(self, turn: list[Json], index: int) -> list[Json]:
        return [
            message | {"timestamp": _START_MILLISECONDS + 1_000 * at}
            if isinstance(message, dict) and message.get("timestamp") == 1
            else message
            for at, message in enumerate(turn, index)
        ]

    def shapes(self) -> Iterator[list[Json]]:
        message = self.message
        thinking = {"type": "thinking", "thinking": PLAIN_TEXT, "thinkingSignature": "c2ln"}
        usage = {"input": 12, "output": 0, "cacheRead": 0, "cost": {"total": 0.000125}}
        custom = message("custom", PLAIN_TEXT) | {"customType": "note", "details": ARGUMENTS}
        shell = {"role": "bashExecution", "command": PLAIN_TEXT, "output": PLAIN_TEXT}
        reply = message("assistant", PLAIN_TEXT)
        call, result = self.tool_step(0, [PLAIN_TEXT])
        singles = [
            message("user", [_text(PLAIN_TEXT), _IMAGE]),
            message("user", [_IMAGE, _text(PLAIN_TEXT)]),
            message("user", [_IMAGE]),
            message("user", [_text(PLAIN_TEXT)]),
            message("user", [_text(""), _text(" two "), _text(PLAIN_TEXT)]),
            message("user", []),
            message("user", None),
            message("assistant", [thinking, _text(PLAIN_TEXT)]),
            message("assistant", [thinking]),
            message(
                "assistant", [thinking | {"thinking": "", "redacted": True}, _text(PLAIN_TEXT)]
            ),
            reply | {"usage": usage, "model": "m", "stopReason": "stop"},
            message("assistant", []) | {"stopReason": "error", "errorMessage": PLAIN_TEXT},
            reply | {"stopReason": "aborted"},
            {"role": "assistant", "content": PLAIN_TEXT, "timestamp": 1},
            custom | {"display": True},
            custom | {"display": False},
            shell | {"excludeFromContext": True},
            {"role": "branchSummary", "summary": PLAIN_TEXT, "fromId": "e1", "timestamp": 1},
            message("developer", PLAIN_TEXT),
            message("tool", PLAIN_TEXT),
            message("USER", PLAIN_TEXT),
            {"role": "user", "content": PLAIN_TEXT},
            *(
                message("user", PLAIN_TEXT) | {"timestamp": at}
                for at in (0, 1.5, 9_999_999_999_999)
            ),
            call,
            result,
            result | {"content": [_IMAGE], "details": None},
            result | {"content": [_text(PLAIN_TEXT), _text("two")]},
            result | {"content": []},
            {key: value for key, value in result.items() if key != "isError"},
        ]
        yield from ([single] for single in [*singles, *_ANY_VALUES])
        for stamps in ((5, 5, 5), (9, 5, 2), (5, 9, 0)):
            yield [message("user", f"m{n}") | {"timestamp": at} for n, at in enumerate(stamps)]


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _fault(key: str, wanted: Json, found: Json) -> str:
    if wanted is ABSENT:
        return f"the head has an extra key, {show(key)}"
    if found is ABSENT:
        return f"the head has no {key}"
    if key == "content":
        return "the head's content is not the header, an empty line and the block"
    return f"the head's {key} is {show(found)}, not {show(wanted)}"
