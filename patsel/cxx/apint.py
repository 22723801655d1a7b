"""Models of `APInt` and `KnownBits`. A method's first argument is its object."""

import operator
from collections.abc import Callable

from patsel.cxx import bits
from patsel.cxx.integers import COMPARISONS, WRAPPING, compare
from patsel.cxx.models import Models
from patsel.cxx.values import KnownBits, Untranslatable
from patsel.terms import TRUE, Term, concat, const, ite

MAX_WIDTH = 128

APINT = Models()  # Methods and operators.
KNOWN_BITS = Models()
STATICS = Models()  # Constructors and static methods of both.
# These methods modify their object. Their models return its new value.
MUTATORS = frozenset({"setBit", "clearBit", "flipBit", "flipAllBits", "negate", "lshrInPlace", "ashrInPlace"})
_add = APINT.add


def _width(width: int) -> int:
    if not 0 < width <= MAX_WIDTH:
        raise Untranslatable(f"an APInt of {width} bits; 1 to {MAX_WIDTH} are modelled")
    return width


def _top(width: int) -> Term:
    return const(1 << (_width(width) - 1), width)


def _bit(index: Term, width: int) -> Term:
    return const(1, _width(width)) << bits.amount(index, width)


def _construct(width: int, x: Term, is_signed: int = 0, truncate: int = 0) -> tuple[Term, Term]:
    fits = (bits.fits_signed if is_signed else bits.fits_unsigned)(x, const(_width(width), 32))
    return (x.sext if is_signed else x.zext)(width), TRUE if truncate else fits


def _significant_bits(x: Term) -> Term:
    return const(x.width + 1, 32) - bits.sign_bits(x)


def _limited(x: Term, limit: Term) -> Term:
    wide = max(x.width, 64)
    return ite(x.zext(wide).ugt(limit.zext(wide)), limit, x.zext(64))


def _extract(x: Term, count: int, low: Term) -> tuple[Term, Term]:
    defined = low.ult(x.width) & (low + count).ule(x.width)
    return x.lshr(bits.amount(low, x.width)).zext(_width(count)), defined


def _comparison(op: str, is_signed: bool, names: str) -> None:
    def with_integer(a: Term, b: Term) -> Term:
        wide, extend = max(a.width, 64), Term.sext if is_signed else Term.zext
        return compare(op, extend(a, wide), extend(b, wide), is_signed)

    _add(names, "ap same -> bool", lambda a, b: compare(op, a, b, is_signed))
    _add(names, "ap u64 -> bool", with_integer)
    if op in ("==", "!="):
        _add(op, "u64 ap -> bool", lambda a, b: with_integer(b, a))


def _arithmetic(op: str) -> None:
    _add(op, "ap same -> ap", WRAPPING[op])
    _add(op, "ap u64 -> ap", lambda a, b: WRAPPING[op](a, b.zext(a.width)))
    _add(op, "u64 ap -> ap", lambda a, b: WRAPPING[op](a.zext(b.width), b))


def _shift(names: str, shift: Callable[[Term, Term], Term]) -> None:
    _add(names, "ap u32 -> ap", lambda x, n: (shift(x, bits.amount(n, x.width)), n.ule(x.width)))
    _add(names, "ap ap -> ap", lambda x, n: shift(x, bits.amount(n, x.width)))


def _remainder(x: Term, divisor: Term) -> tuple[Term, Term]:
    wide = max(x.width, 64)
    return x.zext(wide).urem(divisor.zext(wide)).zext(64), divisor.ne(0)


def _division(name: str) -> None:
    _add(name, "ap same -> ap", lambda a, b: (getattr(a, name)(b), b.ne(0)))


for _op, _name in COMPARISONS.items():
    if _op in ("==", "!="):
        _comparison(_op, False, _op)
    else:
        _comparison(_op, False, f"u{_name}")
        _comparison(_op, True, f"s{_name}")
for _op in WRAPPING:
    _arithmetic(_op)
for _name in ("udiv", "urem", "sdiv", "srem"):
    _division(_name)
