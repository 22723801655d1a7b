"""The types and the symbolic values of C++ expressions. No value is ever changed in place."""

from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from patsel.cxx.facts import Ask
from patsel.cxx.shapes import MachineType, NodeShape, Path
from patsel.terms import FALSE, TRUE, Term, ite


class Untranslatable(Exception):
    """The snippet uses C++ outside the supported subset. The message says what."""


class IntType(Struct, frozen=True):
    bits: int
    signed: bool
    # Either `int` or `unsigned`: the type of a target's enumerator or of a subtarget query.
    sign_unknown: bool = False


class Template(Struct, frozen=True):
    """A type such as `std::optional<int>`. Every kind of list is a "vector", and a pair is a "tuple"."""

    name: str
    arguments: tuple["CxxType", ...]  # A "function" has its result, then its parameters.
    size: str = ""  # As written, of a `std::array` or of a row of a C array.
    is_view: bool = False  # A copy of it shares the elements: an `ArrayRef`, or a C array.
    # A "struct" of the back end: its fields' names and first values. `size` is then its own name.
    fields: tuple[str, ...] = ()
    initial: tuple["CxxValue | None", ...] = ()
    has_constructor: bool = False  # Only a call of that makes one.


# Any other type is its name, with a `*` if it is a pointer.
CxxType: TypeAlias = IntType | Template | str


class Int(Struct, frozen=True):
    term: Term
    type: IntType


class Double(Struct, frozen=True):
    """A floating-point literal. Its sign is apart, since Python's 0.0 equals -0.0."""

    magnitude: float
    bits: int = 64
    is_negative: bool = False

    @property
    def number(self) -> float:
        return -self.magnitude if self.is_negative else self.magnitude


class APInt(Struct, frozen=True):
    term: Term


class APFloat(Struct, frozen=True):
    term: Term
    exponent: int  # The width of the exponent field.


class KnownBits(Struct, frozen=True):
    zero: Term
    one: Term


class NewNode(Struct, frozen=True):
    """A node that the C++ makes."""

    opcode: str  # An instruction's name, or an opcode such as "ISD::SUB".
    types: tuple["EVT", ...]
    operands: tuple["SDValue", ...]
    register_class: str = ""  # In machine IR, that of the register which it defines.
    definitions: int | None = None  # In machine IR, how many registers it is given to define.


class SDValue(Struct, frozen=True):
    path: Path | None  # None for a constant or an instruction that isn't in the DAG.
    shape: NodeShape
    new: NewNode | None = None
    result: int = 0
    # It is result 0 of the node at `path`, and the pattern may have matched another.
    is_first_result: bool = False
    is_copied: bool = False  # In machine IR, it is an output by way of a `COPY` that the C++ builds.


class SDNode(Struct, frozen=True):
    """A pointer to the node behind `value`."""

    value: SDValue
    node_class: str = "SDNode"
    null: Term = FALSE


class SDNodeFlags(Struct, frozen=True):
    value: SDValue


class MemOperand(Struct, frozen=True):
    value: SDValue


class MemFlags(Struct, frozen=True):
    value: SDValue


class FrameSlot(Struct, frozen=True):
    """The index of a `FrameIndexSDNode`."""

    value: SDValue


class Users(Struct, frozen=True):
    """The nodes or instructions that use a value."""

    value: SDValue
    register: str = ""  # In machine IR, tells a copy of the value from the value.


class Opcode(Struct, frozen=True):
    value: SDValue


class EVT(Struct, frozen=True):
    """A value type: the one of `cases` whose condition holds, if any does."""

    cases: tuple[tuple[Term, MachineType], ...]
    fact: tuple[Ask, Path] | None = None  # Used to test for a type, even one not in `cases`.
    of: SDValue | None = None  # Instead of cases: the node of an `OpenDag` that has this type.


class Name(Struct, frozen=True):
    """Something known only by its name, such as `ISD::SRL`, `CurDAG`, or a generated enumerator."""

    text: str


class Query(Struct, frozen=True):
    """A chain of members of the subtarget, the options or the function."""

    text: str
    cxx_class: str = ""  # Set for an object of the back end whose methods are executed.


class Operands(Struct, frozen=True):
    values: tuple[SDValue | None, ...]


class Items(Struct, frozen=True):
    """A vector, an array, a tuple, a struct, or a list in braces."""

    values: tuple["CxxValue", ...]
    element: CxxType = "auto"
    struct: Template | None = None  # Set if the values are the fields of one.


class Maybe(Struct, frozen=True):
    """A `std::optional`."""

    present: Term
    value: "CxxValue | None"


class Choice(Struct, frozen=True):
    """One of two values that no term can merge. `Run.pick` settles it when it is read."""

    condition: Term
    then: "CxxValue"
    otherwise: "CxxValue"


class Variable(Struct, eq=False):
    type: CxxType
    value: "CxxValue | None"
    region: object  # The `Run.region` that declared it. If it outlives that, the path condition there.
    assigned: Term = TRUE
    # What some paths assigned, newest first: a constant, or None. It lets a loop's counter stay a constant.
    latest: "tuple[tuple[Term, Int | None], ...]" = ()
    # A reference that is no `Place` is modelled as a copy. That is right only while the variables that it may
    # refer to keep these values, and nothing is assigned through it.
    sources: "Snapshot" = ()
    is_copy: bool = False


