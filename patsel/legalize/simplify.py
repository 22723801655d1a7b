"""Removes the operations that other rewrites leave with nothing to do, and puts the rest in one form."""

from patsel.legalize.export import alone
from patsel.legalize.graph import LITERALS, RESULT, SYMBOL, Node
from patsel.legalize.rewriter import ANY, Context, joined, on
from patsel.semantics.values import Unsupported
from patsel.terms import FALSE, TRUE, mask, signed, substitute
from patsel.terms.conjunctions import forced

_COMMUTATIVE = "add mul and or xor smin smax umin umax mulhu mulhs"
_IDENTITIES = {"mul": 1, "and": -1, "umin": -1}  # For the others, 0.
_OPPOSITES = {"EQ": "NE", "LT": "GE", "LE": "GT", "ULT": "UGE", "ULE": "UGT"}
_FLOAT_OPPOSITES = {
    "O": "UO",
    "OEQ": "UNE",
    "ONE": "UEQ",
    "OLT": "UGE",
    "OLE": "UGT",
    "OGT": "ULE",
    "OGE": "ULT",
}
_PICKS = {"LT": "smin", "LE": "smin", "GT": "smax", "GE": "smax"}
_PICKS |= {f"U{name}": f"u{op[1:]}" for name, op in _PICKS.items()}


def _is_constant(node: Node) -> bool:
    if node.op == "build_vector":
        return all(map(_is_constant, node.operands))
    return node.op in (*LITERALS, SYMBOL, "poison")


def _fold(context: Context, node: Node) -> Node | None:
    if node.length or node.is_effect or node.op == RESULT or not all(map(_is_constant, node.operands)):
        return None
    if not node.bits or not context.graph.vocabulary.operators[node.op].opcode.startswith("ISD::"):
        return None
    for operand in node.args:
        context.graph.opened.update([operand, *operand.operands])
    nodes = alone(node, node.operands).nodes
    values = context.meanings.values(nodes)
    try:
        (value,) = values.of(len(nodes) - 1)
    except Unsupported:
        return None
    proof = values.interpreter.context
    mode = forced(context.meanings.in_mode(proof), proof.inputs)
    bits, poison = (substitute(proof.at_zero_choices(term), mode) for term in (value.bits, value.any_poison))
    if poison is TRUE:
        return context.graph.poison(node.type)
    return node.like(bits.value) if bits.is_const and poison is FALSE else None


def _constant_last(context: Context, node: Node) -> Node | None:
    a, b = node.args
    return node.remade(b, a) if a.op == "imm" and b.op != "imm" else None


def _identity(context: Context, node: Node) -> Node | None:
    a, b = node.args
    if not node.is_integer:
        return None
    if a is b and node.op in ("and", "or", "smin", "smax", "umin", "umax", "sub", "xor"):
        return node.like(0) if node.op in ("sub", "xor") else a
    if b.op != "imm" or node.op in ("smin", "smax"):
        return None
    if (node.op, b.constant) in (("and", 0), ("mul", 0), ("mulhu", 0), ("mulhs", 0), ("or", mask(node.bits))):
        return b
    if (node.op, b.constant) == ("mulhu", 1):
        return node.like(0)
    return a if b.constant == _IDENTITIES.get(node.op, 0) & mask(b.bits) else None


def _poison(context: Context, node: Node) -> Node | None:
    return context.graph.poison(node.type) if any(each.op == "poison" for each in node.operands) else None


def _subtract_constant(context: Context, node: Node) -> Node | None:
    found = node.by_constant("sub")
    return found[0] + -found[1] if found else None


def _negated_bit(context: Context, node: Node) -> Node | None:
    zero, bit = node.args
    if node.type != "i32" or zero.constant != 0 or bit.is_shared:
        return None
    found = bit.by_constant("and")
    return found[0].sext_inreg(1) if found and found[1] == 1 else None


def _multiply_by_shift(context: Context, node: Node) -> Node | None:
    found = node.by_constant("mul")
    if found and found[1] == mask(node.bits):
        return -found[0]
    return found[0] << found[1].bit_length() - 1 if found and found[1].bit_count() == 1 else None


def _two_constants(context: Context, node: Node) -> Node | None:
    if node.operands[0].op != node.op or node.operands[0].operands[1].op != "imm":
        return None
    outer, inner = node.by_constant(node.op), node.arg.by_constant(node.op)
    if not outer or not inner:
        return None
    (x, a), b = inner, outer[1]
    if node.op in ("shl", "srl", "sra"):
        if a + b < node.bits or node.op == "sra":
            return x.shift(node.op, min(a + b, node.bits - 1))
        return node.like(0)
    if node.op in ("add", "ptradd"):
        # The flags hold of the whole sum if they held of both steps, and both go up.
        flags = node.flags & node.arg.flags if not (a | b) >> node.bits - 2 else frozenset()
        return context.graph.node(node.op, node.type, x, x.like(a + b), flags=flags)
    return x.apply(node.op, {"and": a & b, "or": a | b, "xor": a ^ b}[node.op])


