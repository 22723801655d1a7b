"""C++17's integer literals, conversions and operators. An operator returns (value, when it is defined)."""

import functools
import operator
import re
import struct
from collections.abc import Callable

from patsel.cxx.facts import Ask, Fact
from patsel.cxx.names import BOOL, ENUM_INT, INT, INT64, UINT64, UNSIGNED, limits
from patsel.cxx.values import (
    NO_REGISTER,
    NO_VALUE,
    NULL,
    CxxValue,
    Double,
    Int,
    IntType,
    MachineInstr,
    Maybe,
    Name,
    NewVReg,
    Place,
    Query,
    SDNode,
    SDValue,
    Untranslatable,
    VReg,
    describe,
)
from patsel.terms import TRUE, Op, Term, const, signed

COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
WRAPPING: dict[str, Callable[[Term, Term], Term]] = {
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}

_INTEGER = re.compile(r"(0x[\da-f]{1,64}|0b[01]{1,99}|0[0-7]{0,64}|[1-9]\d{0,64})(u?l{0,2}|l{1,2}u)")
_DECIMAL = re.compile(r"((?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[+-]?\d+)?)(f?)")
_SUBTARGET = re.compile(r"^(?:Subtarget|(?:CurDAG->|MF->)?getSubtarget(?:<\w+>)?\(\))(?:->|\.)")


def number(value: int, type: IntType) -> Int:
    return Int(const(value, type.bits), type)


def fits_float(magnitude: float) -> bool:
    return magnitude < 1e38 and struct.unpack("f", struct.pack("f", magnitude))[0] == magnitude


def literal(text: str) -> Int | Double:
    spelling = text.lower().replace("'", "")
    if match := _INTEGER.fullmatch(spelling):
        digits, suffix = match.groups()
        value = int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0)
        for type in (INT64, UINT64) if "l" in suffix else (INT, UNSIGNED, INT64, UINT64):
            allowed = "u" not in suffix if type.signed else "u" in suffix or digits[0] == "0"
            if allowed and value <= limits(type)[1]:
                return number(value, type)
    elif match := _DECIMAL.fullmatch(spelling):
        real = float(match[1])
        # Rounding to `float` by way of `double` could round twice.
        if not match[2] or fits_float(real):
            return Double(real, 32 if match[2] else 64)
    raise Untranslatable(f"unsupported literal `{text[:40]}`")


def enumerator(value: int) -> Int:
    if not -(1 << 31) <= value < 1 << 32:
        return number(value, INT64 if value < 0 else UINT64)
    return number(value, INT if value < 0 else UNSIGNED if value >> 31 else ENUM_INT)


def integer(value: CxxValue) -> Int:
    if isinstance(value, Query) and not value.cxx_class:
        return Int(Fact(Ask.SUBTARGET, (), _SUBTARGET.sub("", value.text)).term, ENUM_INT)
    if not isinstance(value, Int):
        raise Untranslatable(f"{describe(value)} has no known integer value")
    return value


def truth(value: CxxValue) -> Term:
    match value:
        case Int():
            return value.term if value.term.width == 1 else value.term.ne(0)
        case SDNode() | MachineInstr():
            return ~value.null
        case VReg() | NewVReg():
            return const(value != NO_REGISTER, 1)
        case Maybe():
            return value.present
        case SDValue() | Place():
            return const(value != NO_VALUE, 1)
        case Name() if value == NULL or value.text.endswith("RegClass"):
            return const(value != NULL, 1)
    return integer(value).term.ne(0)


def constant(value: CxxValue, what: str) -> int:
    known = integer(value)
    if not known.term.is_const:
        raise Untranslatable(f"{what} must be a constant")
    return signed(known.term.value, known.type.bits) if known.type.signed else known.term.value


def top_bit_clear(term: Term, depth: int = 12) -> bool:
    """Whether the term's form shows that its top bit is 0. Subtarget values are assumed to be that small."""
    if term.op is Op.CONST:
        return not term.sign.value
    if term.op is Op.VAR:
        return term.name.startswith(Ask.SUBTARGET)
    if depth and term.op in (Op.AND, Op.OR, Op.XOR, Op.ITE):
        return (any if term.op is Op.AND else all)(top_bit_clear(arg, depth - 1) for arg in term.args[-2:])
    return term.op is Op.ZEXT


def _sign_must_not_matter(*values: Int) -> None:
    if not all(top_bit_clear(value.term) for value in values):
        raise Untranslatable(
            "the result depends on whether an enumerator or a subtarget's answer is signed; cast it"
        )


