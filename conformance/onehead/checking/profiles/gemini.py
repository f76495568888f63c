"""Any function that builds a request to Gemini's generateContent."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles import common
from onehead.checking.profiles.base import ARGUMENTS, IMAGE_DATA, Profile, is_pair, top_level
from onehead.checking.profiles.common import SIGNATURE
from onehead.checking.profiles.forms import Form, matcher, some, tagged
from onehead.core.model import Json

_FIELDS = ("systemInstruction", "system_instruction")
_FREE_JSON = ("args", "response", "partMetadata")
_MEDIA: dict[str, Form] = {
    "inlineData": {"mimeType": str, "data": str, "displayName?": str},
    "fileData": {"fileUri": str, "mimeType?": str, "displayName?": str},
}
_RESPONSE = {
    "name": str,
    "response": dict,
    "id?": str,
    "scheduling?": str,
    "willContinue?": bool,
    "parts?": some(tuple({kind: form} for kind, form in _MEDIA.items()), closed=True),
}
_MODEL: dict[str, Form] = {
    "functionCall": {"name": str, "args?": dict, "id?": str},
    "executableCode": {"code": str, "language": str, "id?": str},
    "codeExecutionResult": {"outcome": str, "output?": str, "id?": str},
    "toolCall": {"toolType": str, "args?": dict, "id?": str, "toolName?": str},
    "toolResponse": {"toolType": str, "response?": dict, "id?": str},
}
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
_BESIDE_DATA: dict[str, Form] = {
    "thought?": bool,
    "thoughtSignature?": str,
    "partMetadata?": dict,
    "speechMetadata?": dict,
    **{f"{key}?": type(sample) for _, key, sample in _METADATA},
}


def _parts(kinds: dict[str, Form]) -> Form:
    """A part holds one kind of data. Its text is empty only where it carries a signature."""
    forms = tuple({kind: form} | _BESIDE_DATA for kind, form in ({"text": str} | kinds).items())
    fits = matcher(forms, closed=True)
    return some(lambda part: fits(part) and (part.get("text") != "" or "thoughtSignature" in part))


_is_content = tagged(
    "role",
    {
        "user": {"parts": _parts(_MEDIA | {"functionResponse": _RESPONSE})},
        "model": {"parts": _parts(_MEDIA | _MODEL)},
    },
    closed=True,
)
_TEXT = {"text": PLAIN_TEXT}
_IMAGE = {"inlineData": {"mimeType": "image/png", "data": IMAGE_DATA}}
_FILE = {"fileData": {"mimeType": "application/pdf", "fileUri": common.PDF_URL}}
_SIGNED = {"thoughtSignature": SIGNATURE}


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

    def is_valid(self, messages: list[Json]) -> bool:
        return all(map(_is_content, messages)) and common.answered_at_once(
            (_calls(content, "functionResponse"), _calls(content, "functionCall"))
            for content in messages
        )

    def message(self, role: str, content: Json) -> Json:
        parts = [{"text": content}] if isinstance(content, str) else content
        return {"role": "model" if role == "assistant" else role, "parts": parts}

    def tool_step(
        self, number: int, outputs: Sequence[str], failed: bool = False, name: str = "read"
    ) -> list[Json]:
        by_id, key = common.call_ids(number, outputs), "error" if failed else "output"
        calls = [{"functionCall": {"id": call, "name": name, "args": ARGUMENTS}} for call in by_id]
        results = [
            {"functionResponse": {"id": call, "name": name, "response": {key: output}}}
            for call, output in by_id.items()
        ]
        return [self.message("model", calls), self.message("user", results)]

    def shapes(self) -> Iterator[list[Json]]:
        yield from ([self.message("user", parts)] for parts in _user_parts())
        yield from ([self.message("model", parts)] for parts in _model_parts())
        call = {"functionCall": {"name": "read", "args": ARGUMENTS}}
        response = {"name": "read", "response": ARGUMENTS}
        result = {"functionResponse": response}
        extras: tuple[Json, ...] = (
            {"parts": [_IMAGE]},
            {"parts": [_FILE]},
            {"response": {}},
            {"scheduling": "SILENT", "willContinue": False},
        )
        for asked, answered in [
            ([call], [result]),
            ([{"functionCall": {"name": "read"}}], [result]),
            ([_TEXT, call], [result, _TEXT]),
            ([call | _SIGNED], [result]),
            ([call | _SIGNED, call], [result, result]),
            *(([call], [{"functionResponse": response | extra}]) for extra in extras),
        ]:
            yield [self.message("model", asked), self.message("user", answered)]


def _user_parts() -> Iterator[list[Json]]:
    yield from ([_TEXT, _TEXT], [_TEXT, _IMAGE], [_IMAGE], [_FILE, _TEXT])
    yield [{"inlineData": {"mimeType": "audio/wav", "data": common.AUDIO_DATA}}]
    yield [
        {
            "inlineData": {
                "mimeType": "application/pdf",
                "data": common.PDF_DATA,
                "displayName": "x.pdf",
            }
        }
    ]
    yield [{"fileData": {"fileUri": common.IMAGE_URL, "displayName": "x.png"}}]
    yield from (
        [_TEXT | {"partMetadata": ARGUMENTS}],
        [_TEXT | {"speechMetadata": {"speaker": "A"}}],
    )
    for kind, key, value in _METADATA:
        yield [{"fileData": {"mimeType": kind, "fileUri": common.PAGE_URL}, key: value}]


def _model_parts() -> Iterator[list[Json]]:
    yield from ([_TEXT, _TEXT], [_TEXT | {"thought": True}, _TEXT], [_TEXT | {"thought": False}])
    yield from ([_TEXT | _SIGNED], [_TEXT, {"text": ""} | _SIGNED], [_IMAGE | _SIGNED])
    code = {"language": "PYTHON", "code": PLAIN_TEXT}
    yield [
        {"executableCode": code},
        {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": PLAIN_TEXT}},
    ]
    failure = {"id": "code_1", "outcome": "OUTCOME_FAILED"}
    yield [{"executableCode": code | {"id": "code_1"}}, {"codeExecutionResult": failure}]
    search = {"id": "search_1", "toolType": "GOOGLE_SEARCH_WEB"}
    yield [
        {"toolCall": search | {"args": ARGUMENTS}},
        {"toolResponse": search | {"response": ARGUMENTS}},
    ]


def _calls(content: Json, kind: str) -> list[str]:
    found = [part[kind] for part in content["parts"] if kind in part]
    return [f"{call['name']} {call.get('id')}" for call in found]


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
