"""Tells what holds a model call from what does not, among all that could not be read."""

import io
import re
from collections.abc import Iterable
from pathlib import PurePath

from onehead.core.jsonio import encode, mapping, string
from onehead.core.model import Json
from onehead.dialects import recognise, route
from onehead.wire.auditing.exchange import Exchange
from onehead.wire.auditing.logs.streams import chunks_of

_OTHER_API = "They go to an API that onehead does not know."
_OTHER_WRAPPER = (
    'Their records are of a kind that onehead does not know. Write each as {"body": REQUEST}.'
)
OTHER_FORM = (
    "They are in a form that onehead does not know. Take away any banner or logger's prefix, so "
    "that each line is one JSON value."
)

_MODEL_PATHS = re.compile(
    r"/(?:v1/(?:complete|chat|generate|messages/batches)|completions|api/generate|generate_stream"
    r"|threads/(?:[^/]+/)?runs|submit_tool_outputs|model/.+/invoke(?:-with-response-stream)?)$"
    r"|:(?:generateText|generateMessage|(?:streamR|r)awPredict)$"
)
_PROMPTS = frozenset(
    {"prompt", "message", "messages", "chat_history", "input", "inputs", "contents"}
)
_OTHER_MODELS = re.compile(
    "embed|moderation|rerank|image|dall-e|canvas|stability|tts|whisper|transcri", re.IGNORECASE
)

# A key as JSON has it, also inside a string, in a CSV cell, and as Python prints a dict.
_IS = rb"""[\\"']{1,8}\s{0,8}:\s{0,8}"""
_QUOTE = rb"""[\\"']{1,8}"""
_SURE = [
    re.compile(sign)
    for sign in (
        rb"gen_ai\.(?:prompt\.\d|(?:input\.messages|request\.model)" + _QUOTE + rb")",
        rb"llm\.input_messages(?:\.\d|" + _QUOTE + rb")",
        rb"contents" + _IS + rb"\[\s*\{\s*" + _QUOTE + rb"parts",
        rb"run_type" + _IS + _QUOTE + rb"llm\b",
        rb"type" + _IS + _QUOTE + rb"GENERATION\b",
        rb"inputBody(?:Json|S3Path)",
    )
]
_ROLE = re.compile(
    rb"""role[\\"']{0,8}\s{0,8}:\s{0,8}[\\"']{0,8}(?i:user|system|developer|tool)\b"""
)
_LIST = re.compile(
    rb"(?:[mM]essages|contents|inputs?|prompt|history)" + _IS + rb"""[\\"']{0,8}\["""
    rb"|/(?:chat/completions|v1/messages|v1/responses)\b"
)
_MODEL = re.compile(rb"model" + _IS + _QUOTE + rb"([^\\\"']{1,100})")
_PROMPT = re.compile(rb"(?:input|prompt)" + _IS + _QUOTE)
_NOT_A_PROMPT = re.compile(rb"(?:encoding_format|dimensions|voice|input_type)" + _IS)
_OVERLAP = 1000

# Code and prose quote requests without having sent them.
_NOT_RECORDINGS = re.compile(
    r"\.(?:py[ci]?|ipynb|[cm]?[jt]sx?|map|go|rs|rb|java|kt|cs|php|exs?|swift|c|cpp|h|sh"
    r"|mdx?|rst|html?|toml)$"
)
_ARCHIVES = frozenset({".zst", ".zstd", ".xz", ".bz2", ".br", ".lz4", ".zip", ".7z", ".parquet"})


def why_a_model_call(exchange: Exchange, record: Json) -> str | None:
    """For a call that no dialect reads. None if it is not a model call."""
    body = mapping(exchange.body)
    if not exchange.path:
        # Our own reports and baselines hold examples.
        ours = "format" in body and not body.keys().isdisjoint(("onehead", "entries"))
        return _OTHER_WRAPPER if not ours and has_signs([encode(record)]) else None
    # Its URL counts for most, since telemetry too is sent with whole requests inside.
    told = route(exchange.path)
    model = told.model or string(body.get("model") or body.get("modelId"))
    if not body or _OTHER_MODELS.search(model):
        return None
    if told.dialect or _MODEL_PATHS.search(exchange.path.partition("?")[0]):
        return _OTHER_API
    if "inputs" in body and "/v1/conversations" in exchange.path:  # Mistral's, not OpenAI's.
        return _OTHER_API
    wrapped = any(recognise("", inner) for inner in body.values() if isinstance(inner, dict))
    prompted = wrapped or (model and not _PROMPTS.isdisjoint(body))
    return _OTHER_API if prompted and not told.lookalike else None


def holds_model_calls(path: str, start: bytes, rest: io.BufferedReader | None) -> bool:
    """For a file that is not a log. Of a binary one, the start is enough."""
    if _NOT_RECORDINGS.search(path):
        return False
    return has_signs([start] if rest is None or b"\0" in start else chunks_of(rest))


def is_an_archive(path: str) -> bool:
    return PurePath(path).suffix.lower() in _ARCHIVES


def has_signs(chunks: Iterable[bytes]) -> bool:
    text = b""
    for chunk in chunks:
        text = text[-_OVERLAP:] + chunk
        if (_ROLE.search(text) and _LIST.search(text)) or any(sign.search(text) for sign in _SURE):
            return True
        model = _MODEL.search(text)
        prompted = model and _PROMPT.search(text) and not _NOT_A_PROMPT.search(text)
        if model and prompted and not _OTHER_MODELS.search(repr(model[1])):
            return True
    return False
