"""Bit manipulation on terms, shared by several models. A shift amount may be of any width."""

from patsel.terms import Term, concat, const, ite


def amount(count: Term, width: int) -> Term:
    """Resize a shift amount to `width` bits. An out-of-range amount stays out of range."""
    if count.width <= width:
        return count.zext(width)
    return ite(count.ult(width), count.zext(width), width)


def low_ones(count: Term, width: int) -> Term:
    return ~(const(-1, width) << amount(count, width))


def high_ones(count: Term, width: int) -> Term:
    return ~const(-1, width).lshr(amount(count, width))


def is_mask(x: Term) -> Term:
    return x.ne(0) & ((x + 1) & x).eq(0)


def is_shifted_mask(x: Term) -> Term:
    return x.ne(0) & is_mask((x - 1) | x)


def is_power_of_2(x: Term) -> Term:
    return x.ne(0) & ((x - 1) & x).eq(0)


def active_bits(x: Term) -> Term:
    return const(x.width, 32) - x.clz().zext(32)


def sign_bits(x: Term) -> Term:
    return ite(x.sign, ~x, x).clz().zext(32)


def fits_unsigned(x: Term, bits: Term) -> Term:
    return x.lshr(amount(bits, x.width)).eq(0)


def fits_signed(x: Term, bits: Term) -> Term:
    if bits.is_const and bits.value:
        return x.zext(min(bits.value, x.width)).sext(x.width).eq(x)
    return ite(bits.eq(0), x.eq(0), fits_unsigned(ite(x.sign, ~x, x), bits - 1))


def sign_extend(x: Term, bits: Term) -> Term:
    if bits.is_const and 0 < bits.value <= x.width:
        return x.zext(bits.value).sext(x.width)
    spare = x.like(x.width) - bits.zext(x.width)
    return (x << spare).ashr(spare)


def rotate_left(x: Term, count: Term) -> Term:
    turn = count.urem(x.width).zext(x.width)
    return (x << turn) | x.lshr(x.like(x.width) - turn)


def rotate_right(x: Term, count: Term) -> Term:
    return rotate_left(x, count.like(x.width) - count.urem(x.width))


def swap_bytes(x: Term) -> Term:
    return concat(*(x.extract(low, 8) for low in range(0, x.width, 8)))


def absolute(x: Term) -> Term:
    return ite(x.sign, -x, x)