_add("urem", "ap u64 -> u64", _remainder)
_shift("<< shl", operator.lshift)
_shift("lshr lshrInPlace", Term.lshr)
_shift("ashr ashrInPlace", Term.ashr)
_add("~ flipAllBits", "ap -> ap", operator.invert)
_add("- negate", "ap -> ap", operator.neg)
_add("! isZero isNullValue isMinValue", "ap -> bool", lambda x: x.eq(0))
_add("getBoolValue", "ap -> bool", lambda x: x.ne(0))
_add("isOne isOneValue", "ap -> bool", lambda x: x.eq(1))
_add("isAllOnes isAllOnesValue isMaxValue", "ap -> bool", lambda x: x.eq(-1))
_add("isNegative isSignBitSet", "ap -> bool", lambda x: x.sign)
_add("isNonNegative isSignBitClear", "ap -> bool", lambda x: ~x.sign)
_add("isStrictlyPositive", "ap -> bool", lambda x: x.sgt(0))
_add("isNonPositive", "ap -> bool", lambda x: x.sle(0))
_add("isMinSignedValue isSignMask", "ap -> bool", lambda x: x.eq(_top(x.width)))
_add("isMaxSignedValue", "ap -> bool", lambda x: x.eq(~_top(x.width)))
_add("isPowerOf2", "ap -> bool", bits.is_power_of_2)
_add("isNegatedPowerOf2", "ap -> bool", lambda x: x.sign & bits.is_power_of_2(-x))
_add("isMask", "ap -> bool", bits.is_mask)
_add("isMask", "ap u32 -> bool", lambda x, n: (x.eq(bits.low_ones(n, x.width)), (n - 1).ult(x.width)))
_add("isShiftedMask", "ap -> bool", bits.is_shifted_mask)
_add("isIntN", "ap u32 -> bool", bits.fits_unsigned)
_add("isSignedIntN", "ap u32 -> bool", lambda x, n: n.ne(0) & bits.fits_signed(x, n))
_add("eq", "ap same -> bool", Term.eq)
_add("ne", "ap same -> bool", Term.ne)
_add("intersects", "ap same -> bool", lambda a, b: (a & b).ne(0))
_add("isSubsetOf", "ap same -> bool", lambda a, b: (a & ~b).eq(0))
_add("[]", "ap u32 -> bool", lambda x, n: ((x & _bit(n, x.width)).ne(0), n.ult(x.width)))
_add("getBitWidth", "ap -> u32", lambda x: x.width)
_add("getZExtValue", "ap -> u64", lambda x: (x, x.zext(64).zext(x.width).eq(x)))
_add("getSExtValue", "ap -> i64", lambda x: (x.sext(64), x.sext(64).sext(x.width).eq(x)))
_add("getLimitedValue", "ap -> u64", lambda x: x if x.width <= 64 else _limited(x, const(-1, 64)))
_add("getLimitedValue", "ap u64 -> u64", _limited)
_add("getActiveBits", "ap -> u32", bits.active_bits)
_add("getSignificantBits getMinSignedBits", "ap -> u32", _significant_bits)
_add("getNumSignBits", "ap -> u32", bits.sign_bits)
_add("popcount countPopulation", "ap -> u32", Term.popcount)
_add("countl_zero countLeadingZeros", "ap -> u32", Term.clz)
_add("countr_zero countTrailingZeros", "ap -> u32", Term.ctz)
_add("countl_one countLeadingOnes", "ap -> u32", lambda x: (~x).clz())
_add("countr_one countTrailingOnes", "ap -> u32", lambda x: (~x).ctz())
_add("logBase2", "ap -> u32", lambda x: bits.active_bits(x) - 1)
_add("ceilLogBase2", "ap -> u32", lambda x: bits.active_bits(x - 1))
_add("exactLogBase2", "ap -> i32", lambda x: ite(bits.is_power_of_2(x), x.ctz().zext(32), -1))
_add("abs", "ap -> ap", bits.absolute)
_add("reverseBits", "ap -> ap", Term.reverse)
_add("concat", "ap ap -> ap", lambda high, low: concat(high, low).zext(_width(high.width + low.width)))
_add("rotl", "ap u32 -> ap", bits.rotate_left)
_add("rotr", "ap u32 -> ap", bits.rotate_right)
_add("trunc", "ap n -> ap", lambda x, n: (x.zext(_width(n)), const(n <= x.width, 1)))
_add("zext", "ap n -> ap", lambda x, n: (x.zext(_width(n)), const(n >= x.width, 1)))
_add("sext", "ap n -> ap", lambda x, n: (x.sext(_width(n)), const(n >= x.width, 1)))
_add("zextOrTrunc", "ap n -> ap", lambda x, n: x.zext(_width(n)))
_add("sextOrTrunc", "ap n -> ap", lambda x, n: x.sext(_width(n)))
_add("getLoBits", "ap u32 -> ap", lambda x, n: (x & bits.low_ones(n, x.width), n.ule(x.width)))
_add("getHiBits", "ap u32 -> ap", lambda x, n: (x.lshr((-n + x.width).zext(x.width)), n.ule(x.width)))
_add("extractBits", "ap n u32 -> ap", _extract)
_add("extractBitsAsZExtValue", "ap n u32 -> u64", lambda x, n, low: _extract(x, n if n <= 64 else 0, low))
_add("setBit", "ap u32 -> ap", lambda x, n: (x | _bit(n, x.width), n.ult(x.width)))
_add("clearBit", "ap u32 -> ap", lambda x, n: (x & ~_bit(n, x.width), n.ult(x.width)))
_add("flipBit", "ap u32 -> ap", lambda x, n: (x ^ _bit(n, x.width), n.ult(x.width)))


def _static(names: str, signature: str, model: Callable[..., object]) -> None:
    STATICS.add(" ".join(f"APInt::{name}" for name in names.split()), signature, model)


for _signature in ("n u64", "n u64 n", "n u64 n n"):
    STATICS.add("APInt", f"{_signature} -> ap", _construct)
