"""Rust's types that the toolchain's formatters get wrong, or leave out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .containers import class_name, member
from .hooks import Refusal, Value

_HIGH_BIT = 1 << 63


def variant(value: Value) -> tuple[str, Value] | None:
    """The name and fields of the variant that an enum is.

    lldb keeps only 32 bits of each variant's tag, so the formatter takes `None` for `Some("")`.
    """
    variants = member(value, "$variants$")
    if not variants.IsValid():
        return None
    by_tag = {own.GetName().removeprefix("$variant$"): own for own in _raw_members(variants)}
    tags = (member(own, "$discr$") for own in by_tag.values())
    tag, chosen = next(filter(bool, tags), None), by_tag.get("")
    if tag is not None:
        number, address = tag.GetValueAsUnsigned(), tag.GetLoadAddress()
        if chosen is None or number >> 32 in (_HIGH_BIT >> 32, 0xFFFFFFFF):
            chosen = by_tag.get(str(number & 0xFFFFFFFF), chosen)
        elif str(number) in by_tag and not _has_capacity_at(member(chosen, "value"), address):
            chosen = by_tag[str(number)]
    if chosen is None:
        raise Refusal("it is none of its type's variants")
    fields = member(chosen, "value").GetNonSyntheticValue()
    name, count = class_name(fields).replace("->", ""), 1
    while count:
        name, count = re.subn(r"<[^<>]*>|:\d+$", "", name)
    return name.rsplit("::", 1)[-1], fields


def _raw_members(value: Value) -> Iterator[Value]:
    raw = value.GetNonSyntheticValue()
    return map(raw.GetChildAtIndex, range(raw.GetNumChildren()))


def _has_capacity_at(value: Value, address: int) -> bool:
    """The tags that share their place with a capacity are those with the highest bit set."""
    if value.GetType().IsPointerType() or value.GetType().IsArrayType():
        return False
    if not 0 <= address - value.GetLoadAddress() < value.GetByteSize():
        return False
    if class_name(value).endswith(("::UsizeNoHighBit", "raw_vec::Cap")):
        return True
    return any(_has_capacity_at(own, address) for own in _raw_members(value))


def tree_size(value: Value) -> int | None:
    """Of a `BTreeMap` or `BTreeSet`."""
    if not re.match(r"alloc::collections::btree::\w+::BTree(Map|Set)<", class_name(value)):
        return None
    return int(member(_map_of(value), "length").GetValueAsUnsigned())


def _map_of(value: Value) -> Value:
    return member(value, "map") or value


def tree_entries(value: Value) -> Iterator[tuple[Value, Value]]:
    root = variant(member(_map_of(value), "root"))
    if root is not None and root[0] == "Some":
        top = root[1].GetChildAtIndex(0)
        yield from _entries(member(top, "node"), member(top, "height").GetValueAsUnsigned())


def _entries(non_null: Value, height: int) -> Iterator[tuple[Value, Value]]:
    """An inner node is a leaf, followed by the addresses of its children."""
    node = member(non_null, "pointer").Dereference()
    count, keys = member(node, "len").GetValueAsUnsigned(), member(node, "keys")
    if node.GetError().Fail() or height > 32 or count > 11:
        raise Refusal("its tree is damaged")
    for index in range(count + 1):
        if height:
            edge = node.GetLoadAddress() + node.GetByteSize() + index * non_null.GetByteSize()
            child = node.CreateValueFromAddress("edge", edge, non_null.GetType())
            yield from _entries(child, height - 1)
        if index < count:
            yield _slot(keys, index), _slot(member(node, "vals"), index)


def _slot(slots: Value, index: int) -> Value:
    """What a `MaybeUninit` holds. Its wrappers differ between releases, and each has it last."""
    value = slots.GetChildAtIndex(index)
    while class_name(value).startswith("core::mem::"):
        *_, value = _raw_members(value)
    return value
