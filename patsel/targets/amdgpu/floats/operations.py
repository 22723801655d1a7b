"""The float ALU's operations on operand values. AMDGPU's own float nodes share them."""

from collections.abc import Callable
from functools import partial

from patsel.semantics import float_functions as functions
from patsel.semantics.context import ProofContext
from patsel.semantics.float_functions import SpecialCases
from patsel.semantics.isd.float_freedom import FloatFunction, exact, rounding
from patsel.semantics.rounding import rounded
from patsel.targets.amdgpu.floats import modes
from patsel.targets.amdgpu.subtargets import GFX7, since
from patsel.terms import TRUE, Term, floats, ite, mask
from patsel.terms.floats import F32, is_infinite, is_nan, is_zero
from patsel.terms.ieee import Format, Rounding


def undocumented(context: ProofContext, what: str) -> Term:
    """An opaque bit for behaviour that the ISA doesn't document. It is the same at every use."""
    return context.function(what, [], 1, opaque=what)


def min_max(greatest: bool, context: ProofContext, f: Format, a: Term, b: Term) -> Term:
    signals = modes.ieee(context) & modes.has_mode_bits(context) & functions.either_signals(f, a, b)
    return functions.min_max(f, a, b, greatest, signals)


minimum, maximum = partial(min_max, False), partial(min_max, True)


def chained(first: FloatFunction, second: FloatFunction) -> FloatFunction:
    return lambda context, f, a, b, c: second(context, f, first(context, f, a, b), c)


def median(context: ProofContext, f: Format, a: Term, b: Term, c: Term) -> Term:
    top = chained(maximum, maximum)(context, f, a, b, c)
    of_bc, of_ac, of_ab = (maximum(context, f, *pair) for pair in ((b, c), (a, c), (a, b)))
    middle = ite(floats.equal(f, top, a), of_bc, ite(floats.equal(f, top, b), of_ac, of_ab))
    has_nan = floats.unordered(f, a, b) | is_nan(f, c)
    return ite(has_nan, chained(minimum, minimum)(context, f, a, b, c), middle)


def legacy_min_max(greatest: bool, context: ProofContext, f: Format, a: Term, b: Term) -> Term:
    """A legacy min or max is a compare and a select, so a NaN picks the second operand."""
    name = "max" if greatest else "min"
    tie = floats.equal(f, a, b) & undocumented(context, f"which zero a legacy {name} picks")
    return floats.plain_nan(f, ite((floats.less(f, b, a) if greatest else floats.less(f, a, b)) | tie, a, b))


def clamp(context: ProofContext, f: Format, a: Term) -> Term:
    """Clamp to the range from 0 to 1."""
    keeps_sign = is_zero(a) & undocumented(context, "whether a clamp keeps -0")
    number = ite(a.sign & ~keeps_sign, a.like(0), ite(floats.magnitude(a).ugt(f.one), a.like(f.one), a))
    return ite(is_nan(f, a), ite(modes.clamps_nan(context), a.like(0), f.nan), number)


def legacy_product(context: ProofContext, f: Format, a: Term, b: Term) -> Term:
    return ite(is_zero(a) | is_zero(b), a.like(0), rounded(context, floats.multiply, f, a, b))


def legacy_fused(context: ProofContext, f: Format, a: Term, b: Term, c: Term) -> Term:
    return ite(is_zero(a) | is_zero(b), floats.plain_nan(f, c), rounded(context, floats.fused, f, a, b, c))


def legacy_fused_intrinsic(context: ProofContext, f: Format, a: Term, b: Term, c: Term) -> Term:
    """LLVM defines the product as +0, which turns an addend of -0 into +0. AMD's pseudocode passes it on."""
    adds = (is_zero(a) | is_zero(b)) & is_zero(c) & undocumented(context, "whether a legacy fma adds its +0")
    return ite(adds, c.like(0), legacy_fused(context, f, a, b, c))


