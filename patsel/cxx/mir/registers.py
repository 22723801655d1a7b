"""Models of `MachineRegisterInfo`, register banks, `LLT`, value tracking, and GlobalISel's utilities."""

from collections.abc import Callable

from msgspec.structs import replace

from patsel.cxx import nodes, selectiondag, valuetypes
from patsel.cxx.facts import Ask, Fact
from patsel.cxx.integers import number, truth
from patsel.cxx.mir.opcodes import (
    copy_name,
    has_opcode,
    has_property,
    is_constant,
    is_copy,
    is_generic,
    machine_ir,
    rule_out_further_copy,
)
from patsel.cxx.models import Models
from patsel.cxx.names import INT64, UNSIGNED
from patsel.cxx.run import Run
from patsel.cxx.values import (
    EVT,
    LLT,
    NO_REGISTER,
    NOTHING,
    NULL,
    APInt,
    CxxValue,
    Int,
    Items,
    MachineInstr,
    Maybe,
    Name,
    NewVReg,
    Query,
    SDNode,
    Untranslatable,
    Users,
    VReg,
    struct_of,
)
from patsel.terms import FALSE, TRUE, Term, const, ite

SERVICES = Models()  # Methods of the function's objects, which only these have. They get no `this`.
REGISTER = Models()
TYPE = Models()
UTILITIES = Models()

_RESIZES = ("ISD::TRUNCATE", "ISD::SIGN_EXTEND", "ISD::ZERO_EXTEND")


def source(register: VReg) -> VReg:
    return VReg(register.value, is_source=True)


def is_same(a: VReg | NewVReg, b: VReg | NewVReg) -> Term:
    if a == b or not (isinstance(a, VReg) and isinstance(b, VReg)):
        return const(a == b, 1)
    if (same := nodes.is_same(a.value, b.value)) is FALSE:
        return FALSE
    one_copy = has_property(a.value, f"{copy_name(a)} and {copy_name(b)} at once")
    return same & is_copy(a).eq(is_copy(b)) & (~is_copy(a) | one_copy)


def _is_physical(register: VReg | NewVReg) -> Term:
    if isinstance(register, VReg):
        rule_out_further_copy(register)
    return FALSE


def _bank(run: Run, register: VReg | NewVReg, *_: CxxValue) -> Items:
    if isinstance(register, NewVReg):
        return struct_of("RegisterBank", ID=Int(Fact(Ask.BANK, (), register.register_class).term, UNSIGNED))
    run.require(truth(register), "asks for the bank of a register that it hasn't set")
    value = register.value
    if value.shape.dag and (known := bank_number(run, f"{value.shape.dag.bank()}ID")):
        return struct_of("RegisterBank", ID=known)
    number = ite(
        is_copy(register), nodes.ask(value, Ask.BANK, copy_name(register)), nodes.ask(value, Ask.BANK)
    )
    return struct_of("RegisterBank", ID=Int(number, UNSIGNED))


def bank_number(run: Run, name: str) -> Int | None:
    """The value of an enumerator such as `SGPRRegBankID`."""
    banks, record = run.context.machine_ir.banks if run.context.machine_ir else (), name.removesuffix("ID")
    return number(banks.index(record), UNSIGNED) if record != name and record in banks else None


def _class_bits(run: Run, name: Name) -> int:
    found = machine_ir(run).class_bits.get(name.text.rpartition("::")[2].removesuffix("RegClass"))
    if found is None:
        raise Untranslatable(f"the size of `{name.text}` isn't known")
    return found


def _type(run: Run, register: VReg) -> LLT:
    type = nodes.type_of(run, register.value)
    return LLT(type, machine_ir(run).has_float_types, has_property(register.value, "a pointer"))


def _measure(run: Run, type: LLT, method: str) -> Term:
    found = valuetypes.VALUE_TYPE.call(run, method, [type.type])
    assert isinstance(found, Int)
    return found.term


def _is_pointer(run: Run, type: LLT) -> Term:
    return (
        type.is_pointer
        & _measure(run, type, "isScalarInteger")
        & _measure(run, type, "getSizeInBits").uge(32)
    )


