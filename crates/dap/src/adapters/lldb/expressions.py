"""Evaluation. lldb compiles C++, and can't call the members of a template that were never used."""

from __future__ import annotations

import itertools
import re

import idegate_native as native

from . import values
from .containers import class_name
from .hooks import Frame, Refusal, Value, lldb, session

# A call that never returns is unwound, since lldb-dap answers nothing meanwhile.
_CALL_SECONDS = 10
_SMART_POINTER = re.compile(r"std::(unique|shared)_ptr<")
# What a `void` expression "fails" with.
_NO_RESULT = 0x1001


def evaluate(frame: Frame, expression: str) -> Value:
    expression = expression.strip()
    # The compiler would fold it into an arbitrary number.
    if re.search(r"[/%]\s*0(?![\w.])", re.sub(native.STRING, "", expression)):
        raise Refusal("Division by zero.")
    if re.fullmatch(native.PATH, expression) and (found := _follow(frame, expression)) is not None:
        return found
    expression = native.SIZE_CALL.sub(lambda call: _size_call(frame, call), expression)
    paths = f"{native.STRING}|{native.PATH}"
    expression = re.sub(paths, lambda path: _element(frame, path[0]), expression)
    options = lldb.SBExpressionOptions()
    options.SetIgnoreBreakpoints(True)
    options.SetUnwindOnError(True)
    options.SetAutoApplyFixIts(False)
    options.SetTimeoutInMicroSeconds(_CALL_SECONDS * 1_000_000)
    options.SetSuppressPersistentResult(True)
    value = frame.EvaluateExpression(expression, options)
    error = value.GetError()
    if error.Fail() and error.GetError() != _NO_RESULT:
        raise Refusal(_reason(error.GetCString() or "It has no value."))
    return value


def is_void(value: Value) -> bool:
    return bool(value.GetError().GetError() == _NO_RESULT)


def holds(frame: Frame, condition: str) -> bool:
    value, error = values.referent(evaluate(frame, condition)), lldb.SBError()
    number = value.GetNonSyntheticValue().GetValueAsSigned(error)
    if error.Fail():
        raise Refusal("It is neither true nor false.")
    return bool(number)


def _follow(frame: Frame, path: str) -> Value | None:
    """A variable's member as it is shown, which needs no compiler and no `operator[]`."""
    name = re.split(r"\W", path, maxsplit=1)[0]
    value = frame.FindVariable(name)
    if not value.IsValid():
        return None
    for field, index in native.STEP.findall(path[len(name) :]):
        value = values.referent(value)
        if index and value.GetType().IsPointerType() and not session.is_rust:
            return None
        if not index and _SMART_POINTER.match(class_name(value)):
            value = value.GetChildMemberWithName("pointer")
        is_map = "map<" in class_name(value).split("<")[0].lower() + "<"
        start = 0 if is_map else int(index or 0)
        wanted = (f"[{index}]",) if index else (field, f"__{field}")
        members = itertools.islice(
            values.children(value, start), 1 if index and not is_map else 200
        )
        found = next((member for own, member in members if own in wanted), None)
        if found is None:
            count = values.size(value) if index else None
            if count is not None and start >= count and not is_map:
                raise Refusal(f"Index {index} is past the end: the size is {count}.")
            return None
        value = found
    return value


def _size_call(frame: Frame, call: re.Match[str]) -> str:
    owner = _follow(frame, call[1]) if call[1] else None
    count = None if owner is None else values.size(owner)
    if count is None:
        return call[0]
    return str(count == 0).lower() if "empty" in call[2] else f"{count}UL"


def _element(frame: Frame, path: str) -> str:
    """An element that is a number is put in by its address, which takes no `operator[]`."""
    element = _follow(frame, path) if path.endswith("]") else None
    if element is None or element.GetLoadAddress() == lldb.LLDB_INVALID_ADDRESS:
        return path
    kind = element.GetType().GetCanonicalType()
    is_plain = kind.GetTypeClass() == lldb.eTypeClassBuiltin
    return f"(*({kind.GetName()}*){element.GetLoadAddress():#x})" if is_plain else path


def _reason(diagnostics: str) -> str:
    lines = [line.strip() for line in diagnostics.splitlines() if line.strip()]
    first = next((line for line in lines if "error: " in line), lines[0])
    reason = re.sub(r"^(error: |<user expression \d+>:\d+:\d+: )+", "", first)
    if "Couldn't look up symbols" in reason:
        return "It needs a function that the compiler never emitted, as with unused templates."
    if "couldn't read its memory" in reason:
        return "There is no memory at that address."
    return reason + (" (lldb reads Rust expressions as C++.)" if session.is_rust else "")
