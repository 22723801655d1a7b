"""The types that a node and its operands may have together, among those that the target's registers hold."""

import functools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from msgspec.structs import astuple, replace

from patsel.cxx.shapes import CONSTANTS, FLOAT_CONSTANTS, MachineType
from patsel.rules.model import Kind, Operator, RuleSet
from patsel.rules.walk import subtrees
from patsel.semantics.lowering import Lowering
from patsel.semantics.pointers import pointer_types

TypeSet: TypeAlias = int  # A bit for each of `Signatures.types`.
Row: TypeAlias = tuple[int, ...]  # The number of the result's type, then those of the operands'.

WIDEST = 128
BUILD_VECTOR, SHUFFLE, BITCAST = "ISD::BUILD_VECTOR", "ISD::VECTOR_SHUFFLE", "ISD::BITCAST"


_OF_ONE: Mapping[str, Callable[[MachineType, str], bool]] = {
    "SDTCisInt": lambda type, _: type.kind == "int",
    "SDTCisFP": lambda type, _: type.kind == "float",
    "SDTCisVec": lambda type, _: type.vector_length > 0,
    "SDTCisPtrTy": lambda type, _: type.kind == "int" and not type.vector_length,
    "SDTCisVT": lambda type, name: type.name == name,
    "SDTCVecEltisVT": lambda type, name: type.element == name,
}
_OF_TWO: Mapping[str, Callable[[MachineType, MachineType], bool]] = {
    "SDTCisSameAs": lambda a, b: a == b,
    "SDTCisOpSmallerThanOp": lambda a, b: a.vector_length == b.vector_length and a.bits < b.bits,
    "SDTCisEltOfVec": lambda a, b: a.name == b.element,
    "SDTCisSubVecOfVec": lambda a, b: a.element == b.element and 0 < a.vector_length < b.vector_length,
    "SDTCisSameNumEltsAs": lambda a, b: a.vector_length == b.vector_length,
    "SDTCisSameSizeAs": lambda a, b: a.bits == b.bits,
}
_FOLDED = {
    BITCAST: (BITCAST, "ISD::UNDEF"),
    "ISD::FNEG": ("ISD::FNEG", "ISD::UNDEF"),
    "ISD::FABS": ("ISD::FNEG",),
    "ISD::EXTRACT_VECTOR_ELT": ("ISD::UNDEF", "ISD::POISON"),
    "ISD::TRUNCATE": ("ISD::TRUNCATE", "ISD::UNDEF"),
}
_CONDITIONS = {"O", "UO"} | {
    kind + each for kind in ("", "O", "U") for each in ("EQ", "NE", "LT", "LE", "GT", "GE")
}
_NARROW = ("i1", "i8", "i16", "i32")
_LOOSE = ("SDTCisInt", "SDTCisPtrTy", "SDTCisSameNumEltsAs")
_CONSTANT_KINDS = {"ISD::Constant": "int", "ISD::TargetConstant": "int", "ISD::ConstantFP": "float"}


def _is_loose(operator: Operator, at: int) -> bool:
    """Whether this is a shift amount, an index or an offset: an operand whose size nothing settles."""
    is_later = at > operator.results and "::" in operator.opcode and operator.opcode != BUILD_VECTOR
    return is_later and all(name in _LOOSE for name, places, _ in operator.constraints if at in places)


