"""Local rewrites, applied as each term is built.

Each is an identity for all inputs and widths; a wrong one would be a false proof.
Operands arrive simplified, not all constant, and with a commutative operation's constant last.
"""

from collections.abc import Callable

from patsel.terms.ops import Op, mask
from patsel.terms.term import Term


def rewrite(op: Op, width: int, args: tuple[Term, ...], value: int) -> Term | None:
    """A simpler term that equals this integer operation, or None if no rewrite applies."""
    if op is Op.EXTRACT:
        return _extract(args[0], value, width)
    if op in (Op.ZEXT, Op.SEXT):
        return _extend(op, args[0], width)
    rule = _RULES.get(op)
    return rule(*args) if rule else None


def _is(term: Term, value: int) -> bool:
    return term.op is Op.CONST and term.value == value & mask(term.width)


def _opposite(a: Term, b: Term) -> bool:
    return (a.op is Op.NOT and a.args[0] is b) or (b.op is Op.NOT and b.args[0] is a)


def _with_constant(op: Op, a: Term, b: Term) -> bool:
    """Whether `a op b` has the form `(x op c1) op c2`, for constants c1 and c2."""
    return b.is_const and a.op is op and a.args[1].is_const


def _not(a: Term) -> Term | None:
    return a.args[0] if a.op is Op.NOT else None


def _and(a: Term, b: Term) -> Term | None:
    if a is b or _is(b, -1):
        return a
    if _is(b, 0) or _opposite(a, b):
        return a.like(0)
    return a.args[0] & (a.args[1] & b) if _with_constant(Op.AND, a, b) else None


def _or(a: Term, b: Term) -> Term | None:
    if a is b or _is(b, 0):
        return a
    if _is(b, -1) or _opposite(a, b):
        return a.like(-1)
    return a.args[0] | (a.args[1] | b) if _with_constant(Op.OR, a, b) else None


def _xor(a: Term, b: Term) -> Term | None:
    if a is b:
        return a.like(0)
    if _is(b, 0):
        return a
    return ~a if _is(b, -1) else None


def _add(a: Term, b: Term) -> Term | None:
    if _is(b, 0):
        return a
    return a.args[0] + (a.args[1] + b) if _with_constant(Op.ADD, a, b) else None


def _sub(a: Term, b: Term) -> Term | None:
    if a is b:
        return a.like(0)
    if b.is_const:
        return a + -b.value
    for quotient, divisor in (b.args, b.args[::-1]) if b.op is Op.MUL else ():
        if quotient.op in (Op.UDIV, Op.SDIV) and quotient.args == (a, divisor):
            return a.urem(divisor) if quotient.op is Op.UDIV else a.srem(divisor)
    # Constants move out, so that the distance between two addresses with one base is a constant.
    if a.op is Op.ADD and a.args[1].is_const:
        return a.args[0] - b + a.args[1]
    return a - b.args[0] - b.args[1] if b.op is Op.ADD and b.args[1].is_const else None


def _mul(a: Term, b: Term) -> Term | None:
    if _is(b, 0):
        return b
    return a if _is(b, 1) else None


def _toward_zero(a: Term, b: Term) -> Term | None:
    """For a positive power of two `b`: `a`, raised if negative so that a shift rounds it toward zero."""
    if not b.is_const or b.value.bit_count() != 1 or b.sign.value:
        return None
    return a + (a.ashr(a.width - 1) & b.value - 1)


# A solver builds a whole divider for these, even by a constant.
def _sdiv(a: Term, b: Term) -> Term | None:
    raised = _toward_zero(a, b)
    return None if raised is None else raised.ashr(b.value.bit_length() - 1)


def _srem(a: Term, b: Term) -> Term | None:
    if a.op is b.op is Op.SEXT and a.args[0].width == b.args[0].width:
        return a.args[0].srem(b.args[0]).sext(a.width)
    raised = _toward_zero(a, b)
    return None if raised is None else a - (raised & -b.value)


def _shift(a: Term, b: Term) -> Term | None:
    return a if _is(b, 0) or _is(a, 0) else None


def _eq(a: Term, b: Term) -> Term | None:
    if a is b:
        return a.like(0).eq(0)
    if not b.is_const:
        return None
    if a.width == 1:
        return a if b.value else ~a
    if a.op in (Op.ZEXT, Op.SEXT):
        inner = a.args[0]
        narrow = b.zext(inner.width)
        wide = narrow.zext(a.width) if a.op is Op.ZEXT else narrow.sext(a.width)
        return inner.eq(narrow) & wide.eq(b)
    if a.op is Op.ITE and a.args[1].is_const and a.args[2].is_const:
        return (a.args[0] & a.args[1].eq(b)) | (~a.args[0] & a.args[2].eq(b))
    return None


def _ult(a: Term, b: Term) -> Term | None:
    if a is b or _is(b, 0):
        return a.like(0).ne(0)
    if a.op is Op.ZEXT and b.is_const and b.value >> a.args[0].width:
        return b.eq(b)
    return None


def _slt(a: Term, b: Term) -> Term | None:
    return a.like(0).ne(0) if a is b else None


def _ite(condition: Term, a: Term, b: Term) -> Term | None:
    if condition.is_const:
        return a if condition.value else b
    if a is b:
        return a
    if a.width == 1 and a.is_const:
        return condition | b if a.value else ~condition & b
    if a.width == 1 and b.is_const:
        return ~condition | a if b.value else condition & a
    return None


def _concat(high: Term, low: Term) -> Term | None:
    width = high.width + low.width
    if _is(high, 0):
        return low.zext(width)
    adjacent = high.op is low.op is Op.EXTRACT and high.value == low.value + low.width
    return low.args[0].extract(low.value, width) if adjacent and high.args[0] is low.args[0] else None


def _extend(op: Op, a: Term, width: int) -> Term | None:
    if a.op is Op.ZEXT:
        return a.args[0].zext(width)
    return a.args[0].sext(width) if a.op is op is Op.SEXT else None


def _extract(a: Term, low: int, width: int) -> Term | None:
    if width == a.width:
        return a
    if a.op is Op.EXTRACT:
        return a.args[0].extract(a.value + low, width)
    if a.op not in (Op.CONCAT, Op.ZEXT, Op.SEXT):
        return None
    bottom = a.args[-1]
    if low + width <= bottom.width:
        return bottom.extract(low, width)
    if a.op is Op.CONCAT:
        return a.args[0].extract(low - bottom.width, width) if low >= bottom.width else None
    if low >= bottom.width:
        return bottom.like(0).zext(width) if a.op is Op.ZEXT else bottom.sign.sext(width)
    rest = bottom.extract(low, bottom.width - low)
    return rest.zext(width) if a.op is Op.ZEXT else rest.sext(width)


_RULES: dict[Op, Callable[..., Term | None]] = {
    Op.NOT: _not,
    Op.AND: _and,
    Op.OR: _or,
    Op.XOR: _xor,
    Op.ADD: _add,
    Op.SUB: _sub,
    Op.MUL: _mul,
    Op.SDIV: _sdiv,
    Op.SREM: _srem,
    Op.SHL: _shift,
    Op.LSHR: _shift,
    Op.ASHR: _shift,
    Op.EQ: _eq,
    Op.ULT: _ult,
    Op.SLT: _slt,
    Op.ITE: _ite,
    Op.CONCAT: _concat,
}
