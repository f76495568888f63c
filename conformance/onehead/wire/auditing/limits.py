"""How much input is read, far more than a provider accepts, and how input is refused."""

from onehead.core.jsonio import Unreadable

MEGABYTE = 1_000_000
RECORD_BYTES = 128 * MEGABYTE
"""One line, one JSON value, one YAML file, or one unpacked body."""
PACKING_RATIO = 500
PACKING_GRACE = 32 * MEGABYTE
"""What a file or a body may unpack to at any ratio."""
ALIASED_VALUES = 2_000_000
"""How many values the aliases of a YAML file may stand for."""
BROKEN_LINES = 100

TOO_LARGE = f"is larger than the limit of {RECORD_BYTES // MEGABYTE} MB"
TOO_PACKED = f"unpacks to more than the limit of {PACKING_RATIO} times its size"


class Flaw(Unreadable):
    """A gap that ordinary logs have, such as a cut-off last line. It is a warning."""


class NotJson(Unreadable):
    """A request to a model whose body cannot be parsed."""


class Fatal(Unreadable):
    """The rest of the file is not read: it is in a newer format, or unpacks without bound."""


class Unread(Unreadable):
    """A model call that cannot be judged. Its text is a sentence or two on why, and what to do.

    It is an error in a file that was given by name, and a warning in a folder.
    """

    twins: tuple[tuple[str, str], ...] = ()
    """Where in a trace another record of the call may yet be read. The first is its own place."""


class CutShort(Unread):
    """Its recorder kept only a part of it, as recorders do with long calls. It is a warning."""
