"""Identities of IEEE arithmetic that a solver can't find in time at full width.

Each holds at every format and in every rounding mode, down to the bits of a NaN.
A wrong one would be a false proof.
"""

from patsel.terms import floats
from patsel.terms.ieee import Format, Rounding
from patsel.terms.ops import FloatParams, Op
from patsel.terms.term import TRUE, Term, all_of, any_of, ite, make

ROUND_TWICE_ALIKE = frozenset((Op.FADD, Op.FMUL, Op.FDIV, Op.FSQRT))


def rewrite(op: Op, width: int, args: tuple[Term, ...], value: int) -> Term | None:
    params = FloatParams.of(value)
    f = Format(width, params.exponent)
    match op:
        case Op.FADD:
            return _add(f, params.mode, *args)
        case Op.FMUL:
            product = _times_unit(f, *args)
            return None if product is None else floats.plain_nan(f, product)
        case Op.FDIV:
            return _divide(f, params.mode, *args)
        case Op.FMA:
            return _fused(f, params.mode, *args)
        case Op.FCONVERT if f == (args[0].width, params.source):
            return floats.plain_nan(f, args[0])
        case Op.FFROM_INT:
            return _from_integer(f, params.mode, args[0])
        case Op.FTO_INT if args[0].op is Op.FINTEGRAL and FloatParams.of(args[0].value).mode is Rounding.ZERO:
            return make(op, width, args[0].args, value)
    return None


def _from_integer(f: Format, mode: Rounding, a: Term) -> Term | None:
    """Drops an extension of the integer, and the mode where the conversion is exact."""
    if a.op is Op.SEXT or (a.op is Op.ZEXT and a.width > a.args[0].width + 1):
        return floats.from_integer(f, a.args[0], a.op is Op.SEXT, mode)
    if a.op is Op.AND and a.args[1].is_const and 0 < (used := a.args[1].value.bit_length()) < a.width - 1:
        return floats.from_integer(f, a.zext(used), False, mode)
    is_exact = a.width - 1 <= min(f.fraction + 1, f.bias)
    return floats.from_integer(f, a, True) if is_exact and mode is not Rounding.EVEN else None


def _times_unit(f: Format, a: Term, b: Term) -> Term | None:
    if not b.is_const or b.value & ~f.sign != f.one:
        return None
    return a if b.value == f.one else floats.negate(a)


def _neutral_zero(f: Format, mode: Rounding) -> int:
    """The zero that is the identity of addition in this mode. Adding the other zero changes only this one."""
    return 0 if mode is Rounding.DOWN else f.sign


def _add(f: Format, mode: Rounding, a: Term, b: Term) -> Term | None:
    if a is b:
        return floats.multiply(f, a, floats.number(f, 2), mode)
    if not b.is_const or b.value & ~f.sign:
        return None
    return floats.plain_nan(f, a if b.value == _neutral_zero(f, mode) else ite(floats.is_zero(a), b, a))


def _divide(f: Format, mode: Rounding, a: Term, b: Term) -> Term | None:
    """Rewrites division by a power of two as multiplication, if the power and its reciprocal are normal."""
    exponent, fraction = divmod(b.value & ~f.sign, 1 << f.fraction)
    if not b.is_const or fraction or not 0 < exponent < 2 * f.bias:
        return None
    return floats.multiply(f, a, floats.divide(f, b.like(f.one), b), mode)


def _fused(f: Format, mode: Rounding, a: Term, b: Term, c: Term) -> Term | None:
    if (a.is_const, a.order) > (b.is_const, b.order):
        return floats.fused(f, b, a, c, mode)
    if c.is_const and c.value == _neutral_zero(f, mode):
        return floats.multiply(f, a, b, mode)
    if c.is_const and not c.value & ~f.sign:
        # A nonzero product that rounds to zero keeps its own sign, since the sum is rounded only once.
        rounded = floats.multiply(f, a, b, mode)
        return ite((floats.is_zero(a) | floats.is_zero(b)) & floats.is_zero(rounded), c, rounded)
    product = _times_unit(f, a, b)
    return None if product is None else floats.add(f, product, c, mode)


def product_is_scale(product: Term) -> Term:
    """A lemma about an `FMUL`: if either factor is a power of two, the product is the other, scaled."""
    params = FloatParams.of(product.value)
    f, truth = Format(product.width, params.exponent), TRUE
    for a, b in (product.args, product.args[::-1]):
        scaled = floats.scale(f, floats.with_sign(a, a.sign ^ b.sign), floats.exponent_of(f, b), params.mode)
        truth &= ~_is_power_of_two(f, b) | product.eq(scaled)
    return truth


def by_magnitudes(term: Term) -> Term:
    """An equal term. Unless it rounds up or down, a product's or quotient's magnitude ignores the signs."""
    params = FloatParams.of(term.value)
    if term.op not in (Op.FMUL, Op.FDIV) or params.mode in (Rounding.UP, Rounding.DOWN):
        return term
    f, (a, b) = Format(term.width, params.exponent), term.args
    size = make(term.op, term.width, (floats.absolute(a), floats.absolute(b)), term.value)
    return ite(floats.is_nan(f, size), term.like(f.nan), floats.with_sign(size, a.sign ^ b.sign))


def rounds_twice(narrow: Term, wide: Term) -> Term:
    """A lemma about two operations: one done in a wider format and rounded to nearest again gives the same.

    Twice the precision and two bits are known to be enough. A subnormal product needs three times.
    """
    ours, theirs = FloatParams.of(narrow.value), FloatParams.of(wide.value)
    f, g = Format(narrow.width, ours.exponent), Format(wide.width, theirs.exponent)
    is_enough = g.fraction + 1 >= 3 * (f.fraction + 1) and g.exponent >= f.exponent
    is_enough |= (f, g) == (floats.F16, floats.F32)  # No product of these is subnormal.
    if narrow.op is not wide.op or not is_enough or {ours.mode, theirs.mode} != {Rounding.EVEN}:
        return TRUE
    extended = [floats.convert(g, f, each) for each in narrow.args]
    orders = [extended, extended[::-1]] if narrow.op in (Op.FADD, Op.FMUL) else [extended]
    same = any_of(all_of(a.eq(b) for a, b in zip(order, wide.args, strict=True)) for order in orders)
    return ~same | narrow.eq(floats.convert(f, g, wide))


def negates_alike(ours: Term, theirs: Term) -> Term:
    """A lemma about two `FMA`s: if they round to nearest even, negating the exact sum negates the result.

    A zero or a NaN may keep its sign.
    """
    params = FloatParams.of(ours.value)
    if (ours.width, ours.value) != (theirs.width, theirs.value) or params.mode is not Rounding.EVEN:
        return TRUE
    f, (a, b, c), (x, y, z) = Format(ours.width, params.exponent), ours.args, theirs.args
    orders = (a, b), (b, a)
    factors = any_of(p.eq(floats.negate(u)) & q.eq(v) for p, q in orders for u, v in ((x, y), (y, x)))
    keeps = ours.eq(theirs) & (floats.is_zero(ours) | ours.eq(f.nan))
    flips = ours.eq(floats.negate(theirs)) & ~floats.is_nan(f, ours)
    return ~(factors & c.eq(floats.negate(z))) | keeps | flips


def _is_power_of_two(f: Format, a: Term) -> Term:
    fraction = a.zext(f.fraction)
    one_bit = fraction.ne(0) & (fraction & (fraction - 1)).eq(0)
    return ite(floats.is_tiny(f, a), one_bit, floats.is_finite(f, a) & fraction.eq(0))
