"""libstdc++'s types that lldb gets wrong: it calls every hash table of g++'s empty."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .hooks import Refusal, Type, Value, lldb

_HASHED = re.compile(r"std::unordered_(multi)?(map|set)<")


def class_name(value: Value) -> str:
    return str(value.GetType().GetCanonicalType().GetUnqualifiedType().GetName() or "")


def member(value: Value, *path: str) -> Value:
    for name in path:
        value = value.GetNonSyntheticValue().GetChildMemberWithName(name)
    return value


def is_hash_table(value: Value) -> bool:
    return bool(_HASHED.match(class_name(value))) and member(value, "_M_h").IsValid()


def hash_table_size(value: Value) -> int:
    return int(member(value, "_M_h", "_M_element_count").GetValueAsUnsigned())


def hash_table_elements(value: Value, start: int) -> Iterator[Value]:
    """Each node is the address of the next, and then the element."""
    table, process = member(value, "_M_h"), value.GetProcess()
    kind = _element_type(table.GetType().GetCanonicalType())
    offset = max(process.GetAddressByteSize(), kind.GetByteAlign())
    node = member(table, "_M_before_begin", "_M_nxt").GetValueAsUnsigned()
    for index in range(hash_table_size(value)):
        error = lldb.SBError()
        following = process.ReadPointerFromMemory(node, error)
        if error.Fail():
            raise Refusal(f"no memory at {node:#x}")
        if index >= start:
            yield table.CreateValueFromAddress(f"[{index}]", node + offset, kind)
        node = following


def _element_type(table: Type) -> Type:
    kind = table.GetTemplateArgumentType(1)
    if not kind.IsValid() or not kind.GetByteSize():
        raise Refusal("lldb can't tell this container's element type; gdb can")
    return kind


def contiguous(value: Value) -> Value | None:
    """The elements of a `std::array` or `std::span`, as an array."""
    name = class_name(value)
    if name.startswith("std::array<"):
        elements = member(value, "_M_elems")
        return elements if elements.GetType().GetCanonicalType().IsArrayType() else None
    first, count = member(value, "_M_ptr"), member(value, "_M_extent", "_M_extent_value")
    if not name.startswith("std::span<") or not 0 < count.GetValueAsUnsigned() < 1 << 31:
        return None
    kind = first.GetType().GetPointeeType().GetArrayType(count.GetValueAsUnsigned())
    return value.CreateValueFromAddress("elements", first.GetValueAsUnsigned(), kind)


def viewed_text(value: Value, most: int) -> tuple[bytes, int] | None:
    """The start of a string view's text, and its whole length."""
    if not class_name(value).startswith("std::basic_string_view<char,"):
        return None
    data, length = member(value, "_M_str"), member(value, "_M_len").GetValueAsUnsigned()
    if not data.IsValid():
        return None
    if not length:
        return b"", 0
    error = lldb.SBError()
    text = value.GetProcess().ReadMemory(data.GetValueAsUnsigned(), min(length, most), error)
    if error.Fail():
        raise Refusal(error.GetCString())
    return text, length
