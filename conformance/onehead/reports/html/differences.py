"""Evidence on a page: labelled rows, and whole texts with their differences marked."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise

from onehead.core.model import Row
from onehead.core.text import WIDTH, common_prefix, counted, letter_start
from onehead.reports.html.markup import escape, escape_masked

_SIDE_BY_SIDE = ("given", "returned", "afterwards")
_MEANINGS = {"-": "is gone", "+": "is new", "~": "was changed, was moved or is at fault"}
_CLASSES = {"": "", "+": " added", "-": " removed", "~": " changed"}
_SHOWN_AT_ONCE, _CONTEXT, _MOST_SHORTENED = 1_200, 60, 11
# Comparing takes quadratic time, so a long change is compared by lines, or marked as a whole.
_MOST_PIECES = 800
_WORDS, _LINES = re.compile(r"[\w\x80-\U0010ffff]+|.", re.DOTALL), re.compile(r".+\n?|\n")

Pieces = list[tuple[str, bool]]
"""A text in pieces, each with whether it differs from the other text."""


def evidence_html(rows: Sequence[Row]) -> str:
    """What was given and what came back stand side by side, and so do an old and a new text."""
    pieces = {index: [(row.whole, False)] for index, row in enumerate(rows) if row.whole}
    paired: set[int] = set()
    for index, (old, new) in enumerate(pairwise(rows)):
        if (old.mark, new.mark) == ("-", "+") and old.whole and new.whole:
            pieces[index], pieces[index + 1] = _compared(old.whole, new.whole)
            paired |= {index, index + 1}
    groups: list[tuple[bool, str, list[str]]] = []
    for index, row in enumerate(rows):
        if row.label or not groups:
            groups.append((row.label in _SIDE_BY_SIDE or index in paired, row.label, []))
        groups[-1][2].append(_row(row, pieces.get(index)))
    used = [
        f"<code>{m}</code> {words}"
        for m, words in _MEANINGS.items()
        if any(r.mark == m for r in rows)
    ]
    legend = f'<p class="terms">{"; ".join(used)}.</p>' if used else ""
    lists = "".join(
        f'<dl class="{"sides" if beside else "facts"}">'
        + "".join(
            f"<div><dt>{escape(label)}</dt><dd>{''.join(its)}</dd></div>" for _, label, its in run
        )
        + "</dl>"
        for beside, run in groupby(groups, key=lambda group: group[0])
    )
    return lists + legend


def _row(row: Row, pieces: Pieces | None) -> str:
    blank = not row.whole.strip()
    if not pieces or (blank and len(row.whole) <= WIDTH):
        text = f"<code>{escape(row.text)}</code>"
    elif len(row.whole) <= _SHOWN_AT_ONCE and not blank:
        text = _whole(pieces)
    else:
        changes = sum(differs for _, differs in pieces)
        text = _whole(_shortened(pieces)) if changes else f"<code>{escape(row.text)}</code>"
        size = counted(len(row.whole), "character")
        size += f", {counted(changes, 'change')}" if changes else ""
        text += f"<details><summary>The whole text ({size})</summary>{_whole(pieces)}</details>"
    mark = f'<span class="mark">{row.mark}</span>' if row.mark or row.role else ""
    role = f'<span class="role">{escape(row.role)}</span>' if row.role else ""
    return f'<div class="row{_CLASSES[row.mark]}">{mark}{role}<div>{text}</div></div>'


def _whole(pieces: Pieces) -> str:
    parts = []
    for text, differs in pieces:
        lines = map(escape_masked, text.split("\n"))
        parts.append("<mark>" + "↵\n".join(lines) + "</mark>" if differs else "\n".join(lines))
    return f'<code class="whole">{"".join(parts)}</code>'


def _shortened(pieces: Pieces) -> Pieces:
    """The first few changes, each with a little of the text on either side."""
    short = []
    for index, (text, differs) in enumerate(pieces[:_MOST_SHORTENED]):
        is_last = index == min(len(pieces), _MOST_SHORTENED) - 1
        room = 4 * _CONTEXT if differs else _CONTEXT
        front = room if differs or index > 0 else 0
        back = room if differs or not is_last else 0
        if len(text) > front + back + _CONTEXT:
            kept = text[letter_start(text, len(text) - back) :]
            text = f"{text[: letter_start(text, front)]} … {kept}"
        short.append((text, differs))
    return [*short, (" …", False)] if len(pieces) > _MOST_SHORTENED else short


def _compared(old: str, new: str) -> tuple[Pieces, Pieces]:
    start = common_prefix(old, new)
    end = common_prefix(old[start:][::-1], new[start:][::-1])
    while start and (_within_a_word(old, start) or _within_a_word(new, start)):
        start -= 1
    while end and (_within_a_word(old, len(old) - end) or _within_a_word(new, len(new) - end)):
        end -= 1
    middle = list(_changes(old[start : len(old) - end], new[start : len(new) - end]))
    steps = [(old[:start],) * 2, *middle, (old[len(old) - end :],) * 2]
    before, after = ([(step[n], step[0] != step[1]) for step in steps if step[n]] for n in (0, 1))
    return before, after


def _within_a_word(text: str, index: int) -> bool:
    """A word of ASCII is marked whole, and a letter is never parted from its accent."""
    if not 0 < index < len(text):
        return False
    pair = text[index - 1 : index + 1]
    return (pair.isascii() and pair.isalnum()) or unicodedata.category(pair[1])[0] == "M"


def _changes(old: str, new: str) -> Iterator[tuple[str, str]]:
    for unit in (_WORDS, _LINES):
        before, after = unit.findall(old), unit.findall(new)
        if max(len(before), len(after)) <= _MOST_PIECES:
            matcher = SequenceMatcher(None, before, after)
            steps = [
                ("".join(before[a:b]), "".join(after[c:d]))
                for _, a, b, c, d in matcher.get_opcodes()
            ]
            # Unrelated texts share a few words by chance, which would only blur the change.
            if 3 * sum(len(a) for a, b in steps if a == b) >= min(len(old), len(new)):
                yield from steps
                return
    yield old, new
