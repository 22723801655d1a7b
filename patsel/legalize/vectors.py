"""Vectors become their elements, or pairs of 16-bit ones. One that no register holds is a `build_vector`."""

from patsel.legalize.graph import RESULT, SYMBOL, Node
from patsel.legalize.rewriter import ANY, Context, joined, on
from patsel.legalize.words import (
    WORD,
    as_registers,
    element,
    elements,
    field,
    from_words,
    halves,
    pairs,
    register_type,
    words,
)
from patsel.terms import mask

_NOT_ELEMENTWISE = ("build_vector", "extractelt", "insertelt", "bitconvert", "concat_vectors")


def _is_elementwise(node: Node) -> bool:
    if node.op in _NOT_ELEMENTWISE or node.is_effect or not node.length:
        return False
    is_generic = node.graph.vocabulary.operators[node.op].opcode.startswith("ISD::")
    return is_generic and all(each.length in (0, node.length) for each in node.operands)


def _on_elements(node: Node, operands: list[Node], types: tuple[str, ...]) -> Node:
    op = "select" if node.op == "vselect" else node.op
    return node.graph.intern(op, types, tuple(operands), 0, node.flags)


def _columns(node: Node) -> list[list[Node]]:
    """For each operand, its value in each element."""
    graph, count = node.graph, node.graph.shape(node.types[0]).vector_length
    return [
        [graph.symbol(each.scalar) if each.op == SYMBOL else each] * count
        if each.op == SYMBOL or not each.length
        else elements(each)
        for each in node.args
    ]


