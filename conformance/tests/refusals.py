"""What each provider answers with an error, stated apart from the profiles' own grammar.

Each function asserts on a whole history. The SDKs' types are in acceptance/test_sdk_types.py.
"""

import json
import re
from itertools import pairwise


def unique(values):
    values = list(values)
    return len(values) == len(set(values))


def word(text, most=64):
    return re.fullmatch(rf"[a-zA-Z0-9_-]{{1,{most}}}", text)


def parts(message, key="content"):
    return message[key] if isinstance(message.get(key), list) else []


def under(key, value):
    """The values of a key at any depth, in order."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from [item] if name == key else under(key, item)
    elif isinstance(value, list):
        for item in value:
            yield from under(key, item)


def openai(messages):
    calls = [call for message in messages for call in message.get("tool_calls") or ()]
    assert unique(call["id"] for call in calls)
    for call in calls:
        assert word(call["id"], 40)
        assert word(call[call["type"]]["name"])
        if call["type"] == "function":
            assert isinstance(json.loads(call["function"]["arguments"]), dict)
    due = set()
    for message in messages:
        assert word(message.get("name", "x"))
        assert message.get("content") != []
        assert message.get("tool_calls") != []
        if message.get("content") is None:
            assert any(map(message.get, ("tool_calls", "function_call", "audio")))
        for part in parts(message):
            assert message["role"] == "user" or part["type"] in ("text", "refusal")
            assert "file_data" not in part.get("file", {}) or part["file"]["filename"]
        if message["role"] == "tool":
            assert message["tool_call_id"] in due
            due.remove(message["tool_call_id"])
        else:
            assert not due
            due = {call["id"] for call in message.get("tool_calls") or ()}
            assert len(due) <= 128
    assert not due


def anthropic(messages):
    def of(kind, message):
        return [block for block in parts(message) if block["type"] == kind]

    assert messages[0]["role"] == "user"
    blocks = [block for message in messages for block in parts(message)]
    calls = [block for block in blocks if block["type"].endswith("tool_use")]
    assert unique(call["id"] for call in calls)
    for call in calls:
        assert word(call["id"])
        assert word(call["name"])
        assert call["id"].startswith("srvtoolu_") == (call["type"] == "server_tool_use")
    outside = [block | {"input": None} for block in blocks]
    ttls = [marker.get("ttl", "5m") for marker in under("cache_control", outside)]
    assert len(ttls) <= 4
    assert ttls == sorted(ttls)
    sources = [b for b in blocks if b["type"] in ("document", "search_result")]
    assert len({b.get("citations", {}).get("enabled", False) for b in sources}) <= 1
    for block in blocks:
        assert block["type"] != "text" or block["text"].strip()
        assert not block.get("is_error") or (block["content"] and "status" not in block)
    for message in messages:
        assert message.keys() == {"role", "content"}
        assert parts(message) or (message["content"] != [] and message["content"].strip())
    for before, message in pairwise([*messages, {"role": "end"}]):
        asked, results = of("tool_use", before), of("tool_result", message)
        assert {call["id"] for call in asked} == {result["tool_use_id"] for result in results}
        assert parts(message)[: len(results)] == results
        if message["role"] == "system" or of("thinking", message):
            assert before["role"] != "assistant"
        if before["role"] == "system":
            assert message["role"] in ("assistant", "end")
    if messages[-1]["role"] == "assistant":
        last = (parts(messages[-1]) or [{"text": messages[-1]["content"]}])[-1]["text"]
        assert last == last.rstrip()


def gemini(contents):
    def of(kind, content):
        return [part for part in parts(content, "parts") if kind in part]

    assert contents[0]["role"] == "user"
    calls = [part["functionCall"] for content in contents for part in of("functionCall", content)]
    assert unique(call["id"] for call in calls if "id" in call)
    assert all(re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,63}", call["name"]) for call in calls)
    for content in contents:
        assert content.keys() == {"role", "parts"}
        assert content["role"] in ("user", "model")
        assert content["parts"]
        assert all(part["text"] or "thoughtSignature" in part for part in of("text", content))
    for before, content in pairwise([{}, *contents, {}]):
        assert len(of("functionCall", before)) == len(of("functionResponse", content))
        if asked := of("functionCall", content):
            assert before["role"] == "user"
            assert asked[0]["thoughtSignature"]


PREFIXES = {
    "message": "msg",
    "reasoning": "rs",
    "function_call": "fc",
    "function_call_output": "fc",
    "web_search_call": "ws",
    "file_search_call": "fs",
    "code_interpreter_call": "ci",
    "image_generation_call": "ig",
    "computer_call": "cu",
}


def responses(items):
    assert unique(item["id"] for item in items if "id" in item)
    due, asked = set(), []
    for item, following in pairwise([*items, {}]):
        kind = item.get("type", "message")
        if "id" in item:
            assert word(item["id"])
            assert item["id"].startswith(PREFIXES.get(kind, ""))
        if kind == "message":
            assert not due
            assert item.keys() <= {"type", "id", "role", "content", "status", "phase"}
            for part in parts(item):
                assert part["type"].startswith("input_") == (item["role"] != "assistant")
        if kind == "reasoning":
            assert not item.keys() & {"content", "status"}
            assert following.get("type") in ("message", "function_call")
            assert "id" in following
        if kind == "function_call":
            assert word(item["name"])
            assert isinstance(json.loads(item["arguments"]), dict)
        if kind.endswith("_output"):
            assert item["call_id"] in due
            due.remove(item["call_id"])
        elif "call_id" in item:
            assert word(item["call_id"])
            due.add(item["call_id"])
            asked.append(item["call_id"])
    assert not due
    assert unique(asked)


def ai_sdk(messages):
    due, asked = set(), []
    for message in messages:
        assert not due or message["role"] == "tool"
        assert message["role"] != "system" or isinstance(message["content"], str)
        for part in parts(message):
            if part["type"] == "tool-call":
                due.add(part["toolCallId"])
                asked.append(part["toolCallId"])
            elif part["type"] == "tool-approval-request":
                assert part["toolCallId"] in due
            elif part["type"] == "tool-result":
                assert part["toolCallId"] in due
                due.remove(part["toolCallId"])
    assert not due
    assert unique(asked)
    assert len([*under("cacheControl", messages), *under("cachePoint", messages)]) <= 4


DEMANDS = {
    "openai": openai,
    "anthropic": anthropic,
    "gemini": gemini,
    "responses": responses,
    "ai-sdk": ai_sdk,
}
