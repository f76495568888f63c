"""Any function that builds a request to Anthropic's Messages API."""

from collections.abc import Iterator
from functools import partial

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles import common
from onehead.checking.profiles.base import ARGUMENTS, IMAGE_DATA, Profile, ToolCall
from onehead.checking.profiles.common import NAME, PAGE_URL, SIGNATURE, typed, without
from onehead.checking.profiles.forms import Form, is_text, like, some, tagged
from onehead.checking.refusals.common import parts_of
from onehead.core.model import Json

_TEXT = typed("text", text=PLAIN_TEXT)
_FILE = typed("file", file_id="file_1")
_IMAGE = typed("image", source=typed("base64", media_type="image/png", data=IMAGE_DATA))
_DOCUMENT = typed("document", source=typed("text", media_type="text/plain", data=PLAIN_TEXT))
_FOUND = typed("search_result", source=PAGE_URL, title="A page", content=[_TEXT])
_TOOL = typed("tool_reference", tool_name="read")
_THINKING = typed("thinking", thinking=PLAIN_TEXT, signature=SIGNATURE)
_MARKER = {"cache_control": typed("ephemeral")}
# Citations are on for all of a request's documents or for none.
_UNCITED = {"citations": {"enabled": False}}
_MEDIA = [
    *(_IMAGE, _DOCUMENT, _FOUND, _FOUND | _UNCITED, typed("container_upload", file_id="file_1")),
    typed("image", source=typed("url", url=common.IMAGE_URL)),
    typed("image", source=_FILE, transformations={"oversized_image": "downsize"}),
    _DOCUMENT | _UNCITED | {"title": "A page", "context": PLAIN_TEXT},
    typed("document", source=typed("base64", media_type="application/pdf", data=common.PDF_DATA)),
    typed("document", source=typed("url", url=common.PDF_URL)),
    typed("document", source=_FILE),
    typed("document", source=typed("content", content=[_TEXT])),
]

_BLOCKS = {"start_block_index": 0, "end_block_index": 1}
_FIRST = {"document_index": 0, "document_title": None}
_PLACES = [
    typed("char_location", **_FIRST, start_char_index=0, end_char_index=1),
    typed("page_location", **_FIRST, start_page_number=1, end_page_number=2),
    typed("content_block_location", **_FIRST, **_BLOCKS),
    typed("web_search_result_location", url=PAGE_URL, title="A page", encrypted_index=SIGNATURE),
    typed("search_result_location", source=PAGE_URL, title=None, search_result_index=0, **_BLOCKS),
]
_CITED = [_TEXT | {"citations": [place | {"cited_text": PLAIN_TEXT}]} for place in _PLACES]


def _served(tool: str, output: Json, name: str = "") -> list[Json]:
    call = typed("server_tool_use", id="srvtoolu_0_0", name=name or tool, input=ARGUMENTS)
    return [call, typed(f"{tool}_tool_result", tool_use_id=call["id"], content=output)]


_RUN = {"stdout": PLAIN_TEXT, "stderr": "", "return_code": 0, "content": []}
_HIT = typed("web_search_result", url=PAGE_URL, title=PLAIN_TEXT, encrypted_content=SIGNATURE)
_VIEW = typed("text_editor_code_execution_view_result", file_type="text", content=PLAIN_TEXT)
_TOOLS = typed("tool_search_tool_search_result", tool_references=[_TOOL])
_BEFORE_A_TEXT = [
    [_THINKING],
    [_THINKING | {"thinking": ""}],
    [typed("redacted_thinking", data=SIGNATURE)],
    _served("web_search", [_HIT]),
    _served("web_search", typed("web_search_tool_result_error", error_code="unavailable")),
    _served("web_fetch", typed("web_fetch_result", url=PAGE_URL, content=_DOCUMENT)),
    _served("code_execution", typed("code_execution_result", **_RUN)),
    _served("bash_code_execution", typed("bash_code_execution_result", **_RUN)),
    _served("text_editor_code_execution", _VIEW),
    _served("tool_search", _TOOLS, "tool_search_tool_regex"),
    [
        typed("mcp_tool_use", id="mcptoolu_0_0", name="read", server_name="files", input=ARGUMENTS),
        typed("mcp_tool_result", tool_use_id="mcptoolu_0_0", is_error=False, content=[_TEXT]),
    ],
    [typed("compaction", content=PLAIN_TEXT)],
]

_like = partial(like, text=is_text)
_MARKED: dict[str, Form] = {"cache_control?": {"type": "ephemeral", "ttl?": ("5m", "1h")}}
_A_TEXT = _MARKED | {"type": "text", "text": is_text, "citations?": None}
_OF_A_TOOL = _MARKED | {"toolset_name?": NAME}
_A_CALL = _OF_A_TOOL | typed("tool_use", id=common.CALL_ID, name=NAME, input=dict)
_A_RESULT = _OF_A_TOOL | typed("tool_result", tool_use_id=str)
_OUTPUTS = some((_A_TEXT, *map(_like, [*_MEDIA, _TOOL])))
_USERS = (
    _A_TEXT,
    _A_RESULT | {"content?": (str, _OUTPUTS), "is_error?": False},
    _A_RESULT | {"content": (is_text, _OUTPUTS), "is_error": True},
    _A_RESULT | {"content": (is_text, _OUTPUTS), "status": "failed"},
    *map(_like, _MEDIA),
)
_REPLIES = (
    _A_TEXT,
    _A_CALL | {"caller?": typed("direct")},
    *(_like(block) for blocks in (*_BEFORE_A_TEXT, _CITED) for block in blocks),
)
_is_message = tagged(
    "role",
    {
        "user": {"content": (is_text, some(_USERS))},
        "assistant": {"content": (is_text, some(_REPLIES))},
        "system": {"content": (is_text, some(_A_TEXT))},
    },
)