def convert(value: CxxValue, type: IntType) -> Int:
    if type == BOOL:
        return Int(truth(value), BOOL)
    source = integer(value)
    if source.type.sign_unknown and type.bits > 32:
        _sign_must_not_matter(source)
    return Int((source.term.sext if source.type.signed else source.term.zext)(type.bits), type)


def promote(value: Int) -> Int:
    return convert(value, INT) if value.type.bits < 32 else value


def to_common_type(a: Int, b: Int) -> tuple[Int, Int]:
    """The usual arithmetic conversions."""
    a, b = promote(a), promote(b)
    type = max(a.type, b.type, key=lambda type: (type.bits, not type.signed, type.sign_unknown))
    return convert(a, type), convert(b, type)


def compare(op: str, a: Term, b: Term, is_signed: bool) -> Term:
    prefix = "" if op in ("==", "!=") else "s" if is_signed else "u"
    result: Term = getattr(a, prefix + COMPARISONS[op])(b)
    return result


def _magnitude(a: Term) -> int:
    """Return an upper bound on the term's absolute value, from its form alone."""
    if a.is_const:
        return abs(signed(a.value, a.width))
    return 1 << (a.args[0].width - (a.op is Op.SEXT) if a.op in (Op.SEXT, Op.ZEXT) else a.width - 1)


def _product_fits(a: Term, b: Term) -> Term:
    """Whether `a * b` doesn't overflow. The general test comes last, as division is slow to solve."""
    limit = 1 << (a.width - 1)
    if _magnitude(a) * _magnitude(b) < limit:
        return TRUE
    for factor, other in ((a, b), (b, a)):
        if factor.is_const and 0 < factor.value < limit:
            return other.sge(-(limit // factor.value)) & other.sle((limit - 1) // factor.value)
    if a.width <= 32:
        return (a * b).sext(2 * a.width).eq(a.sext(2 * a.width) * b.sext(2 * a.width))
    # Matchers compute in 64 bits, so divide the product back.
    return b.eq(0) | ((a * b).sdiv(b).eq(a) & ~(b.eq(-1) & a.eq(limit)))


def fits_signed(op: str, a: Term, b: Term) -> Term:
    """Whether `+`, `-` or `*` doesn't overflow."""
    if op == "*":
        return _product_fits(a, b)
    result = WRAPPING[op](a, b)
    return (a.sign ^ (b.sign if op == "+" else ~b.sign)) | a.sign.eq(result.sign)


@functools.lru_cache(maxsize=1 << 14)
def unary(op: str, value: Int) -> tuple[Int, Term]:
    value = promote(value)
    if op == "-":
        return binary("-", number(0, value.type), value)
    return Int(~value.term if op == "~" else value.term, value.type), TRUE


@functools.lru_cache(maxsize=1 << 14)
def binary(op: str, a: Int, b: Int) -> tuple[Int, Term]:
    if op in ("<<", ">>"):
        return _shift(op, promote(a), promote(b))
    a, b = to_common_type(a, b)
    x, y, type = a.term, b.term, a.type
    if op in WRAPPING:
        return Int(WRAPPING[op](x, y), type), fits_signed(op, x, y) if type.signed and op in "+-*" else TRUE
    if type.sign_unknown and op not in ("==", "!="):
        _sign_must_not_matter(a, b)
    if op in COMPARISONS:
        return Int(compare(op, x, y, type.signed), BOOL), TRUE
    if op not in ("/", "%"):
        raise Untranslatable(f"unsupported operator `{op}`")
    if not type.signed:
        return Int(x.udiv(y) if op == "/" else x.urem(y), type), y.ne(0)
    defined = y.ne(0) & ~(y.eq(-1) & x.eq(limits(type)[0]))
    return Int(x.sdiv(y) if op == "/" else x.srem(y), type), defined


def _shift(op: str, a: Int, b: Int) -> tuple[Int, Term]:
    x, amount, defined = a.term, b.term.zext(a.type.bits), b.term.ult(a.type.bits)
    if op == ">>":
        if a.type.sign_unknown:
            _sign_must_not_matter(a)
        return Int(x.ashr(amount) if a.type.signed else x.lshr(amount), a.type), defined
    if a.type.signed:
        # A one may be shifted into the sign bit, but not out of it.
        defined &= ~x.sign & (x << amount).lshr(amount).eq(x)
    return Int(x << amount, a.type), defined
