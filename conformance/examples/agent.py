"""A small agent that keeps every rule. Try: onehead probe -- python conformance/examples/agent.py

It reads one message a line and talks to the Chat Completions server at OPENAI_BASE_URL.
"""

import json
import os
import sys
import time
import urllib.error
import urllib.request
from datetime import datetime

from onehead_reference import stamp, with_system_block

BLOCK = "You are a terse weather assistant. Answer in Celsius."
COMPACT_ABOVE = 100_000
MOST_STEPS = 50
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "get_weather",
            "description": "The weather in a city.",
            "parameters": {
                "type": "object",
                "properties": {"city": {"type": "string"}},
                "required": ["city"],
            },
        },
    }
]


class TooLong(Exception):
    """The provider says that the conversation no longer fits."""


def complete(messages, **options):
    """One model call, tried again if the provider is busy."""
    sent = [{key: value for key, value in m.items() if key != "timestamp"} for m in messages]
    request = urllib.request.Request(
        f"{os.environ['OPENAI_BASE_URL']}/chat/completions",
        json.dumps({"model": "gpt-5-mini", "messages": sent, **options}).encode(),
        {
            "Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}",
            "Content-Type": "application/json",
        },
    )
    for tries_left in (2, 1, 0):
        try:
            with urllib.request.urlopen(request, timeout=120) as response:
                answer = json.load(response)
            break
        except urllib.error.HTTPError as error:
            if error.code == 400 and b"context_length_exceeded" in error.read():
                raise TooLong from None
            if error.code != 429 or not tries_left:
                raise
            time.sleep(float(error.headers.get("retry-after", 1)))
    return answer["choices"][0]["message"], answer["usage"]["prompt_tokens"]


def run_tool(call):
    function = call["function"]
    if function["name"] == "get_weather":
        result = f"Sunny and 21 degrees in {json.loads(function['arguments'])['city']}."
    else:
        result = f"There is no tool called {function['name']}."
    return {"role": "tool", "tool_call_id": call["id"], "content": result}


def take_turn(history, text):
    # The clock is written once, into the message that it belongs to, and stored with it.
    history.append({"role": "user", "content": stamp(text, datetime.now().astimezone())})
    for _ in range(MOST_STEPS):
        try:
            # The head is put in front for this call only. It never enters the history.
            reply, tokens = complete(with_system_block(history, BLOCK), tools=TOOLS)
        except TooLong:
            history[:] = compacted(history)
            continue
        if not (reply["content"] or reply.get("tool_calls")):
            continue  # Ask again, with the same request.
        history.append(reply)
        if not reply.get("tool_calls"):
            break
        history.extend(map(run_tool, reply["tool_calls"]))
    return reply["content"], tokens


def compacted(history):
    """A summary can replace the whole history, since the instructions are not in it."""
    question = f"Summarise this conversation:\n{json.dumps(history)}"
    summary, _ = complete([{"role": "user", "content": question}])
    return [{"role": "user", "content": f"The conversation so far: {summary['content']}"}]


def main():
    history = []
    for line in sys.stdin:
        answer, tokens = take_turn(history, line.strip())
        print(answer, flush=True)
        if tokens > COMPACT_ABOVE:
            history = compacted(history)


if __name__ == "__main__":
    main()
