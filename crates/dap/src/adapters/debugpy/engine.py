"""Stopping and resuming. debugpy's tracer finds where a thread must stop, and we hold it there."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import time
import traceback
from queue import SimpleQueue
from types import FrameType
from typing import Any, Callable

import pydevd
import pydevd_tracing
from _pydevd_bundle import pydevd_comm_constants as commands
from _pydevd_bundle import pydevd_thread_lifecycle as lifecycle
from _pydevd_bundle.pydevd_additional_thread_info import set_additional_thread_info
from _pydevd_bundle.pydevd_constants import NULL, PYDEVD_USE_SYS_MONITORING, STATE_RUN
from _pydevd_bundle.pydevd_utils import get_non_pydevd_threads

from .breakpoints import Breakpoints, Hit, flush_output
from .values import reason_of
from .wire import Message, Wire

# Each with the line that it stands at, the innermost first.
Stack = list[tuple[FrameType, int]]
Job = Callable[[], None]

FOLDER = os.path.dirname(__file__)
TRACER_FOLDER = os.path.dirname(pydevd.__file__)
# A thread that waits in native code, as for a lock, never comes to be held.
PAUSE_SECONDS = 0.05
# In the user's code, and in a library.
STEPS = {
    "next": (commands.CMD_STEP_OVER_MY_CODE, commands.CMD_STEP_OVER),
    "stepIn": (commands.CMD_STEP_INTO_MY_CODE, commands.CMD_STEP_INTO),
    "stepOut": (commands.CMD_STEP_RETURN_MY_CODE, commands.CMD_STEP_RETURN),
}


def is_ours(file: str) -> bool:
    return file.startswith((FOLDER, TRACER_FOLDER))


class Held:
    """A thread that waits in the tracer, and does jobs meanwhile."""

    def __init__(self, stack: Stack, cause: Message | None, returned: object = None) -> None:
        self.thread = threading.current_thread()
        self.stack = stack
        # The body of its `stopped` event, unless it only stopped because another did.
        self.cause = cause
        self.returned = returned
        self.is_busy = False
        # `None` lets it go.
        self.jobs: SimpleQueue[Job | None] = SimpleQueue()


class Engine(pydevd.PyDB):  # type: ignore[misc]
    def __init__(self, wire: Wire) -> None:
        super().__init__()
        self.writer = NULL
        # That would wait a second for our threads to end.
        atexit.unregister(pydevd.stoptrace)
        atexit.register(self.let_go)
        self.table = Breakpoints(self, wire)
        self.held: dict[int, Held] = {}
        self._wire = wire
        self._guard = threading.RLock()
        self._hits: dict[int, Hit] = {}
        # Threads that are in our code, and those that were told to stop while being judged.
        self._inside: set[int] = set()
        self._judged: set[int] = set()
        self._numbers: dict[threading.Thread, int] = {}
        self._is_pausing = False
        self._stopped: threading.Thread | None = None

    def trace(self) -> None:
        self.ready_to_run = True
        sys.breakpointhook = self._stop_in_caller
        self.patch_threads()
        self.enable_tracing()

    def let_go(self) -> None:
        """At the end, and in a forked child, which has nobody to report to."""
        self.pydb_disposed = True
        pydevd_tracing.restore_sys_set_trace_func()
        sys.settrace(None)
        threading.settrace(None)  # type: ignore[arg-type]
        if PYDEVD_USE_SYS_MONITORING:
            pydevd.pydevd_sys_monitoring.stop_monitoring(all_threads=True)

    def threads(self) -> dict[int, threading.Thread]:
        with self._guard:
            alive = [thread for thread in get_non_pydevd_threads() if thread.ident]
            # One that is held on its way out is no longer listed.
            alive += [own.thread for own in self.held.values() if own.thread not in alive]
            last = max(self._numbers.values(), default=0)
            new = [thread for thread in alive if thread not in self._numbers]
            self._numbers.update({thread: last + 1 + at for at, thread in enumerate(new)})
            self._numbers = {thread: self._numbers[thread] for thread in alive}
            return {number: thread for thread, number in self._numbers.items()}

    def stack(self, thread: threading.Thread) -> Stack:
        held = self.held.get(thread.ident or 0)
        return held.stack if held else _stack_from(sys._current_frames().get(thread.ident or 0))

    def pause(self) -> None:
        with self._guard:
            if self._stopped:
                return
            self._is_pausing = True
            lifecycle.suspend_all_threads(self, except_thread=None)
        deadline = time.monotonic() + PAUSE_SECONDS
        while len(self.held) < len(self.threads()) and time.monotonic() < deadline:
            time.sleep(0.001)
        with self._guard:
            threads = list(self.threads().values())
            if threads and not self._stopped:
                first = min(threads, key=lambda thread: thread.ident not in self.held)
                self._report(first, {"reason": "pause"})

    def resume(self, motion: str) -> None:
        with self._guard:
            moved, self._stopped, self._is_pausing = self._stopped, None, False
            threads = list(self.threads().values())
            waiting = {}
            for thread in threads:
                held = self.held.get(thread.ident or 0)
                if held and held.cause and thread is not moved:
                    waiting[thread] = held.cause
                else:
                    self._release(thread, motion if thread is moved else "continue")
            # Those that came to a breakpoint at the same time have their turns.
            if waiting and motion == "continue":
                self._report(*next(iter(waiting.items())))

    def end_step(self) -> None:
        with self._guard:
            if not self._stopped and not self._is_pausing:
                _set_step(threading.current_thread(), -1)

    def stop_at_exception(self, error: BaseException) -> None:
        frames = list(traceback.walk_tb(error.__traceback__))[::-1]
        stack = [place for place in frames if _is_shown(place[0])]
        # Without a frame, as after a syntax error, the traceback says all that there is.
        if stack and not self.pydb_disposed:
            self._inside.add(threading.get_ident())
            cause = {"reason": "exception", "description": reason_of(error)}
            self._hold(Held(stack, cause))
            self._inside.discard(threading.get_ident())

    # The tracer calls the next three.

    def dont_trace_external_files(self, path: str) -> bool:
        return path.startswith(FOLDER)

    def handle_breakpoint_condition(self, info: Any, point: Any, frame: FrameType) -> bool:  # noqa: ANN401
        ident = threading.get_ident()
        if self.pydb_disposed or ident in self._inside:
            return False
        hit = self.table.judge(point.condition, frame)
        if hit:
            self._hits[ident] = hit.after(self._hits.get(ident))
        elif info.pydev_state != STATE_RUN:
            self._judged.add(ident)
        return hit is not None

    def do_wait_suspend(
        self, thread: threading.Thread, frame: FrameType, event: str, value: object, *_: object
    ) -> None:
        ident = threading.get_ident()
        if self.pydb_disposed or ident in self._inside:
            return
        self._inside.add(ident)
        try:
            hit = self._hits.get(ident)
            if hit and hit.is_at_entry:
                # On to the function's first line.
                hit.is_at_entry = False
                _set_step(thread, commands.CMD_STEP_OVER)
            else:
                cause = self._cause(thread, self._hits.pop(ident, None))
                # The tracer overlooks a breakpoint in a thread that it has been told to stop.
                if not cause and event == "line" and ident not in self._judged:
                    cause = self._cause(thread, self.table.judge_line(frame))
                self._judged.discard(ident)
                returned = value if event == "return" else None
                self._hold(Held(_stack_from(frame), cause, returned))
            # For a thread that is free to run, this only prepares its step.
            self._do_wait_suspend(thread, frame, event, value, "trace", [], None)
        finally:
            self._inside.discard(ident)

    def _cause(self, thread: threading.Thread, hit: Hit | None) -> Message | None:
        if hit:
            return {"reason": "breakpoint", "hitBreakpointIds": hit.ids, "description": hit.fault}
        reason = getattr(thread, "stop_reason", commands.CMD_THREAD_SUSPEND)
        if reason == commands.CMD_SET_BREAK:
            return {"reason": "breakpoint", "description": "The program called breakpoint()"}
        return None if reason == commands.CMD_THREAD_SUSPEND else {"reason": "step"}

    def _hold(self, held: Held) -> None:
        thread = held.thread
        flush_output()
        with self._guard:
            if not (held.cause or self._stopped or self._is_pausing):
                _set_step(thread, -1)
                return
            self.held[threading.get_ident()] = held
            if held.cause and not self._stopped:
                self._report(thread, held.cause)
        while job := held.jobs.get():
            job()

    def _report(self, thread: threading.Thread, cause: Message) -> None:
        self._stopped = thread
        lifecycle.suspend_all_threads(self, except_thread=thread)
        numbers = {known: number for number, known in self.threads().items()}
        self._wire.event("stopped", threadId=numbers.get(thread, 1), **cause)

    def _release(self, thread: threading.Thread, motion: str) -> None:
        held = self.held.pop(thread.ident or 0, None)
        if motion == "continue":
            step = -1
        elif held and held.stack and self.in_project_scope(held.stack[0][0]):
            step = STEPS[motion][0]
        elif held and held.cause:
            step = STEPS[motion][1]
        else:
            # Paused in a library or in native code: on to the user's next line.
            step = commands.CMD_STEP_INTO_MY_CODE
        _set_step(thread, step)
        if held:
            held.jobs.put(None)

    def _stop_in_caller(self, *_: object, **__: object) -> None:
        if not self.pydb_disposed and threading.get_ident() not in self._inside:
            pydevd.settrace(stop_at_frame=sys._getframe(1), trace_only_current_thread=True)


def _set_step(thread: threading.Thread, step: int) -> None:
    info = set_additional_thread_info(thread)
    info.pydev_original_step_cmd = info.pydev_step_cmd = step
    info.pydev_step_stop = None
    info.pydev_state = STATE_RUN
    info.update_stepping_info()


def _is_shown(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return not is_ours(file) and frame.f_globals.get("__name__") != "runpy"


def _stack_from(frame: FrameType | None) -> Stack:
    stack = []
    # What lies beyond our `run` started the debugger.
    while frame and not (frame.f_code.co_name == "run" and FOLDER in frame.f_code.co_filename):
        if _is_shown(frame):
            stack.append((frame, frame.f_lineno or frame.f_code.co_firstlineno))
        frame = frame.f_back
    return stack
