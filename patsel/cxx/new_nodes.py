"""Models of the methods of `SelectionDAG` that make nodes: constants, registers and instructions."""

from patsel.cxx import bits, nodes, valuetypes
from patsel.cxx.models import Models
from patsel.cxx.run import Run
from patsel.cxx.shapes import CONSTANTS, MADE, NodeShape
from patsel.cxx.values import (
    EVT,
    NO_VALUE,
    CxxValue,
    FrameSlot,
    Items,
    Name,
    NewNode,
    Query,
    SDNode,
    SDValue,
    Untranslatable,
    describe,
)
from patsel.terms import FALSE, Term, const

BUILDERS = Models()
REGISTER = "ISD::Register"
INSTRUCTION = "an instruction"  # In place of an opcode.


def _make(run: Run, term: Term, value_type: EVT, target: int, resize: bool = True) -> SDValue:
    type = valuetypes.settled(run, value_type)
    if type.kind != "int" or type.vector_length or type.bits > 64:
        raise Untranslatable("makes a constant whose type is not a known scalar integer of up to 64 bits")
    if not resize and term.width != type.bits:
        if run.search:
            run.require(FALSE, f"makes an `{type.name}` constant from an APInt of {term.width} bits")
        raise Untranslatable(f"makes an `{type.name}` constant from an APInt of {term.width} bits")
    return SDValue(None, NodeShape(CONSTANTS[bool(target)], type, constant=True, value=term.zext(type.bits)))


def _from_integer(
    run: Run, term: Term, value_type: EVT, target: int, is_signed: bool
) -> tuple[SDValue, Term]:
    made = _make(run, term, value_type, target)
    width = const(nodes.scalar_width(made), 32)
    # Until version 20 `getConstant` took negative values, and it still gives the right bits for them.
    return made, bits.fits_signed(term, width) | (FALSE if is_signed else bits.fits_unsigned(term, width))


def _constant_maker(name: str, target: bool, is_signed: bool) -> None:
    for extra in ("",) if target else ("", "n"):
        BUILDERS.add(
            name,
            f"run u64 any EVT {extra} -> any",
            lambda run, x, _, type, target=target: _from_integer(run, x, type, target, is_signed),
        )
        BUILDERS.add(
            name,
            f"run ap any EVT {extra} -> any",
            lambda run, x, _, type, target=target: _make(run, x, type, target, False),
        )


def _record(name: Name) -> str:
    """The TableGen record for which an enumerator was generated."""
    return name.text.rpartition("::")[2].removesuffix("RegClassID")


def symbol(name: Name) -> SDValue:
    """A register class or a subregister index as an operand."""
    return SDValue(None, NodeShape(CONSTANTS[1], symbol=_record(name)))


def _register(run: Run, name: Name | Query, type: EVT) -> SDValue:
    text = _record(name) if isinstance(name, Name) else name.text
    return SDValue(None, NodeShape(REGISTER, valuetypes.settled(run, type), symbol=text))


def _new(run: Run, opcode: str, arguments: tuple[CxxValue, ...]) -> NewNode:
    """Result types come first, and either kind of argument may be in a list."""
    if run.search is None:
        raise Untranslatable("makes a node that is not a constant")
    flat = [
        run.pick(each)
        for given in arguments
        for each in (given.values if isinstance(given, Items) else [given])
    ]
    types = tuple(each for each in flat if isinstance(each, EVT))
    operands = tuple(each for each in flat if isinstance(each, SDValue))
    if not types or len(types) + len(operands) != len(flat):
        raise Untranslatable(f"no model of a new node of ({', '.join(map(describe, flat))})")
    if NO_VALUE in operands:
        run.require(FALSE, "makes a node of an `SDValue` that has no node")
    return NewNode(opcode, types, operands)


def _instruction(run: Run, name: Name, _: CxxValue, *arguments: CxxValue) -> SDNode:
    return SDNode(SDValue(None, NodeShape(INSTRUCTION), _new(run, _record(name), arguments)), "MachineSDNode")


def _generic(run: Run, name: Name, _: CxxValue, *arguments: CxxValue) -> SDValue:
    new = _new(run, name.text, arguments)
    shape = NodeShape(name.text, valuetypes.settled(run, new.types[0]))
    run.made.append(SDValue((MADE, len(run.made)), shape, new))
    return run.made[-1]


def _extract(run: Run, index: Name, location: CxxValue, type: EVT, value: SDValue) -> SDValue:
    return _instruction(run, Name("EXTRACT_SUBREG"), location, type, value, symbol(index)).value


def _insert(run: Run, index: Name, location: CxxValue, type: EVT, whole: SDValue, part: SDValue) -> SDValue:
    return _instruction(run, Name("INSERT_SUBREG"), location, type, whole, part, symbol(index)).value


def _frame_index(slot: FrameSlot, _: EVT) -> SDValue:
    """The address of the same slot, as an operand that needs no selecting."""
    return SDValue(slot.value.path, NodeShape("ISD::TargetFrameIndex"))


def _all_ones(run: Run, _: CxxValue, type: EVT, target: int = 0) -> SDValue:
    return _make(run, const(-1, 64), type, target)


_constant_maker("getConstant", False, False)
_constant_maker("getTargetConstant", True, False)
_constant_maker("getSignedConstant", False, True)
_constant_maker("getSignedTargetConstant", True, True)
BUILDERS.add("getAllOnesConstant", "run any EVT -> any", _all_ones)
BUILDERS.add("getAllOnesConstant", "run any EVT n -> any", _all_ones)
BUILDERS.add("getTargetConstant", "Name any EVT -> any", lambda name, *_: symbol(name))
BUILDERS.add("getRegister", "run Name EVT -> any", _register)
BUILDERS.add("getRegister", "run Query EVT -> any", _register)
BUILDERS.add("getTargetFrameIndex", "FrameSlot EVT -> any", _frame_index)
BUILDERS.add("getVTList", "... -> any", lambda *types: Items(types))
BUILDERS.add("getMachineNode", "run Name any ... -> any", _instruction)
BUILDERS.add("getNode", "run Name any ... -> any", _generic)
BUILDERS.add("getTargetExtractSubreg", "run Name any EVT SDValue -> any", _extract)
BUILDERS.add("getTargetInsertSubreg", "run Name any EVT SDValue SDValue -> any", _insert)
