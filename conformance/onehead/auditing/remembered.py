"""Values that many lines of a log share, and that keep what was made of them."""

from onehead.auditing.dialects.base import Dialect
from onehead.auditing.parts import Parts
from onehead.core.model import Json

Reading = tuple[Dialect | None, Parts, int]
"""A dialect, the parts that it found, and the number of cache markers."""


class Message(dict[str, Json]):
    reading: Reading = (None, (), 0)


class Tools(list[Json]):
    reading: Reading = (None, (), 0)
