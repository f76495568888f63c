"""Anthropic Messages, also as Foundry and Vertex carry it."""

import json
from collections.abc import Iterator, Mapping
from typing import ClassVar

from onehead.core.jsonio import listed
from onehead.core.model import Json, dig
from onehead.dialects import anthropic
from onehead.wire.probing.apis.base import Api, Job, Terms, halves, schemas_by_name
from onehead.wire.probing.reply import OUTPUT_TOKENS, FakeReply, Refusal

_ERROR_TYPES = {404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error"}


class AnthropicApi(Api):
    name = "Anthropic Messages"
    routes: ClassVar[dict[Job, str]] = {
        "count": r"(.*/v1)?/messages/count_tokens|.*/anthropic/models/count-tokens:rawPredict",
        "reply": r"(.*/v1)?/messages|.*/anthropic/models/.+:(rawPredict|streamRawPredict)",
    }
    dialect = anthropic.DIALECT
    overflow_message = "prompt is too long: 204800 tokens > 200000 maximum"

    def __init__(self) -> None:
        self._threads: dict[str, list[Json]] = {}

    def in_full(self, body: Json) -> Json:
        super().in_full(body)
        previous = dig(body, "thread", "previous_message_id")
        if previous and str(previous) not in self._threads:
            raise Refusal(404, "the previous_message_id is not one that this run gave out")
        return {**body, "messages": [*self._threads.get(str(previous), ()), *body["messages"]]}

    def owns(self, path: str, headers: Mapping[str, str]) -> bool:
        return "anthropic-version" in headers or path.startswith("/v1/messages")

    def terms(self, body: Json) -> Terms:
        choice = dig(body, "tool_choice", "type")
        return Terms(
            schemas_by_name(listed(body.get("tools")), "input_schema"),
            may_call=choice != "none",
            must_call=choice in ("any", "tool"),
            parallel=not dig(body, "tool_choice", "disable_parallel_tool_use"),
            answer_schema=dig(body, "output_config", "format", "schema"),
        )

    def response(self, reply: FakeReply, path: str, body: Json) -> Json:
        calls = [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
            for call in reply.calls
        ]
        content = [{"type": "text", "text": reply.text}] if reply.text else calls
        if body.get("thread"):
            said = {"role": "assistant", "content": content}
            self._threads[f"msg_{reply.key}"] = [*self.in_full(body)["messages"], said]
        return {
            "id": f"msg_{reply.key}",
            "type": "message",
            "role": "assistant",
            "model": body.get("model", ""),
            "content": content,
            "stop_reason": "tool_use" if calls else "end_turn",
            "stop_sequence": None,
            "usage": {
                "input_tokens": reply.input_tokens,
                "cache_creation_input_tokens": 0,
                "cache_read_input_tokens": 0,
                "output_tokens": OUTPUT_TOKENS,
            },
        }

    def events(self, response: Json, body: Json) -> Iterator[Json]:
        yield {"type": "message_start", "message": response | {"content": [], "stop_reason": None}}
        for index, block in enumerate(response["content"]):
            if block["type"] == "text":
                empty = block | {"text": ""}
                deltas = [{"type": "text_delta", "text": half} for half in halves(block["text"])]
            else:
                empty = block | {"input": {}}
                pieces = halves(json.dumps(block["input"]))
                deltas = [{"type": "input_json_delta", "partial_json": half} for half in pieces]
            yield {"type": "content_block_start", "index": index, "content_block": empty}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        ending = {"stop_reason": response["stop_reason"], "stop_sequence": None}
        yield {"type": "message_delta", "delta": ending, "usage": response["usage"]}
        yield {"type": "message_stop"}

    def error(self, refusal: Refusal) -> Json:
        kind = _ERROR_TYPES.get(refusal.status, "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": refusal.message}}
