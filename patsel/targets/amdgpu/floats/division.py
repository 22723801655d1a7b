"""The steps of a division, and of a sine's range reduction."""

from patsel.semantics.context import WIRING_ONLY, ProofContext
from patsel.semantics.rounding import rounded
from patsel.targets.amdgpu.floats.dots import factors
from patsel.targets.amdgpu.subtargets import GFX7, since
from patsel.terms import Term, floats, ite
from patsel.terms.floats import F16, is_finite, is_infinite, is_zero
from patsel.terms.ieee import Format

_TWO_OVER_PI = (0x3FE45F306DC9C882, 0x3C94A7F09D5F47D4)  # The first two 53-bit segments of 2/pi.
_UNSHIFTED = 1077  # The largest exponent field at which the segments start at the binary point.


def scaled_fma(context: ProofContext, f: Format, a: Term, b: Term, c: Term, scales: Term) -> Term:
    """`V_DIV_FMAS`. Scaling is uninterpreted: the pseudocode only scales up, but `V_DIV_SCALE` also down."""
    value = rounded(context, floats.fused, f, a, b, c)
    if scales.is_const and not scales.value:
        return value
    context.assume("how div_fmas scales is uninterpreted")
    estimate = rounded(context, floats.multiply, f, value, floats.number(f, 2.0**f.width))
    scaled = context.estimated("a scaled div_fmas", [*factors(a, b), c], estimate)
    return ite(scales, floats.plain_nan(f, scaled), value)


def _exponent(f: Format, a: Term) -> Term:
    return a.extract(f.fraction, f.exponent).zext(f.exponent + 2)


def scale(context: ProofContext, f: Format, a: Term, below: Term, above: Term) -> tuple[Term, Term]:
    """`V_DIV_SCALE`: its value and its flag. Where it may scale, both are opaque: the text has slips."""
    divisor, dividend = _exponent(f, below), _exponent(f, above)
    gap = dividend - divisor
    normal = divisor.ne(0) & divisor.ult(2 * f.bias - 1) & is_finite(f, above) & dividend.ugt(f.fraction + 1)
    plain = normal & gap.slt(3 * (f.bias + 1) // 4) & ~gap.slt(2 - f.bias)
    both = context.function("div_scale", [a, below, above], f.width + 1, opaque="how div_scale scales")
    # gfx6's flag is unreliable.
    flag = both.sign & ~plain if since(context, GFX7) else both.sign
    return floats.plain_nan(f, ite(plain, a, both.zext(f.width))), flag


def fixup(context: ProofContext, f: Format, quotient: Term, below: Term, above: Term) -> Term:
    """Gives `quotient` the sign of `above / below`, or replaces it where that is a special case."""
    # A NaN quotient means that an earlier step overflowed. The pseudocode's test for that is unreachable.
    lost = context.function("div_fixup of a NaN", [], f.width - 1, opaque="what div_fixup makes of a NaN")
    size = ite(floats.is_nan(f, quotient), lost, floats.magnitude(quotient))
    if f != F16:
        size = ite((_exponent(f, above) - _exponent(f, below)).slt(-f.bias - f.fraction), size.like(0), size)
    size = ite(is_infinite(f, below) | is_zero(above), size.like(0), size)
    size = ite(is_zero(below) | is_infinite(f, above), size.like(f.infinity), size)
    invalid = (is_zero(below) & is_zero(above)) | (~is_finite(f, below) & ~is_finite(f, above))
    value = floats.plain_nan(f, floats.with_sign(size.zext(f.width), below.sign ^ above.sign))
    return ite(invalid | floats.unordered(f, below, above), value.like(f.nan), value)


def two_over_pi(context: ProofContext, f: Format, a: Term, segment: Term) -> Term:
    """`V_TRIG_PREOP`: a segment of 2/pi, picked by the exponent of `a` and the low bits of `segment`."""
    context.assume(WIRING_ONLY)
    exponent, segment = _exponent(f, a), segment.zext(5)
    estimate = ite(segment.eq(0), a.like(_TWO_OVER_PI[0]), _TWO_OVER_PI[1])
    usable = exponent.ule(_UNSHIFTED) & segment.ult(2)
    return floats.plain_nan(f, context.estimated("trig_preop", [exponent, segment], estimate, usable))
