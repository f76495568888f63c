"""Describes valid messages as data, and turns a description into a quick test.

    str, int, dict          a value of that type
    "text", None            that very value
    (a, b)                  either
    [a]                     a list of them; `some(a)` if it may not be empty
    {"id": a, "name?": b}   an object with an id, and perhaps a name
    a function              a value that it accepts
    a pattern               a string that it matches in full

A closed object has no other keys. No test raises, whatever JSON it is given.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

import orjson

from onehead.checking.case import PLAIN_TEXT
from onehead.checking.profiles.base import ARGUMENTS, ARGUMENTS_TEXT, IMAGE_DATA
from onehead.core.model import Json

Form = Any
Test = Callable[[Json], bool]


def matcher(form: Form, closed: bool = True) -> Test:
    if isinstance(form, type):
        return lambda value: isinstance(value, form)
    if isinstance(form, tuple):
        return _either([matcher(choice, closed) for choice in form])
    if isinstance(form, list):
        fits = matcher(form[0], closed)
        return lambda value: isinstance(value, list) and all(map(fits, value))
    if isinstance(form, dict):
        return _object(form, closed)
    if isinstance(form, re.Pattern):
        return lambda value: isinstance(value, str) and bool(form.fullmatch(value))
    test: Test = form if callable(form) else lambda value: bool(value == form)
    return test


def some(form: Form, closed: bool = True) -> Test:
    fits = matcher([form], closed)
    return lambda value: bool(value) and fits(value)


def tagged(key: str, forms: Mapping[str, Form], closed: bool = True) -> Test:
    """An object whose value at the key says which of the forms it has."""
    tests = {tag: _object({key: str} | form, closed) for tag, form in forms.items()}

    def fits(value: Json) -> bool:
        tag = value.get(key) if isinstance(value, dict) else None
        return isinstance(tag, str) and tag in tests and tests[tag](value)

    return fits


def like(sample: Json, text: Form = str) -> Form:
    """The form of the sample, with whatever the cases may put in its placeholders."""
    if sample in (PLAIN_TEXT, ARGUMENTS, ARGUMENTS_TEXT):
        return text if sample == PLAIN_TEXT else dict if sample == ARGUMENTS else is_an_object
    if isinstance(sample, dict):
        forms = {key: like(item, text) for key, item in sample.items()}
        return forms | {"filename": is_text} if "filename" in forms else forms
    if isinstance(sample, list):
        return some(tuple(like(item, text) for item in sample)) if sample else [absent]
    if isinstance(sample, str) and sample.endswith(IMAGE_DATA):
        return lambda value: isinstance(value, str) and value.startswith(sample)
    if isinstance(sample, str) and (an_id := re.fullmatch(r"([a-z]+_)\d+_\d+", sample)):
        return re.compile(rf"{an_id[1]}\w{{1,30}}", re.ASCII)
    return sample


def is_text(value: Json) -> bool:
    return isinstance(value, str) and bool(value.replace("\ufeff", "").strip())


def is_an_object(text: Json) -> bool:
    try:
        return isinstance(orjson.loads(text), dict)
    except orjson.JSONDecodeError:
        return False


def absent(value: Json) -> bool:
    """The form of an optional key that may not be there at all."""
    return False


def _either(tests: list[Test]) -> Test:
    first, *others = tests
    if not others:
        return first
    rest = _either(others)
    return lambda value: first(value) or rest(value)


def _object(form: dict[str, Form], closed: bool) -> Test:
    tests = {key.removesuffix("?"): matcher(inner, closed) for key, inner in form.items()}
    required = {key for key in form if not key.endswith("?")}

    def fits(value: Json) -> bool:
        if not isinstance(value, dict) or not value.keys() >= required:
            return False
        for key, item in value.items():  # noqa: SIM110 (a generator is slower)
            if not (tests[key](item) if key in tests else not closed):
                return False
        return True

    return fits
