"""Takes the files of one log in, and keeps account of all that could not be read."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import nullcontext

from onehead.core.jsonio import TOO_DEEP, Unreadable
from onehead.core.model import Progress
from onehead.core.text import counted
from onehead.wire.auditing import logs
from onehead.wire.auditing.exchange import Exchange
from onehead.wire.auditing.limits import BROKEN_LINES, CutShort, Fatal, Flaw, Unread
from onehead.wire.auditing.logs import unread
from onehead.wire.auditing.logs.files import STANDARD_INPUT, LogFile
from onehead.wire.auditing.logs.streams import CHUNK, decoded
from onehead.wire.auditing.reading import Reader

_NOT_A_LOG = "is not a log: JSON Lines, JSON, a cassette, HAR or an OTLP/JSON trace was expected"
_ARCHIVE = "is packed in a way that onehead does not open. If it holds a log, unpack it."


class Intake:
    def __init__(self, reader: Reader, progress: Progress) -> None:
        self.found_a_log = False
        self.unrelated_files = 0
        self.warnings: list[str] = []
        self.errors: list[str] = []
        self._log = logs.Log()
        self._reader = reader
        self._progress = progress
        self._unread: dict[LogFile, list[Unread]] = defaultdict(list)

    def take(self, file: LogFile) -> None:
        if file.values is not None:
            self._take(self._log.in_memory(file.values), file)
            return
        reader = self._reader
        requests, other_calls = len(reader.requests), reader.passed_over
        errors, warnings = len(self.errors), len(self.warnings)
        start, holds_calls = self._open(file)
        unopened = len(self.errors) > errors and not start
        if len(reader.requests) > requests or unopened or logs.is_meant_as_a_log(start):
            self.found_a_log |= len(reader.requests) > requests or file not in self._unread
            return
        troubles = self.errors[errors:]
        if not file.named:
            del self.errors[errors:], self.warnings[warnings:]
        if holds_calls and troubles:
            self.warnings += [] if file.named else troubles[:1]
        elif holds_calls:
            self._tell(file, f"holds model calls that were not read. {unread.OTHER_FORM}")
        elif unread.is_an_archive(file.path):
            self._tell(file, _ARCHIVE)
        elif file in self._unread:
            return
        elif not file.named:
            self.unrelated_files += 1
            reader.passed_over = other_calls
        elif reader.passed_over == other_calls and not troubles:
            self.errors.append(f"{file.name} {_NOT_A_LOG if start.strip() else 'is empty'}")

    def close(self) -> None:
        """Names the model calls that were not read, now that no other record of them can come."""
        for file, troubles in self._unread.items():
            by_reason: dict[str, dict[object, Unread]] = defaultdict(dict)
            for trouble in troubles:
                if not self._log.was_read_elsewhere(trouble):
                    by_reason[str(trouble)].setdefault(trouble.twins[:1] or trouble, trouble)
            for why, calls in by_reason.items():
                first = next(iter(calls.values()))
                many = counted(len(calls), "model call that was", "model calls that were")
                where = f", from line {first.line}" if first.line else ""
                text = f"holds {many} not read{where}. {why}"
                self._tell(file, text, warning=isinstance(first, CutShort))

    def _open(self, file: LogFile) -> tuple[bytes, bool]:
        """Takes what the file holds. Gives its start, and whether it has calls but is no log."""
        start = b""
        cuts: list[str] = []
        errors = len(self.errors)
        piped = file.path == STANDARD_INPUT
        try:
            with nullcontext(sys.stdin.buffer) if piped else open(file.path, "rb", CHUNK) as raw:
                start, stream = decoded(raw, cuts)
                if not logs.may_be_a_log(start):
                    return start, unread.holds_model_calls(file.path, start, stream)
                self._take(self._log.in_file(start, stream), file)
        except Unreadable as trouble:
            self.errors.append(_told(trouble, file))
        except OSError as error:
            self.errors.append(f"{file.name} cannot be read: {error.strerror}")
        self.warnings += [f"{file.name} {cut}" for cut in cuts]
        return start, len(self.errors) > errors and unread.holds_model_calls(file.path, start, None)

    def _take(self, entries: Iterable[logs.Entry], file: LogFile) -> None:
        most_errors = len(self.errors) + BROKEN_LINES
        try:
            for number, entry in enumerate(entries, 1):
                self._progress(f"{file.name}: call {number:,}")
                if isinstance(entry, Exchange):
                    self._add(entry, file)
                else:
                    self._note(entry, file)
                if len(self.errors) >= most_errors:
                    why = f"has {BROKEN_LINES} broken lines or more, and was not read to its end"
                    raise Unreadable(why)
        except Unreadable as trouble:
            self.errors.append(_told(trouble, file))

    def _add(self, exchange: Exchange, file: LogFile) -> None:
        try:
            self._reader.add(exchange, file.name)
        except Unreadable as trouble:
            self._note(Unreadable(str(trouble), exchange.line), file)
        except RecursionError:
            self._note(Unreadable(TOO_DEEP, exchange.line), file)

    def _note(self, trouble: Unreadable, file: LogFile) -> None:
        if isinstance(trouble, Fatal):
            raise trouble
        if isinstance(trouble, Unread):
            self._unread[file].append(trouble)
        elif isinstance(trouble, Flaw):
            self.warnings.append(_told(trouble, file))
        else:
            self.errors.append(_told(trouble, file))

    def _tell(self, file: LogFile, text: str, *, warning: bool = False) -> None:
        (self.errors if file.named and not warning else self.warnings).append(f"{file.name} {text}")


def _told(trouble: Unreadable, file: LogFile) -> str:
    where = f"{file.name}, line {trouble.line}" if trouble.line else file.name
    return f"{where} {trouble}"
