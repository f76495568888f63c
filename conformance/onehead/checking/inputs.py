"""The kinds of input that `--decline` leaves out, as each format writes them."""

import re

from onehead.checking.values import SPACES, encoded
from onehead.core.model import Json

_SPACE = "|".join(re.escape(encoded(space)[1:-1].decode()) for space in SPACES)
_MEDIA = r'(?:mime|media)Type":"'
# Each follows a quote in compact JSON. A quote within a text is escaped, so no text can match.
_PATTERNS = {
    "audio": rf'type":"input_audio"|audio":\{{|{_MEDIA}audio/',
    "files": rf'type":"(?:file|input_file|document|container_upload|search_result)"'
    rf"|{_MEDIA}(?:application|text|video)/",
    "images": rf'type":"(?:image|image_url|input_image|image-data)"|{_MEDIA}image/',
    "refusals": r'type":"refusal"|refusal":"',
    "legacy-functions": r'function_call":\{|role":"function"',
    "custom-tools": r'type":"custom(?:_tool_call)?"',
    "server-tools": r'type":"(?:(?!function_|custom_)\w+_call|mcp_\w+|server_tool_use'
    r'|tool_reference|program|compaction)"|(?:executableCode|toolCall)":\{|providerExecuted":true',
    "developer": r'role":"developer"',
    # An empty text beside a call is how OpenAI's format has a reply that only calls.
    "empty-texts": rf'(?:content|text|output|value)":(?!"","tool_calls")(?:"(?:{_SPACE})*"|\[\])',
}
_ANY = re.compile(f'"(?:{"|".join(f"({pattern})" for pattern in _PATTERNS.values())})'.encode())


def inputs_in(messages: list[Json]) -> frozenset[str]:
    found = {match.lastindex for match in _ANY.finditer(encoded(messages))}
    return frozenset(kind for number, kind in enumerate(_PATTERNS, 1) if number in found)
