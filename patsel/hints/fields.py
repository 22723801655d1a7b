"""The constants that an immediate operand holds, by its `ImmediateField<>` or by how its meaning cuts it."""

from collections.abc import Iterator, Sequence

from patsel.rules.model import Kind, RuleSet, Tree

_EXTENDS_SIGN = {"ISD::SRA": True, "ISD::SIGN_EXTEND": True, "ISD::SRL": False, "ISD::ZERO_EXTEND": False}


def held(rules: RuleSet, instruction: str, index: int) -> range | None:
    """None if nothing says that the operand is cut."""
    inputs = rules.instructions[instruction].inputs
    if index >= len(inputs):
        return None
    if field := rules.immediate_fields.get(inputs[index].record):
        return _range(field.bits, field.signed)
    cuts = []
    for meaning in rules.meanings.get(instruction, ()):
        operands = zip(
            meaning.bare_inputs or [each.name for each in inputs], meaning.head.operands, strict=True
        )
        for name in (tree.names[0] for key, tree in operands if key == inputs[index].name):
            cuts.append(_widest([_cut(rules, users) for users in _uses(meaning.body, name, ())]))
    # Meanings at several types may have several fields, as a shift's amount does. All of them hold these.
    known = [each for each in cuts if each]
    return range(max(each.start for each in known), min(each.stop for each in known)) if known else None


def _range(bits: int, signed: bool | None) -> range:
    """With `signed` None, the field may be read either way."""
    half = 1 << bits >> 1
    return range(0 if signed is False else -half, half if signed else 1 << bits)


def _widest(cuts: Sequence[range | None]) -> range | None:
    known = [each for each in cuts if each]
    return max(known, key=lambda each: each.stop - each.start) if known and len(known) == len(cuts) else None


def _uses(tree: Tree, name: str, users: tuple[Tree, ...]) -> Iterator[tuple[Tree, ...]]:
    """For each use of the name, the leaf and then the nodes above it."""
    if name in tree.names:
        yield tree, *users
    for operand in tree.operands:
        yield from _uses(operand, name, (tree, *users))


def _cut(rules: RuleSet, chain: Sequence[Tree], below: int = 0) -> range | None:
    """What the nodes above `chain[0]` keep of it. `below` bits of the operand were shifted out already."""
    leaf, *users = chain
    opcodes = [rules.operators[each.op].opcode if each.kind is Kind.NODE else "" for each in users[:2]]
    if not opcodes or not opcodes[0]:
        return None
    other = users[0].operands[-1]
    constant = other.value if other.kind is Kind.INT and other.value > 0 else None
    signed = _EXTENDS_SIGN.get(opcodes[-1])
    match opcodes[0]:
        case "ISD::AND" if constant:
            return _range(below + constant.bit_length(), False)
        case "ISD::SHL" if constant and constant < rules.types[leaf.types[0]].bits:
            return _range(below + rules.types[leaf.types[0]].bits - constant, signed)
        case "ISD::TRUNCATE":
            return _range(below + rules.types[users[0].types[0]].bits, signed)
        case "ISD::SIGN_EXTEND_INREG":
            return _range(below + rules.types[other.op].bits, True)
        case "ISD::SRL" if constant:
            return _cut(rules, users, below + constant)
    return None