def without_denormals(operation: FloatFunction) -> FloatFunction:
    def flushed(context: ProofContext, f: Format, *args: Term) -> Term:
        return floats.flush(f, operation(context, f, *(floats.flush(f, a, TRUE) for a in args)), TRUE)

    return flushed


def multiply_add(product: FloatFunction) -> FloatFunction:
    """An unfused multiply-add, which rounds twice and flushes denormals in every mode."""
    return without_denormals(chained(without_denormals(product), rounding(floats.add)))


def fraction(context: ProofContext, f: Format, a: Term) -> Term:
    """`a - floor(a)`, kept below 1 where it would round to 1, except on gfx6 (`hasFractBug`)."""
    difference = rounded(context, floats.subtract, f, a, floats.integral(f, a, Rounding.DOWN))
    if not since(context, GFX7):
        return difference
    return ite(difference.eq(f.one), a.like(f.one - 1), difference)


frexp_exponent, frexp_mantissa = exact(functions.frexp_power), exact(functions.frexp_fraction)


def _reciprocal(f: Format, a: Term) -> SpecialCases:
    sign = a & f.sign
    return [(is_zero(a), sign | f.infinity), (is_infinite(f, a), sign), (floats.magnitude(a).eq(f.one), a)]


def _root(f: Format, a: Term) -> SpecialCases:
    return [(floats.is_negative(a), f.nan), (is_zero(a) | is_infinite(f, a) | a.eq(f.one), a)]


def _approximation(
    name: str, special: Callable[[Format, Term], SpecialCases], *example: tuple[float, float]
) -> FloatFunction:
    """An approximation, exact only in its special cases and the manual's example. At f32 it flushes."""

    def cases(f: Format, a: Term) -> SpecialCases:
        exact = [(a.eq(floats.number(f, x)), floats.number(f, y)) for x, y in example if f == F32]
        return [*special(f, a), *exact]

    operation = functions.transcendental(name, cases, hardware=True)
    return lambda context, f, a: (without_denormals(operation) if f == F32 else operation)(context, f, a)


APPROXIMATIONS: dict[str, FloatFunction] = {
    "RCP": _approximation("rcp", _reciprocal, (-2, -0.5)),
    "RSQ": _approximation("rsq", lambda f, a: [(floats.is_negative(a), f.nan), *_reciprocal(f, a)], (4, 0.5)),
    "SQRT": _approximation("sqrt", _root, (4, 2)),
    "EXP": _approximation("exp2", functions.exponential),
    "LOG": _approximation("log2", functions.logarithm),
    "SIN": functions.transcendental("sin of turns", functions.sine, hardware=True),
    "COS": functions.transcendental("cos of turns", functions.cosine, hardware=True),
    "TANH": functions.transcendental("tanh", functions.hyperbolic_tangent, hardware=True),
}


def bounded(operation: FloatFunction, legacy: bool) -> FloatFunction:
    """An infinite result becomes the largest number of its sign, or zero in the legacy form."""

    def finite(context: ProofContext, f: Format, a: Term) -> Term:
        value = operation(context, f, a)
        return ite(is_infinite(f, value), value & f.sign if legacy else value - 1, value)

    return finite


def byte_to_float(index: int, _: ProofContext, f: Format, a: Term) -> Term:
    return floats.from_integer(f, a.extract(8 * index, 8), False)


def sixteenths(_: ProofContext, f: Format, a: Term) -> Term:
    value = a.like(0)
    for number in range(-8, 8):
        value = ite(a.zext(4).eq(number & mask(4)), floats.number(f, number / 16), value)
    return value


def rounded_to_integer(half_up: bool, context: ProofContext, f: Format, a: Term) -> Term:
    if half_up:
        flushing = modes.MODES.flushing(context, f)
        a = rounded(context, floats.add, f, a, floats.number(f, 0.5))
        a = floats.flush(f, a, flushing.inputs | flushing.outputs)
    return floats.to_integer(f, floats.integral(f, a, Rounding.DOWN), 32, True)
