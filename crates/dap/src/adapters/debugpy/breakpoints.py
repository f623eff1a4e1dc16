"""Where breakpoints lie, and what each does when a thread comes to it.

The tracer is told only the places. Its own rules would move a breakpoint upwards, join a condition
and a hit count with `or`, and print log points apart from the program's output.
"""

from __future__ import annotations

import contextlib
import dis
import itertools
import os
import re
import sys
from collections.abc import Iterator
from types import CodeType, FrameType

from _pydevd_bundle.pydevd_api import PyDevdAPI
from _pydevd_bundle.pydevd_breakpoints import FunctionBreakpoint

from .values import namespace, reason_of
from .wire import Message, Wire

FUNCTIONS = "functions"
_ids = itertools.count(1)


class Hit:
    def __init__(self, ids: list[int], fault: str | None, is_at_entry: bool) -> None:
        self.ids, self.fault, self.is_at_entry = ids, fault, is_at_entry

    def after(self, earlier: Hit | None) -> Hit:
        """A function's breakpoint and one on its first line make one stop."""
        if earlier is None:
            return self
        return Hit(earlier.ids + self.ids, earlier.fault or self.fault, is_at_entry=False)


class Point:
    def __init__(self, spec: Message) -> None:
        self.spec, self.id, self.hits = spec, next(_ids), 0
        self.is_verified = "line" in spec
        self.condition: CodeType | None = None
        self.problem: str | None = None
        try:
            if "condition" in spec:
                self.condition = compile(spec["condition"].strip(), "<condition>", "eval")
        except (SyntaxError, ValueError) as error:
            self.problem = f"The condition is not a Python expression: {reason_of(error)}"

    def is_for(self, frame: FrameType) -> bool:
        if "name" not in self.spec:
            return True
        # A generator is entered anew each time that it goes on.
        code = frame.f_code
        if frame.f_lineno != code.co_firstlineno:
            return False
        module = os.path.splitext(os.path.basename(code.co_filename))[0]
        modules = [module, frame.f_globals.get("__name__")]
        full = [f".{own}.{name}" for own in modules for name in _qualified_names(frame)]
        return any(name.endswith(f".{self.spec['name']}") for name in full)


class Breakpoints:
    def __init__(self, tracer: object, wire: Wire) -> None:
        self._tracer, self._wire = tracer, wire
        self._groups: dict[str, list[Point]] = {}
        # By the text that the tracer holds as the place's condition.
        self._places: dict[str, list[Point]] = {}
        # The program may redirect its own.
        self._terminal = os.dup(1)

    def set_lines(self, file: str, specs: list[Message]) -> list[Message]:
        try:
            lines = {line for code in _codes(file) for _, line in dis.findlinestarts(code) if line}
            problem = "There is no code at or below that line."
        except (OSError, SyntaxError, ValueError) as error:
            lines, problem = set(), f"The file can't be read as Python: {reason_of(error)}"
        places: dict[int, list[Point]] = {}
        answers: list[Message] = []
        for point in self._renew(file, specs):
            line = min((line for line in lines if line >= point.spec["line"]), default=None)
            if line is None or point.problem:
                answers.append({"verified": False, "message": point.problem or problem})
                continue
            places.setdefault(line, []).append(point)
            answers.append({"id": point.id, "verified": True, "line": line})
        prefix = f"{os.path.realpath(file)}:"
        self._places = {key: own for key, own in self._places.items() if not key.startswith(prefix)}
        api = PyDevdAPI()
        api.remove_all_breakpoints(self._tracer, file)
        for line, points in places.items():
            key = f"{prefix}{line}"
            self._places[key] = points
            options = {"func_name": "None", "suspend_policy": "NONE", "is_logpoint": False}
            unused = {"expression": None, "hit_condition": None}
            api.add_breakpoint(
                self._tracer, file, "python-line", points[0].id, line, key, **options, **unused
            )
        return answers

    def set_functions(self, specs: list[Message], script: str | None) -> list[Message]:
        try:
            defined = {code.co_name for code in _codes(script)} if script else set()
        except (OSError, SyntaxError, ValueError):
            defined = set()
        places: dict[str, list[Point]] = {}
        answers: list[Message] = []
        for point in self._renew(FUNCTIONS, specs):
            *owners, name = point.spec["name"].split(".")
            if not point.problem:
                places.setdefault(name, []).append(point)
            point.is_verified |= defined.issuperset([*owners, name])
            problem = "It is not in the script itself, and is bound when it is first called."
            is_verified = point.is_verified and not point.problem
            answers.append(
                {"id": point.id, "verified": is_verified, "message": point.problem or problem}
            )
        self._places.update(places)
        traps = [FunctionBreakpoint(0, name, name, None) for name in places]
        PyDevdAPI().set_function_breakpoints(self._tracer, traps)
        return answers

    def judge_line(self, frame: FrameType) -> Hit | None:
        return self.judge(f"{os.path.realpath(frame.f_code.co_filename)}:{frame.f_lineno}", frame)

    def judge(self, place: str, frame: FrameType) -> Hit | None:
        """Counts and logs, and says whether to stop."""
        ids, fault, is_at_entry = [], None, False
        for point in self._places.get(place, []):
            if not point.is_for(frame):
                continue
            if not point.is_verified:
                point.is_verified = True
                self._wire.event(
                    "breakpoint", reason="changed", breakpoint={"id": point.id, "verified": True}
                )
            try:
                if point.condition and not eval(point.condition, namespace(frame)):
                    continue
            except Exception as error:
                fault = f"The condition failed: {reason_of(error)}"
            else:
                point.hits += 1
                if point.hits < int(point.spec.get("hitCondition", 0)):
                    continue
                if "logMessage" in point.spec:
                    self._log(point.spec["logMessage"], frame)
                    continue
            ids.append(point.id)
            is_at_entry = "name" in point.spec
        return Hit(ids, fault, is_at_entry) if ids else None

    def _renew(self, group: str, specs: list[Message]) -> list[Point]:
        """A breakpoint that stays keeps its count."""
        old = self._groups.get(group, [])
        points = [next((own for own in old if own.spec == s), None) or Point(s) for s in specs]
        self._groups[group] = points
        return points

    def _log(self, message: str, frame: FrameType) -> None:
        def fill(found: re.Match[str]) -> str:
            try:
                return str(eval(found[1].strip(), namespace(frame)))
            except Exception as error:
                return f"<{reason_of(error)}>"

        text = re.sub(r"\{([^{}]+)\}", fill, message) + "\n"
        flush_output()
        os.write(self._terminal, text.encode(errors="replace"))


def flush_output() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(OSError, RuntimeError, ValueError):
            if stream:
                stream.flush()


def _qualified_names(frame: FrameType) -> list[str]:
    code = frame.f_code
    if hasattr(code, "co_qualname"):
        return [code.co_qualname.replace(".<locals>", "")]
    # Before Python 3.11, only a method's first argument tells its class.
    first = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
    classes = (first if isinstance(first, type) else type(first)).__mro__
    owners = [own.__qualname__ for own in classes if code.co_name in vars(own)]
    return [code.co_name, *(f"{owner}.{code.co_name}" for owner in owners)]


def _codes(file: str) -> Iterator[CodeType]:
    with open(file, "rb") as source:
        codes = [compile(source.read(), file, "exec", dont_inherit=True)]
    while codes:
        code = codes.pop()
        yield code
        codes.extend(inner for inner in code.co_consts if isinstance(inner, CodeType))
