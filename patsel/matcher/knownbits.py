"""The known-bits and sign-bits analysis, as one transfer function for each opcode.

The functions are terms, so the same ones are proved sound, run by `select` and written into generated code.
Values are zero-extended to 64 bits: what lies above a value's width is known to be zero.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from patsel.cxx.facts import EXTENSIONS
from patsel.terms import Term, const, ite, var


class Known(NamedTuple):
    zero: Term
    one: Term
    signs: Term  # The number of known sign bits: at least 1, and at most the width.

    @property
    def maximum(self) -> Term:
        return ~self.zero


WIDTH, NARROW, VALUE, EXTENSION = (var(name, 64) for name in ("width", "narrow", "value", "extension"))
A, B, C = (Known(*(var(f"{name}_{part}", 64) for part in Known._fields)) for name in "abc")
# `NARROW` is the width in memory, or of the type that the node names, or else of its first operand.
PARAMETERS = (WIDTH, NARROW, VALUE, EXTENSION, *A, *B, *C)

_0, _1, _64 = (const(value, 64) for value in (0, 1, 64))


def _low(count: Term) -> Term:
    return (_1 << count) - 1


def _min(a: Term, b: Term) -> Term:
    return ite(a.ult(b), a, b)


def _max(a: Term, b: Term) -> Term:
    return ite(a.ult(b), b, a)


def _saturating_sub(a: Term, b: Term) -> Term:
    """`a - b`, but at least 1."""
    return ite(b.ult(a), a - b, 1)


def _at_most(limit: Term) -> Known:
    return Known(~_low(_64 - limit.clz()), _0, _1)


def _either(condition: Term, a: Known, b: Known) -> Known:
    return Known(*(ite(condition, x, y) for x, y in zip(a, b, strict=True)))


def _common(a: Known, b: Known) -> Known:
    return Known(a.zero & b.zero, a.one & b.one, _min(a.signs, b.signs))


_UNKNOWN = Known(_0, _0, _1)


def _sum(b_zero: Term, b_one: Term, carry: int) -> Known:
    """Known bits of `A + b + carry`. A bit's carry-in is known if the least and greatest sums agree."""
    minimum, maximum = A.one + b_one + carry, A.maximum + ~b_zero + carry
    carried = minimum ^ A.one ^ b_one
    uncarried = ~(maximum ^ A.maximum ^ ~b_zero)
    determined = (A.zero | A.one) & (b_zero | b_one) & (carried | uncarried)
    return Known(~minimum & determined, minimum & determined, _saturating_sub(_min(A.signs, B.signs), _1))


def _product() -> Known:
    length = (_64 - A.maximum.clz()) + (_64 - B.maximum.clz())
    return Known(~_low(length) | _low(A.maximum.ctz() + B.maximum.ctz()), _0, _1)


def _sign_extended(width: Term, signs: Term) -> Known:
    spare = _64 - width
    return Known((A.zero << spare).ashr(spare), (A.one << spare).ashr(spare), signs)


def _shifted(by: Callable[[Term], Known]) -> Known:
    return _either((B.zero | B.one).eq(-1) & B.one.ult(WIDTH), by(B.one), _UNKNOWN)


def _shifted_with_sign(amount: Term) -> Known:
    zero, one, _ = _sign_extended(WIDTH, _1)
    return Known(zero.ashr(amount), one.ashr(amount), _min(A.signs + amount, WIDTH))


def _loaded() -> Known:
    zext, sext = (EXTENSION.eq(EXTENSIONS.index(name)) for name in ("zext", "sext"))
    return Known(ite(zext, ~_low(NARROW), 0), _0, ite(sext, WIDTH - NARROW + 1, 1))


def _unsigned_min() -> Known:
    both = _common(A, B)
    return both._replace(zero=both.zero | _at_most(_min(A.maximum, B.maximum)).zero)


_BITWISE_SIGNS = _min(A.signs, B.signs)
_RULES: dict[str, Callable[[], Known]] = {
    "Constant": lambda: Known(~VALUE, VALUE, _1),
    "AND": lambda: Known(A.zero | B.zero, A.one & B.one, _BITWISE_SIGNS),
    "OR": lambda: Known(A.zero & B.zero, A.one | B.one, _BITWISE_SIGNS),
    "XOR": lambda: Known(
        (A.zero & B.zero) | (A.one & B.one), (A.zero & B.one) | (A.one & B.zero), _BITWISE_SIGNS
    ),
    "ADD": lambda: _sum(B.zero, B.one, 0),
    "SUB": lambda: _sum(B.one, B.zero, 1),
    "MUL": _product,
    "UREM": lambda: _at_most(_min(A.maximum, B.maximum - 1)),
    "UDIV": lambda: _at_most(A.maximum),
    "SHL": lambda: _shifted(
        lambda by: Known((A.zero << by) | _low(by), A.one << by, _saturating_sub(A.signs, by))
    ),
    "SRL": lambda: _shifted(lambda by: Known(~A.maximum.lshr(by), A.one.lshr(by), _1)),
    "SRA": lambda: _shifted(_shifted_with_sign),
    "ZERO_EXTEND": lambda: A._replace(signs=_1),
    "ANY_EXTEND": lambda: Known(A.zero & _low(NARROW), A.one, _1),
    "SIGN_EXTEND": lambda: _sign_extended(NARROW, A.signs + WIDTH - NARROW),
    "SIGN_EXTEND_INREG": lambda: _sign_extended(NARROW, _max(A.signs, WIDTH - NARROW + 1)),
    "TRUNCATE": lambda: A._replace(signs=_saturating_sub(A.signs, NARROW - WIDTH)),
    "AssertZext": lambda: Known(A.zero | ~_low(NARROW), A.one & _low(NARROW), A.signs),
    "AssertSext": lambda: A._replace(signs=_max(A.signs, WIDTH - NARROW + 1)),
    "SELECT": lambda: _common(B, C),
    "UMIN": _unsigned_min,
    **dict.fromkeys(("UMAX", "SMIN", "SMAX"), lambda: _common(A, B)),
    **dict.fromkeys(("CTPOP", "CTLZ", "CTTZ"), lambda: _at_most(NARROW)),
    **dict.fromkeys(("LOAD", "ATOMIC_LOAD"), _loaded),
}
OPCODES = tuple(f"ISD::{name}" for name in _RULES)


def direct(opcode: str) -> Known:
    """The opcode's transfer function, before `refined` improves its sign bits."""
    zero, one, signs = _RULES[opcode.removeprefix("ISD::")]()
    return Known(zero | ~_low(WIDTH), one & _low(WIDTH), signs)


def refined(known: Known) -> Known:
    """Raises the number of sign bits to that of the leading known zeros or known ones."""
    zeros, ones = ((~(bits << (_64 - WIDTH))).clz() for bits in (known.zero, known.one))
    return known._replace(signs=_max(known.signs, _max(zeros, ones)))


@cache
def transfer(opcode: str) -> Known:
    """What is known of a scalar integer of at most 64 bits that a node with this opcode yields."""
    return refined(direct(opcode))
