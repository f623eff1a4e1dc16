"""The requests, answered inside the program's process."""

from __future__ import annotations

import ctypes
import itertools
import os
import threading
import warnings
from collections.abc import Iterator
from functools import partial
from types import FrameType
from typing import Callable

from _pydevd_bundle.pydevd_daemon_thread import run_as_pydevd_daemon_thread

from . import values
from .breakpoints import flush_output
from .engine import STEPS, Engine
from .wire import Message, Wire

CAPABILITIES = (
    "supportsCancelRequest",
    "supportsConditionalBreakpoints",
    "supportsFunctionBreakpoints",
    "supportsHitConditionalBreakpoints",
    "supportsLogPoints",
    "supportsLogPointsAnywhere",
)
MEMBER_CHARS = 160
RESULT_CHARS = 1000


class Cancelled(BaseException):
    """Raised in a thread whose answer nobody waits for."""


class Server:
    def __init__(self, wire: Wire) -> None:
        self.engine = Engine(wire)
        self._wire = wire
        self._launch: Message = {}
        self._is_configured = threading.Event()
        # These three last for one stop.
        self._owners: dict[int, threading.Thread] = {}
        self._frames: dict[int, FrameType] = {}
        self._members: dict[int, Callable[[], values.Members]] = {}
        self._handles = itertools.count(1)
        # The requests that are still wanted, each with its thread once that has begun.
        self._workers: dict[int, int | None] = {}
        self._cancelling = threading.Lock()
        os.register_at_fork(after_in_child=self._leave_child)
        # The thread that makes it so is ours.
        warnings.filterwarnings("ignore", r".* is multi-threaded, use of fork", DeprecationWarning)
        run_as_pydevd_daemon_thread(self.engine, self._serve)

    def wait_for_launch(self) -> Message:
        self._is_configured.wait()
        return self._launch

    def _leave_child(self) -> None:
        if not self.engine.pydb_disposed:
            self.engine.let_go()
            os.close(self._wire.reader)

    def _serve(self) -> None:
        while request := self._wire.read():
            try:
                self._handle(request, request["command"], request["arguments"])
            except Exception as error:
                self._wire.refuse(request, values.reason_of(error))

    def _handle(self, request: Message, command: str, arguments: Message) -> None:
        engine = self.engine
        body: Message = {}
        if command == "evaluate":
            return self._delegate(request, arguments["frameId"], self._evaluate)
        if command == "variables":
            return self._delegate(request, arguments["variablesReference"], self._variables)
        if command == "initialize":
            body = dict.fromkeys(CAPABILITIES, True)
        elif command == "launch":
            self._launch = arguments
            self._wire.event("initialized")
        elif command == "setBreakpoints":
            file, specs = arguments["source"]["path"], arguments["breakpoints"]
            body = {"breakpoints": engine.table.set_lines(file, specs)}
        elif command == "setFunctionBreakpoints":
            script = None if self._launch["module"] else self._launch["program"]
            body = {"breakpoints": engine.table.set_functions(arguments["breakpoints"], script)}
        elif command == "configurationDone":
            self._wire.answer(request, {})
            return self._is_configured.set()
        elif command == "threads":
            threads = engine.threads().items()
            body = {"threads": [{"id": number, "name": own.name} for number, own in threads]}
        elif command == "stackTrace":
            body = {"stackFrames": list(self._stack(arguments))}
        elif command == "scopes":
            body = {"scopes": [{"name": "Locals", "variablesReference": arguments["frameId"]}]}
        elif command == "pause":
            engine.pause()
        elif command == "continue" or command in STEPS:
            self._owners, self._frames, self._members = {}, {}, {}
            # First, since the program may end at once.
            self._wire.answer(request, {})
            return engine.resume(command)
        elif command == "cancel":
            with self._cancelling:
                if worker := self._workers.pop(arguments["requestId"], None):
                    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                    interrupt(ctypes.c_ulong(worker), ctypes.py_object(Cancelled))
        else:
            raise NotImplementedError(command)
        return self._wire.answer(request, body)

    def _stack(self, arguments: Message) -> Iterator[Message]:
        thread = self.engine.threads().get(arguments["threadId"])
        if thread is None:
            raise LookupError(f"There is no thread {arguments['threadId']}.")
        held = self.engine.held.get(thread.ident or 0)
        start = arguments["startFrame"]
        stack = list(enumerate(self.engine.stack(thread)))[start : start + arguments["levels"]]
        for depth, (frame, line) in stack:
            returned = held.returned if held and depth == 0 else None
            handle = self._handle_for(thread, partial(_locals, frame, returned))
            self._frames[handle] = frame
            code = frame.f_code
            name = getattr(code, "co_qualname", code.co_name)
            # The others are such as `<frozen importlib._bootstrap>`.
            is_file = not code.co_filename.startswith("<")
            source = {"path": os.path.abspath(code.co_filename)} if is_file else None
            yield {"id": handle, "name": name, "line": line, "source": source}

    def _handle_for(self, thread: threading.Thread, members: Callable[[], values.Members]) -> int:
        handle = next(self._handles)
        self._owners[handle], self._members[handle] = thread, members
        return handle

    def _delegate(self, request: Message, handle: int, work: Callable[[Message], Message]) -> None:
        """What runs the program's code runs in the thread that it belongs to, if that is free."""
        held = self.engine.held.get(self._owners[handle].ident or 0)
        held = held if held and not held.is_busy else None

        def job() -> None:
            try:
                try:
                    with self._cancelling:
                        if request["seq"] not in self._workers:
                            raise Cancelled
                        self._workers[request["seq"]] = threading.get_ident()
                    body = work(request["arguments"])
                finally:
                    if held:
                        held.is_busy = False
                    with self._cancelling:
                        self._workers.pop(request["seq"], None)
                flush_output()
                self._wire.answer(request, body)
            except BaseException as error:
                self._wire.refuse(request, values.reason_of(error))

        self._workers[request["seq"]] = None
        if held:
            held.is_busy = True
            held.jobs.put(job)
        else:
            run_as_pydevd_daemon_thread(self.engine, job)

    def _evaluate(self, arguments: Message) -> Message:
        handle = arguments["frameId"]
        value = values.evaluate(arguments["expression"], self._frames[handle])
        room = RESULT_CHARS if not values.has_members(value) else MEMBER_CHARS
        return self._describe(handle, value, room)

    def _variables(self, arguments: Message) -> Message:
        handle, start = arguments["variablesReference"], arguments["start"]
        page = list(itertools.islice(self._members[handle](), start, start + arguments["count"]))
        described = [{"name": name, **self._describe(handle, own)} for name, own in page]
        return {"variables": described}

    def _describe(self, parent: int, value: object, room: int = MEMBER_CHARS) -> Message:
        handle = 0
        if values.has_members(value):
            handle = self._handle_for(self._owners[parent], partial(values.members, value))
        text = values.preview(value, room)
        return {"value": text, "type": type(value).__name__, "variablesReference": handle}


def _locals(frame: FrameType, returned: object) -> values.Members:
    if returned is not None:
        yield "(return)", returned
    yield from values.locals_of(frame)
