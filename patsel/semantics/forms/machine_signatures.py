"""The types of machine IR's instructions. Unless it has float types, an integer stands for its size."""

import functools
from collections.abc import Iterator, Sequence

from patsel.cxx.mir.opcodes import CONCAT, HALVES, MERGE, UNRECORDED
from patsel.cxx.shapes import MachineType
from patsel.rules.model import Operator, RuleSet
from patsel.semantics.forms.signatures import BITCAST, Row, Signatures
from patsel.semantics.lowering import Lowering


class MachineSignatures(Signatures):
    def __init__(self, rules: RuleSet, lowering: Lowering) -> None:
        super().__init__(rules, lowering)
        self._typed = Signatures(rules, lowering)
        is_typed = rules.global_isel is not None and rules.global_isel.has_float_types
        standing: dict[object, MachineType] = {}
        for type in sorted(self.types, key=lambda each: each.kind != "int"):
            standing.setdefault(type if is_typed else (type.bits, type.vector_length), type)
        self.types = [type for type in self.types if type in standing.values()]
        self.numbers = {
            type.name: self.types.index(standing.get(type) or standing[type.bits, type.vector_length])
            for type in self._typed.types
        }
        for opcode in sorted(UNRECORDED):
            self.operators[opcode] = Operator(opcode, opcode, 1, -1, frozenset())
        self.typed_rows = functools.cache(self._typed_rows)

    def has_operands(self, opcode: str) -> bool:
        return opcode in UNRECORDED or super().has_operands(opcode)

    def folded(self, opcode: str, index: int) -> Sequence[str]:
        """Only the combiners fold, and they needn't run. A chain of casts would show nothing new."""
        return (BITCAST,) if opcode == BITCAST else ()

    def is_amount(self, opcode: str, index: int) -> bool:
        return opcode not in UNRECORDED and super().is_amount(opcode, index)

    def _typed_rows(self, opcode: str) -> dict[Row, list[tuple[str, ...]]]:
        """For each row, the types with which SelectionDAG's node stands for it."""
        found: dict[Row, list[tuple[str, ...]]] = {}
        for row in self._typed.rows(opcode):
            names = tuple(self._typed.types[number].name for number in row)
            found.setdefault(tuple(self.numbers[name] for name in names), []).append(names)
        return found

    def _rows(self, opcode: str) -> list[Row]:
        if opcode in UNRECORDED:
            return list(self._unrecorded_rows(opcode))
        return [row for row in self.typed_rows(opcode) if opcode != BITCAST or row[0] != row[1]]

    def _unrecorded_rows(self, opcode: str) -> Iterator[Row]:
        for whole, type in enumerate(self.types):
            if opcode not in (MERGE, CONCAT, *HALVES):
                yield from [(whole, whole)] * (type.name in ("i32", "i64"))
                continue
            for part, piece in enumerate(self.types):
                count = type.bits // piece.bits
                if (
                    count * piece.bits != type.bits
                    or count < 2
                    or f"v{count}i{piece.bits}" not in self._rules.types
                ):
                    continue
                is_scalar = (
                    not (type.vector_length or piece.vector_length) and type.kind == piece.kind == "int"
                )
                is_slice = bool(type.vector_length) and type.element == (piece.element or piece.name)
                if opcode in HALVES and count == 2 and (is_scalar or is_slice):
                    yield part, whole
                elif (opcode == MERGE and is_scalar and count == 2) or (
                    opcode == CONCAT and is_slice and piece.vector_length
                ):
                    yield whole, *[part] * count
