"""The conversations that we make, as the providers' own SDKs type them."""

import json
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
from anthropic.types import ContentBlockParam
from anthropic.types.beta import BetaMessageParam
from google.genai.types import Content, GenerateContentConfig, Part
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessageParam
from openai.types.responses import ResponseInputItemParam
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from typing_extensions import is_typeddict

from onehead import invariants, strategies
from onehead.checking.cases import fixed
from onehead.checking.profiles import PROFILES
from project import need

TYPES = {
    "openai": ChatCompletionMessageParam,
    "anthropic": BetaMessageParam,
    "gemini": Content,
    "responses": ResponseInputItemParam,
}
each_provider = pytest.mark.parametrize("name", TYPES)


@cache
def adapter(name):
    return TypeAdapter(TYPES[name])


def forced(value):
    """Pydantic validates an Iterable only as it is read."""
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_unset=True)
    if isinstance(value, dict):
        return {key: forced(item) for key, item in value.items()}
    if isinstance(value, list | Iterator):
        return [forced(item) for item in value]
    return value


def validated(name, message):
    """What the SDK's type keeps of the message."""
    if name == "gemini":
        content = Content.model_validate_json(json.dumps(message))
        return content.model_dump(mode="json", by_alias=True, exclude_none=True)
    if name == "openai" and message.get("tool_calls", ()) is None:
        # Hosts store the SDK's own replies, which have this null.
        message = {key: value for key, value in message.items() if key != "tool_calls"}
    return forced(adapter(name).validate_python(message))


def messages_of(name):
    return [message for shape in PROFILES[name].shapes() for message in shape]


def fixed_messages(name):
    cases = [case for family in fixed.families(PROFILES[name]).values() for case in family]
    return {json.dumps(m): m for case in cases for m in case.messages[:12]}.values()


@each_provider
def test_shapes_and_fixed_cases_have_the_sdks_type(name):
    for message in (*messages_of(name), *fixed_messages(name)):
        kept = validated(name, message)
        if name != "openai":  # The others refuse unknown keys.
            assert kept == message


@each_provider
def test_the_sdks_type_refuses_a_broken_part(name):
    key = "parts" if name == "gemini" else "content"
    with pytest.raises(ValidationError):
        validated(name, {"role": "user", key: [{"type": "text", "text": 1}]})


@pytest.mark.parametrize("name", ["openai", "responses", "anthropic", "gemini"])
@seed(0)
@settings(max_examples=50, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_drawn_conversations_have_the_sdks_type(name, data):
    conversation = data.draw(strategies.conversations(name))
    assert PROFILES[name].is_valid(conversation) or conversation == []
    for message in conversation:
        validated(name, message)


def declared(hint, path=()):
    """The path of every field in a type. A role or a part's type is a step of the path."""
    if is_typeddict(hint):
        fields = get_type_hints(hint)
        for key in ("role", "type"):
            if get_origin(tag := bare(fields.get(key))) is Literal:
                path = (*path, *get_args(tag))
        for key, inner in fields.items():
            yield (*path, key)
            yield from declared(inner, (*path, key))
    else:
        for inner in get_args(hint):
            yield from declared(inner, path)


def bare(hint):
    return get_args(hint)[0] if get_args(hint) and get_origin(hint) is not Literal else hint


def used(value, path=()):
    if isinstance(value, dict):
        path = (*path, *(value[key] for key in ("role", "type") if key in value))
        for key, item in value.items():
            if item is not None:
                yield (*path, key)
                yield from used(item, (*path, key))
    elif isinstance(value, list):
        for item in value:
            yield from used(item, path)


def test_the_shapes_hold_every_role_part_and_field_of_openais_chat():
    wanted = set(declared(ChatCompletionMessageParam))
    assert ("user", "content", "file", "file", "file_id") in wanted
    # A text part is one type under five roles, so its marker is wanted under one.
    repeats = {path for path in wanted if "prompt_cache_breakpoint" in path and path[0] != "user"}
    assert wanted - repeats - set(used(messages_of("openai"))) == set()


def kinds(union):
    hints = [bare(get_type_hints(member).get("type")) for member in get_args(union)]
    return {kind for hint in hints if get_origin(hint) is Literal for kind in get_args(hint)}


def test_the_shapes_hold_all_but_three_kinds_of_responses_items():
    found = {item.get("type") for item in messages_of("responses")}
    # The first may only end a request, and the SDK gives the last no call_id to be paired by.
    left_out = {"compaction_trigger", "local_shell_call", "local_shell_call_output"}
    assert kinds(ResponseInputItemParam) - found == left_out


def test_the_shapes_hold_every_role_and_kind_of_anthropics_blocks():
    messages = messages_of("anthropic")
    found = {b["type"] for m in messages if isinstance(m["content"], list) for b in m["content"]}
    assert {message["role"] for message in messages} == {"user", "assistant", "system"}
    assert found == kinds(ContentBlockParam) | {"compaction", "mcp_tool_use", "mcp_tool_result"}


AI_SDK = Path(__file__).parents[2] / ".cache/ai"
VALIDATE = """
import { readFileSync } from "node:fs";
import { modelMessageSchema } from "ai";
const messages = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(messages.map((m) => modelMessageSchema.safeParse(m).data ?? null)));
"""


@pytest.mark.parametrize("release", ["6.0.347", "7.1.5"])
def test_the_ai_sdks_own_schema_takes_our_messages(release):
    folder = AI_SDK / release
    if not (folder / "node_modules/ai").is_dir():
        subprocess.run(
            [need("npm"), "install", "--silent", "--prefix", folder, f"ai@{release}"], check=True
        )
    shapes, drawn = messages_of("ai-sdk"), []

    @seed(0)
    @settings(max_examples=50, deadline=None, database=None)
    @given(strategies.conversations("ai-sdk"))
    def draw(conversation):
        drawn.extend(conversation)

    draw()
    broken = {"role": "system", "content": [{"type": "text", "text": "a"}]}
    done = subprocess.run(
        [need("node"), "--input-type=module", "-e", VALIDATE],
        input=json.dumps([broken, *shapes, *fixed_messages("ai-sdk"), *drawn]),
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    refused, *kept = json.loads(done.stdout)
    assert refused is None
    assert None not in kept
    # It drops the keys that it does not know. Version 6 has no `summary`.
    lost = [ours for ours, theirs in zip(shapes, kept, strict=False) if ours != theirs]
    assert all("summary" in message and release < "7" for message in lost)


def test_the_shapes_hold_every_field_of_geminis_parts():
    found = {key for content in messages_of("gemini") for part in content["parts"] for key in part}
    assert found == {field.alias for field in Part.model_fields.values()}


def test_a_request_of_sdk_objects_is_read_without_glue():
    class Request(BaseModel):
        contents: list[Content]
        config: GenerateContentConfig = Field(default_factory=GenerateContentConfig)

    def build(contents, block):
        request = Request(contents=contents)
        request.config.system_instruction = Content(parts=[Part(text=block)])
        return request

    for shape in PROFILES["gemini"].shapes():
        assert invariants.violations(build, shape, "Be brief.", profile="gemini") == []
