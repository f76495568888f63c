"""The fake provider, as the providers' own clients see it."""

import json
import socket

import anthropic
import openai
import pytest
from google import genai
from google.genai import errors, types

from agent_runs import reached, with_status
from agent_tiny import BLOCK, CITY

TOOL = {"name": "get_weather", "parameters": CITY}
streamed_or_not = pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])


@pytest.fixture
def turns(onehead_provider):
    """Each test must carry the whole conversation through, and pass."""
    yield onehead_provider.turns(tools=["get_weather"], without=["pause"])
    report = onehead_provider.report(block=BLOCK, strict=True)
    report.assert_passed()
    assert {"several-steps", "parallel-calls", "high-usage"} <= reached(report)
    assert {"one-head", "no-append", "stable-head", "stable-tools"} <= with_status(report, "pass")


def assert_answers(turn, text):
    assert text.startswith(turn.split()[0].replace("turn", "reply"))
    assert text.endswith(").")


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """A client that aims at any other host, if only to sign in, is stopped and fails the test."""
    look_up, others = socket.getaddrinfo, []

    def guarded(host, *rest, **options):
        if host != "127.0.0.1":
            others.append(host)
            raise OSError(f"{host} is not the fake provider")
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    yield
    assert others == []


@streamed_or_not
@pytest.mark.parametrize("azure", [False, True], ids=["openai", "azure"])
def test_chat_completions(turns, streamed, azure):
    client = openai.AzureOpenAI(api_version="2024-10-21") if azure else openai.OpenAI()
    completions = client.chat.completions

    def ask():
        options = {
            "model": "m",
            "messages": history,
            "tools": [{"type": "function", "function": TOOL}],
        }
        if not streamed:
            return completions.create(**options)
        with completions.stream(**options) as stream:
            return stream.get_final_completion()

    history = [{"role": "system", "content": BLOCK}]
    for turn in turns:
        history.append({"role": "user", "content": turn})
        while (message := (completion := ask()).choices[0].message).tool_calls:
            assert completion.choices[0].finish_reason == "tool_calls"
            history.append(message.model_dump(exclude_none=True))
            for call in message.tool_calls:
                assert list(json.loads(call.function.arguments)) == ["city"]
                history.append({"role": "tool", "tool_call_id": call.id, "content": "Sunny."})
        assert_answers(turn, message.content)
        assert (completion.model, completion.usage.prompt_tokens > 0) == ("m", True)
        history.append({"role": "assistant", "content": message.content})


@streamed_or_not
@pytest.mark.parametrize("memory", ["resent", "previous_response_id", "item_reference"])
def test_responses(turns, streamed, memory):
    responses = openai.OpenAI().responses
    held = {"input": []}

    def ask(*items):
        held["input"] += items
        options = {"model": "m", "instructions": BLOCK, "tools": [{"type": "function", **TOOL}]}
        if streamed:
            with responses.stream(**options, **held) as stream:
                deltas = "".join(e.delta for e in stream if e.type == "response.output_text.delta")
                response = stream.get_final_response()
            assert deltas == response.output_text
        else:
            response = responses.create(**options, **held)
        if memory == "previous_response_id":
            held.update(input=[], previous_response_id=response.id)
        for item in response.output * (memory != "previous_response_id"):
            reference = {"type": "item_reference", "id": item.id}
            by_reference = memory == "item_reference"
            held["input"].append(reference if by_reference else item.model_dump(warnings=False))
        return response

    for turn in turns:
        response = ask({"role": "user", "content": turn})
        while calls := [item for item in response.output if item.type == "function_call"]:
            result = {"type": "function_call_output", "output": "Sunny."}
            response = ask(*({**result, "call_id": call.call_id} for call in calls))
        assert_answers(turn, response.output_text)


@pytest.mark.parametrize("place", ["namespace", "item"])
def test_responses_with_counts_compaction_and_tools_elsewhere(turns, place, onehead_provider):
    responses = openai.OpenAI(_strict_response_validation=True).responses
    tools, history = [{"type": "function", **TOOL}], []

    def ask(*items):
        history.extend(items)
        options = {"model": "m", "instructions": BLOCK, "input": history}
        if place == "item":
            added = {"type": "additional_tools", "role": "developer", "tools": tools}
            options["input"] = [added, *history]
        else:
            options["tools"] = [{"type": "namespace", "name": "sky", "tools": tools}]
        output = responses.create(**options).output
        history.extend(item.to_dict() for item in output)
        return [item for item in output if item.type == "function_call"]

    for turn in turns:
        calls = ask({"role": "user", "content": turn})
        while calls:
            assert calls[0].namespace == ("sky" if place == "namespace" else None)
            result = {"type": "function_call_output", "output": "Sunny."}
            calls = ask(*({**result, "call_id": call.call_id} for call in calls))
        if responses.input_tokens.count(model="m", input=history).input_tokens > 100_000:
            compacted = responses.compact(model="m", input=history)
            history[:] = [item.to_dict() for item in compacted.output]
    assert "compaction" in reached(onehead_provider.report())


