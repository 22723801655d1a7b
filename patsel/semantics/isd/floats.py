"""The generic float nodes, by opcode. A `STRICT_` node is its plain form in any rounding mode."""

from collections.abc import Sequence
from functools import cache, partial

from patsel.semantics import arithmetic as math
from patsel.semantics import float_functions as functions
from patsel.semantics.call import Element, NodeCall, NodeMeaning, elementwise
from patsel.semantics.isd import float_freedom as freedom
from patsel.semantics.isd import shuffle
from patsel.semantics.isd.float_freedom import computing, exact, floating, format_of, rounding
from patsel.semantics.rounding import by_mode, open_rounding, rounded
from patsel.semantics.values import Value, element_of
from patsel.terms import FALSE, TRUE, Term, concat, floats, ite
from patsel.terms.ieee import Format, Rounding

ROUNDINGS = {
    "FFLOOR": Rounding.DOWN,
    "FCEIL": Rounding.UP,
    "FTRUNC": Rounding.ZERO,
    "FROUND": Rounding.AWAY,
    "FROUNDEVEN": Rounding.EVEN,
}


def _multiply_add(call: NodeCall, f: Format, a: Term, b: Term, c: Term) -> Term:
    """An unfused multiply-add, which rounds twice."""
    context = call.context
    flushing, product = context.float_modes.flushing(context, f), rounded(context, floats.multiply, f, a, b)
    product = freedom.may_flush(call, f, product, flushing.inputs | flushing.outputs)
    return rounded(context, floats.add, f, product, c)


def _min_max_num(greatest: bool, call: NodeCall, f: Format, a: Term, b: Term) -> Term:
    # LLVM lets `minnum` treat a signalling NaN as a quiet one, or not.
    signals = functions.either_signals(f, a, b) & ~call.context.new_choice("ignores a signalling NaN", 1)
    return functions.min_max(f, a, b, greatest, signals)


def _min_max_forms(name: str, greatest: bool) -> dict[str, NodeMeaning]:
    def ieee(f: Format, a: Term, b: Term) -> Term:
        return functions.min_max(f, a, b, greatest, functions.either_signals(f, a, b))

    return {
        f"F{name}NUM": floating(2, partial(_min_max_num, greatest)),
        f"F{name}NUM_IEEE": computing(2, exact(ieee)),
        f"F{name}IMUM": computing(2, exact(functions.min_max_or_nan, greatest=greatest)),
        f"F{name}IMUMNUM": computing(2, exact(functions.min_max, greatest=greatest, force_nan=FALSE)),
    }


def _canonicalize(call: NodeCall, a: Term) -> Element:
    """`fcanonicalize` exists to quiet and flush, so unlike other nodes it can't skip either."""
    context, f = call.context, format_of(call.type)
    flushing = context.float_modes.flushing(context, f)
    flushed = floats.flush(f, freedom.operand(call, f, a), flushing.inputs & flushing.outputs)
    flushed = freedom.may_flush(call, f, flushed, flushing.outputs)
    return Element(freedom.any_nan(call, f, flushed, quiet=TRUE), freedom.violates_flags(call, f, a))


def _fraction_and_power(call: NodeCall) -> list[Value]:
    """`frexp`. Both results see the same flushing, and the power of an infinity or a NaN may be anything."""
    f, width = format_of(call.type), element_of(call.types[1]).bits
    operand = cache(partial(freedom.operand, call, f))

    def fraction(_: NodeCall, a: Term) -> Element:
        return freedom.result(call, f, functions.frexp_fraction(f, operand(a)))

    def power(_: NodeCall, a: Term) -> Term:
        exact = functions.frexp_power(f, operand(a)).sext(width)
        return ite(floats.is_finite(f, a), exact, call.context.new_choice("power", width))

    return [*elementwise(1, fraction, power)(call)]


def _convert(call: NodeCall, f: Format, a: Term) -> Term:
    return rounded(call.context, floats.convert, format_of(call.type), f, a)


def _convert_as_told(call: NodeCall, f: Format, a: Term, mode: Term) -> Element:
    value = by_mode(mode, {int(r): r for r in Rounding}, partial(floats.convert, format_of(call.type), f, a))
    return Element(value, mode.ugt(max(Rounding)))


def _out_of_range(f: Format, a: Term, width: int, signed: bool) -> Term:
    return floats.is_nan(f, a) | ~math.fits(floats.to_integer(f, a, width + 2, True), width, signed)


def _to_integer(signed: bool, call: NodeCall, f: Format, a: Term) -> Element:
    width = call.element.bits
    return Element(floats.to_integer(f, a, width, signed), _out_of_range(f, a, width, signed))


def _to_integer_saturating(signed: bool, call: NodeCall, f: Format, a: Term) -> Term:
    width = element_of(call.type_operand()).bits if call.symbols else call.element.bits
    return math.extend(floats.to_integer(f, a, width, signed), call.element.bits, signed)


