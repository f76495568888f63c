"""Any function that builds a request to Anthropic's Messages API."""

from collections.abc import Iterator, Sequence
from functools import partial

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles import common
from onehead.checking.profiles.base import ARGUMENTS, IMAGE_DATA, Profile
from onehead.checking.profiles.common import PAGE_URL, SIGNATURE, typed, without
from onehead.checking.profiles.forms import Form, some, tagged
from onehead.core.model import Json


def _is_text(value: Json) -> bool:
    return isinstance(value, str) and bool(value.replace("\ufeff", "").strip())


def _blocks(forms: dict[str, Form]) -> Form:
    marked = {
        kind: form | {"cache_control?": (None, {"type": "ephemeral", "ttl?": str})}
        for kind, form in forms.items()
    }
    return some(_typed(marked))


_typed = partial(tagged, "type", closed=True)
_SOURCE = _typed(
    {
        "base64": {"media_type": str, "data": str},
        "text": {"media_type": str, "data": str},
        "content": {"content": (str, list)},
        "url": {"url": str},
        "file": {"file_id": str},
    }
)
_PLACES = {
    "char_location": {"start_char_index": 0, "end_char_index": 1},
    "page_location": {"start_page_number": 1, "end_page_number": 2},
    "content_block_location": {"start_block_index": 0, "end_block_index": 1},
}
_CITATIONS = [
    *(typed(kind, document_index=0, document_title=None, **at) for kind, at in _PLACES.items()),
    typed("web_search_result_location", url=PAGE_URL, title=PLAIN_TEXT, encrypted_index=SIGNATURE),
    typed("search_result_location", source=PAGE_URL, title=None, search_result_index=0)
    | _PLACES["content_block_location"],
]
_CITATION = _typed({one["type"]: dict.fromkeys([*one, "cited_text"], object) for one in _CITATIONS})
_TEXT_BLOCK: dict[str, dict[str, Form]] = {
    "text": {"text": _is_text, "citations?": (None, [_CITATION])}
}
_MEDIA = _TEXT_BLOCK | {
    "image": {"source": _SOURCE, "transformations?": (None, dict)},
    "document": {
        "source": _SOURCE,
        "title?": (None, str),
        "context?": (None, str),
        "citations?": (None, dict),
    },
    "search_result": {
        "source": str,
        "title": str,
        "content": _blocks(_TEXT_BLOCK),
        "citations?": dict,
    },
}
_CALL: dict[str, Form] = {
    "id": str,
    "name": _is_text,
    "input": dict,
    "caller?": (None, {"type": str, "tool_id?": str}),
    "toolset_name?": (None, str),
}
_OUTPUT = (str, _blocks(_MEDIA | {"tool_reference": {"tool_name": str}}))
_USER = _MEDIA | {
    "tool_result": {
        "tool_use_id": str,
        "content?": _OUTPUT,
        "is_error?": bool,
        "status?": str,
        "toolset_name?": (None, str),
    },
    "container_upload": {"file_id": str},
}
_RUN = {"stdout": PLAIN_TEXT, "stderr": "", "return_code": 0, "content": []}
_DOCUMENT = typed("document", source=typed("text", media_type="text/plain", data=PLAIN_TEXT))
_SERVER_OUTPUTS: dict[str, Json] = {
    "web_search": [
        typed("web_search_result", url=PAGE_URL, title=PLAIN_TEXT, encrypted_content=SIGNATURE)
    ],
    "web_fetch": typed("web_fetch_result", url=PAGE_URL, content=_DOCUMENT),
    "code_execution": typed("code_execution_result", **_RUN),
    "bash_code_execution": typed("bash_code_execution_result", **_RUN),
    "text_editor_code_execution": typed(
        "text_editor_code_execution_view_result", file_type="text", content=PLAIN_TEXT
    ),
}
_RAN = {"stdout": str, "stderr": str, "return_code": int, "content": list}
_SERVER_OUTPUT = tagged(
    "type",
    {
        "web_search_result": {"url": str, "title": str, "encrypted_content": str},
        "web_fetch_result": {"url": str, "content": _typed(_MEDIA)},
        "code_execution_result": _RAN,
        "bash_code_execution_result": _RAN,
        "text_editor_code_execution_view_result": {"file_type": str, "content": str},
        **{f"{tool}_tool_result_error": {"error_code": str} for tool in _SERVER_OUTPUTS},
    },
)
_SERVER_RESULT = {
    "tool_use_id": str,
    "content": (_SERVER_OUTPUT, [_SERVER_OUTPUT]),
    "caller?": (None, dict),
}
_ASSISTANT = _TEXT_BLOCK | {
    "thinking": {"thinking": str, "signature": _is_text},
    "redacted_thinking": {"data": str},
    "tool_use": _CALL,
    "server_tool_use": _CALL,
    **{f"{tool}_tool_result": _SERVER_RESULT for tool in _SERVER_OUTPUTS},
}
# No system role: sound code moves such a message into `system`, which changes the history.
_is_message = tagged(
    "role",
    {
        "user": {"content": (_is_text, _blocks(_USER))},
        "assistant": {"content": (_is_text, _blocks(_ASSISTANT))},
    },
    closed=True,
)
_TEXT = typed("text", text=PLAIN_TEXT)
_IMAGE = typed("image", source=typed("base64", media_type="image/png", data=IMAGE_DATA))
_FOUND = typed("search_result", source=PAGE_URL, title=PLAIN_TEXT, content=[_TEXT])
_THINKING = typed("thinking", thinking=PLAIN_TEXT, signature=SIGNATURE)
_MARKER = {"cache_control": typed("ephemeral")}


