"""Where a command puts parts of its own into the reports."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

from onehead.core.model import Cause, Finding, Json, Ruling
from onehead.reports.lines import Line

Anchors = Mapping[Cause, str]
"""The id that each finding has on the page."""


class Sections:
    """Adds nothing. An Examination that has more to show derives from this too."""

    def heading(self, report: Ruling) -> str:
        """What the target is called at the top."""
        return report.examination.target

    def fault(self, finding: Finding) -> Hashable:
        """Findings of one kind share a card on the page."""
        return id(finding)

    def cost_of(self, findings: Sequence[Finding]) -> str:
        return ""

    def lines_before(self, report: Ruling) -> Iterable[Line]:
        return ()

    def lines_after(self, report: Ruling, *, verbose: bool) -> Iterable[Line]:
        return ()

    def page_parts(self, report: Ruling, key: str, anchors: Anchors) -> tuple[str, str]:
        """The HTML before the findings, and at the end. `key` starts each id."""
        return "", ""

    def json_keys(self, reports: Sequence[Ruling]) -> dict[str, Json]:
        """For one report's document, or for the one that sums several up."""
        return {}


def sections_of(*reports: Ruling) -> Sections:
    examinations = (report.examination for report in reports)
    return next((one for one in examinations if isinstance(one, Sections)), Sections())
