"""Turns one node that LLVM printed into a node of a DAG's JSON."""

import contextlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from patsel.dag.dump import details
from patsel.dag.dump.lines import DumpNode
from patsel.dag.model import ARG, ASSERTIONS, CONSTANT, FLOAT_CONSTANT, TARGET_CONSTANT
from patsel.dag.vocabulary import SYMBOL_TYPE, Mistake, Signature, Vocabulary, check_types
from patsel.diagnostics import Note

# Printed names that differ from the node's opcode by more than case and underscores.
_IRREGULAR = {
    **{f"masked_{name}": f"m{name}" for name in ("load", "store", "gather", "scatter")},
    "OpaqueConstant": "Constant",
    "OpaqueTargetConstant": "TargetConstant",
    "TargetConstantFP": "ConstantFP",
}
_PLAIN_ACCESSES = ("ISD::LOAD", "ISD::STORE")
_VALUE_FIRST_SINCE = 18  # Before this version of LLVM, an atomic store has its pointer first.


class DumpOperand(NamedTuple):
    name: str  # As a DAG's JSON writes it.
    type: str  # For a condition code or a value type, its name.
    producer: DumpNode


def values_of(node: DumpNode) -> tuple[str, ...]:
    return (SYMBOL_TYPE,) if node.name == "BasicBlock" else _values(node.types)


@lru_cache(maxsize=1024)
def _values(types: tuple[str, ...]) -> tuple[str, ...]:
    return tuple("untyped" if each == "Untyped" else each for each in types if each not in ("ch", "glue"))


def _intrinsic(name: str) -> str:
    return f"int_{name.removeprefix('llvm.').replace('.', '_')}"


def _normalized(name: str) -> str:
    return name.replace("_", "").lower()


