"""Any function that builds the input of OpenAI's Responses API."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles import common
from onehead.checking.profiles.base import ARGUMENTS_TEXT, IMAGE_DATA, Profile
from onehead.checking.profiles.common import PAGE_URL, SIGNATURE, typed
from onehead.checking.profiles.forms import Form, matcher, some, tagged
from onehead.core.model import Json

_INPUT_PART = (
    {"type": "input_text", "text": str},
    *({"type": "input_image", "detail": str, key: str} for key in ("image_url", "file_id")),
    *({"type": "input_file", key: str} for key in ("file_data", "file_id", "file_url")),
)
_INPUT = (str, some(_INPUT_PART))
_ANNOTATIONS = [
    typed("url_citation", url=PAGE_URL, title=PLAIN_TEXT, start_index=0, end_index=1),
    typed("file_citation", file_id="file-1", filename="x.pdf", index=0),
    typed("file_path", file_id="file-1", index=0),
]
_ANNOTATION = tagged("type", {one["type"]: dict.fromkeys(one, object) for one in _ANNOTATIONS})
_OUTPUT_PART = tagged(
    "type",
    {"output_text": {"text": str, "annotations": [_ANNOTATION]}, "refusal": {"refusal": str}},
)
_DONE = {"id": str, "status": str}
_KIND = {"type": str}
_MCP = {"id": str, "server_label": str, "name": str, "arguments": str}
_ITEMS: dict[str, dict[str, Form]] = {
    "function_call": {"call_id": str, "name": str, "arguments": str},
    "function_call_output": {"call_id": str, "output": _INPUT},
    "custom_tool_call": {"call_id": str, "name": str, "input": str},
    "custom_tool_call_output": {"call_id": str, "output": _INPUT},
    "computer_call": _DONE | {"call_id": str, "action": _KIND, "pending_safety_checks": list},
    "computer_call_output": {"call_id": str, "output": _KIND},
    "shell_call": {"call_id": str, "action": {"commands": [str]}},
    "shell_call_output": {
        "call_id": str,
        "output": [{"stdout": str, "stderr": str, "outcome": _KIND}],
    },
    "apply_patch_call": {"call_id": str, "status": str, "operation": {"type": str, "path": str}},
    "apply_patch_call_output": {"call_id": str, "status": str},
    "reasoning": {
        "id": str,
        "summary": [_KIND | {"text": str}],
        "content?": (None, [_KIND | {"text": str}]),
    },
    "web_search_call": _DONE | {"action": _KIND},
    "file_search_call": _DONE | {"queries": [str]},
    "code_interpreter_call": _DONE
    | {"code": str, "container_id": str, "outputs": (None, [_KIND | {"logs": str}])},
    "image_generation_call": _DONE | {"result": (None, str)},
    "mcp_list_tools": {"id": str, "server_label": str, "tools": list},
    "mcp_call": _MCP,
    "mcp_approval_request": _MCP,
    "mcp_approval_response": {"approval_request_id": str, "approve": bool},
    "compaction": {"encrypted_content": str},
    "item_reference": {"id": str},
}
_is_item = matcher(
    (
        {"role": ("user", "system", "developer"), "content": _INPUT, "type?": "message"},
        {"role": "assistant", "content": str, "type?": "message"},
        tagged("type", _ITEMS),
        _DONE | {"role": "assistant", "content": some(_OUTPUT_PART), "type": "message"},
    )
)
_CALL_OF = {f"{kind}_output": kind for kind in _ITEMS if f"{kind}_output" in _ITEMS}
_TEXT = typed("input_text", text=PLAIN_TEXT)
_IMAGE = typed("input_image", image_url=common.IMAGE_DATA_URL, detail="auto")
_FILE = typed("input_file", file_id="file-1")
_SAID = typed("output_text", text=PLAIN_TEXT, annotations=[])
_REPLY = typed("message", id="msg_1", role="assistant", status="completed", content=[_SAID])
_REASONING = typed("reasoning", id="rs_1", summary=[])


class Responses(Profile):
    name = "responses"
    results = "a list, a mapping with input, or a pair (instructions, input)"
    leading_roles = ("system", "developer")

    def read(self, result: Json) -> list[Json] | None:
        if common.is_message_list(result):
            return list(result)
        return common.read_request(result, "instructions", "input")

    def text_parts(self, texts: Sequence[str]) -> Json:
        return [_TEXT | {"text": text} for text in texts]

    def shape_faults(self, head: Json, block: str) -> dict[str, str]:
        if common.is_top_level(head):
            return common.top_level_faults(head, "instructions", {"text": str})
        return common.message_faults(head, self.leading_roles)

    def is_valid(self, messages: list[Json]) -> bool:
        if not all(map(_is_item, messages)):
            return False
        unanswered: list[tuple[str, str]] = []
        for item, following in zip_longest(messages, messages[1:]):
            kind = item.get("type")
            if kind in _CALL_OF:
                if (_CALL_OF[kind], item["call_id"]) not in unanswered:
                    return False
                unanswered.remove((_CALL_OF[kind], item["call_id"]))
            elif kind in _CALL_OF.values():
                unanswered.append((kind, item["call_id"]))
            elif unanswered and not _is_the_models(item):
                return False
            # The API refuses reasoning without the item that it led to.
            if kind == "reasoning" and not (following and _is_the_models(following)):
                return False
        return not unanswered

    def message(self, role: str, content: Json) -> Json:
        return {"role": role, "content": content}

    def tool_step(
        self, number: int, outputs: Sequence[str], failed: bool = False, name: str = "read"
    ) -> list[Json]:
        by_id = common.call_ids(number, outputs)
        calls = [
            typed("function_call", call_id=call, name=name, arguments=ARGUMENTS_TEXT)
            for call in by_id
        ]
        results = [
            typed("function_call_output", call_id=call, output="Error: " * failed + output)
            for call, output in by_id.items()
        ]
        return [*calls, *results]

    def shapes(self) -> Iterator[list[Json]]:
        yield from ([self.message("user", parts)] for parts in _user_parts())
        yield [self.message("user", [_TEXT]) | typed("message", status="completed")]
        yield [self.message("developer", PLAIN_TEXT)]
        yield [self.message("system", [_TEXT]) | typed("message")]
        yield [self.message("assistant", PLAIN_TEXT) | {"phase": "commentary"}]
        yield from _replies()
        call, other_call, result, other_result = self.tool_step(0, [PLAIN_TEXT, PLAIN_TEXT])
        done = {"status": "completed"}
        yield [call | done | {"id": "fc_1"}, result | done | {"id": "fco_1"}]
        yield [call | {"arguments": "", "namespace": "files", "caller": typed("direct")}, result]
        yield from ([call, result | {"output": [part]}] for part in (_TEXT, _IMAGE, _FILE))
        yield [_REASONING | {"encrypted_content": SIGNATURE}, call | {"id": "fc_1"}, result]
        yield [call, other_call, other_result, result]
        yield from _built_in_tools()


def _user_parts() -> Iterator[list[Json]]:
    yield from ([_TEXT], [_TEXT | {"text": ""}, _TEXT], [_TEXT, _IMAGE], [_IMAGE], [_FILE])
    yield [typed("input_image", image_url=common.IMAGE_URL, detail="high")]
    yield [typed("input_image", file_id="file-1", detail="low")]
    yield [typed("input_file", filename="x.pdf", file_data=common.PDF_DATA_URL), _TEXT]
    yield [typed("input_file", file_url=common.PDF_URL, detail="high")]
    yield [_TEXT | {"prompt_cache_breakpoint": {"mode": "explicit"}}]


def _replies() -> Iterator[list[Json]]:
    yield from ([_REPLY], [_REPLY | {"status": "incomplete"}], [_REPLY | {"phase": "final_answer"}])
    yield [_REPLY | {"content": [typed("refusal", refusal=PLAIN_TEXT)]}]
    yield [_REPLY | {"content": [_SAID | {"annotations": _ANNOTATIONS, "logprobs": []}]}]
    yield [_REASONING, _REPLY]
    yield [_REASONING | {"encrypted_content": SIGNATURE}, _REPLY]
    yield [_REASONING | {"summary": [typed("summary_text", text=PLAIN_TEXT)]}, _REPLY]
    yield [
        _REASONING | {"content": [typed("reasoning_text", text=PLAIN_TEXT)], "status": "completed"},
        _REPLY,
    ]
    yield [typed("compaction", encrypted_content=SIGNATURE)]
    yield [typed("item_reference", id="msg_0")]


def _built_in_tools() -> Iterator[list[Json]]:
    def step(kind: str, call: Json, result: Json) -> list[Json]:
        return [
            typed(kind, call_id="call_b", **call),
            typed(f"{kind}_output", call_id="call_b", **result),
        ]

    done = {"id": "item_1", "status": "completed"}
    screen = typed("computer_screenshot", image_url=common.IMAGE_DATA_URL)
    ran = {"stdout": PLAIN_TEXT, "stderr": "", "outcome": typed("exit", exit_code=0)}
    patch = typed("update_file", path="x.txt", diff=PLAIN_TEXT)
    yield step("custom_tool_call", {"name": "run", "input": PLAIN_TEXT}, {"output": PLAIN_TEXT})
    yield step(
        "computer_call",
        done | {"action": typed("screenshot"), "pending_safety_checks": []},
        {"output": screen},
    )
    yield step("shell_call", {"action": {"commands": [PLAIN_TEXT]}}, {"output": [ran]})
    yield step("apply_patch_call", done | {"operation": patch}, {"status": "failed"})
    yield [typed("web_search_call", **done, action=typed("search", query=PLAIN_TEXT))]
    yield [typed("file_search_call", **done, queries=[PLAIN_TEXT], results=[{"text": PLAIN_TEXT}])]
    code = {
        "code": PLAIN_TEXT,
        "container_id": "cntr_1",
        "outputs": [typed("logs", logs=PLAIN_TEXT)],
    }
    yield [typed("code_interpreter_call", **done, **code)]
    yield [typed("image_generation_call", **done, result=IMAGE_DATA)]
    mcp = {"id": "mcp_1", "server_label": "files", "name": "read", "arguments": ARGUMENTS_TEXT}
    yield [typed("mcp_list_tools", id="mcpl_1", server_label="files", tools=[])]
    yield [typed("mcp_call", **mcp, output=PLAIN_TEXT)]
    yield [
        typed("mcp_approval_request", **mcp),
        typed("mcp_approval_response", approval_request_id="mcp_1", approve=False),
    ]


def _is_the_models(item: Json) -> bool:
    return item.get("role", "assistant") == "assistant" and item.get("type") not in _CALL_OF
