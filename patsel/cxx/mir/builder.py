"""Models of `MachineInstrBuilder`, and what the operands that it is given amount to."""

from itertools import dropwhile

from msgspec.structs import replace

from patsel.cxx import new_nodes, nodes
from patsel.cxx.integers import convert, truth
from patsel.cxx.models import Models
from patsel.cxx.names import INT64
from patsel.cxx.run import Run
from patsel.cxx.shapes import CONSTANTS, USER, NodeShape
from patsel.cxx.values import (
    CxxValue,
    FrameSlot,
    InstrBuilder,
    Items,
    MachineInstr,
    MachineOperand,
    Name,
    NewNode,
    NewVReg,
    Place,
    Query,
    SDValue,
    Untranslatable,
    Variable,
    VReg,
    describe,
)
from patsel.terms import FALSE

BUILDER = Models()
FUNCTIONS = Models()
SERVICES = Models()  # As in `registers`.
IR_BUILDER = Models()

RENDERING = "rendering now"  # A variable of the outermost call, once the renderers run.
_EARLY = Query("MachineIRBuilder before the matched value")


def new_builder(run: Run, opcode: str = "", is_early: bool = False) -> InstrBuilder:
    name = opcode.rpartition("::")[2]
    if name == "COPY" and run.frame.definition:
        # A form has only the value, so no proof shows whether the copy to another bank was needed.
        run.unread.add(run.frame.definition.name)
    return InstrBuilder(name, Variable("auto", Items(()), run.live), is_early)


def _added(run: Run, builder: InstrBuilder, operand: CxxValue) -> InstrBuilder:
    if builder.opcode and isinstance(operand, NewVReg) and operand.definition.value is None:
        raise Untranslatable("builds an instruction before the one that defines its operand")
    # AMDGPU's code copies the value itself there in a bank that never occurs. No edit to a copy passes.
    if builder.is_early and builder.opcode != "COPY" and _is_defined_later(operand):
        raise Untranslatable("builds an instruction before the matched value, and gives it a later value")
    place = Place(builder.operands)
    run.write(place, Items((*run.items(run.read("the operands", place)).values, operand)))
    return builder


def _is_defined_later(operand: CxxValue) -> bool:
    """Whether it may be defined only after a new instruction that stands before the matched value's."""
    match operand:
        case MachineOperand():
            return operand.role not in ("def", "literal") and _is_defined_later(operand.register)
        case VReg():
            return operand.value.path == ()
        case NewVReg(definition=Variable(value=InstrBuilder(is_early=is_early))):
            return not is_early
    return not isinstance(operand, SDValue | Name | Query)


def _immediate(run: Run, builder: InstrBuilder, value: CxxValue) -> InstrBuilder:
    if isinstance(value, Name):
        return _added(run, builder, new_nodes.symbol(value))
    shape = NodeShape(CONSTANTS[1], run.context.types["i64"], constant=True, value=convert(value, INT64).term)
    return _added(run, builder, SDValue(None, shape))


def _defining(run: Run, builder: InstrBuilder, register: NewVReg) -> InstrBuilder:
    if register.definition.value is not None:
        raise Untranslatable("defines a register twice")
    run.write(Place(register.definition), builder)
    return _added(run, builder, MachineOperand(register, "def"))


def _new_register(run: Run, like: CxxValue) -> NewVReg:
    if run.search is None:
        raise Untranslatable("makes a register")
    name = like.text.rpartition("::")[2].removesuffix("RegClass") if isinstance(like, Name) else ""
    return NewVReg(Variable("auto", None, run.live, FALSE), name)


def _operand_at(run: Run, builder: InstrBuilder, index: int) -> CxxValue:
    found = run.items(run.read("the operands", Place(builder.operands)), index).values[index]
    if not isinstance(found := run.pick(found), MachineOperand):
        raise Untranslatable(f"reads back operand {index} of an instruction that it builds")
    return found


def _with_dead_operand(run: Run, builder: InstrBuilder, index: int) -> InstrBuilder:
    if index != len(run.items(run.read("the operands", Place(builder.operands))).values):
        raise Untranslatable(f"marks operand {index} as dead, which isn't the first implicit one")
    return builder


def rendered(run: Run, builder: InstrBuilder) -> list[SDValue]:
    """The operands that the builder was given, other than those that it defines, as a DAG has them."""
    given = map(run.pick, run.items(run.read("the operands", Place(builder.operands))).values)
    inputs = list(dropwhile(_is_definition, given) if builder.opcode else given)
    if any(map(_is_definition, inputs)):
        raise Untranslatable("adds a result among an instruction's inputs")
    return [_as_value(run, each) for each in inputs]


