"""Operators and member access, dispatched on the kinds of the values."""

import functools

from msgspec.structs import replace

from patsel.cxx import containers, integers, memory, nodes, sdnode, valuetypes
from patsel.cxx.apfloat import APFLOAT
from patsel.cxx.apint import APINT, KNOWN_BITS
from patsel.cxx.conversions import coerce
from patsel.cxx.facts import Ask, Fact
from patsel.cxx.integers import integer, truth
from patsel.cxx.mir import builder, instructions, opcodes, registers
from patsel.cxx.models import Models
from patsel.cxx.names import BOOL
from patsel.cxx.new_nodes import BUILDERS
from patsel.cxx.run import Run
from patsel.cxx.selectiondag import ANALYSES
from patsel.cxx.values import (
    DAG,
    EVT,
    LLT,
    NO_REGISTER,
    NO_VALUE,
    NOTHING,
    NULL,
    APFloat,
    APInt,
    CxxValue,
    Double,
    InstrBuilder,
    Int,
    Items,
    KnownBits,
    MachineInstr,
    MachineOpcode,
    MachineOperand,
    Maybe,
    MemFlags,
    MemOperand,
    Name,
    NewVReg,
    Opcode,
    Place,
    Query,
    SDNode,
    SDNodeFlags,
    SDValue,
    Untranslatable,
    VReg,
    describe,
    merge,
    type_of,
)
from patsel.terms import FALSE, TRUE, Term, const

_METHODS = {
    APInt: APINT,
    APFloat: APFLOAT,
    KnownBits: KNOWN_BITS,
    EVT: valuetypes.VALUE_TYPE,
    SDValue: sdnode.VALUE,
    SDNodeFlags: sdnode.FLAGS,
    MemOperand: memory.OPERAND,
    Items: containers.LIST,
    Maybe: containers.OPTIONAL,
    MachineInstr: instructions.INSTRUCTION,
    MachineOperand: instructions.OPERAND,
    InstrBuilder: builder.BUILDER,
    VReg: registers.REGISTER,
    NewVReg: registers.REGISTER,
    LLT: registers.TYPE,
}
# `Align`, `TypeSize` and `LocationSize` are modelled as their numbers.
_UNWRAPPERS = ("value", "getValue", "getFixedValue", "getFixedSize", "getKnownMinValue")


def unary(run: Run, op: str, value: CxxValue) -> CxxValue:
    if type(value) is APInt and op in APINT:
        return APINT.call(run, op, [value])
    if op == "!":
        return Int(~truth(value), BOOL)
    if isinstance(value, Double) and op != "~":
        return replace(value, is_negative=not value.is_negative) if op == "-" else value
    result, defined = integers.unary(op, integer(value))
    run.require(defined)
    return result


def binary(run: Run, op: str, a: CxxValue, b: CxxValue) -> CxxValue:
    if type(a) is Opcode and type(b) is Name and op in ("==", "!="):  # By far the commonest.
        holds = nodes.has_opcode(a.value, b.text)
        return Int(holds if op == "==" else ~holds, BOOL)
    if type(a) is Int and type(b) is Int:
        return _on_integers(run, op, a, b)
    if (
        op == "<"
        and isinstance(a, MachineOpcode)
        and isinstance(b, Name)
        and b.text.endswith("::GENERIC_OP_END")
    ):
        return Int(opcodes.is_generic(a.register), BOOL)
    if op == "&" and isinstance(a, MemFlags):
        return memory.masked_flags(a, b)
    if APInt in (type(a), type(b)) and op in APINT:
        return APINT.call(run, op, [a, b])
    if op in ("==", "!="):
        same = _equal(run, a, b)
        same = _equal(run, b, a) if same is None else same
        if same is not None:
            return Int(same if op == "==" else ~same, BOOL)
    return _on_integers(run, op, integer(a), integer(b))


def _on_integers(run: Run, op: str, a: Int, b: Int) -> Int:
    result, defined = integers.binary(op, a, b)
    run.require(defined)
    return result


def _equal(run: Run, a: CxxValue, b: CxxValue) -> Term | None:
    match a, b:
        case SDValue(), SDValue():
            return nodes.is_same(a, b)
        case Opcode(), Name():
            return nodes.has_opcode(a.value, b.text)
        case Opcode(), Opcode() if opcode := nodes.opcode(b.value):
            return nodes.has_opcode(a.value, opcode)
        case EVT(), EVT():
            return valuetypes.same_type(run, a, b)
        case MachineOpcode(), Name() if b.text.startswith("Intrinsic::"):
            return opcodes.has_property(a.register.value, b.text)
        case MachineOpcode(), Name() if _is_distinct(b):
            return opcodes.has_opcode(run, a.register, b.text.rpartition("::")[2])
        case VReg() | NewVReg(), VReg() | NewVReg():
            return registers.is_same(a, b)
        case VReg() | NewVReg(), Int() | Name() if isinstance(b, Name) or truth(b) is FALSE:
            return const(a == NO_REGISTER and (isinstance(b, Int) or b.text.endswith("::NoRegister")), 1)
        case Query(text="MBB"), Query(text="MBB"):
            return ~Fact(Ask.PROPERTY, (), "in a block of its own").term
        case Query(cxx_class=""), Name() if b.text.startswith("CodeModel::"):
            return truth(Query(f"{a.text}=={b.text}"))
        case LLT(), LLT():
            return registers.same_type(run, a, b)
        case SDNode() | MachineInstr(), Name() if b == NULL:
            return a.null
        case Place() | Name(), Name() if NULL in (a, b):
            return const(a == b, 1)
        case Name(), Name() if _is_distinct(a) and _is_distinct(b):
            return const(a == b, 1)
        case Maybe(), Maybe() if b == NOTHING:
            return ~a.present
        case SDNode(), SDNode() if a.null is b.null is FALSE:
            if (
                a.value != b.value
                and nodes.may_be_later_result(a.value)
                and nodes.may_be_later_result(b.value)
            ):
                raise Untranslatable("compares nodes that may have several results")
            return nodes.is_same(a.value, b.value)
    return None


