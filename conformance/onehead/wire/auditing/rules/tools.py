"""stable-tools"""

from onehead.core.model import Json
from onehead.dialects.jsonio import canonical, parse
from onehead.wire.auditing.drift import LIKELY, drift
from onehead.wire.auditing.parts import Part, Parts
from onehead.wire.auditing.rules.violation import RequestViolation


def tools_change(old: Parts, new: Parts) -> RequestViolation | None:
    if old == new:
        return None
    before, after = {tool.name: tool for tool in old}, {tool.name: tool for tool in new}
    if before.keys() != after.keys() or len(old) != len(new):
        gone = next((tool for tool in old if tool.name not in after), None)
        added = next((tool for tool in new if tool.name not in before), None)
        return RequestViolation("tools-changed", gone, added)
    first, second = next((a, b) for a, b in zip(old, new, strict=True) if a is not b)
    if first.name != second.name or set(old) == set(new):
        return RequestViolation("tools-reordered", first, second, LIKELY["order"])
    changed = [(a, after[a.name]) for a in old if a is not after[a.name]] or [(first, second)]
    for was, now in changed:
        if _meaning(was) == _meaning(now):
            return RequestViolation("schema-reordered", was, now, LIKELY["order"])
    return RequestViolation("tool-edited", first, second, LIKELY[drift(first.text, second.text)])


def _meaning(tool: Part) -> Json:
    return canonical(_unordered(parse(tool.text)))


def _unordered(value: Json) -> Json:
    """A schema with its `required` and `enum` lists sorted, as they are sets."""
    if isinstance(value, list):
        return [_unordered(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: sorted(item, key=canonical)
        if key in ("required", "enum") and isinstance(item, list)
        else _unordered(item)
        for key, item in value.items()
    }
