"""Scalar instructions that hold a 16-bit constant or change their result in place."""

from collections.abc import Sequence
from functools import partial

from patsel.semantics import arithmetic as math
from patsel.semantics.registers import Execution, Immediate, InstructionMeaning, Register
from patsel.targets.amdgpu.integer import compares, scalar
from patsel.targets.amdgpu.integer import operations as ops
from patsel.terms import Term, const


def _with_constant(like: InstructionMeaning, register: str, signed: bool) -> InstructionMeaning:
    def meaning(run: Execution) -> Sequence[Term | Register]:
        constant = Immediate(math.extend(run.field("simm16", 16), 32, signed))
        return like(run.with_operands(src0=run.operand(register), src1=constant))

    return meaning


def _set_bit(value: bool, width: int, run: Execution) -> list[Term]:
    old, bit = run.read("sdst_in", width), ops.shift_left(const(1, width), run.read("src0", 32))
    return [old | bit if value else old & ~bit]


INSTRUCTIONS: dict[str, InstructionMeaning] = {
    "S_MOVK_I32": lambda run: [run.field("simm16", 16).sext(32)],
    **{
        f"S_{name}K_I32": _with_constant(scalar.INSTRUCTIONS[f"S_{name}_I32"], "src0", signed=True)
        for name in ("ADD", "MUL")
    },
    **{
        name.replace("CMP", "CMPK"): _with_constant(like, "sdst", signed=name.endswith("I32"))
        for name, like in compares.INSTRUCTIONS.items()
        if name.startswith("S_") and name.endswith("32")
    },
    **{f"S_BITSET{v}_B{width}": partial(_set_bit, bool(v), width) for v in (0, 1) for width in (32, 64)},
}
