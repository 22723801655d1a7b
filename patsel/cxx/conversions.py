"""Implicit conversions, and the values that variables start with."""

import functools
import re

from msgspec.structs import replace

from patsel.cxx.integers import convert, fits_float, number
from patsel.cxx.names import BOOL, UNSIGNED
from patsel.cxx.values import (
    DAG,
    EVT,
    LOCATION,
    NO_REGISTER,
    NO_VALUE,
    NOTHING,
    NULL,
    APInt,
    Choice,
    CxxType,
    CxxValue,
    Double,
    FrameSlot,
    InstrBuilder,
    Int,
    IntType,
    Items,
    Lambda,
    MachineInstr,
    MachineOpcode,
    Maybe,
    Name,
    NewVReg,
    Opcode,
    Place,
    Query,
    SDNode,
    SDValue,
    Template,
    Untranslatable,
    VReg,
    describe,
)
from patsel.terms import FALSE, TRUE

MAX_LENGTH = 1024  # Of a list whose size is given as a number.
MAX_ELEMENTS = 65_536  # Of an array of arrays.

_CLASSES = {
    "MVT": "EVT",
    "double": "Double",
    "float": "Double",
    "MachineMemOperand*": "MemOperand",
    "MachineMemOperand": "MemOperand",
    "MachineOperand*": "MachineOperand",
    "SDVTList": "Items",
}
_TESTED = SDNode | SDValue | Maybe | Place | MachineInstr | VReg | NewVReg
_NUMBERED = Opcode | FrameSlot | MachineOpcode | VReg | NewVReg  # Numbers in C++, whose values aren't known.
_INSTRUCTION = re.compile(r"(MachineInstr|G[A-Z]\w+)\*?")
_STATEFUL = (
    "Subtarget",
    "SubtargetInfo",
    "Function",
    "Info",
    "Options",
    "Machine",
    "Lowering",
    "Defaults",
    "Bitset",
    "Block",
    "Builder",
    "Tracking",
    "GISelKnownBits",
    "DataLayout",
    "CodeModel::Model",
)
# What a declaration with no initializer gives. A `BitVector` can only be passed on.
_DEFAULTS: dict[CxxType, CxxValue] = {
    "SDValue": NO_VALUE,
    "SDLoc": LOCATION,
    "EVT": EVT(()),
    "MVT": EVT(()),
    "BitVector": Name("BitVector"),
    "Register": NO_REGISTER,
    "APInt": APInt(FALSE),
}


@functools.lru_cache(maxsize=1 << 14)
def default(type: CxxType) -> CxxValue | None:
    """The value of a variable with no initializer, or None if it has none."""
    if isinstance(type, Template):
        if type.name == "struct":
            if None in type.initial:
                raise Untranslatable(f"a field of `{type.size}` has no initializer")
            return _contained(type, Items(()))
        if type.name == "tuple":
            return Items(tuple(map(zero, type.arguments)))
        if type.name == "optional":
            return _empty(type)
        if type.size and default(type.arguments[0]) is None:
            raise Untranslatable("an array of numbers has no initializer")
        return None if type.name == "function" else _contained(type, Items(()))
    if isinstance(type, IntType) or type.endswith("*"):
        return None
    if type not in _DEFAULTS:
        raise Untranslatable(f"no model of a new `{type}`")
    return _DEFAULTS[type]


def zero(type: CxxType) -> CxxValue:
    """`type{}`"""
    if isinstance(type, Template) and type.size:
        return _contained(type, Items(()))
    return number(0, type) if isinstance(type, IntType) else default(type) or NULL


def _empty(optional: Template) -> Maybe:
    """An empty optional of a number keeps a value, to show its type."""
    inner = optional.arguments[0]
    return Maybe(NOTHING.present, zero(inner) if isinstance(inner, IntType) else None)


def accepts(target: CxxType, value: CxxValue) -> bool:
    """Whether the value converts to the type implicitly."""
    if isinstance(target, IntType):
        if isinstance(value, Int | Query):
            return True
        if target == BOOL:
            return isinstance(value, _TESTED) or value == NULL
        is_enumerator = isinstance(value, Name) and "::" in value.text
        return target.bits >= 32 and (is_enumerator or isinstance(value, _NUMBERED))
    if isinstance(target, Template):
        if target.name == "optional":
            return isinstance(value, Maybe) or accepts(target.arguments[0], value)
        return isinstance(value, Lambda if target.name == "function" else Items)
    if target in ("auto", "auto*", "void"):
        return True
    if target == "Register":
        return accepts(UNSIGNED, value)
    if isinstance(value, Items) and value.struct:
        return target.removesuffix("*") == value.struct.size
    if isinstance(value, MachineInstr | InstrBuilder):
        return _INSTRUCTION.fullmatch(target) is not None or target == "MachineInstrBuilder"
    if isinstance(value, SDNode):
        return target.endswith("SDNode*") or target in ("ConstantInt*", "ConstantFP*")
    if isinstance(value, Place) or value == NULL:
        return target.endswith("*")
    if isinstance(value, Name):
        name = target.rstrip("*")
        is_class = name in ("TargetRegisterClass", "MCRegisterClass") and value.text.endswith("RegClass")
        return is_class or (value, name) in (
            (LOCATION, "SDLoc"),
            (LOCATION, "DebugLoc"),
            (DAG, "SelectionDAG"),
        )
    if isinstance(value, Query):
        return target.rstrip("*").endswith(_STATEFUL)
    return _CLASSES.get(target, target) == type(value).__name__ != "Int"


