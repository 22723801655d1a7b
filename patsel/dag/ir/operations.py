"""The instructions that only compute, by opcode."""

from collections.abc import Sequence
from functools import partial

from patsel.dag.builder import Value
from patsel.dag.ir import printed
from patsel.dag.ir.context import Step, Translation
from patsel.dag.ir.emitter import leaves
from patsel.dag.ir.regions import OFFSET

_SAME = "add sub mul udiv sdiv urem srem shl and or xor fneg fadd fsub fmul fdiv frem trunc zext sext"
NODES = {name: name for name in _SAME.split()} | {
    "lshr": "srl",
    "ashr": "sra",
    "fptrunc": "fpround",
    "fpext": "fpextend",
    "fptoui": "fp_to_uint",
    "fptosi": "fp_to_sint",
    "uitofp": "uint_to_fp",
    "sitofp": "sint_to_fp",
}


def same_operands(op: str, step: Step) -> Value:
    return step.emit.node(op, *step.operands, type=step.type, flags=step.flags)


def condition_code(predicate: str) -> str:
    return "SET" + {"ord": "o", "uno": "uo"}.get(predicate, predicate.removeprefix("s")).upper()


def _compare(step: Step) -> Value:
    predicate = next(word for word in step.words[1:] if word not in (*step.flags, "fast"))
    if predicate in ("true", "false"):
        return step.emit.bits(int(predicate == "true"), step.type)
    return step.emit.compare(step.operand(0), step.operand(1), condition_code(predicate), step.flags)


def _select(step: Step) -> list[Value]:
    emit, arms = step.emit, [*zip(step.members(1), step.members(2), strict=True)]
    condition = emit.settled(step.operand(0)) if len(arms) > 1 else step.operand(0)
    return [emit.select(condition, a, b, step.flags) for a, b in arms]


def _resize(step: Step) -> Value:
    return step.emit.resize(step.operand(0), step.type)


def _cast_space(step: Step) -> Value:
    spaces = step.instruction.operands[0].type.space, step.instruction.type.space
    pointer, region = step.pointer(0)
    if region and not region.is_shared:
        step.derived = region
        return pointer
    step.derived = step.target.open_region(step.emit, step.operand(0), *spaces)
    if step.derived:
        return step.emit.bits(0, OFFSET)
    return step.target.cast_pointer(step.emit, step.function, pointer, *spaces, step.refuse)


def _extract_element(step: Step) -> Value:
    vector, index = step.operands
    if (number := step.emit.number(index)) is not None:
        return step.emit.element(vector, number)
    return step.emit.node("extractelt", vector, index, type=step.type)


def _insert_element(step: Step) -> Value:
    emit, (vector, element, index) = step.emit, step.operands
    if (number := emit.number(index)) is not None:
        if number >= step.instruction.type.length:
            return emit.poison(step.type)
        index = emit.bits(number, "i32")
    return emit.node("insertelt", vector, element, index)


def _shuffle(step: Step) -> Value:
    emit, length = step.emit, step.instruction.operands[0].type.length
    mask = printed.without_type(printed.split(step.instruction.text, ",")[2])
    picks = [mask.replace("zeroinitializer", "0")] * step.instruction.type.length
    if mask.startswith("<"):
        picks = [*map(printed.without_type, printed.split(mask[1:-1], ","))]
    return emit.vector(
        [
            emit.element(step.operand(int(pick) // length), int(pick) % length)
            if pick.isdecimal()
            else emit.poison(emit.scalar_of(step.type))
            for pick in picks
        ]
    )


def _member(step: Step) -> slice:
    """The scalars and vectors that the indices of an `extractvalue` or an `insertvalue` name."""
    type, start = step.instruction.operands[0].type, 0
    for index in map(int, filter(str.isdecimal, printed.split(step.instruction.text, ",")[1:])):
        if type.kind == "array":
            start += index * len(leaves(type := type.members[0]))
        else:
            start += sum(1 if each.name else len(leaves(each)) for each in type.members[:index])
            type = type.members[index]
    return slice(start, start + len(leaves(type)))


def _insert_value(step: Step) -> Sequence[Value]:
    whole = [*step.members(0)]
    whole[_member(step)] = step.members(1)
    return whole


OPERATIONS: dict[str, Translation] = {
    **{opcode: partial(same_operands, op) for opcode, op in NODES.items()},
    **dict.fromkeys(("icmp", "fcmp"), _compare),
    **dict.fromkeys(("ptrtoint", "ptrtoaddr", "inttoptr"), _resize),
    "bitcast": lambda step: step.emit.cast(step.operand(0), step.type),
    "addrspacecast": _cast_space,
    "select": _select,
    "freeze": lambda step: [step.emit.node("freeze", each) for each in step.members(0)],
    "extractelement": _extract_element,
    "insertelement": _insert_element,
    "shufflevector": _shuffle,
    "extractvalue": lambda step: step.members(0)[_member(step)],
    "insertvalue": _insert_value,
}
