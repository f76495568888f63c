"""Any function that builds a request to Gemini's generateContent."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles import common
from onehead.checking.profiles.base import (
    ARGUMENTS,
    IMAGE_DATA,
    Profile,
    ToolCall,
    is_pair,
    top_level,
)
from onehead.checking.profiles.common import NAME, SIGNATURE
from onehead.checking.profiles.forms import Form, like, some, tagged
from onehead.core.model import Json

_FIELDS = ("systemInstruction", "system_instruction")
_FREE_JSON = ("args", "response", "partMetadata")
_TEXT = {"text": PLAIN_TEXT}
_IMAGE = {"inlineData": {"mimeType": "image/png", "data": IMAGE_DATA}}
_FILE = {"fileData": {"mimeType": "application/pdf", "fileUri": common.PDF_URL}}
_SIGNED = {"thoughtSignature": SIGNATURE}
_METADATA: list[tuple[str, str, Json]] = [
    ("image/png", "mediaResolution", {"level": "MEDIA_RESOLUTION_LOW"}),
    ("image/png", "imageMetadata", {"referenceType": "BASE_IMAGE"}),
    ("video/mp4", "mediaProcessing", "STATIC"),
    ("video/mp4", "videoMetadata", {"startOffset": "1s", "endOffset": "2.5s", "fps": 0.5}),
    ("audio/wav", "audioMetadata", {"startOffset": "1s", "endOffset": "2s"}),
    ("audio/wav", "audioTranscription", {"text": PLAIN_TEXT, "finished": True}),
    ("application/pdf", "documentMetadata", {"startPage": 1, "endPage": 2}),
    ("text/csv", "spreadsheetMetadata", {"sheetIndex": 0}),
]
_PDF = {"mimeType": "application/pdf", "data": common.PDF_DATA, "displayName": common.PDF_NAME}
_USER_TURNS: list[list[Json]] = [
    *([_TEXT, _TEXT], [_TEXT, _IMAGE], [_IMAGE], [_IMAGE, _TEXT], [_FILE, _TEXT]),
    [{"inlineData": _PDF}],
    [{"inlineData": {"mimeType": "audio/wav", "data": common.AUDIO_DATA}}],
    [_TEXT | {"partMetadata": ARGUMENTS}],
    [_TEXT | {"speechMetadata": {"speaker": "A"}}],
    *(
        [{"fileData": {"mimeType": kind, "fileUri": common.PAGE_URL}, key: value}]
        for kind, key, value in _METADATA
    ),
]
_CODE = {"language": "PYTHON", "code": PLAIN_TEXT}
_RAN = {"outcome": "OUTCOME_OK", "output": PLAIN_TEXT}
_SEARCH = {"id": "search_0_0", "toolType": "GOOGLE_SEARCH_WEB"}
_MODEL_TURNS: list[list[Json]] = [
    *([_TEXT, _TEXT], [_TEXT | {"thought": True}, _TEXT], [_TEXT | {"thought": False}]),
    *([_TEXT | _SIGNED], [_TEXT, {"text": ""} | _SIGNED], [_IMAGE | _SIGNED]),
    [{"executableCode": _CODE}, {"codeExecutionResult": _RAN}],
    [
        {"executableCode": _CODE | {"id": "code_0_0"}},
        {"codeExecutionResult": {"id": "code_0_0", "outcome": "OUTCOME_FAILED"}},
    ],
    [{"toolCall": _SEARCH | {"args": ARGUMENTS}}, {"toolResponse": _SEARCH | {"response": {}}}],
]

_OF_A_CALL = {"name": NAME, "id?": common.CALL_ID}
_A_CALL = {"functionCall": _OF_A_CALL | {"args?": dict}, "thoughtSignature?": SIGNATURE}
_A_RESPONSE = _OF_A_CALL | {
    "response": dict,
    "scheduling?": "SILENT",
    "willContinue?": bool,
    "parts?": like([_IMAGE, _FILE]),
}


def _parts(turns: list[list[Json]], of_a_step: Form) -> Form:
    forms = [like(part, lambda v: isinstance(v, str) and v != "") for t in turns for part in t]
    return {"parts": some((forms[0], of_a_step, *forms[1:]))}


_is_content = tagged(
    "role",
    {
        "user": _parts(_USER_TURNS, {"functionResponse": _A_RESPONSE}),
        "model": _parts(_MODEL_TURNS, _A_CALL),
    },
)


class Gemini(Profile):
    name = "gemini"
    results = "a mapping with contents, or a pair (system instruction, contents)"

    def read(self, result: Json) -> list[Json] | None:
        if is_pair(result):
            result = {_FIELDS[0]: result[0], "contents": result[1]}
        if not isinstance(result, dict) or not isinstance(result.get("contents"), list):
            return None
        places = {field: result.get(field) for field in _FIELDS}
        if isinstance(config := result.get("config"), dict):
            places |= {f"config.{field}": config.get(field) for field in _FIELDS}
        heads = (top_level(at, _instructions(_respelled(value))) for at, value in places.items())
        return [*(head for found in heads for head in found), *_respelled(result["contents"])]

    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        return common.top_level_faults(head, _FIELDS[0], {"text": str})

    def is_well_formed(self, turn: list[Json]) -> bool:
        if not all(map(_is_content, turn)):
            return False
        calls = [[part for part in m["parts"] if "functionCall" in part] for m in turn]
        ids = [part["functionCall"].get("id") for parts in calls for part in parts]
        is_signed = all("thoughtSignature" in parts[0] for parts in calls if parts)
        return is_signed and common.are_unique(list(filter(None, ids)))

    def message(self, role: str, content: Json) -> Json:
        parts = [{"text": content}] if isinstance(content, str) else content
        return {"role": "model" if role == "assistant" else role, "parts": parts}

    def may_follow(self, last: Json | None, message: Json) -> bool:
        if last is None:  # Google's chat clients refuse any other.
            return bool(message["role"] == "user")
        return last["role"] == "user" or not any(
            "functionCall" in part for part in message["parts"]
        )

    def text_parts(self, texts: Sequence[str]) -> Json:
        return [{"text": text} for text in texts]

    def written(self, calls: list[ToolCall], text: str) -> list[Json]:
        said = self.text_parts([text] if text else [])
        first, *others = (
            {"functionCall": {"id": c.id, "name": c.name, "args": c.arguments}} for c in calls
        )
        outputs = ({"error" if call.failed else "output": call.output} for call in calls)
        results = [
            {"functionResponse": {"id": call.id, "name": call.name, "response": output}}
            for call, output in zip(calls, outputs, strict=True)
        ]
        reply = self.message("model", [*said, first | _SIGNED, *others])
        return [reply, self.message("user", results)]

    def shapes(self) -> Iterator[list[Json]]:
        yield from ([self.message("user", parts)] for parts in _USER_TURNS)
        yield from ([self.message("model", parts)] for parts in _MODEL_TURNS)
        call = {"functionCall": {"name": "read", "args": ARGUMENTS}} | _SIGNED
        response = {"name": "read", "response": ARGUMENTS}
        result = {"functionResponse": response}
        other_call = {"functionCall": {"name": "read", "args": {"page": 2}}}
        other_result = {"functionResponse": response | {"response": {"output": "two"}}}
        extras: tuple[Json, ...] = (
            {"parts": [_IMAGE]},
            {"parts": [_FILE]},
            {"response": {}},
            {"scheduling": "SILENT", "willContinue": False},
        )
        for asked, answered in [
            ([call], [result]),
            ([call | {"functionCall": {"name": "read"}}], [result]),
            ([_TEXT, call], [result, _TEXT]),
            ([call, common.without(call, "thoughtSignature")], [result, result]),
            ([call, other_call], [result, other_result]),
            *(([call], [{"functionResponse": response | extra}]) for extra in extras),
        ]:
            yield [self.message("model", asked), self.message("user", answered)]


def _instructions(value: Json) -> Json:
    """A string or a list of parts, from any of the forms that the SDK takes."""
    if isinstance(value, dict):
        value = value.get("parts", []) if value.keys() & {"parts", "role"} else value
    if not isinstance(value, dict | list):
        return value
    items = value if isinstance(value, list) else [value]
    parts = [{"text": item} if isinstance(item, str) else item for item in items]
    return [part for part in parts if part not in (None, {}, {"text": ""})]


def _respelled(value: Json) -> Json:
    """REST's spelling, without nulls. The SDK takes either, and writes both."""
    if isinstance(value, list):
        return [_respelled(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {}
    for key, item in value.items():
        if item is not None:
            name = _camel_case(key)
            fields[name] = item if name in _FREE_JSON or isinstance(item, str) else _respelled(item)
    return fields


@lru_cache(maxsize=256)
def _camel_case(key: str) -> str:
    return re.sub(r"(?<=[a-z])_([a-z])", lambda match: match[1].upper(), key)
