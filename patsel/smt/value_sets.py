"""Sets of values of one bit vector, as binary decision diagrams (BDDs) with the highest bit on top.

Ranges, masks and lists of constants all have small diagrams, and they are what guards test.
"""

import functools
from collections.abc import Sequence
from typing import TypeAlias

from patsel.terms import Op, Term
from patsel.terms.fold import fold
from patsel.terms.ops import DIVISIONS, FLOAT_OPS

ValueSet: TypeAlias = int  # The number of a node. Equal sets have one number.
_Word: TypeAlias = Sequence[ValueSet]  # For each bit of a term, lowest first, the values that set it.

EMPTY: ValueSet = 0
FULL: ValueSet = 1
_NOT_BLASTED = frozenset((Op.VAR, Op.POPCOUNT, *DIVISIONS, *FLOAT_OPS))
_WIDEST = 128  # An operation recurses once for each bit.
_MOST_ADDENDS = 2  # In a product with a constant.
_MOST_STEPS = 5000


class _TooLarge(Exception):
    pass


def is_blasted(term: Term) -> bool:
    """Whether `ValueSets.where` can compute the term from its operands."""
    if term.op is Op.MUL and not (term.args[1].is_const and term.args[1].value.bit_count() <= _MOST_ADDENDS):
        return False
    return (
        term.op not in _NOT_BLASTED
        and term.width <= _WIDEST
        and all(arg.width <= _WIDEST for arg in term.args)
    )


def _constant(value: int, width: int) -> _Word:
    return [value >> bit & 1 for bit in range(width)]


