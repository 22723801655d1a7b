"""The generic integer nodes, by opcode."""

import operator
from collections.abc import Callable
from functools import partial, reduce

from patsel.semantics import arithmetic as math
from patsel.semantics.call import Element, NodeCall, NodeMeaning, elementwise, plain
from patsel.semantics.values import Value, element_of
from patsel.terms import FALSE, Term, any_of, concat, const, ite

Binary = Callable[[Term, Term], Term]


def _wrapping(function: Binary) -> NodeMeaning:
    def on_element(call: NodeCall, a: Term, b: Term) -> Element:
        broken = (
            call.flag(flag)
            & ~math.fits(math.exactly(function, a, b, signed=s, spare=a.width + 1), a.width, s)
            for flag, s in (("nsw", True), ("nuw", False))
            if flag in call.flags
        )
        return Element(function(a, b), any_of(broken))

    return elementwise(2, on_element)


def _add_to_pointer(call: NodeCall, base: Term, offset: Term) -> Element:
    address = base + offset.sext(base.width)
    return Element(address, call.flag("nuw") & address.ult(base))


def _oversized(a: Term, amount: Term) -> Term:
    return amount.zext(max(amount.width, a.width.bit_length())).uge(a.width)


def _shift_left(call: NodeCall, a: Term, amount: Term) -> Element:
    count = amount.zext(a.width)
    shifted = a << count
    lost = (call.flag("nsw") & shifted.ashr(count).ne(a)) | (call.flag("nuw") & shifted.lshr(count).ne(a))
    return Element(shifted, _oversized(a, amount) | lost)


def _shift_right(function: Binary, call: NodeCall, a: Term, amount: Term) -> Element:
    count = amount.zext(a.width)
    shifted = function(a, count)
    return Element(shifted, _oversized(a, amount) | (call.flag("exact") & (shifted << count).ne(a)))


def _shift_saturating(a: Term, amount: Term, signed: bool) -> Element:
    wide = math.extend(a, 2 * a.width + 1, signed)
    return Element(math.saturate(wide << amount.zext(wide.width), a.width, signed), _oversized(a, amount))


def _shift_parts(function: Binary) -> NodeMeaning:
    def part(index: int, low: Term, high: Term, amount: Term) -> Element:
        whole = concat(high, low)
        shifted = function(whole, amount.zext(whole.width))
        return Element(shifted.extract(index * low.width, low.width), _oversized(whole, amount))

    return plain(3, partial(part, 0), partial(part, 1))


def _trapping(meaning: NodeMeaning, signed: bool) -> NodeMeaning:
    """Add a division's undefined behaviour: a zero or poison divisor, and if `signed` an overflow."""

    def checked(call: NodeCall) -> list[Value]:
        results = list(meaning(call))
        for a, b in zip(call.args[0].elements, call.args[1].elements, strict=True):
            call.undefined |= b.bits.eq(0) | b.any_poison
            if signed:
                call.undefined |= (a.bits.eq(1 << (a.bits.width - 1)) | a.any_poison) & b.bits.eq(-1)
        return results

    return checked


def _quotient(signed: bool, call: NodeCall, a: Term, b: Term) -> Element:
    inexact = (a.srem(b) if signed else a.urem(b)).ne(0)
    return Element(a.sdiv(b) if signed else a.udiv(b), call.flag("exact") & inexact)


def _fixed_point(
    divide: bool, signed: bool, saturating: bool, call: NodeCall, a: Term, b: Term, _: Term
) -> Element:
    width, scale = a.width, call.constant(2)
    if scale > width:
        raise call.unsupported("has no meaning at a scale above its width")
    a, b = (math.extend(operand, 2 * width + 2, signed) for operand in (a, b))
    dividend, divisor = (a << scale, b) if divide else (a * b, a.like(1 << scale))
    remainder = dividend.srem(divisor)
    # LLVM leaves the direction of rounding unspecified.
    away = call.context.new_choice("rounding", 1) & remainder.ne(0)
    exact = dividend.sdiv(divisor) + ite(away, ite(dividend.sign ^ divisor.sign, a.like(-1), 1), 0)
    if saturating:
        return Element(math.saturate(exact, width, signed))
    return Element(exact.zext(width), ~math.fits(exact, width, signed))


def _average(signed: bool, up: int, a: Term, b: Term) -> Term:
    return (math.exactly(operator.add, a, b, signed=signed) + up).extract(1, a.width)


def _saturating(function: Binary, signed: bool, a: Term, b: Term) -> Term:
    return math.saturate(math.exactly(function, a, b, signed=signed), a.width, signed)


