"""An integer of an odd width is a `trunc` of its container. An operation with no rule is expanded."""

from patsel.legalize.graph import RESULT, Node
from patsel.legalize.rewriter import Context, joined, on
from patsel.legalize.words import WORD, container
from patsel.terms import mask

_SHIFTS = ("shl", "srl", "sra")
_SIGNED_CONDITIONS = ("SETLT", "SETLE", "SETGT", "SETGE")
# How each operation's operands are extended, so that the low bits of its wider result are right.
_OPS_BY_EXTENSION = {
    "anyext": "add sub mul and or xor shl select freeze sext_inreg cttz_zero_undef",
    "zext": "srl udiv urem umin umax usubsat ctpop",
    "sext": "sra smin smax abs",
}
_EXTENSIONS = {op: extension for extension, ops in _OPS_BY_EXTENSION.items() for op in ops.split()}


def _is_odd(node: Node) -> bool:
    return node.is_integer and node.bits not in (1, 16) and node.bits != container(node.bits)


def _is_narrow(node: Node) -> bool:
    return node.is_integer and node.bits != container(node.bits)


def _wide(node: Node, extend: str) -> Node:
    return node.resize(container(node.bits), extend)


def _promote(context: Context, node: Node) -> Node | None:
    if not _is_narrow(node):
        return None
    operands = [*node.args]
    for index, operand in enumerate(operands):
        if node.op in _SHIFTS and index:
            operands[index] = operand.resize(WORD, "zext")
        elif operand.type == node.type and (node.op, index) != ("select", 0):
            operands[index] = _wide(operand, _EXTENSIONS[node.op])
    return context.graph.node(node.op, f"i{container(node.bits)}", *operands).resize(node.bits)


def _promote_uniform(context: Context, node: Node) -> Node | None:
    """The scalar unit has no 16-bit instructions."""
    return _promote(context, node) if node.type == "i16" and not node.divergent else None


def _promote_compare(context: Context, node: Node) -> Node | None:
    a, b, condition = node.args
    if not _is_narrow(a) or (a.type == "i16" and node.divergent):
        return None
    if a.bits == 1 and condition.type in ("SETEQ", "SETNE"):
        return a ^ b if condition.type == "SETNE" else ~(a ^ b)
    extend = "sext" if condition.type in _SIGNED_CONDITIONS else "zext"
    return _wide(a, extend).compare(condition.type[3:], _wide(b, extend))


def _one_bit(context: Context, node: Node) -> Node | None:
    return node.arg.apply("and" if node.op == "mul" else "xor", node.args[1]) if node.type == "i1" else None


def _low_bits(context: Context, node: Node) -> Node | None:
    """Booleans that are held in words are combined there, with no compare for each."""
    if node.type != "i1" or any(each.op != "trunc" or each.arg.type != "i32" for each in node.args):
        return None
    return node.arg.arg.apply(node.op, node.args[1].arg).resize(1)


def _truncate(context: Context, node: Node) -> Node | None:
    if not node.is_integer:
        return None
    source = node.arg
    if _is_odd(node):
        return source.resize(container(node.bits)).resize(node.bits)
    if source.op == "trunc":
        return None if source.bits == WORD else source.arg.resize(node.bits)
    if source.op in ("zext", "sext", "anyext") and source.arg.bits != 1:
        return source.arg.resize(node.bits, source.op)
    return source.resize(WORD).resize(node.bits) if node.bits < WORD < source.bits else None


def _extend(context: Context, node: Node) -> Node | None:
    if not node.is_integer:
        return None
    source, op = node.arg, node.op
    if _is_odd(node):
        return source.resize(container(node.bits), op).resize(node.bits)
    if source.op in ("zext", "sext", "anyext") and (op in (source.op, "anyext") or source.op == "zext"):
        # Two steps to 64 bits are how the words are found, so they stay.
        return source.arg.resize(node.bits, source.op) if node.bits <= WORD else None
    if source.op == "trunc" and (_is_narrow(source) or op == "anyext"):
        whole = source.arg.resize(container(source.bits) if op != "anyext" else node.bits)
        if op != "anyext":
            whole = whole & mask(source.bits) if op == "zext" else whole.sext_inreg(source.bits)
        return whole.resize(node.bits, op)
    if source.bits < WORD < node.bits:
        return source.resize(WORD, op).resize(node.bits, op)
    if source.op == "extractelt" and source.type == "i16" and (found := source.by_constant("extractelt")):
        vector, index = found
        if vector.type == "v2i16" and context.facts.never_poison(vector):
            word = vector.cast("i32")
            if index:
                return word.shift("sra" if op == "sext" else "srl", 16)
            return word if op == "anyext" else word & 0xFFFF if op == "zext" else word.sext_inreg(16)
    return None


def _extend_in_place(context: Context, node: Node) -> Node | None:
    spare = node.bits - node.args[1].bits
    return (node.arg << spare).shift("sra", spare) if node.is_integer else None


def _from_the_top(context: Context, node: Node) -> Node | None:
    """These work on the value in the high bits of its container."""
    if not _is_narrow(node):
        return None
    spare = container(node.bits) - node.bits
    if node.op in ("bswap", "bitreverse"):
        return (_wide(node.arg, "anyext").apply(node.op) >> spare).resize(node.bits)
    a, *rest = (_wide(each, "anyext") << spare for each in node.args)
    if node.op == "ctlz":
        return (a | 1 << spare - 1).apply("ctlz_zero_undef").resize(node.bits)
    found = a.apply(node.op, *rest)
    return (found >> spare if rest else found).resize(node.bits)


