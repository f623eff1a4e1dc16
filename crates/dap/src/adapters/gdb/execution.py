"""Starting, moving and stopping.

Left alone, gdb keeps quiet about a start or step that failed, names no signal, gives exit code 0
for a program that a signal killed, and can't pause one that blocks SIGINT.
"""

from __future__ import annotations

import contextlib
import os
import re
import signal
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import idegate_native as native

import gdb
from gdb.dap.state import set_thread

from . import breakpoints, rust, values
from .hooks import Json, around, events, request, server, warn

_SETTINGS = (
    "set confirm off",
    "set width unlimited",
    "set charset UTF-8",
    "set print thread-events off",
    "set print inferior-events off",
    # Printing a frame would run pretty-printers on arguments that may not be set yet.
    "set print frame-arguments none",
    "set print finish off",
    # An evaluated call that crashes or is interrupted leaves the program where it was.
    "set unwindonsignal on",
    # Only crashes stop the program. Its other signals are its own business.
    "handle all nostop noprint pass",
    "handle SIGSEGV SIGBUS SIGFPE SIGILL SIGABRT SIGSYS stop print",
    "handle SIGSTOP stop print nopass",
    "skip -rfunction ^(std|__gnu_cxx)::",
)
for _setting in _SETTINGS:
    gdb.execute(_setting, to_string=True)


class _Departure(NamedTuple):
    command: str
    frame: gdb.Frame
    pc: int
    line: int
    signal: str | None


_departure: _Departure | None = None
_last_signal: str | None = None
_hidden_events: tuple[str, ...] = ()
_wants_pause = False
_attached_pid: int | None = None
# The event that gdb's adapter is reporting.
_event: object = None


def _quoted(path: str) -> str:
    return re.sub(r"""[\s\\'"]""", r"\\\g<0>", path)


def load(program: str) -> None:
    if not program:
        return
    said = gdb.execute("file " + _quoted(program), from_tty=True, to_string=True)
    if "No debugging symbols found" in said:
        warn(native.NO_DEBUG_INFORMATION.format(program))
    rust.prepare()


@contextlib.contextmanager
def quiet(hidden: tuple[str, ...] = ("continued", "stopped")) -> Iterator[None]:
    """Hides the moves that the client didn't ask for."""
    global _hidden_events
    _hidden_events = hidden
    try:
        yield
    finally:
        _hidden_events = ()


@request("launch")
def _launch(*, args: list[str], env: dict[str, str], **_: object) -> None:
    inferior = gdb.selected_inferior()
    inferior.arguments = args
    inferior.clear_env()
    for name, value in env.items():
        inferior.set_env(name, value)
    # In the background, `run` returns as soon as the program has started, or has failed to.
    with quiet(("exited", "terminated")):
        gdb.execute("run &")


@request("attach")
def _attach(*, pid: int | None = None, coreFile: str = "", **_: object) -> None:
    global _attached_pid
    with quiet():
        gdb.execute(f"attach {pid}" if pid else f"core-file {_core_argument(coreFile)}")
    if pid:
        _attached_pid = pid
        rust.prepare()
        server.send_event("process", {"name": gdb.selected_inferior().progspace.filename})
        gdb.execute("continue &")
        return
    events.inferior_running = False
    stop = {"reason": "core file", "threadId": gdb.selected_thread().global_num}
    with contextlib.suppress(gdb.error, ValueError):
        stop.update(_crash(native.signal_name(gdb.parse_and_eval("$_siginfo.si_signo"))))
    server.send_event("stopped", stop)


def _core_argument(path: str) -> str:
    return _quoted(path) if int(re.findall(r"\d+", gdb.VERSION)[0]) >= 16 else path


@request("configurationDone", expect_stopped=False)
def _configuration_done(**_: object) -> None:
    """The client sets its breakpoints first, so `launch` and `attach` have not waited for this."""


def _define_motion(name: str, command: str) -> None:
    @request(name)
    def move(*, threadId: int, **_: object) -> None:
        global _departure
        set_thread(threadId)
        frame = gdb.newest_frame()
        frame.select()
        _departure = _Departure(command, frame, frame.pc(), frame.find_sal().line, _last_signal)
        # Out of `main` or a thread's first function, there is nowhere to stop.
        is_last = command == "finish" and gdb.newest_frame().older() is None
        gdb.execute("continue &" if is_last else command + " &", to_string=True)


_define_motion("continue", "continue")
_define_motion("next", "next")
_define_motion("stepIn", "step")
_define_motion("stepOut", "finish")


@request("threads", expect_stopped=False)
def _threads(**_: object) -> Json:
    """Older versions refuse this while the program runs, though `pause` takes a thread."""
    threads = sorted(gdb.selected_inferior().threads(), key=lambda one: one.global_num)
    return {"threads": [{"id": one.global_num, "name": one.name or "unnamed"} for one in threads]}


@request("pause", expect_stopped=False)
def _pause(**_: object) -> None:
    global _wants_pause
    if not events.inferior_running or _wants_pause:
        return
    _wants_pause = True
    pid = gdb.selected_inferior().pid
    if _attached_pid or _blocks_interrupts(pid):
        os.kill(pid, signal.SIGSTOP)
    else:
        gdb.execute("interrupt -a")


