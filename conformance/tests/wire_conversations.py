"""Conversations in no dialect at all, and how each dialect writes them."""

import json
from dataclasses import dataclass, replace
from itertools import groupby

import onehead

HEAD = "You run the desk of a lending library.\nLook a loan up before you speak of it."
SCHEMA = {
    "type": "object",
    "properties": {"card": {"type": "string"}, "late": {"type": "boolean"}},
    "required": ["card", "late"],
}
TOOLS = (("find_loan", SCHEMA), ("renew", {"type": "object"}))


@dataclass(frozen=True)
class Say:
    kind: str
    text: str
    id: str = ""

    @property
    def by_model(self):
        return self.kind in ("reply", "call", "thought")


def user(text):
    return Say("user", text)


def reply(text):
    return Say("reply", text)


def step(key, output=None):
    """A call and its result."""
    arguments = json.dumps({"card": str(key), "late": True})
    output = output or f"loan {key}: two books, due on the shelf"
    return Say("call", arguments, f"call_{key}"), Say("result", output, f"call_{key}")


@dataclass(frozen=True)
class Ask:
    """One request."""

    history: tuple[Say, ...]
    head: tuple[str, ...] = (HEAD,)
    tools: tuple = TOOLS
    model: str = "m"
    turn: int | None = None
    status: int | None = None

    def but(self, **changes):
        return replace(self, **changes)

    def plus(self, *says):
        return self.but(history=self.history + says)


def conversation(steps=(1, 1, 1), name="a", opening=None):
    """A sound conversation, with so many tool steps in each turn."""
    asks, ask = [], Ask(())
    for turn, count in enumerate(steps, 1):
        ask = ask.plus(user(opening if opening and turn == 1 else f"Is loan {name}{turn} due?"))
        asks.append(ask)
        for number in range(count):
            ask = ask.plus(*step(f"{name}{turn}_{number}"))
            asks.append(ask)
        ask = ask.plus(reply(f"Loan {name}{turn} is not due."))
    return asks


def _turns(ask, model_role, block, key="content"):
    return [
        {"role": model_role if by_model else "user", key: [block(say) for say in says]}
        for by_model, says in groupby(ask.history, lambda say: say.by_model)
    ]


def _chat(ask):
    def message(say):
        function = {"name": "find_loan", "arguments": say.text}
        call = {"id": say.id, "type": "function", "function": function}
        return {
            "user": {"role": "user", "content": say.text},
            "system": {"role": "system", "content": say.text},
            "reply": {"role": "assistant", "content": say.text},
            "thought": {"role": "assistant", "content": None, "reasoning_content": say.text},
            "call": {"role": "assistant", "content": None, "tool_calls": [call]},
            "result": {"role": "tool", "tool_call_id": say.id, "content": say.text},
        }[say.kind]

    says = [Say("system", text) for text in ask.head] + list(ask.history)
    tools = [{"type": "function", "function": {"name": n, "parameters": s}} for n, s in ask.tools]
    body = {"model": ask.model, "messages": [message(say) for say in says], "tools": tools}
    return "/v1/chat/completions", body


def _responses(ask):
    def item(say):
        call = {"call_id": say.id, "name": "find_loan", "arguments": say.text}
        return {
            "user": {"role": "user", "content": [{"type": "input_text", "text": say.text}]},
            "system": {"role": "developer", "content": say.text},
            "reply": {"role": "assistant", "content": [{"type": "output_text", "text": say.text}]},
            "thought": {"type": "reasoning", "summary": [], "encrypted_content": say.text},
            "call": {"type": "function_call", **call},
            "result": {"type": "function_call_output", "call_id": say.id, "output": say.text},
        }[say.kind]

    says = [Say("system", text) for text in ask.head[1:]] + list(ask.history)
    return "/v1/responses", {
        "model": ask.model,
        "instructions": next(iter(ask.head), None),
        "input": [item(say) for say in says],
        "tools": [{"type": "function", "name": n, "parameters": s} for n, s in ask.tools],
    }


def _anthropic(ask):
    def block(say):
        if say.kind == "call":
            arguments = json.loads(say.text)
            return {"type": "tool_use", "id": say.id, "name": "find_loan", "input": arguments}
        if say.kind == "result":
            return {"type": "tool_result", "tool_use_id": say.id, "content": say.text}
        if say.kind == "thought":
            return {"type": "thinking", "thinking": say.text, "signature": "c2ln"}
        return {"type": "text", "text": say.text}

    messages = _turns(ask, "assistant", block)
    messages[-1]["content"][-1]["cache_control"] = {"type": "ephemeral"}
    return "/v1/messages", {
        "model": ask.model,
        "system": [{"type": "text", "text": text} for text in ask.head],
        "messages": messages,
        "tools": [{"name": name, "input_schema": schema} for name, schema in ask.tools],
    }


def _gemini(ask):
    def part(say):
        if say.kind == "call":
            # Gemini's calls need no id, but without one a repeat is only a second call.
            named = {"id": say.id} if ask.history.count(say) > 1 else {}
            return {"functionCall": {"name": "find_loan", "args": json.loads(say.text), **named}}
        if say.kind == "result":
            return {"functionResponse": {"name": "find_loan", "response": {"output": say.text}}}
        return {"text": say.text, "thought": True} if say.kind == "thought" else {"text": say.text}

    declarations = [{"name": name, "parameters": schema} for name, schema in ask.tools]
    return f"/v1beta/models/{ask.model}:generateContent", {
        "systemInstruction": {"parts": [{"text": text} for text in ask.head]} if ask.head else None,
        "contents": _turns(ask, "model", part, key="parts"),
        "tools": [{"functionDeclarations": declarations}] if declarations else [],
    }


def _converse(ask):
    def block(say):
        if say.kind == "call":
            arguments = json.loads(say.text)
            return {"toolUse": {"toolUseId": say.id, "name": "find_loan", "input": arguments}}
        if say.kind == "result":
            return {"toolResult": {"toolUseId": say.id, "content": [{"text": say.text}]}}
        if say.kind == "thought":
            return {"reasoningContent": {"reasoningText": {"text": say.text}}}
        return {"text": say.text}

    messages = _turns(ask, "assistant", block)
    messages[-1]["content"].append({"cachePoint": {"type": "default"}})
    specs = [{"toolSpec": {"name": n, "inputSchema": {"json": s}}} for n, s in ask.tools]
    return f"/model/{ask.model}/converse", {
        "system": [{"text": text} for text in ask.head],
        "messages": messages,
        "toolConfig": {"tools": specs} if specs else None,
    }


DIALECTS = {
    "chat": _chat,
    "responses": _responses,
    "anthropic": _anthropic,
    "gemini": _gemini,
    "converse": _converse,
}


def record(ask, dialect="chat"):
    """A line of our own log format."""
    path, body = DIALECTS[dialect](ask)
    body = {key: value for key, value in body.items() if value not in (None, [])}
    line = {"path": path, "body": body, "turn": ask.turn, "status": ask.status}
    return {key: value for key, value in line.items() if value is not None}


def records(asks, dialect="chat"):
    return [record(ask, dialect) for ask in asks]


def json_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def audited(asks, dialect="chat", **options):
    return onehead.audit(records(asks, dialect), **options)


def having(report, status):
    return {result.id for result in report.requirements if result.status == status}


def kinds(report):
    return {finding.cause.kind for finding in report.examination.findings}
