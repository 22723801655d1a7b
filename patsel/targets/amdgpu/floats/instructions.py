"""The scalar, vector and packed float instructions. `meaning` parses a name into a family and a format."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from patsel.semantics import float_functions as functions
from patsel.semantics.arithmetic import joined
from patsel.semantics.context import ProofContext
from patsel.semantics.isd.float_freedom import FloatFunction, rounding
from patsel.semantics.registers import Execution, Immediate, InstructionMeaning
from patsel.semantics.rounding import ROUNDINGS, by_mode, rounded
from patsel.targets.amdgpu import halves, lanes, literals
from patsel.targets.amdgpu.floats import division, graphics, modes
from patsel.targets.amdgpu.floats import operations as ops
from patsel.targets.amdgpu.floats.families import FAMILIES, Family
from patsel.targets.amdgpu.floats.modes import MODES
from patsel.targets.amdgpu.floats.operand_access import FloatOperandAccess, NaNs, OperandType, half_of
from patsel.targets.amdgpu.halves import OP_SEL, OP_SEL_HI, signed_by
from patsel.targets.amdgpu.operands import sources
from patsel.terms import FALSE, TRUE, Term, floats, ite
from patsel.terms.floats import BF16, F16, F32, F64
from patsel.terms.ieee import Format, Rounding

_FORMATS = {"F16": F16, "BF16": BF16, "F32": F32, "F64": F64}
_FLOAT = "(B?F16|F32|F64)"
# A name's index is its `outcomes` mask, whose bits are, from the lowest: equal, greater, less, unordered.
_RELATIONS = "F EQ GT GE LT LE LG O U NLG NLE NLT NGE NGT NEQ TRU"


def _access(family: Family, run: Execution) -> FloatOperandAccess:
    return FloatOperandAccess(run, run.context.has("supportsMinMaxDenormModes()") if family.picks else TRUE)


def _computed(family: Family, f: Format, access: FloatOperandAccess, args: Sequence[Term]) -> Term:
    numbers = [a for a, kind in zip(args, family.sources, strict=True) if kind == "f"]
    nans = access.passed_on(f, numbers) if family.quiets else NaNs(quiet=FALSE)
    flushed = (
        access.flushed_in(f, a) if kind == "f" else a for a, kind in zip(args, family.sources, strict=True)
    )
    value = family.operation(access.context, f, *flushed)
    return access.result(f, value, nans)


def _arithmetic(family: Family, f: Format, run: Execution) -> list[Term]:
    access = _access(family, run)
    args = [access.exact(i, f if kind == "f" else min(f.width, 32)) for i, kind in enumerate(family.sources)]
    return [access.register(_computed(family, f, access, args), family.clears_until)]


def _with_literal(family: Family, f: Format, adds: bool, run: Execution) -> list[Term]:
    """The `AK` and `MK` forms: the literal is the addend if `adds`, and else the second factor."""
    literal, other = run.operand("imm"), run.operand("src1")
    second, third = (other, literal) if adds else (literal, other)
    return _arithmetic(family, f, run.with_operands(src0=run.operand("src0"), src1=second, src2=third))


def _packed(family: Family, f: Format, run: Execution) -> list[Term]:
    access = _access(family, run)
    columns = zip(*(access.packed(index, f.width) for index in range(len(family.sources))), strict=True)
    return [access.or_opaque(joined([_computed(family, f, access, args) for args in columns]))]


def mixed_source(flush: Callable[[Format, Term], Term], bits: Term, modifiers: Term, f: Format) -> Term:
    """A source of a mix instruction: an f32, or a half of format `f` extended to f32."""
    half = half_of(bits, modifiers.bit(OP_SEL))
    extended = half.zext(32) << 16 if f == BF16 else floats.convert(F32, f, flush(f, half))
    return signed_by(ite(modifiers.bit(OP_SEL_HI), extended, bits), modifiers)


def _mixed_bits(f: Format, access: FloatOperandAccess, index: int) -> Term:
    run, bits = access.run, access.run.read(f"src{index}", 32)
    if f != BF16 or not isinstance(run.operand(f"src{index}"), Immediate) or bits.eq(0) is TRUE:
        return bits
    # An inline bf16 constant is the f32 of the same value, so it lies in the upper half.
    is_above = run.context.has("hasBF16InlineConstFromUpperFP32()")
    access.unspecified_if(~(is_above & literals.is_inline_float("BF16", bits)) & bits.ne(0))
    return bits << 16


def _mixed(fused: bool, f: Format, half: str, run: Execution) -> list[Term]:
    """A mix instruction. The unfused form always flushes denormals, in its f16 sources and result too.

    `half` is the half that it writes: "LO", "HI", "t16" for a 16-bit register, or "" for an f32.
    """
    access, family = FloatOperandAccess(run), FAMILIES["FMA" if fused else "MAD"]
    flush = access.flushed_in if fused else partial(floats.flush, when=TRUE)
    args = [mixed_source(flush, _mixed_bits(f, access, i), halves.modifiers(run, i), f) for i in range(3)]
    value = family.operation(run.context, F32, *(access.flushed_in(F32, a) for a in args))
    nans = NaNs(quiet=modes.quiets_nans(run.context))
    if not half:
        return [access.or_opaque(access.result(F32, value, nans))]
    value = rounded(run.context, floats.convert, f, F32, access.flushed_out(F32, value))
    value = access.or_opaque(access.result(f, value if fused else flush(f, value), nans))
    if half == "t16":
        return [value]
    old = run.read("vdst_in", 32)
    return [joined([value, old.extract(16, 16)] if half == "LO" else [old.zext(16), value])]


def _converting(
    result: OperandType, types: Sequence[OperandType], operation: FloatFunction, run: Execution
) -> list[Term]:
    """`operation` gets the format of the first float among the sources and the result."""
    access, f = FloatOperandAccess(run), next(type for type in (*types, result) if isinstance(type, Format))
    value = operation(run.context, f, *(access.source(index, type) for index, type in enumerate(types)))
    # Only the conversion to f16 is known to quiet a NaN outside IEEE mode.
    nans = NaNs() if result == F16 or isinstance(result, int) else NaNs(modes.quiets_nans(run.context))
    return [access.register(access.result(result, value, nans))]


def _conversion(to: str, source: str) -> InstructionMeaning | None:
    result, f = _FORMATS.get(to), _FORMATS.get(source)
    if result and f:
        return partial(_converting, result, [f], rounding(partial(floats.convert, result)))
    if result:
        convert = rounding(partial(floats.from_integer, signed=source[0] == "I"))
        return partial(_converting, result, [int(source[1:])], convert)
    if f:
        width = int(to[1:])
        return partial(_converting, width, [f], lambda _, f, a: floats.to_integer(f, a, width, to[0] == "I"))
    return None


def _pair(f: Format, source: Format, mode: Rounding, run: Execution) -> list[Term]:
    access = FloatOperandAccess(run)
    values = [access.result(f, floats.convert(f, source, access.source(i, source), mode)) for i in (0, 1)]
    return [access.register(joined(values))]


def _integer_pair(signed: bool, _: ProofContext, f: Format, *args: Term) -> Term:
    return joined([floats.to_integer(f, a, 16, signed) for a in args])


def _pack(run: Execution) -> list[Term]:
    """The pseudocode just moves bits. Like LLVM, this meaning relies on that only for canonical inputs."""
    access, flushing = FloatOperandAccess(run), MODES.flushing(run.context, F16)
    values = [access.exact(index, F16) for index in (0, 1)]
    for a in values:
        access.unspecified_if(
            floats.is_signalling(F16, a) | floats.flush(F16, a, flushing.inputs | flushing.outputs).ne(a)
        )
    return [access.register(joined(values))]


def _rounded_as_told(f: Format, source: Format, run: Execution) -> list[Term]:
    access = FloatOperandAccess(run)
    mode = run.field("round", 2)
    value = by_mode(mode, ROUNDINGS, partial(floats.convert, f, source, access.source(0, source)))
    return [access.register(access.result(f, value))]


def _high_half_extended(run: Execution) -> list[Term]:
    access = FloatOperandAccess(run)
    half = access.flushed_in(F16, run.read("src0", 32).extract(16, 16))
    return [access.result(F32, floats.convert(F32, F16, half))]


def _scaled_operand(f: Format, run: Execution) -> list[Term]:
    access = FloatOperandAccess(run)
    value, flag = division.scale(run.context, f, *(access.exact(index, f) for index in range(3)))
    return [
        access.register(access.result(f, value, NaNs(quiet=FALSE))),
        *lanes.write_mask(run, flag, after=1),
    ]


def _scaled_fma(f: Format, run: Execution) -> list[Term]:
    access = FloatOperandAccess(run)
    flag = run.implicit("VCC_LO" if "VCC_LO" in run.physical else "VCC")
    a, b, c = (access.exact(index, f) for index in range(3))  # The sources are never flushed.
    value = division.scaled_fma(run.context, f, a, b, c, lanes.own_bit(run.context, flag))
    return [access.register(access.result(f, value, access.passed_on(f, (a, b, c))))]


def _truth(access: FloatOperandAccess, truth: Term) -> list[Term]:
    run = access.run
    run.field("clamp", 1)  # On a compare, `clamp` only makes a NaN raise an exception.
    if run.instruction.name.startswith("S_"):
        run.defined["SCC"] = access.register(truth)
        return []
    return lanes.write_mask(run, access.register(truth), after=0)


def _compare(outcomes: int, f: Format, run: Execution) -> list[Term]:
    access = FloatOperandAccess(run)
    return _truth(access, functions.relation(f, access.source(0, f), access.source(1, f), outcomes))


def _class_test(f: Format, run: Execution) -> list[Term]:
    access = FloatOperandAccess(run)
    return _truth(access, functions.in_classes(f, access.exact(0, f), access.exact(1, min(f.width, 32))))


def _select64(run: Execution) -> list[Term]:
    otherwise, then = sources(run, (64, 64))
    return [ite(lanes.read_mask(run, "src2"), then, otherwise)]


_SINGLE: dict[str, InstructionMeaning] = {
    "CVT_FLR_I32_F32": partial(_converting, 32, [F32], partial(ops.rounded_to_integer, False)),
    "CVT_RPI_I32_F32": partial(_converting, 32, [F32], partial(ops.rounded_to_integer, True)),
    "CVT_OFF_F32_I4": partial(_converting, F32, [32], ops.sixteenths),
    **{f"CVT_F32_UBYTE{n}": partial(_converting, F32, [32], partial(ops.byte_to_float, n)) for n in range(4)},
    "PACK_B32_F16": _pack,
    "CVT_HI_F32_F16": _high_half_extended,
    **dict.fromkeys(("CVT_PKRTZ_F16_F32", "CVT_PK_RTZ_F16_F32"), partial(_pair, F16, F32, Rounding.ZERO)),
    "CVT_PK_F16_F32": partial(_pair, F16, F32, Rounding.EVEN),
    "CVT_PK_BF16_F32": partial(_pair, BF16, F32, Rounding.EVEN),
    "CVT_PKNORM_I16_F32": partial(_converting, 32, [F32, F32], partial(graphics.normalized_pair, True)),
    "CVT_PKNORM_U16_F32": partial(_converting, 32, [F32, F32], partial(graphics.normalized_pair, False)),
    **{
        f"CVT_PK_{t}16_F32": partial(_converting, 32, [F32, F32], partial(_integer_pair, t == "I"))
        for t in "IU"
    },
    "CVT_PK_U8_F32": partial(_converting, 32, [F32, 32, 32], graphics.packed_byte),
    "FREXP_EXP_I16_F16": partial(_converting, 16, [F16], ops.frexp_exponent),
    **{f"FREXP_EXP_I32_F{f.width}": partial(_converting, 32, [f], ops.frexp_exponent) for f in (F32, F64)},
    **{f"DIV_SCALE_F{f.width}": partial(_scaled_operand, f) for f in (F32, F64)},
    **{f"DIV_FMAS_F{f.width}": partial(_scaled_fma, f) for f in (F32, F64)},
    **{f"CMP_CLASS_F{f.width}": partial(_class_test, f) for f in (F16, F32, F64)},
    **{
        f"CMP_{name}_F{f.width}": partial(_compare, outcomes, f)
        for outcomes, name in enumerate(_RELATIONS.split())
        for f in (F16, F32, F64)
    },
    **{
        f"{name}_MIX{half}_F{16 if half else 32}": partial(_mixed, name == "FMA", F16, half)
        for name in ("FMA", "MAD")
        for half in ("", "LO", "HI")
    },
    "FMA_MIX_F32_BF16": partial(_mixed, True, BF16, ""),
    **{f"FMA_MIX{half}_BF16": partial(_mixed, True, BF16, half) for half in ("LO", "HI")},
    "CNDMASK_B64_PSEUDO": _select64,
}


def meaning(name: str) -> InstructionMeaning | None:
    if found := re.fullmatch(rf"FPTRUNC_ROUND_{_FLOAT}_{_FLOAT}(_SALU)?_PSEUDO(_t16|_fake16)?", name):
        return partial(_rounded_as_told, _FORMATS[found[1]], _FORMATS[found[2]])
    if found := re.fullmatch("V_FMA_MIX_(B?F16)_t16", name):
        return partial(_mixed, True, _FORMATS[found[1]], "t16")
    # The unit prefix and the suffixes change only which operands there are, and where the result goes.
    form = re.fullmatch(r"(?:V_S|V|S)_(.+?)(?:_gfx9|_pseudo)?(?:_t16|_fake16)?", name)
    stem = form[1] if form else ""
    if stem in _SINGLE:
        return _SINGLE[stem]
    if found := re.fullmatch("(FMA|MAD)([AM])K_(F16|F32)", stem):
        family = FAMILIES["FMAC" if found[1] == "FMA" else "MAC"]
        return partial(_with_literal, family, _FORMATS[found[3]], found[2] == "A")
    if found := re.fullmatch(r"CVT_(B?F16|F32|F64|[IU]16|[IU]32)_(F16|F32|F64|[IU]16|[IU]32)", stem):
        return _conversion(found[1], found[2])
    found = re.fullmatch(rf"(PK_)?(\w+?)_{_FLOAT}", stem)
    if found is None or found[2] not in FAMILIES or stem == "PK_FMAC_F16":
        return None
    if stem.endswith("_LEGACY_F16"):  # Here LEGACY means gfx8's use of register halves.
        return None
    return partial(_packed if found[1] else _arithmetic, FAMILIES[found[2]], _FORMATS[found[3]])
