"""Implicit conversions, and the values that variables start with."""

from patsel.cxx.integers import convert, number
from patsel.cxx.names import BOOL
from patsel.cxx.values import (
    DAG,
    EVT,
    LOCATION,
    NO_VALUE,
    NOTHING,
    NULL,
    Choice,
    CxxType,
    CxxValue,
    FrameSlot,
    Int,
    IntType,
    Items,
    Lambda,
    Maybe,
    Name,
    Opcode,
    Place,
    Query,
    SDNode,
    SDValue,
    Template,
    Untranslatable,
    describe,
)

_CLASSES = {
    "MVT": "EVT",
    "double": "Double",
    "float": "Double",
    "MachineMemOperand*": "MemOperand",
    "SDVTList": "Items",
}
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
)
# What a declaration with no initializer gives. A `BitVector` can only be passed on.
_DEFAULTS: dict[CxxType, CxxValue] = {
    "SDValue": NO_VALUE,
    "SDLoc": LOCATION,
    "EVT": EVT(()),
    "MVT": EVT(()),
    "BitVector": Name("BitVector"),
}


def default(type: CxxType) -> CxxValue | None:
    """The value of a variable with no initializer, or None if it has none."""
    if isinstance(type, Template):
        if type.name == "tuple":
            return Items(tuple(map(zero, type.arguments)))
        return NOTHING if type.name == "optional" else Items((), type.arguments[0])
    if isinstance(type, IntType) or type.endswith("*"):
        return None
    if type not in _DEFAULTS:
        raise Untranslatable(f"no model of a new `{type}`")
    return _DEFAULTS[type]


def zero(type: CxxType) -> CxxValue:
    """`type{}`"""
    return number(0, type) if isinstance(type, IntType) else default(type) or NULL


def accepts(target: CxxType, value: CxxValue) -> bool:
    """Whether the value converts to the type implicitly."""
    if isinstance(target, IntType):
        if isinstance(value, Int | Query):
            return True
        if target == BOOL:
            return isinstance(value, SDNode | SDValue | Maybe | Place) or value == NULL
        is_enumerator = isinstance(value, Name) and "::" in value.text
        return target.bits >= 32 and (is_enumerator or isinstance(value, Opcode | FrameSlot))
    if isinstance(target, Template):
        if target.name == "optional":
            return isinstance(value, Maybe) or accepts(target.arguments[0], value)
        return isinstance(value, Lambda if target.name == "function" else Items)
    if target in ("auto", "auto*", "void"):
        return True
    if isinstance(value, SDNode):
        return target.endswith("SDNode*")
    if isinstance(value, Place) or value == NULL:
        return target.endswith("*")
    if isinstance(value, Name):
        name = target.rstrip("*")
        is_class = name == "TargetRegisterClass" and value.text.endswith("RegClass")
        return is_class or (value, name) in ((LOCATION, "SDLoc"), (DAG, "SelectionDAG"))
    if isinstance(value, Query):
        return target.rstrip("*").endswith(_STATEFUL)
    return _CLASSES.get(target, target) == type(value).__name__ != "Int"


def coerce(target: CxxType, value: CxxValue) -> CxxValue:
    if type(value) is Int and value.type == target:
        return value
    if isinstance(value, Choice):
        return Choice(value.condition, coerce(target, value.then), coerce(target, value.otherwise))
    if isinstance(value, Items) and not isinstance(target, Template) and target not in ("auto", "SDVTList"):
        if len(value.values) <= 1:  # `{}` and `{x}`
            return coerce(target, value.values[0]) if value.values else zero(target)
    elif isinstance(target, Template):
        return _contained(target, value)
    if not accepts(target, value):
        wanted = f"`{target}`" if isinstance(target, str) else "this integer type"
        raise Untranslatable(f"can't convert {describe(value)} to {wanted}")
    if isinstance(target, IntType) and (target == BOOL or not isinstance(value, Opcode | Name | FrameSlot)):
        return convert(value, target)
    return value


def _contained(target: Template, value: CxxValue) -> CxxValue:
    inner = target.arguments[0]
    match target.name, value:
        case "optional", Maybe():
            return Maybe(value.present, value.value and coerce(inner, value.value))
        case "optional", Items(values=()):
            return NOTHING
        case "optional", _:
            return Maybe(~NOTHING.present, coerce(inner, value))
        case "vector", Items():
            is_typed = value.element == inner != "auto"
            return value if is_typed else Items(tuple(coerce(inner, each) for each in value.values), inner)
        case "tuple", Items() if len(value.values) == len(target.arguments):
            return Items(tuple(map(coerce, target.arguments, value.values)))
        case "function", Lambda():
            return value
    raise Untranslatable(f"can't convert {describe(value)} to a `{target.name}`")
