"""Makes a request of a span's attributes: OpenTelemetry GenAI, OpenInference or OpenLLMetry."""

import re
from functools import lru_cache

from onehead.core.jsonio import listed, mapping, parse, string
from onehead.core.model import Json
from onehead.dialects import recognise
from onehead.dialects.base import Body, role_of
from onehead.dialects.spans import AI_SDK, GENAI, INSTRUCTIONS, OPENINFERENCE, OPENLLMETRY, numbered
from onehead.wire.auditing.exchange import Exchange, Loss, Usage
from onehead.wire.auditing.limits import CutShort, Unread
from onehead.wire.auditing.logs.repeats import LineParser, Tools
from onehead.wire.auditing.usage import count

_EVALUATION = "gen_ai.evaluation."
_KINDS = ("openinference.span.kind", "traceloop.span.kind", "langfuse.observation.type")
_OPERATIONS = ("gen_ai.operation.name", "llm.request.type")
_OTHER_OPERATIONS = re.compile(
    "agent|workflow|task|tool|embed|retriev|rerank|memory|plan|fetch|image|speech|transcri",
    re.IGNORECASE,
)
_MODELS = ("gen_ai.request.model", "llm.request.model_name", "llm.model_name")
_MESSAGES = frozenset(
    {GENAI, AI_SDK, f"{OPENINFERENCE}.0.message.role"}
    | {f"{OPENLLMETRY}.0.role", f"{OPENLLMETRY}.0.content"}
)
_SIGNS = frozenset(
    {*_KINDS, *_OPERATIONS, *_MODELS, *_MESSAGES, "gen_ai.system", "gen_ai.response.model"}
    | {"gen_ai.response.id", "llm.token_count.prompt"}
)
_EARLY_INSTRUCTIONS = "gen_ai.system.instructions"
_SESSIONS = ("gen_ai.conversation.id", "session.id", "traceloop.association.properties.session_id")
_USERS = ("user.id", "llm.user", "gen_ai.user", "traceloop.association.properties.user_id")

_INPUT = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")
_READ = (
    *("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens"),
    *("gen_ai.usage.details.cache_read_tokens", "llm.token_count.prompt_details.cache_read"),
    *("ai.usage.inputTokenDetails.cacheReadTokens", "ai.usage.cachedInputTokens"),
)
_WRITTEN = (
    *("gen_ai.usage.cache_write.input_tokens", "gen_ai.usage.cache_creation.input_tokens"),
    *("gen_ai.usage.cache_creation_input_tokens", "llm.token_count.prompt_details.cache_write"),
)

_KEPT_REPLIES = ("resp", "v1_")
"""How the ids of the Responses and Interactions APIs start."""
_UP_TO_ITS_ID = 120
_HIDDEN = "__REDACTED__"
_CHAINED = re.compile(r'"(?:previous_\w+_id|conversation)": ?["{]')
_NO_CONTENT = {
    GENAI: "The spans hold no messages. Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="
    "span_only and OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental, or for OpenLLMetry "
    "TRACELOOP_TRACE_CONTENT=true.",
    AI_SDK: "The spans hold no messages. Set recordInputs in experimental_telemetry to true.",
    OPENINFERENCE: "The spans hold no messages. Set OPENINFERENCE_HIDE_INPUTS, "
    "OPENINFERENCE_HIDE_INPUT_MESSAGES and OPENINFERENCE_HIDE_INPUT_TEXT to false.",
}
_UPLOADED = (
    "The spans only refer to messages that were uploaded. Set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only."
)
_TOO_MANY = "The tracer dropped some of the messages. Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT."
_TOO_LONG = "The tracer cut the request short. Raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT."


class Conventions:
    def __init__(self) -> None:
        self._parser = LineParser()
        self._tools_in = lru_cache(maxsize=8)(lambda text: Tools(listed(_json(text))))

    def exchange(self, span: Body, *, whole: bool) -> Exchange | None:
        """None if the span is not of a model call. `whole`: no attribute was dropped."""
        if not is_a_model_call(span):
            return None
        sent = self._as_sent(span) if "input.value" in span else None
        exchange = sent or self._as_traced(span, whole=whole)
        exchange.usage = _usage(span)
        exchange.session = _text(span, _SESSIONS)
        return exchange

    def _as_sent(self, span: Body) -> Exchange | None:
        """OpenInference keeps a client's own arguments. A framework's are not the request."""
        try:
            body = self._parse(string(span.get("input.value")))
        except ValueError:
            return None
        if not recognise("", body) or "config" in body or not body.keys() & {"model", "contents"}:
            return None
        if "llm.tools.0.tool.json_schema" in span and not body.get("tools"):
            return None
        body.setdefault("model", _text(span, _MODELS))
        return Exchange(body, response=span.get("output.value"))

    def _as_traced(self, span: Body, *, whole: bool) -> Exchange:
        if key := next((name for name in (GENAI, AI_SDK) if span.get(name)), ""):
            messages = self._list(span[key])
            if not whole and INSTRUCTIONS not in span and role_of(messages[0]) != "system":
                raise CutShort(_TOO_MANY)
        else:
            key = OPENINFERENCE if _is_openinference(span) else OPENLLMETRY
            messages = _flattened(span, key, whole=whole)
        if not messages or _is_hidden(messages[0]) or _is_hidden(messages[-1]):
            raise Unread(_why_empty(span))
        tools = span.get("gen_ai.tool.definitions") or span.get("ai.prompt.tools")
        tools = tools or _flattened_tools(span)
        tools = self._tools_in(tools) if isinstance(tools, str) else tools
        body = {
            key: messages,
            INSTRUCTIONS: _instructions(span.get(INSTRUCTIONS) or span.get(_EARLY_INSTRUCTIONS)),
            "model": _text(span, _MODELS),
            "tools": tools,
            "user": _text(span, _USERS),
            "previous": span.get("gen_ai.request.previous_response.id"),
        }
        lost: set[Loss] = {"wire form"} if tools else {"wire form", "tools"}
        if tools and all(map(_is_only_a_name, listed(tools))):
            lost.add("schemas")
        if not body["previous"] and _continues_a_chain(span, messages):
            lost.add("history")
        if _has_item_ids(string(span.get(GENAI))):
            lost.add("call ids")
        return Exchange(body, response=_reply(span), lost=frozenset(lost))

    def _list(self, value: Json) -> list[Json]:
        if not isinstance(value, str):
            return listed(value)
        try:
            return listed(self._parse(f'{{"messages":{value}}}')["messages"]) or [{}]
        except ValueError:
            raise CutShort(_TOO_LONG) if value.startswith("[") else Unread(_why_empty({})) from None

    def _parse(self, text: str) -> Json:
        return self._parser.parse(text.encode(errors="surrogatepass")) if text else None


