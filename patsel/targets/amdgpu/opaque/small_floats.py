"""Conversions of 4-, 6- and 8-bit floats, stochastic rounding, and float dot products."""

from patsel.targets.amdgpu.halves import ABS, OP_SEL, OP_SEL_HI
from patsel.targets.amdgpu.opaque.operation import Operation
from patsel.targets.amdgpu.opaque.wires import Reader, Wire, field, half, op_sel, pair, register, single
from patsel.terms import Term, ite

_WORD_0, _WORD_1 = 4, 5  # What SDWA's `src0_sel` picks, after the four bytes.


def _pure(*wires: Wire, result: int = 0) -> Operation:
    return Operation(wires, pure=True, result=result)


def _source_byte(reader: Reader) -> Term:
    picked = reader.run.field("src0_sel", 3)
    reader.unclear |= picked.uge(_WORD_0)
    return picked.zext(2) | reader.run.field("byte_sel", 2)


def _source_word(reader: Reader) -> Term:
    if not reader.run.has("src0_sel"):
        return reader.modifiers(0, OP_SEL).bit(OP_SEL)
    picked = reader.run.field("src0_sel", 3)
    reader.unclear |= picked.ne(_WORD_0) & picked.ne(_WORD_1)
    return picked.eq(_WORD_1)


def _result_byte(reader: Reader) -> Term:
    return reader.run.field("byte_sel", 2) if reader.run.has("byte_sel") else op_sel(2, 3).read(reader)


def _half_bits(reader: Reader) -> Term:
    high = reader.modifiers(0, OP_SEL).bit(OP_SEL)
    return ite(high, reader.register("src0", 32).extract(16, 16), reader.register("src0", 16))


def _addend(reader: Reader) -> Term:
    # LLVM sets OP_SEL_HI on every packed source. What `neg_hi` does to an f32 isn't documented.
    reader.unclear |= reader.modifiers(2, OP_SEL_HI).bit(ABS)
    return single(2).read(reader)


def _word(index: int) -> Wire:
    return register(f"src{index}", width=32)


_OLD = register("vdst_in", "src2", width=32)
_BYTE = Wire("byte", _source_byte, 2, "immediate")
_WIDE = register("src0")
_CLAMP = field("clamp", 1)
_8, _6, _16 = "[bf][fp]8", "[bf][fp]6", "b?f16"

OPERATIONS = {
    # On gfx1250, `clamp` picks the E5M3 format.
    f"cvt_f32_{_8}": _pure(_word(0), _BYTE, _CLAMP._replace(role="zero")),
    f"cvt_f16_{_8}": _pure(_word(0), field("byte_sel", 2), result=16),
    f"cvt_pk_f32_{_8}": _pure(
        _word(0), Wire("word", _source_word, 1, "immediate"), _CLAMP._replace(role="zero")
    ),
    f"cvt_pk_f16_{_8}": _pure(Wire("src0", _half_bits, 16)),
    f"cvt_pk_{_8}_f32": _pure(single(0), single(1), _OLD, op_sel(3)),
    f"cvt_sr_{_8}_f32": _pure(single(0), _word(1), _OLD, Wire("byte", _result_byte, 2, "immediate")),
    f"cvt_sr_{_16}_f32": _pure(_OLD, single(0), _word(1), op_sel(3)),
    f"cvt_scalef32_(f32_{_8}|pk_(f32|{_16})_fp4)": _pure(_word(0), single(1), op_sel(0, 1)),
    f"cvt_scalef32_f16_{_8}": _pure(_OLD, _word(0), single(1), op_sel(0, 1), op_sel(3)),
    f"cvt_scalef32_pk_(f32|{_16})_{_8}": _pure(_word(0), single(1), op_sel(0)),
    f"cvt_scalef32_pk_{_8}_f32": _pure(_OLD, single(0), single(1), single(2), op_sel(3)),
    f"cvt_scalef32_pk_{_8}_{_16}": _pure(_OLD, _word(0), single(1), op_sel(3)),
    "cvt_scalef32_pk_fp4_f32": _pure(_OLD, single(0), single(1), single(2), op_sel(2, 3)),
    f"cvt_scalef32_pk_fp4_{_16}": _pure(_OLD, _word(0), single(1), op_sel(2, 3)),
    f"cvt_scalef32_sr_pk_fp4_(f32|{_16})": _pure(_OLD, _WIDE, _word(1), single(2), op_sel(2, 3)),
    f"cvt_scalef32_sr_{_8}_f32": _pure(_OLD, single(0), _word(1), single(2), op_sel(2, 3)),
    f"cvt_scalef32_sr_{_8}_{_16}": _pure(_OLD, register("src0", width=16), _word(1), single(2), op_sel(2, 3)),
    r"cvt_scalef32_pk32_\w+": _pure(_WIDE, single(1)),
    r"cvt_scalef32_sr_pk32_\w+": _pure(_WIDE, _word(1), single(2)),
    f"cvt_scalef32_2xpk16_{_6}_f32": _pure(_WIDE, register("src1"), single(2)),
    f"fdot2_f32_{_16}": _pure(pair(0), pair(1), Wire("src2", _addend, 32), _CLAMP),
    f"fdot2_{_16}_{_16}": _pure(pair(0), pair(1), half(2), result=16),
    f"dot4_f32_{_8}_{_8}": _pure(_word(0), _word(1), single(2)),
}

VARIANTS = dict.fromkeys(("fdot2", "AMDGPUISD::FDOT2"), ("fdot2_f32_f16", OPERATIONS[f"fdot2_f32_{_16}"]))

INSTRUCTIONS = {
    # The true16 forms that write half of a packed result have operands of their own.
    r"V_CVT_PK_[BF][FP]8_F32_t16": "",
    r"V_(CVT_\w+?|DOT4_F32_\w+?)(_OP_SEL|_gfx12|_gfx1250|_t16|_fake16|_sdwa)?": r"\1",
    r"V_DOT2C?_(\w+?)(_t16|_fake16)?": r"fdot2_\1",
}
