"""Models of the integer helpers of `MathExtras.h`, `bit.h` and the standard library.

Add a helper with `_add(name, signature, model)`; `models` explains signatures. A template with numeric
arguments is named like `isInt<>`, takes those arguments first, and must be listed in `names.TEMPLATES`. Where
LLVM's versions differ, the models follow the newest.
"""

from collections.abc import Callable
from typing import Any

from patsel.cxx import bits
from patsel.cxx.integers import compare, constant, convert, integer, number, promote, to_common_type, unary
from patsel.cxx.models import Models
from patsel.cxx.names import BOOL, INT, UINT64, UNSIGNED, limits
from patsel.cxx.run import Run
from patsel.cxx.values import CxxValue, Double, Int, IntType, Untranslatable
from patsel.terms import TRUE, Term, concat, const, floats, ite

HELPERS = Models()
_add = HELPERS.add


def _shifted(fits: Callable[[Term, Term], Term]) -> Callable[..., tuple[Term, Term]]:
    return lambda n, s, x: (
        fits(x, n + s) & (x & bits.low_ones(s, 64)).eq(0),
        s.ult(64) & n.ule(64) & (n + s).ule(64),
    )


def _power(exponent: Term, width: int) -> Term:
    return const(1, width) << bits.amount(exponent, width)


def _floor_power(x: Term) -> Term:
    return _power(bits.active_bits(x) - 1, x.width)


def _sized(width: int) -> None:
    x = f"u{width}"
    _add(f"isMask_{width}", f"{x} -> bool", bits.is_mask)
    _add(f"isShiftedMask_{width}", f"{x} -> bool", bits.is_shifted_mask)
    _add(f"isPowerOf2_{width}", f"{x} -> bool", bits.is_power_of_2)
    _add(f"Log2_{width}", f"{x} -> u32", lambda x: bits.active_bits(x) - 1)
    _add(f"Log2_{width}_Ceil", f"{x} -> u32", lambda x: bits.active_bits(x - 1))
    extend = f"SignExtend{width}"
    _add(extend, f"{x} u32 -> i{width}", lambda x, n: (bits.sign_extend(x, n), n.ule(width)))
    _add(f"{extend}<>", f"u32 {x} -> i{width}", lambda n, x: (bits.sign_extend(x, n), n.ule(width)))


_sized(32)
_sized(64)
_add("isInt<> isIntN", "u32 i64 -> bool", lambda n, x: bits.fits_signed(x, n))
_add("isUInt<> isUIntN", "u32 u64 -> bool", lambda n, x: bits.fits_unsigned(x, n))
_add("isShiftedInt<>", "u32 u32 i64 -> bool", _shifted(bits.fits_signed))
_add("isShiftedUInt<>", "u32 u32 u64 -> bool", _shifted(bits.fits_unsigned))
_add("maxUIntN", "u64 -> u64", lambda n: (bits.low_ones(n, 64), n.ule(64)))
_add("minIntN", "i64 -> i64", lambda n: (~bits.low_ones(n - 1, 64), n.ule(64)))
_add("maxIntN", "i64 -> i64", lambda n: (ite(n.eq(0), n, bits.low_ones(n - 1, 64)), n.ule(64)))
_add("Hi_32", "u64 -> u32", lambda x: x.extract(32, 32))
_add("Lo_32", "u64 -> u32", lambda x: x)
_add("Make_64", "u32 u32 -> u64", concat)
_add("CTLog2<> ConstantLog2<>", "u64 -> u64", lambda x: (x.ctz(), bits.is_power_of_2(x)))
_add("NextPowerOf2", "u64 -> u64", lambda x: _power(bits.active_bits(x), 64))
_add("PowerOf2Floor", "u64 -> u64", _floor_power)
_add("PowerOf2Ceil", "u64 -> u64", lambda x: ite(x.sign, x.like(0), _power(bits.active_bits(x - 1), 64)))
_add("Align", "u64 -> u64", lambda x: (x, bits.is_power_of_2(x)))
_add("INT64_C", "i64 -> i64", lambda x: x)
_add("UINT64_C", "u64 -> u64", lambda x: x)
_add("INT32_C", "Int -> any", lambda x: x)
_add("UINT32_C", "Int -> any", lambda x: convert(x, IntType(x.type.bits, False)))
# The bits of `ISD::CondCode` are, from the lowest: equal, greater, less, unordered, and ignores NaN.
_add("ISD::isSignedIntSetCC isSignedIntSetCC", "i32 -> bool", lambda code: (code - 18).ult(4))
_add("ISD::isUnsignedIntSetCC isUnsignedIntSetCC", "i32 -> bool", lambda code: (code - 10).ult(4))
_add("ISD::isIntEqualitySetCC isIntEqualitySetCC", "i32 -> bool", lambda code: code.eq(17) | code.eq(22))
_add("isAcquireOrStronger", "i32 -> bool", lambda order: order.eq(4) | order.uge(6))
_add("isReleaseOrStronger", "i32 -> bool", lambda order: order.uge(5))


