"""The value types and hardware modes that the files define."""

import re
from collections.abc import Callable
from functools import cache
from typing import Literal

from patsel.diagnostics import InputError
from patsel.frontend.records import fields
from patsel.frontend.records.names import describe, is_anonymous, name_order
from patsel.frontend.records.typesets import DEFAULT_MODE, TypeSet, TypeSets, members
from patsel.rules.model import ValueType
from patsel.tablegen import Record, Records

# Before LLVM 17, only a type's name tells its shape.
_SHAPE = re.compile(r"(?:(nx)?v(\d+))?((i|f|bf|ppcf)\d+)")

_OVERLOADS = ("pAny", "iPTRAny", "iAny", "fAny", "vAny", "Any")


def _identity(record: Record) -> int | str:
    """Return the key that a type shares with its aliases, such as a `PtrValueType`."""
    return fields.integer(record, "Value") if record.has("Value") else fields.text(record, "LLVMName")


def _value_type(record: Record) -> ValueType:
    name, bits = describe(record), fields.integer(record, "Size", 0)
    kind: Literal["int", "float", "other"]
    if not record.has("isInteger"):
        if not (shape := _SHAPE.fullmatch(record.name)):
            return ValueType(name, "other", bits)
        kind, length = "int" if shape[4] == "i" else "float", int(shape[2] or 0)
        return ValueType(name, kind, bits, length, shape[3] if length else "", bool(shape[1]))
    kind = "int" if fields.flag(record, "isInteger") else "float" if fields.flag(record, "isFP") else "other"
    if fields.integer(record, "NF", 0):  # A tuple of scalable vectors.
        return ValueType(name, "other", bits, scalable=True)
    if not fields.flag(record, "isVector"):
        return ValueType(name, kind, bits)
    length, element = fields.integer(record, "nElem"), fields.one(record, "ElementType", "ValueType")
    return ValueType(name, kind, bits, length, describe(element), fields.flag(record, "isScalable"))


