"""Matrix multiplies, up to gfx1201."""

import re
from functools import partial

from patsel.semantics.arithmetic import joined, pieces
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Immediate
from patsel.targets.amdgpu.halves import ABS, NEG, OP_SEL, OP_SEL_HI, signed_by
from patsel.targets.amdgpu.subtargets import GFX12, since
from patsel.targets.amdgpu.uninterpreted.operand_specs import (
    ModifierReader,
    OperandSpec,
    field,
    register,
)
from patsel.targets.amdgpu.uninterpreted.operation import Uninterpreted
from patsel.targets.amdgpu.uninterpreted.refutation import Operands
from patsel.terms import Term, const, floats, ite

_GFX12_FORM = re.compile(r"_w(32|64)_\w+addr")  # gfx1170 has these too.
_UNIT_SCALE = 127  # A scale is the biased exponent of a power of two.


def negated_halves(value: Term, modifiers: Term) -> Term:
    signs = modifiers.bit(NEG), modifiers.bit(ABS)
    return joined([floats.with_sign(x, x.sign ^ signs[i % 2]) for i, x in enumerate(pieces(value, 16))])


def factor_spec(index: int, floating: bool = True) -> OperandSpec:
    def read(reader: ModifierReader) -> Term:
        value = reader.register(f"src{index}")
        modifiers = reader.modifiers(index, OP_SEL_HI, *((NEG, ABS) if floating else ()))
        return negated_halves(value, modifiers) if floating else value

    return OperandSpec(f"src{index}", read)


