"""Anthropic Messages."""

import json
import re
from collections.abc import Iterator, Mapping

from onehead.core.model import Json
from onehead.probing.apis.base import Api, Terms, dig, halves, listed, schemas_by_name
from onehead.probing.reply import OUTPUT_TOKENS, Refusal, Reply

_ERROR_TYPES = {404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error"}


class Anthropic(Api):
    name = "Anthropic Messages"
    route = re.compile(r"(.*/v1)?/messages")
    history_key = "messages"
    overflow_message = "prompt is too long: 204800 tokens > 200000 maximum"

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

    def response(self, reply: Reply, path: str, body: Json) -> Json:
        calls = [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments}
            for call in reply.calls
        ]
        return {
            "id": f"msg_{reply.key}",
            "type": "message",
            "role": "assistant",
            "model": body.get("model", ""),
            "content": [{"type": "text", "text": reply.text}] if reply.text else calls,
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
