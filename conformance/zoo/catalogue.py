"""The zoo's specimens, and the verdict that each one's first line says it should get."""

import re
from dataclasses import dataclass
from pathlib import Path

from onehead.checking.engine import examine
from onehead.gate.config import Config
from onehead.gate.runs import Run
from onehead.reports.report import Report

FOLDER = Path(__file__).with_name("specimens")
_CLAIM = (
    r"(?P<verb>Fails|Warns of|Passes|Gets no verdict) ?(?P<ids>[a-z, -]*?)"
    r"(?: ?under (?P<profile>[\w-]+))?(?: with (?P<flags>--[a-z -]+))?\."
    r"(?P<generated> Only generation finds it\.)?"
)
_FOR_THE_FILE = re.compile(r"^Each runs with (--[a-z -]+)\.$", re.MULTILINE)
_REPEATED = ("only", "ignore", "allow")
_PATTERNS = {
    ".py": re.compile(
        rf'^(?:async def|def|class) (?P<name>\w+).*\n    """{_CLAIM}"""', re.MULTILINE
    ),
    ".mjs": re.compile(
        rf"/\*\* {_CLAIM} \*/\nexport (?:async function|function|class) (?P<name>\w+)"
    ),
}


@dataclass(frozen=True)
class Specimen:
    file: str
    name: str
    options: dict
    expected: dict[str, str]
    """The status of each requirement that may take the blame, or an error."""
    needs_generation: bool

    def check(self, seed=0, examples=None, *, baseline=None, updating=False) -> Report:
        config = Config(FOLDER)
        target = f"{FOLDER / self.file}:{self.name}"
        flags = {"target": target, "seed": seed, "examples": examples, "baseline": baseline}
        run = Run(config, updating=updating)
        (report,) = run.reports([config.unnamed("check", target, self.options | flags)], examine)
        run.save()
        return report


def outcome(report: Report) -> dict[str, str]:
    found: dict[str, str] = {r.id: r.status for r in report.requirements if r.findings}
    return found | ({"error": "error"} if report.examination.errors else {})


def _specimen(path: Path, claim: re.Match[str]) -> Specimen:
    status = "fail" if claim["verb"] == "Fails" else "warn"
    expected = {name: status for name in claim["ids"].split(", ") if name}
    expected |= {"error": "error"} if claim["verb"] == "Gets no verdict" else {}
    options = {"profile": claim["profile"]}
    flags = " ".join([*_FOR_THE_FILE.findall(claim.string), claim["flags"] or ""])
    for flag, value in re.findall(r"--(\S+)(?: ([a-z]\S*))?", flags):
        key = flag.replace("-", "_")
        options[key] = (*options.get(key, ()), value) if key in _REPEATED else value or True
    return Specimen(path.name, claim["name"], options, expected, bool(claim["generated"]))


SPECIMENS = [
    _specimen(path, claim)
    for path in sorted(FOLDER.iterdir())
    if path.suffix in _PATTERNS
    for claim in _PATTERNS[path.suffix].finditer(path.read_text("utf-8"))
]