def _offset_last(context: Context, node: Node) -> Node | None:
    """A constant that is added last may become an instruction's offset."""
    if not any(user.memory or user.op == "ptradd" for user in node.users) or node.operands[1].op == "imm":
        return None
    for index in (0, 1):
        inner = node.operands[index]
        if not inner.is_shared and (found := inner.by_constant("add", "ptradd")):
            operands = [*node.args]
            operands[index] = found[0]
            return operands[0].apply(node.op, operands[1]).apply(node.op, found[1])
    return None


def _scale_sum(context: Context, node: Node) -> Node | None:
    """Likewise for the constant of an index."""
    outer = node.by_constant(node.op)
    if not outer or outer[0].is_shared or not any(user.op in ("add", "ptradd") for user in node.users):
        return None
    inner = outer[0].by_constant("add")
    if not inner or (node.op == "shl" and outer[1] >= node.bits):
        return None
    return inner[0].apply(node.op, node.args[1]) + (
        inner[1] << outer[1] if node.op == "shl" else inner[1] * outer[1]
    )


def without_unread(node: Node, read: int) -> Node:
    """`node`, or an operand of it that is equal in the bits of `read`."""
    while node.is_integer and node.op in ("and", "or", "xor", "sext_inreg"):
        other = node.operands[1]
        if node.op == "sext_inreg":
            changed = ~mask(other.bits)
        elif other.op == "imm":
            changed = ~other.value if node.op == "and" else other.value
        else:
            break
        if changed & read:
            break
        node.graph.opened.add(other)
        node = node.arg
    return node


def _unread_bits(context: Context, node: Node) -> Node | None:
    if not node.operands[0].is_integer:
        return None
    value, *rest = node.args
    if node.op == "st":
        read = mask(context.graph.shape(node.memory.type).bits) if node.memory else -1
    elif node.op in ("trunc", "sext_inreg"):
        read = mask(rest[0].bits if rest else node.bits)
    elif rest[0].op == "imm" and (node.op == "and" or rest[0].value < node.bits):
        constant, whole = rest[0].constant or 0, mask(node.bits)
        read = (
            constant
            if node.op == "and"
            else whole >> constant
            if node.op == "shl"
            else whole << constant & whole
        )
    else:
        return None
    if (simpler := without_unread(value, read)) is value:
        return None
    return context.graph.node(node.op, node.type, simpler, *rest, memory=node.memory)


def _known_bits(context: Context, node: Node) -> Node | None:
    facts, (value, other) = context.facts, node.args
    if not node.is_integer or node.bits > 64:
        return None
    if node.op == "sext_inreg":
        return value if facts.fits(value, other.bits, signed=True) else None
    if other.op != "imm":
        return None
    if node.op == "and":
        if facts.has_zeros(value, ~other.value):
            return value if other.constant else None
        return node.like(0) if facts.has_zeros(value, other.constant or 0) else None
    count = other.constant or 0
    return node.like(0) if count < node.bits and facts.fits(value, count) else None


def _shift_pair(context: Context, node: Node) -> Node | None:
    """Two shifts that undo each other clear or fill bits."""
    outer = node.by_constant(node.op)
    inner = outer and outer[0].by_constant(*(("srl", "sra") if node.op == "shl" else ("shl",)))
    if not outer or not inner or inner[1] != outer[1] or not node.is_integer or not 0 < outer[1] < node.bits:
        return None
    value, count = inner
    if node.op == "sra":
        return (
            value.sext_inreg(node.bits - count)
            if node.bits - count in (8, 16, 32) and node.bits > 16
            else None
        )
    return value & (-1 << count if node.op == "shl" else mask(node.bits - count))


def _top_field(context: Context, node: Node) -> Node | None:
    found = node.arg.by_constant("srl")
    return found[0].shift("sra", found[1]) if found and found[1] + node.args[1].bits == node.bits else None


def _signed_clamp(context: Context, node: Node) -> Node | None:
    """The rules know a clamp whose two steps are signed."""
    outer = node.by_constant("umin")
    inner = outer and outer[0].by_constant("smax")
    if not outer or not inner or (outer[1] | inner[1]) >> node.bits - 1:
        return None
    return outer[0].apply("smin", outer[1])


