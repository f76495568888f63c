"""The public face of a ruling. The writers are imported on use, since most runs need only one."""

from onehead.core.model import Json, Ruling
from onehead.reports.published import published


class Report(Ruling):
    """The verdict on one target. `str(report)` is what the terminal shows."""

    def __str__(self) -> str:
        from onehead.reports.terminal import plain_text

        return plain_text(published(self))

    __repr__ = __str__

    def to_json(self) -> dict[str, Json]:
        """The document that `--json` writes."""
        from onehead.reports.json_report import document

        return document([published(self)])

    def assert_passed(self) -> None:
        """Raise AssertionError, with the whole report as its text, unless the verdict is pass."""
        __tracebackhide__ = True
        if self.verdict != "pass":
            raise AssertionError(f"\n{self}")
