"""Models of `MachineInstr`, `MachineOperand` and the classes of generic instructions."""

from msgspec.structs import replace

from patsel.cxx import nodes
from patsel.cxx.facts import MI_FLAGS, Ask
from patsel.cxx.integers import number
from patsel.cxx.mir.opcodes import HALVES, has_opcode, has_property, is_copy, tests_copy
from patsel.cxx.models import Models
from patsel.cxx.names import BOOL, INT
from patsel.cxx.run import Run
from patsel.cxx.shapes import CONSTANTS, FLOAT_CONSTANTS, USER, NodeShape
from patsel.cxx.values import (
    LOCATION,
    CxxValue,
    FrameSlot,
    Int,
    Items,
    MachineInstr,
    MachineOpcode,
    MachineOperand,
    MemOperand,
    Name,
    NewVReg,
    Query,
    SDNode,
    SDValue,
    Untranslatable,
    Variable,
    VReg,
)
from patsel.terms import FALSE, TRUE, Term, any_of, const

INSTRUCTION = Models()
OPERAND = Models()

_LITERALS = (*CONSTANTS, *FLOAT_CONSTANTS, "ISD::FrameIndex")
_FLAGS = {**MI_FLAGS, "NoFPExcept": "nofpexcept"}
_LOADS = ("G_LOAD", "G_SEXTLOAD", "G_ZEXTLOAD")
_CLASSES = {
    "GLoad": ("G_LOAD",),
    "GStore": ("G_STORE",),
    "GAnyLoad": _LOADS,
    "GLoadStore": (*_LOADS, "G_STORE"),
    "GPtrAdd": ("G_PTR_ADD",),
    "GBuildVector": ("G_BUILD_VECTOR",),
    "GConcatVectors": ("G_CONCAT_VECTORS",),
    "GMerge": ("G_MERGE_VALUES",),
    "GMergeLikeInstr": ("G_MERGE_VALUES", "G_BUILD_VECTOR", "G_CONCAT_VECTORS"),
    "GUnmerge": ("G_UNMERGE_VALUES",),
    "GImplicitDef": ("G_IMPLICIT_DEF",),
    "GSelect": ("G_SELECT",),
    "GFreeze": ("G_FREEZE",),
}


def cast(run: Run, name: str, classes: list[str], instruction: MachineInstr) -> CxxValue:
    """`cast`, `dyn_cast` and `isa`. A release build doesn't check a `cast`."""
    if name == "cast":
        return instruction
    if unknown := [each for each in classes if each not in _CLASSES]:
        raise Untranslatable(f"no model of the class `{unknown[0]}`")
    holds = any_of(
        has_opcode(run, instruction.register, opcode) for each in classes for opcode in _CLASSES[each]
    )
    return Int(holds, BOOL) if name == "isa" else replace(instruction, null=instruction.null | ~holds)


def _is_a_copy(run: Run, register: VReg) -> bool:
    return run.decide(is_copy(register), "an instruction that may be a copy")


def _definitions(value: SDValue) -> int:
    return value.shape.dag.result_count(nodes.path_of(value)) if value.shape.dag else value.shape.results


def _leading(value: SDValue) -> int:
    """The operands between the results and the first value: an intrinsic's number, or a predicate."""
    return int(nodes.opcode(value).startswith(("ISD::INTRINSIC", "ISD::SETCC")))


def operand_count(run: Run, instruction: MachineInstr) -> int:
    register, value = instruction.register, instruction.register.value
    if value.path == (USER,):
        return nodes.USER_OPERANDS
    if _is_a_copy(run, register) or nodes.opcode(value) in _LITERALS:
        return 2
    if not (value.shape.dag or value.shape.opcode):
        raise Untranslatable("counts the operands of an instruction that the pattern doesn't settle")
    count = nodes.operand_count(value) if value.shape.dag else len(value.shape.operands)
    opcode = nodes.opcode(value)
    return _definitions(value) + count + opcode.startswith(("ISD::INTRINSIC", "ISD::VECTOR_SHUFFLE"))


def operand(run: Run, instruction: MachineInstr, index: int) -> MachineOperand:
    register, value = instruction.register, instruction.register.value
    if value.path == (USER,):
        return _of_user(run, value, index)
    if index == 0 and nodes.opcode(value) not in HALVES and value.shape.results:
        return MachineOperand(register, "def")
    if _is_a_copy(run, register):
        run.require(const(index < 2, 1), f"takes operand {index} of a copy")
        return MachineOperand(VReg(value, is_source=True)) if index else MachineOperand(register, "def")
    opcode = nodes.opcode(value)
    if opcode in HALVES and index < len(HALVES):
        other = NewVReg(Variable("auto", None, None))
        return MachineOperand(register if opcode == HALVES[index] else other, "def")
    is_literal = opcode in _LITERALS or value.shape.constant or _is_known_constant(run, value)
    if (is_literal and index == 1) or (opcode == "ISD::VECTOR_SHUFFLE" and index == 3):
        return MachineOperand(VReg(value, is_source=True), "literal")
    if (position := index - operand_number(value, 0)) < 0:
        raise Untranslatable(f"no model of operand {index} of {opcode}")
    return MachineOperand(VReg(nodes.operand(run, value, position + value.shape.hidden)))


