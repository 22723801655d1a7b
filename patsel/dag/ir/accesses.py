"""Loads, stores and atomic updates, by opcode."""

import re
from collections.abc import Iterator
from typing import Any

from patsel.dag.builder import Value
from patsel.dag.ir import printed
from patsel.dag.ir.addresses import check_integral, offset_by
from patsel.dag.ir.context import Step, Translation
from patsel.dag.ir.emitter import Emitter, leaves
from patsel.dag.ir.model import IrType
from patsel.dag.ir.target import Access
from patsel.dag.memory import merged_ordering
from patsel.dag.model import ORDERINGS
from patsel.dag.vocabulary import Mistake, unknown


def _mem(step: Step, operation: str, pointer: int, type: IrType) -> dict[str, Any]:
    """`pointer` is the number of the address's operand, and `type` is that of the data."""
    words, target, space = step.words, step.target, step.instruction.operands[pointer].type.space
    check_integral(step, space)
    mem: dict[str, Any] = {"addrspace": space, "align": int(words[words.index("align") + 1])}
    mem["volatile"] = "volatile" in words
    if orderings := [word for word in words if word in ORDERINGS[1:]]:
        named = next(filter(None, (re.fullmatch(r"syncscope\((.*)\)", word) for word in words)), None)
        if (scope := printed.string(named[1]) if named else "") not in target.scopes:
            raise Mistake(unknown("syncscope", scope, list(target.scopes)))
        mem |= {"ordering": merged_ordering(orderings[0], orderings[-1]), "scope": target.scopes[scope]}
    attached = printed.attachments(step.instruction.text)
    metadata = {name: step.metadata.get(node, "") for name, node in attached.items()}
    target.check_access(step.function, Access(operation, space, 8 * type.size, bool(orderings), metadata))
    if operation == "load" and not (orderings or mem["volatile"]):
        mem["invariant"] = any(mark in metadata for mark in target.invariant_marks)
    return mem


def _places(step: Step, pointer: int, type: IrType) -> Iterator[tuple[str, Value, dict[str, Any]]]:
    """The type, the address and the `mem` of each scalar or vector in a value."""
    emit, base, mem = step.emit, step.operand(pointer), _mem(step, step.instruction.opcode, pointer, type)
    for leaf, offset in leaves(type):
        if not offset:
            yield leaf.name, base, mem
            continue
        address = offset_by(emit, base, emit.bits(offset, base.type), ["inbounds", "nuw"])
        yield leaf.name, address, mem | {"align": min(mem["align"], offset & -offset)}


def _in_memory(emit: Emitter, type: str) -> str:
    """Elements that aren't whole bytes are packed into an integer, whose padding LLVM makes 0."""
    return type if type == "i1" or not emit.width(type) % 8 else f"i{-(-emit.type(type).bits // 8) * 8}"


def _as_integer(emit: Emitter, value: Value) -> Value:
    return emit.cast(value, f"i{emit.type(value.type).bits}")


def _load(step: Step) -> list[Value]:
    emit, found = step.emit, []
    for type, address, mem in _places(step, 0, step.instruction.type):
        value = emit.load(_in_memory(emit, type), address, **mem)
        if value.type != type:
            value = emit.cast(emit.resize(value, f"i{emit.type(type).bits}"), type)
        found.append(value)
    return found


def _store(step: Step) -> list[Value]:
    emit, places = step.emit, _places(step, 1, step.instruction.operands[0].type)
    for value, (type, address, mem) in zip(step.members(0), places, strict=True):
        if (stored := _in_memory(emit, type)) != type:
            value = emit.resize(_as_integer(emit, value), stored)
        emit.store(_as_integer(emit, value) if "ordering" in mem else value, address, **mem)
    return []


def _update(step: Step) -> Value:
    emit, operation = step.emit, step.words[1 + (step.words[1] == "volatile")]
    mem, (pointer, data) = _mem(step, operation, 0, step.instruction.type), step.operands
    if operation == "xchg":
        data = _as_integer(emit, data)
    op = "atomic_swap" if operation == "xchg" else f"atomic_load_{operation}"
    return emit.cast(emit.node(op, pointer, data, type=data.type, mem=mem), step.type)


def _compare_and_swap(step: Step) -> list[Value]:
    """A `weak` one may fail for no reason, but needn't."""
    emit, (pointer, expected, new) = step.emit, step.operands
    mem, expected = _mem(step, "cmpxchg", 0, step.instruction.operands[1].type), emit.settled(expected)
    old = emit.node("atomic_cmp_swap", pointer, expected, new, type=new.type, mem=mem)
    return [old, emit.compare(old, expected, "SETEQ")]


ACCESSES: dict[str, Translation] = {
    "load": _load,
    "store": _store,
    "atomicrmw": _update,
    "cmpxchg": _compare_and_swap,
}
