"""Rewrites that suit a solver, so that two ways to write a value often become one term.

Each is an identity for all inputs and widths; a wrong one would be a false proof. The simplifier doesn't
apply them, since a guard's term is also generated code, which should read as the guard does.
"""

import functools
from collections.abc import Callable

from patsel.terms import FALSE, TRUE, Op, Term, ite, mask
from patsel.terms.term import make

_COUNTS = (Op.CLZ, Op.CTZ, Op.POPCOUNT)


@functools.lru_cache(maxsize=1 << 14)
def rebuilt(term: Term, args: tuple[Term, ...]) -> Term:
    """The term's operation on these operands, rewritten at the root."""
    if args != term.args:
        term = make(term.op, term.width, args, term.value)
    rule = _RULES.get(term.op)
    simpler = rule(term, *term.args) if rule else None
    return term if simpler is None else simpler


def _most(term: Term) -> int:
    """An upper bound on the unsigned value."""
    if term.is_const:
        return term.value
    if term.op is Op.ZEXT:
        return _most(term.args[0])
    if term.op is Op.EXTRACT:
        return min(_most(term.args[0]) >> term.value, mask(term.width))
    if term.op is Op.AND and term.args[1].is_const:
        return term.args[1].value
    return term.width if term.op in _COUNTS else mask(term.width)


def _and(term: Term, a: Term, b: Term) -> Term | None:
    """A mask of low bits is a cut and an extension."""
    if not b.is_const or b.value & (b.value + 1):
        return None
    return a if _most(a) <= b.value else _low(a, b.value.bit_length()).zext(a.width)


def _low(a: Term, width: int) -> Term:
    cut = a.zext(width)
    return rebuilt(cut, cut.args)


def _extract(term: Term, a: Term) -> Term | None:
    if a.op in (Op.AND, Op.OR) and a.args[1].is_const:
        value, bits = (each.extract(term.value, term.width) for each in a.args)
        if bits.value in (0, mask(bits.width)):
            return value & bits if a.op is Op.AND else value | bits
    return None


def _sub(term: Term, a: Term, b: Term) -> Term | None:
    return b.args[1] if b.op is Op.SUB and b.args[0] is a else None


def _ashr(term: Term, a: Term, b: Term) -> Term | None:
    if a.op is Op.SHL and a.args[1] is b and b.is_const and b.value < a.width:
        return a.args[0].zext(a.width - b.value).sext(a.width)
    return None


def _urem(term: Term, a: Term, b: Term) -> Term | None:
    if not b.is_const or b.value.bit_count() != 1:
        return None
    masked = a & b.value - 1
    return rebuilt(masked, masked.args)


def _ult(term: Term, a: Term, b: Term) -> Term | None:
    if not b.is_const:
        return None
    if _most(a) < b.value:
        return TRUE
    return a.args[0].ult(b.value) if a.op is Op.ZEXT else None


def _eq(term: Term, a: Term, b: Term) -> Term | None:
    if not b.is_const:
        return None
    if b.value > _most(a):
        return FALSE
    if a.op is Op.LSHR and not b.value and a.args[1].is_const and a.args[1].value < a.width:
        below = a.args[0].ult(1 << a.args[1].value)
        return rebuilt(below, below.args)
    is_whole = a.op is Op.EXTRACT and not a.value and _most(a.args[0]) <= mask(a.width)
    count = a.args[0] if is_whole else a
    if count.op not in (Op.CLZ, Op.CTZ):
        return None
    bits, zeros = count.args[0], b.value
    if zeros == bits.width:
        return bits.eq(0)
    if count.op is Op.CTZ:
        return bits.zext(zeros + 1).eq(1 << zeros)
    return bits.extract(bits.width - 1 - zeros, zeros + 1).eq(1)


def _ite(term: Term, condition: Term, a: Term, b: Term) -> Term:
    if condition.op is Op.NOT:
        condition, a, b = condition.args[0], b, a
    if a.op is Op.ITE and a.args[0] is condition:
        a = a.args[1]
    if b.op is Op.ITE and b.args[0] is condition:
        b = b.args[2]
    return ite(condition, a, b)


_RULES: dict[Op, Callable[..., Term | None]] = {
    Op.AND: _and,
    Op.EXTRACT: _extract,
    Op.SUB: _sub,
    Op.ASHR: _ashr,
    Op.UREM: _urem,
    Op.ULT: _ult,
    Op.EQ: _eq,
    Op.ITE: _ite,
}
