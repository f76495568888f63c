"""Records which code a target runs. The parent reads the source.

The record has the loaded `files`, each with whether it is a library's, and the `functions` that
were entered, nearest first. For each of the user's own files, `lines` has those of the entered
functions that `ran`, that were `missed`, and that have `branches` which went only one way.
"""

from __future__ import annotations

import dis
import functools
import os
import re
import sys
import threading
import traceback
from collections import Counter
from types import CodeType, FrameType
from typing import Any

_STANDARD = os.path.dirname(os.path.realpath(os.__file__)) + os.sep
_ONEHEAD = os.path.realpath(os.path.join(__file__, *[os.pardir] * 4)) + os.sep
_INSTALLED = re.compile(r".*[/\\](?:site|dist)-packages[/\\](\w*)")
# Their hooks run in the middle of a call, on a garbage collection or an import.
_TOOLS = ("hypothesis", "_pytest", "pluggy", "coverage", "_distutils", "_virtualenv", "__editable")
# Before 3.12 each event costs time, so a long call is watched only in part.
_BRANCH_EVENTS, _LINE_EVENTS = 5_000, 25_000
_CALLS_PER_CALL, _CALLS_IN_ALL, _CALLS_ONCE_CUT = 150_000, 3_000_000, 2_000


class Watcher:
    """A context manager to put around each call of the target, which is written in `file`."""

    def __init__(self, file: str | None) -> None:
        self._own = file and os.path.realpath(file)
        self._place = functools.lru_cache(None)(self._find_place)
        # By id, since code objects are slow to hash and equal across files.
        self.functions: dict[int, _Function] = {}
        self._tracer = _Monitor(self) if _Monitor.is_free() else _Tracer(self)
        self.ran_new_lines = False

    def __enter__(self) -> None:
        self.ran_new_lines = False
        self._tracer.start()

    def __exit__(self, *error: object) -> None:
        self._tracer.stop()

    def follow_lines(self) -> None:
        """From now on, what earlier calls ran is new again."""
        for function in self.functions.values():
            function.forget()
        if isinstance(self._tracer, _Monitor):
            self._tracer.api.restart_events()

    def enter(self, frame: FrameType) -> _Function:
        path, is_library = self._place(frame.f_code.co_filename)
        is_function = frame.f_code.co_flags & 1
        function = _Function(frame, path if is_function else "", is_library)
        return self.functions.setdefault(id(frame.f_code), function)

    def mark(self, function: _Function, line: int, step: Any) -> None:
        if step not in function.lately:
            function.lately.add(step)
            function.ever.add(step)
            function.left[line] -= 1
            self.ran_new_lines = True

    def report(self) -> dict[str, Any]:
        entered = [function for function in list(self.functions.values()) if function.path]
        entered.sort(key=lambda f: (f.is_library, f.path != self._own, f.is_library and f.depth))
        lines: dict[str, Any] = {}
        for function in (function for function in entered if not function.is_library):
            row = lines.setdefault(function.path, {"ran": [], "missed": [], "branches": []})
            ways = Counter(step[0] for step in list(function.ever) if isinstance(step, tuple))
            missed = [line for line in function.lines - function.ever if line < function.muted_at]
            row["ran"] += function.lines & function.ever
            row["missed"] += [] if self._tracer.was_cut else missed
            row["branches"] += [function.jumps[jump] for jump in ways if ways[jump] == 1]
        modules = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
        names = [module.get("__file__") for module in modules]
        places = [self._place(name) for name in names if isinstance(name, str)]
        places += [(function.path, function.is_library) for function in entered]
        return {
            "files": {path: is_library for path, is_library in places if path.endswith(".py")},
            "functions": [function.row() for function in entered],
            "lines": [{"file": path, **row} for path, row in lines.items()],
        }

    def _find_place(self, file: str) -> tuple[str, bool]:
        """The real path, or none if it is of no interest, and whether it is a library's."""
        installed = _INSTALLED.match(file)
        if file.startswith("<") or (file.startswith(_STANDARD) and not installed):
            return "", True
        path = os.path.realpath(file)
        if path == self._own or (installed and installed[1] == "onehead_reference"):
            return path, False
        if path.startswith(_ONEHEAD) or (installed and installed[1].startswith(_TOOLS)):
            return "", True
        return (
            (path, bool(installed)) if installed or not path.startswith(_STANDARD) else ("", True)
        )


class _Function:
    """A step through it is a line, or a conditional jump with the place that it went on at."""

    def __init__(self, frame: FrameType, path: str, is_library: bool) -> None:
        self.code, self.path, self.is_library = frame.f_code, path, is_library
        self.depth = sum(1 for _ in traceback.walk_stack(frame)) if path else 0
        self.lines: set[int] = set()
        self.jumps: dict[int, int] = {}
        """The line of each, by its offset."""
        self.ever: set[Any] = set()
        self.muted_at = sys.maxsize
        self.last_offset = -1
        if path and not is_library:
            self._read_code()
        self.last_jump = max(self.jumps, default=-1)
        self.forget()

    def _read_code(self) -> None:
        starts, line, start, before = dict(dis.findlinestarts(self.code)), 0, 0, ""
        for instruction in dis.get_instructions(self.code):
            line, name = starts.get(instruction.offset) or line, instruction.opname
            if before != "EXTENDED_ARG":
                start, tested = instruction.offset, before
            # That an exception is always of the kind which is caught hides nothing.
            if "_IF_" in name and "EXC" not in name + tested:
                # A tracer is told of a long instruction's start, and a monitor of its end.
                self.jumps[instruction.offset if _Monitor.is_in_use else start] = line
            before = name
        self.lines = {line for line in starts.values() if line} - {self.code.co_firstlineno}

    def forget(self) -> None:
        self.lately: set[Any] = {self.code.co_firstlineno}
        self.left = Counter([*self.lines, *self.jumps.values(), *self.jumps.values()])
        """How many steps of each line are not among those taken lately."""
        self.steps = sum(self.left.values()) + 1

    def row(self) -> dict[str, Any]:
        place = {"file": self.path, "first": self.code.co_firstlineno}
        return {**place, "name": self.code.co_name, "is_library": self.is_library}


