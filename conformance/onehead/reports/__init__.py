"""Every report format, by the flag that asks for it. Each is a module with a `render`."""

from collections.abc import Sequence
from importlib import import_module

from onehead.core.model import Ruling

FORMATS = {
    "json": ("json_report", "Write the report as JSON."),
    "junit": ("junit", "Write JUnit XML."),
    "markdown": ("markdown", "Write Markdown, for a job summary."),
    "html": ("html", "Write one self-contained page."),
}


def render(format_name: str, reports: Sequence[Ruling]) -> str:
    text: str = import_module(f"onehead.reports.{FORMATS[format_name][0]}").render(reports)
    return text