def is_an_evaluation(span: Body) -> bool:
    return any(name.startswith(_EVALUATION) for name in (*span, string(span.get("event.name"))))


def is_a_model_call(span: Body) -> bool:
    has_a_request = "input.value" in span or span.keys() & _MESSAGES
    only_scores_one = not has_a_request and is_an_evaluation(span)
    is_another = only_scores_one or _OTHER_OPERATIONS.search(_text(span, _OPERATIONS))
    if is_another or _SIGNS.isdisjoint(span):
        return False
    return _text(span, _KINDS).lower() in ("", "llm", "generation")


def _is_openinference(span: Body) -> bool:
    return _KINDS[0] in span or f"{OPENINFERENCE}.0.message.role" in span


def _flattened(span: Body, key: str, *, whole: bool) -> list[Json]:
    """Tracers drop the oldest or the newest attributes past a limit, and so whole messages."""
    messages = numbered(span, key)
    first = f"{key}.0."
    if not whole or (messages and not any(name.startswith(first) for name in span)):
        raise CutShort(_TOO_MANY)
    return messages


def _is_hidden(message: Json) -> bool:
    fields = mapping(message)
    if parts := listed(fields.get("parts")):
        return mapping(parts[0]) == {"type": "text"}
    texts = [value for key, value in fields.items() if key.endswith(("content", "text"))]
    return not fields or _HIDDEN in texts


def _why_empty(span: Body) -> str:
    if f"{GENAI}_ref" in span:
        return _UPLOADED
    if "ai.operationId" in span:
        return _NO_CONTENT[AI_SDK]
    return _NO_CONTENT[OPENINFERENCE if _is_openinference(span) else GENAI]


def _instructions(value: Json) -> Json:
    """A list of parts, though some write the plain text."""
    return _json(value) if string(value).startswith(("[{", "[ {", "[]", '["')) else value


def _flattened_tools(span: Body) -> list[Body]:
    tools = numbered(span, "llm.tools" if _is_openinference(span) else "llm.request.functions")
    for tool in tools:
        if not string(tool.get("tool.json_schema", "}")).rstrip().endswith("}"):
            raise CutShort(_TOO_LONG)
    return tools


def _is_only_a_name(tool: Json) -> bool:
    if isinstance(tool, str):
        return not tool.startswith("{") or _is_only_a_name(_json(tool))
    if inner := mapping(tool).get("function") or mapping(tool).get("tool.json_schema"):
        return _is_only_a_name(inner)
    return all(key in ("type", "name") for key, value in mapping(tool).items() if value)


def _json(value: Json) -> Json:
    try:
        return parse(value) if isinstance(value, str) else value
    except ValueError:
        raise CutShort(_TOO_LONG) from None


def _continues_a_chain(span: Body, messages: list[Json]) -> bool:
    """Most instrumentation leaves previous_response_id out. A result with no call betrays it."""
    if _CHAINED.search(string(span.get("llm.invocation_parameters"))):
        return True
    # A call that failed has no response to tell its API by.
    if "error.type" not in span and _reply(span) is None:
        return False
    first = next((each for each in messages if role_of(each) != "system"), None)
    return mapping(first).get("role") == "tool"


def _has_item_ids(messages: str) -> bool:
    """OpenLLMetry gives a Responses call the id of its item, and its result the id of the call."""
    first_call = messages.find('"tool_call"')
    return first_call >= 0 and '"fc_' in messages[first_call : first_call + _UP_TO_ITS_ID]


def _reply(span: Body) -> Json:
    reply_id = string(span.get("gen_ai.response.id"))
    kept = reply_id.startswith(_KEPT_REPLIES) or span.get("openai.api.type") == "responses"
    return {"id": reply_id, "messages": span.get("gen_ai.output.messages")} if kept else None


def _usage(span: Body) -> Usage | None:
    if (given := count(span, *_INPUT)) is None:
        return None
    cached, written = count(span, *_READ), count(span, *_WRITTEN) or 0
    held = (cached or 0) + written
    # Older instrumentation copies Anthropic's count, which leaves the cache's tokens out.
    return Usage(given + held if held > given else given, cached, written)


def _text(span: Body, keys: tuple[str, ...]) -> str:
    for key in keys:
        if key in span and (text := string(span[key])):
            return text
    return ""
