"""Has the wire rules judge each conversation, and makes one examination of them all."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from onehead.core.files import write_text
from onehead.core.model import Cause, Finding, Row
from onehead.wire.auditing.audit import examine_values
from onehead.wire.auditing.exchange import LOG_FORMAT, Exchange
from onehead.wire.probing.conversation import Conversation, size
from onehead.wire.probing.leaks import with_leaks
from onehead.wire.probing.traffic import Traffic
from onehead.wire.reports.examination import WireExamination


@dataclass(frozen=True, eq=False)
class JudgedTraffic:
    """One conversation, played and judged."""

    traffic: Traffic
    examination: WireExamination

    @property
    def plan(self) -> Conversation:
        return tuple(turn.plan for turn in self.traffic.script.turns)

    @property
    def causes(self) -> set[Cause]:
        return {finding.cause for finding in self.examination.findings}


def judge(traffic: Traffic, block: str | None, error: str | None) -> WireExamination:
    name = "the conversation"
    if traffic.exchanges:
        examination = examine_values(traffic.by_user, name=name, block=block, detailed=True)
        examination = with_leaks(examination, traffic)
    else:
        examination = WireExamination("probe", name)
    errors = [error] if error else examination.errors
    return replace(examination, command="probe", errors=errors)


def sum_up(trials: Sequence[JudgedTraffic], log: Path | None) -> WireExamination:
    """Each cause is shown from the shortest conversation that has it."""
    shortest_first = sorted(trials, key=lambda trial: size(trial.plan))
    witnesses: dict[Cause, tuple[JudgedTraffic, Finding]] = {}
    for severity in ("fail", "warn"):
        for trial in shortest_first:
            for finding in trial.examination.findings:
                if finding.severity == severity:
                    witnesses.setdefault(finding.cause, (trial, finding))
    # The first one gets the file that was asked for, so audit reaches the same verdict on it.
    telling = [trial for trial in trials if trial.examination.errors]
    telling += [trial for trial, _ in witnesses.values()]
    shown = list(dict.fromkeys(telling or trials[:1]))
    names = {}
    for number, trial in enumerate(shown, 1):
        path = log and (log if number == 1 else log.with_stem(f"{log.stem}-{number}"))
        if path:
            record(path, trial.traffic.by_user)
        plain = "the conversation" if len(trials) == 1 else f"conversation {number}"
        names[trial] = path.name if path else plain
    checked: Counter[str] = Counter()
    for trial in trials:
        checked.update(trial.examination.checked)
    return replace(
        trials[0].examination,
        cases=sum(trial.examination.cases for trial in trials),
        checked=dict(checked),
        errors=[error for trial in trials for error in trial.examination.errors],
        findings=[
            _placed(finding, names[trial], trial.plan if len(trials) > 1 else ())
            for trial, finding in witnesses.values()
        ],
        strips=[
            replace(strip, file=names[trial])
            for trial in shown
            for strip in trial.examination.strips
        ],
    )


def _placed(finding: Finding, file: str, plan: Conversation) -> Finding:
    turns = [Row(f"turn {number}", str(turn)) for number, turn in enumerate(plan, 1)]
    details = {"turns": [str(turn) for turn in plan]} if plan else {}
    return replace(
        finding, file=file, evidence=(*turns, *finding.evidence), details=finding.details | details
    )


def record(path: Path, exchanges: Iterable[Exchange]) -> None:
    """Writes what the fake provider saw as a log that `audit` reads. Headers are never kept."""
    lines = (
        {
            "format": LOG_FORMAT,
            "path": exchange.path,
            "body": exchange.body,
            "status": exchange.status,
            "response": exchange.response,
            "turn": exchange.turn,
        }
        for exchange in exchanges
    )
    write_text(path, "".join(f"{json.dumps(line)}\n" for line in lines))
