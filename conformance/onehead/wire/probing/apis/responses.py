"""OpenAI Responses, with the history that the server holds for a client."""

import json
from collections.abc import Iterator
from typing import ClassVar

from onehead.core.jsonio import listed
from onehead.core.model import Json, dig
from onehead.dialects import responses
from onehead.wire.probing.apis.base import Job, Terms, halves, schemas_by_name
from onehead.wire.probing.apis.openai import OpenAiApi, openai_terms
from onehead.wire.probing.reply import OUTPUT_TOKENS, FakeReply, Refusal


class ResponsesApi(OpenAiApi):
    name = "Responses"
    routes: ClassVar[dict[Job, str]] = {
        "reply": r".*/responses",
        "count": r".*/responses/input_tokens",
        "compact": r".*/responses/compact",
    }
    dialect = responses.DIALECT
    overflow_message = (
        "Your input exceeds the context window of this model. Please adjust your input and try "
        "again."
    )

    def __init__(self) -> None:
        self._chains: dict[str, list[Json]] = {}
        self._items: dict[str, Json] = {}

    def terms(self, body: Json) -> Terms:
        tools = schemas_by_name((tool for tool, _ in _offered(body)), "parameters")
        return openai_terms(body, tools, dig(body, "text", "format"))

    def in_full(self, body: Json) -> Json:
        given = body.get("input", [])
        if isinstance(given, str):
            given = [{"role": "user", "content": given}]
        super().in_full({"input": given})
        previous = body.get("previous_response_id")
        if previous and str(previous) not in self._chains:
            raise Refusal(400, "the previous_response_id is not one that this run gave out")
        items = [*self._chains.get(str(previous), ()), *map(self._looked_up, given)]
        return {**body, "input": items, "previous_response_id": None}

    def _looked_up(self, item: Json) -> Json:
        if dig(item, "type") != "item_reference" and not (dig(item, "id") and len(item) == 1):
            return item
        if str(item.get("id")) not in self._items:
            raise Refusal(404, "an item_reference is not to an item that this run gave out")
        return self._items[item["id"]]

    def response(self, reply: FakeReply, path: str, body: Json) -> Json:
        body, previous = self.in_full(body), body.get("previous_response_id")
        output = _output(reply, {str(dig(tool, "name")): space for tool, space in _offered(body)})
        self._items |= {item["id"]: item for item in output}
        self._chains[f"resp_{reply.key}"] = [*body["input"], *output]
        return {
            "id": f"resp_{reply.key}",
            "object": "response",
            "created_at": reply.created,
            "status": "completed",
            "error": None,
            "incomplete_details": None,
            "model": body.get("model", ""),
            "output": output,
            "parallel_tool_calls": body.get("parallel_tool_calls") is not False,
            "previous_response_id": previous,
            "tool_choice": "auto",
            "tools": [],
            "usage": _usage(reply),
        }

    def counted(self, tokens: int) -> Json:
        return {"object": "response.input_tokens", "input_tokens": tokens}

    def compacted(self, summary: FakeReply, body: Json) -> Json:
        """Instructions that came as items go back, so that their loss is never our doing."""
        items = self.in_full(body)["input"]
        output = [item for item in items if dig(item, "role") in ("system", "developer")]
        output.append(
            {"type": "compaction", "id": f"cmp_{summary.key}", "encrypted_content": summary.text}
        )
        self._chains[f"resp_{summary.key}"] = output
        return {
            "id": f"resp_{summary.key}",
            "object": "response.compaction",
            "created_at": summary.created,
            "output": output,
            "usage": _usage(summary),
        }

    def events(self, response: Json, body: Json) -> Iterator[Json]:
        for number, (kind, fields) in enumerate(_steps(response)):
            yield {"type": f"response.{kind}", "sequence_number": number, **fields}


def _offered(body: Json) -> Iterator[tuple[Json, Json]]:
    """Each tool with the name of its namespace, if any. Items of the input may add tools."""
    added = [item for item in body["input"] if dig(item, "type") == "additional_tools"]
    for tool in (tool for holder in (body, *added) for tool in listed(holder.get("tools"))):
        if dig(tool, "type") == "namespace":
            yield from ((inner, tool.get("name")) for inner in listed(tool.get("tools")))
        else:
            yield tool, None


def _usage(reply: FakeReply) -> Json:
    return {
        "input_tokens": reply.input_tokens,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": OUTPUT_TOKENS,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": reply.input_tokens + OUTPUT_TOKENS,
    }


def _output(reply: FakeReply, namespaces: dict[str, Json]) -> list[Json]:
    if not reply.calls:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        message = {"type": "message", "id": f"msg_{reply.key}", "role": "assistant"}
        return [{**message, "status": "completed", "content": content}]
    return [
        {
            "type": "function_call",
            "id": f"fc_{reply.key}{index}",
            "call_id": call.id,
            "name": call.name,
            "arguments": json.dumps(call.arguments),
            "status": "completed",
            **({"namespace": namespaces[call.name]} if namespaces.get(call.name) else {}),
        }
        for index, call in enumerate(reply.calls)
    ]


def _steps(response: Json) -> Iterator[tuple[str, Json]]:
    begun = response | {"status": "in_progress", "output": [], "usage": None}
    yield "created", {"response": begun}
    yield "in_progress", {"response": begun}
    for index, item in enumerate(response["output"]):
        is_text = item["type"] == "message"
        empty: Json = {"content": []} if is_text else {"arguments": ""}
        empty["status"] = "in_progress"
        yield "output_item.added", {"output_index": index, "item": item | empty}
        for kind, fields in _text_steps(item) if is_text else _call_steps(item):
            yield kind, {"item_id": item["id"], "output_index": index, **fields}
        yield "output_item.done", {"output_index": index, "item": item}
    yield "completed", {"response": response}


def _text_steps(message: Json) -> Iterator[tuple[str, Json]]:
    (part,) = message["content"]
    yield "content_part.added", {"content_index": 0, "part": part | {"text": ""}}
    for piece in halves(part["text"]):
        yield "output_text.delta", {"content_index": 0, "delta": piece, "logprobs": []}
    yield "output_text.done", {"content_index": 0, "text": part["text"], "logprobs": []}
    yield "content_part.done", {"content_index": 0, "part": part}


def _call_steps(call: Json) -> Iterator[tuple[str, Json]]:
    for piece in halves(call["arguments"]):
        yield "function_call_arguments.delta", {"delta": piece}
    yield "function_call_arguments.done", {"name": call["name"], "arguments": call["arguments"]}
