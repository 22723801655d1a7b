"""Terms as Z3 expressions."""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import z3

from patsel.smt import lower_floats
from patsel.terms.ops import FLOAT_OPS, Op
from patsel.terms.term import Term
from patsel.terms.walk import postorder

Z3Expr: TypeAlias = Any


def lower(root: Term) -> Z3Expr:
    """A bit vector of the term's width."""
    lowered: dict[Term, Z3Expr] = {}
    for term in postorder([root]):
        step = lower_floats.lower if term.op in FLOAT_OPS else _lower
        lowered[term] = step(term, [lowered[arg] for arg in term.args])
    return lowered[root]


def _lower(term: Term, args: list[Z3Expr]) -> Z3Expr:
    match term.op:
        case Op.CONST:
            return z3.BitVecVal(term.value, term.width)
        case Op.VAR:
            return z3.BitVec(term.name, term.width)
        case Op.EXTRACT:
            return z3.Extract(term.value + term.width - 1, term.value, *args)
        case Op.ZEXT:
            return z3.ZeroExt(term.width - term.args[0].width, *args)
        case Op.SEXT:
            return z3.SignExt(term.width - term.args[0].width, *args)
    return _PLAIN[term.op](*args)


def _bit(condition: Z3Expr) -> Z3Expr:
    return z3.If(condition, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


def _bits(a: Z3Expr) -> list[Z3Expr]:
    """Lowest first."""
    return [z3.Extract(index, index, a) for index in range(a.size())]


def _popcount(a: Z3Expr) -> Z3Expr:
    # A tree of narrow adders is far easier on the solver than a chain of wide ones.
    def count(bits: list[Z3Expr], width: int) -> Z3Expr:
        if len(bits) == 1:
            return z3.ZeroExt(width - 1, bits[0])
        needed, half = len(bits).bit_length(), len(bits) // 2
        return z3.ZeroExt(width - needed, count(bits[:half], needed) + count(bits[half:], needed))

    return count(_bits(a), a.size())


def _zeros_before_one(bits: list[Z3Expr]) -> Z3Expr:
    count = z3.BitVecVal(len(bits), len(bits))
    for index in reversed(range(len(bits))):
        count = z3.If(bits[index] == 1, z3.BitVecVal(index, len(bits)), count)
    return count


def _reused(build: Callable[[Z3Expr], Z3Expr]) -> Callable[[Z3Expr], Z3Expr]:
    """Builds a long circuit once for each width, since Z3 copies one much faster than Python makes it."""

    @functools.cache
    def template(width: int) -> tuple[Z3Expr, Z3Expr]:
        return (operand := z3.BitVec("<operand>", width)), build(operand)

    def apply(a: Z3Expr) -> Z3Expr:
        operand, circuit = template(a.size())
        return z3.substitute(circuit, (operand, a))

    return apply


_PLAIN: dict[Op, Callable[..., Z3Expr]] = {
    Op.NOT: operator.invert,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.UDIV: z3.UDiv,
    Op.UREM: z3.URem,
    Op.SDIV: operator.truediv,
    Op.SREM: z3.SRem,
    Op.SHL: operator.lshift,
    Op.LSHR: z3.LShR,
    Op.ASHR: operator.rshift,
    Op.EQ: lambda a, b: _bit(a == b),
    Op.ULT: lambda a, b: _bit(z3.ULT(a, b)),
    Op.SLT: lambda a, b: _bit(a < b),
    Op.ITE: lambda condition, a, b: z3.If(condition == 1, a, b),
    Op.CONCAT: z3.Concat,
    Op.POPCOUNT: _reused(_popcount),
    Op.CLZ: _reused(lambda a: _zeros_before_one(_bits(a)[::-1])),
    Op.CTZ: _reused(lambda a: _zeros_before_one(_bits(a))),
    Op.REVERSE: lambda a: functools.reduce(z3.Concat, _bits(a)),
}
