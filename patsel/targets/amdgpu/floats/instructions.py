"""The scalar, vector and packed float instructions: a family at a format, behind the ports of one form."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from patsel.semantics import float_functions as functions
from patsel.semantics.isd.float_freedom import FloatFunction, rounding
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.semantics.rounding import ROUNDINGS, by_mode, rounded
from patsel.targets.amdgpu import halves, lanes
from patsel.targets.amdgpu.floats import division, graphics, modes
from patsel.targets.amdgpu.floats import operations as ops
from patsel.targets.amdgpu.floats.families import FAMILIES, Family
from patsel.targets.amdgpu.floats.modes import MODES
from patsel.targets.amdgpu.floats.operand_access import FloatOperandAccess, NaNs, Type, half_of, joined
from patsel.targets.amdgpu.halves import OP_SEL, OP_SEL_HI, signed_by
from patsel.targets.amdgpu.operands import sources
from patsel.terms import FALSE, TRUE, Term, floats, ite
from patsel.terms.floats import BF16, F16, F32, F64
from patsel.terms.ieee import Format, Rounding

_FORMATS = {"F16": F16, "BF16": BF16, "F32": F32, "F64": F64}
_FLOAT = "(B?F16|F32|F64)"
# By number, each is a set of outcomes whose bits are, from the lowest: equal, greater, less, unordered.
_RELATIONS = "F EQ GT GE LT LE LG O U NLG NLE NLT NGE NGT NEQ TRU"


def _ports(family: Family, run: Execution) -> FloatOperandAccess:
    return FloatOperandAccess(run, run.context.has("supportsMinMaxDenormModes()") if family.picks else TRUE)


def _computed(family: Family, f: Format, ports: FloatOperandAccess, args: Sequence[Term]) -> Term:
    numbers = [a for a, kind in zip(args, family.sources, strict=True) if kind == "f"]
    nans = ports.passed_on(f, numbers) if family.quiets else NaNs(quiet=FALSE)
    flushed = (
        ports.flushed_in(f, a) if kind == "f" else a for a, kind in zip(args, family.sources, strict=True)
    )
    value = family.operation(ports.context, f, *flushed)
    return ports.result(f, value, nans)


def _arithmetic(family: Family, f: Format, run: Execution) -> list[Term]:
    ports = _ports(family, run)
    args = [ports.exact(i, f if kind == "f" else min(f.width, 32)) for i, kind in enumerate(family.sources)]
    return [ports.register(_computed(family, f, ports, args), family.clears_until)]


def _with_literal(family: Family, f: Format, adds: bool, run: Execution) -> list[Term]:
    """The literal is the addend, or else the second factor."""
    literal, other = run.operand("imm"), run.operand("src1")
    second, third = (other, literal) if adds else (literal, other)
    return _arithmetic(family, f, run.with_operands(src0=run.operand("src0"), src1=second, src2=third))


def _packed(family: Family, f: Format, run: Execution) -> list[Term]:
    ports = _ports(family, run)
    columns = zip(*(ports.packed(index, f.width) for index in range(len(family.sources))), strict=True)
    return [ports.settled(joined([_computed(family, f, ports, args) for args in columns]))]


def mixed_source(flush: Callable[[Format, Term], Term], bits: Term, modifiers: Term) -> Term:
    """An f32, or a half that is extended to one."""
    extended = floats.convert(F32, F16, flush(F16, half_of(bits, modifiers.bit(OP_SEL))))
    return signed_by(ite(modifiers.bit(OP_SEL_HI), extended, bits), modifiers)


def _mixed(fused: bool, half: str, run: Execution) -> list[Term]:
    """The unfused form has no denormals, in its f16 sources and results either."""
    ports, family = FloatOperandAccess(run), FAMILIES["FMA" if fused else "MAD"]
    flush = ports.flushed_in if fused else partial(floats.flush, when=TRUE)
    args = [mixed_source(flush, run.read(f"src{i}", 32), halves.modifiers(run, i)) for i in range(3)]
    value = family.operation(run.context, F32, *(ports.flushed_in(F32, a) for a in args))
    nans = NaNs(quiet=modes.quiets_nans(run.context))
    if not half:
        return [ports.result(F32, value, nans)]
    value = rounded(run.context, floats.convert, F16, F32, ports.flushed_out(F32, value))
    value = ports.result(F16, value if fused else flush(F16, value), nans)
    old = run.read("vdst_in", 32)
    return [joined([value, old.extract(16, 16)] if half == "LO" else [old.zext(16), value])]


def _converting(result: Type, types: Sequence[Type], operation: FloatFunction, run: Execution) -> list[Term]:
    """`operation` gets the format of the first float among the sources and the result."""
    ports, f = FloatOperandAccess(run), next(type for type in (*types, result) if isinstance(type, Format))
    value = operation(run.context, f, *(ports.source(index, type) for index, type in enumerate(types)))
    # Only the conversion to f16 is known to quiet a NaN outside IEEE mode.
    nans = NaNs() if result == F16 or isinstance(result, int) else NaNs(modes.quiets_nans(run.context))
    return [ports.register(ports.result(result, value, nans))]


def _conversion(to: str, source: str) -> InstructionMeaning | None:
    result, f = _FORMATS.get(to), _FORMATS.get(source)
    if result and f:
        return partial(_converting, result, [f], rounding(partial(floats.convert, result)))
    if result:
        signed = source[0] == "I"
        return partial(
            _converting, result, [int(source[1:])], rounding(partial(floats.from_integer, signed=signed))
        )
    if f:
        width = int(to[1:])
        return partial(_converting, width, [f], lambda _, f, a: floats.to_integer(f, a, width, to[0] == "I"))
    return None


def _pair(f: Format, source: Format, mode: Rounding, run: Execution) -> list[Term]:
    ports = FloatOperandAccess(run)
    values = [
        ports.result(f, floats.convert(f, source, ports.source(index, source), mode)) for index in (0, 1)
    ]
    return [ports.register(joined(values))]


def _pack(run: Execution) -> list[Term]:
    """The pseudocode only moves bits, but LLVM doesn't trust it to with a value that isn't canonical."""
    ports, flushing = FloatOperandAccess(run), MODES.flushing(run.context, F16)
    values = [ports.exact(index, F16) for index in (0, 1)]
    for a in values:
        ports.unclear(
            floats.is_signalling(F16, a) | floats.flush(F16, a, flushing.inputs | flushing.outputs).ne(a)
        )
    return [ports.register(joined(values))]


def _rounded_as_told(f: Format, source: Format, run: Execution) -> list[Term]:
    ports = FloatOperandAccess(run)
    value = by_mode(
        run.field("round", 2), ROUNDINGS, partial(floats.convert, f, source, ports.source(0, source))
    )
    return [ports.register(ports.result(f, value))]


def _high_half_extended(run: Execution) -> list[Term]:
    ports = FloatOperandAccess(run)
    return [
        ports.result(
            F32, floats.convert(F32, F16, ports.flushed_in(F16, run.read("src0", 32).extract(16, 16)))
        )
    ]


def _scaled_fma(f: Format, run: Execution) -> list[Term]:
    ports = FloatOperandAccess(run)
    flag = run.implicit("VCC_LO" if "VCC_LO" in run.physical else "VCC")
    a, b, c = (ports.exact(index, f) for index in range(3))  # No mode flushes them.
    value = division.scaled_fma(run.context, f, a, b, c, lanes.own_bit(run.context, flag))
    return [ports.register(ports.result(f, value, ports.passed_on(f, (a, b, c))))]


def _truth(ports: FloatOperandAccess, truth: Term) -> list[Term]:
    run = ports.run
    run.field("clamp", 1)  # It only makes a NaN raise an exception.
    if run.instruction.name.startswith("S_"):
        run.defined["SCC"] = ports.register(truth)
        return []
    return lanes.write_mask(run, ports.register(truth), after=0)


def _compare(outcomes: int, f: Format, run: Execution) -> list[Term]:
    ports = FloatOperandAccess(run)
    return _truth(ports, functions.relation(f, ports.source(0, f), ports.source(1, f), outcomes))


def _class_test(f: Format, run: Execution) -> list[Term]:
    ports = FloatOperandAccess(run)
    return _truth(ports, functions.in_classes(f, ports.exact(0, f), ports.exact(1, min(f.width, 32))))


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
    **{
        f"CVT_PKNORM_{to}_F32": partial(
            _converting, 32, [F32, F32], partial(graphics.normalized_pair, to == "I16")
        )
        for to in ("I16", "U16")
    },
    "CVT_PK_U8_F32": partial(_converting, 32, [F32, 32, 32], graphics.packed_byte),
    **{
        f"FREXP_EXP_I{min(f.width, 32)}_F{f.width}": partial(
            _converting, min(f.width, 32), [f], ops.frexp_exponent
        )
        for f in (F16, F32, F64)
    },
    **{f"DIV_FMAS_F{f.width}": partial(_scaled_fma, f) for f in (F32, F64)},
    **{f"CMP_CLASS_F{f.width}": partial(_class_test, f) for f in (F16, F32, F64)},
    **{
        f"CMP_{name}_F{f.width}": partial(_compare, outcomes, f)
        for outcomes, name in enumerate(_RELATIONS.split())
        for f in (F16, F32, F64)
    },
    **{
        f"{name}_MIX{half}_F{16 if half else 32}": partial(_mixed, name == "FMA", half)
        for name in ("FMA", "MAD")
        for half in ("", "LO", "HI")
    },
    "CNDMASK_B64_PSEUDO": _select64,
}


def meaning(name: str) -> InstructionMeaning | None:
    if found := re.fullmatch(rf"FPTRUNC_ROUND_{_FLOAT}_{_FLOAT}_PSEUDO(_t16|_fake16)?", name):
        return partial(_rounded_as_told, _FORMATS[found[1]], _FORMATS[found[2]])
    # The unit and the form change only which operands there are, and where a result goes.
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
    if stem.endswith("_LEGACY_F16"):  # There the word means gfx8's use of the halves, not a legacy product.
        return None
    return partial(_packed if found[1] else _arithmetic, FAMILIES[found[2]], _FORMATS[found[3]])
