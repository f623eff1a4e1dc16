"""Breakpoints of every kind, each with a condition, a hit count and a log message.

gdb's own have no data breakpoints and no conditional log points, are one hit late, and start
counting anew whenever another breakpoint in their file changes.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterator

import gdb
from gdb.dap.breakpoint import suppress_new_breakpoint_event

from . import rust, values
from .hooks import Json, dap_breakpoint, frames, request, server

server._capabilities.update(supportsDataBreakpoints=True, supportsLogPointsAnywhere=True)

# Log points write where the program does, which keeps the two in order.
_terminal = os.open(os.environ["IDEGATE_RUN_TERMINAL"], os.O_WRONLY | os.O_NOCTTY)
# For each group that one request replaces: its breakpoints, by the JSON that described them.
_groups: dict[str, dict[str, gdb.Breakpoint]] = {}
# By data id: the expression, and the frame that gives its names their meaning.
_watchable: dict[str, tuple[str, gdb.Frame | None]] = {}
# By a watchpoint's number: the frame that its address lies in.
_homes: dict[int, gdb.Frame] = {}
_RED_ZONE_BYTES = 128


class _LogPoint(gdb.Breakpoint):
    """gdb allows a breakpoint a `stop` method or a condition, so this one checks its own."""

    def configure(self, message: str, condition: str | None, first_hit: int) -> None:
        self._message, self._condition, self._skips = message, condition, first_hit - 1

    def stop(self) -> bool:
        try:
            if self._condition and not gdb.parse_and_eval(self._condition):
                return False
            self._skips -= 1
            if self._skips >= 0:
                return False
            text = re.sub(r"{(.*?)}", lambda match: _show(match[1]), self._message)
        except gdb.error as error:
            text = f"<the log point's condition failed: {error}>"
        os.write(_terminal, (text + "\n").encode(errors="replace"))
        return False


def _show(expression: str) -> str:
    try:
        return values.summary(rust.evaluate(expression))
    except gdb.error as error:
        return f"<{error}>"


def _create(item: Json, place: Json) -> gdb.Breakpoint:
    message, condition = item.get("logMessage"), item.get("condition")
    first_hit = int(item.get("hitCondition", 1))
    if message is not None:
        log_point = _LogPoint(**place)
        log_point.configure(message, condition, first_hit)
        return log_point
    point = gdb.Breakpoint(**place)
    try:
        point.condition = condition
    except gdb.error as error:
        point.delete()
        raise gdb.error(f"Bad condition: {error}") from None
    point.ignore_count = first_hit - 1
    return point


def _replace(group: str, items: list[Json], create: Callable[[Json], gdb.Breakpoint]) -> Json:
    old, new = _groups.get(group, {}), {}
    answers: list[object] = []
    keys = [json.dumps(item, sort_keys=True) for item in items]
    with suppress_new_breakpoint_event():
        # First, since there are only a few hardware watchpoints.
        for key, point in old.items():
            if key not in keys and point.is_valid():
                point.delete()
        for key, item in zip(keys, items):
            try:
                new[key] = old.get(key) or create(item)
                if not new[key].is_valid():
                    raise gdb.error("Its variable has gone out of scope.")
                answers.append(dap_breakpoint._breakpoint_descriptor(new[key]))
            except (gdb.error, RuntimeError) as error:
                answers.append({"verified": False, "message": str(error)})
    _groups[group] = new
    return {"breakpoints": answers}


@request("setBreakpoints", expect_stopped=False)
def _set_lines(*, source: Json, breakpoints: list[Json], **_: object) -> Json:
    def create(item: Json) -> gdb.Breakpoint:
        return _create(item, {"source": source["path"], "line": item["line"]})

    return _replace(source["path"], breakpoints, create)


@request("setFunctionBreakpoints", expect_stopped=False)
def _set_functions(*, breakpoints: list[Json], **_: object) -> Json:
    def create(item: Json) -> gdb.Breakpoint:
        return _create(item, {"function": rust.qualified(item["name"])})

    return _replace("functions", breakpoints, create)


@request("dataBreakpointInfo", expect_stopped=False)
def _name_data(*, name: str, frameId: int | None = None, **_: object) -> Json:
    data_id = str(len(_watchable))
    frame = None if frameId is None else frames.frame_for_id(frameId).inferior_frame()
    _watchable[data_id] = name, frame
    return {"dataId": data_id, "description": name}


@request("setDataBreakpoints", expect_stopped=False)
def _set_watches(*, breakpoints: list[Json], **_: object) -> Json:
    return _replace("watches", breakpoints, _watch)


def _watch(item: Json) -> gdb.Breakpoint:
    expression, frame = _watchable[item["dataId"]]
    if frame is not None:
        frame.select()
    # gdb misses a write to a local that is the last instruction before a return, as it often is
    # in Rust. It misses none to an address.
    address = rust.evaluate(expression).address if frame and rust.is_current() else None
    if address is not None:
        gdb.set_convenience_variable(f"watched{item['dataId']}", address)
        expression = f"*$watched{item['dataId']}"
    point = _create(item, {"spec": expression, "type": gdb.BP_WATCHPOINT, "wp_class": gdb.WP_WRITE})
    if frame is not None and address is not None and _holds(frame, int(address)):
        _homes[point.number] = frame
    return point


def _holds(frame: gdb.Frame, address: int) -> bool:
    caller = frame.older()
    end = int(caller.read_register("sp")) if caller else address + 1
    return int(frame.read_register("sp")) - _RED_ZONE_BYTES <= address < end


def drop_if_homeless(point: gdb.Breakpoint) -> bool:
    """Ends a watch on the address of a local whose frame has gone."""
    home = _homes.get(point.number)
    if home is None or home.is_valid():
        return False
    gdb.post_event(point.delete)
    return True


@contextlib.contextmanager
def disabled() -> Iterator[None]:
    """So that an evaluated call runs to its end."""
    points = [point for group in _groups.values() for point in group.values() if point.is_valid()]
    with suppress_new_breakpoint_event():
        for point in points:
            point.enabled = False
    try:
        yield
    finally:
        with suppress_new_breakpoint_event():
            for point in filter(gdb.Breakpoint.is_valid, points):
                point.enabled = True
