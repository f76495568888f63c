"""The part of a page that is about requests: situations, totals and conversations."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from onehead.core.model import Cause, Finding
from onehead.reports import wording
from onehead.reports.html.differences import evidence_html
from onehead.reports.html.markup import badge, escape
from onehead.reports.html.terms import terms
from onehead.reports.sections import Anchors
from onehead.wire.reports import costs
from onehead.wire.reports.bars import Bar, Strip

_PARTS = (
    ("reused", "reused", "sent before and unchanged, so a cache can serve it"),
    ("reread", "read again", "sent before, and paid for in full again"),
    ("new", "new", "sent for the first time"),
)
_MOST_RANKED, _MOST_OPEN_ROWS = 10, 200
_BADGES = {"not survived": "warn", "not reached": "skip", "reached": "pass"}


class SituationRow(NamedTuple):
    words: str
    outcome: Literal["reached", "not reached", "not survived"]
    why: str = ""


def situation_list(rows: list[SituationRow]) -> Iterator[str]:
    """Those that the agent did not get past come first."""
    if not rows:
        return
    reached = sum(row.outcome == "reached" for row in rows)
    yield f"<section><h2>Situations: {reached} of {len(rows)} reached</h2>"
    yield '<ul class="situations">'
    for words, outcome, why in sorted(rows, key=lambda row: list(_BADGES).index(row.outcome)):
        reason = f' <span class="quiet">({escape(why)})</span>' if why else ""
        word = f'<span class="badge {_BADGES[outcome]}">{outcome}</span>'
        yield f"<li>{word} <div>{words}{reason}</div></li>"
    yield f"</ul>{terms(' '.join(row.words for row in rows))}</section>"


class Conversations:
    def __init__(
        self, strips: list[Strip], judged: dict[Cause, Finding], key: str, anchors: Anchors
    ) -> None:
        self._judged, self._key, self._anchors = judged, key, anchors
        self._strips = costs.ranked(strips, judged)
        sizes = (sum(bar.tokens) for strip in self._strips for bar in strip.bars)
        self._longest = max(sizes, default=0) or 1

    def overview(self) -> Iterator[str]:
        yield '<dl class="totals">'
        for label, figure, meaning in costs.figures(self._strips):
            yield f"<div><dt>{label}</dt><dd><strong>{figure}</strong> {meaning}</dd></div>"
        yield "</dl>"
        yield self._breakdown(self._strips)
        if costly := [strip for strip in self._strips if strip.cost]:
            yield "<section><h2>Costliest conversations</h2>"
            yield '<p class="quiet">By tokens read again. A conversation is a run of requests, '
            yield 'each of which repeats the last and adds to it.</p><ol class="ranking">'
            items = "\n".join(self._ranked(*pair) for pair in enumerate(costly[:_MOST_RANKED]))
            yield f"{items}</ol>{terms(items)}"
            if rest := costly[_MOST_RANKED:]:
                yield (
                    f'<p><a href="#{self._key}-c{_MOST_RANKED}">{len(rest):,} more</a>'
                    f", with {sum(strip.cost for strip in rest):,} between them.</p>"
                )
            yield "</section>"

    def every_request(self) -> Iterator[str]:
        if not self._strips:
            return
        yield '<section><h2>Every request</h2><p class="quiet">Each bar is one request, in '
        yield "tokens, and all have one scale. Open one to see where it parts from the last.</p>"
        yield '<ul class="legend">'
        for name, words, meaning in _PARTS:
            yield f'<li><i class="key {name}"></i> <b>{words}</b>: {meaning}</li>'
        notes = {bar.note for strip in self._strips for bar in strip.bars}
        yield f"</ul>{terms(' '.join(notes))}"
        rows = 0
        for number, strip in enumerate(self._strips):
            # Closed conversations cost the browser no layout, and the keyboard no stops.
            wanted = not number or strip.cost or costs.findings_in(strip.bars, self._judged)
            is_open = bool(wanted) and rows < _MOST_OPEN_ROWS
            rows += len(strip.bars)
            waste = f", {costs.cost_of(strip.bars)} read again" * bool(strip.cost)
            yield (
                f'<details class="card strip" id="{self._key}-c{number}"{" open" * is_open}>'
                f"<summary><code>{escape(strip.file)}</code> "
                f'<span class="quiet">{costs.extent(strip)}{waste}</span> '
                f"{self._broken(strip.bars)}</summary>{self._breakdown([strip])}"
            )
            yield from (
                self._bar(bar, f"{self._key}-c{number}-{bar.request}") for bar in strip.bars
            )
            yield "</details>"
        yield "</section>"

    def _breakdown(self, strips: list[Strip]) -> str:
        shares = "; ".join(costs.breakdown(strips, self._judged))
        return f'<p class="quiet">Of the tokens read again: {shares}.</p>' if shares else ""

    def _ranked(self, number: int, strip: Strip) -> str:
        anchor = f"{self._key}-c{number}"
        causes = []
        for finding in costs.findings_in(strip.bars, self._judged)[:3]:
            first = next(bar for bar in strip.bars if finding.cause in bar.causes)
            causes.append(
                f"{badge(wording.status_of(finding))} {escape(finding.message)}: "
                f'<a href="#{anchor}-{first.request}">see request {first.request}</a>'
            )
        if excuse := costs.excuse(strip, self._judged):
            worst = costs.costliest(strip)
            causes.append(
                f"{escape(excuse)}: "
                f'<a href="#{anchor}-{worst.request}">see request {worst.request}</a>'
            )
        return (
            f'<li><div><a href="#{anchor}"><code>{escape(strip.file)}</code></a> '
            f'<span class="quiet">{costs.extent(strip)}</span></div><span class="bar">'
            f'<i class="reread" style="width:{strip.cost / self._strips[0].cost:.1%}"></i></span>'
            f"<strong>{costs.cost_of(strip.bars)}</strong>"
            f"{''.join(f'<p>{cause}</p>' for cause in causes)}</li>"
        )

    def _broken(self, bars: tuple[Bar, ...]) -> str:
        found = costs.findings_in(bars, self._judged)
        statuses = {f.cause.requirement: wording.status_of(f) for f in reversed(found)}
        names = (f'<b class="broken {word}">{name}</b>' for name, word in statuses.items())
        return " ".join(reversed(list(names)))

    def _bar(self, bar: Bar, anchor: str) -> str:
        parts = list(zip(_PARTS, bar.tokens, strict=True))
        pieces = "".join(
            f'<i class="{name}" style="width:{size / self._longest:.1%}"></i>'
            for (name, _, _), size in parts
            if size
        )
        cached = "" if bar.cached_tokens is None else f"{bar.cached_tokens:,} cached "
        parent = "Starts a conversation" if bar.parent is None else f"Follows request {bar.parent}"
        amounts = ", ".join(f"{size:,} {words}" for (_, words, _), size in parts)
        source = "Estimated tokens" if bar.cached_tokens is None else "Tokens"
        return (
            f'<details class="request" id="{anchor}"><summary><span>{bar.request}</span>'
            f'<span class="bar">{pieces}</span><span>{sum(bar.tokens):,}</span>'
            f"<span>{cached}{self._broken((bar,))} {escape(bar.note)}</span></summary>"
            f'<div><p class="quiet">{parent}. {source}: {amounts}.</p>'
            f"{''.join(self._differences(bar))}</div></details>"
        )

    def _differences(self, bar: Bar) -> Iterator[str]:
        if bar.blamed not in self._judged and bar.tokens.reread:
            yield f"<p>Read again for {costs.reason(bar)}.</p>"
        elif bar.blamed and bar.blamed not in bar.causes:
            yield f"<p>It undoes this: {self._link(self._judged[bar.blamed])}</p>"
        for index, rows in enumerate(bar.differences):
            if bar.causes and (finding := self._judged.get(bar.causes[index])):
                yield f"<p>{badge(wording.status_of(finding))} {self._link(finding)}</p>"
            yield evidence_html(rows)
        if bar.abridged:
            yield '<p class="quiet">Whole texts are left out here, to keep the page small.</p>'

    def _link(self, finding: Finding) -> str:
        return f'<a href="#{self._anchors[finding.cause]}">{escape(finding.message)}</a>'
