"""Terms, and the calls that build them. Equal terms are one object, so `is` compares them."""

import functools
import operator
import zlib
from collections.abc import Callable, Iterable
from typing import TypeAlias
from weakref import WeakValueDictionary

from patsel.terms.ops import COMMUTATIVE, Op, function, mask

TermOrInt: TypeAlias = "Term | int"


class Term:
    """An immutable bit vector expression. An `int` operand takes the other operand's width."""

    __slots__ = ("__weakref__", "args", "is_const", "name", "op", "order", "value", "width")

    op: Op
    width: int
    args: tuple["Term", ...]
    value: int
    name: str
    order: int  # A hash of the structure, so that commutative operands sort alike in every process.
    is_const: bool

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
        if isinstance(other, int):
            return const(other, self.width)
        if other.width != self.width:
            raise TypeError(f"widths differ: {self.width} and {other.width}")
        return other

    def _binary(self, op: Op, other: TermOrInt) -> "Term":
        return make(op, self.width, (self, self.like(other)))

    def __invert__(self) -> "Term":
        return make(Op.NOT, self.width, (self,))

    def __neg__(self) -> "Term":
        return self.like(0) - self

    def __and__(self, other: TermOrInt) -> "Term":
        return self._binary(Op.AND, other)

    def __or__(self, other: TermOrInt) -> "Term":
        return self._binary(Op.OR, other)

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
        return make(Op.EQ, 1, (self, self.like(other)))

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
        return make(Op.EXTRACT, width, (self,), low)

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
        term.is_const = op is Op.CONST
        term.order = functools.reduce(
            lambda seed, arg: zlib.crc32(arg.order.to_bytes(4), seed),
            args,
            zlib.crc32(f"{op} {width} {value:x} {name}".encode()),
        )
    return term


@functools.lru_cache(maxsize=1 << 15)  # Similar rules build the same terms again and again.
def make(op: Op, width: int, args: tuple[Term, ...], value: int = 0, name: str = "") -> Term:
    """Builds a term, with constants folded, commutative operands sorted and `REWRITES` applied."""
    if all(arg.is_const for arg in args):
        return const(function(op, width, value, args[-1].width)(*(arg.value for arg in args)), width)
    if op in COMMUTATIVE:
        # A constant goes last, which is where the simplifier looks for it.
        args = tuple(sorted(args, key=lambda arg: (arg.is_const, arg.order)))
    simpler = REWRITES[op](op, width, args, value)
    return intern(op, width, args, value, name) if simpler is None else simpler


@functools.lru_cache(maxsize=1 << 12)
def const(value: int, width: int) -> Term:
    return intern(Op.CONST, width, value=value & mask(width))


def var(name: str, width: int) -> Term:
    return intern(Op.VAR, width, name=name)


def ite(condition: Term, then: Term, otherwise: TermOrInt) -> Term:
    return make(Op.ITE, then.width, (TRUE.like(condition), then, then.like(otherwise)))


_LONGEST_CHAIN = 16


def concat(*parts: Term) -> Term:
    """Join bit vectors, the highest first."""
    if len(parts) > _LONGEST_CHAIN:  # Extracting a part recurses once for each level.
        return concat(concat(*parts[: len(parts) // 2]), concat(*parts[len(parts) // 2 :]))
    return functools.reduce(lambda high, low: make(Op.CONCAT, high.width + low.width, (high, low)), parts)


def all_of(conditions: Iterable[Term]) -> Term:
    return functools.reduce(operator.and_, conditions, TRUE)


def any_of(conditions: Iterable[Term]) -> Term:
    return functools.reduce(operator.or_, conditions, FALSE)


TRUE = const(1, 1)
FALSE = const(0, 1)
