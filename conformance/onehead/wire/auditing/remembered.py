"""Values that many lines of a log share, and that keep what was made of them."""

from onehead.core.model import Json
from onehead.dialects.base import Dialect
from onehead.wire.auditing.parts import Parts

Reading = tuple[Dialect | None, Parts, int]
"""A dialect, the parts that it found, and the number of cache markers."""


class Message(dict[str, Json]):
    reading: Reading = (None, (), 0)


class Tools(list[Json]):
    reading: Reading = (None, (), 0)
