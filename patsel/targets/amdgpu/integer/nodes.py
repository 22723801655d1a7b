"""AMDGPU's own integer nodes and intrinsics, by opcode. Most stand for one of the ALU's operations."""

import operator
from collections.abc import Sequence
from functools import partial

from patsel.semantics import arithmetic as math
from patsel.semantics.call import Element, NodeCall, NodeMeaning, elementwise, plain
from patsel.semantics.values import Value
from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.integer import operations as ops
from patsel.targets.amdgpu.integer.families import OPERATIONS
from patsel.targets.amdgpu.integer.operand_access import TermFunction
from patsel.targets.amdgpu.integer.vector import count_below
from patsel.targets.amdgpu.isa_area import by_opcode
from patsel.terms import FALSE, Term, any_of


def whole(widths: Sequence[int], function: TermFunction) -> NodeMeaning:
    """A node whose function takes whole operands of these widths. Any poison makes the result poison."""

    def meaning(call: NodeCall) -> list[Value]:
        if [arg.bits.width for arg in call.args] != list(widths):
            raise call.unsupported("has no meaning at these types")
        poison = any_of(arg.any_poison for arg in call.args)
        return [Value.of(call.type, function(*(arg.bits for arg in call.args)), poison)]

    return meaning


def _like(name: str) -> NodeMeaning:
    return whole(OPERATIONS[name].widths, OPERATIONS[name].function)


def _product(signed: bool, call: NodeCall, a: Term, b: Term) -> Term:
    return ops.product24(a, b, signed, 64).zext(call.element.bits)


def _field(signed: bool, a: Term, offset: Term, width: Term) -> Term:
    return ops.field(a, offset, ops.amount(width, a.width), signed)


def _wide_mad(signed: bool, call: NodeCall) -> list[Value]:
    """The sum, and its 65th bit."""
    if [arg.bits.width for arg in call.args] != [32, 32, 64] or len(call.types) != 2:
        raise call.unsupported("has no meaning at these types")
    a, b, c = (arg.bits for arg in call.args)
    product, poison = math.full_product(a, b, signed), any_of(arg.any_poison for arg in call.args)
    results = product + c, math.exactly(operator.add, product, c, signed=signed).bit(64)
    return [Value.of(type, bits, poison) for type, bits in zip(call.types, results, strict=True)]


def _by_table(a: Term, b: Term, c: Term, table: Term) -> Element:
    return Element(ops.by_table(table.zext(8), a, b, c), table.ugt(255))


def _count_below(low: int, call: NodeCall, mask: Term, addend: Term) -> Term:
    return count_below(lanes.index(call.context), low, mask, addend)


# Rows for `by_opcode`: the nodes that come in a signed and an unsigned form.
def _by_sign(signed: bool) -> list[tuple[str, str, NodeMeaning]]:
    s, t = ("S", "I") if signed else ("U", "U")
    return [
        (f"{s}MIN3", "", plain(3, partial(ops.minimum3, signed=signed))),
        (f"{s}MAX3", "", plain(3, partial(ops.maximum3, signed=signed))),
        (f"{s}MED3", "", plain(3, partial(ops.median, signed=signed))),
        (f"MUL_{t}24", f"mul_{t}24", elementwise(2, partial(_product, signed))),
        (f"MULHI_{t}24", f"mulhi_{t}24", _like(f"MUL_HI_{t}32_{t}24")),
        (f"MAD_{t}24", "", _like(f"MAD_{t}32_{t}24")),
        (f"MAD_{t}64_{t}32", "", partial(_wide_mad, signed)),
        (f"BFE_{t}32", f"{s}bfe", plain(3, partial(_field, signed))),
        (f"CVT_PK_{t}16_{t}32", f"cvt_pk_{t}16", _like(f"CVT_PK_{t}16_{t}32")),
        ("", f"ashr_pk_{t}8_i32", _like(f"ASHR_PK_{t}8_I32")),
    ]


_SUMS = ("SAD_U8", "SAD_HI_U8", "SAD_U16", "MSAD_U8", "QSAD_PK_U16_U8", "MQSAD_PK_U16_U8", "MQSAD_U32_U8")

_MEANINGS: list[tuple[str, str, NodeMeaning]] = [
    *_by_sign(True),
    *_by_sign(False),
    *(("", name, _like(name)) for name in (*_SUMS, "PRNG_B32")),
    ("BFI", "", plain(3, ops.bit_select)),
    ("BFM", "", _like("BFM_B32")),
    ("PERM", "perm", _like("PERM_B32")),
    ("FFBH_U32", "", plain(1, ops.first_from_top)),
    ("FFBH_I32", "sffbh", _like("FFBH_I32")),
    ("FFBL_B32", "", plain(1, ops.first_from_bottom)),
    ("CARRY", "", plain(2, lambda a, b: math.carry(a, b, FALSE).zext(a.width))),
    ("BORROW", "", plain(2, lambda a, b: math.borrow(a, b, FALSE).zext(a.width))),
    ("", "lerp", _like("LERP_U8")),
    ("", "alignbit", _like("ALIGNBIT_B32")),
    ("", "alignbyte", _like("ALIGNBYTE_B32")),
    ("", "bitop3", plain(4, _by_table)),
    ("", "mbcnt_lo", elementwise(2, partial(_count_below, 0))),
    ("", "mbcnt_hi", elementwise(2, partial(_count_below, 32))),
    ("", "s_wqm", plain(1, ops.whole_quads)),
    ("", "s_quadmask", plain(1, ops.quad_mask)),
    ("", "s_bitreplicate", whole((32,), ops.doubled_bits)),
]

NODES = by_opcode(_MEANINGS)