class Place(Struct, frozen=True):
    """A variable or an element of one. As a value it is a pointer."""

    variable: Variable
    indices: tuple[int, ...] = ()

    @property
    def type(self) -> CxxType:
        type = self.variable.type
        for index in self.indices:
            parts = type.arguments if isinstance(type, Template) else ()
            at = index if isinstance(type, Template) and type.name in ("tuple", "struct") else 0
            type = parts[at] if 0 <= at < len(parts) else "auto"
        return type


class Lambda(Struct, frozen=True, eq=False):
    function: Any  # A `CxxFunction`, and the `Frame` in which it was made. Both types need this module.
    frame: Any


class VReg(Struct, frozen=True):
    """The virtual register that holds a value of the DAG. A copy may lie between, unless it `is_source`."""

    value: SDValue
    is_source: bool = False


class NewVReg(Struct, frozen=True):
    definition: Variable  # It holds the `InstrBuilder` that defines the register.
    register_class: str = ""


class MachineInstr(Struct, frozen=True):
    """The instruction that defines a register, or a pointer to it."""

    register: VReg
    null: Term = FALSE


class MachineOpcode(Struct, frozen=True):
    register: VReg


class MachineOperand(Struct, frozen=True):
    register: VReg | NewVReg
    role: str = "use"  # Or "def", "literal" for that of a constant, or "matched" for a pattern's.


class InstrBuilder(Struct, frozen=True):
    opcode: str
    operands: Variable  # It holds a list.
    is_early: bool = False  # It stands before the instruction that defines the matched value.


class LLT(Struct, frozen=True):
    type: EVT
    is_exact: bool = False  # It tells an integer from a float.
    is_pointer: Term = FALSE


class Matcher(Struct, frozen=True):
    """One of `MIPatternMatch`, such as `m_GAdd(a, b)`."""

    name: str
    arguments: tuple["CxxValue", ...]


_Machine: TypeAlias = (
    VReg | NewVReg | MachineInstr | MachineOpcode | MachineOperand | InstrBuilder | LLT | Matcher
)
_Number: TypeAlias = Int | Double | APInt | APFloat | KnownBits
_OfNode: TypeAlias = SDValue | SDNode | SDNodeFlags | MemOperand | MemFlags | FrameSlot | Opcode | Users
CxxValue: TypeAlias = (
    _Number | _OfNode | _Machine | EVT | Name | Query | Operands | Items | Maybe | Choice | Place | Lambda
)
Snapshot: TypeAlias = tuple[tuple[Variable, CxxValue | None], ...]

VOID = Name("void")
NULL = Name("nullptr")
NOTHING = Maybe(FALSE, None)
DAG = Name("CurDAG")
LOCATION = Name("SDLoc")
LOWERING = "getTargetLowering()"  # The text of a `Query`, as is the next.
SUBTARGET = "Subtarget"
NO_VALUE = SDValue(None, NodeShape("no node"))  # `SDValue()`
NO_REGISTER = VReg(NO_VALUE)


def struct_of(name: str, **fields: CxxValue) -> Items:
    """A value of one of LLVM's own structs."""
    return Items(
        tuple(fields.values()), struct=Template("struct", ("auto",) * len(fields), name, fields=(*fields,))
    )


def describe(value: CxxValue) -> str:
    if isinstance(value, Name | Query):
        return f"`{value.text}`"
    if isinstance(value, SDNode):
        return f"`{value.node_class}`"
    return _DESCRIPTIONS.get(type(value)) or f"`{type(value).__name__}`"


_DESCRIPTIONS = {Int: "an integer", Items: "a list", Maybe: "an optional", Place: "a pointer"}


def type_of(value: CxxValue | None) -> CxxType:
    """The type that `auto` deduces, as far as conversions depend on it."""
    match value:
        case Int():
            return value.type
        case Maybe():
            return Template("optional", (type_of(value.value),))
        case Items(struct=Template() as struct):
            return struct
        case Items(element="auto"):
            return Template("tuple", tuple(map(type_of, value.values)))
        case Items():
            return Template("vector", (value.element,))
    return "auto"


def merge(condition: Term, a: CxxValue, b: CxxValue) -> CxxValue:
    """`a` if the condition holds, else `b`. Both have one C++ type."""
    if condition.is_const or a == b:
        return b if condition is FALSE else a
    match a, b:
        case Int(), Int() if a.type == b.type:
            return Int(ite(condition, a.term, b.term), a.type)
        case APInt(), APInt() if a.term.width == b.term.width:
            return APInt(ite(condition, a.term, b.term))
        case EVT(of=None), EVT(of=None):
            first = tuple((condition & holds, case) for holds, case in a.cases)
            return EVT(first + tuple((~condition & holds, case) for holds, case in b.cases))
        case SDValue(), SDValue() if (
            a.shape.value is not None
            and b.shape.value is not None
            and (a.shape.opcode, a.shape.type) == (b.shape.opcode, b.shape.type)
        ):
            return SDValue(None, replace(a.shape, value=ite(condition, a.shape.value, b.shape.value)))
        case MachineInstr(), MachineInstr() if a.register == b.register:
            return MachineInstr(a.register, ite(condition, a.null, b.null))
        case Items(), Items() if len(a.values) == len(b.values):
            return replace(
                a, values=tuple(merge(condition, *pair) for pair in zip(a.values, b.values, strict=True))
            )
        case Maybe(), Maybe():
            x, y = (None if each.present is FALSE else each.value for each in (a, b))
            both = merge(condition, x, y) if x and y else x or y or a.value or b.value
            return Maybe(ite(condition, a.present, b.present), both)
    return Choice(condition, a, b)
