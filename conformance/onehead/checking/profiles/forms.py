"""Describes valid messages as data, and turns a description into a quick test.

    str, int, dict          a value of that type
    "text", None            that very value
    (a, b)                  either
    [a]                     a list of them; `some(a)` if it may not be empty
    {"id": a, "name?": b}   an object with an id, and perhaps a name
    a function              a value that it accepts

A closed object has no other keys. No test raises, whatever JSON it is given.
"""

from collections.abc import Callable, Mapping
from typing import Any

from onehead.core.model import Json

Form = Any
Test = Callable[[Json], bool]


def matcher(form: Form, closed: bool = False) -> Test:
    if isinstance(form, type):
        return lambda value: isinstance(value, form)
    if isinstance(form, tuple):
        return _either([matcher(choice, closed) for choice in form])
    if isinstance(form, list):
        fits = matcher(form[0], closed)
        return lambda value: isinstance(value, list) and all(map(fits, value))
    if isinstance(form, dict):
        return _object(form, closed)
    test: Test = form if callable(form) else lambda value: bool(value == form)
    return test


def some(form: Form, closed: bool = False) -> Test:
    fits = matcher([form], closed)
    return lambda value: bool(value) and fits(value)


def tagged(key: str, forms: Mapping[str, Form], closed: bool = False) -> Test:
    """An object whose value at the key says which of the forms it has."""
    tests = {tag: _object({key: str} | form, closed) for tag, form in forms.items()}

    def fits(value: Json) -> bool:
        tag = value.get(key) if isinstance(value, dict) else None
        return isinstance(tag, str) and tag in tests and tests[tag](value)

    return fits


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
