"""Which registers and immediates AMDGPU's instructions take, and what LLVM's later passes repair."""

import re

from patsel.rules.model import (
    ComplexPattern,
    Entry,
    Instruction,
    Kind,
    Operand,
    RegisterClass,
    SubRegIndex,
    ValueType,
)
from patsel.rules.walk import Path, walk
from patsel.semantics.legality import Facts, ImmediateOrigin, Legality, Storage, Violation
from patsel.semantics.limits import Limit
from patsel.semantics.uniformity import ScalarUse
from patsel.targets.amdgpu import limits, literals, repairs
from patsel.targets.amdgpu.divergence import LANES
from patsel.targets.amdgpu.subtargets import GENERATION, GFX8, GFX10, TRUE16, WAVE_SIZE

_REGISTERS = {
    r"VCC|EXEC|FLAT_SCR|SGPR_NULL64": Storage(64, "S"),
    r"(VCC|EXEC|FLAT_SCR)_(LO|HI)|M0|SGPR\d+": Storage(32, "S"),
    r"VGPR\d+": Storage(32, "V"),
}
_BANKS = {"S": "scalar", "V": "vector", "A": "accumulation"}


def _described(storage: Storage) -> str:
    return " ".join(filter(None, [f"{storage.bits}-bit", _BANKS.get(storage.banks), "register"]))


class AMDGPULegality(Legality):
    models_legalizer = True

    def operand_limit(self, instruction: Instruction, operand: Operand, facts: Facts) -> Limit | None:
        registers = self.rules.register_classes.get(operand.register_class)
        return limits.limit(instruction, operand, registers.bits if registers else 0, facts)

    def immediate_limit(
        self, instruction: Instruction, operand: Operand, origin: ImmediateOrigin, facts: Facts
    ) -> Limit | None:
        if operand.name == "cpol" and origin.is_argument and self.backend.is_llvm:
            return None  # LLVM's encoder ignores the bits that have no meaning.
        kind = self.rules.operand_types.get(operand.record, "")
        return (
            literals.limit(instruction, kind, facts)
            or limits.of_encoding(instruction, operand, origin, facts)
            or self.operand_limit(instruction, operand, facts)
            or super().immediate_limit(instruction, operand, origin, facts)
        )

    def inline(self, instruction: Instruction, operand: Operand, facts: Facts) -> Limit | None:
        return literals.inline(instruction, self.rules.operand_types.get(operand.record, ""), facts)

    def takes_only_immediates(self, operand: Operand) -> bool:
        # These operand records stand for any operand, a basic block or a symbol.
        is_symbolic = re.search("unknown|(?i:br)_?[tT]arget|si_ga", operand.record)
        return not operand.register_class and not is_symbolic

    def takes_only_registers(self, operand: Operand) -> bool:
        kind = self.rules.operand_types.get(operand.record, "")
        return (
            bool(operand.register_class)
            and not literals.takes_constants(kind)
            and not operand.record.endswith("_i1")
        )

    def storage_of_class(self, registers: RegisterClass, facts: Facts) -> Storage | None:
        if registers.name in ("VReg_1", "SCC_CLASS"):  # Placeholders for any i1's storage.
            return None
        if registers.bits == 1 or registers.size_varies:
            return Storage(facts[WAVE_SIZE], "S")
        return Storage(registers.bits, "SV" if registers.name.startswith("VS_") else registers.banks)

    def storage_of_register(self, name: str) -> Storage | None:
        return next((storage for names, storage in _REGISTERS.items() if re.fullmatch(names, name)), None)

    def storage_of_type(self, type: ValueType, facts: Facts) -> tuple[Storage, ...]:
        if type.name == "i1":
            return (Storage(facts[WAVE_SIZE], "S"),)
        if type.kind == "other" or not type.bits:
            return ()
        words = -(-type.bits // 32) * 32
        vector = 16 if type.bits == 16 and facts.get(TRUE16) else words
        return Storage(vector, "V", divergent=True), Storage(words, "S", divergent=False)

    def copy_violation(self, actual: Storage, wanted: Storage) -> Violation | None:
        # There are no 16-bit scalar registers, so the low half of a 32-bit one serves.
        if actual.bits != wanted.bits and (actual.banks, actual.bits, wanted.bits) != ("S", 32, 16):
            return Violation(f"that is a {_described(actual)}, and a {wanted.bits}-bit one is needed")
        # A copy can go from any bank to a vector one.
        if wanted.banks == "S" and actual.banks and "S" not in actual.banks:
            repair = repairs.BANK if self.backend.is_llvm else ""
            return Violation(f"that is a {_described(actual)}, and a scalar one is needed", repair)
        return None

    def result_violation(self, actual: Storage, wanted: Storage) -> Violation | None:
        violation = self.copy_violation(actual, wanted)
        if violation and self.backend.is_llvm and (actual.bits, wanted.bits) == (32, 16):
            return violation._replace(repair=repairs.LOW_HALF)
        return violation

    def has_registers(self, name: str, facts: Facts) -> bool:
        if name.startswith("SGPR_NULL"):
            return facts[GENERATION] >= GFX10
        registers = self.rules.register_classes.get(name)
        return not registers or registers.banks != "A" or bool(facts.get("hasMAIInsts()"))

    def why_no_subregister(self, actual: Storage, part: SubRegIndex) -> str:
        if part.offset + part.bits > actual.bits or part.bits == actual.bits:
            return f"a {_described(actual)} has no {part.name}"
        # A pair of scalar registers starts at an even one, and a longer run at a multiple of four.
        alignment = 32 if part.bits <= 32 else 64 if part.bits == 64 else 128
        if actual.banks == "S" and part.offset % alignment:
            return f"that may be in a scalar register, which has no {part.name}"
        return ""

    def storage_of_part(self, whole: Storage, part: SubRegIndex) -> Storage:
        return whole._replace(bits=max(part.bits, 32) if whole.banks == "S" else part.bits)

    def can_match(self, pattern: ComplexPattern, facts: Facts) -> bool:
        return pattern.function != "SelectMUBUFAddr64" or facts[GENERATION] < GFX8

    def why_unreachable(self, entry: Entry, facts: Facts) -> str:
        return repairs.why_unreachable(self.rules, entry, facts) if self.backend.is_llvm else ""

    def needs_uniform(self, entry: Entry, use: ScalarUse) -> Violation | None:
        above = (
            tree for path, tree in walk(entry.source) if _is_above(path, use.path) and tree.kind is Kind.NODE
        )
        is_own = any(not self.rules.operators[node.op].opcode.startswith("ISD::") for node in above)
        # Every instruction for an intrinsic or a target node takes a descriptor, a lane number or M0
        # as a scalar, so the node itself needs a uniform value there.
        if is_own and (not LANES.is_scalar(use.instruction) or use.operand == "M0"):
            return None
        repair = repairs.of_divergence(self.backend, self.rules, entry, use, is_own)
        return Violation("a scalar register holds one value for all lanes", repair)


def _is_above(node: Path, value: Path | None) -> bool:
    return value is not None and value[: len(node)] == node and (node != value or not node)
