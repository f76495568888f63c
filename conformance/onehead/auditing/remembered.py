"""Values that many lines of a log share, and that keep what was made of them."""

from onehead.auditing.parts import Parts
from onehead.core.model import Json

Reading = tuple[str, Parts, int]
"""The name of a dialect, the parts that it found, and the number of cache markers."""


class Message(dict[str, Json]):
    reading: Reading | None = None


class Tools(list[Json]):
    reading: Reading | None = None
