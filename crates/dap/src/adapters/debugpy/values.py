"""How values read, what their members are, and evaluation."""

from __future__ import annotations

import ast
import collections
import contextlib
import ctypes
import itertools
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any

Members = Iterator[tuple[str, object]]

BRACKETS = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", collections.deque: "[]"}
SEQUENCES = tuple(BRACKETS)
MAPPINGS = (dict, types.MappingProxyType)
DEFINITIONS = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType)
MOST_DEPTH = 3


def reason_of(error: BaseException) -> str:
    try:
        message = error.msg if isinstance(error, SyntaxError) else str(error)
    except Exception:
        message = ""
    name = type(error).__name__
    return f"{name}: {' '.join(message.split())}" if message else name


def preview(value: object, room: int) -> str:
    """One line of about `room` characters at most, whose cost doesn't grow with a container."""
    text = _preview(value, room, 0)
    is_cut = issubclass(type(value), SEQUENCES + MAPPINGS) and "…" in text
    return f"size={len(value)} {text}" if is_cut else text  # type: ignore[arg-type]


def _preview(value: Any, room: int, depth: int) -> str:  # noqa: ANN401
    def inner(member: object) -> str:
        return _preview(member, room // 2, depth + 1)

    def joined(parts: Iterable[str]) -> str:
        text = ""
        for part in parts if depth < MOST_DEPTH else ["…"]:
            if text and len(text) + len(part) > room:
                return f"{text}, …"
            text = f"{text}, {part}" if text else part
        return text

    kind: Any = type(value)
    try:
        if issubclass(kind, MAPPINGS) and value:
            return "{" + joined(f"{inner(key)}: {inner(own)}" for key, own in value.items()) + "}"
        if issubclass(kind, SEQUENCES) and value and not hasattr(kind, "_fields"):
            ends = next(BRACKETS[own] for own in BRACKETS if issubclass(kind, own))
            comma = "," if kind is tuple and len(value) == 1 else ""
            return ends[0] + joined(map(inner, value)) + comma + ends[1]
        if kind in (str, bytes, bytearray) and len(value) > room:
            return f"{value[:room]!r}… (size={len(value)})"
        if kind.__repr__ is object.__repr__:
            fields = (f"{name}={inner(own)}" for name, own in _attributes(value))
            return f"{kind.__name__}({joined(fields)})"
        text = repr(value)
        text = " ".join(text.split()) if "\n" in text else text
    except Exception as error:
        return f"<can't be shown: {reason_of(error)}>"
    return text if len(text) <= 2 * room else f"{text[:room]}…"


def members(value: Any) -> Members:  # noqa: ANN401
    """What it holds. Properties are left out, since reading one runs the program's code."""
    kind = type(value)
    if issubclass(kind, MAPPINGS):
        yield from ((f"[{preview(key, 60)}]", own) for key, own in value.items())
    elif issubclass(kind, SEQUENCES):
        names = getattr(kind, "_fields", None) or map("[{}]".format, itertools.count())
        yield from zip(names, value)
    if not issubclass(kind, DEFINITIONS):
        yield from _attributes(value)


def has_members(value: object) -> bool:
    try:
        return next(members(value), None) is not None
    except Exception:
        return False


def _attributes(value: object) -> Members:
    with contextlib.suppress(AttributeError):
        own = object.__getattribute__(value, "__dict__")
        yield from ((str(name), own[name]) for name in list(own) if not _is_special(str(name)))
    for kind in type(value).__mro__:
        for name, slot in vars(kind).items() if "__slots__" in vars(kind) else ():
            if isinstance(slot, types.MemberDescriptorType):
                with contextlib.suppress(AttributeError):
                    yield name, slot.__get__(value)


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def locals_of(frame: types.FrameType) -> Members:
    """Of a module, only its data. Never the compiler's or pytest's own, such as `.0`."""
    variables = frame.f_locals
    is_module = variables is frame.f_globals
    for name, value in list(variables.items()):
        is_noise = is_module and (issubclass(type(value), DEFINITIONS) or _is_typing(value))
        if str(name).isidentifier() and not _is_special(name) and not is_noise:
            yield name, value


def _is_typing(value: object) -> bool:
    return type(value).__module__ in ("typing", "__future__")


def namespace(frame: types.FrameType) -> dict[str, Any]:
    """One dictionary, since a comprehension or lambda in an expression sees only globals."""
    variables = frame.f_locals
    return frame.f_globals if variables is frame.f_globals else {**frame.f_globals, **variables}


def evaluate(text: str, frame: types.FrameType) -> object:
    """Runs an expression or statements. An assignment gives what was assigned."""
    body = ast.parse(text.strip()).body
    last = body[-1] if body else None
    result = None
    if isinstance(last, ast.Expr):
        result = ast.unparse(body.pop())
    elif isinstance(last, (ast.Assign, ast.AugAssign)):
        target = last.targets[0] if isinstance(last, ast.Assign) else last.target
        if not any(isinstance(node, ast.Call) for node in ast.walk(target)):
            result = ast.unparse(target)
    names = namespace(frame)
    before = dict(names)
    try:
        exec(compile(ast.Module(body, []), "<expression>", "exec", dont_inherit=True), names)
        return eval(compile(result or "None", "<expression>", "eval", dont_inherit=True), names)
    finally:
        if names is not frame.f_globals:
            # Renews the copy that the tracer will write back, in case a closure changed a local.
            _ = frame.f_locals
            missing = object()
            for name, value in names.items():
                if before.get(name, missing) is not value:
                    _assign(frame, name, value)


def _assign(frame: types.FrameType, name: str, value: object) -> None:
    code, variables = frame.f_code, frame.f_locals
    is_local = name in variables or name in code.co_varnames + code.co_cellvars + code.co_freevars
    if name in frame.f_globals and not is_local:
        frame.f_globals[name] = value
        return
    variables[name] = value
    # Before Python 3.13, `f_locals` is only a copy.
    if sys.version_info < (3, 13):
        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))