def _is_known_constant(run: Run, value: SDValue) -> bool:
    """Whether every path that gets here has found a pattern's plain value to be a constant."""
    is_leaf = not (value.shape.dag or value.shape.opcode)
    return is_leaf and run.is_known(nodes.is_a(value, "ConstantSDNode"))


def _of_user(run: Run, user: SDValue, index: int) -> MachineOperand:
    assert user.shape.dag
    if index > nodes.USER_OPERANDS // 2:
        return MachineOperand(VReg(nodes.operand(run, SDValue((USER,), NodeShape()), index)), "literal")
    if not user.shape.dag.classify_user(lambda _, position: position == index):
        raise Untranslatable(f"no model of operand {index} of the instruction that uses the matched value")
    return MachineOperand(VReg(SDValue((), NodeShape(dag=user.shape.dag))), "matched")


def operand_number(user: SDValue, position: int) -> int:
    """The number in machine IR of what a pattern writes as this operand."""
    return _definitions(user) + _leading(user) + position


def _value(operand: MachineOperand) -> SDValue:
    if not isinstance(operand.register, VReg):
        raise Untranslatable("asks about a register that isn't in the DAG")
    return operand.register.value


def _is_immediate(run: Run, operand: MachineOperand) -> Term:
    """The operand of a `G_CONSTANT` is a `ConstantInt`. Only an intrinsic's, or the like, may be a number."""
    if operand.role == "def" or not isinstance(operand.register, VReg):
        return FALSE
    value = operand.register.value
    if operand.role == "literal" or (value.shape.opcode and not value.shape.dag):
        return const(value.shape.opcode == CONSTANTS[1] or nodes.path_of(value)[:1] == (USER,), 1)
    if value.shape.dag and operand.role != "matched":
        return FALSE
    if run.asserting:  # Only the rules can ensure this, so it is no crash.
        return has_property(value, "an immediate")
    return nodes.is_a(value, "ConstantSDNode") & has_property(value, "an immediate")


def _is_constant_int(run: Run, operand: MachineOperand) -> Term:
    if operand.role != "literal":
        return FALSE
    return nodes.is_a(_value(operand), "ConstantSDNode") & ~_is_immediate(run, operand)


def _immediate(run: Run, operand: MachineOperand) -> Term:
    shape = _value(operand).shape
    is_settled = operand.role in ("def", "literal") or bool(shape.opcode) or bool(shape.dag)
    if is_settled and operand.role != "matched":
        run.require(_is_immediate(run, operand), "calls `getImm` on an operand that isn't a plain number")
    return nodes.sign_extended(run, nodes.cast(run, _value(operand), "ConstantSDNode").value)


def _literal(run: Run, operand: MachineOperand, node_class: str) -> SDNode:
    is_literal = operand.role == "literal" and _is_immediate(run, operand) is FALSE
    run.require(const(is_literal, 1), "takes the constant from an operand that holds none")
    return nodes.cast(run, _value(operand), node_class)


def _register(run: Run, operand: MachineOperand) -> VReg | NewVReg:
    run.require(const(operand.role != "literal", 1), "takes the register from an operand that holds none")
    return operand.register


def _is_unselected(register: VReg) -> Term:
    """Selection runs upwards, but a value from another block may be selected already."""
    value = register.value
    is_open = not (nodes.opcode(value) or value.shape.constant or value.path == (USER,))
    return ~is_copy(register) & (~has_property(value, "selected already") if is_open else TRUE)


def _parent(operand: MachineOperand) -> MachineInstr:
    if operand.role == "matched" and (dag := _value(operand).shape.dag):
        return MachineInstr(VReg(SDValue((USER,), NodeShape(memory=True, dag=dag)), is_source=True))
    used = operand.register if operand.role == "use" else None
    if isinstance(used, VReg) and not used.is_source and used.value.shape.dag and used.value.path:
        return MachineInstr(VReg(replace(used.value, path=used.value.path[:-1]), is_source=True))
    if operand.role in ("use", "matched") or not isinstance(operand.register, VReg):
        raise Untranslatable("asks which instruction has an operand")
    return MachineInstr(operand.register)


