"""Terms, and the calls that build them. Equal terms are one object, so `is` compares them."""

import functools
import zlib
from collections.abc import Callable, Iterable
from typing import TypeAlias
from weakref import WeakValueDictionary

from patsel.terms.ops import COMMUTATIVE, OP_BITS, Op, function, mask

TermOrInt: TypeAlias = "Term | int"

# Python 3.11 is slow to look up a member of an enum.
_AND, _OR, _NOT, _EQ, _EXTRACT, _ITE = Op.AND, Op.OR, Op.NOT, Op.EQ, Op.EXTRACT, Op.ITE
_LEAF_BITS = 59


class Term:
    """An immutable bit vector expression. An `int` operand takes the other operand's width."""

    __slots__ = ("__weakref__", "args", "is_const", "leaves", "name", "op", "ops", "order", "value", "width")

    op: Op
    width: int
    args: tuple["Term", ...]
    value: int
    name: str
    order: int  # A hash of the structure, so that commutative operands sort alike in every process.
    is_const: bool
    ops: int  # The `OP_BITS` of all its subterms.
    leaves: int  # A Bloom filter of its variables, with bit 0 for constants. A walk uses it to skip subterms.

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value in Python; use &, | and ite")

    def __repr__(self) -> str:
        if self.op is Op.CONST:
            return f"{self.value:#x}:{self.width}"
        if self.op is Op.VAR:
            return f"{self.name}:{self.width}"
        start = f"@{self.value}" if self.op is Op.EXTRACT else ""
        return f"({self.op}:{self.width}{start} {' '.join(map(repr, self.args))})"

    def like(self, other: TermOrInt) -> "Term":
        """`other` as a term of this width."""
        if not isinstance(other, Term):
            return const(other, self.width)
        if other.width != self.width:
            raise TypeError(f"widths differ: {self.width} and {other.width}")
        return other

    def _binary(self, op: Op, other: TermOrInt) -> "Term":
        return make(op, self.width, (self, self.like(other)))

    def __invert__(self) -> "Term":
        return make(_NOT, self.width, (self,))

    def __neg__(self) -> "Term":
        return self.like(0) - self

    def __and__(self, other: TermOrInt) -> "Term":
        if other is TRUE and self.width == 1:  # Most conditions of most rules are trivial.
            return self
        return make(_AND, self.width, (self, self.like(other)))

    def __or__(self, other: TermOrInt) -> "Term":
        if other is FALSE and self.width == 1:
            return self
        return make(_OR, self.width, (self, self.like(other)))

    def __xor__(self, other: TermOrInt) -> "Term":
        return self._binary(Op.XOR, other)

    def __add__(self, other: TermOrInt) -> "Term":
        return self._binary(Op.ADD, other)

    def __sub__(self, other: TermOrInt) -> "Term":
        return self._binary(Op.SUB, other)

    def __mul__(self, other: TermOrInt) -> "Term":
        return self._binary(Op.MUL, other)

    def __lshift__(self, other: TermOrInt) -> "Term":
        return self._binary(Op.SHL, other)

    def lshr(self, other: TermOrInt) -> "Term":
        return self._binary(Op.LSHR, other)

    def ashr(self, other: TermOrInt) -> "Term":
        return self._binary(Op.ASHR, other)

    def udiv(self, other: TermOrInt) -> "Term":
        return self._binary(Op.UDIV, other)

    def urem(self, other: TermOrInt) -> "Term":
        return self._binary(Op.UREM, other)

    def sdiv(self, other: TermOrInt) -> "Term":
        return self._binary(Op.SDIV, other)

    def srem(self, other: TermOrInt) -> "Term":
        return self._binary(Op.SREM, other)

    def eq(self, other: TermOrInt) -> "Term":
        return make(_EQ, 1, (self, self.like(other)))

    def ne(self, other: TermOrInt) -> "Term":
        return ~self.eq(other)

    def ult(self, other: TermOrInt) -> "Term":
        return make(Op.ULT, 1, (self, self.like(other)))

    def ugt(self, other: TermOrInt) -> "Term":
        return self.like(other).ult(self)

    def ule(self, other: TermOrInt) -> "Term":
        return ~self.ugt(other)

    def uge(self, other: TermOrInt) -> "Term":
        return ~self.ult(other)

    def slt(self, other: TermOrInt) -> "Term":
        return make(Op.SLT, 1, (self, self.like(other)))

    def sgt(self, other: TermOrInt) -> "Term":
        return self.like(other).slt(self)

    def sle(self, other: TermOrInt) -> "Term":
        return ~self.sgt(other)

    def sge(self, other: TermOrInt) -> "Term":
        return ~self.slt(other)

    def extract(self, low: int, width: int) -> "Term":
        if low < 0 or width < 1 or low + width > self.width:
            raise TypeError(f"no {width} bits at {low} in {self.width}")
        return make(_EXTRACT, width, (self,), low)

    def bit(self, index: int) -> "Term":
        return self.extract(index, 1)

    @property
    def sign(self) -> "Term":
        return self.bit(self.width - 1)

    def zext(self, width: int) -> "Term":
        """Resize, cutting high bits or adding zeros."""
        return self.extract(0, width) if width <= self.width else make(Op.ZEXT, width, (self,))

    def sext(self, width: int) -> "Term":
        """Resize, cutting high bits or adding copies of the sign."""
        return self.extract(0, width) if width <= self.width else make(Op.SEXT, width, (self,))

    def popcount(self) -> "Term":
        return make(Op.POPCOUNT, self.width, (self,))

    def clz(self) -> "Term":
        return make(Op.CLZ, self.width, (self,))

    def ctz(self) -> "Term":
        return make(Op.CTZ, self.width, (self,))

    def reverse(self) -> "Term":
        return make(Op.REVERSE, self.width, (self,))