class Signatures:
    def __init__(self, rules: RuleSet, lowering: Lowering) -> None:
        self._is_lowered = lowering.replaces
        self.equivalents = lowering.equivalents
        self.with_carry = lowering.with_carry
        self.known_operands = lowering.operands
        self._rules = rules
        self._sources = set(subtrees(*{entry.source for entry in rules.entries}))
        held = {name for each in rules.register_classes.values() for name in each.types}
        held |= {
            *pointer_types(rules),
            *(t.types[0] for t in self._sources if t.kind is Kind.COMPLEX and t.types),
        }
        usable = (
            each
            for name in held
            if (each := rules.types.get(name)) and each.kind != "other" and not each.scalable
        )
        ordered = sorted(usable, key=lambda each: (each.bits, each.name))
        self.types = [MachineType(*astuple(each)) for each in ordered]
        self.numbers = {type.name: number for number, type in enumerate(self.types)}
        self.operators: dict[str, Operator] = {}
        for operator in rules.operators.values():
            self.operators.setdefault(operator.opcode, operator)
        # For a node whose last operand is a condition code or a type, those. No row counts that operand.
        self.symbols: dict[str, Sequence[str]] = {}
        if not rules.is_global_isel:
            self._add_symbols(
                "ISD::SETCC", [each for each in rules.condition_codes if each[3:] in _CONDITIONS]
            )
            self._add_symbols("ISD::SIGN_EXTEND_INREG", [each for each in _NARROW if each in rules.types])
        self.rows = functools.cache(self._legal_rows)
        self.narrowed = functools.cache(self._narrowed)
        self.beside = functools.cache(self._beside)
        self.operand_counts = functools.cache(self._operand_counts)
        self.operand_roles = functools.cache(self._operand_roles)
        self.grouped = functools.lru_cache(maxsize=4096)(self._grouped)
        self.rows_of_type = functools.cache(self._rows_of_type)
        self.members = functools.cache(self._members)

    def _add_symbols(self, opcode: str, symbols: Sequence[str]) -> None:
        if symbols and (operator := self.operators.get(opcode)):
            last = operator.results + operator.operands - 1
            constraints = tuple(each for each in operator.constraints if last not in each[1])
            self.operators[opcode] = replace(
                operator, operands=operator.operands - 1, constraints=constraints
            )
            self.symbols[opcode] = symbols

    def _members(self, types: TypeSet) -> list[int]:
        return [number for number in range(len(self.types)) if types >> number & 1]

    def _grouped(self, types: TypeSet, measure: Callable[[MachineType], Hashable]) -> dict[Any, TypeSet]:
        groups: dict[Hashable, TypeSet] = {}
        for number in self.members(types):
            answer = measure(self.types[number])
            groups[answer] = groups.get(answer, 0) | 1 << number
        return groups

    def _beside(self, matched: TypeSet) -> TypeSet:
        """The types that a node of these may have as operands. Wider ones would repeat narrower ones."""
        widest = max(WIDEST, *(self.types[number].bits for number in self.members(matched)))
        return sum(1 << number for number, type in enumerate(self.types) if type.bits <= widest)

    def has_operands(self, opcode: str) -> bool:
        """Whether its operands are known. Otherwise such a node is a leaf, which C++ can't look into."""
        operator = self.operators.get(opcode)
        if (
            operator is None
            or operator.results < 1
            or any("Chain" in p or "Glue" in p for p in operator.properties)
        ):
            return False
        is_typed = all(name in _OF_ONE or name in _OF_TWO for name, _, _ in operator.constraints)
        return opcode == BUILD_VECTOR or (operator.operands > 0 and is_typed and "INTRINSIC" not in opcode)

    def folded(self, opcode: str, index: int) -> Sequence[str]:
        """The opcodes that this operand never has, since `getNode` would have folded or swapped it."""
        if not index and opcode in self.operators and "SDNPCommutative" in self.operators[opcode].properties:
            return *CONSTANTS, *FLOAT_CONSTANTS
        return _FOLDED.get(opcode, ())

    def is_amount(self, opcode: str, index: int) -> bool:
        """Whether this operand is a shift amount or an index."""
        operator = self.operators.get(opcode)
        is_amount = operator is not None and _is_loose(operator, operator.results + index)
        return is_amount and opcode not in ("ISD::PTRADD", SHUFFLE)

    def _operand_roles(self, opcode: str, count: int) -> list[tuple[bool, frozenset[str]]]:
        return [
            (self.is_amount(opcode, index), frozenset(self.folded(opcode, index))) for index in range(count)
        ]

    def _operand_counts(self, opcode: str, types: TypeSet) -> list[int]:
        return sorted({len(row) - 1 for row in self.rows(opcode) if types >> row[0] & 1})

    def _rows_of_type(self, opcode: str, number: int, operands: int) -> list[Row]:
        return [row for row in self.rows(opcode) if row[0] == number and len(row) == operands + 1]

    def _legal_rows(self, opcode: str) -> list[Row]:
        return [row for row in self._rows(opcode) if not self._is_lowered(opcode, self.types[row[0]])]

    def _rows(self, opcode: str) -> list[Row]:
        every = list(enumerate(self.types))
        if opcode == BUILD_VECTOR:
            vectors = (each for each in every if each[1].element in self.numbers)
            return [(n, *[self.numbers[type.element]] * type.vector_length) for n, type in vectors]
        if opcode == SHUFFLE:  # A longer one would have too many masks.
            return [(n, n, n) for n, type in every if type.vector_length == 2]
        if equivalent := self.equivalents.get(opcode):
            leaves = sorted(
                (each for each in subtrees(equivalent) if each.kind is Kind.VALUE),
                key=lambda each: each.value,
            )
            return [tuple(self.numbers[each.types[0]] for each in (equivalent, *leaves))]
        if opcode == BITCAST:
            return [(n, m) for n, a in every for m, b in every if a.bits == b.bits and n != m]
        if kind := _CONSTANT_KINDS.get(opcode):
            return [
                (n,) for n, type in every if type.kind == kind and not type.vector_length and type.bits <= 64
            ]
        if not self.has_operands(opcode):
            return [(n,) for n, _ in every]
        operator = self.operators[opcode]
        rows = list(dict.fromkeys((row[0], *row[operator.results :]) for row in self._extended(operator, ())))
        selected = self.selected_types.get(opcode, ())
        return [row for row in rows if tuple(self.types[n].name for n in row) in selected] or rows

    @functools.cached_property
    def selected_types(self) -> Mapping[str, set[tuple[str, ...]]]:
        """The types at which rules select each of the target's own nodes. Lowering makes it at no others."""
        found: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for tree in self._sources:
            operator = self._rules.operators.get(tree.op) if tree.kind is Kind.NODE else None
            if operator and "::" in operator.opcode and not operator.opcode.startswith("ISD::"):
                found[operator.opcode].add(
                    tuple(name for each in (tree, *tree.operands) for name in each.types[:1])
                )
        return dict(found)

    def _extended(self, operator: Operator, row: Row) -> Iterator[Row]:
        at = len(row)
        if at == operator.results + operator.operands:
            yield row
            return
        constraints = [each for each in operator.constraints if at in each[1]]
        for number in self._loose(operator, row) if _is_loose(operator, at) else range(len(self.types)):
            types = [self.types[each] for each in (*row, number)]
            if all(
                _OF_ONE[name](types[at], detail)
                if name in _OF_ONE
                else _OF_TWO[name](*(types[n] for n in places))
                for name, places, detail in constraints
                if max(places) == at
            ):
                yield from self._extended(operator, (*row, number))

    def _loose(self, operator: Operator, row: Row) -> list[int]:
        """The legalizer picks such an operand's type, so take those in the rules, or else the likeliest."""
        pointer = pointer_types(self._rules)[0]
        written = self.loose_types.get(
            f"{operator.opcode} {self.types[row[0]].name} {len(row) - operator.results}", ()
        )
        names = {pointer if name == "iPTR" else name for name in written}
        if ("SDTCisPtrTy", (len(row),), "") in operator.constraints:
            names = names or {pointer}
        return sorted(self.numbers[name] for name in names if name in self.numbers) or [row[0]]

    @functools.cached_property
    def loose_types(self) -> Mapping[str, set[str]]:
        """The types of operands in rules, by opcode, result type and operand number."""
        found: dict[str, set[str]] = defaultdict(set)
        for tree in self._sources:
            if tree.kind is Kind.NODE and tree.types and tree.op in self._rules.operators:
                operator = self._rules.operators[tree.op]
                for index, operand in enumerate(tree.operands):
                    if _is_loose(operator, operator.results + index):
                        found[f"{operator.opcode} {tree.types[0]} {index}"].update(operand.types[:1])
        return dict(found)

    def _narrowed(self, opcode: str, sets: tuple[TypeSet, ...]) -> tuple[TypeSet, ...]:
        """Of a node's types and its operands', those that some row has together."""
        kept = [0] * len(sets)
        for row in self.rows(opcode):
            if len(row) == len(sets) and all(
                types >> number & 1 for types, number in zip(sets, row, strict=True)
            ):
                kept = [types | 1 << number for types, number in zip(kept, row, strict=True)]
        return tuple(kept)
