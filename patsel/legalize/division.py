"""Division: by a constant through a multiply, signed through unsigned, and 64-bit through floats."""

import struct

from patsel.legalize.graph import Node
from patsel.legalize.rewriter import Context, joined, on, trusted
from patsel.legalize.words import WORD, container
from patsel.terms import mask, signed

OPS = ("udiv", "urem", "sdiv", "srem")


def _reciprocal(divisor: int, largest: int, least_shift: int) -> tuple[int, int]:
    """The smallest `(factor, shift)` for which `x * factor >> shift` is `x // divisor` up to `largest`.

    This is the bound of Granlund and Montgomery.
    """
    worst, shift = max(largest - (largest + 1) % divisor, divisor - 1), least_shift
    while (-(1 << shift) % divisor) * worst >= 1 << shift:
        shift += 1
    return -(-(1 << shift) // divisor), shift


def _unsigned_quotient(context: Context, x: Node, divisor: int) -> Node:
    bits = x.bits
    if divisor.bit_count() == 1:
        return x >> divisor.bit_length() - 1
    if divisor >> bits - 1:
        return x.compare("UGE", divisor).resize(bits, "zext")
    used = next((n for n in (8, 16, bits - 1) if n < bits <= 64 and context.facts.fits(x, n)), bits)
    factor, shift = _reciprocal(divisor, mask(used), 0)
    if not factor * mask(used) >> bits and shift < bits:
        return x * factor >> shift
    factor, shift = _reciprocal(divisor, mask(used), bits)
    if factor >> bits and (twos := (divisor & -divisor).bit_length() - 1):
        x, (factor, shift) = x >> twos, _reciprocal(divisor >> twos, mask(used - twos), bits)
    high = x.apply("mulhu", factor)
    # A factor with one bit too many adds `x` once more, in a way that can't overflow.
    return (x - high >> 1) + high >> shift - bits - 1 if factor >> bits else high >> shift - bits


def _signed_quotient(x: Node, divisor: int) -> Node:
    bits, size = x.bits, abs(divisor)
    if size.bit_count() == 1:
        found = (x + (x >> bits - 1 if size == 2 else x.sign_fill & size - 1)).shift(
            "sra", size.bit_length() - 1
        )
    else:
        factor, shift = _reciprocal(size, mask(bits - 1), bits)
        high = x.apply("mulhs", factor)
        found = (high + x if factor >> bits - 1 else high).shift("sra", shift - bits) - x.sign_fill
    return -found if divisor < 0 else found


def _by_constant(context: Context, node: Node) -> Node | None:
    found = node.by_constant(node.op)
    if not found or not found[1] or not node.is_integer or node.bits > 64:
        return None
    x, divisor = found
    if node.op == "urem" and divisor.bit_count() == 1:
        return x & divisor - 1
    if node.op.endswith("rem"):
        return x - x.apply(f"{node.op[0]}div", divisor) * divisor
    if node.op == "udiv":
        return _unsigned_quotient(context, x.resize(container(node.bits), "zext"), divisor).resize(node.bits)
    return _signed_quotient(x.resize(container(node.bits), "sext"), signed(divisor, node.bits)).resize(
        node.bits
    )


def _narrow(context: Context, node: Node) -> Node | None:
    if node.type != "i64" or not all(context.facts.fits(each, WORD) for each in node.args):
        return None
    return node.arg.resize(WORD).apply(node.op, node.args[1].resize(WORD)).resize(64, "zext")


def _signed(context: Context, node: Node) -> Node | None:
    if not node.is_integer:
        return None
    a, b = node.args
    found = a.apply("abs").apply(f"u{node.op[1:]}", b.apply("abs"))
    sign = (a ^ b if node.op == "sdiv" else a).sign_fill
    return (found ^ sign) - sign


@trusted("it refines an estimate in floats, and is tested on edge and random values")
def _long_division(context: Context, node: Node) -> Node | None:
    """Each estimate has four roundings of 2^-53, and is scaled down by 2^-50, so it is never too large.

    The first leaves a remainder under 2^16 divisors. The second is then at most 1 too small.
    """
    if node.type != "i64":
        return None
    a, b = node.args
    scale = context.graph.constant(int.from_bytes(struct.pack(">d", 1 - 2**-50)), "f64")
    inverse = scale.apply("fdiv", b.apply("uint_to_fp", type="f64"))

    def estimate(value: Node, type: str) -> Node:
        product = value.apply("uint_to_fp", type="f64").apply("fmul", inverse)
        return product.apply("fp_to_uint", type=type).resize(64, "zext")

    first = estimate(a, "i64")
    second = estimate(a - first * b, "i32")
    rest = a - first * b - second * b
    is_short = rest.compare("UGE", b)
    if node.op == "urem":
        return is_short.select(rest - b, rest)
    return first + (second.resize(WORD) + is_short.resize(WORD, "zext")).resize(64, "zext")


ALWAYS = joined(on("udiv urem", _narrow), on(" ".join(OPS), _by_constant))
IF_STUCK = joined(on("sdiv srem", _signed), on("udiv urem", _long_division))
