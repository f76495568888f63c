"""The tokens that a provider says it read, from a response that is whole or streamed.

The names of the fields tell the provider, since gateways answer in one dialect with another's.
"""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress

from onehead.core.jsonio import listed, mapping
from onehead.core.model import Json
from onehead.wire.auditing.exchange import Usage

_KEYS = ("usage", "usageMetadata", "usage_metadata")
_WRAPPERS = ("message", "response", "metadata", "interaction", "x_groq")
# Inside a JSON string the closing quote would have a backslash before it.
_IN_TEXT = re.compile(r'"usage(?:Metadata|_metadata)?"\s*:\s*(?=\{)')
_BEDROCK_CHUNK = re.compile(r'\{"bytes":"([\w+/=]+)"')
_DECODER = json.JSONDecoder()

_WHOLE_INPUT = ("prompt_tokens", "promptTokenCount", "prompt_token_count", "total_input_tokens")
_READ = (
    *("cached_tokens", "cache_read_input_tokens", "cacheReadInputTokens", "total_cached_tokens"),
    *("cachedContentTokenCount", "cached_content_token_count", "prompt_cache_hit_tokens"),
    "cacheReadInputTokenCount",
)
_WRITTEN = (
    *("cache_write_tokens", "cache_creation_tokens", "cache_creation_input_tokens"),
    *("cacheWriteInputTokens", "cacheWriteInputTokenCount"),
)


def usage_in(response: Json) -> Usage | None:
    """A stream tells it in pieces, of which a later one corrects an earlier one."""
    fields: dict[str, Json] = {}
    for told in _in_text(response) if isinstance(response, str) else _in_events(response):
        fields.update((key, value) for key, value in told.items() if value or not fields.get(key))
    return read_usage(fields) if fields else None


def read_usage(fields: dict[str, Json]) -> Usage | None:
    details = mapping(fields.get("prompt_tokens_details") or fields.get("input_tokens_details"))
    every = fields | details
    cached, written = count(every, *_READ), count(every, *_WRITTEN) or 0
    if (whole := count(fields, *_WHOLE_INPUT)) is not None:
        # Gemini leaves out a count that is zero.
        return Usage(whole, cached if "prompt_tokens" in fields else cached or 0, written)
    if (given := count(fields, "input_tokens", "inputTokens", "inputTokenCount")) is None:
        return None
    # Anthropic and Converse count the cache's tokens beside the input, and OpenAI within it.
    return Usage(given if details else given + (cached or 0) + written, cached, written)


def count(fields: dict[str, Json], *keys: str) -> int | None:
    """The largest count under any of the keys."""
    numbers = [fields[key] for key in keys if type(fields.get(key)) in (int, float)]
    return max((int(number) for number in numbers if 0 <= number < 2**53), default=None)


def _in_events(response: Json) -> Iterator[dict[str, Json]]:
    for event in map(mapping, listed(response)):
        for holder in (event, *(mapping(event[key]) for key in _WRAPPERS if key in event)):
            yield from (mapping(holder[key]) for key in _KEYS if key in holder)


def _in_text(text: str) -> Iterator[dict[str, Json]]:
    """JSON, server-sent events and Amazon's binary frames all hold it as plain JSON."""
    end = 0
    for found in _IN_TEXT.finditer(text):
        if found.end() >= end:
            try:
                told, end = _DECODER.raw_decode(text, found.end())
            except (ValueError, RecursionError):
                return
            yield told
    for chunk in () if end else _BEDROCK_CHUNK.findall(text):
        with suppress(ValueError):
            yield from _in_text(base64.b64decode(chunk).decode())
