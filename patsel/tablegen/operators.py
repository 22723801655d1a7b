"""Implementations of the bang operators on numbers and strings.

The parser has checked the types, so these only have to catch `?` and values out of range.
"""

import operator
from collections.abc import Callable
from typing import Any

from patsel.tablegen import limits, regexes
from patsel.tablegen.convert import MASK, as_bits, as_int, wrap
from patsel.tablegen.values import Bit, Bits, Code, EvalError, Unresolved, code


def as_str(value: Any) -> str:
    if isinstance(value, str):
        return value
    raise Unresolved


def is_record(value: Any) -> bool:
    return hasattr(value, "shape")


def add(*values: Any) -> int:
    return wrap(sum(map(as_int, values)))


def sub(left: Any, right: Any) -> int:
    return wrap(as_int(left) - as_int(right))


def folding(combine: Callable[[int, int], int]) -> Callable[..., int]:
    def fold(first: Any, *rest: Any) -> int:
        result = as_int(first)
        for value in rest:
            result = wrap(combine(result, as_int(value)))
        return result

    return fold


def div(left: Any, right: Any) -> int:
    dividend, divisor = as_int(left), as_int(right)
    if divisor == 0:
        raise EvalError("division by zero")
    quotient = abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)
    if quotient != wrap(quotient):
        raise EvalError(f"{dividend} / {divisor} overflows")
    return quotient


def _shift_count(count: Any) -> int:
    if not 0 <= as_int(count) < 64:
        raise EvalError(f"a shift by {as_int(count)} is outside 0...63")
    return as_int(count)


def shl(value: Any, count: Any) -> int:
    return wrap(as_int(value) << _shift_count(count))


def sra(value: Any, count: Any) -> int:
    return as_int(value) >> _shift_count(count)


def srl(value: Any, count: Any) -> int:
    return wrap((as_int(value) & MASK) >> _shift_count(count))


def logtwo(value: Any) -> int:
    if as_int(value) <= 0:
        raise EvalError(f"!logtwo of {as_int(value)} is undefined")
    return as_int(value).bit_length() - 1


def not_(value: Any) -> int:
    return 0 if as_int(value) else 1


def eq(left: Any, right: Any) -> int:
    if isinstance(left, str):
        return 1 if left == as_str(right) else 0
    if is_record(left) and is_record(right):
        return 1 if left is right else 0
    return 1 if as_int(left) == as_int(right) else 0


def ne(left: Any, right: Any) -> int:
    return 1 - eq(left, right)


def ordering(test: Callable[[Any, Any], bool]) -> Callable[[Any, Any], int]:
    def compare(left: Any, right: Any) -> int:
        if isinstance(left, str):
            return 1 if test(left, as_str(right)) else 0
        return 1 if test(as_int(left), as_int(right)) else 0

    return compare


mul, and_, or_, xor = map(folding, [operator.mul, operator.and_, operator.or_, operator.xor])
lt, le, gt, ge = map(ordering, [operator.lt, operator.le, operator.gt, operator.ge])


def select_bits(indices: tuple[int, ...], width: int, value: Any) -> Bits:
    """`value{...}`, with the indices least significant first."""
    whole = as_bits(value, width)
    if whole.partial:
        return Bits.of([whole.partial[index] for index in indices])
    return Bits.of([whole.number >> index & 1 for index in indices])


def join_bits(widths: tuple[int, ...], *values: Any) -> Bits:
    """`{a, b}`. A width of -1 marks a single `bit`."""
    bits: list[Bit] = []
    for value, width in zip(reversed(values), reversed(widths), strict=True):
        bits += as_bits(value, abs(width)).bits
    return Bits.of(bits)


def to_string(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return str(value if is_record(value) else as_int(value))


def strconcat(*parts: Any) -> str:
    try:
        # Check many parts before joining them, since the joined string could exhaust memory.
        if len(parts) > 16 and sum(map(len, parts)) > limits.STRING_LENGTH:
            raise EvalError(limits.STRING_TOO_LONG)
        text = "".join(parts)
    except TypeError:
        raise Unresolved from None
    if len(text) > limits.STRING_LENGTH:
        raise EvalError(limits.STRING_TOO_LONG)
    for part in parts:
        if type(part) is Code:
            return code(text, part.place)
    return text


def interleave(items: Any, separator: Any) -> str:
    if type(items) is not tuple:
        raise Unresolved
    parts = [item if isinstance(item, str) else str(as_int(item)) for item in items]
    if sum(map(len, parts)) + len(parts) * len(as_str(separator)) > limits.STRING_LENGTH:
        raise EvalError(limits.STRING_TOO_LONG)
    text = str(separator).join(parts)
    # The result is `code` if any part but the first is, as in llvm-tblgen.
    return next((code(text, part.place) for part in parts[1:] if type(part) is Code), text)


def subst(old: Any, new: Any, value: Any) -> Any:
    if is_record(value) and is_record(old) and is_record(new):
        return new if value is old else value
    text = as_str(value)
    if not as_str(old):
        raise EvalError("!subst can't replace the empty string")
    if len(text) + text.count(old) * (len(as_str(new)) - len(old)) > limits.STRING_LENGTH:
        raise EvalError(limits.STRING_TOO_LONG)
    return str(text).replace(old, new)


def _bytes_from(name: str, text: Any, start: Any) -> bytes:
    """Return the text as UTF-8, since string positions count bytes, and check that `start` is in range."""
    data = as_str(text).encode()
    if not 0 <= as_int(start) <= len(data):
        raise EvalError(f"!{name} starts at {as_int(start)}, outside 0...{len(data)}")
    return data


def substr(text: Any, start: Any, length: Any = MASK >> 1) -> str:
    data = _bytes_from("substr", text, start)
    if as_int(length) < 0:
        raise EvalError("!substr has a negative length")
    part = data[as_int(start) :][: as_int(length)].decode(errors="replace")
    return code(part, text.place) if type(text) is Code else part


def find(text: Any, wanted: Any, start: Any = 0) -> int:
    return _bytes_from("find", text, start).find(as_str(wanted).encode(), as_int(start))


def tolower(text: Any) -> str:
    return as_str(text).encode().lower().decode()


def toupper(text: Any) -> str:
    return as_str(text).encode().upper().decode()


def match(text: Any, pattern: Any) -> int:
    return 1 if regexes.matches(as_str(pattern), as_str(text)) else 0


def inclusive_range(first: Any, last: Any) -> tuple[int, ...]:
    step = 1 if as_int(first) <= as_int(last) else -1
    return range_(first, as_int(last) + step, step)


def range_(start: Any, stop: Any, step: Any) -> tuple[int, ...]:
    if as_int(step) == 0:
        raise EvalError("the step of !range can't be 0")
    numbers = range(as_int(start), as_int(stop), as_int(step))
    if numbers[limits.ELEMENTS :]:
        raise EvalError(limits.TOO_MANY_ELEMENTS)
    return tuple(numbers)
