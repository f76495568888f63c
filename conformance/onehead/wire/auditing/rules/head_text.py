"""What a head says. Several rules ask for each request, and its text lies in a spool."""

from functools import lru_cache

from onehead.wire.auditing.parts import MARKER, Part, Parts, joined


@lru_cache(maxsize=1024)
def is_blank(part: Part) -> bool:
    return not part.text.replace("\ufeff", "").strip().removeprefix(MARKER).strip()


@lru_cache(maxsize=256)
def spoken(head: Parts) -> Parts:
    """Without blanks and second copies, which have rules of their own."""
    return tuple(part for part in dict.fromkeys(head) if not is_blank(part))


@lru_cache(maxsize=256)
def words_of(head: Parts) -> str:
    return joined(spoken(head))