class NodeTranslator:
    def __init__(self, vocabulary: Vocabulary, version: int | None, warnings: list[Note]) -> None:
        self._vocabulary = vocabulary
        self._version = version
        self._warnings = warnings
        self._fitting: dict[tuple[object, ...], Signature] = {}
        self._generic: dict[str, list[Signature]] = {}
        self._target: dict[str, list[Signature]] = {}  # By opcode, with and without its namespace.
        for name, signature in vocabulary.operators.items():
            space, _, opcode = signature.opcode.rpartition("::")
            if name == signature.name and space == "ISD":
                self._generic.setdefault(_normalized(opcode), []).append(signature)
            elif name == signature.name and name != ARG:
                for key in {opcode, signature.opcode}:
                    self._target.setdefault(key, []).append(signature)

    def _warn(self, message: str, node: DumpNode) -> None:
        self._warnings.append(Note(message, node.span))

    def signatures(self, node: DumpNode) -> list[Signature]:
        """The signatures of the records that have the node's opcode."""
        name = node.name
        if name.startswith("llvm."):
            name = _intrinsic(name)
        if name == "poison" and name not in self._generic:
            name = "undef"
        generic = _normalized(_IRREGULAR.get(name, name).removeprefix("ISD::"))
        found = self._target.get(name) or self._generic.get(generic)
        return found or self._target.get(name.split("::")[-1], [])

    def operands(self, node: DumpNode, given: Sequence[DumpOperand]) -> tuple[Signature, list[DumpOperand]]:
        """The operator, and the operands as its patterns write them."""
        signatures = self.signatures(node)
        if not signatures:
            if node.name.startswith("llvm."):
                raise Mistake(self._vocabulary.unused(_intrinsic(node.name), node.name))
            raise Mistake(f"the rules' files define no node `{node.name}`")
        first, operands = signatures[0], list(given)
        if node.name.startswith("llvm."):
            del operands[:1]  # The intrinsic's ID.
        # No pattern names the offset of an unindexed access, or the flag of an `fp_round`.
        extra = ("undef", "poison") if first.opcode in _PLAIN_ACCESSES else ("TargetConstant",)
        while len(operands) > first.operands and not first.variadic and operands[-1].producer.name in extra:
            operands.pop()
        if first.opcode == "ISD::ATOMIC_STORE" and len(operands) == 2:
            wants_pointer_first = 0 in first.positions("pointer")
            if self._has_pointer_first(node, operands) != wants_pointer_first:
                operands.reverse()
        if first.opcode in ASSERTIONS and len(operands) == 2:
            asserted = self.widened(operands[1].name)
            operands[1] = operands[1]._replace(name=asserted, type=asserted)
        names = [*values_of(node), *(operand.type for operand in operands)]
        if (key := (node.name, len(operands), *names)) not in self._fitting:
            self._fitting[key] = self._fit(signatures, len(operands), names)
        return self._fitting[key], operands

    def _fit(self, signatures: Sequence[Signature], operands: int, names: Sequence[str]) -> Signature:
        """The record whose profile takes results and operands of these types."""
        types = self._vocabulary.typed(names)
        fitting = [signature for signature in signatures if signature.operands == operands] or signatures
        for signature in fitting:
            with contextlib.suppress(Mistake):
                check_types(signature, types)
                return signature
        # Leave an unknown type to `build_dag`, which has a better error message for it.
        if all(map(self._vocabulary.is_symbol, names)):
            check_types(fitting[0], types)
        return fitting[0]

    def _bits(self, type: str) -> int:
        return self._vocabulary.types[type].bits if type in self._vocabulary.types else 0

    def _has_pointer_first(self, node: DumpNode, operands: Sequence[DumpOperand]) -> bool:
        bits = details.memory(node.details)[1]
        could_be_value = [self._bits(operand.type) == bits for operand in operands]
        if could_be_value[0] != could_be_value[1]:
            return could_be_value[1]
        if self._version is None:
            self._warn(f"taking the value to come first, as it does since LLVM {_VALUE_FIRST_SINCE}", node)
        return (self._version or _VALUE_FIRST_SINCE) < _VALUE_FIRST_SINCE

    def widened(self, asserted: str) -> str:
        """Rounds an asserted width that no record names, such as i10, up to one that does. It still holds."""
        if not asserted.startswith("i") or not asserted[1:].isdecimal():
            return asserted
        scalars = (t for t in self._vocabulary.types.values() if t.kind == "int" and not t.vector_length)
        wide_enough = [(t.bits, t.name) for t in scalars if t.bits >= int(asserted[1:8])]
        return min(wide_enough)[1] if wide_enough else asserted

    def node(self, node: DumpNode, signature: Signature, operands: Sequence[DumpOperand]) -> dict[str, Any]:
        types = values_of(node)
        made: dict[str, Any] = {"id": node.id, "op": signature.name, "type": types, "flags": node.flags}
        made["operands"] = [operand.name for operand in operands]
        if signature.opcode in (CONSTANT, TARGET_CONSTANT):
            made["value"] = details.integer(node.details)
        elif signature.opcode == FLOAT_CONSTANT:
            made["value"], rounded = details.real(node.details, node.types[0])
            if rounded:
                self._warn("LLVM prints too little of this constant, so its low bits may be off", node)
        elif node.details.startswith("<(") or signature.memory == "must":
            mem, bits = details.memory(node.details)
            value = next(iter([*types, *(operand.type for operand in operands)]), "")
            narrower = 0 < bits < self._bits(value) and signature.opcode not in _PLAIN_ACCESSES
            if signature.opcode == "ISD::ATOMIC_STORE":
                narrower = bits > 0 and all(bits != self._bits(operand.type) for operand in operands)
            if narrower and f"i{bits}" in self._vocabulary.types:
                mem.setdefault("type", f"i{bits}")
            made |= {"mem": mem} if signature.memory != "no" else {}
        elif node.details and node.operands:
            raise Mistake(f"the `{node.details}` of `{node.name}` can't be represented")
        return made
