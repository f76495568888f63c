"""Gemini's generateContent."""

import time
from collections.abc import Iterator, Mapping
from typing import ClassVar

from onehead.core.jsonio import listed
from onehead.core.model import Json, dig
from onehead.dialects.gemini import DIALECT, camel
from onehead.wire.probing.apis.base import Api, Job, Terms, halves, schemas_by_name
from onehead.wire.probing.reply import OUTPUT_TOKENS, FakeReply, Refusal

_STATUSES = {404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}
_SCHEMA_KEYS = ("parameters", "parametersJsonSchema", "parameters_json_schema")


class GeminiApi(Api):
    name = "Gemini"
    routes: ClassVar[dict[Job, str]] = {
        "reply": r".*/models/.+:(generateContent|streamGenerateContent)",
        "count": r".*/models/.+:countTokens",
    }
    dialect = DIALECT
    overflow_message = (
        "The input token count (1100000) exceeds the maximum number of tokens allowed (1048576)."
    )
    retries_rate_limit = False
    sse_on_request = True

    def owns(self, path: str, headers: Mapping[str, str]) -> bool:
        return "x-goog-api-key" in headers or path.startswith("/v1beta")

    def counted(self, tokens: int) -> Json:
        return {"totalTokens": tokens}

    def in_full(self, body: Json) -> Json:
        if isinstance(counted := camel(body).get("generateContentRequest"), dict):
            body = counted
        if isinstance(body.get("contents"), dict):
            return body | {"contents": [body["contents"]]}
        return super().in_full(body)

    def terms(self, body: Json) -> Terms:
        functions = (
            function
            for tool in listed(body.get("tools"))
            for function in listed(camel(tool).get("functionDeclarations"))
        )
        mode = dig(camel(camel(body).get("toolConfig")), "functionCallingConfig", "mode")
        config = camel(camel(body).get("generationConfig"))
        schema = config.get("responseJsonSchema") or config.get("responseSchema") or {}
        wants_json = config.get("responseMimeType") == "application/json"
        return Terms(
            schemas_by_name(functions, *_SCHEMA_KEYS),
            may_call=mode != "NONE",
            must_call=mode == "ANY",
            answer_schema=schema if wants_json else None,
        )

    def response(self, reply: FakeReply, path: str, body: Json) -> Json:
        calls: list[Json] = [
            {"functionCall": {"id": call.id, "name": call.name, "args": call.arguments}}
            for call in reply.calls
        ]
        parts: Json = calls or [{"text": reply.text}]
        content = {"role": "model", "parts": parts}
        return {
            "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": reply.input_tokens,
                "candidatesTokenCount": OUTPUT_TOKENS,
                "totalTokenCount": reply.input_tokens + OUTPUT_TOKENS,
            },
            "modelVersion": path.rpartition("/models/")[2].rpartition(":")[0],
            "responseId": reply.key,
            "createTime": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(reply.created)),
        }

    def events(self, response: Json, body: Json) -> Iterator[Json]:
        (candidate,) = response["candidates"]
        if text := candidate["content"]["parts"][0].get("text"):
            first, second = ({"role": "model", "parts": [{"text": half}]} for half in halves(text))
            yield response | {"candidates": [{"index": 0, "content": first}]}
            candidate = candidate | {"content": second}
        yield response | {"candidates": [candidate]}

    def streams(self, path: str, body: Json) -> bool:
        return path.endswith(":streamGenerateContent")

    def error(self, refusal: Refusal) -> Json:
        status = _STATUSES.get(refusal.status, "INVALID_ARGUMENT")
        return {"error": {"code": refusal.status, "message": refusal.message, "status": status}}