def _generic(
    names: str, result: IntType | None, model: Callable[..., Any], arity: int = 1, extra: str = ""
) -> None:
    """Add a template over one unsigned type, which is also the result's type unless `result` is given."""

    def call(run: Run, *arguments: Any) -> Int:
        type = arguments[0].type
        if type.signed or type == BOOL or any(other.type != type for other in arguments[:arity]):
            raise Untranslatable(f"`{names.split()[0]}` needs arguments of one unsigned type")
        made = model(*(argument.term for argument in arguments[:arity]), *arguments[arity:])
        term, defined = made if isinstance(made, tuple) else (made, TRUE)
        run.require(defined)
        return Int(term.zext((result or type).bits), result or type)

    _add(names, f"run {'Int ' * arity} {extra} -> any", call)


def _saturating_add(a: Term, b: Term) -> Term:
    return ite((a + b).ult(a), a.like(-1), a + b)


def _saturating_multiply(a: Term, b: Term) -> Term:
    return ite(b.ne(0) & a.ugt(a.like(-1).udiv(b)), a.like(-1), a * b)


def _bit_ceil(x: Term) -> tuple[Term, Term]:
    # A narrow type is promoted before it is shifted, so its result wraps instead.
    defined = x.ule(1 << (x.width - 1)) if x.width >= 32 else TRUE
    return ite(x.eq(0), x.like(1), _power(bits.active_bits(x - 1), x.width)), defined


_COUNTS: list[tuple[str, str, Callable[[Term], Term]]] = [
    ("popcount", "countPopulation", Term.popcount),
    ("countr_zero", "countTrailingZeros", Term.ctz),
    ("countl_zero", "countLeadingZeros", Term.clz),
    ("countr_one", "countTrailingOnes", lambda x: (~x).ctz()),
    ("countl_one", "countLeadingOnes", lambda x: (~x).clz()),
]
for _new, _old, _count in _COUNTS:
    _generic(_new, INT, _count)
    _generic(_old, UNSIGNED, _count)
_generic("has_single_bit", BOOL, bits.is_power_of_2)
_generic("bit_width", INT, bits.active_bits)
_generic("bit_floor", None, _floor_power)
_generic("bit_ceil", None, _bit_ceil)
_generic("findFirstSet", None, lambda x: ite(x.eq(0), x.like(-1), x.ctz()))
_generic("findLastSet", None, lambda x: bits.active_bits(x).zext(x.width) - 1)
_generic("rotl", None, bits.rotate_left, extra="i32")
_generic("rotr", None, bits.rotate_right, extra="i32")
_generic("SaturatingAdd", None, _saturating_add, 2)
_generic("SaturatingMultiply", None, _saturating_multiply, 2)
_generic("SaturatingMultiplyAdd", None, lambda a, b, c: _saturating_add(_saturating_multiply(a, b), c), 3)


def _permute(model: Callable[[Term], Term]) -> Callable[[Int], Int]:
    return lambda x: x if x.type == BOOL else Int(model(x.term), x.type)


_add("reverseBits", "Int -> any", _permute(Term.reverse))
_add("byteswap", "Int -> any", _permute(bits.swap_bytes))


def _mixed(names: str, is_signed: bool, model: Callable[[Term, Term], tuple[Term, Term]]) -> None:
    """Add a template over two integer types, for the calls where their common type is one of the two."""

    def call(a: Int, b: Int) -> tuple[Int, Term]:
        x, y = to_common_type(a, b)
        if x.type.signed != is_signed or x.type.sign_unknown or x.type not in (a.type, b.type):
            kind = "signed" if is_signed else "unsigned"
            raise Untranslatable(f"`{names}` is modelled only where its wider argument is {kind}")
        term, defined = model(x.term, y.term)
        return Int(term, x.type), defined

    _add(names, "Int Int -> any", call)


def _ceiling(a: Term, b: Term) -> Term:
    return a.udiv(b) + a.urem(b).ne(0).zext(a.width)


def _rounded(a: Term, b: Term, up: bool) -> tuple[Term, Term]:
    inexact, negative = a.srem(b).ne(0), a.sign ^ b.sign
    step = (inexact & ~negative).zext(a.width) if up else (inexact & negative).sext(a.width)
    return a.sdiv(b) + step, b.ne(0) & ~(b.eq(-1) & a.eq(1 << (a.width - 1)))


