"""AMDGPU's own integer nodes, by opcode."""

from functools import partial

from patsel.semantics import arithmetic as math
from patsel.semantics.call import Call, NodeMeaning, lanewise, plain
from patsel.targets.amdgpu.integer import operations as ops
from patsel.terms import FALSE, Term


def _product(signed: bool, call: Call, a: Term, b: Term) -> Term:
    return ops.product24(a, b, signed, 64).zext(call.element.bits)


def _by_sign(signed: bool) -> dict[str, NodeMeaning]:
    s, t = ("S", "I") if signed else ("U", "U")
    return {
        f"{s}MIN3": plain(3, partial(ops.minimum3, signed=signed)),
        f"{s}MAX3": plain(3, partial(ops.maximum3, signed=signed)),
        f"{s}MED3": plain(3, partial(ops.median, signed=signed)),
        f"MUL_{t}24": lanewise(2, partial(_product, signed)),
        f"MULHI_{t}24": plain(2, lambda a, b: ops.product24(a, b, signed, 64).extract(32, 32)),
        f"MAD_{t}24": plain(3, lambda a, b, c: ops.product24(a, b, signed, 64).zext(32) + c),
        f"BFE_{t}32": plain(3, lambda a, offset, width: ops.field(a, offset, width.zext(5), signed)),
    }


_BY_NAME: dict[str, NodeMeaning] = {
    **_by_sign(True),
    **_by_sign(False),
    "BFI": plain(3, ops.bit_select),
    "BFM": plain(2, partial(ops.field_mask, width=32)),
    "PERM": plain(3, ops.permute),
    "FFBH_U32": plain(1, ops.first_from_top),
    "FFBH_I32": plain(1, ops.first_unlike_sign),
    "FFBL_B32": plain(1, ops.first_from_bottom),
    "CARRY": plain(2, lambda a, b: math.carry(a, b, FALSE).zext(a.width)),
    "BORROW": plain(2, lambda a, b: math.borrow(a, b, FALSE).zext(a.width)),
}

NODES = {f"AMDGPUISD::{name}": meaning for name, meaning in _BY_NAME.items()}