def is_alike(a: CxxType, b: CxxType) -> bool:
    """Whether a value of one type needs no conversion to the other. Classes that differ have none here."""
    if isinstance(a, Template) and isinstance(b, Template):
        return a.name == b.name and all(map(is_alike, a.arguments, b.arguments))
    return a == b or (isinstance(a, str) and isinstance(b, str))


@functools.lru_cache(maxsize=1 << 14)
def coerce(target: CxxType, value: CxxValue) -> CxxValue:
    if type(value) is Int and value.type == target:
        return value
    if isinstance(value, Choice):
        return Choice(value.condition, coerce(target, value.then), coerce(target, value.otherwise))
    if isinstance(value, Items) and not (
        isinstance(target, Template) or value.struct or target in ("auto", "SDVTList")
    ):
        if len(value.values) <= 1 and value.element == "auto":  # `{}` and `{x}`
            return coerce(target, value.values[0]) if value.values else zero(target)
    elif isinstance(target, Template):
        return _contained(target, value)
    if not accepts(target, value):
        wanted = f"`{target}`" if isinstance(target, str) else "this integer type"
        raise Untranslatable(f"can't convert {describe(value)} to {wanted}")
    if isinstance(target, IntType) and (target == BOOL or not isinstance(value, _NUMBERED | Name)):
        return convert(value, target)
    if isinstance(value, Double) and target in ("float", "double"):
        if target == "float" and not fits_float(value.magnitude):
            raise Untranslatable(f"rounds {value.number} to a `float`")
        return replace(value, bits=32 if target == "float" else 64)
    return value


def _elements(type: CxxType) -> int:
    if isinstance(type, Template) and type.name == "vector" and type.size.isdecimal() and type.arguments:
        return int(type.size) * _elements(type.arguments[0])
    return 1


def _contained(target: Template, value: CxxValue) -> CxxValue:
    inner = target.arguments[0] if target.arguments else "auto"
    match target.name, value:
        case "optional", Maybe():
            return Maybe(value.present, coerce(inner, value.value)) if value.value else _empty(target)
        case "optional", Items(values=(), element="auto"):
            return _empty(target)
        case "optional", Items(values=(Items() as only,), element="auto", struct=None) if isinstance(
            inner, Template
        ):
            return Maybe(TRUE, coerce(inner, only))
        case "optional", _:
            return Maybe(~NOTHING.present, coerce(inner, value))
        case "vector", Items() if target.size:
            if not (target.size.isdecimal() and len(value.values) <= int(target.size) <= MAX_LENGTH):
                raise Untranslatable(f"no model of an array of `{target.size}` elements")
            if _elements(target) > MAX_ELEMENTS:
                raise Untranslatable(f"an array has more than {MAX_ELEMENTS:,} elements in all")
            rest = (zero(inner) for _ in range(int(target.size) - len(value.values)))
            return Items((*(coerce(inner, each) for each in value.values), *rest), inner)
        case "vector", Items():
            is_typed = value.element == inner != "auto"
            return value if is_typed else Items(tuple(coerce(inner, each) for each in value.values), inner)
        case "tuple", Items() if len(value.values) == len(target.arguments):
            return Items(tuple(map(coerce, target.arguments, value.values)))
        case "struct", Items() if value.struct == target:
            return value
        case "struct", Items(struct=None) if len(value.values) <= len(target.fields):
            if target.has_constructor:
                raise Untranslatable(f"a constructor of `{target.size}` runs without being named")
            given = (*value.values, *target.initial[len(value.values) :])
            pairs = zip(target.arguments, given, strict=True)
            return Items(
                tuple(coerce(type, each) if each else zero(type) for type, each in pairs), struct=target
            )
        case "struct", Query():
            return value
        case "function", Lambda():
            return _with_signature(value, *target.arguments)
    raise Untranslatable(f"can't convert {describe(value)} to a `{target.name}`")


def _with_signature(closure: Lambda, result: CxxType, *types: CxxType) -> Lambda:
    """A `std::function` converts the arguments and the result. Two conversions of one value are refused."""
    function = closure.function
    pairs = [(own.type, type) for own, type in zip(function.parameters, types, strict=False)]
    pairs += [(function.result, result)] if result != "void" else []
    if any(own != "auto" and not is_alike(own, type) for own, type in pairs) or any(
        own.writable and own.type == "auto" for own in function.parameters
    ):
        raise Untranslatable("a lambda whose types aren't those of its `std::function`")
    typed = [
        replace(own, type=type) if own.type == "auto" else own
        for own, type in zip(function.parameters, types, strict=False)
    ]
    parameters = (*typed, *function.parameters[len(typed) :])
    return Lambda(
        replace(
            function, result=result if function.result == "auto" else function.result, parameters=parameters
        ),
        closure.frame,
    )
