"""Writes the parts of the specification and the manual that are made from data or by a run.

With --check it writes nothing, and fails if any of them is out of date.
"""

import io
import re
import runpy
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.text import Text

from onehead.checking.engine import examine
from onehead.core import spec
from onehead.gate.config import Config
from onehead.gate.runs import Run
from onehead.reports.terminal import result_lines

ROOT = Path(__file__).parents[2]
_EXAMPLE = "clock_appended.py:build_context"
# Rich's own template fetches a web font.
_SVG = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{
  font-family: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace;
  font-size: {char_height}px; line-height: {line_height}px;
}}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}<g class="{unique_id}-matrix">{matrix}</g></g>
</svg>
"""


def _with_region(text: str, name: str, content: str) -> str:
    start, end = f"<!-- {name} -->\n", f"<!-- /{name} -->"
    return f"{text[: text.index(start)]}{start}{content}\n{text[text.index(end) :]}"


def specification(text: str) -> str:
    for rule in spec.REQUIREMENTS.values():
        on_the_wire = rule.wire and f"*On the wire:* {rule.wire}"
        paragraphs = [
            f"**{rule.title}.** {rule.function or rule.exclusion}",
            on_the_wire,
            f"*Why:* {rule.reason}",
        ]
        wrapped = (
            textwrap.fill(words, 100, break_on_hyphens=False) for words in paragraphs if words
        )
        text = _with_region(text, f"rule {rule.id}", "\n\n".join(wrapped))
    return text


def zoo(text: str) -> str:
    specimens = runpy.run_path(str(ROOT / "conformance/zoo/catalogue.py"))["SPECIMENS"]
    groups = {
        f"`{rule.id}`": [s for s in specimens if s.expected.get(rule.id) == "fail"]
        for rule in spec.REQUIREMENTS.values()
        if rule.function
    }
    groups["none: these pass"] = [s for s in specimens if "fail" not in s.expected.values()]
    rows = [
        f"| {name} | {len(group)} | {', '.join(_in_words(s.name) for s in group)} |"
        for name, group in groups.items()
    ]
    correct = len(groups["none: these pass"])
    total = (
        f"There are {len(specimens) - correct} faulty implementations and {correct} correct ones."
    )
    header = ["| requirement | count | implementations |", "|---|---|---|"]
    return _with_region(text, "zoo", "\n".join([total, "", *header, *rows]))


def _in_words(name: str) -> str:
    if "_" in name:
        return name.replace("_", " ")
    return re.sub("(?=[A-Z])", " ", name).lower() + " (JS)"


def picture(_old: str) -> str:
    config = Config(ROOT)
    flags = {"target": str(ROOT / "conformance/examples" / _EXAMPLE)}
    (report,) = Run(config).reports([config.unnamed("check", _EXAMPLE, flags)], examine)
    console = Console(record=True, width=100, file=io.StringIO())
    console.print(Text.assemble(("$ ", "dim"), f"onehead check {_EXAMPLE}\n"))
    for line in list(result_lines(report, report["no-append"]))[:-1]:
        console.print(Text.assemble(*line))
    return console.export_svg(title="", code_format=_SVG, unique_id="onehead")


def outdated() -> Iterator[tuple[Path, str]]:
    for name, write in {
        "spec/SPEC.md": specification,
        "docs/zoo.md": zoo,
        "docs/failure.svg": picture,
    }.items():
        path = ROOT / name
        old = path.read_text("utf-8") if path.exists() else ""
        new = write(old)
        # The picture holds a real clock and a count of generated cases.
        varying = r"[\d.,]+" if write is picture else "$^"
        if re.sub(varying, "", old) != re.sub(varying, "", new):
            yield path, new


def main() -> int:
    changes = list(outdated())
    checking = "--check" in sys.argv
    for path, text in changes:
        if not checking:
            path.write_text(text, "utf-8")
        print(path.relative_to(ROOT), "is out of date" if checking else "was written")
    return int(checking and bool(changes))


if __name__ == "__main__":
    sys.exit(main())
