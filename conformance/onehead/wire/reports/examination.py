"""What `probe` and `audit` saw, and how it gets into each form of report."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from onehead.core.masking import mask_json
from onehead.core.model import Examination, Finding, Json, Ruling
from onehead.reports.json_report import present
from onehead.reports.lines import Line
from onehead.reports.sections import Anchors, Sections
from onehead.wire.reports import costs, strips
from onehead.wire.reports.bars import Strip
from onehead.wire.reports.page import Conversations, SituationRow, situation_list

IN_LOG = " in "
"""In a finding's trigger, what parts its subject from the name of its log."""


@dataclass
class WireExamination(Examination, Sections):
    strips: list[Strip] = field(default_factory=list)
    uninstructed: bool = False
    """There were requests, and none of a conversation had instructions."""
    situations: list[SituationRow] = field(default_factory=list)
    ended_early: bool = False
    short_name: str = ""
    """For a target that is a long list of paths."""

    @property
    def _has_totals(self) -> bool:
        """What a probe's made-up conversation costs is of no interest."""
        return self.command == "audit" and bool(self.strips)

    def heading(self, report: Ruling) -> str:
        return self.short_name or self.target

    def fault(self, finding: Finding) -> Hashable:
        return finding.cause.requirement, finding.message, finding.severity, finding.known

    def cost_of(self, findings: Sequence[Finding]) -> str:
        causes = {finding.cause for finding in findings}
        return costs.cost_of([b for strip in self.strips for b in strip.bars if b.blamed in causes])

    def lines_before(self, report: Ruling) -> Iterable[Line]:
        return strips.overview(self.strips, costs.by_cause(report)) if self._has_totals else ()

    def lines_after(self, report: Ruling, *, verbose: bool) -> Iterable[Line]:
        return strips.draw(self.strips, costs.by_cause(report), everything=verbose)

    def page_parts(self, report: Ruling, key: str, anchors: Anchors) -> tuple[str, str]:
        conversations = Conversations(self.strips, costs.by_cause(report), key, anchors)
        before = [*conversations.overview()] if self._has_totals else []
        after = [*conversations.every_request()]
        (before if self.ended_early else after)[:0] = situation_list(self.situations)
        return "\n".join(before), "\n".join(after)

    def json_keys(self, reports: Sequence[Ruling]) -> dict[str, Json]:
        if len(reports) == 1:
            conversations = [_conversation(strip) for strip in self.strips]
            return {"conversations": conversations, **_cost(self.strips)}
        seen = (r.examination for r in reports if isinstance(r.examination, WireExamination))
        return _cost([strip for examination in seen for strip in examination.strips])


def _cost(conversations: Sequence[Strip]) -> dict[str, Json]:
    bars = [bar for strip in conversations for bar in strip.bars]
    reported = [bar.input_tokens for bar in bars if bar.input_tokens is not None]
    cached = sum(bar.cached_tokens or 0 for bar in bars)
    reread = sum(bar.tokens.reread for bar in bars)
    usage = {"input_tokens": sum(reported), "cached_tokens": cached}
    return {"tokens_read_again": reread} | ({"usage": usage} if reported else {})


def _conversation(strip: Strip) -> Json:
    requests = [
        present(
            {
                "request": bar.request,
                "parent": bar.parent,
                **bar.characters._asdict(),
                "input_tokens": bar.input_tokens,
                "cached_tokens": bar.cached_tokens,
                "tokens_read_again": bar.tokens.reread,
                "note": bar.note,
                "breaks": [cause.requirement for cause in bar.causes] or None,
            }
        )
        for bar in strip.bars
    ]
    return {"file": mask_json(strip.file), "tokens_read_again": strip.cost, "requests": requests}