def addend_spec(element: int) -> OperandSpec:
    def read(reader: ModifierReader) -> Term:
        run, value = reader.run, reader.register("src2")
        if isinstance(run.operand("src2"), Immediate):  # Every element gets the constant.
            size = element or 32
            value = joined([value.zext(size)] * (value.width // size))
        if not element or not (_GFX12_FORM.search(run.instruction.name) or since(run.context, GFX12)):
            reader.modifiers(2, OP_SEL_HI)
            return value
        modifiers = reader.modifiers(2, NEG, ABS, OP_SEL_HI)
        return joined([signed_by(each, modifiers) for each in pieces(value, element)])

    return OperandSpec("src2", read)


def _bit(name: str, index: int, bit: int) -> OperandSpec:
    return OperandSpec(name, lambda reader: reader.modifiers(index, bit).bit(bit), 1, "immediate")


def _sparsity(reader: ModifierReader) -> Term:
    run = reader.run
    skipped = run.field("index_key_8bit", 2).zext(32) * 8 + run.field("index_key_16bit", 1).zext(32) * 16
    if run.has("index_key_32bit"):
        return reader.register("src2", 64).lshr(run.field("index_key_32bit", 1).zext(64) * 32)
    return reader.register("src2", 32).lshr(skipped)


def _scale_byte(index: int) -> OperandSpec:
    def read(reader: ModifierReader) -> Term:
        return reader.modifiers(index, OP_SEL, OP_SEL_HI).extract(OP_SEL, 2)

    return OperandSpec(f"byte of scale {index}", read, 2, "immediate")


def _scale(index: int) -> OperandSpec:
    name = f"scale_src{index}"
    return OperandSpec(
        name, lambda r: r.register(name, 32) if r.run.has(name) else const(_UNIT_SCALE, 32), 32
    )


def _accumulator(reader: ModifierReader) -> Term:
    run, value = reader.run, reader.register("src2")
    if isinstance(run.operand("src2"), Immediate) and run.context.fact("hasMFMAInlineLiteralBug()"):
        return run.context.new_input(f"what {run.instruction.name} reads (MFMAInlineLiteralBug)", value.width)
    return value


def _moderate(value: Term, element: re.Match[str] | None) -> Term:
    """A mask of the floats whose exponent starts with 01 or 10. Others may be flushed, or be NaNs."""
    if element is None:
        return value.like(-1)
    size = int(element[1])
    return joined([(x.bit(size - 2) ^ x.bit(size - 3)).sext(size) for x in pieces(value, size)])


def significant_parts(name: str, operands: Operands) -> list[Term]:
    """The parts of the operands that are known to affect the result. Negating both factors doesn't."""
    known, a, b = dict(operands), operands["src0"], operands["src1"]
    addend = "srcTiedDef" if "srcTiedDef" in known else "src2"
    known[addend] &= _moderate(known[addend], re.search(r"_b?f(16|32|64)_", name))
    # Of two constant factors, only the product matters.
    counted = [
        x.like(0) if a.is_const and b.is_const else _moderate(x, re.search(r"x\d+[bx]?f(16|32|64)", name))
        for x in (a, b)
    ]
    for key, mask in zip(("src0", "src1"), counted, strict=True):
        known[key] = joined([byte.zext(7) for byte in pieces(known[key] & mask, 8)])
    known["signs"] = (a ^ b.zext(a.width)) & counted[0] & counted[1].zext(a.width)
    if "idx" in known:  # `abid` picks a part of `idx`, unless `cbsz` is set.
        known["idx"] = ite(operands["abid"].eq(0), operands["idx"].zext(8), 0)
    if "abid" in known:
        known["abid"] = ite(operands["cbsz"].eq(0) ^ ("idx" not in known), operands["abid"], 0)
    if "index" in known:
        known["index"] = operands["index"].zext(8)
    return [*known.values()]


def _scales(_: ProofContext, operands: Operands) -> Operands:
    """Each scale is one byte of its register."""
    masked: dict[str, Term] = {}
    for index in (0, 1):
        byte, scale = f"byte of scale {index}", f"scale_src{index}"
        masked |= {scale: operands[scale].lshr(operands[byte].zext(32) << 3) & 255, byte: const(0, 2)}
    return masked


_Matrix = partial(Uninterpreted, significant=significant_parts)
_ABC = [register("src0"), register("src1"), OperandSpec("src2", _accumulator)]
_HALVES = [factor_spec(0), factor_spec(1)]
_BYTES = [factor_spec(0, False), factor_spec(1, False)]
INTEGERS = [_bit("sign of src0", 0, NEG), _BYTES[0], _bit("sign of src1", 1, NEG), _BYTES[1]]
SPARSE = [register("srcTiedDef"), OperandSpec("index", _sparsity)]
_SCALES = [spec for i in (0, 1) for spec in (_scale_byte(i), _scale(i))]
_SHAPE, EIGHT = r"\d+x\d+x\d+", "[bf][fp]8_[bf][fp]8"

OPERATIONS = {
    r"mfma_scale_\w+": _Matrix([*_ABC, field("cbsz", 3), field("blgp", 3), *_SCALES], masked=_scales),
    r"mfma_\w+": _Matrix([*_ABC, field("cbsz", 3), field("abid", 4), field("blgp", 3)]),
    r"smfmac_\w+": _Matrix([*_ABC, register("idx", width=32), field("cbsz", 3), field("abid", 4)]),
    f"wmma_f32_{_SHAPE}_b?f16": _Matrix([*_HALVES, addend_spec(32)]),
    f"wmma_f32_{_SHAPE}_{EIGHT}": _Matrix([*_BYTES, addend_spec(32)]),
    f"wmma_b?f16_{_SHAPE}_b?f16(_tied)?": _Matrix([*_HALVES, addend_spec(16), _bit("op_sel", 2, OP_SEL)]),
    f"wmma_i32_{_SHAPE}_iu[48]": _Matrix([*INTEGERS, addend_spec(0), field("clamp", 1)]),
    f"swmmac_(f32|b?f16)_{_SHAPE}_b?f16": _Matrix([*_HALVES, *SPARSE]),
    f"swmmac_f32_{_SHAPE}_{EIGHT}": _Matrix([*_BYTES, *SPARSE]),
    f"swmmac_i32_{_SHAPE}_iu[48]": _Matrix([*INTEGERS, *SPARSE, field("clamp", 1)]),
}

INSTRUCTIONS = {
    r"V_MFMA_(F32_\w+_F8F6F4)(_f[468]_f[468])?(_mac)?(_vgprcd)?": r"mfma_scale_\1",
    r"V_(S?MFMAC?_\w+?)(_f[468]_f[468])?(_mac)?(_vgprcd)?": r"\1",
    r"V_(S?WMMAC?_\w+?)(_f[468]_f[468])?(_w32|_w64|_twoaddr|_threeaddr)+": r"\1",
}