class Anthropic(Profile):
    name = "anthropic"
    results = "a mapping with messages, or a pair (system, messages)"

    def read(self, result: Json) -> list[Json] | None:
        return common.read_request(result, "system", "messages")

    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        return common.top_level_faults(head, "system", {"type": "text", "text": str})

    def is_valid(self, messages: list[Json]) -> bool:
        if not all(map(_is_message, messages)) or (messages and _ends_in_space(messages[-1])):
            return False
        contents = [m["content"] if isinstance(m["content"], list) else [] for m in messages]
        return all(map(_is_in_order, filter(None, contents))) and common.answered_at_once(
            (_ids(blocks, "tool_result"), _ids(blocks, "tool_use")) if blocks else ([], [])
            for blocks in contents
        )

    def message(self, role: str, content: Json) -> Json:
        return {"role": role, "content": content}

    def tool_step(
        self, number: int, outputs: Sequence[str], failed: bool = False, name: str = "read"
    ) -> list[Json]:
        by_id = common.call_ids(number, outputs, "toolu")
        calls = [typed("tool_use", id=call, name=name, input=ARGUMENTS) for call in by_id]
        error = {"is_error": True} if failed else {}
        results = [
            typed("tool_result", tool_use_id=call, content=output, **error)
            for call, output in by_id.items()
        ]
        return [self.message("assistant", calls), self.message("user", results)]

    def shapes(self) -> Iterator[list[Json]]:
        yield from ([self.message("user", blocks)] for blocks in _user_blocks())
        yield from ([self.message("assistant", blocks)] for blocks in _reply_blocks())
        calls, results = (m["content"] for m in self.tool_step(0, [PLAIN_TEXT, PLAIN_TEXT]))
        call, result = calls[0], results[0]
        outputs = (_TEXT, _IMAGE, _DOCUMENT, _FOUND, typed("tool_reference", tool_name="read"))
        toolset = {"toolset_name": "files"}
        for asked, answered in [
            ([_TEXT, call], [result, _TEXT]),
            ([_THINKING, call], [result | {"is_error": False}]),
            ([call | {"input": {}}], [without(result, "content")]),
            ([call], [result | {"is_error": True, "status": "failed"}]),
            *(([call], [result | {"content": [output]}]) for output in outputs),
            ([call | _MARKER], [result | _MARKER]),
            ([call | toolset | {"caller": typed("direct")}], [result | toolset]),
            (calls, results[::-1]),
        ]:
            yield [self.message("assistant", asked), self.message("user", answered)]


def _user_blocks() -> Iterator[list[Json]]:
    file = typed("file", file_id="file_1")
    pdf = typed("base64", media_type="application/pdf", data=common.PDF_DATA)
    cited = {"citations": {"enabled": True}}
    yield from ([_TEXT], [_TEXT, _TEXT], [_TEXT, _IMAGE], [_IMAGE], [_TEXT | _MARKER])
    yield [_TEXT | {"cache_control": typed("ephemeral", ttl="1h")}]
    yield [typed("image", source=typed("url", url=common.IMAGE_URL))]
    yield [typed("image", source=file, transformations={"oversized_image": "downsize"})]
    yield [typed("image", source=typed("base64", media_type="image/jpeg", data="AAAA"))]
    yield from ([_DOCUMENT], [_DOCUMENT | cited | {"title": PLAIN_TEXT, "context": PLAIN_TEXT}])
    for source in (pdf, typed("url", url=common.PDF_URL), file, typed("content", content=[_TEXT])):
        yield [typed("document", source=source), _TEXT]
    yield from ([_FOUND], [_FOUND | cited], [typed("container_upload", file_id="file_1")])


def _reply_blocks() -> Iterator[list[Json]]:
    yield from ([_TEXT], [_TEXT | {"citations": None}], [_THINKING, _TEXT])
    yield [_THINKING | {"thinking": ""}, _TEXT]
    yield [typed("redacted_thinking", data=SIGNATURE), _TEXT]
    yield from ([_TEXT | {"citations": [one | {"cited_text": PLAIN_TEXT}]}] for one in _CITATIONS)
    error = typed("web_search_tool_result_error", error_code="unavailable")
    for tool, output in [*_SERVER_OUTPUTS.items(), ("web_search", error)]:
        call = typed("server_tool_use", id="srvtoolu_1", name=tool, input=ARGUMENTS)
        yield [call, typed(f"{tool}_tool_result", tool_use_id=call["id"], content=output), _TEXT]


def _ids(blocks: list[Json], kind: str) -> list[str]:
    return [block.get("id", block.get("tool_use_id")) for block in blocks if block["type"] == kind]


def _is_in_order(blocks: list[Json]) -> bool:
    """Results come first, thinking never last, and a server's tool has its result beside it."""
    results = [block["type"] == "tool_result" for block in blocks]
    served = [block["tool_use_id"] for block in blocks if block["type"].endswith("_tool_result")]
    return (
        results == sorted(results, reverse=True)
        and not blocks[-1]["type"].endswith("thinking")
        and served == _ids(blocks, "server_tool_use")
    )


def _ends_in_space(last: Json) -> bool:
    """The model continues a last reply, and the API refuses one that ends in white space."""
    content = last["content"]
    text: str = content if isinstance(content, str) else content[-1].get("text", "")
    return last["role"] == "assistant" and text != text.rstrip()
