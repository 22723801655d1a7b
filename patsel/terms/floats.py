"""Floats as terms. A float is its bit pattern, and a `Format` says how to read it.

Only operations that round have their own `Op`. Tests and comparisons are integer terms, which solve faster.
"""

import struct

from patsel.terms import ieee
from patsel.terms.ieee import Format, Rounding
from patsel.terms.ops import FloatParams, Op
from patsel.terms.term import FALSE, Term, concat, const, ite, make

F16, BF16, F32, F64 = Format(16, 5), Format(16, 8), Format(32, 8), Format(64, 11)
FORMATS = {"f16": F16, "bf16": BF16, "f32": F32, "f64": F64}


def number(f: Format, value: float) -> Term:
    return const(ieee.convert(f, F64, Rounding.EVEN, int.from_bytes(struct.pack(">d", value))), f.width)


def magnitude(a: Term) -> Term:
    return a.zext(a.width - 1)


def with_sign(a: Term, sign: Term) -> Term:
    return concat(sign, magnitude(a))


def negate(a: Term) -> Term:
    return with_sign(a, ~a.sign)


def absolute(a: Term) -> Term:
    return with_sign(a, FALSE)


def is_zero(a: Term) -> Term:
    return magnitude(a).eq(0)


def is_nan(f: Format, a: Term) -> Term:
    return magnitude(a).ugt(f.infinity)


def is_signalling(f: Format, a: Term) -> Term:
    return is_nan(f, a) & ~a.bit(f.fraction - 1)


def is_infinite(f: Format, a: Term) -> Term:
    return magnitude(a).eq(f.infinity)


def is_finite(f: Format, a: Term) -> Term:
    return magnitude(a).ult(f.infinity)


def is_tiny(f: Format, a: Term) -> Term:
    """Zero or denormal."""
    return a.extract(f.fraction, f.exponent).eq(0)


def is_negative(a: Term) -> Term:
    """Whether `a`, which must not be a NaN, is below zero."""
    return a.sign & ~is_zero(a)


def classes(f: Format, a: Term) -> Term:
    """The class of `a`, one-hot in ten bits. From bit 0: signalling NaN, quiet NaN, then -inf up to +inf."""
    tiny, signalling = is_tiny(f, a), is_signalling(f, a)
    sizes = [is_infinite(f, a), is_finite(f, a) & ~tiny, tiny & ~is_zero(a), is_zero(a)]
    negative, positive = ([size & sign for size in sizes] for sign in (a.sign, ~a.sign))
    return concat(*positive, *reversed(negative), is_nan(f, a) & ~signalling, signalling)


def flush(f: Format, a: Term, when: Term) -> Term:
    """`a`, with a denormal replaced by the zero of its sign if `when` holds."""
    return ite(when & is_tiny(f, a), a & f.sign, a)


def plain_nan(f: Format, a: Term) -> Term:
    """`a`, with any NaN replaced by the format's canonical NaN, as arithmetic does."""
    return ite(is_nan(f, a), a.like(f.nan), a)


def precedes(a: Term, b: Term) -> Term:
    """Whether `a` < `b`, with -0 below +0. Neither may be a NaN."""
    return ite(a.sign | b.sign, b.ult(a), a.ult(b))


def unordered(f: Format, a: Term, b: Term) -> Term:
    return is_nan(f, a) | is_nan(f, b)


def equal(f: Format, a: Term, b: Term) -> Term:
    return ~unordered(f, a, b) & (a.eq(b) | (is_zero(a) & is_zero(b)))


def less(f: Format, a: Term, b: Term) -> Term:
    return ~unordered(f, a, b) & precedes(a, b) & ~(is_zero(a) & is_zero(b))


def _operands(f: Format, *args: Term) -> tuple[Term, ...]:
    if any(arg.width != f.width for arg in args):
        raise TypeError(f"operands of a {f.width}-bit float operation have other widths")
    return args


def _apply(op: Op, f: Format, mode: Rounding, *args: Term) -> Term:
    return make(op, f.width, _operands(f, *args), FloatParams(f.exponent, mode).packed)


def add(f: Format, a: Term, b: Term, mode: Rounding = Rounding.EVEN) -> Term:
    return _apply(Op.FADD, f, mode, a, b)


def subtract(f: Format, a: Term, b: Term, mode: Rounding = Rounding.EVEN) -> Term:
    return add(f, a, negate(b), mode)


def multiply(f: Format, a: Term, b: Term, mode: Rounding = Rounding.EVEN) -> Term:
    return _apply(Op.FMUL, f, mode, a, b)


def divide(f: Format, a: Term, b: Term, mode: Rounding = Rounding.EVEN) -> Term:
    return _apply(Op.FDIV, f, mode, a, b)


def fused(f: Format, a: Term, b: Term, c: Term, mode: Rounding = Rounding.EVEN) -> Term:
    return _apply(Op.FMA, f, mode, a, b, c)


def square_root(f: Format, a: Term, mode: Rounding = Rounding.EVEN) -> Term:
    return _apply(Op.FSQRT, f, mode, a)


def integral(f: Format, a: Term, mode: Rounding) -> Term:
    return _apply(Op.FINTEGRAL, f, mode, a)


def scale(f: Format, a: Term, power: Term, mode: Rounding = Rounding.EVEN) -> Term:
    """`a` times two to the signed `power`."""
    return make(Op.FSCALE, f.width, (*_operands(f, a), power), FloatParams(f.exponent, mode).packed)


def convert(f: Format, source: Format, a: Term, mode: Rounding = Rounding.EVEN) -> Term:
    params = FloatParams(f.exponent, Rounding.EVEN if f.holds(source) else mode, source.exponent)
    return make(Op.FCONVERT, f.width, _operands(source, a), params.packed)


def from_integer(f: Format, a: Term, signed: bool, mode: Rounding = Rounding.EVEN) -> Term:
    params = FloatParams(f.exponent, mode)
    return make(Op.FFROM_INT, f.width, (a if signed else a.zext(a.width + 1),), params.packed)


def to_integer(f: Format, a: Term, width: int, signed: bool) -> Term:
    """Converts to an integer, rounding toward zero and saturating. A NaN gives 0."""
    if not signed:
        wide = to_integer(f, a, width + 1, True)
        return ite(wide.sign, const(0, width), wide.zext(width))
    return make(Op.FTO_INT, width, _operands(f, a), FloatParams(0, source=f.exponent).packed)


def exponent_of(f: Format, a: Term) -> Term:
    """floor(log2(|a|)) in 32 bits, for a finite `a` other than zero."""
    denormal = -a.zext(f.fraction).clz().zext(32) - f.bias
    return ite(is_tiny(f, a), denormal, a.extract(f.fraction, f.exponent).zext(32) - f.bias)
