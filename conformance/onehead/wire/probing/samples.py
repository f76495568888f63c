"""The simplest value that a tool's or an answer's JSON Schema asks for."""

import math

from onehead.core.jsonio import listed, mapping
from onehead.core.model import Json, dig

_DEEPEST = 8
_LONGEST = 100
_FORMATS = {
    "date": "2020-01-02",
    "date-time": "2020-01-02T03:04:05Z",
    "time": "03:04:05",
    "duration": "PT1S",
    "email": "onehead@example.invalid",
    "uri": "http://example.invalid/",
    "url": "http://example.invalid/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


def sample_object(schema: Json, text: str) -> dict[str, Json]:
    """The required properties, with `text` for every free string."""
    return mapping(_Sampler(schema, text).value(schema, 0))


class _Sampler:
    """Schemas come from the agent, so nothing in one is trusted to have its proper type."""

    def __init__(self, root: Json, text: str) -> None:
        self._root = root
        self._text = text

    def value(self, schema: Json, depth: int) -> Json:
        if depth > _DEEPEST:
            return None
        if not isinstance(schema, dict):
            return self._text
        for key in ("const", "default"):
            if schema.get(key) is not None:
                return schema[key]
        for key in ("enum", "examples"):
            if isinstance(schema.get(key), list) and schema[key]:
                return schema[key][0]
        if isinstance(schema.get("$ref"), str):
            return self.value(dig(self._root, *schema["$ref"].split("/")[1:]), depth + 1)
        for key in ("anyOf", "any_of", "oneOf", "allOf"):
            options = [option for option in listed(schema.get(key)) if _type(option) != "null"]
            if options and "properties" not in schema:
                return self.value(options[0], depth + 1)
        return self._typed(schema, depth + 1)

    def _typed(self, schema: dict[str, Json], depth: int) -> Json:
        match _type(schema):
            case "object":
                names = [name for name in listed(schema.get("required")) if isinstance(name, str)]
                return {name: self.value(dig(schema, "properties", name), depth) for name in names}
            case "array":
                if prefix := listed(schema.get("prefixItems")):
                    return [self.value(item, depth) for item in prefix]
                length = _size(schema, "minItems", 0)
                return [self.value(schema.get("items"), depth)] * length
            case "integer" | "number" as kind:
                return _number(schema, whole=kind == "integer")
            case "boolean":
                return False
            case "null":
                return None
        text = _FORMATS.get(str(schema.get("format")), self._text)
        return text.ljust(_size(schema, "minLength", 0), "x")[: _size(schema, "maxLength", 1000)]


def _type(schema: Json) -> str:
    """Gemini writes types in capitals."""
    given = dig(schema, "type") or ("object" if dig(schema, "properties") else "string")
    kinds = [str(kind).lower() for kind in (given if isinstance(given, list) else [given])]
    return next((kind for kind in kinds if kind != "null"), "null")


def _limit(schema: dict[str, Json], key: str, otherwise: float) -> float:
    given = schema.get(key)
    return given if isinstance(given, int | float) and abs(given) < 1e300 else otherwise


def _size(schema: dict[str, Json], key: str, otherwise: int) -> int:
    return int(min(_limit(schema, key, otherwise), max(otherwise, _LONGEST)))


def _number(schema: dict[str, Json], *, whole: bool) -> float:
    above = _limit(schema, "exclusiveMinimum", -1e300)
    below = _limit(schema, "exclusiveMaximum", 1e300)
    least, most = _limit(schema, "minimum", -1e300), _limit(schema, "maximum", 1e300)
    lowest = max(math.ceil(least), math.floor(above) + 1)
    highest = min(math.floor(most), math.ceil(below) - 1)
    if whole or lowest <= highest:
        return min(max(1, lowest), highest)
    return (max(above, least) + min(below, most)) / 2
