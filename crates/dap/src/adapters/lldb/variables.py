"""Frames, locals and evaluation. Left alone, lldb shows garbage for locals not yet declared."""

from __future__ import annotations

import collections
import itertools
from collections.abc import Callable, Iterator

import idegate_native as native

from . import expressions, values
from .hooks import Frame, Json, Refusal, Value, handles, lldb, send_event, session

_EVALUATED_STRING_CHARS = 65536
_FRAMES_A_THREAD = 1 << 24

# By reference, less one: what lists the members from a given one on.
_listings: list[Callable[[int], Iterator[Json]]] = []
_known_modules: set[str] = set()
# By thread: what the function that was just stepped out of returned.
_returned: dict[int, Value] = {}


def note_stop() -> None:
    _listings.clear()
    _returned.clear()
    for thread in session.target.GetProcess():
        if (value := thread.GetStopReturnValue()).IsValid():
            _returned[thread.GetThreadID()] = value


def frame_for(frame_id: int) -> Frame:
    thread, depth = divmod(frame_id, _FRAMES_A_THREAD)
    return session.target.GetProcess().GetThreadByIndexID(thread).GetFrameAtIndex(depth)


@handles("stackTrace")
def _stack(*, threadId: int, startFrame: int, levels: int, **_: object) -> Json:
    thread = session.target.GetProcess().GetThreadByID(threadId)
    if not thread.IsValid():
        raise Refusal(f"There is no thread {threadId}.")
    frames = map(thread.GetFrameAtIndex, range(startFrame, startFrame + levels))
    return {"stackFrames": [_describe(frame) for frame in itertools.takewhile(bool, frames)]}


def _describe(frame: Frame) -> Json:
    module, place = frame.GetModule().GetFileSpec().fullpath, frame.GetLineEntry()
    if module and module not in _known_modules:
        _known_modules.add(module)
        send_event("module", {"module": {"id": module, "path": module}})
    name = frame.GetFunctionName() or ""
    name = "" if name.startswith("___lldb_unnamed_symbol") else name
    described = {
        "id": frame.GetThread().GetIndexID() * _FRAMES_A_THREAD + frame.GetFrameID(),
        "name": native.plain_rust_name(name) if session.is_rust else _bare_name(name),
        "moduleId": module,
    }
    if place.IsValid():
        described.update(source={"path": place.GetFileSpec().fullpath}, line=place.GetLine())
    returned = frame.GetFunction().GetType().GetFunctionReturnType()
    if returned.IsValid() and not frame.IsInlined() and not session.is_rust:
        described["returnType"] = returned.GetDisplayTypeName()
    return described


def _bare_name(name: str) -> str:
    """Without the parameter list, as the other debuggers give it."""
    depth = 0
    end = name.rfind(")")
    if end < 0 or name[end + 1 :].strip(" &") not in ("", "const"):
        return name
    for index in range(end, 0, -1):
        depth += (name[index] == ")") - (name[index] == "(")
        if depth == 0:
            return name if name[:index].endswith("operator") else name[:index]
    return name


def _reference(listing: Callable[[int], Iterator[Json]]) -> int:
    _listings.append(listing)
    return len(_listings)


def _variable(name: str, value: Value, string_chars: int = values.STRING_CHARS) -> Json:
    def members(start: int) -> Iterator[Json]:
        return itertools.starmap(_variable, values.children(value, start))

    return {
        "name": name,
        "type": values.type_name(value),
        "value": values.summary(value, string_chars),
        "variablesReference": _reference(members) if values.has_children(value) else 0,
    }


@handles("scopes")
def _scopes(*, frameId: int, **_: object) -> Json:
    reference = _reference(lambda start: itertools.islice(_locals(frame_for(frameId)), start, None))
    return {"scopes": [{"name": "Locals", "variablesReference": reference}]}


@handles("variables")
def _page(*, variablesReference: int, start: int, count: int, **_: object) -> Json:
    page: list[Json] = []
    try:
        page.extend(itertools.islice(_listings[variablesReference - 1](start), count))
    except Refusal as refusal:
        page.append({"name": "<unreadable>", "value": str(refusal)})
    return {"variables": page}


def _locals(frame: Frame) -> Iterator[Json]:
    declared = [
        local
        for local in frame.GetVariables(True, True, False, True)
        if local.GetName()
        and not local.GetName().startswith(native.COMPILERS_OWN)
        and (_lines_to_declaration(local, frame) or 0) <= 0
    ]
    # The outer come first, and the innermost keeps its name.
    hiding = collections.Counter(local.GetName() for local in declared)
    for local in declared:
        name = local.GetName()
        shown = name if hiding[name] == 1 else f"{name} #{hiding[name]}"
        hiding[name] -= 1
        doubt = _doubt(frame) if _lines_to_declaration(local, frame) == 0 else None
        if doubt == native.UNSET:
            yield {"name": shown, "type": values.type_name(local), "value": doubt}
            continue
        variable = _variable(shown, local)
        yield {**variable, "value": f"{doubt} {variable['value']}"} if doubt else variable
    returned = _returned.get(frame.GetThread().GetThreadID())
    if returned is not None and frame.GetFrameID() == 0:
        # lldb looks for it where C would have put it.
        is_number = returned.GetType().GetTypeFlags() & lldb.eTypeIsScalar
        if is_number or not session.is_rust:
            yield _variable("(return)", returned)


def _lines_to_declaration(local: Value, frame: Frame) -> int | None:
    """How far below the current line it is declared. Rust's scopes begin after the declaration."""
    declaration, place = local.GetDeclaration(), frame.GetLineEntry()
    if session.is_rust or local.GetValueType() != lldb.eValueTypeVariableLocal:
        return None
    if not place.IsValid() or declaration.GetFileSpec() != place.GetFileSpec():
        return None
    return int(declaration.GetLine() - place.GetLine())


def _doubt(frame: Frame) -> str | None:
    """About a local of the current line. A `for` comes back to a later part of its line."""
    target, line = session.target, frame.GetLineEntry().GetLine()
    address, first = frame.GetFunction().GetStartAddress().GetLoadAddress(target), None
    while address <= frame.GetPC():
        entry = target.ResolveLoadAddress(address).GetLineEntry()
        if not entry.IsValid():
            break
        if entry.GetLine() == line:
            first = first or address
        elif first and address < frame.GetPC() + (frame.GetFrameID() == 0):
            return None
        address = max(address + 1, entry.GetEndAddress().GetLoadAddress(target))
    return native.UNSET if first == frame.GetPC() else native.MAYBE_UNSET


@handles("evaluate")
def _evaluate(*, expression: str, frameId: int, **_: object) -> Json:
    value = expressions.evaluate(frame_for(frameId), expression)
    if expressions.is_void(value):
        return {"value": "void", "type": "void"}
    if value.GetError().Fail():
        raise Refusal(value.GetError().GetCString())
    return _variable(expression, value, _EVALUATED_STRING_CHARS)