def _split(context: Context, node: Node) -> Node | None:
    graph = context.graph
    if node.op == RESULT and node.length:
        whole = node.arg
        if whole.is_effect or not graph.vocabulary.operators[whole.op].opcode.startswith("ISD::"):
            return None
        types = tuple(graph.shape(type).element for type in whole.types)
        made = (_on_elements(whole, [*row], types) for row in zip(*_columns(whole), strict=True))
        return graph.vector([each.result(node.value) for each in made])
    if node.op == RESULT or not _is_elementwise(node):
        return None
    columns, found = _columns(node), list[Node]()
    if (
        node.length > 2
        and node.scalar in ("i16", "f16")
        and all(each[0].type == node.scalar for each in columns)
    ):
        rows = [*zip(*map(pairs, columns), strict=True)][: node.length // 2]
        twos = [_on_elements(node, [*row], (f"v2{node.scalar}",)) for row in rows]
        found = [half for two in twos for half in elements(two)] if context.selects(twos[0]) else []
    rest = [*zip(*columns, strict=True)][len(found) :]
    return graph.vector(found + [_on_elements(node, [*row], (node.scalar,)) for row in rest])


def _split_words(context: Context, node: Node) -> Node | None:
    """The few rules on whole words' vectors are no better, and would hide the elements."""
    return _split(context, node) if node.length and node.bits // node.length >= WORD else None


def _on_words(context: Context, node: Node) -> Node | None:
    """Elements that share a word share an instruction."""
    values = node.operands[node.op == "select" :]
    if not node.length or context.is_legal(node.type) or not all(map(_is_packed, values)):
        return None
    condition = node.args[: node.op == "select"]
    rows = zip(*(words(context, each) for each in values), strict=True)
    return from_words([context.graph.node(node.op, "i32", *condition, *row) for row in rows], node.type)


def _is_packed(vector: Node) -> bool:
    """Whether its elements are of 16 bits, or are bytes that are constants or fields of words."""
    if vector.scalar != "i8":
        return vector.bits == 16 * vector.length
    fields = (each.operands[0] for each in vector.operands[1::4] if each.op == "trunc")
    return vector.op == "build_vector" and all(each.op == "srl" for each in fields)


def _element_of_sign_change(context: Context, node: Node) -> Node | None:
    """A scalar's sign change may become a source modifier."""
    vector, index = node.args
    if vector.op not in ("fneg", "fabs") or any(user.op != "extractelt" for user in vector.users):
        return None
    return vector.remade(node.remade(vector.arg, index), type=node.type)


def _whole_vector(context: Context, node: Node) -> Node | None:
    """The elements of one vector, each in its place, are that vector."""
    used = [(index, each) for index, each in enumerate(node.operands) if each.op != "poison"]
    if not used:
        return context.graph.poison(node.type) if context.graph.has("poison") else None
    if not context.is_legal(node.type) or any(each.op != "extractelt" for _, each in used):
        return None
    whole = used[0][1].arg
    is_same = all(each.by_constant("extractelt") == (whole, index) for index, each in used)
    return whole if is_same and whole.type == node.type and whole.op != "poison" else None


def _known_element(context: Context, node: Node) -> Node | None:
    vector, index = node.args
    if (number := index.constant) is None or node.type != vector.scalar:
        return None
    if number >= vector.length:
        return context.graph.poison(node.type)
    if vector.op == "bitconvert" and vector.type == "v2i32" and not (source := vector.arg).length:
        whole = source.as_integer
        return (
            halves(whole)[number]
            if not number or source.op in ("build_pair", "imm", "fpimm", "poison")
            else None
        )
    if vector.op != "build_vector" and not context.is_legal(vector.type) and not vector.bits % WORD:
        # An intrinsic's result.
        registers = vector.cast(register_type(vector.bits // 8))
        return element(from_words(elements(registers), vector.type), number)
    return element(vector, number)


def _choose(index: Node, choices: list[Node]) -> Node:
    found = choices[0]
    for number, choice in enumerate(choices[1:], 1):
        found = index.compare("EQ", number).select(choice, found)
    return found


def _subword(vector: Node) -> int:
    """The width of its elements, if several fill each word. Otherwise 0."""
    size = vector.bits // vector.length
    return size if size in (8, 16) else 0


def _variable_element(context: Context, node: Node) -> Node | None:
    vector, index = node.args[0], node.args[1].resize(WORD, "zext")
    if node.type != vector.scalar or node.operands[1].op == "imm":
        return None
    if not (size := _subword(vector)):
        return _choose(index, elements(vector))
    word = _choose(index >> (WORD // size).bit_length() - 1, words(context, vector))
    return (word >> (index << size.bit_length() - 1 & WORD - 1)).resize(size).cast(node.type)


def _element_of_words(context: Context, node: Node) -> Node | None:
    found = node.by_constant("extractelt")
    if not found or node.type != found[0].scalar or found[0].type not in ("v2i16", "v2f16"):
        return None
    return field(words(context, found[0]), 16 * found[1], 16).cast(node.type)


def _insert(context: Context, node: Node) -> Node | None:
    vector, new, index = node.args
    if new.type != vector.scalar:
        return None
    if (number := index.constant) is not None:
        return context.graph.vector([new if n == number else old for n, old in enumerate(elements(vector))])
    index = index.resize(WORD, "zext")
    if not (size := _subword(vector)):
        chosen = (index.compare("EQ", n).select(new, old) for n, old in enumerate(elements(vector)))
        return context.graph.vector([*chosen])
    before = [*map(context.facts.frozen, words(context, vector))]
    copies = context.facts.frozen(new).as_integer.resize(WORD, "zext") * (mask(WORD) // mask(size))
    place = index.like((1 << size) - 1) << (index << size.bit_length() - 1 & WORD - 1)
    word = index >> (WORD // size).bit_length() - 1
    masks = (
        [place] if len(before) == 1 else [word.compare("EQ", n).select(place, 0) for n in range(len(before))]
    )
    return from_words([copies & m | old & ~m for m, old in zip(masks, before, strict=True)], node.type)


def _concatenate(context: Context, node: Node) -> Node:
    return context.graph.vector([each for part in node.args for each in elements(part)])


def _subvector(context: Context, node: Node) -> Node | None:
    whole, *part, index = node.args
    if (start := index.constant) is None:
        return None
    found = elements(whole)
    if part:
        return context.graph.vector([*found[:start], *elements(part[0]), *found[start + part[0].length :]])
    return context.graph.vector(found[start : start + node.length])


def _bit_cast(context: Context, node: Node) -> Node | None:
    source = node.arg
    if source.op == "bitconvert":
        return source.arg.cast(node.type)
    sides = (source, node)
    if all(not each.length or each.type in ("v2i16", "v2f16") for each in sides) and node.bits <= 64:
        return None
    if node.type == "v2i32" and not source.length:
        return None  # `halves` reads the upper word through this.
    if source.length and source.op not in ("build_vector", "poison") and not context.is_legal(source.type):
        return None  # An intrinsic's result, which `_known_element` reads through this.
    return from_words(words(context, source), node.type)


def _constant_pair(context: Context, node: Node) -> Node | None:
    if node.type not in ("v2i16", "v2f16") or any(
        o.op not in ("imm", "fpimm", "poison") for o in node.operands
    ):
        return None
    known = [each.constant for each in node.args if each.op != "poison"]
    if len({*known}) < 2:  # The rules read a splat as one constant.
        return context.graph.constant(known[0] or 0, node.type) if known else None
    return context.graph.constant((known[1] or 0) << 16 | (known[0] or 0), "i32").cast(node.type)


def _in_registers(context: Context, node: Node) -> Node | None:
    """An intrinsic may take a vector that no register class lists."""
    if node.scalar not in ("i16", "f16") or node.length % 2 or context.is_legal(node.type):
        return None
    return as_registers(words(context, node)).cast(node.type)


ALWAYS = joined(
    {
        ANY: [_split_words],
        "build_vector": [_whole_vector],
        "extractelt": [_known_element, _element_of_sign_change],
    },
    {"insertelt": [_insert], "bitconvert": [_bit_cast], "concat_vectors": [_concatenate]},
    on("extract_subvector insert_subvector", _subvector),
    on("and or xor select", _on_words),
)
IF_STUCK = {ANY: [_split], "extractelt": [_variable_element, _element_of_words]}
LAST = {"build_vector": [_constant_pair, _in_registers]}