def same_type(run: Run, a: LLT, b: LLT) -> Term:
    pointers = _is_pointer(run, a).eq(_is_pointer(run, b))
    if a.is_exact and b.is_exact:
        return pointers & valuetypes.same_type(run, a.type, b.type)
    for method in ("isVector", "getSizeInBits", "getScalarSizeInBits"):
        if (pointers := pointers & _measure(run, a, method).eq(_measure(run, b, method))) is FALSE:
            break
    return pointers


def integer_constant(register: VReg) -> Maybe:
    if (holds := is_constant(register.value, "ConstantSDNode")) is FALSE:
        return NOTHING
    return Maybe(~is_copy(register) & holds, APInt(nodes.constant_bits(register.value)))


def float_constant(register: VReg) -> Maybe:
    if (holds := is_constant(register.value, "ConstantFPSDNode")) is FALSE:
        return NOTHING
    return Maybe(~is_copy(register) & holds, nodes.float_bits(register.value))


def looked_through(register: VReg, is_float: bool) -> Maybe:
    """LLVM also looks through extensions of a constant. So the value is known, and its `VReg` is not."""
    if register.value.shape.opcode in _RESIZES:
        raise Untranslatable("looks for a constant under an extension that the pattern matches")
    found = (float_constant if is_float else integer_constant)(source(register))
    name = "FPValueAndVReg" if is_float else "ValueAndVReg"
    return replace(found, value=found.value and struct_of(name, Value=found.value))


def _maybe_looked_through(register: VReg, _: Query, looks: int) -> Maybe:
    if not looks:
        raise Untranslatable("no model of `getIConstantVRegValWithLookThrough` that doesn't look through")
    return looked_through(register, False)


def sign_extended(found: Maybe) -> Maybe:
    bits = found.value.term.sext(64) if isinstance(found.value, APInt) else const(0, 64)
    return Maybe(found.present, Int(bits, INT64))


def _float_pointer(register: VReg) -> CxxValue:
    found = float_constant(register)
    return NULL if found == NOTHING else SDNode(register.value, "ConstantFPSDNode", ~found.present)


def _definition_with(run: Run, opcode: Name, register: VReg, _: Query) -> MachineInstr:
    return MachineInstr(source(register), ~has_opcode(run, source(register), opcode.text.rpartition("::")[2]))


def _of_register(names: str, result: str, model: Callable[[VReg], object]) -> None:
    UTILITIES.add(names, f"VReg Query -> {result}", lambda register, _: model(register))


def _analysis(name: str, signature: str, model: Callable[..., object]) -> None:
    SERVICES.add(name, f"VReg {signature}", lambda register, *rest: model(register.value, *rest))


def _as_in_the_dag(name: str, method: str, signature: str = "") -> None:
    def model(run: Run, register: VReg, *rest: CxxValue) -> CxxValue:
        return selectiondag.ANALYSES.call(run, method, [register.value, *rest])

    SERVICES.add(name, f"run VReg {signature} -> any", model)


def uses(question: Ask) -> Callable[[VReg], Term]:
    """A copy has uses of its own."""
    return lambda each: ite(
        is_copy(each),
        has_property(each.value, f"{question} as {copy_name(each)}"),
        nodes.ask(each.value, question),
    )


def _named(name: str, is_exact: bool) -> Callable[..., LLT]:
    return lambda run, *sizes: LLT(valuetypes.named(run, name.format(*sizes)), is_exact)


def _vector(run: Run, count: int, element: LLT) -> LLT:
    return replace(
        element, type=valuetypes.named(run, f"v{count}{valuetypes.settled(run, element.type).name}")
    )


def _type_method(names: str, method: str, result: str) -> None:
    TYPE.add(names, f"run LLT -> {result}", lambda run, type: _measure(run, type, method))


def _element(run: Run, type: LLT) -> LLT:
    found = valuetypes.VALUE_TYPE.call(run, "getScalarType", [type.type])
    assert isinstance(found, EVT)
    return replace(type, type=found)


