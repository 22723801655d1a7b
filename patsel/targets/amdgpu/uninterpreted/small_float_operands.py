"""The operand specs of the small-float conversions and of the float dot products."""

from patsel.targets.amdgpu.halves import OP_SEL, OP_SEL_HI
from patsel.targets.amdgpu.uninterpreted.operand_specs import (
    ModifierReader,
    OperandSpec,
    op_sel,
    register,
    single,
)
from patsel.terms import FALSE, Term, ite

_WORD_0, _WORD_1 = 4, 5  # What SDWA's `src0_sel` picks, after the four bytes.


def _eights(reader: ModifierReader) -> Term:
    run, value = reader.run, reader.register("src0", 32)
    if run.instruction.name.endswith("_e32") and run.context.fact("hasCvtFP8VOP1Bug()"):
        return run.context.new_input(f"what {run.instruction.name} reads (CvtFP8VOP1Bug)", 32)
    return value


def _is_e5m3(reader: ModifierReader) -> Term:
    """On gfx1250, `clamp` selects the E5M3 format."""
    return reader.run.field("clamp", 1) if "_gfx1250" in reader.run.instruction.name else FALSE


def _no_clamp(reader: ModifierReader) -> Term:
    reader.unknown_value |= reader.run.field("clamp", 1)
    return FALSE


def _source_byte(reader: ModifierReader) -> Term:
    picked = reader.run.field("src0_sel", 3)
    reader.unknown_value |= picked.uge(_WORD_0)
    return picked.zext(2) | reader.run.field("byte_sel", 2)


def _source_word(reader: ModifierReader) -> Term:
    if not reader.run.has("src0_sel"):
        return reader.modifiers(0, OP_SEL).bit(OP_SEL)
    picked = reader.run.field("src0_sel", 3)
    reader.unknown_value |= picked.ne(_WORD_0) & picked.ne(_WORD_1)
    return picked.eq(_WORD_1)


def _result_byte(reader: ModifierReader) -> Term:
    return reader.run.field("byte_sel", 2) if reader.run.has("byte_sel") else op_sel(2, 3).read(reader)


def _half_bits(reader: ModifierReader) -> Term:
    high = reader.modifiers(0, OP_SEL).bit(OP_SEL)
    return ite(high, reader.register("src0", 32).extract(16, 16), reader.register("src0", 16))


def _addend(reader: ModifierReader) -> Term:
    """On an f32, `neg_hi` takes the magnitude."""
    reader.modifiers(2, OP_SEL_HI)  # LLVM sets this bit on every packed source.
    return single(2).read(reader)


OLD = register("vdst_in", "src2", width=32)
EIGHTS = OperandSpec("src0", _eights, 32)
E5M3 = OperandSpec("e5m3", _is_e5m3, 1, "zero")
NO_CLAMP = OperandSpec("clamp", _no_clamp, 1, "zero")
HALF = OperandSpec("src0", _half_bits, 16)
BYTE = OperandSpec("byte", _source_byte, 2, "immediate")
WORD = OperandSpec("word", _source_word, 1, "immediate")
RESULT_BYTE = OperandSpec("byte", _result_byte, 2, "immediate")
ADDEND = OperandSpec("src2", _addend, 32)
