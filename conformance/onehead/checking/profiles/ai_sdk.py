"""Any function over the Vercel AI SDK's ModelMessage, as versions 6 and 7 both have it."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles import common
from onehead.checking.profiles.base import ARGUMENTS, IMAGE_DATA, Profile, ToolCall, top_level
from onehead.checking.profiles.common import NAME, SIGNATURE, typed, without
from onehead.checking.profiles.forms import like, matcher, some, tagged
from onehead.checking.refusals.common import parts_of
from onehead.checking.values import role_of
from onehead.core.model import Json

_TEXT = typed("text", text=PLAIN_TEXT)
_IMAGE = typed("image", image=IMAGE_DATA, mediaType="image/png")
_FILE = typed("file", data=common.PDF_DATA, mediaType="application/pdf")
_MEDIA = [
    *(_IMAGE, typed("image", image=common.IMAGE_URL), typed("image", image=common.IMAGE_DATA_URL)),
    *(_FILE, _FILE | {"data": common.PDF_URL, "filename": common.PDF_NAME}),
]
_REASONING = typed("reasoning", text=PLAIN_TEXT)
_SIGNED = {"providerOptions": {"anthropic": {"signature": SIGNATURE}}}
_MARKERS = [
    {"providerOptions": {"anthropic": {"cacheControl": typed("ephemeral")}}},
    {"providerOptions": {"bedrock": {"cachePoint": typed("default")}}},
]
_OUTPUTS = [
    *(typed(kind, value=PLAIN_TEXT) for kind in ("text", "error-text")),
    *(typed(kind, value=ARGUMENTS) for kind in ("json", "error-json")),
    typed("content", value=[_TEXT, typed("image-data", data=IMAGE_DATA, mediaType="image/png")]),
    typed("content", value=[_TEXT, _TEXT | {"text": "two"}]),
    typed("execution-denied", reason=PLAIN_TEXT),
]
_REQUEST = typed("tool-approval-request", approvalId="approval_0_0", toolCallId="call_0_0")
_RESPONSE = typed("tool-approval-response", approvalId="approval_0_0", approved=True)

_OPTIONS = {"providerOptions?": dict}
_OF_A_CALL = _OPTIONS | {"toolCallId": common.CALL_ID, "toolName": NAME}
_A_CALL = _OF_A_CALL | typed("tool-call", input=dict) | {"providerExecuted?": bool}
_A_RESULT = _OF_A_CALL | typed("tool-result", output=tuple(map(like, _OUTPUTS)))
_USERS = tuple(like(part) | _OPTIONS for part in (_TEXT, *_MEDIA))
_REPLIES = tuple(like(part) | _OPTIONS for part in (_TEXT, _REASONING, _FILE, _REQUEST))
_is_message = tagged(
    "role",
    {
        "system": _OPTIONS | {"content": str},
        "user": _OPTIONS | {"content": (str, some(_USERS)), "summary?": bool},
        "assistant": _OPTIONS | {"content": (str, some((_A_CALL, _A_RESULT, *_REPLIES)))},
        "tool": _OPTIONS | {"content": some((_A_RESULT, like(_RESPONSE)))},
    },
    closed=False,
)
_are_system_messages = matcher([{"role": "system", "content": str}], closed=False)


class AiSdk(Profile):
    name = "ai-sdk"
    results = "a list, or a mapping with messages and system or instructions"
    leading_roles = ("system",)

    def read(self, result: Json) -> list[Json] | None:
        if not isinstance(result, dict):
            return result if common.is_message_list(result) else None
        if not isinstance(result.get("messages"), list):
            return None
        heads = (top_level(key, _as_parts(result.get(key))) for key in ("system", "instructions"))
        return [*(head for found in heads for head in found), *result["messages"]]

    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        if common.is_top_level(head):
            wrong = common.top_level_faults(head, "", {"role": "system", "text": str})
            return dict.fromkeys(wrong, "the instructions are neither a string nor system messages")
        if role_of(head) == "system" and not isinstance(head.get("content"), str):
            return {"content": "the content of a system message is not a string"}
        return common.message_faults(head, ("system", "user"))

    def is_well_formed(self, turn: list[Json]) -> bool:
        if not all(map(_is_message, turn)):
            return False
        steps: list[tuple[list[str], list[str]]] = []
        for before, message in pairwise([None, *turn]):
            asked, answered = (
                _ids(message, "-call", "-request"),
                _ids(message, "-result", "-response"),
            )
            if role_of(before) == role_of(message) == "tool":
                steps[-1][0].extend(answered.elements())
            else:  # A provider's own tool has its result beside it.
                steps.append(([*(answered - asked).elements()], [*(asked - answered).elements()]))
        return common.are_in_whole_steps(steps)

    def written(self, calls: list[ToolCall], text: str) -> list[Json]:
        said = self.text_parts([text] if text else [])
        asked = [
            typed("tool-call", toolCallId=c.id, toolName=c.name, input=c.arguments) for c in calls
        ]
        outputs = (
            typed("error-text" if call.failed else "text", value=call.output) for call in calls
        )
        results = [
            typed("tool-result", toolCallId=call.id, toolName=call.name, output=output)
            for call, output in zip(calls, outputs, strict=True)
        ]
        return [self.message("assistant", said + asked), self.message("tool", results)]

    def shapes(self) -> Iterator[list[Json]]:
        user, reply, tool = (partial(self.message, role) for role in ("user", "assistant", "tool"))
        for parts in ([_TEXT], [_TEXT | {"text": ""}, _TEXT], [_TEXT, _IMAGE], [_IMAGE, _TEXT]):
            yield [user(parts)]
        yield from ([user([part])] for part in _MEDIA)
        yield from ([user(PLAIN_TEXT) | fields] for fields in (*_MARKERS, {"summary": True}))
        yield [user([_TEXT | _MARKERS[0]])]
        yield [self.message("system", PLAIN_TEXT) | _MARKERS[0]]
        for parts in ([_TEXT], [_REASONING], [_REASONING | _SIGNED, _TEXT], [_TEXT, _FILE]):
            yield [reply(parts)]
        calls, results = (m["content"] for m in self.tool_step(0, [PLAIN_TEXT, PLAIN_TEXT]))
        call, result = calls[0], results[0]
        yield from ([reply([call]), tool([result | {"output": out}])] for out in _OUTPUTS[2:])
        yield [reply([_REASONING | _SIGNED, _TEXT, call | {"input": {}}]), tool([result])]
        yield [reply([call | {"providerExecuted": True}, result, _TEXT])]
        yield [reply([call, _REQUEST]), tool([_RESPONSE]), tool([result])]
        yield [reply(calls), *(tool([one]) for one in results[::-1])]


def _ids(message: Json, *endings: str) -> Counter[str]:
    parts = (part for part in parts_of(message) if part["type"].endswith(endings))
    return Counter(part.get("approvalId", part.get("toolCallId")) for part in parts)


def _as_parts(instructions: Json) -> Json:
    """One system message or several are the parts of one head. Anything else stays as it is."""
    messages = [instructions] if isinstance(instructions, dict) else instructions
    if not _are_system_messages(messages):
        return instructions
    return [without(m, "content") | {"text": m["content"]} for m in messages if m["content"]]