def _three_way(signed: bool, call: NodeCall, a: Term, b: Term) -> Term:
    return ite(math.less(a, b, signed), const(-1, call.element.bits), a.ne(b).zext(call.element.bits))


def _count(function: Callable[[Term], Term], zero_is_poison: bool = False) -> NodeMeaning:
    return elementwise(
        1, lambda call, a: Element(function(a).zext(call.element.bits), a.eq(0) if zero_is_poison else FALSE)
    )


def _byte_swap(call: NodeCall, a: Term) -> Term:
    if a.width % 16:
        raise call.unsupported(f"has no meaning at {a.width} bits")
    return concat(*math.pieces(a, 8))


def _any_extend(call: NodeCall, a: Term) -> Term:
    if call.element.bits <= a.width:
        raise call.unsupported("has no meaning unless it widens")
    return concat(call.undef("upper bits", call.element.bits - a.width), a)


def _truncate(call: NodeCall, a: Term) -> Element:
    width = call.element.bits
    lost = (call.flag("nsw") & ~math.fits(a, width, True)) | (call.flag("nuw") & ~math.fits(a, width, False))
    return Element(a.zext(width), lost)


def _truncate_saturating(from_signed: bool, to_signed: bool, call: NodeCall, a: Term) -> Term:
    return math.saturate(math.extend(a, a.width + 1, from_signed), call.element.bits, to_signed)


def _asserted(signed: bool, call: NodeCall, a: Term) -> Element:
    # Patterns can't write the type operand, and without it the node asserts nothing.
    return Element(a, ~math.fits(a, call.type_operand().bits, signed) if call.symbols else FALSE)


def _glued(function: Binary, carry: Callable[[Term, Term, Term], Term], takes_carry: bool) -> NodeMeaning:
    def on_element(call: NodeCall, a: Term, b: Term) -> Term:
        if call.type.vector_length:
            raise call.unsupported("has a meaning only on scalars")
        carry_in = FALSE
        if takes_carry:
            given = call.carry_given
            carry_in = call.carry_in = call.context.new_input("carry in", 1) if given is None else given
        call.carry_out = carry(a, b, carry_in)
        return function(function(a, b), carry_in.zext(a.width))

    return elementwise(2, on_element)


def _with_overflow(function: Binary, signed: bool, count: int) -> NodeMeaning:
    """`uaddo` and the other nodes with an overflow result. A third operand is a carry in."""

    def exact(a: Term, b: Term, carry: Term | None = None) -> Term:
        spare = a.width + 1 if function is operator.mul else 2
        wide = math.exactly(function, a, b, signed=signed, spare=spare)
        return wide if carry is None else function(wide, carry.bit(0).zext(wide.width))

    def overflow(call: NodeCall, *args: Term) -> Term:
        return call.boolean(~math.fits(exact(*args), args[0].width, signed), call.types[1])

    return elementwise(count, lambda _, *args: exact(*args).zext(args[0].width), overflow)


def _by_sign(s: bool) -> dict[str, NodeMeaning]:
    """The nodes that come in a signed and an unsigned form."""
    sign = "S" if s else "U"
    remainder = Term.srem if s else Term.urem
    return {
        f"MULH{sign}": plain(2, partial(math.high_product, signed=s)),
        f"{sign}MUL_LOHI": plain(2, operator.mul, partial(math.high_product, signed=s)),
        f"{sign}DIV": _trapping(elementwise(2, partial(_quotient, s)), s),
        f"{sign}REM": _trapping(plain(2, remainder), s),
        f"{sign}DIVREM": _trapping(plain(2, Term.sdiv if s else Term.udiv, remainder), s),
        f"{sign}MIN": plain(2, partial(math.minimum, signed=s)),
        f"{sign}MAX": plain(2, partial(math.maximum, signed=s)),
        f"{sign}CMP": elementwise(2, partial(_three_way, s)),
        f"AVGFLOOR{sign}": plain(2, partial(_average, s, 0)),
        f"AVGCEIL{sign}": plain(2, partial(_average, s, 1)),
        f"ABD{sign}": plain(2, lambda a, b: ite(math.less(a, b, s), b - a, a - b)),
        f"{sign}ADDSAT": plain(2, partial(_saturating, operator.add, s)),
        f"{sign}SUBSAT": plain(2, partial(_saturating, operator.sub, s)),
        f"{sign}SHLSAT": plain(2, partial(_shift_saturating, signed=s)),
        f"{sign}MULFIX": elementwise(3, partial(_fixed_point, False, s, False)),
        f"{sign}MULFIXSAT": elementwise(3, partial(_fixed_point, False, s, True)),
        f"{sign}DIVFIX": _trapping(elementwise(3, partial(_fixed_point, True, s, False)), False),
        f"{sign}DIVFIXSAT": _trapping(elementwise(3, partial(_fixed_point, True, s, True)), False),
        f"{sign}ADDO": _with_overflow(operator.add, s, 2),
        f"{sign}SUBO": _with_overflow(operator.sub, s, 2),
        f"{sign}MULO": _with_overflow(operator.mul, s, 2),
        f"{sign}ADDO_CARRY": _with_overflow(operator.add, s, 3),
        f"{sign}SUBO_CARRY": _with_overflow(operator.sub, s, 3),
    }


