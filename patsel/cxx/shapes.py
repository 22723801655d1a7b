"""What a pattern determines about the nodes that a snippet reads, so that no fact is needed for it."""

from collections.abc import Mapping

from msgspec import Struct

from patsel.cxx.environment import Environment
from patsel.terms import Term

CONSTANTS = ("ISD::Constant", "ISD::TargetConstant")
FLOAT_CONSTANTS = ("ISD::ConstantFP", "ISD::TargetConstantFP")


class MachineType(Struct, frozen=True):
    name: str
    kind: str  # "int", "float" or "other"; of the element, for a vector.
    bits: int  # 0 when it has no fixed size.
    vector_length: int = 0  # 0 for a scalar.
    element: str = ""
    scalable: bool = False


class NodeShape(Struct, frozen=True, cache_hash=True):
    """A node of a pattern. Each field's default means "unknown"."""

    opcode: str = ""
    type: MachineType | None = None
    operands: tuple["NodeShape", ...] = ()
    hidden: int = 0  # Operands that C++ counts before the pattern's first: a chain, an intrinsic's number.
    memory: bool = False  # It may read or write memory.
    constant: bool = False  # An `imm` or a `timm`.
    value: Term | None = None  # A constant's bits, as wide as its type.
    symbol: str = ""  # A condition code or a value type.
    complex: bool = False  # A ComplexPattern matches it.
    output: bool = False  # A ComplexPattern made it, so `type` is only what the pattern claims.


class SnippetContext(Struct, frozen=True, eq=False):
    """What all the snippets of a set of rules share."""

    environment: Environment
    types: Mapping[str, MachineType]
    arities: Mapping[str, int]  # The operand count of each opcode that has a fixed one and no chain.