def _clamped(context: Context, node: Node) -> Node | None:
    """An extension of a value that was clamped to the narrower type."""
    outer = node.operands[0].by_constant("smin", "smax")
    inner = outer and outer[0].by_constant("smax" if node.arg.op == "smin" else "smin")
    if not outer or not inner:
        return None
    bounds = [signed(each[1], node.bits) for each in (outer, inner)]
    if node.op == "and":
        return (
            node.arg
            if all(0 <= each < (node.args[1].constant or 0) + 1 for each in bounds) and _is_mask(node.args[1])
            else None
        )
    return node.arg if all(each >> node.args[1].bits - 1 in (0, -1) for each in bounds) else None


def _is_mask(node: Node) -> bool:
    return node.op == "imm" and not node.value & node.value + 1


def _unfrozen(context: Context, node: Node) -> Node | None:
    return node.arg if context.facts.never_poison(node.arg) else None


def _select(context: Context, node: Node) -> Node | None:
    condition, a, b = node.args
    if condition.op == "imm":
        return a if condition.constant else b
    if a is b or "poison" in (a.op, b.op):
        return b if a.op == "poison" else a
    if condition.op == "xor" and condition.args[1].constant:
        return condition.arg.select(b, a)
    if node.type == "i1" and "imm" in (a.op, b.op):
        fixed, other, chosen = (a, b, condition) if a.op == "imm" else (b, a, ~condition)
        other = context.facts.frozen(other)
        return chosen | other if fixed.constant else ~chosen & other
    if condition.op == "setcc" and node.is_integer and 1 < node.bits <= 32:
        x, y, code = condition.args
        if (op := _PICKS.get(code.type[3:])) and {x, y} == {a, b}:
            return x.apply(op if x is a else op[0] + {"min": "max", "max": "min"}[op[1:]], y)
    return None


def _negate_compare(context: Context, node: Node) -> Node | None:
    if (
        node.type != "i1"
        or node.operands[0].op != "setcc"
        or node.operands[0].is_shared
        or not node.args[1].constant
    ):
        return None
    a, b, code = node.arg.args
    table = _OPPOSITES if a.is_integer else _FLOAT_OPPOSITES
    opposite = (table | {second: first for first, second in table.items()}).get(code.type[3:])
    return a.compare(opposite, b) if opposite else None


def _compare_condition(context: Context, node: Node) -> Node | None:
    a, b, code = node.args
    if (
        a.op not in ("zext", "sext")
        or a.arg.type != "i1"
        or code.type not in ("SETEQ", "SETNE")
        or b.constant != 0
    ):
        return None
    return a.arg if code.type == "SETNE" else ~a.arg


def _rotate(context: Context, node: Node) -> Node | None:
    """One instruction funnels to the right."""
    count = node.args[-1].constant
    if node.type != "i32" or count is None:
        is_rotate = node.op.startswith("fsh") and node.arg is node.args[1]
        return node.arg.apply(f"rot{node.op[-1]}", node.args[2]) if is_rotate else None
    high, low = node.arg, node.args[node.op.startswith("fsh")]
    if not count % 32:
        return low if node.op == "fshr" else high
    return high.apply("fshr", low, -count % 32) if node.op in ("rotl", "fshl") else None


def _signs(context: Context, node: Node) -> Node | None:
    inner = node.arg
    if node.op == "fneg":
        return inner.arg if inner.op == "fneg" else None
    if node.op == "fcopysign":
        sign = node.args[1]
        if sign.op == "fpimm":
            magnitude = inner.apply("fabs")
            return magnitude.apply("fneg") if (sign.constant or 0) >> sign.bits - 1 else magnitude
    return node.remade(inner.arg, *node.args[1:]) if inner.op in ("fneg", "fabs", "fcopysign") else None


_BINARY = f"{_COMMUTATIVE} sub ptradd shl srl sra"
ALWAYS = joined(
    {ANY: [_fold]},
    on(_COMMUTATIVE, _constant_last),
    on(_BINARY, _poison, _identity),
    on("fadd fsub fmul fma", _poison),
    on("add ptradd and or xor shl srl sra", _two_constants),
    on("and shl srl sra trunc sext_inreg st", _unread_bits),
    on("and srl sext_inreg", _known_bits),
    on("shl srl sra", _shift_pair),
    on("and sext_inreg", _clamped),
    {"umin": [_signed_clamp]},
    on("add ptradd", _offset_last),
    on("rotl rotr fshl fshr", _rotate),
    on("fneg fabs fcopysign", _signs),
    {
        "sub": [_subtract_constant, _negated_bit],
        "mul": [_multiply_by_shift, _scale_sum],
        "shl": [_scale_sum],
        "freeze": [_unfrozen],
    },
    {
        "select": [_select],
        "xor": [_negate_compare],
        "setcc": [_compare_condition],
        "sext_inreg": [_top_field],
    },
)