_TERMS: WeakValueDictionary[tuple[object, ...], Term] = WeakValueDictionary()
# The simplifier of each operation. `make` calls them and they build terms, so this module can't import
# them: the package's `__init__` fills the table in, which happens before any other code can build a term.
REWRITES: dict[Op, Callable[[Op, int, tuple[Term, ...], int], Term | None]] = {}


def intern(op: Op, width: int, args: tuple[Term, ...] = (), value: int = 0, name: str = "") -> Term:
    """The unique term with exactly these fields, not simplified."""
    key = (op, width, args, value, name)
    term = _TERMS.get(key)
    if term is None:
        term = _TERMS[key] = Term()
        term.op, term.width, term.args, term.value, term.name = key
        term.is_const = not args and op is Op.CONST
        order, ops = _seed(op, width, value, name), OP_BITS[op]
        leaves = 0 if args else 1 if term.is_const else 2 << order % _LEAF_BITS
        for arg in args:
            order = zlib.crc32(arg.order.to_bytes(4), order)
            ops |= arg.ops
            leaves |= arg.leaves
        term.order, term.ops, term.leaves = order, ops, leaves
    return term


@functools.lru_cache(maxsize=1 << 12)
def _seed(op: Op, width: int, value: int, name: str) -> int:
    return zlib.crc32(f"{op} {width} {value:x} {name}".encode())


@functools.lru_cache(maxsize=1 << 17)  # Similar rules build the same terms again and again.
def make(op: Op, width: int, args: tuple[Term, ...], value: int = 0) -> Term:
    """Builds a term, with constants folded, commutative operands sorted and `REWRITES` applied."""
    first, last = args[0], args[-1]
    if first.is_const and last.is_const and args[len(args) // 2].is_const:
        return const(function(op, width, value, last.width)(*[arg.value for arg in args]), width)
    # A constant goes last, which is where the simplifier looks for it.
    if op in COMMUTATIVE and (first.is_const, first.order) > (last.is_const, last.order):
        args = last, first
    simpler = REWRITES[op](op, width, args, value)
    return intern(op, width, args, value) if simpler is None else simpler


@functools.lru_cache(maxsize=1 << 12)
def const(value: int, width: int) -> Term:
    return intern(Op.CONST, width, value=value & mask(width))


@functools.lru_cache(maxsize=1 << 12)
def var(name: str, width: int) -> Term:
    return intern(Op.VAR, width, name=name)


def ite(condition: Term, then: Term, otherwise: TermOrInt) -> Term:
    return make(_ITE, then.width, (TRUE.like(condition), then, then.like(otherwise)))


_LONGEST_CHAIN = 16


def concat(*parts: Term) -> Term:
    """Join bit vectors, the highest first."""
    if len(parts) > _LONGEST_CHAIN:  # Extracting a part recurses once for each level.
        return concat(concat(*parts[: len(parts) // 2]), concat(*parts[len(parts) // 2 :]))
    return functools.reduce(lambda high, low: make(Op.CONCAT, high.width + low.width, (high, low)), parts)


def all_of(conditions: Iterable[Term]) -> Term:
    result = TRUE
    for each in conditions:
        if each is not TRUE:
            result &= each
    return result


def any_of(conditions: Iterable[Term]) -> Term:
    result = FALSE
    for each in conditions:
        if each is not FALSE:
            result |= each
    return result


TRUE = const(1, 1)
FALSE = const(0, 1)
