"""What AMDGPU's integer instructions compute, where that is more than one operator."""

from collections.abc import Sequence

from patsel.semantics import arithmetic as math
from patsel.terms import Op, Term, concat, const, ite


def amount(count: Term, width: int) -> Term:
    """The shift amount: a shift of a `width`-bit value takes its count modulo `width`."""
    return math.modulo(count, width, width)


def shift_left(a: Term, count: Term) -> Term:
    return a << amount(count, a.width)


def shift_right(a: Term, count: Term, signed: bool) -> Term:
    return a.ashr(amount(count, a.width)) if signed else a.lshr(amount(count, a.width))


def field(a: Term, offset: Term, width: Term, signed: bool) -> Term:
    """Extract `width` bits from `offset` up. Bits past the top of `a` are its sign, or zeros."""
    size = width.zext(a.width)
    shifted = shift_right(a, offset, signed)
    if not signed:
        return shifted & ~(a.like(-1) << size)
    spare = ite(size.ult(a.width), a.like(a.width) - size, 0)
    return ite(size.eq(0), a.like(0), (shifted << spare).ashr(spare))


def field_mask(count: Term, offset: Term, width: int) -> Term:
    return shift_left(shift_left(const(1, width), count) - 1, offset)


def bit_select(selector: Term, a: Term, b: Term) -> Term:
    return (selector & a) | (~selector & b)


def first_from_top(a: Term) -> Term:
    return ite(a.eq(0), const(-1, 32), a.clz().zext(32))


def first_from_bottom(a: Term) -> Term:
    return ite(a.eq(0), const(-1, 32), a.ctz().zext(32))


def first_unlike_sign(a: Term) -> Term:
    return first_from_top(ite(a.sign, ~a, a))


def minimum3(a: Term, b: Term, c: Term, signed: bool) -> Term:
    return math.minimum(math.minimum(a, b, signed), c, signed)


def maximum3(a: Term, b: Term, c: Term, signed: bool) -> Term:
    return math.maximum(math.maximum(a, b, signed), c, signed)


def median(a: Term, b: Term, c: Term, signed: bool) -> Term:
    low, high = math.minimum(a, b, signed), math.maximum(a, b, signed)
    return math.maximum(low, math.minimum(high, c, signed), signed)


def product(a: Term, b: Term, signed: bool, width: int) -> Term:
    """The full product at `width` bits. Every width shares one multiplication, which helps the solver."""
    return math.extend(math.full_product(a, b, signed), width, signed)


def _as_field(a: Term) -> Term:
    """`a`, with a pair of shifts spelt as the signed field that they extract. Z3 doesn't see that itself."""
    if a.op is not Op.ASHR or a.args[0].op is not Op.SHL:
        return a
    (value, left), right = a.args[0].args, a.args[1]
    if not (left.is_const and right.is_const and left.value <= right.value < a.width):
        return a
    return value.extract(right.value - left.value, a.width - right.value).sext(a.width)


def product24(a: Term, b: Term, signed: bool, width: int) -> Term:
    return product(_as_field(a).zext(24), _as_field(b).zext(24), signed, width)


def narrowed(values: Sequence[Term], size: int, from_signed: bool, to_signed: bool) -> Term:
    """Saturate each value to `size` bits, and pack them with the first lowest."""
    exact = (math.extend(value, value.width + 1, from_signed) for value in reversed(values))
    return concat(*(math.saturate(value, size, to_signed) for value in exact))


def by_table(table: Term, *operands: Term) -> Term:
    """`V_BITOP3`: at each position, the operands' bits index the truth table, the first operand highest."""
    first, *rest = operands
    entries = [
        half.sext(first.width) if not rest else by_table(half, *rest)
        for half in math.pieces(table, table.width // 2)
    ]
    return bit_select(first, entries[1], entries[0])


def quad_mask(a: Term) -> Term:
    return concat(*(quad.ne(0) for quad in reversed(math.pieces(a, 4)))).zext(a.width)


def whole_quads(a: Term) -> Term:
    return concat(*(quad.ne(0).sext(4) for quad in reversed(math.pieces(a, 4))))


def doubled_bits(a: Term) -> Term:
    return concat(*(bit.sext(2) for bit in reversed(math.pieces(a, 1))))


def next_random(a: Term) -> Term:
    return (a << 1) ^ ite(a.sign, a.like(197), 0)


def permute(high: Term, low: Term, selectors: Term) -> Term:
    data = math.pieces(concat(high, low), 8)
    # Selectors 0-7 pick a byte, 8-11 the sign of a 16-bit half, and 12 zero. Higher ones give 0xFF.
    options = [*data, *(data[index].sign.sext(8) for index in (1, 3, 5, 7)), const(0, 8)]

    def byte(selector: Term) -> Term:
        chosen = const(0xFF, 8)
        for number, option in enumerate(options):
            chosen = ite(selector.eq(number), option, chosen)
        return chosen

    return concat(*map(byte, reversed(math.pieces(selectors, 8))))


def distance(a: Term, b: Term) -> Term:
    return ite(a.ult(b), b - a, a - b)


def distances(a: Term, b: Term, size: int, masked: bool = False) -> Term:
    """The sum of absolute differences, wide enough not to wrap. `masked` skips `b`'s zero pieces."""
    total = const(0, a.width + 2)
    for x, y in zip(math.pieces(a, size), math.pieces(b, size), strict=True):
        total += (ite(y.eq(0), y, distance(x, y)) if masked else distance(x, y)).zext(total.width)
    return total


def interpolate(a: Term, b: Term, rounding: Term) -> Term:
    columns = zip(*(math.pieces(operand, 8) for operand in (a, b, rounding)), strict=True)
    return math.joined([(x.zext(9) + y.zext(9) + r.bit(0).zext(9)).extract(1, 8) for x, y, r in columns])
