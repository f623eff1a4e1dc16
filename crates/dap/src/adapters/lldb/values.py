"""Values as one line and as children, in the form that gdb's package gives them.

Left alone, lldb shows a struct as its address and a container as its size.
"""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator

import idegate_native as native

from . import containers, rust
from .containers import class_name
from .hooks import Refusal, Value, lldb, session

_Member = tuple[str, Value]

_SUMMARY_CHARS = 120
_SUMMARY_DEPTH = 3
STRING_CHARS = 200
_MAP = re.compile(r"std::(\w+::)*(unordered_)?(multi)?map<|\w+::collections::(\w+::)+\w+Map<")
_STRING_TYPE = re.compile(r"std::(\w+::)?basic_string|alloc::string::String$|&(mut )?str$")
_TEXT = re.compile(r'(L|u8|u|U)?"')
_RECORDS = lldb.eTypeClassStruct | lldb.eTypeClassClass | lldb.eTypeClassUnion


def type_name(value: Value) -> str:
    name = value.GetDisplayTypeName() or ""
    return native.plain_rust_name(name) if session.is_rust else name


def summary(
    value: Value, string_chars: int = STRING_CHARS, room: int = _SUMMARY_CHARS, depth: int = 0
) -> str:
    try:
        return _summary(referent(value), string_chars, room, depth)
    except Refusal as refusal:
        return f"<unreadable: {refusal}>"


def has_children(value: Value) -> bool:
    try:
        return next(children(value), None) is not None
    except Refusal:
        return False


def size(value: Value) -> int | None:
    """Of a standard container or string."""
    value = referent(value)
    if _is_followable(value):
        value = referent(value.Dereference())
    if containers.is_hash_table(value):
        return containers.hash_table_size(value)
    if (count := rust.tree_size(value)) is not None:
        return count
    if (elements := containers.contiguous(value)) is not None:
        return int(elements.GetNumChildren())
    for path in (["_M_string_length"], ["_M_len"], ["vec", "len"], ["length"]):
        length = containers.member(value, *path)
        if length.IsValid() and _STRING_TYPE.match(class_name(value)):
            return int(length.GetValueAsUnsigned())
    counted = re.match(r"size=(\d+)", value.GetSummary() or "")
    return int(counted[1]) if counted else None


def children(value: Value, start: int = 0) -> Iterator[_Member]:
    """Yields names and values. A map's keys are names, and a pointer has its target's members."""
    value = referent(value)
    if _is_text(value) and not value.GetType().IsArrayType():
        return iter(())
    if _is_followable(value):
        target = value.Dereference()
        if _is_record(target) and has_children(target):
            return children(target, start)
        return itertools.islice([("*", target)], start, None)
    if value.GetType().IsPointerType():
        return iter(())
    if session.is_rust and (variant := rust.variant(value)):
        return itertools.islice(_fields(variant[1]), start, None)
    if rust.tree_size(value) is not None:
        return itertools.islice(_tree_members(value), start, None)
    if (array := containers.contiguous(value)) is not None:
        return children(array, start)
    if containers.is_hash_table(value):
        elements = containers.hash_table_elements(value, start)
    elif _is_record(value) and not value.IsSynthetic():
        return itertools.islice(_fields(value), start, None)
    else:
        # Counting a linked list's elements walks it, so there is a limit to give.
        indexes = itertools.takewhile(
            lambda index: index < value.GetNumChildren(index + 1), itertools.count(start)
        )
        elements = map(value.GetChildAtIndex, indexes)
    if _MAP.match(class_name(value)):
        return map(_entry, elements)
    return ((element.GetName() or "", element) for element in elements)


def referent(value: Value) -> Value:
    """As the class that it really is, and with its formatter."""
    if value.GetType().IsReferenceType():
        value = value.GetNonSyntheticValue().Dereference()
    value.SetPreferSyntheticValue(True)
    if not session.is_rust:
        value.SetPreferDynamicValue(lldb.eDynamicDontRunTarget)
    return value


def _entry(pair: Value) -> _Member:
    pair = pair.GetNonSyntheticValue()
    key, value = (pair.GetChildAtIndex(pair.GetNumChildren() - back) for back in (2, 1))
    return f"[{summary(key, depth=1)}]", value