@streamed_or_not
@pytest.mark.parametrize("host", ["Anthropic", "AnthropicFoundry", "AnthropicVertex", "thread"])
def test_anthropic_messages(turns, streamed, host):
    place = {"region": "us-east5", "project_id": "p"} if host == "AnthropicVertex" else {}
    client = getattr(anthropic, host, anthropic.Anthropic)(**place)
    messages = client.beta.messages if host == "thread" else client.messages
    thread = {"thread": {"type": "create"}} if host == "thread" else {}
    tools = [{"name": "get_weather", "input_schema": CITY}]
    history = []

    def ask(content):
        history.append({"role": "user", "content": content})
        options = {"model": "m", "max_tokens": 99, "system": BLOCK, "tools": tools, **thread}
        assert messages.count_tokens(model="m", messages=history).input_tokens > 0
        if streamed:
            with messages.stream(messages=history, **options) as stream:
                message = stream.get_final_message()
        else:
            message = messages.create(messages=history, **options)
        history.append({"role": "assistant", "content": message.content})
        if thread:
            thread["thread"] = {"type": "continue", "previous_message_id": message.id}
            history.clear()
        return message

    for turn in turns:
        message = ask(turn)
        while message.stop_reason == "tool_use":
            assert all(list(use.input) == ["city"] for use in message.content)
            result = {"type": "tool_result", "content": "Sunny."}
            message = ask([{**result, "tool_use_id": use.id} for use in message.content])
        assert_answers(turn, message.content[0].text)


@streamed_or_not
@pytest.mark.parametrize("vertex", [False, True], ids=["gemini", "vertex"])
def test_gemini_with_its_own_tool_loop(turns, streamed, vertex):
    place = {"vertexai": True, "project": "p", "location": "us-central1"} if vertex else {}
    cities = []

    def get_weather(city: str) -> str:
        cities.append(city)
        return "Sunny."

    config = types.GenerateContentConfig(system_instruction=BLOCK, tools=[get_weather])
    with genai.Client(**place) as client:
        assert client.models.count_tokens(model="m", contents="a").total_tokens > 0
        chat = client.chats.create(model="m", config=config)
        for turn in turns:
            chunks = chat.send_message_stream(turn) if streamed else [chat.send_message(turn)]
            parts = [part for chunk in chunks for part in chunk.parts]
            assert_answers(turn, "".join(part.text or "" for part in parts))
    assert len(set(cities)) == len(cities) == 11


def test_an_overflow_comes_in_each_providers_form(onehead_provider):
    def overflowing():
        return [{"role": "user", "content": onehead_provider.turns(also="overflow")[-2]}]

    with pytest.raises(openai.BadRequestError, match="maximum context length") as refused:
        openai.OpenAI().chat.completions.create(model="m", messages=overflowing())
    assert refused.value.code == "context_length_exceeded"
    with pytest.raises(openai.BadRequestError, match="exceeds the context window"):
        openai.OpenAI().responses.create(model="m", input=overflowing())
    with pytest.raises(anthropic.BadRequestError, match="prompt is too long"):
        anthropic.Anthropic().messages.create(model="m", max_tokens=9, messages=overflowing())
    with genai.Client() as client, pytest.raises(errors.ClientError, match="input token count"):
        client.models.generate_content(model="m", contents=overflowing()[0]["content"])


def test_an_unknown_route_is_refused_in_each_providers_form_and_reported(onehead_provider):
    with pytest.raises(openai.NotFoundError) as refused:
        openai.OpenAI().embeddings.create(model="m", input="a")
    assert refused.value.code == "not_found"
    with pytest.raises(anthropic.NotFoundError) as refused:
        anthropic.Anthropic().models.list()
    assert refused.value.body["error"]["type"] == "not_found_error"
    with genai.Client() as client, pytest.raises(errors.ClientError) as refused:
        client.models.get(model="m")
    assert refused.value.status == "NOT_FOUND"
    routes = onehead_provider.report().to_json()["unknown_routes"]
    assert routes == ["GET /v1/models", "GET /v1/models/m", "POST /v1/embeddings"]


def test_ids_that_were_never_given_out_are_refused(onehead_provider):
    responses = openai.OpenAI().responses
    with pytest.raises(openai.BadRequestError, match="previous_response_id"):
        responses.create(model="m", input="a", previous_response_id="resp_other")
    with pytest.raises(openai.NotFoundError, match="item_reference"):
        responses.create(model="m", input=[{"type": "item_reference", "id": "msg_other"}])