class _Monitor:
    """From Python 3.12 on, an event is switched off once it has nothing more to tell."""

    api: Any = getattr(sys, "monitoring", None)
    tool = 4
    """The other ids are meant for debuggers, coverage and profilers, and Hypothesis takes 3."""
    is_in_use = was_cut = False

    def __init__(self, watcher: Watcher) -> None:
        self._watcher, api = watcher, self.api
        api.use_tool_id(self.tool, "onehead")
        api.register_callback(self.tool, api.events.PY_START, self._on_call)
        api.register_callback(self.tool, api.events.LINE, self._on_line)
        api.register_callback(self.tool, api.events.BRANCH, self._on_branch)
        _Monitor.is_in_use = True

    @classmethod
    def is_free(cls) -> bool:
        return bool(cls.api) and cls.api.get_tool(cls.tool) is None

    def start(self) -> None:
        self.api.set_events(self.tool, self.api.events.PY_START)

    def stop(self) -> None:
        self.api.set_events(self.tool, 0)

    def _on_call(self, code: CodeType, offset: int) -> Any:
        api, functions = self.api, self._watcher.functions
        if id(code) not in functions and self._watcher.enter(sys._getframe(1)).left:
            api.set_local_events(self.tool, code, api.events.LINE | api.events.BRANCH)
        return api.DISABLE

    def _on_line(self, code: CodeType, line: int) -> Any:
        if id(code) in self._watcher.functions:
            self._watcher.mark(self._watcher.functions[id(code)], line, line)
        return self.api.DISABLE

    def _on_branch(self, code: CodeType, offset: int, destination: int) -> Any:
        function = self._watcher.functions.get(id(code))
        if not function or offset not in function.jumps:
            return self.api.DISABLE
        self._watcher.mark(function, function.jumps[offset], (offset, destination))
        return None if function.left[function.jumps[offset]] > 0 else self.api.DISABLE


class _Tracer:
    def __init__(self, watcher: Watcher) -> None:
        self._watcher, self._functions = watcher, watcher.functions
        self._earlier: tuple[Any, Any] = (None, None)
        self._is_on = self.was_cut = False
        self._calls = self._events = self._calls_in_all = 0

    def start(self) -> None:
        self._calls, self._events, self._is_on = 0, 0, True
        # threading.gettrace() came with 3.10.
        self._earlier = sys.gettrace(), getattr(threading, "_trace_hook", None)
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def stop(self) -> None:
        # The target may have set its own, and Python drops ours at the recursion limit.
        self.was_cut |= sys.gettrace() != self._on_call
        sys.settrace(self._earlier[0])
        threading.settrace(self._earlier[1])
        self._is_on = False
        self._calls_in_all += self._calls

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not self._is_on:
            return None
        self._calls += 1
        if self._calls > _CALLS_ONCE_CUT and (self.was_cut or not self._calls % 1024):
            self._cut_if_long(frame)
        function = self._functions.get(id(frame.f_code)) or self._watcher.enter(frame)
        is_done = len(function.lately) >= function.steps
        return None if is_done else functools.partial(self._on_step, function)

    def _cut_if_long(self, frame: FrameType) -> None:
        if self.was_cut or self._calls > _CALLS_PER_CALL or self._calls_in_all > _CALLS_IN_ALL:
            if any(f.f_code.co_name == "_find_and_load" for f, _ in traceback.walk_stack(frame)):
                self._calls = 0  # An import happens once, and the work comes after it.
            else:
                self.was_cut = True
                sys.settrace(None)

    def _on_step(self, function: _Function, frame: FrameType, event: str, argument: Any) -> Any:
        """It is handed the function, since `id` and `f_code` each raise an audit event."""
        offset = frame.f_lasti
        jump, function.last_offset = function.last_offset, offset if event == "opcode" else -1
        if jump in function.jumps:
            self._watcher.mark(function, function.jumps[jump], (jump, offset))
        self._events += 1
        if event == "line":
            line = frame.f_lineno
            self._watcher.mark(function, line, line)
            frame.f_trace_opcodes = function.left[line] > 0 and self._events < _BRANCH_EVENTS
            if self._events > _LINE_EVENTS:
                # The rest of this frame is given up. What comes after it can still be watched.
                self._events -= 100
                function.muted_at = min(function.muted_at, line)
                frame.f_trace_lines = False
        elif offset > function.last_jump:
            frame.f_trace_opcodes = False  # Any way back starts with a line event.
        return frame.f_trace