def _tree_members(value: Value) -> Iterator[_Member]:
    is_set = "::set::" in class_name(value).split("<")[0]
    for index, (key, item) in enumerate(rust.tree_entries(value)):
        yield (f"[{index}]", key) if is_set else (f"[{summary(key, depth=1)}]", item)


def _fields(value: Value) -> Iterator[_Member]:
    bases = value.GetType().GetCanonicalType().get_bases_array()
    base_names = {base.GetName() for base in bases}
    for field in map(value.GetChildAtIndex, range(value.GetNumChildren())):
        name = field.GetName()
        if not name:
            yield from _fields(field)
        elif name in base_names:
            # Its dynamic type is the class that we came from.
            yield f"<{name}>", field.GetStaticValue()
        else:
            yield name, field


def _is_record(value: Value) -> bool:
    return bool(value.GetType().GetCanonicalType().GetTypeClass() & _RECORDS)


def _is_text(value: Value) -> bool:
    is_view = class_name(value).startswith("std::basic_string_view<char,")
    return is_view or bool(_TEXT.match(value.GetSummary() or ""))


def _is_followable(value: Value) -> bool:
    kind = value.GetType().GetCanonicalType()
    return bool(
        kind.IsPointerType()
        and kind.GetPointeeType().GetByteSize()
        and not kind.GetPointeeType().IsFunctionType()
        and value.GetValueAsUnsigned()
    )


def _summary(value: Value, string_chars: int, room: int, depth: int) -> str:
    if value.GetError().Fail():
        reason = value.GetError().GetCString() or "no value"
        if "optimized out" in reason or "not available" in reason:
            return "<optimized out>"
        raise Refusal(reason)
    if viewed := containers.viewed_text(value, string_chars):
        text = json.dumps(viewed[0].decode(errors="replace"), ensure_ascii=False)
        return text + ("..." if viewed[1] > string_chars else "")
    if session.is_rust and (variant := rust.variant(value)):
        members = _members(value, room, depth)
        if members == "{}":
            return variant[0]
        return variant[0] + (members if members.startswith("(") else f" {members}")
    plain, heading = value.GetValue() or "", value.GetSummary() or ""
    if _TEXT.match(heading):
        cut = heading if len(heading) <= string_chars + 2 else heading[: string_chars + 1] + '"...'
        return f"{value.GetValueAsUnsigned():#x} {cut}" if value.GetType().IsPointerType() else cut
    if value.GetType().IsPointerType():
        address = f"{value.GetValueAsUnsigned():#x}"
        if depth > 1 or not _is_followable(value):
            return address
        pointee = summary(value.Dereference(), room=room - len(address), depth=depth + 1)
        return f"{address} → {pointee}"
    if plain and not _is_record(value):
        # To lldb, Rust's u8 and i8 are C's characters.
        if session.is_rust and class_name(value) in ("unsigned char", "signed char", "char"):
            is_signed = class_name(value) != "unsigned char"
            return str(value.GetValueAsSigned() if is_signed else value.GetValueAsUnsigned())
        return re.sub(r"^U\+\w+ U", "", heading) or plain
    if (count := size(value)) is not None:
        heading = f"size={count}"
    elif heading.startswith("(") or " @ 0x" in heading:
        # Its members tell the same, but for a shared pointer's counts.
        heading = "".join(re.findall(r"strong=.*", heading))
    members = _members(value, room, depth)
    if heading and members == "{}" and not heading.startswith("size="):
        return heading.strip()
    return f"{heading.strip()} {members}".lstrip()


def _members(value: Value, room: int, depth: int) -> str:
    parts: list[str] = []
    is_map = _MAP.match(class_name(value))
    is_tuple = False
    for name, member in children(value):
        is_tuple = is_tuple or (session.is_rust and name in ("0", "__0"))
        if room <= 0 or depth >= _SUMMARY_DEPTH:
            parts.append("…")
            break
        text = summary(member, string_chars=60, room=room, depth=depth + 1)
        is_position = is_tuple or (name == f"[{len(parts)}]" and not is_map)
        parts.append(text if is_position else f"{name} = {text}")
        room -= len(parts[-1]) + 2
    return ("({})" if is_tuple else "{{{}}}").format(", ".join(parts))