SERVICES.add("getVRegDef getUniqueVRegDef", "VReg -> any", MachineInstr)
SERVICES.add("getType", "run VReg -> any", _type)
SERVICES.add("getRegBank getRegBankOrNull", "run VReg ... -> any", _bank)
SERVICES.add("getRegBank getRegBankOrNull", "run NewVReg ... -> any", _bank)
SERVICES.add("hasOneUse hasOneNonDBGUse", "VReg -> bool", uses(Ask.ONE_USE))
SERVICES.add("use_empty use_nodbg_empty", "VReg -> bool", uses(Ask.NO_USE))
SERVICES.add(
    "use_nodbg_instructions",
    "VReg -> any",
    lambda each: Users(each.value, "" if each.is_source else f" as {copy_name(each)}"),
)
SERVICES.add("getRegSizeInBits", "run Name -> u64", _class_bits)
SERVICES.add("getRegInfo getMRI", "-> any", lambda: Query("MRI"))
SERVICES.add("getParent", "-> any", lambda: Query("MF"))
_as_in_the_dag("getKnownBits", "computeKnownBits")
_as_in_the_dag("signBitIsZero", "SignBitIsZero")
_as_in_the_dag("maskedValueIsZero", "MaskedValueIsZero", "any")
_as_in_the_dag("computeNumSignBits", "ComputeNumSignBits")
_as_in_the_dag("isKnownNeverNaN", "isKnownNeverNaN")
_as_in_the_dag("isKnownNeverSNaN", "isKnownNeverSNaN")
_analysis("getKnownZeroes", "-> ap", lambda value: nodes.known_bits(value).zero)
_analysis("getKnownOnes", "-> ap", lambda value: nodes.known_bits(value).one)
REGISTER.add("isValid", "any -> bool", truth)
REGISTER.add("isVirtual", "any -> bool", lambda register: truth(register) & ~_is_physical(register))
REGISTER.add("isPhysical", "any -> bool", _is_physical)

_of_register("getDefIgnoringCopies", "any", lambda register: MachineInstr(source(register)))
_of_register("getSrcRegIgnoringCopies", "any", source)
_of_register(
    "getDefSrcRegIgnoringCopies",
    "any",
    lambda each: Maybe(
        TRUE, struct_of("DefinitionAndSourceRegister", MI=MachineInstr(source(each)), Reg=source(each))
    ),
)
_of_register("getIConstantVRegVal", "any", integer_constant)
_of_register(
    "getIConstantVRegSExtVal getConstantVRegSExtVal",
    "any",
    lambda register: sign_extended(integer_constant(register)),
)
_of_register("getIConstantVRegValWithLookThrough", "any", lambda each: looked_through(each, False))
UTILITIES.add("getIConstantVRegValWithLookThrough", "VReg Query n -> any", _maybe_looked_through)
_of_register("getFConstantVRegValWithLookThrough", "any", lambda each: looked_through(each, True))
_of_register("getConstantFPVRegVal", "any", _float_pointer)
_of_register("isKnownNeverNaN", "bool", lambda register: selectiondag.never_nan(register.value))
_of_register("isKnownNeverSNaN", "bool", lambda register: selectiondag.never_signalling(register.value))
UTILITIES.add("getOpcodeDef", "run Name VReg Query -> any", _definition_with)
UTILITIES.add(
    "TargetInstrInfo::isGenericOpcode", "MachineOpcode -> bool", lambda each: is_generic(each.register)
)
UTILITIES.add("Register", "-> any", lambda: NO_REGISTER)
UTILITIES.add("Register", "any -> any", lambda register: register)

UTILITIES.add("LLT::scalar", "run n -> any", _named("i{}", False))
UTILITIES.add("LLT::integer", "run n -> any", _named("i{}", True))
UTILITIES.add("LLT::fixed_vector", "run n n -> any", _named("v{}i{}", False))
UTILITIES.add("LLT::fixed_vector", "run n LLT -> any", _vector)
UTILITIES.add("LLT", "LLT -> any", lambda type: type)
for _name in ("f16", "f32", "f64"):
    UTILITIES.add(f"LLT::float{_name[1:]}", "run -> any", _named(_name, True))
UTILITIES.add("LLT::bfloat16", "run -> any", _named("bf16", True))
_type_method("getSizeInBits", "getSizeInBits", "u64")
_type_method("getSizeInBytes", "getStoreSize", "u64")
_type_method("getScalarSizeInBits", "getScalarSizeInBits", "u32")
_type_method("getNumElements", "getVectorNumElements", "u32")
_type_method("isVector isFixedVector", "isVector", "bool")
TYPE.add("isPointer", "run LLT -> bool", _is_pointer)
TYPE.add("isScalar", "run LLT -> bool", lambda run, t: ~_measure(run, t, "isVector") & ~_is_pointer(run, t))
TYPE.add("getScalarType getElementType", "run LLT -> any", _element)
