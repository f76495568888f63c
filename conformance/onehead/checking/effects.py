"""What a fault does, in words that stay the same from run to run. Baselines store them."""

import json
import re
from collections.abc import Iterator, Sequence

from onehead.checking.alignment import Change, change_between
from onehead.checking.call import Call
from onehead.checking.values import ABSENT, Difference, first_difference, role_of, text_of
from onehead.checking.violation import Violation
from onehead.core.masking import mask
from onehead.core.model import Json
from onehead.core.text import common_prefix

ANY_TEXT = "adds varying text"
_WILDCARD = " … "
_KEPT = 300
_NAMES = (
    "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Mon|Tue|Wed|Thu|Fri|Sat|Sun|January|February|March|"
    "April|May|June|July|August|September|October|November|December|Jan|Feb|Mar|Apr|Jun|Jul|Aug|"
    "Sept?|Oct|Nov|Dec|[AP]M|UTC|[A-Z]{2,4}T"
)
_VOLATILE = re.compile(
    rf"[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}|[+-]\d\d:?\d\d\b| *\b(?:{_NAMES})\b"
    r"| *\b[a-zA-Z_]*\d\w*|(?<![\w/])(?:/[\w.-]+){2,}",
    re.ASCII,
)
_CLASSES = {
    "letters": bytes(range(65, 91)) + bytes(range(97, 123)),
    "digits": bytes(range(48, 58)),
    "whitespace": b" \t\r\n",
    "other characters": bytes(range(9)) + b"\v\f" + bytes(range(14, 32)) + bytes(range(127, 256)),
    "punctuation": b"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
}


def masked(text: str) -> str:
    """Numbers, ids, dates and paths become #."""
    if len(text) > 2 * _KEPT:
        size = float(f"{len(text):.2g}")
        return f"{masked(text[:_KEPT])} (about {size:,.0f} characters) {masked(text[-_KEPT:])}"
    return _VOLATILE.sub("#", text)


def result_of(violation: Violation) -> str:
    """The part of the call's result that the violation is about."""
    call, requirement = violation.call, violation.requirement
    if requirement == "no-mutation":
        return _listed(call.answer.input or [])
    if call.result is None or requirement == "fresh-list":
        return site_of(violation)
    if requirement in ("stable-head", "verbatim-block", "head-shape"):
        return masked_json(call.head)
    if requirement == "no-append":
        return _listed(call.parts.after)
    history = "the history" if call.parts.intact else _listed(call.parts.history)
    return f"{len(call.parts.before)} added, then {history}"


def masked_json(value: Json) -> str:
    # An escape such as \\n would be taken for the start of the word after it.
    text = json.dumps(value, ensure_ascii=False).replace("\\n", "\\n ")
    return masked(mask(text) if len(text) < 100 * _KEPT else text)


def template_of(results: Sequence[str]) -> str:
    """Their common start and end, in whole words, with a wildcard between if they differ."""
    if len(set(results)) == 1:
        return results[0]
    start = re.sub(r"\w*$", "", _common_start(results))
    end = _common_start([result[len(start) :][::-1] for result in results])[::-1]
    return start + _WILDCARD + re.sub(r"^\w*", "", end)


def _common_start(texts: Sequence[str]) -> str:
    return texts[0][: common_prefix(min(texts), max(texts))]


def is_varying(template: str) -> bool:
    return _WILDCARD in template


def fits(result: str, template: str) -> bool:
    start, wildcard, end = template.partition(_WILDCARD)
    return result == template or bool(
        wildcard and result.startswith(start) and result.endswith(end)
    )


def site_of(violation: Violation) -> str:
    """What was raised, and in which function. Two sites are two causes."""
    if violation.kind != "raised":
        return ""
    error = violation.call.answer.error
    raised = re.findall(r"^([\w.]*(?:Error|Exception)\w*)\b", error, re.MULTILINE)[-1:]
    in_python = re.findall(r'^  File ".*", line \d+, in (\w+)$', error, re.MULTILINE)[-1:]
    in_node = re.findall(r"^\s+at (?:async )?([\w.]+) \(", error, re.MULTILINE)[:1]
    return " in ".join([*raised, *(in_python or in_node)])