class Types:
    """Numbers the value types in LLVM's order, which matters because inference picks the lowest of a set."""

    def __init__(self, records: Records) -> None:
        first: dict[int | str, Record] = {}
        for record in sorted(records.derived("ValueType"), key=is_anonymous):
            if not record.is_a("HwModeSelect"):
                first.setdefault(_identity(record), record)
        order = sorted(first, key=lambda key: key if isinstance(key, int) else 0)
        self._bits = {key: 1 << index for index, key in enumerate(order)}
        self.all = [_value_type(first[key]) for key in order]
        self._named = {value_type.name: 1 << index for index, value_type in enumerate(self.all)}
        self.modes: list[Record | None] = [None]
        # Modes are numbered in the order of their names.
        self.modes += sorted(
            (m for m in records.derived("HwMode") if m.name != "DefaultMode"), key=name_order
        )

        self.pointer = self.bit("iPTR")
        self.everything = (1 << len(self.all)) - 1
        self.vectors = self.where(lambda t: t.vector_length > 0)
        self.floats = self.where(lambda t: t.kind == "float")
        self.integers = self.where(lambda t: t.kind == "int") | self.pointer
        capabilities = sum(self._bits[key] for key in order if fields.flag(first[key], "isCheriCapability"))
        self.sets = TypeSets({self.pointer: self.integers & ~self.vectors, self.bit("cPTR"): capabilities})
        self.written = cache(self._written)

        self.legal = 0  # The types that some register class holds, in any mode.
        pointers = {DEFAULT_MODE: self.pointer}
        for register_class in records.derived("RegisterClass"):
            for record in fields.records(register_class, "RegTypes", "ValueType"):
                for mode, mask in self.written(record).masks.items():
                    self.legal |= mask
                    if mask & capabilities:
                        pointers[mode] = self.pointer | self.bit("cPTR")
        self.words = self._words(records)
        # What `SDTCisPtrTy` allows: a CHERI capability too, in the modes that have registers for one.
        default = pointers[DEFAULT_MODE]
        self.pointers = self.sets.by_mode(
            {m: mask for m, mask in pointers.items() if not m or mask != default}
        )
        self._any_pointer = max(pointers.values())
        # Older LLVM copies a rule for each mode, and ranks the copies last among equals. LLVM's main doesn't.
        self.splits_by_mode = not records.has_class("RegisterByHwMode")

    def _words(self, records: Records) -> list[str]:
        """For each mode, the wider of i32 and i64 that its registers hold. All "" if the modes agree."""
        classes = records.derived("RegisterClass")
        held = {
            self.written(type) for each in classes for type in fields.records(each, "RegTypes", "ValueType")
        }
        wide = [any(each.mask(mode) & self.bit("i64") for each in held) for mode in range(len(self.modes))]
        return ["" if len({*wide}) == 1 else "i64" if each else "i32" for each in wide]

    def bit(self, name: str) -> int:
        return self._named.get(name, 0)

    def named(self, name: str) -> TypeSet:
        """Return the set of one built-in type, such as `i32` or `OtherVT`, which must be defined."""
        if name not in self._named:
            raise InputError(f"patterns need the value type `{name}`, which isn't defined")
        return self.sets.plain(self._named[name])

    def where(self, test: Callable[[ValueType], bool]) -> int:
        return sum(1 << index for index, value_type in enumerate(self.all) if test(value_type))

    def only(self, mask: int) -> ValueType:
        return self.all[mask.bit_length() - 1]

    def by_mode(self, record: Record, of_class: str) -> dict[int, Record]:
        """What a `HwModeSelect` picks in each mode."""
        modes = fields.records(record, "Modes", "HwMode")
        objects = fields.records(record, "Objects", of_class)
        if len(modes) != len(objects) or not modes or any(each.is_a("HwModeSelect") for each in objects):
            raise fields.bad_field(record, "Objects", f"one plain {of_class} for each mode")
        numbers = [DEFAULT_MODE if mode.name == "DefaultMode" else self.modes.index(mode) for mode in modes]
        return dict(zip(numbers, objects, strict=True))

    def _written(self, record: Record) -> TypeSet:
        """Return the set of a `ValueType` record, without expanding an overload such as `iAny`."""
        picks = self.by_mode(record, "ValueType") if record.is_a("HwModeSelect") else {0: record}
        return self.sets.by_mode({mode: self._bits[_identity(each)] for mode, each in picks.items()})

    def is_overload(self, record: Record) -> bool:
        return record.name in _OVERLOADS

    def of(self, record: Record) -> TypeSet:
        """Return the types that a `ValueType` allows. An overload such as `iAny` allows the legal ones."""
        if not self.is_overload(record):
            return self.written(record)
        kinds = {"iAny": self.integers & ~self.pointer, "fAny": self.floats, "vAny": self.vectors}
        kinds["Any"] = self.everything & ~self.pointer
        return self.sets.plain(self.legal & kinds[record.name] if record.name in kinds else self._any_pointer)

    def spell(self, types: TypeSet) -> str:
        """Describe a set in words, for an error message."""
        if not types.modal or len(set(types.masks.values())) == 1:
            return self._spell_mask(next(iter(types.masks.values()), self.everything))
        modes = ((self.modes[mode], self._spell_mask(mask)) for mode, mask in types.masks.items() if mask)
        return " or ".join(f"{text} {f'in {mode.name}' if mode else 'by default'}" for mode, text in modes)

    def _spell_mask(self, mask: int) -> str:
        kinds = {self.integers: "an integer", self.floats: "a float", self.vectors: "a vector"}
        kinds |= {self.everything & ~self.vectors: "a scalar", self.everything: "any type", 0: "no type"}
        if mask in kinds and mask.bit_count() != 1:
            return kinds[mask]
        *rest, last = names = [self.all[index].name for index in members(mask)]
        if len(names) > 6:
            return f"{', '.join(names[:5])} or one of {len(names) - 5} more"
        return f"{', '.join(rest)} or {last}" if rest else last
