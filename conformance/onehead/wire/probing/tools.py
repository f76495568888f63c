"""Which tool the fake model calls. A real one runs only if the user has named it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from onehead.core.errors import CouldNotCheck
from onehead.core.model import Json, dig
from onehead.core.text import show
from onehead.wire.auditing.marks import call_id
from onehead.wire.probing.apis.base import Terms
from onehead.wire.probing.reply import FakeReply, ToolCall
from onehead.wire.probing.samples import sample_object

MISSING_TOOL = "onehead_no_such_tool"
# smolagents and pydantic-ai forbid plain text, and take the answer through these.
_ANSWER_TOOLS = ("final_answer", "final_result")


@dataclass(frozen=True)
class RealTool:
    name: str
    arguments: dict[str, Json]


def real_tools(flags: Iterable[str]) -> tuple[RealTool, ...]:
    """Reads each NAME or NAME=JSON."""
    tools = []
    for flag in flags:
        name, has_arguments, text = flag.partition("=")
        try:
            arguments = json.loads(text) if has_arguments else {}
        except (ValueError, RecursionError):
            arguments = None
        if not name or not isinstance(arguments, dict):
            raise CouldNotCheck(
                f"--tool takes NAME or NAME=JSON, where JSON is an object, and not {show(flag)}.\n"
                """For example: --tool 'read={"path": "README.md"}'"""
            )
        tools.append(RealTool(name, arguments))
    return tuple(tools)


def tool_call(turn: int, number: int, terms: Terms, allowed: Sequence[RealTool]) -> ToolCall:
    """The turn's call with this number. Calls differ, or loop detectors would step in."""
    offered = [tool for tool in allowed if tool.name in terms.tools]
    if not offered:
        # Frameworks count failures by the tool's name.
        return ToolCall(call_id(turn, number), f"{MISSING_TOOL}_{turn}_{number}", {})
    tool = offered[(turn - 1 + number) % len(offered)]
    arguments = sample_object(terms.tools[tool.name], f"onehead-{turn}-{number}")
    return ToolCall(call_id(turn, number), tool.name, arguments | tool.arguments)


def answer(text: str, identifier: str, terms: Terms, input_tokens: int) -> FakeReply:
    """The text, in the form that the request demands."""
    name = next((name for name in _ANSWER_TOOLS if name in terms.tools), None)
    if terms.must_call and name:
        call = ToolCall(identifier, name, _filled(terms.tools[name], text))
        return FakeReply(calls=(call,), input_tokens=input_tokens)
    if terms.answer_schema is not None:
        text = json.dumps(_filled(terms.answer_schema, text))
    return FakeReply(text, input_tokens=input_tokens)


def _filled(schema: Json, text: str) -> dict[str, Json]:
    described = dig(schema, "properties") or dig(schema, "$ref")
    return sample_object(schema, text) if described else {"answer": text}
