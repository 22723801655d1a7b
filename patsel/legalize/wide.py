"""An integer of 64 bits or more is worked on in halves. One of over 64 bits is a `build_pair`."""

from patsel.legalize.graph import Node
from patsel.legalize.rewriter import Context, joined, on
from patsel.legalize.words import WORD, container, field, halves, pair, words
from patsel.terms import mask, signed

_PAIRS = ("build_pair", "zext", "sext", "anyext")


def _is_wide(node: Node) -> bool:
    return node.is_integer and 64 <= node.bits == container(node.bits)


def _is_split(node: Node) -> bool:
    """A small constant is whole, since a 64-bit instruction takes it."""
    return node.op in _PAIRS or (node.op == "imm" and abs(signed(node.value, node.bits)) > 16)


def _by_halves(context: Context, node: Node) -> Node | None:
    """The scalar unit has these at 64 bits, which pays unless an operand is in halves already."""
    values = node.operands[node.op == "select" :]
    if not _is_wide(node) or (node.bits == 64 and not node.divergent and not any(map(_is_split, values))):
        return None
    if node.op == "freeze" and node.bits == 64:
        return None
    condition, rows = node.args[: node.op == "select"], zip(*map(halves, values), strict=True)
    return pair(*(context.graph.node(node.op, row[0].type, *condition, *row) for row in rows))


