"""The types of register classes, and of single registers by the classes that hold them."""

import re
from collections.abc import Hashable, Sequence
from functools import cache, cached_property

from msgspec.structs import replace

from patsel.diagnostics import InputError
from patsel.frontend.records import fields
from patsel.frontend.records.names import describe
from patsel.frontend.records.typesets import DEFAULT_MODE, TypeSet
from patsel.frontend.records.valuetypes import Types
from patsel.rules.model import RegisterClass
from patsel.tablegen import Dag, Record, Records

# Registers in order, without repeats. A `RegisterTuples` member has no record, so a placeholder stands in.
RegisterSet = Sequence[Hashable]
_BANKS = "SVA"


def _stated_place(index: Record) -> tuple[int, int]:
    return fields.integer(index, "Size", -1), fields.integer(index, "Offset", -1)


class Registers:
    def __init__(self, records: Records, types: Types) -> None:
        self._records = records
        self._types = types
        self._sets: dict[Record, RegisterSet] = {}
        self._reading: set[Record] = set()
        self.class_types = cache(self._class_types)
        self.register_types = cache(self._register_types)

    def class_behind(self, record: Record) -> Record | None:
        if record.is_a("RegisterOperand"):
            return fields.one(record, "RegClass", "RegisterClass", "RegClassByHwMode")
        return record if record.is_a("RegisterClass") or record.is_a("RegClassByHwMode") else None

    def _listed(self, register_class: Record) -> list[TypeSet]:
        listed = fields.records(register_class, "RegTypes", "ValueType")
        if not listed:
            raise fields.bad_field(register_class, "RegTypes", "a list of at least one type")
        return [self._types.written(record) for record in listed]

    def _class_types(self, record: Record) -> TypeSet:
        sets = self._types.sets
        if record.is_a("RegClassByHwMode"):
            picks = self._types.by_mode(record, "RegisterClass")
            return sets.by_mode({mode: self.class_types(c).mask(mode) for mode, c in picks.items()})
        return sets.union(self._listed(record))

    def _register_types(self, register: Record) -> list[TypeSet]:
        """Return the `RegTypes` of all classes that hold the register."""
        found = {t for c, held in self._members.items() if register in held for t in self._listed(c)}
        return sorted(found, key=lambda types: list(types.masks.items()))

    def classes_of(self, register: Record) -> tuple[str, ...]:
        """The names of the classes that hold the register, in some hardware mode."""
        found = [each for each, held in self._members.items() if register in held]
        for each in self._records.derived("RegClassByHwMode"):
            if any(picked in found for picked in self._types.by_mode(each, "RegisterClass").values()):
                found.append(each)
        return tuple(each.name for each in found if not each.anonymous)

    def describe_class(self, record: Record, name: str) -> RegisterClass:
        if record.is_a("RegClassByHwMode"):
            picks = self._types.by_mode(record, "RegisterClass")
            modes = [self.describe_class(picks[mode], name) for mode in sorted(picks)]
            banks = "".join(bank for bank in _BANKS if any(bank in each.banks for each in modes))
            return replace(modes[0], banks=banks, size_varies=len({each.bits for each in modes}) > 1)
        masks = [types.mask(DEFAULT_MODE) or types.mask(min(types.masks)) for types in self._listed(record)]
        listed = [self._types.only(mask) for mask in masks]
        bits = fields.integer(record, "Size", 0) or listed[0].bits
        banks = "".join(bank for bank in _BANKS if fields.flag(record, f"Has{bank}GPR"))
        sizes = {self._types.only(mask).bits for mask in self._listed(record)[0].masks.values() if mask}
        varies = len(sizes) > 1 and not fields.integer(record, "Size", 0)
        infos = fields.raw(record, "RegInfos")
        if isinstance(infos, Record) and fields.raw(infos, "Modes") != ():  # SystemZ's default has none.
            by_mode = sorted(self._types.by_mode(infos, "RegInfo").items(), key=lambda each: each[0])
            stated = [fields.integer(info, "RegSize") for _, info in by_mode]
            bits, varies = stated[0], len({*stated}) > 1
        return RegisterClass(name, bits, tuple(value_type.name for value_type in listed), banks, varies)

    def place_of(self, index: Record) -> tuple[int, int]:
        """A subregister's size and offset, each -1 if unknown.

        LLVM's code generator needs no offsets, so files often leave them at 0. Two parts of one register
        that claim the same place show that.
        """
        bits, offset = place = _stated_place(index)
        rivals = self._indices_at.get(place, set()) - {index}
        is_unsure = bool(rivals) and any(index in each and each & rivals for each in self._sibling_indices)
        return bits, -1 if is_unsure else offset

    @cached_property
    def _indices_at(self) -> dict[tuple[int, int], set[Record]]:
        found: dict[tuple[int, int], set[Record]] = {}
        for index in self._records.derived("SubRegIndex"):
            found.setdefault(_stated_place(index), set()).add(index)
        return found

    @cached_property
    def _sibling_indices(self) -> set[frozenset[Record]]:
        wholes = (*self._records.derived("Register"), *self._records.derived("RegisterTuples"))
        split = (each for each in wholes if fields.raw(each, "SubRegIndices"))
        return {frozenset(fields.records(each, "SubRegIndices", "SubRegIndex")) for each in split}

    @cached_property
    def _members(self) -> dict[Record, frozenset[Hashable]]:
        return {c: frozenset(self._named_set(c)) for c in self._records.derived("RegisterClass")}

    def _named_set(self, record: Record) -> RegisterSet:
        if record in self._reading:
            raise InputError(f"the register set {describe(record)} contains itself", record.span)
        if record not in self._sets:
            self._reading.add(record)
            try:
                self._sets[record] = self._read_set(record)
            finally:
                self._reading.remove(record)
        return self._sets[record]

    def _read_set(self, record: Record) -> RegisterSet:
        if record.is_a("RegisterClass"):
            return self._evaluate(fields.dag(record, "MemberList"), record)
        if record.is_a("RegisterTuples"):
            columns = [self._evaluate(dag, record) for dag in fields.many(record, "SubRegs", Dag, "dags")]
            return [(record, row) for row in range(min(map(len, columns), default=0))]
        return [record]

    def _join(self, values: Sequence[object], owner: Record) -> RegisterSet:
        if len(values) == 1:
            return self._evaluate(values[0], owner)
        return list(dict.fromkeys(each for value in values for each in self._evaluate(value, owner)))

    def _evaluate(self, value: object, owner: Record) -> RegisterSet:
        if isinstance(value, Record):
            return self._named_set(value)
        if isinstance(value, tuple):
            return self._join(value, owner)
        if not isinstance(value, Dag) or not isinstance(value.operator, Record):
            raise InputError(f"{describe(owner)} lists something that isn't a register", owner.span)
        match value.operator.name, value.args:
            case "add", args:
                return self._join(args, owner)
            case "sub", (first, *others) if others:
                removed = set(self._join(others, owner))
                return [each for each in self._evaluate(first, owner) if each not in removed]
            case "and", (first, second):
                allowed = set(self._evaluate(second, owner))
                return [each for each in self._evaluate(first, owner) if each in allowed]
            case "interleave", args:
                columns = [self._evaluate(arg, owner) for arg in args]
                rows = range(max(map(len, columns), default=0))
                return list(dict.fromkeys(c[row] for row in rows for c in columns if row < len(c)))
            case "sequence", (str(template), int(start), int(end), *step) if len(step) < 2:
                return self._sequence(value, template, start, end, step[0] if step else 1)
            case "shl", (first, int(count)) if count >= 0:
                return self._evaluate(first, owner)[count:]
            case "trunc", (first, int(count)) if count >= 0:
                return self._evaluate(first, owner)[:count]
            case "decimate", (first, int(count)) if count > 0:
                return self._evaluate(first, owner)[::count]
            case ("rotl" | "rotr") as direction, (first, int(count)):
                listed = self._evaluate(first, owner)
                cut = (count if direction == "rotl" else -count) % (len(listed) or 1)
                return [*listed[cut:], *listed[:cut]]
        raise InputError(f"this use of `{value.operator.name}` doesn't make a register set", value.span)

    def _sequence(self, at: Dag, template: str, start: int, end: int, step: object) -> RegisterSet:
        if not isinstance(step, int) or not step or not re.fullmatch(r"[^%]*%0?\d?[udix][^%]*", template):
            raise InputError("`sequence` takes a name with one `%u`, two bounds and maybe a step", at.span)
        found: list[Hashable] = []
        for number in range(start, end + 1, abs(step)) if start <= end else range(start, end - 1, -abs(step)):
            record = self._records.get(template % number)
            if record is None:
                raise InputError(f"`sequence` names `{template % number}`, which isn't defined", at.span)
            found += self._named_set(record)
        return list(dict.fromkeys(found))
