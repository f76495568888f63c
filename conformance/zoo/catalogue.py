"""The zoo's specimens, and the verdict that each one's first line says it should get."""

import re
from dataclasses import dataclass
from pathlib import Path

from onehead.checking.engine import examine
from onehead.core.model import Cause
from onehead.gate.config import Config
from onehead.gate.runs import Run
from onehead.reports.report import Report

FOLDER = Path(__file__).with_name("specimens")
_CLAIM = (
    r"(?P<verb>Fails|Warns of|Passes) ?(?P<ids>[a-z, -]*?)(?: ?under (?P<profile>\w+))?"
    r"(?: with (?P<flags>--[a-z -]+))?\.(?P<generated> Only generation finds it\.)?"
)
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
    profile: str
    expected: dict[str, str]
    """The status of each requirement that does not pass."""
    flags: str
    needs_generation: bool

    def check(self, seed: int = 0, examples: int | None = None) -> Report:
        config = Config(FOLDER)
        target = f"{FOLDER / self.file}:{self.name}"
        flags = {"target": target, "profile": self.profile, "seed": seed, "examples": examples}
        flags |= {
            key: f"--{key.replace('_', '-')}" in self.flags for key in ("no_block", "factory")
        }
        flags["only"] = tuple(re.findall(r"--only (\S+)", self.flags))
        return Run(config).reports([config.unnamed("check", target, flags)], examine)[0]


def outcome(report: Report) -> dict[str, str]:
    found: dict[str, str] = {r.id: r.status for r in report.requirements if r.findings}
    return found | ({"error": report.examination.errors[0]} if report.examination.errors else {})


def causes(report: Report) -> set[Cause]:
    return {finding.cause for finding in report.examination.findings}


def _specimen(file: str, claim: re.Match[str]) -> Specimen:
    status = "fail" if claim["verb"] == "Fails" else "warn"
    expected = {name: status for name in claim["ids"].split(", ") if name}
    return Specimen(
        file,
        claim["name"],
        claim["profile"] or "exact",
        expected,
        claim["flags"] or "",
        bool(claim["generated"]),
    )


SPECIMENS = [
    _specimen(path.name, claim)
    for path in sorted(FOLDER.iterdir())
    if path.suffix in _PATTERNS
    for claim in _PATTERNS[path.suffix].finditer(path.read_text("utf-8"))
]