def _extend(context: Context, node: Node) -> Node | None:
    if not _is_wide(node) or node.bits == 64:
        return None
    low = node.arg.resize(node.bits // 2, node.op)
    return pair(low, low.sign_fill if node.op == "sext" else low.like(0))


def _never_negative(context: Context, node: Node) -> Node | None:
    """An address may add an unsigned word to its base, and no signed one."""
    if node.type == "i64" and node.arg.type == "i32" and context.facts.fits(node.arg, WORD - 1):
        return node.arg.resize(64, "zext")
    return None


def _small_product(context: Context, node: Node) -> Node | None:
    found = node.by_constant("mul")
    if not found or node.type != "i64" or found[0].op != "zext" or found[1] >> WORD - 1:
        return None
    index = found[0].arg
    fits = index.type == "i32" and context.facts.fits(index, WORD - found[1].bit_length())
    return (index * found[1]).resize(64, "zext") if fits else None


def _low_half(context: Context, node: Node) -> Node | None:
    source = node.operands[0]
    return (
        node.arg.arg.resize(node.bits)
        if source.op == "build_pair" and node.bits <= source.bits // 2
        else None
    )


def _narrow(context: Context, node: Node) -> Node | None:
    """The low word of a result that needs no high one."""
    source = node.operands[0]
    if (
        node.type != "i32"
        or source.type != "i64"
        or {each.op == "trunc" and each.bits <= WORD for each in source.users} != {True}
    ):
        return None
    if source.op in ("add", "sub", "mul", "and", "or", "xor", "ptradd") and source.operands[1].bits == 64:
        a, b = (each.resize(WORD) for each in node.arg.args)
        return a.apply("add" if source.op == "ptradd" else source.op, b)
    if found := node.arg.by_constant("shl", "srl", "sra"):
        value, count = found
        if source.op == "shl" and count < WORD:
            return value.resize(WORD) << count
    return None


def _high_word(context: Context, node: Node) -> Node | None:
    found = node.by_constant("extractelt")
    if not found or found[1] != 1 or found[0].op != "bitconvert" or node.type != "i32":
        return None
    whole = found[0].arg
    if whole.op not in _PAIRS[1:] or whole.arg.type != "i32":
        return None
    return whole.arg.sign_fill if whole.op == "sext" else node.like(0)


def _joined(context: Context, node: Node) -> Node | None:
    """The rules know an extension, and no pair that is one."""
    low, high = node.args
    if node.type != "i64":
        return None
    if high.constant == 0:
        return low.resize(64, "zext")
    if high.by_constant("sra") == (low, WORD - 1):
        return low.resize(64, "sext")
    found = high.by_constant("extractelt")
    if found and found[1] == 1 and found[0].op == "bitconvert" and low.op == "trunc":
        return low.arg if low.arg in (found[0].arg, found[0].arg.as_integer) else None
    return None


def _shift_by_constant(context: Context, node: Node) -> Node | None:
    found = node.by_constant(node.op)
    if not found or not _is_wide(node) or not 0 < found[1] < node.bits:
        return None
    (value, count), half = found, node.bits // 2
    low, high = halves(value)
    if count >= half:
        if node.op == "shl":
            return pair(low.like(0), low << count - half)
        return pair(high.shift(node.op, count - half), high.sign_fill if node.op == "sra" else high.like(0))
    if node.bits > 64:
        if node.op == "shl":
            return pair(low << count, high << count | low >> half - count)
        return pair(low >> count | high << half - count, high.shift(node.op, count))
    if value.op == "zext" and value.arg.type == "i32":
        if node.op != "shl":
            return (value.arg >> count).resize(64, "zext")
        if context.facts.fits(value.arg, WORD - count):
            return (value.arg << count).resize(64, "zext")
    return None


def _shift(context: Context, node: Node) -> Node | None:
    if not _is_wide(node):
        return None
    (low, high), half = halves(node.arg), node.bits // 2
    count, is_long = node.args[1] & half - 1, (node.args[1] & half).compare("NE", 0)
    rest = count ^ half - 1
    if node.op == "shl":
        moved = low << count
        return pair(
            is_long.select(low.like(0), moved), is_long.select(moved, high << count | low >> 1 >> rest)
        )
    moved, fill = high.shift(node.op, count), high.sign_fill if node.op == "sra" else high.like(0)
    return pair(is_long.select(moved, low >> count | high << 1 << rest), is_long.select(fill, moved))


def _sum(context: Context, node: Node) -> Node | None:
    if not _is_wide(node):
        return None
    found, carry = [], list[Node]()
    for a, b in zip(*(words(context, each) for each in node.args), strict=True):
        step = context.graph.intern(f"u{node.op}o{'_carry' * len(carry)}", ("i32", "i1"), (a, b, *carry))
        found.append(step.result(0))
        carry = [step.result(1)]
    return field(found, 0, node.bits)


def _sum_of_high_words(context: Context, node: Node) -> Node | None:
    found = node.by_constant(node.op)
    if not found or node.type != "i64" or found[1] & mask(WORD):
        return None
    low, high = halves(found[0])
    return pair(low, high + (found[1] >> WORD))


def _product(context: Context, node: Node) -> Node | None:
    if not _is_wide(node):
        return None
    (a, a_high), (b, b_high) = map(halves, node.args)
    return pair(a * b, a.apply("mulhu", b) + a * b_high + a_high * b)


def _narrow_factors(context: Context, node: Node) -> Node | None:
    """The rules save a multiply for each factor that is an extended word."""
    if node.type != "i64":
        return None
    fits = context.facts.fits
    is_signed = not all(fits(each, WORD) for each in node.args) and all(
        fits(each, WORD, True) for each in node.args
    )
    extend = "sext" if is_signed else "zext"
    a, b = (
        each.resize(WORD).resize(64, extend)
        if each.op not in (extend, "imm") and fits(each, WORD, is_signed)
        else each
        for each in node.args
    )
    return None if (a, b) == node.operands else a * b


def _high_product(context: Context, node: Node) -> Node | None:
    if not _is_wide(node):
        return None
    a, b = node.args
    if node.op == "mulhs":
        return a.apply("mulhu", b) - (a.sign_fill & b) - (b.sign_fill & a)

    def split(value: Node) -> list[Node]:
        return [each.resize(node.bits, "zext") for each in halves(value)]

    (a_low, a_high), (b_low, b_high) = split(a), split(b)
    lowest = halves(a)[0].apply("mulhu", halves(b)[0]).resize(node.bits, "zext")
    first = split(a_high * b_low + lowest)
    second = split(a_low * b_high + first[0])
    return a_high * b_high + first[1] + second[1]


def _compare(context: Context, node: Node) -> Node | None:
    a, b, condition = node.args
    if not _is_wide(a):
        return None
    (a_low, a_high), (b_low, b_high), name = halves(a), halves(b), condition.type[3:]
    if name in ("EQ", "NE"):
        return (a_low ^ b_low | a_high ^ b_high).compare(name, 0)
    below = a_low.compare("U" + name.removeprefix("U"), b_low)
    return a_high.compare("EQ", b_high).select(below, a_high.compare(name, b_high))


def _compare_sign(context: Context, node: Node) -> Node | None:
    a, b, condition = node.args
    if _is_wide(a) and (condition.type, b.constant) in (("SETLT", 0), ("SETGT", mask(a.bits))):
        return halves(a)[1].compare(condition.type[3:], -1 if b.constant else 0)
    return None


def _count(context: Context, node: Node) -> Node | None:
    if not _is_wide(node):
        return None
    (low, high), half = halves(node.arg), node.bits // 2

    def count(op: str, value: Node) -> Node:
        return value.apply(op).resize(WORD)

    if node.op == "ctpop":
        return (count("ctpop", low) + count("ctpop", high)).resize(node.bits, "zext")
    first, second = (high, low) if node.op.startswith("ctlz") else (low, high)
    found = first.compare("NE", 0).select(
        count(f"{node.op[:4]}_zero_undef", first), count(node.op, second) + half
    )
    return found.resize(node.bits, "zext")


def _reverse(context: Context, node: Node) -> Node | None:
    return pair(*(each.apply(node.op) for each in halves(node.arg)[::-1])) if _is_wide(node) else None


def _rotate(context: Context, node: Node) -> Node | None:
    if node.type != "i64" or (count := node.args[-1].constant) is None:
        return None
    count = (-count if node.op in ("rotl", "fshl") else count) % 64
    if not count:
        return None
    low, high = node.args[node.op.startswith("fsh")], node.arg
    row = [*halves(low), *halves(high)][count // WORD :]
    return pair(*(row[n + 1].apply("fshr", row[n], count % WORD) for n in (0, 1)))


def _extend_in_place(context: Context, node: Node) -> Node | None:
    if not _is_wide(node):
        return None
    (low, high), bits = halves(node.arg), node.args[1].bits
    if bits > low.bits:
        return pair(low, high.sext_inreg(bits - low.bits))
    return low.sext_inreg(bits).resize(node.bits, "sext")


ALWAYS = joined(
    on("and or xor select freeze", _by_halves),
    on("zext sext anyext", _extend),
    on("shl srl sra", _shift_by_constant),
    on("rotl rotr fshl fshr", _rotate),
    {"trunc": [_low_half, _narrow], "extractelt": [_high_word], "build_pair": [_joined]},
    {"mul": [_narrow_factors, _small_product], "add": [_sum_of_high_words], "setcc": [_compare_sign]},
    {"sext_inreg": [_extend_in_place], "sext": [_never_negative]},
)
IF_STUCK = joined(
    on("shl srl sra", _shift),
    on("add sub", _sum),
    on("mulhu mulhs", _high_product),
    on("ctpop ctlz cttz ctlz_zero_undef cttz_zero_undef", _count),
    on("bswap bitreverse", _reverse),
    {"mul": [_product], "setcc": [_compare]},
)
