"""Integer operations that both nodes and instructions are built from."""

import operator
from collections.abc import Callable, Sequence
from functools import partial

from patsel.terms import Term, concat, const, ite, mask


def extend(a: Term, width: int, signed: bool) -> Term:
    return a.sext(width) if signed else a.zext(width)


def less(a: Term, b: Term, signed: bool) -> Term:
    return a.slt(b) if signed else a.ult(b)


def ordered(a: Term, b: Term, signed: bool) -> tuple[Term, Term]:
    """The minimum and the maximum, built as the same terms whichever operand comes first."""
    a, b = sorted((a, b), key=lambda term: term.order)
    return ite(less(a, b, signed), a, b), ite(less(a, b, signed), b, a)


def minimum(a: Term, b: Term, signed: bool) -> Term:
    return ordered(a, b, signed)[0]


def maximum(a: Term, b: Term, signed: bool) -> Term:
    return ordered(a, b, signed)[1]


# The operations that reductions and atomic updates share.
COMBINERS: dict[str, Callable[[Term, Term], Term]] = {
    "ADD": operator.add,
    "AND": operator.and_,
    "OR": operator.or_,
    "XOR": operator.xor,
    "MIN": partial(minimum, signed=True),
    "MAX": partial(maximum, signed=True),
    "UMIN": partial(minimum, signed=False),
    "UMAX": partial(maximum, signed=False),
}


def absolute(a: Term) -> Term:
    return ite(a.sign, -a, a)


def exactly(function: Callable[..., Term], *operands: Term, signed: bool, spare: int = 2) -> Term:
    """`function` of the operands as a signed number, with `spare` more bits so that it doesn't wrap."""
    width = max(operand.width for operand in operands) + spare
    return function(*(extend(operand, width, signed) for operand in operands))


def fits(wide: Term, width: int, signed: bool) -> Term:
    return extend(wide.zext(width), wide.width, signed).eq(wide)


def saturate(wide: Term, width: int, signed: bool) -> Term:
    """The value of `width` bits that is nearest to the signed number `wide`."""
    highest = const(mask(width - signed), width)
    return ite(fits(wide, width, signed), wide.zext(width), ite(wide.sign, ~highest, highest))


def full_product(a: Term, b: Term, signed: bool) -> Term:
    return extend(a, 2 * a.width, signed) * extend(b, 2 * a.width, signed)


def high_product(a: Term, b: Term, signed: bool) -> Term:
    return full_product(a, b, signed).extract(a.width, a.width)


def carry(a: Term, b: Term, carry_in: Term) -> Term:
    return (a.zext(a.width + 1) + b.zext(a.width + 1) + carry_in.zext(a.width + 1)).sign


def borrow(a: Term, b: Term, borrow_in: Term) -> Term:
    return (a.zext(a.width + 1) - b.zext(a.width + 1) - borrow_in.zext(a.width + 1)).sign


def modulo(amount: Term, size: int, width: int) -> Term:
    """`amount % size`, as `width` bits."""
    if size > 1 and size.bit_count() == 1:
        return amount.zext(size.bit_length() - 1).zext(width)
    return amount.zext(max(amount.width, size.bit_length())).urem(size).zext(width)


def funnel_right(high: Term, low: Term, amount: Term) -> Term:
    return concat(high, low).lshr(modulo(amount, low.width, 2 * low.width)).zext(low.width)


def funnel_left(high: Term, low: Term, amount: Term) -> Term:
    return (concat(high, low) << modulo(amount, low.width, 2 * low.width)).extract(low.width, low.width)


def pieces(a: Term, width: int) -> list[Term]:
    """Split `a` into pieces of `width` bits, lowest first."""
    return [a.extract(low, width) for low in range(0, a.width, width)]


def joined(parts: Sequence[Term]) -> Term:
    """The inverse of `pieces`."""
    return concat(*reversed(parts))


def insert(whole: Term, part: Term, low: int) -> Term:
    top = low + part.width
    above = [whole.extract(top, whole.width - top)] if top < whole.width else []
    return concat(*above, part, *([whole.extract(0, low)] if low else []))
