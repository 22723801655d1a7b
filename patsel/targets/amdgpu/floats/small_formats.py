"""Conversions to and from floats of 4 to 8 bits, and stochastic rounding to 16.

Overflow and the wider format's denormals depend on modes that aren't modelled, so those results are opaque.
"""

from typing import NamedTuple

from patsel.semantics.context import ProofContext
from patsel.targets.amdgpu.subtargets import GFX10, since
from patsel.terms import FALSE, TRUE, Term, concat, const, floats, ite
from patsel.terms.floats import F32
from patsel.terms.ieee import Format

_POWER_BITS = 11  # For a signed sum of exponents.


class Small(NamedTuple):
    name: str
    exponent: int
    fraction: int
    bias: int
    largest: int  # The bits of the largest finite magnitude.
    infinite: bool = False  # `largest + 1` is an infinity. Any other larger magnitude is a NaN.
    unsigned_zero: bool = False  # The bits of -0 encode its NaN.
    signed: bool = True

    @property
    def width(self) -> int:
        return self.signed + self.exponent + self.fraction


FORMATS = {
    small.name: small
    for small in (
        Small("fp8", 4, 3, 7, 0x7E),
        Small("bf8", 5, 2, 15, 0x7B, infinite=True),
        Small("fp8 fnuz", 4, 3, 8, 0x7F, unsigned_zero=True),
        Small("bf8 fnuz", 5, 2, 16, 0x7F, unsigned_zero=True),
        Small("e5m3", 5, 3, 15, 0xFE, signed=False),
        Small("fp6", 2, 3, 1, 0x1F),
        Small("bf6", 3, 2, 3, 0x1F),
        Small("fp4", 2, 1, 1, 0x7),
        Small("f16", 5, 10, 15, 0x7BFF, infinite=True),
        Small("bf16", 8, 7, 127, 0x7F7F, infinite=True),
    )
}


def native(context: ProofContext, name: str) -> Small:
    """gfx942 has the FNUZ formats of 8 bits. Later processors have OCP's."""
    if name in ("fp8", "bf8") and not since(context, GFX10) and not context.fact("hasGFX950Insts()"):
        return FORMATS[f"{name} fnuz"]
    return FORMATS[name]


def _scaling(scale: Term | None) -> tuple[list[Term], Term, Term]:
    """An f32 scale's exponent field, its unbiased exponent, and whether it is finite. Nothing else counts."""
    if scale is None:
        return [], const(0, _POWER_BITS), TRUE
    field = scale.extract(F32.fraction, F32.exponent)
    return [field], field.zext(_POWER_BITS) - F32.bias, field.ne(-1)


def _open(context: ProofContext, name: str, args: list[Term], width: int) -> Term:
    return context.function(name, args, width, opaque="a conversion that the manual leaves open")


def widen(
    context: ProofContext, small: Small, f: Format, a: Term, scale: Term | None = None, tag: str = ""
) -> Term:
    """Convert `a` to `f`, times the scale. Elements with one `tag` share a function, at quadratic cost."""
    fields, shift, scalable = _scaling(scale)
    size, digits = a.zext(small.exponent + small.fraction), a.zext(small.fraction)
    sign, exponent = a.sign if small.signed else FALSE, a.extract(small.fraction, small.exponent)
    tiny, zeros = exponent.eq(0), digits.clz()
    power = ite(tiny, -zeros.zext(_POWER_BITS), exponent.zext(_POWER_BITS)) + (f.bias - small.bias) + shift
    fraction = ite(tiny, digits << zeros << 1, digits).zext(f.fraction) << (f.fraction - small.fraction)
    value = ite(
        size.eq(0), sign.zext(f.width) << (f.width - 1), concat(sign, power.zext(f.exponent), fraction)
    )
    special = sign & size.eq(0) if small.unsigned_zero else size.ugt(small.largest)
    infinite = size.eq(small.largest + 1) if small.infinite else FALSE
    known = ~special & scalable & (size.eq(0) | (power - 1).ult(2 * f.bias))
    if scale is None:
        value, known = ite(infinite, floats.with_sign(value.like(f.infinity), sign), value), known | infinite
    nan = _open(context, f"the NaN of e{f.exponent}", [], f.width)
    other = _open(context, f"{small.name} to e{f.exponent}{tag}", [a, *fields], f.width)
    return ite(known, value, ite(special & ~infinite, ite(floats.is_nan(f, nan), nan, f.nan), other))


def narrow(
    context: ProofContext,
    small: Small,
    f: Format,
    a: Term,
    scale: Term | None = None,
    seed: Term | None = None,
    tag: str = "",
) -> Term:
    """Convert `a / scale`, to nearest even. With a seed, an unknown function picks either neighbour."""
    fields, shift, scalable = _scaling(scale)
    name, args = f"e{f.exponent} to {small.name}{tag}", [a, *fields, *([] if seed is None else [seed])]
    power = a.extract(f.fraction, f.exponent).zext(_POWER_BITS) + (small.bias - f.bias) - shift
    tiny, width = power.slt(1), f.fraction + 3
    dropped = ite(tiny, power.like(1) - power, 0) + (f.fraction - small.fraction)
    dropped = ite(dropped.ult(width), dropped, width - 1).zext(width)
    digits = a.zext(f.fraction).zext(width) | 1 << f.fraction
    whole = digits.lshr(dropped)
    rest, half = digits - (whole << dropped), digits.like(1) << (dropped - 1)
    if seed is None:
        up = rest.ugt(half) | (rest.eq(half) & whole.bit(0))
    else:
        up = rest.ne(0) & _open(context, f"{name} rounds up", args, 1)
    # The leading one, and a carry out of the rounding, add into the exponent's field.
    total = _POWER_BITS + small.fraction
    size = (ite(tiny, power.like(0), power - 1).zext(total) << small.fraction) + whole.zext(total)
    size = ite(floats.is_zero(a), size.like(0), size + up.zext(total))
    ordinary = floats.is_finite(f, a) & ~floats.is_tiny(f, a) & ~(tiny if small.width == 16 else FALSE)
    known = scalable & (floats.is_zero(a) | (ordinary & size.ule(small.largest)))
    if not small.signed:
        return ite(known & ~a.sign, size.zext(small.width), _open(context, name, args, small.width))
    sign = a.sign & size.ne(0) if small.unsigned_zero else a.sign
    return ite(known, concat(sign, size.zext(small.width - 1)), _open(context, name, args, small.width))
