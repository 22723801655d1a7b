"""The symbolic values of C++ expressions."""

from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from patsel.cxx.facts import Ask
from patsel.cxx.shapes import MachineType, NodeShape
from patsel.terms import FALSE, Term, ite


class Untranslatable(Exception):
    """The snippet uses C++ outside the supported subset. The message says what."""


class IntType(Struct, frozen=True):
    bits: int
    signed: bool
    # Either `int` or `unsigned`: the type of a target's enumerator or of a subtarget query.
    sign_unknown: bool = False


class Int(Struct, frozen=True):
    term: Term
    type: IntType


class Double(Struct, frozen=True):
    """A floating-point literal."""

    number: float


class APInt(Struct, frozen=True):
    term: Term


class APFloat(Struct, frozen=True):
    term: Term
    exponent: int  # The width of the exponent field.


class KnownBits(Struct, frozen=True):
    zero: Term
    one: Term


class SDValue(Struct, frozen=True):
    path: tuple[int, ...] | None  # None for a constant that isn't in the DAG.
    shape: NodeShape


class SDNode(Struct, frozen=True):
    """A pointer to the node behind `value`."""

    value: SDValue
    node_class: str = "SDNode"
    null: Term = FALSE


class SDNodeFlags(Struct, frozen=True):
    value: SDValue


class Opcode(Struct, frozen=True):
    value: SDValue


class EVT(Struct, frozen=True):
    """A value type: the one of `cases` whose condition holds, if any does."""

    cases: tuple[tuple[Term, MachineType], ...]
    fact: tuple[Ask, tuple[int, ...]] | None = None  # Used to test for a type, even one not in `cases`.


class Name(Struct, frozen=True):
    """Something known only by its name, such as `ISD::SRL` or `CurDAG`."""

    text: str


class Query(Struct, frozen=True):
    """A chain of members of the subtarget, the options or the function."""

    text: str


class Operands(Struct, frozen=True):
    values: tuple[SDValue | None, ...]


_Number: TypeAlias = Int | Double | APInt | APFloat | KnownBits
CxxValue: TypeAlias = _Number | SDValue | SDNode | SDNodeFlags | Opcode | EVT | Name | Query | Operands

VOID = Name("void")
DAG = Name("CurDAG")
LOWERING = Name("getTargetLowering()")
LOCATION = Name("SDLoc")


def describe(value: CxxValue) -> str:
    if isinstance(value, Name | Query):
        return f"`{value.text}`"
    if isinstance(value, SDNode):
        return f"`{value.node_class}`"
    return "an integer" if isinstance(value, Int) else f"`{type(value).__name__}`"


def merge(condition: Term, a: CxxValue, b: CxxValue) -> CxxValue:
    """`a` if the condition holds, else `b`. Both have one C++ type."""
    if condition.is_const or a == b:
        return b if condition is FALSE else a
    match a, b:
        case Int(), Int() if a.type == b.type:
            return Int(ite(condition, a.term, b.term), a.type)
        case APInt(), APInt() if a.term.width == b.term.width:
            return APInt(ite(condition, a.term, b.term))
        case EVT(), EVT():
            first = tuple((condition & holds, case) for holds, case in a.cases)
            return EVT(first + tuple((~condition & holds, case) for holds, case in b.cases))
        case SDValue(), SDValue() if (
            a.shape.value is not None
            and b.shape.value is not None
            and (a.shape.opcode, a.shape.type) == (b.shape.opcode, b.shape.type)
        ):
            return SDValue(None, replace(a.shape, value=ite(condition, a.shape.value, b.shape.value)))
    raise Untranslatable(f"can't follow a choice between {describe(a)} and a different {describe(b)}")
