"""Reads one instruction of a MIR pattern."""

from collections.abc import Iterator

from patsel.cxx.facts import MI_FLAGS
from patsel.diagnostics import InputError
from patsel.frontend.records import fields
from patsel.frontend.records.names import describe
from patsel.rules.mir import MirInstruction, MirOperand
from patsel.tablegen import Dag, Record

VARIADIC = "..."  # Starts the type of a `GIVariadic` operand. Its least and its greatest length follow.

_FLAGS = {**MI_FLAGS, "NoUSWrap": "nusw"}
_OVERLOADS = {"iAny": str.lower, "Any": str.lower, "vAny": str.lower, "fAny": str.upper}
_LETTERS = "abc"


def operator_of(dag: Dag) -> Record:
    if not isinstance(dag.operator, Record):
        raise InputError("a pattern must start with a record")
    return dag.operator


def arguments(dag: Dag) -> Iterator[tuple[object, str]]:
    """Each argument with its name, which for a dag may also stand after its operator."""
    for value, name in zip(dag.args, dag.names, strict=True):
        yield value, name or (value.name if isinstance(value, Dag) else "") or ""


def _is(value: object, name: str) -> bool:
    return isinstance(value, Dag) and isinstance(value.operator, Record) and value.operator.name == name


def read_operand(value: object, name: str) -> MirOperand:
    if isinstance(value, int):
        return MirOperand(name, value=value)
    if isinstance(value, Dag) and len(value.args) == 1 and isinstance(value.args[0], int):
        return MirOperand(name, _type(operator_of(value)), value.args[0])
    if name and (value is None or isinstance(value, Record)):
        return MirOperand(name, _type(value) if value else "")
    raise InputError("an operand must be a name or an integer, with a type or without")


def _type(record: Record) -> str:
    if record.is_a("GITypeOf"):
        return "$" + fields.text(record, "OpName").removeprefix("$")
    if record.is_a("GIVariadic"):
        return f"{VARIADIC} {fields.count(record, 'MinArgs')} {fields.count(record, 'MaxArgs')}"
    if not record.is_a("ValueType"):
        raise InputError(f"{describe(record)} is not a type")
    return describe(record)


def read_instruction(dag: Dag, name: str) -> MirInstruction:
    record = operator_of(dag)
    operands = [read_operand(*each) for each in arguments(dag) if not _is(each[0], "MIFlags")]
    listed = [each for flags in dag.args if isinstance(flags, Dag) for each in _flags(flags)]
    flags, not_flags, flags_of = (tuple(text for s, text in listed if s == sort) for sort in "+-$")
    signature, has_chain = "", False
    if record.is_a("Intrinsic"):
        count, signature = len(fields.records(record, "RetTypes")), _signature(record)
        stated = {each.name for each in fields.records(record, "IntrProperties")}
        has_chain = "IntrNoMem" not in stated or bool(stated & {"IntrHasSideEffects", "IntrConvergent"})
    elif record.is_a("GIBuiltinInst"):
        count = min(len(operands), 1)
    elif record.is_a("Instruction"):
        outs, ins = (fields.dag(record, field).args for field in ("OutOperandList", "InOperandList"))
        is_variadic = any(isinstance(each, Record) and each.name == "variable_ops" for each in outs)
        count = len(operands) - len(ins) if is_variadic else len(outs)
    else:
        raise InputError(f"{describe(record)} is not an instruction, an intrinsic or a built-in")
    defs, uses = tuple(operands[:count]), tuple(operands[count:])
    if any(each.value is not None for each in defs):
        raise InputError(f"a result of {record.name} is a literal")
    return MirInstruction(record.name, defs, uses, name, flags, not_flags, flags_of, signature, has_chain)


def _flags(dag: Dag) -> Iterator[tuple[str, str]]:
    """Each item of `(MIFlags ...)`, after "+" if it is set, "-" if it is cleared, and "$" if it is copied."""
    for value, name in arguments(dag) if _is(dag, "MIFlags") else ():
        if value is None:
            yield "$", name
        elif isinstance(value, Dag) and _is(value, "not"):
            yield from (("-", _flag(each)) for each in value.args)
        else:
            yield "+", _flag(value)


def _flag(value: object) -> str:
    if not (isinstance(value, Record) and value.is_a("MIFlagEnum")):
        raise InputError("`MIFlags` takes flags, `(not ...)` and names of instructions")
    name = fields.text(value, "EnumName").removeprefix("MachineInstr::")
    if name not in _FLAGS:
        raise InputError(f"the flag {name} has no meaning")
    return _FLAGS[name]


def _signature(intrinsic: Record) -> str:
    sides = [fields.records(intrinsic, field, "LLVMType") for field in ("RetTypes", "ParamTypes")]
    overloads: list[str] = []

    def slot(type: Record) -> str:
        if type.classes[-1:] == ("LLVMMatchType",):
            index = fields.count(type, "OverloadIndex" if type.has("OverloadIndex") else "Number")
            if index < len(overloads):
                return overloads[index]
        elif not type.is_a("LLVMMatchType") and not type.is_a("LLVMDependentType"):
            name = fields.one(type, "VT", "ValueType").name
            if name not in _OVERLOADS:
                return name
            if len(overloads) < len(_LETTERS):
                overloads.append(_OVERLOADS[name](_LETTERS[len(overloads)]))
                return overloads[-1]
        raise InputError(f"{intrinsic.name} has a type that depends on another")

    return " = ".join(" ".join(map(slot, side)) for side in sides)
