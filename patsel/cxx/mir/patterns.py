"""A model of `MIPatternMatch`."""

import re
from collections.abc import Sequence

from patsel.cxx import nodes
from patsel.cxx.conversions import coerce
from patsel.cxx.facts import Ask
from patsel.cxx.integers import convert
from patsel.cxx.mir import instructions, registers
from patsel.cxx.mir.opcodes import CONCAT, has_opcode, tests_copy
from patsel.cxx.names import INT64
from patsel.cxx.run import Run
from patsel.cxx.values import (
    APInt,
    CxxValue,
    IntType,
    MachineInstr,
    Matcher,
    Maybe,
    Name,
    NewVReg,
    Place,
    SDValue,
    Untranslatable,
    VReg,
)
from patsel.terms import FALSE, TRUE, Term

# Each stands for the opcode with its letters, as `m_GPtrAdd` does for `G_PTR_ADD`.
_COMMUTATIVE = "GAdd GMul GAnd GOr GXor GFAdd GFMul GSMax GSMin GUMax GUMin"
_ORDERED = "GPtrAdd GSub GFSub GShl GLShr GAShr GBuildVector GBuildVectorTrunc"
_UNARY = "GAnyExt GSExt GZExt GFPExt GTrunc GBitcast GPtrToInt GIntToPtr GFPTrunc GFabs GFNeg GFSqrt"
_SPELLED = {
    "GPtrAdd": "G_PTR_ADD",
    "GBuildVector": "G_BUILD_VECTOR",
    "GBuildVectorTrunc": "G_BUILD_VECTOR_TRUNC",
}
_OPCODES = {
    f"m_{name}": _SPELLED.get(name, f"G_{name[1:].upper()}")
    for name in f"{_COMMUTATIVE} {_ORDERED} {_UNARY}".split()
}
_NUMBERS = {"m_ZeroInt": 0, "m_AllOnesInt": -1}
is_matcher = re.compile(r"m_(?:[A-Z]\w+|any_of|all_of)").fullmatch


def match(run: Run, matcher: CxxValue, register: VReg) -> Term:
    """Whether the register matches. What the matcher binds is assigned on the paths that get that far."""
    if not isinstance(matcher := _read(run, matcher), Matcher):
        return _refuse("this matcher")
    name, arguments = matcher.name, matcher.arguments
    match name, arguments:
        case "m_Reg" | "m_MInstr", ():
            return TRUE
        case "m_Reg", (Place() as place,):
            return _bind(run, place, register)
        case "m_MInstr", (Place() as place,):
            return _bind(run, place, MachineInstr(register))
        case "m_SpecificReg", (other,) if isinstance(other := _read(run, other), VReg | NewVReg):
            return registers.is_same(register, other)
        case "m_Copy", (inner,):
            return _then(run, tests_copy(register), [(inner, registers.source(register))])
        case "m_OneUse" | "m_OneNonDBGUse", (inner,):
            return _then(run, registers.uses(Ask.ONE_USE)(register), [(inner, register)])
        case "m_all_of", _:
            return _then(run, TRUE, [(each, register) for each in arguments])
        case "m_any_of", _:
            found = FALSE
            for each in arguments:
                found |= _then(run, ~found, [(each, register)])
            return found
        case "m_GImplicitDef", ():
            return has_opcode(run, register, "G_IMPLICIT_DEF")
        case "m_Neg", (inner,):
            return match(run, Matcher("m_GSub", (Matcher("m_ZeroInt", ()), inner)), register)
        case "m_Not", (inner,):
            return match(run, Matcher("m_GXor", (inner, Matcher("m_AllOnesInt", ()))), register)
        case _ if name in _OPCODES:
            return _instruction(run, _OPCODES[name], arguments, name[2:] in _COMMUTATIVE.split(), register)
        case "m_BinOp" | "m_CommutativeBinOp", (given, *parts) if isinstance(
            opcode := _read(run, given), Name
        ):
            return _instruction(run, opcode.text.rpartition("::")[2], parts, name != "m_BinOp", register)
    return _constant(run, matcher, register)


def _refuse(what: str) -> Term:
    raise Untranslatable(f"no model of {what}")


def _read(run: Run, argument: CxxValue) -> CxxValue:
    return run.read("a matcher's argument", argument) if isinstance(argument, Place) else argument


def _bind(run: Run, place: Place, value: CxxValue) -> Term:
    run.write(place, coerce(place.type, value))
    return TRUE


def _then(run: Run, holds: Term, parts: Sequence[tuple[CxxValue, VReg]]) -> Term:
    for matcher, register in parts:
        if holds is not FALSE:
            with run.only_if(holds):
                holds &= match(run, matcher, register)
    return holds


def _instruction(run: Run, opcode: str, parts: Sequence[CxxValue], commutes: bool, register: VReg) -> Term:
    if (holds := has_opcode(run, register, opcode)) is FALSE:
        return FALSE
    instruction = MachineInstr(registers.source(register))
    if register.value.shape.dag and instructions.operand_count(run, instruction) != len(parts) + 1:
        return FALSE
    with run.only_if(holds):
        found = [instructions.operand(run, instruction, 1 + n).register for n in range(len(parts))]
    operands = [each for each in found if isinstance(each, VReg)]
    matches = _then(run, holds, [*zip(parts, operands, strict=True)])
    if commutes:
        matches |= _then(run, holds & ~matches, [*zip(parts, reversed(operands), strict=True)])
    return matches


def _constant(run: Run, matcher: Matcher, register: VReg) -> Term:
    name = matcher.name.removesuffix("OrSplat")
    if name != matcher.name and (element := _splat(run, register.value, name == "m_GFCst")):
        register = VReg(element, is_source=True)
    if name in ("m_GCst", "m_GFCst"):
        found = registers.looked_through(register, name == "m_GFCst")
    else:
        found = registers.integer_constant(register)
    match name, matcher.arguments:
        case "m_ICst", (Place() as place,):
            number = registers.sign_extended(found) if isinstance(place.type, IntType) else found
            if number.value and found.present is not FALSE:
                with run.only_if(found.present):
                    _bind(run, place, number.value)
        case "m_GCst" | "m_GFCst", (Place() as place,):
            _bind(run, place, found)
        case "m_SpecificICst", (wanted,):
            return _equals(found, convert(_read(run, wanted), INT64).term)
        case _, () if name in _NUMBERS:
            return _equals(found, _NUMBERS[name])
        case _:
            return _refuse(f"`{matcher.name}` with these arguments")
    return found.present


def _equals(found: Maybe, wanted: Term | int) -> Term:
    return found.present & found.value.term.sext(64).eq(wanted) if isinstance(found.value, APInt) else FALSE


def _splat(run: Run, vector: SDValue, skips_undefined: bool) -> SDValue | None:
    """The one value of all the elements. Equal constants are one node in a search."""
    if not (dag := vector.shape.dag):
        if vector.shape.type and not vector.shape.type.vector_length:
            return None
        raise Untranslatable("asks whether a value that the pattern doesn't settle is a splat")
    if not any(dag.is_one_of(nodes.path_of(vector), [each]) for each in ("ISD::BUILD_VECTOR", CONCAT)):
        return None
    parts = [nodes.operand(run, vector, index) for index in range(nodes.operand_count(vector))]
    if skips_undefined:
        parts = [each for each in parts if nodes.has_opcode(each, "ISD::UNDEF") is FALSE]
    if not parts or any(nodes.is_same(parts[0], each) is FALSE for each in parts[1:]):
        return None
    return _splat(run, parts[0], skips_undefined) if nodes.opcode(vector) == CONCAT else parts[0]
