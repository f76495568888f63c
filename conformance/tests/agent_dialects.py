"""The four APIs as a tiny client speaks them, written apart from the code under test.

A message is ("user" | "system" | "assistant", text), ("calls", [call]) or ("result", call, text),
and a call is {"id", "name", "arguments"}.
"""

import json


class Chat:
    path = "/v1/chat/completions"

    def body(self, head, messages, tools):
        sent = [("system", head)] * (head is not None) + messages
        functions = [{"type": "function", "function": tool} for tool in tools]
        return {"model": "m", "messages": list(map(self.message, sent)), "tools": functions}

    def message(self, message):
        match message:
            case "calls", calls:
                listed = [{"id": c["id"], "type": "function", "function": named(c)} for c in calls]
                return {"role": "assistant", "content": None, "tool_calls": listed}
            case "result", call, text:
                return {"role": "tool", "tool_call_id": call["id"], "content": text}
        return {"role": message[0], "content": message[1]}

    def read(self, response):
        message = response["choices"][0]["message"]
        calls = [parsed(call["id"], call["function"]) for call in message.get("tool_calls", ())]
        return message["content"], calls, response["usage"]["prompt_tokens"]


class Responses:
    path = "/v1/responses"

    def body(self, head, messages, tools):
        items = [item for message in messages for item in self.items(message)]
        functions = [{"type": "function", **tool} for tool in tools]
        return {"model": "m", "instructions": head, "input": items, "tools": functions}

    def items(self, message):
        match message:
            case "calls", calls:
                return [{"type": "function_call", "call_id": c["id"], **named(c)} for c in calls]
            case "result", call, text:
                return [{"type": "function_call_output", "call_id": call["id"], "output": text}]
        return [{"role": message[0], "content": message[1]}]

    def read(self, response):
        output = response["output"]
        calls = [parsed(item["call_id"], item) for item in output if "call_id" in item]
        text = None if calls else output[0]["content"][0]["text"]
        return text, calls, response["usage"]["input_tokens"]


class Anthropic:
    path = "/v1/messages"

    def body(self, head, messages, tools):
        listed = [{"name": tool["name"], "input_schema": tool["parameters"]} for tool in tools]
        sent = list(map(self.message, messages))
        return {"model": "m", "max_tokens": 99, "system": head, "messages": sent, "tools": listed}

    def message(self, message):
        match message:
            case "calls", calls:
                content = [
                    {"type": "tool_use", "id": c["id"], "name": c["name"], "input": c["arguments"]}
                    for c in calls
                ]
                return {"role": "assistant", "content": content}
            case "result", call, text:
                result = {"type": "tool_result", "tool_use_id": call["id"], "content": text}
                return {"role": "user", "content": [result]}
        return {"role": message[0].replace("system", "user"), "content": message[1]}

    def read(self, response):
        blocks = response["content"]
        uses = [block for block in blocks if block["type"] == "tool_use"]
        calls = [{"id": use["id"], "name": use["name"], "arguments": use["input"]} for use in uses]
        return "".join(b.get("text", "") for b in blocks), calls, response["usage"]["input_tokens"]


class Gemini:
    """Drops the ids of calls, as real clients do."""

    path = "/v1beta/models/m:generateContent"

    def body(self, head, messages, tools):
        return {
            "systemInstruction": None if head is None else {"parts": [{"text": head}]},
            "contents": list(map(self.message, messages)),
            "tools": tools and [{"functionDeclarations": tools}],
        }

    def message(self, message):
        match message:
            case "calls", calls:
                parts = [
                    {"functionCall": {"name": c["name"], "args": c["arguments"]}} for c in calls
                ]
                return {"role": "model", "parts": parts}
            case "result", call, text:
                result = {"name": call["name"], "response": {"result": text}}
                return {"role": "user", "parts": [{"functionResponse": result}]}
        role = "model" if message[0] == "assistant" else "user"
        return {"role": role, "parts": [{"text": message[1]}]}

    def read(self, response):
        parts = response["candidates"][0]["content"]["parts"]
        uses = [part["functionCall"] for part in parts if "functionCall" in part]
        calls = [{"id": "", "name": use["name"], "arguments": use["args"]} for use in uses]
        return parts[0].get("text"), calls, response["usageMetadata"]["promptTokenCount"]


def named(call):
    return {"name": call["name"], "arguments": json.dumps(call["arguments"])}


def parsed(call_id, function):
    return {"id": call_id, "name": function["name"], "arguments": json.loads(function["arguments"])}


DIALECTS = {"chat": Chat(), "responses": Responses(), "anthropic": Anthropic(), "gemini": Gemini()}
