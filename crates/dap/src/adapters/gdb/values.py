"""Values as one line and as children, at a cost that doesn't grow with their size.

A container may hold millions of elements, or garbage that only looks like that.
"""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Union

import gdb

# A pretty-printer's children may be Python's own values.
Printable = Union[gdb.Value, bool, int, float, str]
_Member = tuple[str, Printable]

_SUMMARY_CHARS = 120
_SUMMARY_DEPTH = 3
STRING_CHARS = 200
# Whether the program has Rust in it.
has_rust = False
_REFERENCES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
_RECORDS = (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION)
# How libstdc++'s printers head a container.
_HEADING = re.compile(r"std::\S+ (?:of length|with) (-?\d+)(?: elements?|, capacity -?\d+)?")
_RUST_HEADING = re.compile(r".*\(size=(\d+)\)")


def summary(
    value: Printable, string_chars: int = STRING_CHARS, room: int = _SUMMARY_CHARS, depth: int = 0
) -> str:
    try:
        return _summary(_referent(value), string_chars, room, depth)
    except Exception as error:  # A pretty-printer can raise anything.
        return f"<unreadable: {error}>"


def has_children(value: gdb.Value) -> bool:
    try:
        return next(children(value), None) is not None
    except Exception:
        return False


def children(value: gdb.Value, start: int = 0) -> Iterator[_Member]:
    """Yields names and values. A map's keys are names, and a pointer has its target's members."""
    value = _referent(value)
    kind = value.type.strip_typedefs()
    printer = gdb.default_visualizer(value)
    if printer is None and kind.code == gdb.TYPE_CODE_ARRAY:
        low, high = kind.range()
        return ((f"[{index}]", value[index]) for index in range(low + start, high + 1))
    members: Iterable[_Member]
    if printer is not None:
        members = _printed_children(printer)
    elif kind.code in _RECORDS:
        variant = _variant(value)
        members = _fields(value if variant is None else variant[1])
    elif _is_followable(value):
        target = _target(value)
        if target.type.strip_typedefs().code in _RECORDS and has_children(target):
            return children(target, start)
        members = [("*", target)]
    else:
        members = ()
    return itertools.islice(members, start, None)


def _referent(value: Printable) -> gdb.Value:
    value = value if isinstance(value, gdb.Value) else gdb.Value(value)
    is_reference = value.type.strip_typedefs().code in _REFERENCES
    return _target(value) if is_reference and not value.is_optimized_out else value


def _target(value: gdb.Value) -> gdb.Value:
    """What a pointer or reference leads to, as the class that it really is."""
    target = value.referenced_value()
    if target.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT:
        with contextlib.suppress(gdb.error):
            if target.address is not None and target.dynamic_type != target.type:
                return target.address.dynamic_cast(target.dynamic_type.pointer()).dereference()
    return target


def _is_followable(value: gdb.Value) -> bool:
    kind = value.type.strip_typedefs()
    return (
        kind.code == gdb.TYPE_CODE_PTR
        and not kind.is_string_like
        and kind.target().strip_typedefs().code not in (gdb.TYPE_CODE_VOID, gdb.TYPE_CODE_FUNC)
        and not value.is_optimized_out
        and int(value) != 0
    )


def _fields(value: gdb.Value) -> Iterator[_Member]:
    for field in value.type.strip_typedefs().fields():
        # Static members have no position, and the vtable pointer is artificial.
        if not hasattr(field, "bitpos") or field.artificial or field.type is None:
            continue
        if field.is_base_class:
            base = value.cast(field.type)
            if has_children(base):
                yield f"<{field.name}>", base
        elif field.name:
            yield field.name, value[field]
        elif field.type.strip_typedefs().code in _RECORDS:
            yield from _fields(value[field])


def _variant(value: gdb.Value) -> tuple[str, gdb.Value] | None:
    """Of a Rust enum, whose type gdb has narrowed to the one variant that the value is."""
    kind = value.type.strip_typedefs()
    fields = [field for field in kind.fields() if not field.artificial]
    if len(fields) != 1 or fields[0].type is None or not fields[0].name:
        return None
    is_variant = fields[0].type.name == f"{kind.name}::{fields[0].name}"
    return (fields[0].name, value[fields[0]]) if is_variant and has_rust else None


def _hint(printer: object) -> str | None:
    return printer.display_hint() if hasattr(printer, "display_hint") else None


def _printed_children(printer: object) -> Iterator[_Member]:
    members = iter(printer.children() if hasattr(printer, "children") else ())
    if _hint(printer) != "map":
        return members
    return ((f"[{summary(key, depth=1)}]", value) for (_, key), (_, value) in zip(members, members))


def _summary(value: gdb.Value, string_chars: int, room: int, depth: int) -> str:
    if value.is_optimized_out and value.type.strip_typedefs().code not in _RECORDS:
        return "<optimized out>"
    kind = value.type.strip_typedefs()
    printer = gdb.default_visualizer(value)
    if printer is not None and hasattr(printer, "children"):
        printed = printer.to_string() if hasattr(printer, "to_string") else None
        heading = "" if printed is None else str(printed)
        size = _HEADING.fullmatch(heading) or _RUST_HEADING.fullmatch(heading)
        members = _members(value, room, depth)
        if size:
            return f"size={size[1]} {members}"
        # The type is given apart from the value.
        if heading.startswith("std::"):
            heading = re.sub(r"<.*>|__cxx11::", "", heading)
        return heading if heading and members == "{}" else f"{heading} {members}".lstrip()
    is_aggregate = kind.code in _RECORDS or kind.code == gdb.TYPE_CODE_ARRAY
    if printer is None and kind.code in _RECORDS and (variant := _variant(value)):
        members = _members(value, room, depth)
        if members == "{}":
            return variant[0]
        return variant[0] + (members if members.startswith("(") else f" {members}")
    if printer is None and is_aggregate and not kind.is_string_like:
        return _members(value, room, depth)
    text = value.format_string(max_characters=string_chars, max_elements=string_chars)
    if printer is None and depth <= 1 and _is_followable(value):
        return f"{text} → {summary(_target(value), room=room - len(text), depth=depth + 1)}"
    return text


def _members(value: gdb.Value, room: int, depth: int) -> str:
    parts: list[str] = []
    is_tuple = False
    for name, member in children(value):
        is_tuple = is_tuple or (has_rust and name == "__0")
        if room <= 0 or depth >= _SUMMARY_DEPTH:
            parts.append("…")
            break
        text = summary(member, string_chars=60, room=room, depth=depth + 1)
        is_position = name == f"[{len(parts)}]" and _hint(gdb.default_visualizer(value)) != "map"
        parts.append(text if is_position or is_tuple else f"{name} = {text}")
        room -= len(parts[-1]) + 2
    return ("({})" if is_tuple else "{{{}}}").format(", ".join(parts))
