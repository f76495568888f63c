"""Writes the parts of the specification and the manual that are made from data or by a run.

With --check it writes nothing, and fails if any of them is out of date.
"""

import io
import json
import re
import runpy
import sys
import textwrap
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.text import Text

from onehead.checking.cases import fixed
from onehead.checking.engine import examine
from onehead.checking.profiles import PROFILES, Profile
from onehead.core import spec
from onehead.core.model import Json
from onehead.gate.config import Config, schema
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
    for rule in (rule for rule in spec.REQUIREMENTS.values() if rule.function):
        paragraphs = [f"**{rule.title}.** {rule.function}", f"*Why:* {rule.reason}"]
        wrapped = (textwrap.fill(words, 100, break_on_hyphens=False) for words in paragraphs)
        text = _with_region(text, f"rule {rule.id}", "\n\n".join(wrapped))
    rows = [f"| `{rule.id}` | {rule.wire} |" for rule in spec.REQUIREMENTS.values() if rule.wire]
    return _with_region(text, "requests", "\n".join(["| id | rule |", "|---|---|", *rows]))


def readme(text: str) -> str:
    """It quotes one invariant, as it stands."""
    tests = (ROOT / "conformance/test_invariants.py").read_text("utf-8").split("\n\n\n")
    (source,) = (test.removeprefix("@steady\n") for test in tests if "nothing_is_appended" in test)
    note = "<!-- not run: a quotation -->"
    return _with_region(text, "invariant", f"{note}\n```python\n{source}\n```")


def fixed_cases(profile: Profile, _old: str) -> str:
    cases = [case for family in fixed.families(profile).values() for case in family]
    short = [case.block for case in cases if len(case.block or "") < 400]
    lists: dict[str, list[Json]] = {
        "texts": [block for block in short if profile.blankness(block) is False],
        "blanks": [block for block in short if profile.blankness(block)],
        "histories": [case.messages for case in cases if len(json.dumps(case.messages)) < 1_500],
    }
    fields = [f'"format": 1, "spec": "{spec.VERSION}", "profile": "{profile.name}"']
    for name, values in lists.items():
        lines = dict.fromkeys(json.dumps(value, separators=(",", ":")) for value in values)
        fields.append(f'"{name}": [\n' + ",\n".join(lines) + "\n]")
    return "{" + ",\n".join(fields) + "}\n"


def zoo(text: str) -> str:
    specimens = runpy.run_path(str(ROOT / "conformance/zoo/catalogue.py"))["SPECIMENS"]
    faulty = sum("fail" in specimen.expected.values() for specimen in specimens)
    sound = sum(not {"fail", "error"} & {*specimen.expected.values()} for specimen in specimens)
    by_generation = sum(specimen.needs_generation for specimen in specimens)
    rows = {
        "faulty, and caught by the fixed cases or their own constants": faulty - by_generation,
        "faulty, and caught only by Hypothesis": by_generation,
        "sound, and passed": sound,
        "refused with exit 2, since a pass would mean nothing": len(specimens) - faulty - sound,
    }
    lines = [f"| {words} | {count} |" for words, count in rows.items()]
    return _with_region(text, "zoo", "\n".join(["| specimens | count |", "|---|---|", *lines]))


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
    writers: dict[str, Callable[[str], str]] = {
        "spec/SPEC.md": specification,
        **{f"spec/cases/{p.name}.json": partial(fixed_cases, p) for p in PROFILES.values()},
        "spec/schemas/configuration.schema.json": lambda _: json.dumps(schema(), indent=2) + "\n",
        "README.md": readme,
        "docs/figures.md": zoo,
        "docs/failure.svg": picture,
    }
    for name, write in writers.items():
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
