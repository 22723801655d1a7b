"""Wide multiplies and divisions by constants over the integers, where bit-blasting doesn't finish.

An operation with no integer form becomes a bounded unknown. So this over-approximates: only unsat is sound.
"""

import functools
from typing import Any, NamedTuple, TypeAlias

import z3

from patsel.terms import Op, Term, postorder, signed

Z3Expr: TypeAlias = Any

_LIMB = 32


def as_integers(root: Term, context: Any = None) -> Z3Expr:
    """A formula that is satisfiable if the one-bit `root` can be true."""
    integers = _Integers(context)
    for term in postorder([root]):
        integers.add(term)
    return z3.And(integers.unsigned(root).value == 1, *integers.ranges)


class _Bounded(NamedTuple):
    """An integer from `low` to `high`. The bounds show where no wrapping is needed."""

    value: Z3Expr
    low: int
    high: int

    def plus(self, other: "_Bounded") -> "_Bounded":
        return _Bounded(self.value + other.value, self.low + other.low, self.high + other.high)

    def times(self, other: "_Bounded") -> "_Bounded":
        ends = [a * b for a in self[1:] for b in other[1:]]
        return _Bounded(z3.simplify(self.value * other.value, som=True), min(ends), max(ends))

    def negated(self) -> "_Bounded":
        return _Bounded(-self.value, -self.high, -self.low)

    def floor(self, divisor: int) -> "_Bounded":
        return (
            _Bounded(self.value / divisor, self.low // divisor, self.high // divisor) if divisor > 1 else self
        )

    def wrapped(self, least: int, size: int) -> "_Bounded":
        """The integer from `least` up that is congruent to this, modulo `size`."""
        first, last = ((end - least) // size for end in self[1:])
        if first == last:
            return self.plus(_number(-first * size, self.value.ctx)) if first else self
        value = (self.value - least) % size + least
        if last == first + 1:
            value = self.value - z3.If(
                self.value >= least + last * size, last * size, z3.IntVal(first * size, value.ctx)
            )
        return _Bounded(value, least, least + size - 1)


def _number(value: int, context: Any) -> _Bounded:
    return _Bounded(z3.IntVal(value, context), value, value)


def _either(condition: Z3Expr, a: _Bounded, b: _Bounded) -> _Bounded:
    return _Bounded(z3.If(condition, a.value, b.value), min(a.low, b.low), max(a.high, b.high))


def _bit(condition: Z3Expr) -> _Bounded:
    return _either(condition, _number(1, condition.ctx), _number(0, condition.ctx))


class _Integers:
    def __init__(self, context: Any) -> None:
        self._context = context
        self._number = functools.partial(_number, context=context)
        self._values: dict[Term, _Bounded] = {}  # Each is congruent to its term, modulo the term's size.
        self.ranges: list[Z3Expr] = []
        self._limbs: dict[Term, list[_Bounded]] = {}

    def add(self, term: Term) -> None:
        value = self._value(term, [self._values[arg] for arg in term.args])
        self._values[term] = self._unknown(term) if value is None else value

    def _unknown(self, term: Term) -> _Bounded:
        total, limbs = self._number(0), self._limbs.setdefault(term, [])
        for start in range(0, term.width, _LIMB):
            unknown = z3.Int(f"{len(self._values)}.{start}", self._context)
            limb = _Bounded(unknown, 0, (1 << min(_LIMB, term.width - start)) - 1)
            self.ranges += [limb.value >= 0, limb.value <= limb.high]
            limbs.append(limb)
            total = total.plus(limb.times(self._number(1 << start)))
        return total

    def unsigned(self, term: Term) -> _Bounded:
        return self._values[term].wrapped(0, 1 << term.width)

    def _signed(self, term: Term) -> _Bounded:
        return self._values[term].wrapped(-1 << term.width - 1, 1 << term.width)

    def _toward_zero(self, a: Term, divisor: int) -> _Bounded:
        value, size = self._signed(a), abs(divisor)
        quotient = _either(value.value < 0, value.negated().floor(size).negated(), value.floor(size))
        return quotient.negated() if divisor < 0 else quotient

    def _value(self, term: Term, args: list[_Bounded]) -> _Bounded | None:
        first, last = (term.args[0], term.args[-1]) if term.args else (term, term)
        number = signed(last.value, last.width)
        match term.op:
            case Op.CONST:
                return self._number(number)
            case Op.ADD:
                return args[0].plus(args[1])
            case Op.SUB:
                return args[0].plus(args[1].negated())
            case Op.MUL:
                return args[0].times(args[1])
            case Op.UDIV if last.is_const and last.value:
                return self.unsigned(first).floor(last.value)
            case Op.UREM if last.is_const and last.value:
                return self.unsigned(first).wrapped(0, last.value)
            case Op.SDIV if last.is_const and last.value:
                return self._toward_zero(first, number)
            case Op.SREM if last.is_const and last.value:
                return self._signed(first).plus(self._toward_zero(first, number).times(self._number(-number)))
            case Op.NOT:
                return self._number(-1).plus(args[0].negated())
            case Op.ZEXT:
                return self.unsigned(first)
            case Op.SEXT:
                return self._signed(first)
            case Op.CONCAT:
                return args[0].times(self._number(1 << last.width)).plus(self.unsigned(last))
            case Op.EXTRACT if last in self._limbs and not term.value % _LIMB and not term.width % _LIMB:
                limbs, total = (
                    self._limbs[last][term.value // _LIMB :][: term.width // _LIMB],
                    self._number(0),
                )
                for index, limb in enumerate(limbs):
                    total = total.plus(limb.times(self._number(1 << _LIMB * index)))
                return total
            case Op.EXTRACT:
                return args[0].floor(1 << term.value)
            case Op.SHL if last.is_const:
                return args[0].times(self._number(1 << min(last.value, term.width)))
            case Op.LSHR if last.is_const:
                return self.unsigned(first).floor(1 << min(last.value, term.width))
            case Op.ASHR if last.is_const and last.value >= term.width - 1:
                return _bit(self._signed(first).value < 0).negated()
            case Op.ASHR if last.is_const:
                return self._signed(first).floor(1 << last.value)
            case Op.AND | Op.OR if term.width == 1:
                return _bit(self.unsigned(first).value + self.unsigned(last).value >= 1 + (term.op is Op.AND))
            case Op.AND if last.is_const and not last.value & (last.value + 1):
                return args[0].wrapped(0, last.value + 1)
            case Op.AND if (-1, 0) in (args[0][1:], args[1][1:]):
                every, other = args if args[0][1:] == (-1, 0) else args[::-1]
                return _either(every.value == 0, self._number(0), other)
            case Op.EQ:
                return _bit(args[0].plus(args[1].negated()).wrapped(0, 1 << first.width).value == 0)
            case Op.ULT:
                return _bit(self.unsigned(first).value < self.unsigned(last).value)
            case Op.SLT:
                return _bit(self._signed(first).value < self._signed(last).value)
            case Op.ITE:
                return _either(self.unsigned(first).value == 1, args[1], args[2])
        return None
