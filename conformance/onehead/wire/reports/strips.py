"""Draws conversations in the terminal: what they waste, and then one row a request."""

from collections.abc import Iterator, Sequence

from onehead.core.model import Cause, Finding
from onehead.core.text import counted
from onehead.reports.lines import Line
from onehead.wire.reports import costs
from onehead.wire.reports.bars import Bar, Strip

_CELLS, _RANKING_CELLS = 40, 12
_PARTS = (("░", "dim", "reused"), ("█", "red", "read again"), ("▒", "blue", "new"))
_MOST_RANKED, _MOST_DRAWN, _MOST_ROWS = 5, 3, 24


def overview(strips: Sequence[Strip], judged: dict[Cause, Finding]) -> Iterator[Line]:
    """An audit's totals, and its costliest conversations on one scale."""
    figures = costs.figures(strips)
    width = max(len(figure) for _, figure, _ in figures)
    for label, figure, meaning in figures:
        yield [(f"  {label:<12}", "dim"), (f"{figure:<{width}}", "bold"), (f"  {meaning}", "dim")]
    yield from ([(f"  {'':<12}{share}", "dim")] for share in costs.breakdown(strips, judged))
    yield []
    costly = [strip for strip in costs.ranked(strips, judged) if strip.cost]
    if len(strips) == 1 or not costly:
        return
    yield [("  Costliest conversations, by tokens read again", "bold")]
    for strip in costly[:_MOST_RANKED]:
        cells = max(1, round(strip.cost / costly[0].cost * _RANKING_CELLS))
        yield [
            (f"  {strip.cost:>{len(f'{costly[0].cost:,}')},}  ", ""),
            (f"{'█' * cells:<{_RANKING_CELLS}}", "red"),
            (f"  {strip.file}, from request {strip.bars[0].request}", ""),
            (_broken(strip.bars, judged), "red"),
            (f"  {costs.excuse(strip, judged)}", "dim"),
        ]
    if rest := costly[_MOST_RANKED:]:
        tokens = sum(strip.cost for strip in rest)
        yield [(f"  and {tokens:,} in {counted(len(rest), 'more conversation')}", "dim")]
    yield []


def draw(
    strips: Sequence[Strip], judged: dict[Cause, Finding], *, everything: bool
) -> Iterator[Line]:
    strips = costs.ranked(strips, judged)
    worth = (strip for strip in strips[:_MOST_DRAWN] if len(strip.bars) > 1)
    shown = strips if everything else list(worth)
    if not shown:
        return
    legend = (((f"   {cell}", style), (f" {meaning}", "dim")) for cell, style, meaning in _PARTS)
    yield [
        ("Requests", "bold"),
        *(span for pair in legend for span in pair),
        ("   (tokens)", "dim"),
    ]
    longest = max(sum(bar.tokens) for strip in shown for bar in strip.bars) or 1
    for strip in shown:
        yield []
        waste = f"   {costs.cost_of(strip.bars)} read again" * bool(strip.cost)
        yield [(f"  {strip.file}", ""), (waste, "dim")]
        if shares := costs.breakdown([strip], judged):
            yield [(f"  {'; '.join(shares)}", "dim")]
        previous = -1
        for index in range(len(strip.bars)) if everything else _kept(strip.bars):
            if index - previous > 1:
                yield [(f"  {'':>5}  {counted(index - previous - 1, 'more request')}", "dim")]
            yield _row(strip.bars[index], longest, judged)
            previous = index
    if left := len(strips) - len(shown):
        yield []
        yield [(f"  {counted(left, 'more conversation')}: --verbose or --html draws all", "dim")]
    yield []


def _kept(bars: Sequence[Bar]) -> list[int]:
    """A long strip is folded to its ends and the first rows that break a rule."""
    if len(bars) <= _MOST_ROWS:
        return list(range(len(bars)))
    breaks = [index for index, bar in enumerate(bars) if bar.causes][:4]
    around = {near for index in breaks for near in (index - 1, index) if near >= 0}
    return sorted({0, 1, 2, 3, len(bars) - 2, len(bars) - 1} | around)


def _row(bar: Bar, longest: int, judged: dict[Cause, Finding]) -> Line:
    widths = [max(1, round(size / longest * _CELLS)) if size else 0 for size in bar.tokens]
    return [
        (f"  {bar.request:>5}  ", "dim"),
        *((cell * width, style) for (cell, style, _), width in zip(_PARTS, widths, strict=True)),
        (" " * (_CELLS + 2 - sum(widths)) + f"{sum(bar.tokens):>9,}", "dim"),
        ("" if bar.cached_tokens is None else f"{bar.cached_tokens:>9,} cached", "dim"),
        (_broken([bar], judged), "red"),
        (f"  {bar.note}" if bar.note else "", "dim"),
    ]


def _broken(bars: Sequence[Bar], judged: dict[Cause, Finding]) -> str:
    names = dict.fromkeys(found.cause.requirement for found in costs.findings_in(bars, judged))
    return f"  {', '.join(names)}" if names else ""
