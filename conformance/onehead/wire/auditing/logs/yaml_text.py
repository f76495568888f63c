"""Loads YAML as plain data: no tag builds an object, and no alias multiplies without bound."""

import base64
import io
from collections.abc import Iterator
from typing import Any

import yaml

from onehead.core.jsonio import NESTING, TOO_DEEP, Unreadable
from onehead.core.model import Json
from onehead.wire.auditing.limits import ALIASED_VALUES, RECORD_BYTES, TOO_LARGE

_STREAMS = ("new:_io.BytesIO", "apply:builtins.iter")


def _plain(loader: Any, node: yaml.Node) -> Json:
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node, deep=True)
    if isinstance(node, yaml.SequenceNode):
        return loader.construct_sequence(node, deep=True)
    return node.value


def _stream(loader: Any, _: str, node: yaml.Node) -> bytes:
    """VCR.py saves a body that was a file or an iterator as that object. Its bytes are in it."""
    return b"".join(_bytes_in(_plain(loader, node)))


def _bytes_in(value: Json) -> Iterator[bytes]:
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _bytes_in(item)
    elif isinstance(value, (bytes, str)):
        yield value if isinstance(value, bytes) else value.encode(errors="surrogatepass")


def _loader(base: Any) -> Any:
    loader: Any = type("Loader", (base,), {})
    loader.add_constructor(None, _plain)
    loader.add_constructor("tag:yaml.org,2002:timestamp", _plain)
    loader.add_constructor("!binary", lambda _, node: base64.b64decode(str(node.value)))  # Ruby's
    for tag in _STREAMS:
        loader.add_multi_constructor(f"tag:yaml.org,2002:python/object/{tag}", _stream)
    return loader


_FAST = _loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader))
_LENIENT = _loader(yaml.SafeLoader)


def documents(stream: io.BufferedReader) -> list[Json]:
    text = stream.read(RECORD_BYTES + 1)
    if len(text) > RECORD_BYTES:
        raise Unreadable(TOO_LARGE)
    try:
        return _load(text, _FAST)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # Newer libyaml has a limit of its own.
            raise Unreadable(TOO_DEEP) from None
        # The error's own text quotes the file, where there may be a key.
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise Unreadable(f"is not valid YAML: {error.problem}", line) from None
    except (yaml.YAMLError, ValueError, KeyError):
        raise Unreadable(
            "is not valid YAML: it holds a byte or a value that YAML forbids"
        ) from None
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None


def _load(text: bytes, loader: Any) -> list[Json]:
    try:
        _measure(text, loader)
    except yaml.MarkedYAMLError as error:
        # libyaml refuses the escape of a lone surrogate, which PyYAML itself writes.
        if loader is _LENIENT or "Unicode character escape" not in str(error.problem):
            raise
        return _load(text, _LENIENT)
    return list(yaml.load_all(text, loader))


def _measure(text: bytes, loader: Any) -> None:
    """Goes through the events first, because libyaml crashes on deep nesting."""
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    size = aliased = 0
    for event in yaml.parse(text, loader):
        if isinstance(event, yaml.ScalarEvent):
            # A long text weighs as many values, since each copy will be written out.
            sizes[event.anchor] = 1 + len(event.value) // 64
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            size += 1
            if len(opened) > NESTING:
                raise Unreadable(TOO_DEEP)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = size - before
        elif isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
            aliased += sizes.get(event.anchor, 0)
            if aliased > ALIASED_VALUES:
                raise Unreadable(
                    f"has aliases for more than the limit of {ALIASED_VALUES:,} values"
                )
