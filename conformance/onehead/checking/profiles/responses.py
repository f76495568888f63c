"""Any function that builds the input of OpenAI's Responses API."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles import common
from onehead.checking.profiles.base import ARGUMENTS, ARGUMENTS_TEXT, IMAGE_DATA, Profile, ToolCall
from onehead.checking.profiles.common import NAME, PAGE_URL, SIGNATURE, typed
from onehead.checking.profiles.forms import like, matcher, some
from onehead.core.model import Json, dig

_TEXT = typed("input_text", text=PLAIN_TEXT)
_IMAGE = typed("input_image", image_url=common.IMAGE_DATA_URL, detail="auto")
_FILE = typed("input_file", file_id="file-1")
_PARTS = [
    *(_TEXT, _IMAGE, _FILE, _TEXT | {"prompt_cache_breakpoint": {"mode": "explicit"}}),
    typed("input_image", image_url=common.IMAGE_URL, detail="high"),
    typed("input_image", file_id="file-1", detail="low"),
    typed("input_file", filename=common.PDF_NAME, file_data=common.PDF_DATA_URL),
    typed("input_file", file_url=common.PDF_URL, detail="high"),
]
_SAID = typed("output_text", text=PLAIN_TEXT, annotations=[])
_ANNOTATIONS = [
    typed("url_citation", url=PAGE_URL, title=PLAIN_TEXT, start_index=0, end_index=1),
    typed("file_citation", file_id="file-1", filename=common.PDF_NAME, index=0),
    typed("file_path", file_id="file-1", index=0),
]
_DONE = {"status": "completed"}
_REPLY = typed("message", id="msg_0_0", role="assistant", **_DONE, content=[_SAID])
_REASONING = typed("reasoning", id="rs_0_0", summary=[])
_MCP = {"server_label": "files", "name": "read", "arguments": ARGUMENTS_TEXT}
_TOOLS = {"tools": [typed("function", name="read", parameters=None, strict=None)]}
_RAN = {"stdout": PLAIN_TEXT, "stderr": "", "outcome": typed("exit", exit_code=0)}
_CODE = {"code": PLAIN_TEXT, "container_id": "cntr_1", "outputs": [typed("logs", logs=PLAIN_TEXT)]}
_VIDEO = {"execution": "client", "file_id": "file-1"}
_SPAN = {"start_seconds": 0.5, "end_seconds": 1.5, "modalities": ["frames"]}
_TIME = "2020-01-02T03:04:05Z"


def _item(kind: str, prefix: str, **fields: Json) -> Json:
    """The API knows how the ids of each kind begin."""
    return typed(kind, id=f"{prefix}_0_0", **fields)


def _step(call: Json, **result: Json) -> list[Json]:
    shared = {"call_id": "call_0_0"}
    return [call | shared, typed(f"{call['type']}_output") | shared | result]


_TURNS = [
    *([_REPLY], [_REPLY | {"status": "incomplete"}], [_REPLY | {"phase": "final_answer"}]),
    [_REPLY | {"content": [typed("refusal", refusal=PLAIN_TEXT)]}],
    [_REPLY | {"content": [_SAID | {"annotations": _ANNOTATIONS, "logprobs": []}]}],
    [_REASONING, _REPLY],
    [_REASONING | {"encrypted_content": SIGNATURE}, _REPLY],
    [_REASONING | {"summary": [typed("summary_text", text=PLAIN_TEXT)]}, _REPLY],
    [typed("compaction", encrypted_content=SIGNATURE)],
    [typed("item_reference", id="msg_9_9")],
    [typed("configuration_update", reasoning={"effort": "low"})],
    [_item("current_time_reminder", "ctr", current_time=_TIME)],
    [_item("reasoning_deadline", "rd", deadline=_TIME, reason="activated")],
    [
        {"role": "user", "content": PLAIN_TEXT},
        typed("additional_tools", role="developer", **_TOOLS),
    ],
    [_item("web_search_call", "ws", **_DONE, action=typed("search", query=PLAIN_TEXT))],
    [_item("file_search_call", "fs", **_DONE, queries=[PLAIN_TEXT], results=[{"text": "A."}])],
    [_item("code_interpreter_call", "ci", **_DONE, **_CODE)],
    [_item("image_generation_call", "ig", **_DONE, result=IMAGE_DATA)],
    [_item("mcp_list_tools", "mcpl", server_label="files", tools=[])],
    [_item("mcp_call", "mcp", **_MCP, output=PLAIN_TEXT)],
    [
        _item("mcp_approval_request", "mcpr", **_MCP),
        typed("mcp_approval_response", approval_request_id="mcpr_0_0", approve=False),
    ],
    _step(typed("custom_tool_call", name="run", input=PLAIN_TEXT), output=PLAIN_TEXT),
    _step(
        _item("computer_call", "cu", **_DONE, action=typed("screenshot"), pending_safety_checks=[]),
        output=typed("computer_screenshot", image_url=common.IMAGE_DATA_URL),
    ),
    _step(typed("shell_call", action={"commands": [PLAIN_TEXT]}), output=[_RAN]),
    _step(
        typed("apply_patch_call", **_DONE, operation=typed("delete_file", path="kiwi9.txt")),
        status="failed",
        output=PLAIN_TEXT,
    ),
    _step(
        typed("tool_search_call", execution="client", arguments=ARGUMENTS),
        **typed("tool_search_output", execution="client", **_TOOLS),
    ),
    _step(
        _item("program", "prog", code=PLAIN_TEXT, fingerprint=SIGNATURE),
        **_item("program_output", "progo", **_DONE, result=PLAIN_TEXT),
    ),
    _step(_item("clock_call", "clk"), id="clko_0_0", output=_TIME),
    _step(_item("video_metadata_call", "vm", **_VIDEO), output=PLAIN_TEXT),
    _step(
        _item("video_read_call", "vr", **_DONE, **_VIDEO, **_SPAN),
        **_DONE,
        execution="client",
        output=PLAIN_TEXT,
    ),
]

_INPUT = (str, some(tuple(map(like, _PARTS))))
_OF_A_CALL = {"call_id": common.CALL_ID, "id?": like("fc_0_0"), "status?": "completed"}
_A_CALL = typed("function_call", name=NAME, arguments=like(ARGUMENTS_TEXT))
_A_MESSAGE = {"role": ("user", "system", "developer"), "content": _INPUT, "type?": "message"}
_is_item = matcher(
    (
        _A_MESSAGE | {"status?": "completed"},
        _A_MESSAGE | {"role": "assistant", "content": str, "phase?": "commentary"},
        _OF_A_CALL | _A_CALL | {"namespace?": NAME, "caller?": typed("direct")},
        _OF_A_CALL | typed("function_call_output", output=_INPUT),
        *(like(item) for turn in _TURNS for item in turn),
    )
)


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

    def is_well_formed(self, turn: list[Json]) -> bool:
        if not all(map(_is_item, turn)):
            return False
        led_to = (
            after for item, after in pairwise([*turn, None]) if dig(item, "type") == "reasoning"
        )
        runs = ((side, list(map(_call_id, run))) for side, run in groupby(turn, _side_of_a_step))
        steps = ((ids * (side == "result"), ids * (side == "call")) for side, ids in runs)
        return common.are_in_whole_steps(steps) and all(
            str(dig(item, "id")).startswith(("msg_", "fc_")) for item in led_to
        )

    def written(self, calls: list[ToolCall], text: str) -> list[Json]:
        said = [self.message("assistant", text)] if text else []
        asked = [
            typed("function_call", call_id=c.id, name=c.name, arguments=c.arguments_text)
            for c in calls
        ]
        results = [typed("function_call_output", call_id=c.id, output=c.said_output) for c in calls]
        return [*said, *asked, *results]

    def shapes(self) -> Iterator[list[Json]]:
        for parts in (*([part] for part in _PARTS), [_TEXT | {"text": ""}, _TEXT], [_TEXT, _IMAGE]):
            yield [self.message("user", parts)]
        yield [self.message("user", [_IMAGE, _TEXT])]
        yield [self.message("user", [_TEXT]) | typed("message", **_DONE)]
        yield [self.message("developer", PLAIN_TEXT)]
        yield [self.message("system", [_TEXT]) | typed("message")]
        yield [self.message("assistant", PLAIN_TEXT) | {"phase": "commentary"}]
        call, other_call, result, other_result = self.tool_step(0, [PLAIN_TEXT, PLAIN_TEXT])
        yield [call | _DONE | {"id": "fc_0_0"}, result | _DONE | {"id": "fc_0_1"}]
        yield [call | {"arguments": "{}", "namespace": "files", "caller": typed("direct")}, result]
        yield from ([call, result | {"output": [part]}] for part in (_TEXT, _IMAGE, _FILE))
        yield [call, result | {"output": self.text_parts([PLAIN_TEXT, "two"])}]
        yield [_REASONING | {"encrypted_content": SIGNATURE}, call | {"id": "fc_0_0"}, result]
        yield [call, other_call, other_result, result]
        yield from _TURNS


def _side_of_a_step(item: Json) -> str:
    kind = item.get("type", "message")
    if kind.endswith(("_output", "_response")):
        return "result"
    return "call" if "call_id" in item or kind == "mcp_approval_request" else ""


def _call_id(item: Json) -> str:
    return str(item.get("call_id", item.get("approval_request_id", item.get("id"))))