class Anthropic(Profile):
    name = "anthropic"
    results = "a mapping with messages, or a pair (system, messages)"
    call_prefix = "toolu"

    def read(self, result: Json) -> list[Json] | None:
        return common.read_request(result, "system", "messages")

    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        return common.top_level_faults(head, "system", {"type": "text", "text": str})

    def is_well_formed(self, turn: list[Json]) -> bool:
        if not all(map(_is_message, turn)) or not all(map(self.may_follow, turn, turn[1:])):
            return False
        contents = [m["content"] for m in turn if isinstance(m["content"], list)]
        return (
            _may_end(turn[-1])
            and all(map(_is_whole, contents))
            and common.are_unique([b["id"] for blocks in contents for b in blocks if "id" in b])
            and common.are_in_whole_steps(
                (_ids(parts_of(m), "tool_result"), _ids(parts_of(m), "tool_use")) for m in turn
            )
        )

    def may_follow(self, last: Json | None, message: Json) -> bool:
        if last is None:  # Bedrock refuses any other.
            return bool(message["role"] == "user")
        if last["role"] == "system":
            return bool(message["role"] == "assistant")
        # Neighbours of one role are joined, and thinking has to stay at the start of its reply.
        opens = message["role"] == "system" or _is_thinking(message["content"][0])
        return last["role"] == "user" or not opens

    def written(self, calls: list[ToolCall], text: str) -> list[Json]:
        said = self.text_parts([text] if text else [])
        asked = [typed("tool_use", id=c.id, name=c.name, input=c.arguments) for c in calls]
        results = [
            typed("tool_result", tool_use_id=c.id, content=c.output)
            | ({"is_error": True} if c.failed else {})
            for c in calls
        ]
        return [self.message("assistant", said + asked), self.message("user", results)]

    def shapes(self) -> Iterator[list[Json]]:
        user, reply = partial(self.message, "user"), partial(self.message, "assistant")
        for blocks in ([_TEXT], [_TEXT, _TEXT], [_TEXT, _IMAGE], [_IMAGE, _TEXT]):
            yield [user(blocks)]
        yield [user([_TEXT | _MARKER])]
        yield [user([_TEXT | {"cache_control": typed("ephemeral", ttl="1h")}])]
        yield from ([user([block])] for block in _MEDIA)
        yield from ([reply([_TEXT])], [reply([_TEXT | {"citations": None}])])
        yield from ([reply([*blocks, _TEXT])] for blocks in _BEFORE_A_TEXT)
        yield [user([_DOCUMENT, _FOUND]), reply(_CITED)]
        yield [reply("So \n"), user(PLAIN_TEXT)]
        yield [self.message("system", PLAIN_TEXT), reply(PLAIN_TEXT)]
        calls, results = (m["content"] for m in self.tool_step(0, [PLAIN_TEXT, PLAIN_TEXT]))
        call, result = calls[0], results[0]
        outputs = (_TEXT, _IMAGE, _DOCUMENT, _FOUND, _TOOL)
        toolset = {"toolset_name": "files"}
        for asked, answered in [
            ([_TEXT, call], [result, _TEXT]),
            ([_THINKING, call], [result | {"is_error": False}]),
            ([call | {"input": {}}], [without(result, "content")]),
            ([call], [result | {"status": "failed"}]),
            *(([call], [result | {"content": [output]}]) for output in outputs),
            ([call], [result | {"content": self.text_parts([PLAIN_TEXT, "two"])}]),
            ([call], [result | {"content": [_IMAGE, _TEXT]}]),
            ([call | _MARKER], [result | _MARKER]),
            ([call | toolset | {"caller": typed("direct")}], [result | toolset]),
            (calls, results[::-1]),
        ]:
            yield [reply(asked), user(answered)]


def _ids(blocks: list[Json], *kinds: str) -> list[str]:
    return [block.get("id", block.get("tool_use_id")) for block in blocks if block["type"] in kinds]


def _is_thinking(block: Json) -> bool:
    return isinstance(block, dict) and block["type"].endswith("thinking")


def _is_whole(blocks: list[Json]) -> bool:
    """Thinking is never last, and a server's tool has its result beside it."""
    served = [block["tool_use_id"] for block in blocks if block["type"].endswith("_tool_result")]
    return not _is_thinking(blocks[-1]) and served == _ids(
        blocks, "server_tool_use", "mcp_tool_use"
    )


def _may_end(last: Json) -> bool:
    """The model continues a last reply, and the API refuses one that ends in white space.

    It takes a last system message, but then no user's turn could follow.
    """
    content = last["content"]
    text: str = content if isinstance(content, str) else content[-1].get("text", "")
    return bool(last["role"] == "user" or (last["role"] == "assistant" and text == text.rstrip()))
