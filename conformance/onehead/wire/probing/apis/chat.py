"""OpenAI Chat Completions."""

import json
from collections.abc import Iterator
from typing import ClassVar

from onehead.core.jsonio import listed
from onehead.core.model import Json, dig
from onehead.dialects import chat
from onehead.wire.probing.apis.base import Job, Terms, halves, schemas_by_name
from onehead.wire.probing.apis.openai import OpenAiApi, openai_terms
from onehead.wire.probing.reply import OUTPUT_TOKENS, FakeReply


class ChatApi(OpenAiApi):
    name = "Chat Completions"
    routes: ClassVar[dict[Job, str]] = {"reply": r".*/chat/completions"}
    dialect = chat.DIALECT
    overflow_message = (
        "This model's maximum context length is 128000 tokens. However, your messages resulted in "
        "131072 tokens. Please reduce the length of the messages."
    )

    def terms(self, body: Json) -> Terms:
        functions = (dig(tool, "function") for tool in listed(body.get("tools")))
        tools = schemas_by_name(functions, "parameters")
        return openai_terms(body, tools, body.get("response_format"))

    def response(self, reply: FakeReply, path: str, body: Json) -> Json:
        message: Json = {"role": "assistant", "content": None if reply.calls else reply.text}
        if reply.calls:
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
                }
                for call in reply.calls
            ]
        finish = "tool_calls" if reply.calls else "stop"
        return {
            "id": f"chatcmpl-{reply.key}",
            "object": "chat.completion",
            "created": reply.created,
            "model": body.get("model", ""),
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": {
                "prompt_tokens": reply.input_tokens,
                "completion_tokens": OUTPUT_TOKENS,
                "total_tokens": reply.input_tokens + OUTPUT_TOKENS,
            },
        }

    def events(self, response: Json, body: Json) -> Iterator[Json]:
        def chunk(delta: Json, finish: str | None = None) -> Json:
            choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
            return response | {"object": "chat.completion.chunk", "choices": choices, "usage": None}

        (choice,) = response["choices"]
        text = choice["message"]["content"]
        yield chunk({"role": "assistant", "content": None if text is None else ""})
        for piece in halves(text) if text else ():
            yield chunk({"content": piece})
        for index, call in enumerate(choice["message"].get("tool_calls", ())):
            opening = call | {"index": index, "function": call["function"] | {"arguments": ""}}
            yield chunk({"tool_calls": [opening]})
            for piece in halves(call["function"]["arguments"]):
                yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
        last, usage = chunk({}, choice["finish_reason"]), {"usage": response["usage"]}
        if dig(body, "stream_options", "include_usage"):
            yield from (last, last | usage | {"choices": []})
        else:
            # Some clients need usage and do not ask. Those are not ready for an empty `choices`.
            yield last | usage
        yield "[DONE]"