def _is_distinct(name: Name) -> bool:
    """Whether no other enumerator of its kind has this one's value, as a range marker may."""
    return "::" in name.text and not any(mark in name.text for mark in ("FIRST", "LAST", "_END"))


def choose(condition: Term, a: CxxValue, b: CxxValue) -> CxxValue:
    """`?:`"""
    if isinstance(a, Int | Query) and isinstance(b, Int | Query) and (a != b or isinstance(a, Int)):
        a, b = integer(a), integer(b)
        if a.type != b.type:
            a, b = integers.to_common_type(a, b)
    elif isinstance(a, Maybe) != isinstance(b, Maybe):
        optional = type_of(a if isinstance(a, Maybe) else b)
        a, b = coerce(optional, a), coerce(optional, b)
    return merge(condition, a, b)


def dereference(run: Run, value: CxxValue) -> CxxValue:
    """Return the object on the left of `->`, requiring a node pointer to be non-null."""
    if value in (NULL, NO_VALUE):
        run.require(FALSE, "follows a null pointer")
    elif type(value) is SDValue:
        return SDNode(value)
    elif type(value) is SDNode or type(value) is MachineInstr:
        if value.null is FALSE:
            return value
        run.require(~value.null, "follows a null pointer")
        return replace(value, null=FALSE)
    elif isinstance(value, Maybe):
        return containers.content(run, value)
    elif isinstance(value, Place):
        return run.read("the pointer's target", value)
    return value


def member(run: Run, owner: CxxValue, name: str, arguments: list[CxxValue]) -> CxxValue:
    """A method's result; or a field's value, if the name starts with a dot."""
    if name == "getOpcode" and type(owner) is SDValue and owner.path is not None and not arguments:
        return Opcode(owner)
    if type(owner) is Int and name in (*_UNWRAPPERS, "hasValue") and not arguments:
        return Int(TRUE, BOOL) if name == "hasValue" else owner
    if type(owner) is Name and owner.text.endswith("RegClass") and name == "getID":
        return Name(f"{owner.text}ID")
    if type(owner) is Items and owner.struct:
        field = "ID" if (owner.struct.size, name) == ("RegisterBank", "getID") else name[1:]
        if field in owner.struct.fields:
            return run.pick(owner.values[owner.struct.fields.index(field)])
        raise Untranslatable(f"no model of `{name.lstrip('.')}` of a `{owner.struct.size}`")
    if owner == NO_VALUE and name != "getNode":
        run.require(FALSE, "uses an `SDValue` that has no node")
    if owner == DAG and (name in ANALYSES or name in BUILDERS):
        return (ANALYSES if name in ANALYSES else BUILDERS).call(run, name, arguments)
    is_constant = type(owner) is SDNode and owner.node_class == "ConstantSDNode"
    if table := _table_with(name, type(owner), is_constant):
        return table.call(run, name, [owner, *arguments])
    if isinstance(owner, SDNode):
        if owner.node_class == "ConstantSDNode" and name in APINT:
            return APINT.call(run, name, [APInt(nodes.constant_bits(owner.value)), *arguments])
        if owner.node_class == "ConstantFPSDNode" and (name in APFLOAT or name == "getValueAPF"):
            number = nodes.float_bits(owner.value)
            return APFLOAT.call(run, name, [number, *arguments]) if name in APFLOAT else number
    raise Untranslatable(f"no model of `{name.lstrip('.')}` on {describe(owner)}")


def is_modelled_method(name: str) -> bool:
    return any(name in table for table in (*_METHODS.values(), sdnode.NODE, sdnode.CONSTANT, memory.NODE))


@functools.cache
def _table_with(method: str, kind: type, is_constant: bool) -> Models | None:
    tables = [_METHODS[kind]] if kind in _METHODS else []
    if kind is InstrBuilder:
        tables.append(instructions.INSTRUCTION)
    if kind is SDNode:
        tables = [sdnode.NODE, sdnode.CONSTANT if is_constant else memory.NODE]
    return next((table for table in tables if method in table), None)


def node_cast(run: Run, name: str, classes: list[str], value: CxxValue) -> CxxValue:
    """`cast`, `dyn_cast` and `isa`."""
    if type(value) is MachineInstr:
        return instructions.cast(run, name, classes, value)
    value = NO_VALUE if value == NULL else value
    if not isinstance(value, (SDValue, SDNode)) or not classes or (len(classes) > 1 and name != "isa"):
        raise Untranslatable(f"no model of `{name}` on {describe(value)}")
    node = SDNode(value) if isinstance(value, SDValue) else value
    if node.value == NO_VALUE:
        node = replace(node, null=TRUE)
    if name not in ("dyn_cast_or_null", "dyn_cast_if_present"):
        run.require(~node.null, "casts a null pointer")
    if name == "cast":
        return nodes.cast(run, node.value, classes[0])
    holds = FALSE
    for node_class in classes:
        holds |= nodes.is_a(node.value, node_class)
    return Int(holds, BOOL) if name == "isa" else SDNode(node.value, classes[0], node.null | ~holds)
