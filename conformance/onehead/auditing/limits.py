"""How much input is read, far more than a provider accepts, and how input is refused."""

MEGABYTE = 1_000_000
RECORD_BYTES = 128 * MEGABYTE
"""One line, one JSON value, one YAML file, or one unpacked body."""
NESTING = 250
GZIP_RATIO = 500
GZIP_GRACE = 32 * MEGABYTE
"""What a gzip file may unpack to at any ratio."""
ALIASED_VALUES = 2_000_000
"""How many values the aliases of a YAML file may stand for."""
BROKEN_LINES = 100

TOO_LARGE = f"is larger than the limit of {RECORD_BYTES // MEGABYTE} MB"
TOO_DEEP = f"is nested deeper than the limit of {NESTING} levels"


class Unreadable(Exception):
    """Input that cannot be read. Its text completes a sentence about the file or line."""

    def __init__(self, why: str, line: int | None = None) -> None:
        super().__init__(why)
        self.line = line


class Flaw(Unreadable):
    """A gap that ordinary logs have, such as a cut-off last line. It is a warning."""


class NotJson(Unreadable):
    """A request to a model whose body cannot be parsed."""


class NewerFormat(Unreadable):
    """No later line of such a log can be trusted to mean what it did."""