_mixed("MinAlign", False, lambda a, b: ((a | b) & -(a | b), TRUE))
_mixed("divideCeil", False, lambda a, b: (_ceiling(a, b), b.ne(0)))
_mixed(
    "divideNearest", False, lambda a, b: (a.udiv(b) + a.urem(b).ugt((b - 1).lshr(1)).zext(a.width), b.ne(0))
)
_mixed("alignTo", False, lambda a, b: (_ceiling(a, b) * b, b.ne(0)))
_mixed("alignDown", False, lambda a, b: (a.udiv(b) * b, b.ne(0)))
_mixed("AbsoluteDifference", False, lambda a, b: (ite(a.ugt(b), a - b, b - a), TRUE))
_mixed("divideCeilSigned", True, lambda a, b: _rounded(a, b, up=True))
_mixed("divideFloorSigned", True, lambda a, b: _rounded(a, b, up=False))
_mixed("mod", True, lambda a, b: (ite(a.srem(b).sign, a.srem(b) + b, a.srem(b)), b.sgt(0)))
_add("alignTo<>", "run Int Int -> any", lambda run, align, x: HELPERS.call(run, "alignTo", [x, align]))
_generic("alignToPowerOf2", None, lambda a, b: ((a + b - 1) & -b, bits.is_power_of_2(b)), 2)


def _skewed(name: str) -> None:
    def call(run: Run, x: Int, align: Term, skew: Int) -> tuple[Term, Term]:
        if x.type != UINT64 or (skew.type.signed and constant(skew, "a signed skew") < 0):
            raise Untranslatable(
                f"`{name}` with a skew is modelled only for a `uint64_t` and no negative skew"
            )
        offset = skew.term.zext(64).urem(align)
        aligned = HELPERS.call(run, name, [Int(x.term - offset, UINT64), Int(align, UINT64)])
        return integer(aligned).term + offset, align.ne(0)

    _add(name, "run Int u64 Int -> u64", call)


_skewed("alignTo")
_skewed("alignDown")


def _extreme(op: str) -> Callable[[CxxValue, CxxValue], Int]:
    def call(first: CxxValue, second: CxxValue) -> Int:
        a, b = integer(first), integer(second)
        if a.type != b.type or a.type.sign_unknown:
            raise Untranslatable("`std::min` and `std::max` need arguments of one known type")
        return Int(ite(compare(op, a.term, b.term, a.type.signed), a.term, b.term), a.type)

    return call


def _abs(value: Int) -> tuple[Int, Term]:
    value = promote(value)
    if not value.type.signed or value.type.sign_unknown:
        raise Untranslatable("`std::abs` needs a signed argument")
    return Int(bits.absolute(value.term), value.type), unary("-", value)[1]


def _absolute_value(x: Int) -> Int:
    return Int(bits.absolute(x.term) if x.type.signed else x.term, IntType(x.type.bits, False))


_add("min", "any any -> any", _extreme("<"))
_add("max", "any any -> any", _extreme(">"))
_add("abs", "Int -> any", _abs)
_add("labs llabs", "i64 -> i64", lambda x: (bits.absolute(x), x.ne(1 << 63)))
_add("AbsoluteValue", "Int -> any", _absolute_value)

_MASKS: dict[str, Callable[[Term, int], Term]] = {
    "maskTrailingOnes": bits.low_ones,
    "maskLeadingOnes": bits.high_ones,
    "maskTrailingZeros": lambda count, width: ~bits.low_ones(count, width),
    "maskLeadingZeros": lambda count, width: ~bits.high_ones(count, width),
}


def call_at_type(run: Run, name: str, type: IntType, arguments: list[CxxValue]) -> CxxValue:
    """`name<type>(arguments)`."""
    if name in _MASKS and len(arguments) == 1 and not type.signed:
        count = convert(arguments[0], UNSIGNED).term
        run.require(count.ule(type.bits))
        return Int(_MASKS[name](count, type.bits), type)
    if name == "bit_cast" and len(arguments) == 1 and isinstance(real := arguments[0], Double):
        if real.bits == type.bits:
            return Int(floats.number(floats.F32 if real.bits == 32 else floats.F64, real.number), type)
    elif name == "bit_cast" and len(arguments) == 1 and integer(arguments[0]).type.bits == type.bits:
        return convert(arguments[0], type)
    if name not in HELPERS or name == "alignTo":
        raise Untranslatable(f"no model of `{name}` at this type")
    typed = 1 if name in ("rotl", "rotr") else len(arguments)
    return HELPERS.call(
        run, name, [*(convert(value, type) for value in arguments[:typed]), *arguments[typed:]]
    )


def numeric_limit(type: IntType, member: str) -> Int:
    lowest, highest = limits(type)
    if member == "digits":
        return number(type.bits - type.signed, INT)
    if member not in ("min()", "lowest()", "max()"):
        raise Untranslatable(f"no model of `numeric_limits::{member}`")
    return number(highest if member == "max()" else lowest, type)
