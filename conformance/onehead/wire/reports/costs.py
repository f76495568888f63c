"""Adds up and ranks what conversations waste. Every format takes its figures from here."""

from collections import Counter
from collections.abc import Sequence

from onehead.core.model import Cause, Finding, Ruling
from onehead.core.text import counted
from onehead.wire.reports.bars import Bar, Strip, token_count

_FINDINGS = "the findings"


def figures(strips: Sequence[Strip]) -> list[tuple[str, str, str]]:
    """The totals, each as a label, a figure and what it means."""
    bars = [bar for strip in strips for bar in strip.bars]
    reported = [bar.input_tokens for bar in bars if bar.input_tokens is not None]
    hits = [bar.cached_tokens for bar in bars if bar.cached_tokens is not None]
    total, reread = sum(sum(bar.tokens) for bar in bars), sum(strip.cost for strip in strips)
    missing = len(bars) - len(reported)
    if not reported:
        source = "a rough estimate, at 4 characters a token"
    elif missing:
        source = f"as the provider counted, and estimated for {counted(missing, 'request')}"
    else:
        source = "as the provider counted them"
    of_some = f", in {counted(len(reported), 'counted request')}" * bool(missing)
    cached = (
        "cached",
        _with_share(sum(hits), sum(reported), estimated=False),
        f"read from the provider's cache{of_some}",
    )
    return [
        ("requests", f"{len(bars):,}", f"in {counted(len(strips), 'conversation')}"),
        ("input", token_count(total, estimated=bool(missing)), source),
        *[cached] * bool(hits),
        (
            "read again",
            _with_share(reread, total, estimated=any(bar.estimated for bar in bars)),
            "sent before, and paid for in full again",
        ),
    ]


def reasons(strips: Sequence[Strip], judged: dict[Cause, Finding]) -> Counter[str]:
    """What the tokens read again are owed to. They add up to the total."""
    owed: Counter[str] = Counter()
    for bar in (bar for strip in strips for bar in strip.bars if bar.tokens.reread):
        owed[_FINDINGS if bar.blamed in judged else reason(bar)] += bar.tokens.reread
    return owed


def breakdown(strips: Sequence[Strip], judged: dict[Cause, Finding]) -> list[str]:
    """Says why a total is more than its findings' figures, if it is."""
    owed = reasons(strips, judged)
    shares = [f"{tokens:,} for {why}" for why, tokens in owed.most_common()]
    return shares if owed.keys() - {_FINDINGS} else []


def reason(bar: Bar) -> str:
    """Why a request is read again, where no finding in the report is the cause."""
    if bar.blamed:
        return "ignored requirements"
    if bar.characters.reread:
        return "changes that break no rule"
    return "unchanged text that the provider did not cache"


def costliest(strip: Strip) -> Bar:
    return max(strip.bars, key=lambda bar: bar.tokens.reread)


def excuse(strip: Strip, judged: dict[Cause, Finding]) -> str:
    """Why a conversation's costliest request is so, if no finding is the cause."""
    bar = costliest(strip)
    return "" if bar.blamed in judged else bar.note or reason(bar)


def by_cause(report: Ruling) -> dict[Cause, Finding]:
    """A request's other causes belong to ignored requirements, and are not shown."""
    return {f.cause: f for result in report.requirements for f in result.findings}


def findings_in(bars: Sequence[Bar], judged: dict[Cause, Finding]) -> list[Finding]:
    """Those that the requests show, the costliest among them first."""
    owed: Counter[Cause] = Counter()
    for bar in bars:
        owed.update(dict.fromkeys(bar.causes, 0))
        if bar.blamed:
            owed[bar.blamed] += bar.tokens.reread
    return [judged[cause] for cause, _ in owed.most_common() if cause in judged]


def ranked(strips: Sequence[Strip], judged: dict[Cause, Finding]) -> list[Strip]:
    """The costliest conversations first, and then those that break a rule, and the longest."""

    def rank(strip: Strip) -> tuple[int, bool, int]:
        broken = any(cause in judged for bar in strip.bars for cause in bar.causes)
        return -strip.cost, not broken, -len(strip.bars)

    return sorted(strips, key=rank)


def cost_of(bars: Sequence[Bar]) -> str:
    estimated = any(bar.estimated for bar in bars)
    return token_count(sum(bar.tokens.reread for bar in bars), estimated=estimated)


def extent(strip: Strip) -> str:
    return f"{counted(len(strip.bars), 'request')} from request {strip.bars[0].request}"


def _with_share(part: int, whole: int, *, estimated: bool) -> str:
    share = part / (whole or 1)
    percent = "under 1%" if 0 < share < 0.01 else f"{share:.0%}"
    return f"{token_count(part, estimated=estimated)} ({percent})"