def _to_nearest_integer(integral: freedom.FloatFunction) -> NodeMeaning:
    def convert(call: NodeCall, f: Format, a: Term) -> Term:
        whole, width = integral(call.context, f, a), call.element.bits
        anything = call.context.new_choice("out of range", width)
        return ite(_out_of_range(f, whole, width, True), anything, floats.to_integer(f, whole, width, True))

    return floating(1, convert)


def _from_integer(signed: bool, call: NodeCall, f: Format, a: Term) -> Element:
    value = rounded(call.context, floats.from_integer, f, a, signed)
    return Element(value, FALSE if signed else call.flag("nneg") & a.sign)


def _from_bits(source: Format, call: NodeCall, f: Format, a: Term) -> Term:
    return floats.convert(f, source, freedom.operand(call, source, a.extract(0, source.width)))


def to_bits(narrow: Format, call: NodeCall, f: Format, a: Term) -> Element:
    """Convert to a narrower float, returned in an integer whose upper bits are free."""
    value = freedom.result(call, narrow, rounded(call.context, floats.convert, narrow, f, a))
    spare = call.element.bits - narrow.width
    upper = [call.context.new_choice("upper bits", spare)] if spare else []
    return Element(concat(*upper, value.bits), value.poison)


def class_test(call: NodeCall, a: Term, mask: Term) -> Term:
    return call.boolean(functions.in_classes(format_of(call.args[0].type), a, mask), call.type)


def _sign_change(meaning: NodeMeaning, call: NodeCall) -> list[Value]:
    return [freedom.with_flags(call, value) for value in meaning(call)]


def _strict(meaning: NodeMeaning, call: NodeCall) -> Sequence[Value]:
    open_rounding(call.context, [call.operator.opcode])
    return meaning(call)


_PLAIN: dict[str, NodeMeaning] = {
    "FADD": computing(2, rounding(floats.add)),
    "FSUB": computing(2, rounding(floats.subtract)),
    "FMUL": computing(2, rounding(floats.multiply)),
    "FDIV": computing(2, rounding(floats.divide)),
    "FMA": computing(3, rounding(floats.fused)),
    "FMAD": floating(3, _multiply_add),
    "FSQRT": computing(1, rounding(floats.square_root)),
    "FLDEXP": computing(2, rounding(floats.scale)),
    "FPOW": computing(2, functions.power),
    **{name: computing(1, exact(floats.integral, mode=mode)) for name, mode in ROUNDINGS.items()},
    **dict.fromkeys(("FRINT", "FNEARBYINT"), computing(1, rounding(floats.integral))),
    **{
        f"F{name.upper()}": computing(count, functions.transcendental(name, special))
        for name, (count, special) in functions.SPECIAL.items()
    },
    **_min_max_forms("MIN", False),
    **_min_max_forms("MAX", True),
    "FP_EXTEND": floating(1, _convert),
    "FP_ROUND": floating(1, _convert),
    "FPTRUNC_ROUND": floating(2, _convert_as_told),
    "FP_TO_SINT": floating(1, partial(_to_integer, True)),
    "FP_TO_UINT": floating(1, partial(_to_integer, False)),
    "FP_TO_SINT_SAT": floating(1, partial(_to_integer_saturating, True)),
    "FP_TO_UINT_SAT": floating(1, partial(_to_integer_saturating, False)),
    **dict.fromkeys(("LRINT", "LLRINT"), _to_nearest_integer(rounding(floats.integral))),
    **dict.fromkeys(("LROUND", "LLROUND"), _to_nearest_integer(exact(floats.integral, mode=Rounding.AWAY))),
    "SINT_TO_FP": floating(1, partial(_from_integer, True)),
    "UINT_TO_FP": floating(1, partial(_from_integer, False)),
    "FP16_TO_FP": floating(1, partial(_from_bits, floats.F16)),
    "BF16_TO_FP": floating(1, partial(_from_bits, floats.BF16)),
    "FP_TO_FP16": floating(1, partial(to_bits, floats.F16)),
    "FP_TO_BF16": floating(1, partial(to_bits, floats.BF16)),
}

NODES: dict[str, NodeMeaning] = {
    **_PLAIN,
    **{f"STRICT_{name}": partial(_strict, meaning) for name, meaning in _PLAIN.items()},
    **{name: partial(_sign_change, shuffle.NODES[name]) for name in ("FNEG", "FABS", "FCOPYSIGN")},
    "FCANONICALIZE": elementwise(1, _canonicalize),
    "FFREXP": _fraction_and_power,
    "IS_FPCLASS": elementwise(2, class_test),
    "FGETSIGN": elementwise(1, lambda call, a: a.sign.zext(call.element.bits)),
}
