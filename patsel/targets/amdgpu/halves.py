"""16-bit operands and results, which live in halves of 32-bit registers."""

from patsel.semantics.registers import Execution
from patsel.targets.amdgpu.subtargets import GFX9, generation
from patsel.terms import Term, concat, const, floats, ite

# Bit positions in `srcN_modifiers`. Except in a packed instruction, src0's OP_SEL_HI picks the result's half.
NEG, ABS, OP_SEL, OP_SEL_HI = range(4)


def modifiers(run: Execution, index: int) -> Term:
    return run.field(f"src{index}_modifiers", 4)


def signed_by(a: Term, modifiers: Term) -> Term:
    return floats.with_sign(a, (a.sign & ~modifiers.bit(ABS)) ^ modifiers.bit(NEG))


def read_half(run: Execution, index: int) -> Term:
    """The half of a source that its modifiers select."""
    operand, high = run.operand(f"src{index}"), modifiers(run, index).bit(OP_SEL)
    if high.is_const and not high.value:
        return operand.read(16)
    return ite(high, operand.read(32).extract(16, 16), operand.read(16))


def write_half(run: Execution, result: Term, clears_until: int = GFX9) -> Term:
    """The register after a 16-bit result. The other half is cleared up to generation `clears_until`."""
    context, name = run.context, run.instruction.name
    high = modifiers(run, 0).bit(OP_SEL_HI)
    if not (high.is_const and not high.value):
        kept = run.read("vdst_in", 32) if run.has("vdst_in") else context.new_input(f"{name} (kept)", 32)
        return ite(high, concat(result, kept.zext(16)), concat(kept.extract(16, 16), result))
    if run.has("vdst_in"):
        return concat(run.read("vdst_in", 32).extract(16, 16), result)
    # With no tied operand, the preserved half is whatever the register allocator left there.
    return concat(const(0, 16), result) if generation(context) <= clears_until else result
