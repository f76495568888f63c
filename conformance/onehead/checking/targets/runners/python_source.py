"""Watches which code a target runs, to report its constants and the lines that no call reached."""

from __future__ import annotations

import contextlib
import dis
import os
import sys
import threading
from types import CodeType, FrameType
from typing import Any

from .python_constants import EnteredFunction, constants
from .python_scopes import IGNORED, LIBRARY, Sources, unreached_in

# Before 3.12 each event of a call costs time, so a long call is watched only in part.
_LINES_PER_CALL = 20_000
_CALLS_PER_CALL = 150_000
_CALLS_IN_ALL = 3_000_000
_CALLS_ONCE_CUT = 2_000


class Watcher:
    """A context manager to put around each call of the target, which is written in `file`."""

    def __init__(self, file: str | None) -> None:
        self._record = _Record(Sources(file))
        self._tracer = _Monitor(self._record) if _Monitor.claim() else _Tracer(self._record)
        self._constants: dict[str, Any] = {}
        self._entries_read = -1
        self._depth = 0

    def __enter__(self) -> Watcher:
        self._depth += 1
        if self._depth == 1:
            self._tracer.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._tracer.stop()

    def report(self) -> dict[str, Any]:
        try:
            entries = [entry for entry in list(self._record.entries.values()) if entry]
            if len(entries) != self._entries_read:
                self._constants = constants(entries, self._record.sources)
                self._entries_read = len(entries)
            return {**self._constants, "unreached": self._unreached(entries)}
        except Exception:
            return {
                "strings": [],
                "patterns": [],
                "numbers": [],
                "has_sets": False,
                "unreached": [],
            }

    def _unreached(self, entries: list[EnteredFunction]) -> list[dict[str, Any]]:
        if not self._tracer.saw_everything():
            return []
        found: set[tuple[int, str, int]] = set()
        for entry in entries:
            if not entry.lines:
                continue
            for scope in self._record.sources.scopes_of(entry.code):
                lines = unreached_in(scope.node, entry.lines, set(entry.unseen), entry.muted_at)
                found.update((entry.rank, scope.file, line) for line in lines)
        return [{"file": file, "line": line} for _, file, line in sorted(found)]


class _Record:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        # By id, since code objects are slow to hash and equal across files.
        self.entries: dict[int, EnteredFunction | None] = {}
        self._kept: list[CodeType] = []

    def add(self, frame: FrameType) -> EnteredFunction | None:
        code = frame.f_code
        self._kept.append(code)
        self.entries[id(code)] = None
        with contextlib.suppress(Exception):
            rank = self.sources.rank(code.co_filename)
            is_function = code.co_flags & 1 and (code.co_name[0] != "<" or "lambda" in code.co_name)
            if rank != IGNORED and is_function:
                entry = EnteredFunction(frame, rank, sum(1 for _ in _stack(frame)))
                if rank != LIBRARY and code.co_name != "<lambda>":
                    entry.lines = {line for _, line in dis.findlinestarts(code) if line}
                    entry.unseen = entry.lines - {code.co_firstlineno}
                self.entries[id(code)] = entry
        return self.entries[id(code)]


class _Monitor:
    """From Python 3.12 on, each function and each line costs one event."""

    api: Any = getattr(sys, "monitoring", None)
    tool: int | None = None
    last: _Monitor | None = None

    def __init__(self, record: _Record) -> None:
        self._record = record

    @classmethod
    def claim(cls) -> bool:
        if cls.api and cls.tool is None:
            # The other ids are meant for debuggers, coverage and profilers, and Hypothesis takes 3.
            with contextlib.suppress(ValueError):
                cls.api.use_tool_id(4, "onehead")
                cls.tool = 4
        return cls.tool is not None

    def start(self) -> None:
        api = self.api
        if _Monitor.last is not self:
            _Monitor.last = self
            api.register_callback(self.tool, api.events.PY_START, self._on_call)
            api.register_callback(self.tool, api.events.LINE, self._on_line)
            api.restart_events()
        api.set_events(self.tool, api.events.PY_START)

    def stop(self) -> None:
        self.api.set_events(self.tool, 0)

    def saw_everything(self) -> bool:
        return True

    def _on_call(self, code: CodeType, offset: int) -> Any:
        if id(code) not in self._record.entries:
            entry = self._record.add(sys._getframe(1))
            if entry and entry.unseen:
                self.api.set_local_events(self.tool, code, self.api.events.LINE)
        return self.api.DISABLE

    def _on_line(self, code: CodeType, line: int) -> Any:
        entry = self._record.entries.get(id(code))
        if entry:
            entry.unseen.discard(line)
        return self.api.DISABLE


