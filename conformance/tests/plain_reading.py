"""Reads texts, calls and results from each format, with nothing of the engine's.

The tests' converters are built on this, so that a misreading by the engine cannot cancel out.
Each reader yields (role, sort, text, name, id), and raises NotImplementedError for anything else.
"""

import json


def _only(condition):
    if not condition:
        raise NotImplementedError


def _texts(content):
    if content is None or isinstance(content, str):
        return [content] * (content is not None)
    _only(all(part.get("type", "").endswith("text") for part in content))
    return [part["text"] for part in content]


def _said(role, content):
    role = "system" if role == "developer" else role
    return [(role, "text", text, "", "") for text in _texts(content)]


def _call(name, arguments, call_id):
    _only(call_id)
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return "assistant", "call", text, name, call_id


def _result(content, call_id, failed=False):
    return "tool", "error" if failed else "result", "\n".join(_texts(content)), "", call_id


def openai(message):
    _only(not any(map(message.get, ("function_call", "audio", "reasoning_content"))))
    if message["role"] == "tool":
        yield _result(message["content"], message["tool_call_id"])
        return
    yield from _said(message["role"], message.get("content"))
    for call in message.get("tool_calls") or ():
        _only("function" in call)
        yield _call(call["function"]["name"], call["function"]["arguments"], call["id"])


def anthropic(message):
    content = message["content"]
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if block["type"] == "tool_use":
            yield _call(block["name"], block["input"], block["id"])
        elif block["type"] == "tool_result":
            yield _result(block.get("content"), block["tool_use_id"], block.get("is_error"))
        else:
            yield from _said(message["role"], [block])


def gemini(content):
    for part in content["parts"]:
        if call := part.get("functionCall"):
            yield _call(call["name"], call.get("args", {}), call.get("id"))
        elif result := part.get("functionResponse"):
            _only("parts" not in result)
            yield _result(json.dumps(result["response"]), result.get("id"))
        else:
            _only("text" in part and not part.get("thought"))
            yield from _said("user" if content["role"] == "user" else "assistant", part["text"])


def responses(item):
    kind = item.get("type", "message")
    if kind == "function_call":
        yield _call(item["name"], item["arguments"], item["call_id"])
    elif kind == "function_call_output":
        yield _result(item["output"], item["call_id"])
    else:
        _only(kind == "message")
        yield from _said(item["role"], item["content"])


def ai_sdk(message):
    content = message["content"]
    for part in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        if part["type"] == "tool-call":
            _only(not part.get("providerExecuted"))
            yield _call(part["toolName"], part["input"], part["toolCallId"])
        elif part["type"] == "tool-result":
            kind, value = part["output"]["type"], part["output"].get("value")
            _only(kind != "execution-denied")
            said = json.dumps(value) if kind.endswith("json") else value
            yield _result(said, part["toolCallId"], kind.startswith("error"))
        else:
            yield from _said(message["role"], [part])


READERS = {
    reader.__name__.replace("_", "-"): reader
    for reader in (openai, anthropic, gemini, responses, ai_sdk)
}