def _holder(run: Run, operand: MachineOperand, opcode: str, what: str) -> SDValue:
    is_held = operand.role == "literal" and nodes.opcode(_value(operand)) == opcode
    run.require(const(is_held, 1), f"takes {what} from an operand that holds none")
    return _value(operand)


def _slot(run: Run, operand: MachineOperand) -> FrameSlot:
    return FrameSlot(_holder(run, operand, "ISD::FrameIndex", "a frame index"))


def _mask(run: Run, operand: MachineOperand) -> Items:
    if not (value := _holder(run, operand, "ISD::VECTOR_SHUFFLE", "a mask")).shape.dag:
        raise Untranslatable("a pattern doesn't settle the mask of a shuffle")
    return Items(tuple(number(each, INT) for each in value.shape.dag.mask(nodes.path_of(value))), INT)


def _flag(instruction: MachineInstr, name: Name) -> Term:
    if (flag := _FLAGS.get(name.text.rpartition("::")[2])) is None:
        raise Untranslatable(f"no model of the flag `{name.text}`")
    return ~is_copy(instruction.register) & nodes.ask(instruction.register.value, Ask.FLAG, flag)


def _is_access(opcode: str, _: int) -> bool:
    return bool(opcode)


def _access(instruction: MachineInstr) -> MemOperand:
    value = instruction.register.value
    dag = value.shape.dag if value.path == (USER,) else None
    if not value.shape.memory or (dag and not dag.classify_user(_is_access)):
        raise Untranslatable("asks for the memory operand of an instruction that may have none")
    return MemOperand(SDValue((USER,), NodeShape(memory=True)) if value.path == (USER,) else value)


def _register_at(names: str, index: int) -> None:
    INSTRUCTION.add(names, "run MachineInstr -> any", lambda run, each: operand(run, each, index).register)


INSTRUCTION.add("getOpcode", "MachineInstr -> any", lambda each: MachineOpcode(each.register))
INSTRUCTION.add("getOperand", "run MachineInstr n -> any", operand)
INSTRUCTION.add("getNumOperands getNumExplicitOperands", "run MachineInstr -> u32", operand_count)
INSTRUCTION.add("getNumSources", "run MachineInstr -> u32", lambda run, each: operand_count(run, each) - 1)
INSTRUCTION.add("getReg", "run MachineInstr n -> any", lambda run, each, n: operand(run, each, n).register)
INSTRUCTION.add(
    "getSourceReg", "run MachineInstr n -> any", lambda run, each, n: operand(run, each, n + 1).register
)
INSTRUCTION.add("getNumDefs", "MachineInstr -> u32", lambda each: _definitions(each.register.value))
INSTRUCTION.add("getIntrinsicID", "MachineInstr -> any", lambda each: MachineOpcode(each.register))
_register_at("getSourceReg", len(HALVES))
_register_at("getDstReg", 0)
_register_at("getBaseReg", 1)
_register_at("getOffsetReg", 2)
INSTRUCTION.add("isCopy", "MachineInstr -> bool", lambda each: tests_copy(each.register))
INSTRUCTION.add("isPreISelOpcode", "MachineInstr -> bool", lambda each: _is_unselected(each.register))
INSTRUCTION.add("getFlag", "MachineInstr Name -> bool", _flag)
INSTRUCTION.add(
    "hasOneMemOperand mayLoadOrStore", "MachineInstr -> bool", lambda each: TRUE if _access(each) else FALSE
)
INSTRUCTION.add("memoperands_begin getMMO", "MachineInstr -> any", _access)
INSTRUCTION.add("getParent", "any -> any", lambda _: Query("MBB"))
INSTRUCTION.add("getMF", "any -> any", lambda _: Query("MF"))
INSTRUCTION.add("getDebugLoc", "any -> any", lambda _: LOCATION)
OPERAND.add("getReg", "run MachineOperand -> any", _register)
OPERAND.add("isDef", "MachineOperand -> bool", lambda operand: int(operand.role == "def"))
OPERAND.add("isImm", "run MachineOperand -> bool", _is_immediate)
OPERAND.add(
    "isReg",
    "run MachineOperand -> bool",
    lambda run, each: FALSE if each.role == "literal" else ~_is_immediate(run, each),
)
OPERAND.add("isCImm", "run MachineOperand -> bool", _is_constant_int)
OPERAND.add("getImm", "run MachineOperand -> i64", _immediate)
OPERAND.add("getCImm", "run MachineOperand -> any", lambda run, each: _literal(run, each, "ConstantSDNode"))
OPERAND.add(
    "getFPImm", "run MachineOperand -> any", lambda run, each: _literal(run, each, "ConstantFPSDNode")
)
OPERAND.add("getIndex", "run MachineOperand -> any", _slot)
OPERAND.add("getShuffleMask", "run MachineOperand -> any", _mask)
OPERAND.add("getParent", "MachineOperand -> any", _parent)
