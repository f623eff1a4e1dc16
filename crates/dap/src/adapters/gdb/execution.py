"""Starting, moving and stopping.

Left alone, gdb keeps quiet about a start or step that failed, names no signal, gives exit code 0
for a program that a signal killed, and can't pause one that blocks SIGINT.
"""

import contextlib
import os
import re
import signal

import gdb
from gdb.dap import events, launch
from gdb.dap.state import set_thread

from .hooks import around, request, server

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

_is_quiet = False
_wants_pause = False
# The event that gdb's adapter is reporting.
_event = None


def load(program):
    if not program:
        return
    quoted = re.sub(r"""[\s\\'"]""", r"\\\g<0>", program)
    said = gdb.execute("file " + quoted, from_tty=True, to_string=True)
    if "No debugging symbols found" in said:
        warning = f"{program} has no debug information, so no lines or variables. Build it with -g."
        server.send_event("output", {"category": "important", "output": warning})


@contextlib.contextmanager
def quiet():
    """Hides the moves that the client didn't ask for."""
    global _is_quiet
    _is_quiet = True
    try:
        yield
    finally:
        _is_quiet = False


# In the background, `run` returns once the program has started, so `launch` can await the outcome.
launch.send_gdb = server.send_gdb_with_response


@around(launch, "exec_and_expect_stop")
def _run(original, command):
    original(command + " &")


@around(launch, "exec_and_log")
def _open(original, command, *rest):
    with quiet():
        original(command, *rest)
    if command.startswith("attach "):
        # gdb's own event came before it knew the program.
        server.send_event("process", {"name": gdb.current_progspace().filename})
        events.exec_and_expect_stop("continue &")
    elif command.startswith("core-file "):
        stop = {"reason": "core file", "threadId": gdb.selected_thread().global_num}
        with contextlib.suppress(gdb.error, ValueError):
            stop.update(_crash(_signal_name(gdb.parse_and_eval("$_siginfo.si_signo"))))
        server.send_event("stopped", stop)


def _step(command, thread):
    set_thread(thread)
    gdb.newest_frame().select()
    events.exec_and_expect_stop(command + " &")


@request("next")
def _next(*, threadId: int, **_):
    _step("next", threadId)


@request("stepIn")
def _step_in(*, threadId: int, **_):
    _step("step", threadId)


@request("pause", expect_stopped=False)
def _pause(**_):
    global _wants_pause
    if not events.inferior_running or _wants_pause:
        return
    _wants_pause = True
    pid = gdb.selected_inferior().pid
    if _blocks_interrupts(pid):
        os.kill(pid, signal.SIGSTOP)
    else:
        gdb.execute("interrupt -a")


def _blocks_interrupts(pid):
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


def _remember(registry, handler):
    def remembering(event):
        global _event
        _event = event
        handler(event)

    registry.disconnect(handler)
    registry.connect(remembering)


_remember(gdb.events.stop, events._on_stop)
_remember(gdb.events.exited, events._on_exit)


@around(events, "send_event")
def _send_event(original, name, body=None):
    if _is_quiet and name in ("continued", "stopped"):
        return
    if name == "stopped":
        body.update(_explain_stop(getattr(_event, "details", {})))
    elif name == "exited" and not hasattr(_event, "exit_code"):
        number = gdb.convenience_variable("_exitsignal")
        body = {}
        if number is not None:
            body = {"exitCode": 128 + int(number), "signal": _signal_name(number)}
    original(name, body)


def _explain_stop(details):
    global _wants_pause
    name = details.get("signal-name")
    if name in ("SIGINT", "SIGSTOP") and _wants_pause:
        _wants_pause = False
        return {"reason": "pause"}
    if name:
        return _crash(name)
    if details.get("reason") == "watchpoint-scope":
        return {"description": "The watched variable went out of scope"}
    change = details.get("value", {})
    if "new" in change:
        return {"description": f"Changed from {change.get('old', 'unreadable')} to {change['new']}"}
    return {}


def _signal_name(number):
    try:
        return signal.Signals(int(number)).name
    except ValueError:
        return f"signal {number}"


def _crash(name):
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


def _is_throwing():
    with contextlib.suppress(gdb.error):
        frame = gdb.newest_frame()
        while frame is not None and frame.level() < 16:
            if frame.name() in ("__cxa_throw", "__cxa_rethrow", "__cxxabiv1::__cxa_throw"):
                return True
            frame = frame.older()
    return False
