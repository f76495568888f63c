"""Lines of styled text that are safe to print."""

import re
import textwrap
from collections.abc import Iterable

from onehead.core.text import visible

Span = tuple[str, str]
"""A text and its style, in Rich's words."""
Line = list[Span]

# CI runners obey "::" at the start of a line, and "##[" or "##vso[" anywhere in one.
_LEADING_COMMAND = re.compile(r"^(\s*):(?=:)")
_INLINE_COMMAND = re.compile(r"(##(?:vso|teamcity)?)\[", re.IGNORECASE)


def inert(text: str) -> str:
    """One line that neither a terminal nor a CI runner takes for a command."""
    return no_inline_command(_LEADING_COMMAND.sub(r"\1\\u003a", visible(text)))


def no_inline_command(text: str, bracket: str = "\\u005b") -> str:
    """`bracket` is another way to write "[" in the text's format. JSON reads the default."""
    return _INLINE_COMMAND.sub(lambda found: found[1] + bracket, text)


def paragraph(text: str, indent: str = "  ", style: str = "") -> list[Line]:
    wrapped = textwrap.wrap(
        visible(text), 98 - len(indent), break_long_words=False, break_on_hyphens=False
    )
    return [[(indent + line, style)] for line in wrapped]


def plain(lines: Iterable[Line]) -> str:
    return "\n".join(inert("".join(text for text, _ in line)).rstrip() for line in lines)
