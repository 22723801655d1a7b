"""Wide multiplies as polynomials over the integers, where bit-blasting doesn't finish.

An operation with no integer form becomes a bounded unknown. So this over-approximates: only unsat is sound.
"""

import z3

from patsel.smt.lower import Z3Expr
from patsel.terms import Op, Term, postorder

_LIMB = 32


def has_wide_product(root: Term) -> bool:
    parts = [t for t in postorder([root]) if t.width >= _LIMB]
    return any(
        t.op in (Op.UDIV, Op.UREM) if t.args and t.args[-1].is_const else t.op is Op.MUL for t in parts
    )


def as_integers(root: Term) -> Z3Expr:
    """A formula that is satisfiable if the one-bit `root` can be true."""
    integers = _Integers()
    for term in postorder([root]):
        integers.add(term)
    return z3.And(integers.values[root] == 1, *integers.ranges)


def _bit(condition: Z3Expr) -> Z3Expr:
    return z3.If(condition, z3.IntVal(1), z3.IntVal(0))


class _Integers:
    def __init__(self) -> None:
        self.values: dict[Term, Z3Expr] = {}
        self.ranges: list[Z3Expr] = []
        self._limbs: dict[Term, list[Z3Expr]] = {}

    def add(self, term: Term) -> None:
        value = self._value(term, [self.values[arg] for arg in term.args])
        self.values[term] = self._unknown(term) if value is None else value

    def _unknown(self, term: Term) -> Z3Expr:
        starts = range(0, term.width, _LIMB)
        limbs = self._limbs[term] = [z3.Int(f"{len(self.values)}.{start}") for start in starts]
        for start, limb in zip(starts, limbs, strict=True):
            self.ranges += [limb >= 0, limb < 1 << min(_LIMB, term.width - start)]
        return z3.Sum([limb * (1 << start) for start, limb in zip(starts, limbs, strict=True)])

    def _signed(self, term: Term) -> Z3Expr:
        value = self.values[term]
        return z3.If(value >= 1 << (term.width - 1), value - (1 << term.width), value)

    def _value(self, term: Term, args: list[Z3Expr]) -> Z3Expr | None:
        size, last = 1 << term.width, term.args[-1] if term.args else term
        match term.op:
            case Op.CONST:
                return z3.IntVal(term.value)
            case Op.ADD:
                return (args[0] + args[1]) % size
            case Op.SUB:
                return (args[0] - args[1]) % size
            case Op.MUL:
                return z3.simplify(args[0] * args[1], som=True) % size
            case Op.UDIV if last.is_const and last.value:
                return args[0] / last.value
            case Op.UREM if last.is_const and last.value:
                return args[0] % last.value
            case Op.NOT:
                return size - 1 - args[0]
            case Op.ZEXT:
                return args[0]
            case Op.SEXT:
                return self._signed(last) % size
            case Op.CONCAT:
                return args[0] * (1 << last.width) + args[1]
            case Op.EXTRACT if last in self._limbs and term.width == _LIMB and not term.value % _LIMB:
                return self._limbs[last][term.value // _LIMB]
            case Op.EXTRACT:
                return args[0] / (1 << term.value) % size
            case Op.SHL if last.is_const:
                return args[0] * (1 << min(last.value, term.width)) % size
            case Op.LSHR if last.is_const:
                return args[0] / (1 << min(last.value, term.width))
            case Op.AND | Op.OR if term.width == 1:
                return _bit(args[0] + args[1] >= 1 + (term.op is Op.AND))
            case Op.AND if last.is_const and not last.value & (last.value + 1):
                return args[0] % (last.value + 1)
            case Op.EQ:
                return _bit(args[0] == args[1])
            case Op.ULT:
                return _bit(args[0] < args[1])
            case Op.SLT:
                return _bit(self._signed(term.args[0]) < self._signed(last))
            case Op.ITE:
                return z3.If(args[0] == 1, args[1], args[2])
        return None