def _withdraw_pause(_: object) -> None:
    """If another stop came first, a pause's signal is still on its way when gdb detaches.

    SIGINT would then kill the process, which is why an attached one is paused by SIGSTOP.
    """
    if _attached_pid and _wants_pause:
        with contextlib.suppress(OSError):
            os.kill(_attached_pid, signal.SIGCONT)


gdb.events.exited.connect(_withdraw_pause)


def _blocks_interrupts(pid: int) -> bool:
    """Whether SIGINT might go to sigwait or a signalfd, which a debugger never hears of."""
    with contextlib.suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/status", errors="replace") as status:
                blocked = re.search(r"^SigBlk:\s*(\w+)", status.read(), re.MULTILINE)
            if blocked and int(blocked[1], 16) & 1 << (signal.SIGINT - 1):
                return True
            with open(f"/proc/{pid}/task/{thread}/wchan") as waiting_in:
                if "sigtimedwait" in waiting_in.read():
                    return True
    return False


def _remember(registry: gdb.EventRegistry[Any], handler: Callable[[object], None]) -> None:
    def remembering(event: object) -> None:
        global _event
        _event = event
        handler(event)

    registry.disconnect(handler)
    registry.connect(remembering)


_remember(gdb.events.stop, events._on_stop)
_remember(gdb.events.exited, events._on_exit)


def _send_event(
    original: Callable[[str, Json | None], None], name: str, body: Json | None = None
) -> None:
    if name in _hidden_events:
        return
    if name == "stopped":
        details = getattr(_event, "details", {})
        if command := _unfinished_motion(details):
            gdb.post_event(lambda: gdb.execute(command + " &", to_string=True))
            return
        body = (body or {}) | _explain_stop(details)
    elif name == "exited" and not hasattr(_event, "exit_code"):
        number = gdb.convenience_variable("_exitsignal")
        body = {}
        if number is not None:
            body = {"exitCode": 128 + int(number), "signal": native.signal_name(number)}
    original(name, body)


# gdb 16 sends some events through a second function.
for _sender in ("send_event", "send_event_maybe_later"):
    if hasattr(events, _sender):
        around(events, _sender)(_send_event)


def _unfinished_motion(details: Json) -> str | None:
    """The command that goes on from a stop that only Rust makes, and that tells nothing."""
    global _departure, _last_signal
    _last_signal, start = details.get("signal-name"), _departure
    if not values.has_rust or start is None or _wants_pause or gdb.newest_frame() != start.frame:
        return None
    frame = gdb.newest_frame()
    # Its handler for stack overflows lets any other fault happen a second time.
    if _last_signal == start.signal == "SIGSEGV" and frame.pc() == start.pc:
        _departure = None
        return "continue"
    # A call that was passed over, or an overflow check, ends the step anew on the same line.
    is_step = details.get("reason") == "end-stepping-range" and start.command in ("step", "next")
    return start.command if is_step and frame.find_sal().line == start.line else None


def _explain_stop(details: Json) -> Json:
    global _wants_pause
    name = details.get("signal-name")
    if name in ("SIGINT", "SIGSTOP") and _wants_pause:
        _wants_pause = False
        return {"reason": "pause"}
    if name:
        return _crash(name)
    points = list(filter(gdb.Breakpoint.is_valid, getattr(_event, "breakpoints", ())))
    if any(map(breakpoints.drop_if_homeless, points)):
        return {"reason": "data breakpoint", "description": "It went out of scope"}
    change = details.get("value", {})
    if "new" in change:
        return {"description": f"Changed from {change.get('old', 'unreadable')} to {change['new']}"}
    for point in points:
        if point in rust.panic_breakpoints:
            return {"reason": "exception", "description": rust.describe_panic()}
        if point.expression and "value" not in details:
            return {"reason": "data breakpoint", "description": "It went out of scope"}
        if fault := _fault(point.condition):
            return {"description": f"The condition could not be checked: {fault}"}
    return {}


def _fault(condition: str | None) -> gdb.error | None:
    """gdb stops for a condition that fails as if it held. Asking again must change nothing."""
    if not condition or re.search(r"\+\+|--|[^=!<>]=[^=]|<<=|>>=", condition):
        return None
    try:
        with gdb.with_parameter("may-call-functions", "off"):
            bool(gdb.parse_and_eval(condition))
    except gdb.error as error:
        return None if "may-call-functions" in str(error) else error
    return None


def _crash(name: str) -> Json:
    description = name
    with contextlib.suppress(gdb.error, KeyError):
        description += f" ({signal.strsignal(signal.Signals[name])})"
        # A signal that was merely sent has no address.
        if name in ("SIGSEGV", "SIGBUS") and gdb.parse_and_eval("$_siginfo.si_code") in (1, 2):
            address = gdb.parse_and_eval("$_siginfo._sifields._sigfault.si_addr")
            description += f" at address {int(address):#x}"
    if name == "SIGABRT" and _is_throwing():
        return {"reason": "exception", "description": f"Uncaught C++ exception, then {description}"}
    return {"reason": "signal", "description": description}


def _is_throwing() -> bool:
    with contextlib.suppress(gdb.error):
        frame: gdb.Frame | None = gdb.newest_frame()
        while frame is not None and frame.level() < 16:
            if frame.name() in ("__cxa_throw", "__cxa_rethrow", "__cxxabiv1::__cxa_throw"):
                return True
            frame = frame.older()
    return False