def _trailing_zeros(context: Context, node: Node) -> Node | None:
    if not _is_narrow(node):
        return None
    return (_wide(node.arg, "anyext") | 1 << node.bits).apply("cttz_zero_undef").resize(node.bits)


def _count_of_zero(context: Context, node: Node) -> Node | None:
    if node.type != "i32":
        return None
    return node.arg.compare("NE", 0).select(node.arg.apply(f"{node.op}_zero_undef"), WORD)


def _high_product(context: Context, node: Node) -> Node | None:
    if not _is_narrow(node):
        return None
    a, b = (
        each.resize(container(2 * node.bits), "sext" if node.op == "mulhs" else "zext") for each in node.args
    )
    return (a * b >> node.bits).resize(node.bits)


def _funnel(context: Context, node: Node) -> Node | None:
    if not node.is_integer:
        return None
    high, *rest, amount = node.args
    low, bits, left = (*rest, high)[0], node.bits, node.op in ("rotl", "fshl")
    if (count := amount.constant) is not None:
        count = count % bits if left else -count % bits
        return high << count | low >> bits - count if count else high if left else low
    if bits.bit_count() == 1:
        count_node = amount.resize(WORD, "zext") & bits - 1
    else:
        count_node = amount.resize(max(WORD, amount.bits), "zext").apply("urem", bits).resize(WORD)
    if 2 * bits <= WORD:
        both = high.resize(WORD) << bits | low.resize(WORD, "zext")
        return (both << count_node >> bits if left else both >> count_node).resize(bits)
    # By one and then by the rest, since a shift by the whole width is poison.
    other = count_node ^ bits - 1 if bits.bit_count() == 1 else count_node.like(bits - 1) - count_node
    return high << count_node | low >> 1 >> other if left else high << 1 << other | low >> count_node


def _min_max(context: Context, node: Node) -> Node | None:
    a, b = node.args
    condition = {"smin": "LT", "smax": "GT", "umin": "ULT", "umax": "UGT"}[node.op]
    return a.compare(condition, b).select(a, b) if node.is_integer else None


def _magnitude(context: Context, node: Node) -> Node | None:
    return (node.arg ^ node.arg.sign_fill) - node.arg.sign_fill if node.is_integer else None


def _saturate(context: Context, node: Node) -> Node | None:
    if not node.is_integer:
        return None
    (a, b), least = node.args, 1 << node.bits - 1
    match node.op:
        case "uaddsat":
            return (a + b).compare("ULT", a).select(a.like(-1), a + b)
        case "usubsat":
            return a.compare("ULT", b).select(a.like(0), a - b)
        case "ushlsat":
            return (a << b >> b).compare("EQ", a).select(a << b, -1)
        case "sshlsat":
            return (a << b).shift("sra", b).compare("EQ", a).select(a << b, a.sign_fill ^ least - 1)
    value = a + b if node.op == "saddsat" else a - b
    overflows = b.compare("LT" if node.op == "saddsat" else "GT", 0) ^ value.compare("LT", a)
    return overflows.select(value.sign_fill ^ least, value)


def _three_way(context: Context, node: Node) -> Node | None:
    (a, b), sign = node.args, "U" * (node.op == "ucmp")
    if not node.is_integer:
        return None
    return a.compare(f"{sign}LT", b).select(
        node.like(-1), a.compare(f"{sign}GT", b).resize(node.bits, "zext")
    )


def _carry(context: Context, node: Node) -> Node | None:
    if node.operands[0].op not in ("uaddo", "usubo") or not node.is_integer:
        return None
    (a, b), adds = node.arg.args, node.arg.op == "uaddo"
    if node.value:
        return (a + b).compare("ULT", a) if adds else a.compare("ULT", b)
    return a + b if adds else a - b


def _shift_amount(context: Context, node: Node) -> Node | None:
    value, amount = node.args
    is_wanted = amount.bits == WORD or (amount.type == node.type == "i16" and amount.op != "imm")
    return None if is_wanted or not node.is_integer else node.remade(value, amount.resize(WORD, "zext"))


def _pointer_sum(context: Context, node: Node) -> Node | None:
    base, offset = node.args
    if not node.is_integer:
        return None
    return context.graph.node(
        "add", node.type, base, offset.resize(node.bits, "sext"), flags=node.flags & {"nuw"}
    )


ALWAYS = joined(
    on("shl srl sra", _shift_amount),
    on(" ".join(_EXTENSIONS), _promote_uniform),
    on("zext sext anyext", _extend),
    on("add sub mul", _one_bit),
    on("and or xor", _low_bits),
    {"trunc": [_truncate], "setcc": [_promote_compare]},
)
IF_STUCK = joined(
    on(" ".join(_EXTENSIONS), _promote),
    on("bswap bitreverse ctlz ctlz_zero_undef uaddsat saddsat ssubsat", _from_the_top),
    on("mulhu mulhs", _high_product),
    on("rotl rotr fshl fshr", _funnel),
    on("smin smax umin umax", _min_max),
    on("uaddsat usubsat saddsat ssubsat ushlsat sshlsat", _saturate),
    on("ctlz cttz", _count_of_zero),
    on("scmp ucmp", _three_way),
    {"cttz": [_trailing_zeros], "abs": [_magnitude], "sext_inreg": [_extend_in_place]},
    {RESULT: [_carry], "ptradd": [_pointer_sum]},
)