def _is_definition(operand: CxxValue) -> bool:
    return isinstance(operand, MachineOperand) and operand.role == "def"


def _as_value(run: Run, operand: CxxValue) -> SDValue:
    match operand:
        case SDValue():
            return operand
        case MachineOperand(role="literal", register=VReg(value=slot)) if (
            slot.shape.opcode == "ISD::FrameIndex"
        ):
            return SDValue(slot.path, NodeShape("ISD::TargetFrameIndex"))
        case MachineOperand():
            return _as_value(run, operand.register)
        case VReg():
            run.require(truth(operand), "renders a register that it hasn't set")
            return operand.value
        case NewVReg():
            return _built(run, operand)
        case Name() | Query():
            symbol = operand.text.rpartition("::")[2] if isinstance(operand, Name) else operand.text
            return SDValue(None, NodeShape(new_nodes.REGISTER, symbol=symbol))
    raise Untranslatable(f"no model of {describe(operand)} as an operand")


def _built(run: Run, register: NewVReg) -> SDValue:
    builder = run.read("a register that no instruction of this C++ defines", Place(register.definition))
    assert isinstance(builder, InstrBuilder)
    operands = rendered(run, builder)
    if builder.opcode == "COPY" and len(operands) == 1:
        return replace(operands[0], is_copied=True)
    if builder.opcode == "REG_SEQUENCE":  # A DAG's has its class as an operand.
        operands.insert(0, new_nodes.symbol(Name(register.register_class)))
    given = map(run.pick, run.items(run.read("the operands", Place(builder.operands))).values)
    defined = [each.register for each in given if isinstance(each, MachineOperand) and each.role == "def"]
    new = NewNode(builder.opcode, (), tuple(operands), register.register_class, len(defined))
    return SDValue(None, NodeShape(new_nodes.INSTRUCTION), new, defined.index(register))


def _frame_index(run: Run, builder: InstrBuilder, slot: FrameSlot) -> InstrBuilder:
    return _added(run, builder, SDValue(nodes.path_of(slot.value), NodeShape("ISD::TargetFrameIndex")))


def _started(run: Run, position: Query, opcode: Name) -> InstrBuilder:
    return new_builder(run, opcode.text, position == _EARLY)


def _whole(run: Run, position: Query, opcode: Name, results: Items, inputs: Items) -> InstrBuilder:
    builder = _started(run, position, opcode)
    for result in map(run.pick, results.values):
        if not isinstance(result, NewVReg):
            raise Untranslatable("builds an instruction whose result is no new register")
        _defining(run, builder, result)
    for each in inputs.values:
        _added(run, builder, run.pick(each))
    return builder


def _position(run: Run, before: CxxValue) -> Query:
    """Before the matched value's instruction or its user, the values that it is made from are defined."""
    is_rendered = isinstance(before, InstrBuilder) and not before.opcode
    path = before.register.value.path if isinstance(before, MachineInstr) else None
    if not (is_rendered or path in ((), (USER,))):
        raise Untranslatable("builds an instruction elsewhere than before the matched value or its user")
    # By the time that a renderer runs, the rule's instruction stands before the user.
    if path == (USER,) and any(
        RENDERING in block for frame in run.frame.stack() for block in frame.variables
    ):
        raise Untranslatable("builds an instruction in a renderer, after the one that it renders")
    return _EARLY if path == () else Query("MachineIRBuilder")


def _build(run: Run, _: Query, before: CxxValue, __: CxxValue, opcode: Name, result: NewVReg) -> InstrBuilder:
    return _defining(run, _started(run, _position(run, before), opcode), result)


BUILDER.add("getInstr", "InstrBuilder -> any", lambda builder: builder)
BUILDER.add("addImm", "run InstrBuilder any -> any", _immediate)
BUILDER.add("addReg addUse add", "run InstrBuilder any -> any", _added)
BUILDER.add("addDef", "run InstrBuilder NewVReg -> any", _defining)
BUILDER.add("addFrameIndex", "run InstrBuilder FrameSlot -> any", _frame_index)
BUILDER.add("setOperandDead", "run InstrBuilder n -> any", _with_dead_operand)
BUILDER.add("getOperand", "run InstrBuilder n -> any", _operand_at)
FUNCTIONS.add("BuildMI", "run Query any any Name NewVReg -> any", _build)
FUNCTIONS.add("MachineIRBuilder", "run any -> any", _position)
SERVICES.add("get", "Name -> any", lambda opcode: opcode)
SERVICES.add("createVirtualRegister cloneVirtualRegister", "run any -> any", _new_register)
IR_BUILDER.add("buildInstr", "run Query Name -> any", _started)
IR_BUILDER.add("buildInstr", "run Query Name Items Items -> any", _whole)
