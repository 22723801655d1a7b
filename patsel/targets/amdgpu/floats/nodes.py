"""AMDGPU's own float nodes and intrinsics, by opcode. Most stand for one of the ALU's operations."""

from functools import partial

from patsel.semantics.arithmetic import joined
from patsel.semantics.call import Element, NodeCall, NodeMeaning, elementwise
from patsel.semantics.isd import float_freedom as freedom
from patsel.semantics.isd.float_freedom import computing, floating
from patsel.semantics.isd.floats import class_test
from patsel.semantics.rounding import rounded
from patsel.semantics.values import Value
from patsel.targets.amdgpu.floats import division, graphics
from patsel.targets.amdgpu.floats import operations as ops
from patsel.targets.amdgpu.floats.families import FAMILIES
from patsel.targets.amdgpu.floats.modes import MODES
from patsel.targets.amdgpu.isa_area import by_opcode
from patsel.terms import Term, floats
from patsel.terms.floats import F16, F32
from patsel.terms.ieee import Format, Rounding

# For each family: its `AMDGPUISD` node and its intrinsic, where it has them.
_NAMES = {
    "MUL_LEGACY": ("FMUL_LEGACY", "fmul_legacy"),
    "MAD": ("FMAD_FTZ", "fmad_ftz"),
    "LDEXP": ("LDEXP", "ldexp"),
    "MED3": ("FMED3", "fmed3"),
    "EXP": ("EXP", "exp2"),
    "SIN": ("SIN_HW", "sin"),
    "COS": ("COS_HW", "cos"),
    **{
        name: (f"F{name}", "")
        for name in ("MIN3", "MAX3", "MINIMUM3", "MAXIMUM3", "MIN_LEGACY", "MAX_LEGACY")
    },
    **{name: (name, name.lower()) for name in ("FRACT", "LOG", "RCP", "RSQ", "DIV_FIXUP", "TRIG_PREOP")},
    **{name: (name, name.lower()) for name in ("RCP_LEGACY", "RSQ_LEGACY", "RSQ_CLAMP")},
    **{name: ("", name.lower()) for name in ("SQRT", "TANH", "FREXP_MANT", "LOG_CLAMP")},
    **{name: ("", name.lower()) for name in ("CUBEID", "CUBESC", "CUBETC", "CUBEMA")},
    "RCP_IFLAG": ("RCP_IFLAG", ""),
}


def _half_bits(call: NodeCall, f: Format, a: Term) -> Element:
    """AMDGPU's `FP_TO_FP16`. Unlike the generic node, it guarantees that the upper bits are zero."""
    value = freedom.result(call, F16, rounded(call.context, floats.convert, F16, f, a))
    return Element(value.bits.zext(call.element.bits), value.poison)


def _pair(call: NodeCall) -> list[Value]:
    halves = [floats.convert(F16, F32, freedom.operand(call, F32, a.bits), Rounding.ZERO) for a in call.args]
    bits = joined([freedom.result(call, F16, half).bits for half in halves])
    return [Value.of(call.type, bits, call.args[0].any_poison | call.args[1].any_poison)]


def _normalized_pair(signed: bool, call: NodeCall) -> list[Value]:
    args = (freedom.operand(call, F32, a.bits) for a in call.args)
    bits = graphics.normalized_pair(signed, call.context, F32, *args)
    return [Value.of(call.type, bits, call.args[0].any_poison | call.args[1].any_poison)]


def _scaled_fma(call: NodeCall, a: Term, b: Term, c: Term, scales: Term) -> Element:
    """`DIV_FMAS` may flush its operands like any node. Its instruction doesn't, so choice 0 doesn't."""
    context, f = call.context, freedom.format_of(call.type)
    flushes = MODES.flushing(context, f).inputs & context.new_choice("flushes denormals", 1)
    a, b, c = (floats.flush(f, x, flushes) for x in (a, b, c))
    return freedom.result(call, f, division.scaled_fma(context, f, a, b, c, scales))


def _exponent(call: NodeCall, f: Format, a: Term) -> Term:
    return ops.frexp_exponent(call.context, f, a).sext(call.element.bits)


_MEANINGS: list[tuple[str, str, NodeMeaning]] = [
    *(
        (node, intrinsic, computing(len(FAMILIES[name].sources), FAMILIES[name].operation))
        for name, (node, intrinsic) in _NAMES.items()
    ),
    *((f"CVT_F32_UBYTE{n}", "", computing(1, partial(ops.byte_to_float, n))) for n in range(4)),
    ("CVT_PKNORM_I16_F32", "cvt_pknorm_i16", partial(_normalized_pair, True)),
    ("CVT_PKNORM_U16_F32", "cvt_pknorm_u16", partial(_normalized_pair, False)),
    ("", "fma_legacy", computing(3, ops.legacy_fused_intrinsic)),
    ("CLAMP", "", computing(1, ops.clamp)),
    ("DIV_FMAS", "div_fmas", elementwise(4, _scaled_fma)),
    ("FP_CLASS", "class", elementwise(2, class_test)),
    ("FP_TO_FP16", "", floating(1, _half_bits)),
    ("CVT_PKRTZ_F16_F32", "cvt_pkrtz", _pair),
    ("", "frexp_exp", floating(1, _exponent)),
    ("", "cvt_off_f32_i4", computing(1, ops.sixteenths)),
    ("", "cvt_pk_u8_f32", computing(3, graphics.packed_byte)),
]

NODES = by_opcode(_MEANINGS)