STATICS.add("APInt", "ap -> ap", lambda x: x)
_static("getZero getNullValue getMinValue", "n -> ap", lambda w: const(0, _width(w)))
_static("getAllOnes getAllOnesValue getMaxValue", "n -> ap", lambda w: const(-1, _width(w)))
_static("getSignMask getSignedMinValue", "n -> ap", _top)
_static("getSignedMaxValue", "n -> ap", lambda w: ~_top(w))
_static("getOneBitSet", "n u32 -> ap", lambda w, n: (_bit(n, w), n.ult(w)))
_static("getLowBitsSet", "n u32 -> ap", lambda w, n: (bits.low_ones(n, _width(w)), n.ule(w)))
_static("getHighBitsSet", "n u32 -> ap", lambda w, n: (bits.high_ones(n, _width(w)), n.ule(w)))
_static("getBitsSetFrom", "n u32 -> ap", lambda w, n: (~bits.low_ones(n, _width(w)), n.ule(w)))
_static(
    "getBitsSet",
    "n u32 u32 -> ap",
    lambda w, low, high: (
        bits.low_ones(high, _width(w)) & ~bits.low_ones(low, w),
        low.ule(high) & high.ule(w),
    ),
)


def no_common_bits(a: KnownBits, b: KnownBits) -> Term:
    if a.zero.width != b.zero.width:
        raise Untranslatable("`haveNoCommonBitsSet` is given values of different widths")
    return (a.zero | b.zero).eq(-1)


def _known(names: str, result: str, model: Callable[[Term, Term], object]) -> None:
    KNOWN_BITS.add(names, f"KnownBits -> {result}", lambda known: model(known.zero, known.one))


def _is_constant(zero: Term, one: Term) -> Term:
    return (zero | one).eq(-1)


def _known_sign_bits(zero: Term, one: Term) -> Term:
    return ite(zero.sign, (~zero).clz(), ite(one.sign, (~one).clz(), 1)).zext(32)


def _known_sum(a: KnownBits, b: KnownBits) -> KnownBits:
    """A bit of the sum is known where both operands' bits are, and the carry is the same at both extremes."""
    if a.zero.width != b.zero.width:
        raise Untranslatable("`KnownBits::add` is given values of different widths")
    most, least = ~a.zero + ~b.zero, a.one + b.one
    carry_known = ~(most ^ a.zero ^ b.zero) | (least ^ a.one ^ b.one)
    known = (a.zero | a.one) & (b.zero | b.one) & carry_known
    return KnownBits(~most & known, least & known)


STATICS.add("KnownBits::add", "KnownBits KnownBits -> any", _known_sum)
STATICS.add("KnownBits::haveNoCommonBitsSet", "KnownBits KnownBits -> bool", no_common_bits)
STATICS.add("KnownBits::makeConstant", "ap -> any", lambda x: KnownBits(~x, x))
_known(".Zero", "ap", lambda zero, one: zero)
_known(".One getMinValue", "ap", lambda zero, one: one)
_known("getMaxValue", "ap", lambda zero, one: ~zero)
_known("getSignedMinValue", "ap", lambda zero, one: one | (~zero & _top(one.width)))
_known("getSignedMaxValue", "ap", lambda zero, one: ~zero & (one | ~_top(one.width)))
_known("getConstant", "ap", lambda zero, one: (one, _is_constant(zero, one)))
_known("getBitWidth", "u32", lambda zero, one: zero.width)
_known("isConstant", "bool", _is_constant)
_known("isUnknown", "bool", lambda zero, one: (zero | one).eq(0))
_known("isZero", "bool", lambda zero, one: zero.eq(-1))
_known("isAllOnes", "bool", lambda zero, one: one.eq(-1))
_known("isNonZero", "bool", lambda zero, one: one.ne(0))
_known("isNegative", "bool", lambda zero, one: one.sign)
_known("isNonNegative", "bool", lambda zero, one: zero.sign)
_known("isStrictlyPositive", "bool", lambda zero, one: zero.sign & one.ne(0))
_known("countMinTrailingZeros", "u32", lambda zero, one: (~zero).ctz())
_known("countMinTrailingOnes", "u32", lambda zero, one: (~one).ctz())
_known("countMinLeadingZeros", "u32", lambda zero, one: (~zero).clz())
_known("countMinLeadingOnes", "u32", lambda zero, one: (~one).clz())
_known("countMaxTrailingZeros", "u32", lambda zero, one: one.ctz())
_known("countMaxTrailingOnes", "u32", lambda zero, one: zero.ctz())
_known("countMaxLeadingZeros", "u32", lambda zero, one: one.clz())
_known("countMaxLeadingOnes", "u32", lambda zero, one: zero.clz())
_known("countMinPopulation", "u32", lambda zero, one: one.popcount())
_known("countMaxPopulation", "u32", lambda zero, one: (~zero).popcount())
_known("countMaxActiveBits", "u32", lambda zero, one: bits.active_bits(~zero))
_known("countMinSignBits", "u32", _known_sign_bits)
_known("countMaxSignificantBits", "u32", lambda zero, one: -_known_sign_bits(zero, one) + zero.width + 1)
