"""Reads a constant as LLVM prints it. llvmlite gives no elements of one, and quiets a signalling NaN."""

import struct
from collections.abc import Callable
from decimal import Decimal

from patsel.dag.constants import constant_bits
from patsel.dag.ir import printed
from patsel.dag.ir.limits import MAX_MEMBERS
from patsel.dag.ir.model import Aggregate, Filled, Foreign, IrType, Operand
from patsel.dag.vocabulary import DagType

_WORDS = {"zeroinitializer": 0, "null": 0, "false": 0, "true": 1, "undef": None, "poison": None}
_EXPRESSIONS = (
    *("getelementptr", "inttoptr", "ptrtoint", "ptrtoaddr", "bitcast", "addrspacecast", "trunc"),
    *("add", "sub", "xor", "extractelement", "insertelement", "shufflevector"),
)


def read_constant(type: IrType, text: str, expression: Callable[[str], Operand]) -> Operand:
    """`text` is without the type. `expression` reads a constant expression, written as an instruction."""
    if type.kind == "other" or type.parts > MAX_MEMBERS:
        return Foreign(type, text)
    if text in _WORDS:
        return Filled(type, _WORDS[text], text == "poison")
    if text.startswith('c"'):
        return Aggregate(
            type, tuple(Filled(type.members[0], each) for each in printed.string_bytes(text[1:]))
        )
    if text.startswith("splat ("):
        element = read_constant(type.members[0], printed.without_type(text[7:-1]), expression)
        return Aggregate(type, (element,) * type.length)
    if text[0] in "<[{":
        listed = printed.split(text[2:-2] if text.startswith("<{") else text[1:-1], ",")
        types = type.members if type.kind == "struct" else type.members * len(listed)
        pairs = zip(types, map(printed.without_type, listed), strict=True)
        return Aggregate(type, tuple(read_constant(*pair, expression) for pair in pairs))
    if text[0] in "-0123456789":  # `int` alone refuses a number with thousands of digits.
        return Filled(type, _float_bits(type.name, text) if type.kind == "float" else int(Decimal(text)))
    *head, operands = printed.split(text, " ")
    if head and head[0] in _EXPRESSIONS:
        parts = printed.split(operands[1:-1], ",")
        if head[0] in ("add", "sub", "xor"):
            parts[1] = printed.without_type(parts[1])
        head = [word for word in head if not word.startswith("inrange(")]
        return expression(f"{' '.join(head)} {', '.join(parts)}")
    return Foreign(type, text)


def _float_bits(type: str, text: str) -> int:
    """A `half` and a `bfloat` are printed as their bits, and a `float` as the `double` of equal value."""
    if text.startswith(("0xH", "0xR")):
        return int(text[3:], 16)
    double = int(text, 16) if text.startswith("0x") else int.from_bytes(struct.pack(">d", float(text)))
    if type == "f64":
        return double
    if double >> 52 & 0x7FF == 0x7FF:  # An infinity or a NaN keeps the top of its fraction.
        return double >> 63 << 31 | double >> 29 & 0x7FFF_FFFF
    return constant_bits(struct.unpack(">d", double.to_bytes(8))[0], DagType("f32", "float", 32))