def _carryless(a: Term, b: Term) -> Term:
    """The whole product of two polynomials over one bit."""
    a, b = sorted((a, b), key=lambda term: term.order)  # No solver would prove that it commutes.
    wide = a.zext(2 * a.width)
    return reduce(operator.xor, (ite(b.bit(n), wide << n, 0) for n in range(b.width)))


NODES: dict[str, NodeMeaning] = {
    **_by_sign(True),
    **_by_sign(False),
    "ADD": _wrapping(operator.add),
    "PTRADD": elementwise(2, _add_to_pointer),
    "SUB": _wrapping(operator.sub),
    "MUL": _wrapping(operator.mul),
    "ADDC": _glued(operator.add, math.carry, takes_carry=False),
    "ADDE": _glued(operator.add, math.carry, takes_carry=True),
    "SUBC": _glued(operator.sub, math.borrow, takes_carry=False),
    "SUBE": _glued(operator.sub, math.borrow, takes_carry=True),
    "AND": plain(2, operator.and_),
    "OR": elementwise(2, lambda call, a, b: Element(a | b, call.flag("disjoint") & (a & b).ne(0))),
    "XOR": plain(2, operator.xor),
    "SHL": elementwise(2, _shift_left),
    "SRL": elementwise(2, partial(_shift_right, Term.lshr)),
    "SRA": elementwise(2, partial(_shift_right, Term.ashr)),
    "SHL_PARTS": _shift_parts(operator.lshift),
    "SRL_PARTS": _shift_parts(Term.lshr),
    "SRA_PARTS": _shift_parts(Term.ashr),
    "ROTL": plain(2, lambda a, amount: math.funnel_left(a, a, amount)),
    "ROTR": plain(2, lambda a, amount: math.funnel_right(a, a, amount)),
    "FSHL": plain(3, math.funnel_left),
    "FSHR": plain(3, math.funnel_right),
    "CLMUL": plain(2, lambda a, b: _carryless(a, b).zext(a.width)),
    "CLMULH": plain(2, lambda a, b: _carryless(a, b).extract(a.width, a.width)),
    "CLMULR": plain(2, lambda a, b: _carryless(a, b).extract(a.width - 1, a.width)),
    "ABS": plain(1, math.absolute),
    "BITREVERSE": plain(1, Term.reverse),
    "BSWAP": elementwise(1, _byte_swap),
    "CTPOP": _count(Term.popcount),
    "PARITY": _count(lambda a: a.popcount() & 1),
    "CTLZ": _count(Term.clz),
    "CTTZ": _count(Term.ctz),
    **dict.fromkeys(("CTLZ_ZERO_UNDEF", "CTLZ_ZERO_POISON"), _count(Term.clz, zero_is_poison=True)),
    **dict.fromkeys(("CTTZ_ZERO_UNDEF", "CTTZ_ZERO_POISON"), _count(Term.ctz, zero_is_poison=True)),
    "SIGN_EXTEND": elementwise(1, lambda call, a: a.sext(call.element.bits)),
    "ZERO_EXTEND": elementwise(
        1, lambda call, a: Element(a.zext(call.element.bits), call.flag("nneg") & a.sign)
    ),
    "ANY_EXTEND": elementwise(1, _any_extend),
    "SIGN_EXTEND_INREG": elementwise(
        1, lambda call, a: a.zext(element_of(call.type_operand()).bits).sext(a.width)
    ),
    "TRUNCATE": elementwise(1, _truncate),
    "TRUNCATE_SSAT_S": elementwise(1, partial(_truncate_saturating, True, True)),
    "TRUNCATE_SSAT_U": elementwise(1, partial(_truncate_saturating, True, False)),
    "TRUNCATE_USAT_U": elementwise(1, partial(_truncate_saturating, False, False)),
    "AssertSext": elementwise(1, partial(_asserted, True)),
    "AssertZext": elementwise(1, partial(_asserted, False)),
    "AssertAlign": plain(1, lambda a: a),
}