class ValueSets:
    """`where` and `choose` give None after too many steps. That doesn't depend on earlier operations."""

    def __init__(self) -> None:
        # Each node's bit, and the nodes for that bit's 0 and 1.
        self._nodes = [(-1, EMPTY, EMPTY), (-1, FULL, FULL)]
        self._numbers: dict[tuple[int, ValueSet, ValueSet], ValueSet] = {}
        self._steps: dict[tuple[ValueSet, ValueSet, ValueSet], ValueSet] = {}  # Of the current operation.
        self.where = functools.cache(self._where)
        self.choose = functools.cache(self._choose)
        self.size = functools.cache(self._size)
        self.overlap = functools.cache(self._overlap)
        self.others = functools.cache(self._others)
        self.contains = functools.cache(self._contains)
        self.least = functools.cache(self._least)

    def _contains(self, values: ValueSet, value: int) -> bool:
        while values > FULL:
            bit, low, high = self._nodes[values]
            values = high if value >> bit & 1 else low
        return values == FULL

    def _least(self, values: ValueSet) -> int:
        """The least member of a set that isn't empty."""
        value = 0
        while values > FULL:
            bit, low, high = self._nodes[values]
            value |= (low == EMPTY) << bit
            values = low or high
        return value

    def _size(self, values: ValueSet) -> int:
        """The number of nodes in its diagram."""
        seen, waiting = {EMPTY, FULL}, [values]
        for each in waiting:
            if each not in seen:
                seen.add(each)
                waiting += self._nodes[each][1:]
        return len(seen)

    def _overlap(self, a: ValueSet, b: ValueSet) -> bool:
        """Whether the sets share a member. This builds no diagram, and so needs no limit."""
        seen, waiting = set(), [(a, b)]
        while waiting:
            a, b = pair = waiting.pop()
            if EMPTY in pair or pair in seen:
                continue
            if FULL in pair or a == b:
                return True
            seen.add(pair)
            (a_bit, a0, a1), (b_bit, b0, b1) = self._nodes[a], self._nodes[b]
            if a_bit == b_bit:
                waiting += (a0, b0), (a1, b1)
            else:
                waiting += ((a0, b), (a1, b)) if a_bit > b_bit else ((a, b0), (a, b1))
        return False

    def _others(self, values: ValueSet) -> ValueSet:
        if values <= FULL:
            return FULL - values
        bit, low, high = self._nodes[values]
        return self._node(bit, self.others(low), self.others(high))

    def _choose(self, test: ValueSet, then: ValueSet, otherwise: ValueSet) -> ValueSet | None:
        """The members of `then` that are in `test`, and those of `otherwise` that aren't."""
        self._steps = {}
        try:
            return self._ite(test, then, otherwise)
        except _TooLarge:
            return None

    def _where(self, condition: Term, subject: Term) -> ValueSet | None:
        """The values of `subject` for which the condition holds. All else in it must be `is_blasted`."""
        self._steps = {}
        words: dict[Term, _Word] = {subject: [self._node(bit, EMPTY, FULL) for bit in range(subject.width)]}
        try:
            return fold(condition, words, self._word)[0]
        except _TooLarge:
            return None

    def _node(self, bit: int, low: ValueSet, high: ValueSet) -> ValueSet:
        if low == high:
            return low
        number = self._numbers.setdefault((bit, low, high), len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append((bit, low, high))
        return number

    def _ite(self, f: ValueSet, g: ValueSet, h: ValueSet) -> ValueSet:
        if f == FULL or g == h:
            return g
        if f == EMPTY:
            return h
        if g == FULL and h == EMPTY:
            return f
        if (found := self._steps.get((f, g, h))) is None:
            if len(self._steps) > _MOST_STEPS:
                raise _TooLarge
            nodes = self._nodes
            (f_bit, f0, f1), (g_bit, g0, g1), (h_bit, h0, h1) = nodes[f], nodes[g], nodes[h]
            top = max(f_bit, g_bit, h_bit)
            if f_bit < top:
                f0 = f1 = f
            if g_bit < top:
                g0 = g1 = g
            if h_bit < top:
                h0 = h1 = h
            found = self._steps[f, g, h] = self._node(top, self._ite(f0, g0, h0), self._ite(f1, g1, h1))
        return found

    def _xor(self, a: ValueSet, b: ValueSet) -> ValueSet:
        return self._ite(b, self.others(a), a) if b else a

    def _word(self, term: Term, args: list[_Word]) -> _Word:
        width, ite = term.width, self._ite
        if term.op is Op.CONST:
            return _constant(term.value, width)
        a, b = args[0], args[-1]
        match term.op:
            case Op.EXTRACT:
                return a[term.value : term.value + width]
            case Op.CONCAT:
                return [*b, *a]
            case Op.ZEXT | Op.SEXT:
                return [*a, *[a[-1] if term.op is Op.SEXT else EMPTY] * (width - len(a))]
            case Op.REVERSE:
                return a[::-1]
            case Op.NOT:
                return [*map(self.others, a)]
            case Op.AND:
                return [ite(y, x, EMPTY) for x, y in zip(a, b, strict=True)]
            case Op.OR:
                return [ite(y, FULL, x) for x, y in zip(a, b, strict=True)]
            case Op.XOR:
                return [*map(self._xor, a, b)]
            case Op.ITE:
                return [ite(a[0], x, y) for x, y in zip(args[1], b, strict=True)]
            case Op.ADD:
                return self._sum(a, b)
            case Op.SUB:
                return self._sum(a, [*map(self.others, b)], FULL)
            case Op.MUL:
                addends = ([*[EMPTY] * bit, *a[: width - bit]] for bit in range(width) if b[bit])
                return functools.reduce(self._sum, addends)
            case Op.CLZ | Op.CTZ:
                return self._zeros_before_one(a if term.op is Op.CTZ else a[::-1])
            case Op.SHL | Op.LSHR | Op.ASHR:
                return self._shifted(term.op, a, b)
        assert term.op in (Op.EQ, Op.ULT, Op.SLT)
        return [self._compared(term.op, a, b)]

    def _zeros_before_one(self, a: _Word) -> _Word:
        count = _constant(len(a), len(a).bit_length())
        for index in reversed(range(len(a))):
            count = [self._ite(a[index], index >> bit & 1, each) for bit, each in enumerate(count)]
        return [*count, *[EMPTY] * (len(a) - len(count))]

    def _sum(self, a: _Word, b: _Word, carry: ValueSet = EMPTY) -> _Word:
        bits = []
        for x, y in zip(a, b, strict=True):
            differ = self._xor(x, y)
            bits.append(self._xor(differ, carry))
            carry = self._ite(differ, carry, y)
        return bits

    def _compared(self, op: Op, a: _Word, b: _Word) -> ValueSet:
        if op is Op.SLT:
            a, b = [*a[:-1], self.others(a[-1])], [*b[:-1], self.others(b[-1])]
        holds = FULL if op is Op.EQ else EMPTY
        for x, y in zip(a, b, strict=True):  # The highest bit that differs decides.
            holds = self._ite(self._xor(x, y), EMPTY if op is Op.EQ else y, holds)
        return holds

    def _shifted(self, op: Op, a: _Word, amount: _Word) -> _Word:
        width, fill = len(a), a[-1] if op is Op.ASHR else EMPTY
        for bit, is_set in enumerate(amount):
            if is_set:
                count = min(1 << bit, width)
                moved = (
                    [*[fill] * count, *a[: width - count]] if op is Op.SHL else [*a[count:], *[fill] * count]
                )
                a = [self._ite(is_set, x, y) for x, y in zip(moved, a, strict=True)]
        return a
