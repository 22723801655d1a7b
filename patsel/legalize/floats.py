"""A bf16 is a cast of its bits. A float operation with no rule is done at a wider type."""

from patsel.dag.constants import constant_bits
from patsel.legalize.graph import Node
from patsel.legalize.rewriter import Context, joined, on
from patsel.legalize.words import WORD
from patsel.terms import mask

_SIGN = 0x8000
# An f32 has over twice the precision of a 16-bit float, so rounding these twice is as good as once.
_EXACT_AT_F32 = """fadd fsub fmul fdiv fsqrt fminnum fmaxnum fminimum fmaximum fminimumnum fmaximumnum
    ffloor fceil ftrunc frint fnearbyint fround froundeven"""


def _is_half(node: Node) -> bool:
    return node.type in ("f16", "bf16")


def _number(node: Node, value: float) -> Node:
    return node.like(constant_bits(float(value), node.shape))


def _extended(node: Node) -> Node:
    return node.apply("fpextend", type="f32")


def _on_bits(context: Context, node: Node) -> Node | None:
    if node.type != "bf16":
        return None
    a, *rest = (each.as_integer for each in node.args)
    match node.op:
        case "select":
            found = a.select(*rest)
        case "freeze":
            found = a.apply("freeze")
        case "fneg":
            found = a ^ _SIGN
        case _:
            found = a & _SIGN - 1
            if rest:
                found |= (rest[0] >> rest[0].bits - 16).resize(16) & _SIGN
    return found.cast("bf16")


def _select_bits(context: Context, node: Node) -> Node | None:
    condition, a, b = node.args
    return condition.select(a.as_integer, b.as_integer).cast("f64") if node.type == "f64" else None


def _as_f32(node: Node) -> Node:
    return (node.as_integer.resize(WORD) << 16).cast("f32")


def _extend(context: Context, node: Node) -> Node | None:
    if not _is_half(node.arg):
        return None
    if node.type == "f64":
        return _extended(node.arg).apply("fpextend", type="f64")
    return _as_f32(node.arg) if node.arg.type == "bf16" and node.type == "f32" else None


def _round_to_bf16(context: Context, node: Node) -> Node | None:
    value = node.arg
    if node.type != "bf16" or value.type != "f32":
        return None
    bits = value.as_integer
    nearest = bits + (bits >> 16 & 1) + 0x7FFF
    return (value.compare("UO", value).select(bits | 0x400000, nearest) >> 16).resize(16).cast("bf16")


def _promote(context: Context, node: Node) -> Node | None:
    if not _is_half(node) or (node.type == "bf16" and context.meanings.mode.flush_f32):
        return None
    if node.op == "fcanonicalize":  # Rounding needn't keep a NaN quiet, and none is needed.
        return (
            (_as_f32(node.arg).apply(node.op).as_integer >> 16).resize(16).cast("bf16")
            if node.type == "bf16"
            else None
        )
    return context.graph.node(
        node.op, "f32", *map(_as_f32 if node.type == "bf16" else _extended, node.args)
    ).apply("fpround", type=node.type)


def _promote_test(context: Context, node: Node) -> Node | None:
    if node.operands[0].type != "bf16":
        return None
    operands = (_as_f32(each) if each.type == "bf16" else each for each in node.args)
    return context.graph.node(node.op, node.type, *operands)


def _to_integer(context: Context, node: Node) -> Node | None:
    value = node.arg
    if not node.is_integer:
        return None
    if value.type == "f16" and node.bits > WORD:
        return value.apply(node.op, type="i32").resize(
            node.bits, "sext" if node.op == "fp_to_sint" else "zext"
        )
    if _is_half(value):
        return _extended(value).apply(node.op, type=node.type)
    wider = WORD if node.bits < WORD else 64
    return value.apply(node.op, type=f"i{wider}").resize(node.bits) if node.bits < wider else None


def _to_integer_saturating(context: Context, node: Node) -> Node | None:
    if not node.is_integer:
        return None
    value, bits, is_signed = node.arg, node.args[1].bits, node.op == "fp_to_sint_sat"
    most, extend = mask(bits - is_signed), "sext" if is_signed else "zext"
    if _is_half(value):
        return _extended(value).apply(node.op, node.args[1], type=node.type)
    if bits <= WORD:
        found = value.apply(node.op, context.graph.symbol("i32"), type="i32")
        if bits < WORD:
            found = found.apply("smax", ~most).apply("smin", most) if is_signed else found.apply("umin", most)
        return found.resize(node.bits, extend)
    if bits > 64:
        return None
    found = value.apply(node.op.removesuffix("_sat"), type=f"i{bits}")
    least = ~most if is_signed else 0
    found = value.compare("OGT", _number(value, least)).select(found, least)
    found = value.compare("OGE", _number(value, most + 1)).select(found.like(most), found)
    return (value.compare("O", value).select(found, 0) if is_signed else found).resize(node.bits, extend)


def _from_integer(context: Context, node: Node) -> Node | None:
    value, is_signed = node.arg, node.op == "sint_to_fp"
    if node.length or value.bits > 64:
        return None
    if value.bits == 1:
        return value.select(_number(node, -1 if is_signed else 1), 0)
    # An f32 holds every integer exactly that doesn't overflow an f16, and every one of 24 bits.
    if node.type == "f16" or (node.type == "bf16" and value.bits <= 24):
        return value.apply(node.op, type="f32").apply("fpround", type=node.type)
    wider = value.resize(WORD if value.bits <= WORD else 64, "sext" if is_signed else "zext")
    return wider.apply(node.op, type=node.type)


def _from_narrow_integer(context: Context, node: Node) -> Node | None:
    value, is_signed = node.arg, node.op == "sint_to_fp"
    if value.type == "i64" and context.facts.fits(value, WORD, is_signed):
        return value.resize(WORD).apply(node.op, type=node.type)
    if value.type == "i16" and node.type in ("f32", "f64"):  # The extension may be needless.
        return value.resize(WORD, "sext" if is_signed else "zext").apply(node.op, type=node.type)
    return None


def _scale(context: Context, node: Node) -> Node | None:
    value, power = node.args
    if not power.is_integer or power.bits > WORD:
        return None
    if node.type == "bf16":
        return _extended(value).apply("fldexp", power).apply("fpround", type="bf16")
    return value.apply("fldexp", power.resize(WORD, "sext"))


ALWAYS = on("sint_to_fp uint_to_fp", _from_narrow_integer)
IF_STUCK = joined(
    on("select freeze fneg fabs fcopysign", _on_bits),
    on(f"{_EXACT_AT_F32} fcanonicalize", _promote),
    on("setcc is_fpclass", _promote_test),
    on("fp_to_sint fp_to_uint", _to_integer),
    on("fp_to_sint_sat fp_to_uint_sat", _to_integer_saturating),
    on("sint_to_fp uint_to_fp", _from_integer),
    {"fpextend": [_extend], "fpround": [_round_to_bf16], "fldexp": [_scale], "select": [_select_bits]},
)
