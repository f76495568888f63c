"""Draws conversations in the terminal, one row a request."""

from collections.abc import Iterator, Sequence

from onehead.core.model import Bar, Strip
from onehead.core.text import counted
from onehead.reports.lines import Line

_CELLS = 40
_PARTS = (("░", "green", "reused"), ("█", "red", "read again"), ("▒", "blue", "new"))
_MOST_BROKEN, _MOST_SOUND, _MOST_ROWS = 8, 3, 24


def draw(strips: Sequence[Strip], *, everything: bool) -> Iterator[Line]:
    shown = list(strips) if everything else _worth_showing(strips)
    if not shown:
        return
    yield [
        ("Conversations", "bold"),
        *(
            span
            for cell, style, meaning in _PARTS
            for span in ((f"   {cell}", style), (f" {meaning}", "dim"))
        ),
        ("   (characters)", "dim"),
    ]
    for strip in shown:
        yield []
        yield [(f"  {strip.file}", "")]
        yield from _rows(strip.bars, everything)
    if left := len(strips) - len(shown):
        yield []
        yield [(f"  {counted(left, 'more conversation')}: --verbose or --html draws all", "dim")]
    yield []


def _worth_showing(strips: Sequence[Strip]) -> list[Strip]:
    broken = [strip for strip in strips if any(bar.causes for bar in strip.bars)]
    longest = sorted(strips, key=lambda strip: -len(strip.bars))
    return broken[:_MOST_BROKEN] or [s for s in longest[:_MOST_SOUND] if len(s.bars) > 1]


def _rows(bars: Sequence[Bar], everything: bool) -> Iterator[Line]:
    longest = max(bar.reused + bar.reread + bar.new for bar in bars) or 1
    kept = range(len(bars)) if everything else _kept(bars)
    previous = -1
    for index in kept:
        if index - previous > 1:
            yield [(f"  {'':>5}  {counted(index - previous - 1, 'more request')}", "dim")]
        yield _row(bars[index], longest)
        previous = index


def _kept(bars: Sequence[Bar]) -> list[int]:
    """A long strip is folded to its ends and the first rows that break a rule."""
    if len(bars) <= _MOST_ROWS:
        return list(range(len(bars)))
    breaks = [index for index, bar in enumerate(bars) if bar.causes][:4]
    around = {near for index in breaks for near in (index - 1, index) if near >= 0}
    return sorted({0, 1, 2, 3, len(bars) - 2, len(bars) - 1} | around)


def _row(bar: Bar, longest: int) -> Line:
    sizes = (bar.reused, bar.reread, bar.new)
    widths = [max(1, round(size / longest * _CELLS)) if size else 0 for size in sizes]
    broken = ", ".join(dict.fromkeys(cause.requirement for cause in bar.causes))
    return [
        (f"  {bar.request:>5}  ", "dim"),
        *((cell * width, style) for (cell, style, _), width in zip(_PARTS, widths, strict=True)),
        (" " * (_CELLS + 2 - sum(widths)) + f"{sum(sizes):>9,}", "dim"),
        (f"  {broken}" if broken else "", "red"),
        (f"  {bar.note}" if bar.note else "", "dim"),
    ]
