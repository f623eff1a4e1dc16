"""Rust: the toolchain's printers, a stop at each panic, and collections in expressions."""

from __future__ import annotations

import contextlib
import importlib
import re
import sys

import idegate_native as native

import gdb

from . import values
from .hooks import warn

_LIBRARIES = "core|alloc|hashbrown"

panic_breakpoints: list[gdb.Breakpoint] = []


def prepare() -> None:
    """Does nothing unless the program that is loaded has Rust in it."""
    if values.has_rust or not _has_symbol("rust_eh_personality"):
        return
    values.has_rust = True
    gdb.execute(f"skip -rfunction ^({_LIBRARIES})::", to_string=True)
    for name in filter(_has_symbol, native.PANIC_FUNCTIONS):
        # At its first instruction, where the arguments are still in their registers.
        with gdb.with_parameter("language", "c++"):
            panic_breakpoints.append(gdb.Breakpoint(f"*'{name}'", internal=True))
        break
    space = gdb.selected_inferior().progspace
    scripts = native.rust_scripts(space.filename or "")
    if scripts is None:
        warn(native.NO_RUST_PRINTERS)
        return
    sys.path.append(scripts)
    sys.dont_write_bytecode = True
    importlib.import_module("gdb_lookup").register_printers(space)


def _has_symbol(name: str) -> bool:
    try:
        with gdb.with_parameter("language", "c++"):
            gdb.parse_and_eval(f"&'{name}'")
    except gdb.error:
        return False
    return True


def describe_panic() -> str:
    def read(address: int, count: int) -> bytes:
        return bytes(gdb.selected_inferior().read_memory(address, count))

    for names in native.ARGUMENT_REGISTERS:
        with contextlib.suppress(gdb.error, ValueError):
            payload, vtable = (int(gdb.newest_frame().read_register(name)) for name in names)
            return native.describe_panic(payload, vtable, read, _symbol_at)
    return "Rust panic"


def _symbol_at(address: int) -> str:
    return gdb.execute(f"info symbol {address:#x}", to_string=True)


def function_name(frame: gdb.Frame, name: str) -> str:
    """The debug information has `{impl#3}` where the symbol names the type and trait."""
    if "{impl#" in name and frame.type() == gdb.NORMAL_FRAME:
        symbol = re.match(r"(.+?)( \+ \d+)? in section ", _symbol_at(frame.pc() - 1))
        name = symbol[1] if symbol and "::" in symbol[1] else name
    return native.plain_rust_name(name)


def is_current() -> bool:
    """Whether expressions are read as Rust."""
    return values.has_rust and "rust" in gdb.execute("show language", to_string=True).split("\n")[0]


def qualified(function: str) -> str:
    """gdb finds a Rust function only by its whole path, from the crate on."""
    if not values.has_rust:
        return function
    pattern = re.sub(r"[^\w:]", ".", function.rsplit("::", 1)[-1])
    listing = gdb.execute(f"info functions -q -n ::{pattern}\\(<.*\\)\\?$", to_string=True)
    names = set(re.findall(r"^\d+:\s+(?:static )?fn ([\w:{}#]+)", listing, re.MULTILINE))
    fitting = sorted(name for name in names if f"::{name}".endswith(f"::{function}"))
    own = [name for name in fitting if not re.match(f"(std|{_LIBRARIES})::", name)] or fitting
    if len(own) > 1 and function not in own:
        raise gdb.error(f"Several functions have that name. Say which: {', '.join(own[:8])}")
    return own[0] if len(own) == 1 else function


def evaluate(expression: str) -> gdb.Value:
    """gdb's Rust knows no traits, and so neither `list[1]` nor a `len()` that was inlined."""
    if not is_current():
        return gdb.parse_and_eval(expression)
    expression = native.SIZE_CALL.sub(_size_call, expression)
    return gdb.parse_and_eval(re.sub(f"{native.STRING}|{native.PATH}", _element, expression))


def _size_call(call: re.Match[str]) -> str:
    if not call[1] or call[2] not in ("len", "is_empty"):
        return call[0]
    owner = _pointee(evaluate(call[1]))
    printer = gdb.default_visualizer(owner)
    printed = printer.to_string() if printer is not None else None
    counted = re.search(r"\(size=(\d+)\)$", printed) if isinstance(printed, str) else None
    count = int(counted[1]) if counted else getattr(printed, "length", None)
    if count is None:
        return call[0]
    return f"{count}usize" if call[2] == "len" else str(count == 0).lower()


def _pointee(value: gdb.Value) -> gdb.Value:
    while value.type.strip_typedefs().code == gdb.TYPE_CODE_PTR:
        value = value.dereference()
    return value


def _element(path: re.Match[str]) -> str:
    """Puts a convenience variable in the place of each element that only a printer can find."""
    text = path[0]
    if text.startswith('"'):
        return text
    for step in reversed(list(native.STEP.finditer(text))):
        if not step[2]:
            continue
        owner = _pointee(evaluate(text[: step.start()]))
        if gdb.default_visualizer(owner) is None:
            continue
        is_map = "Map<" in str(owner.type).split("<")[0] + "<"
        members = values.children(owner, 0 if is_map else int(step[2]))
        element = next((own for name, own in members if name == step[0]), None)
        if not isinstance(element, gdb.Value) or element.address is None:
            raise gdb.error(f"{text[: step.start()]} has no element {step[2]}.")
        name = f"element{path.start()}"
        gdb.set_convenience_variable(name, element.address)
        return f"(*${name}){text[step.end() :]}"
    return text