def effects_of(violation: Violation) -> set[str]:
    """Coarse enough that a fault has few of them, over all the cases that show it."""
    return set(_effects(violation, violation.call))


def _effects(violation: Violation, call: Call) -> Iterator[str]:
    if violation.requirement == "no-mutation" and violation.kind != "native-changed":
        yield from _of_change(change_between(call.given, call.answer.input or []), call)
    elif violation.requirement == "stable-head":
        yield from _of_drift(violation, call)
    elif violation.requirement == "verbatim-block":
        wanted = text_of(call.profile.only_head(call.block or "") or call.block)
        yield from _of_text(wanted, text_of(call.head))
    elif violation.requirement == "head-shape":
        yield from (f"has a wrong {key}" for key in violation.keys)
    elif violation.kind == "native-changed" and violation.difference:
        yield from _of_difference(violation.difference)
    elif call.result is not None and violation.requirement != "fresh-list":
        if violation.requirement != "history-intact":
            yield from (_added(message, call) for message in call.parts.after[:4])
        if violation.requirement != "no-append" and call.change:
            yield from _of_change(call.change, call)
        if violation.kind in ("extra", "head-added"):
            yield f"adds {min(len(call.parts.before), 3)} in front"


def _of_drift(violation: Violation, call: Call) -> Iterator[str]:
    if call.block and call.block not in text_of(call.head):
        yield "loses the block"
    if call.first:
        alike = masked_json(call.first.head) == masked_json(call.head)
        what = "numbers or dates" if alike or len(call.block or "") > _KEPT else "words"
        yield from (f"varies {what} in {key}" for key in violation.keys)


def _of_change(change: Change, call: Call) -> Iterator[str]:
    if change.kind == "changed" and len(change.lost) == len(change.gained):
        for old, new in list(zip(change.lost, change.gained, strict=True))[:8]:
            if difference := first_difference(old, new):
                yield f"changes {_named(old)}"
                yield from _of_difference(difference)
        return
    for message in change.lost[:8]:
        yield f"drops {_named(message)}"
        yield from (f"drops {name}" for name in _classes_in(text_of(message)[:_KEPT]))
    if change.kind == "inserted":
        yield from (_added(message, call) for message in change.gained[:4])


def _of_difference(difference: Difference) -> Iterator[str]:
    place = re.sub(r"\[\d+\]", "", difference.place).removeprefix(".")
    old, new = difference.old, difference.new
    verb = "sets" if old is ABSENT else "removes" if new is ABSENT else "changes"
    yield f"{verb} the field {place[:60]}"
    if isinstance(old, str) and isinstance(new, str):
        yield from _of_text(old, new)


def _of_text(old: str, new: str) -> Iterator[str]:
    if len(old) < _KEPT and len(new) < _KEPT and masked(old) == masked(new):
        return
    before, after = _classes_in(old), _classes_in(new)
    yield from (f"removes {name}" for name in before if before[name] > after.get(name, 0))
    if len(new) > len(old):
        yield "lengthens a text"


def _classes_in(text: str) -> dict[str, int]:
    data = text.encode(errors="replace")
    counts = {name: len(data) - len(data.translate(None, own)) for name, own in _CLASSES.items()}
    return {name: count for name, count in counts.items() if count}


def _added(message: Json, call: Call) -> str:
    text = text_of(message)
    if message in call.given or (call.block and text.endswith(call.block) and call.block != "a"):
        return "adds a copy"
    return f"adds the text {masked(mask(text[:400])[:80])!r} as {_named(message)}"


def _named(message: Json) -> str:
    kind = message.get("type") if isinstance(message, dict) else None
    return f"{role_of(message) or kind or 'other'} messages"[:40]


def _listed(messages: list[Json]) -> str:
    return f"{len(messages)}: {masked_json(messages)}"
