"""Adds up the outcomes of the logs, and says what was not judged."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from onehead.core.text import counted
from onehead.reports.published import relative_paths
from onehead.wire.auditing.one_log import Outcome
from onehead.wire.reports.bars import Strip
from onehead.wire.reports.examination import WireExamination

_COUNTS = (
    "logs",
    "conversations",
    "pairs",
    "unlinked",
    "held_by_server",
    "other_calls",
    "unrelated_files",
)
_PLURALS = {"retry": "retries", "change of model": "changes of model"}
_NO_HEAD = "no request has instructions"
_NOT_PUT_TO_THE_TEST = (
    "so the rules about the head were not put to the test. If they are in a user's text, name them "
    "with --block TEXT."
)
_NO_COMPARISON = "in every linked pair the model changes, or the server holds the history"
_UNLINKED = "no request could be linked to an earlier one"
_NOTHING_LINKED = "no request could be linked to an earlier one, so each was judged alone"
_ONLY_NAMES = "descriptions and parameters, as the trace has only the tools' names"
_WHY_NEVER_CACHED = (
    "The usual reasons: Anthropic and Bedrock cache only up to a marker (cache_control, "
    "cachePoint); the model needs a longer start, of up to 4,096 tokens; the cache expired, "
    "often after 5 minutes; a gateway drops the markers, or spreads requests over accounts or "
    "regions."
)


def summarise(target: str, outcomes: list[Outcome]) -> WireExamination:
    examination = WireExamination("audit", target)
    counts: Counter[str] = Counter()
    checked: Counter[str] = Counter()
    relative = relative_paths()
    for outcome in outcomes:
        counts.update(outcome.counts)
        checked.update(outcome.checked)
        examination.findings += outcome.findings
        examination.strips += (replace(one, file=relative(one.file)) for one in outcome.strips)
        examination.warnings += outcome.warnings
        examination.errors += outcome.errors
    examination.findings.sort(key=lambda finding: -finding.cost)
    bars = [bar for strip in examination.strips for bar in strip.bars]
    # What breaks a rule is not excused, whatever else it is.
    excused = Counter(bar.note for bar in bars if bar.note and not bar.causes)
    examination.cases = counts["requests"]
    examination.checked = dict(checked)
    examination.skipped = _why_skipped(counts, checked)
    if counts["only_tool_names"]:
        examination.not_tried["stable-tools"] = [_ONLY_NAMES]
    examination.notes = [*_never_cached(examination.strips), *_notes(counts, excused)]
    examination.notes += dict.fromkeys(note for outcome in outcomes for note in outcome.notes)
    examination.details = {
        "audit": {key: counts[key] for key in _COUNTS} | {"excused": {**excused}}
    }
    caveats = [_NOTHING_LINKED] * (not counts["pairs"])
    if examination.cases and not counts["instructed"]:
        examination.uninstructed = True
        caveats.insert(
            0, "no request had instructions" + ", side calls aside" * bool(checked["one-head"])
        )
        examination.foremost.append(f"{caveats[0].capitalize()}, {_NOT_PUT_TO_THE_TEST}")
        examination.notes.insert(0, examination.foremost[0])
    examination.caveat = "; ".join(caveats) if examination.cases else ""
    if not examination.cases and not examination.errors:
        passed = _passed_over(counts)
        lines = [f"no model request was found in {target}{f'; {passed}' if passed else ''}"]
        examination.errors.append("\n".join(lines + examination.warnings))
    return examination


def _why_skipped(counts: Counter[str], checked: Counter[str]) -> dict[str, str]:
    unpaired = _NO_COMPARISON if counts["pairs"] else _UNLINKED
    paired = checked["no-append"] or checked["stable-head"] or checked["stable-tools"]
    no_head = "no linked request has instructions"
    uncompacted = counts["played"] and checked["one-head"]
    survival = "no compaction took place" if uncompacted else no_head
    return {
        "one-head": _NO_HEAD,
        "blank-passthrough": "no request has a head",
        "head-survives": survival if counts["pairs"] else _UNLINKED,
        "stable-head": no_head if paired else unpaired,
        "stable-tools": "no linked request has tools" if paired else unpaired,
        **dict.fromkeys(("no-append", "history-intact", "clock-once"), unpaired),
    }


def _never_cached(strips: list[Strip]) -> Iterator[str]:
    found = [(strip.file, bar) for strip in strips for bar in strip.bars if bar.never_cached]
    if found:
        file, first = found[0]
        yield (
            f"A stable prefix was never cached: {counted(len(found), 'request')} began as an "
            "earlier one did, and the provider reported no cached token. The first is request "
            f"{first.request} of {file}. {_WHY_NEVER_CACHED}"
        )


def _notes(counts: Counter[str], excused: Counter[str]) -> Iterator[str]:
    if counts["logs"] > 1:
        conversations = counted(counts["conversations"], "conversation")
        yield f"Read {counts['logs']:,} logs, with {conversations} of more than one request."
    if excused:
        each = (counted(n, word, _PLURALS.get(word, "")) for word, n in sorted(excused.items()))
        yield f"Excused: {', '.join(each)}."
    if counts["unlinked"]:
        yield (
            f"{counts['unlinked']:,} of {counted(counts['requests'], 'request')} could not be "
            "linked to an earlier one: single calls, or steps whose past is not in the log."
        )
    if counts["requests"] > counts["logs"] > 1 and not counts["pairs"]:
        yield "Each file was read by itself. If they are pieces of one log, add --join."
    if counts["held_by_server"]:
        yield (
            f"For {counted(counts['held_by_server'], 'request')} the server holds context that "
            "the log lacks. What is missing was not judged."
        )
    if passed := _passed_over(counts):
        yield f"{passed.capitalize()}."


def _passed_over(counts: Counter[str]) -> str:
    calls, files = counts["other_calls"], counts["unrelated_files"]
    parts = [counted(calls, "call that is", "calls that are") + " not to a model"] * bool(calls)
    parts += [counted(files, "unrelated file")] * bool(files)
    return f"passed over {' and '.join(parts)}" if parts else ""
