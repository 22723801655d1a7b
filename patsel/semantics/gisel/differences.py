"""The meanings of the generic opcodes that aren't just a node's. Each still leaves the arithmetic to one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from patsel.semantics.call import spread
from patsel.semantics.gisel.opcode import MirCall
from patsel.semantics.gisel.signature import FLOAT_WIDTHS, as_float, register_type, size
from patsel.semantics.orderings import NOT_ATOMIC
from patsel.semantics.values import BIT, Value, pick
from patsel.terms import FALSE, Term, any_of, concat, const

# The values of `CmpInst::Predicate`, and the condition code that tests the same.
_FLOAT = "FALSE OEQ OGT OGE OLT OLE ONE ORD UNO UEQ UGT UGE ULT ULE UNE TRUE"
_INTEGER = "EQ NE UGT UGE ULT ULE SGT SGE SLT SLE"
PREDICATES = {f"FCMP_{name}": number for number, name in enumerate(_FLOAT.split())}
PREDICATES |= {f"ICMP_{name}": number for number, name in enumerate(_INTEGER.split(), 32)}
_RENAMED = {"ORD": "O", "UNO": "UO", "SGT": "GT", "SGE": "GE", "SLT": "LT", "SLE": "LE"}
_CODES = {number: f"SET{_RENAMED.get(name[5:], name[5:])}" for name, number in PREDICATES.items()}


def _by_immediate(call: MirCall, given: Term, valid: Iterable[int], compute: Callable[[int], Value]) -> Value:
    """`compute` of an immediate that may be symbolic. Any other than the valid ones is undefined."""
    valid = [*valid]
    call.undefined |= ~any_of(given.eq(each) for each in valid)
    first, *rest = [each for each in valid if given.eq(each) is not FALSE] or valid[:1]
    value = compute(first)
    for each in rest:
        value = pick(given.eq(each), compute(each), value)
    return value


def compare(family: str, call: MirCall) -> list[Value]:
    predicate, a, b = call.args

    def by(number: int) -> Value:
        return call.node("ISD::SETCC", args=[a, b], symbols=[_CODES[number]])[0]

    valid = (number for name, number in PREDICATES.items() if name.startswith(family))
    results = _by_immediate(call, predicate.bits, valid, by).elements
    columns = zip(results, a.elements, b.elements, strict=True)
    checked = [each.poisoned(call.flag("samesign") & x.bits.sign.ne(y.bits.sign)) for each, x, y in columns]
    return [Value.join(call.type, checked)]


def select(call: MirCall) -> Sequence[Value]:
    condition, *arms = call.args
    if size(condition.type) > 1:
        call.context.assume("G_SELECT's condition is 0, 1 or all ones where it is wider than a bit")
        for each in condition.elements if call.is_matched else ():
            call.context.require(each.any_poison | each.bits.ule(1) | each.bits.eq(-1))
        bits = [Value.of(BIT, each.bits.bit(0), each.any_poison) for each in condition.elements]
        condition = Value.join(register_type(1, condition.type.vector_length), bits)
    if not call.flags.keys() & {"nnan", "ninf", "nsz"} or size(call.type) not in FLOAT_WIDTHS:
        return call.node("ISD::SELECT", args=[condition, *arms])
    type = as_float(call.type)
    (value,) = call.node(
        "ISD::SELECT", types=[type], args=[condition, *(replace(a, type=type) for a in arms)]
    )
    return [replace(value, type=call.type)]


def extend_in_register(call: MirCall) -> list[Value]:
    value, width = call.args

    def from_width(bits: int) -> Value:
        return call.node("ISD::SIGN_EXTEND_INREG", args=[value], symbols=[register_type(bits)])[0]

    return [_by_immediate(call, width.bits, range(1, size(value.type) + 1), from_width)]


def add_to_pointer(call: MirCall) -> list[Value]:
    """`inbounds` and `nusw` make it poison where the offset leaves an object, which is unknown here."""
    (value,) = call.node("ISD::PTRADD")
    limited = call.flag("inbounds") | call.flag("nusw")
    elements = []
    for each, base, offset in zip(value.elements, *(spread(call, arg) for arg in call.args), strict=True):
        poison = call.flag("nuw") & each.bits.ult(base.bits)
        if limited is not FALSE:
            reason = "whether an address stays in its object"
            leaves = call.context.function("leaves its object", [base.bits, offset.bits], 1, reason)
            poison |= limited & leaves & offset.bits.ne(0)
        elements.append(each.poisoned(poison))
    return [Value.join(call.type, elements)]


def absolute(call: MirCall) -> Sequence[Value]:
    """`nsz` frees the sign of a zero operand, which this clears anyway."""
    return call.node("ISD::FABS", flags={name: term for name, term in call.flags.items() if name != "nsz"})


def resize(call: MirCall) -> Sequence[Value]:
    """Between a pointer and an integer."""
    (value,) = call.args
    if value.type == call.type:
        return call.args
    return call.node("ISD::ZERO_EXTEND" if call.type.bits > value.type.bits else "ISD::TRUNCATE")


def merge(call: MirCall) -> list[Value]:
    """Unlike a bit cast, it puts the first operand lowest in either byte order."""
    bits = concat(*(each.bits for each in reversed(call.args)))
    return [Value.of(call.type, bits, any_of(each.any_poison for each in call.args))]


def unmerge(call: MirCall) -> list[Value]:
    (whole,), step = call.args, size(call.type)
    starts = range(0, whole.type.bits, step)
    parts = [Value.of(call.element, whole.bits.extract(n, step), whole.poison_in(n, step)) for n in starts]
    count = len(parts) // len(call.types)
    return [Value.join(call.type, parts[first : first + count]) for first in range(0, len(parts), count)]


def bit_field(signed: bool, call: MirCall) -> list[Value]:
    """Poison unless the field has a bit and lies within the value."""
    value, low, width = call.args
    bits = size(value.type)
    wide = register_type(max(bits, size(low.type)) + 8)
    start, count = (each.bits.zext(wide.bits) for each in (low, width))
    poison = low.any_poison | width.any_poison | count.eq(0) | (start + count).ugt(bits)
    up, down = (Value.of(wide, const(bits, wide.bits) - each, poison) for each in (start + count, count))
    (raised,) = call.node("ISD::SHL", args=[value, up], flags={})
    return [*call.node("ISD::SRA" if signed else "ISD::SRL", args=[raised, down], flags={})]


def access(name: str, extension: str, call: MirCall) -> Sequence[Value]:
    """A load or a store. Its opcode gives the extension, and its memory operand says whether it is atomic."""
    memory = replace(call.accessed(), extension=extension)
    return call.node(f"ISD::{'' if memory.ordering is NOT_ATOMIC else 'ATOMIC_'}{name}", memory=memory)