class _Tracer:
    def __init__(self, record: _Record) -> None:
        self._record = record
        self._entries = record.entries
        self._earlier: tuple[Any, Any] = (None, None)
        self._threads: set[int] = set()
        self._is_on = self._was_cut = False
        self._calls = self._lines = self._calls_in_all = 0

    def start(self) -> None:
        self._calls, self._lines, self._is_on = 0, 0, True
        self._threads.add(threading.get_ident())
        # threading.gettrace() came with 3.10.
        self._earlier = sys.gettrace(), getattr(threading, "_trace_hook", None)
        threading.settrace(self._on_thread)
        sys.settrace(self._on_call)

    def stop(self) -> None:
        # The target may have set its own, and Python drops ours at the recursion limit.
        self._was_cut |= sys.gettrace() != self._on_call
        sys.settrace(self._earlier[0])
        threading.settrace(self._earlier[1])
        self._is_on = False
        self._calls_in_all += self._calls

    def saw_everything(self) -> bool:
        """Not if tracing was cut off, or if an older thread may have done some of the work."""
        files = {
            frame.f_code.co_filename
            for thread, top in sys._current_frames().items()
            if thread not in self._threads and thread != threading.main_thread().ident
            for frame in _stack(top)
        }
        pools = (os.path.join("futures", "thread.py"), "base_events.py", "pool.py")
        rank = self._record.sources.rank
        return not self._was_cut and not any(f.endswith(pools) or rank(f) < LIBRARY for f in files)

    def _on_thread(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._threads.add(threading.get_ident())
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not self._is_on:
            return None
        self._calls += 1
        if self._calls > _CALLS_ONCE_CUT and (self._was_cut or not self._calls % 1024):
            self._cut_if_long(frame)
        try:
            entry = self._entries[id(frame.f_code)]
        except KeyError:
            entry = self._record.add(frame)
        return self._on_line if entry and entry.unseen and not self._was_cut else None

    def _cut_if_long(self, frame: FrameType) -> None:
        if self._was_cut or self._calls > _CALLS_PER_CALL or self._calls_in_all > _CALLS_IN_ALL:
            if any(outer.f_code.co_name == "_find_and_load" for outer in _stack(frame)):
                self._calls = 0  # An import happens once, and the work comes after it.
            else:
                self._was_cut = True
                sys.settrace(None)

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        entry = self._entries[id(frame.f_code)]
        if entry and event == "line":
            entry.unseen.discard(frame.f_lineno)
            self._lines += 1
            if not entry.unseen:
                frame.f_trace_lines = False
            elif self._lines > _LINES_PER_CALL or entry.muted_at:
                self._mute_if_hot(entry, frame)
        return self._on_line

    def _mute_if_hot(self, entry: EnteredFunction, frame: FrameType) -> None:
        """Gives up the rest of this frame. What comes after it can still be watched."""
        if self._lines > _LINES_PER_CALL:
            self._lines -= 100
        elif frame.f_lineno < entry.muted_at:
            return
        entry.muted_at = min(entry.muted_at or frame.f_lineno, frame.f_lineno)
        frame.f_trace_lines = False


def _stack(frame: FrameType | None) -> Any:
    while frame:
        yield frame
        frame = frame.f_back
