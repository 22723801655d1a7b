"""What a pattern determines about the nodes that a snippet reads, so that no fact is needed for it."""

from collections.abc import Callable, Hashable, Sequence
from typing import Protocol, TypeAlias, TypeVar

from msgspec import Struct

from patsel.terms import Term

CONSTANTS = ("ISD::Constant", "ISD::TargetConstant")
FLOAT_CONSTANTS = ("ISD::ConstantFP", "ISD::TargetConstantFP")


Path: TypeAlias = tuple[int, ...]
# A path that starts with one of these leaves the matched value: for its user, or for a node that C++ made.
USER, MADE = -1, -2
_Answer = TypeVar("_Answer", bound=Hashable)


class MachineType(Struct, frozen=True):
    name: str
    kind: str  # "int", "float" or "other"; of the element, for a vector.
    bits: int  # 0 when it has no fixed size.
    vector_length: int = 0  # 0 for a scalar.
    element: str = ""
    scalable: bool = False


class OpenDag(Protocol):
    """A DAG that takes shape as C++ inspects it. Each answer holds for one path through the code."""

    def assume(self, assumption: str) -> None:
        """Notes a limit on the DAGs that are tried."""

    def bank(self) -> str:
        """The register bank of all its values, or ""."""

    def is_one_of(self, path: Path, opcodes: Sequence[str]) -> bool:
        """Only the first of the opcodes is tried: it stands for the others."""

    def opcode(self, path: Path) -> str:
        """The opcode if a test has settled it, or ""."""

    def operand_count(self, path: Path) -> int: ...

    def symbol(self, path: Path) -> str:
        """The condition code or the type that follows the node's operands, or ""."""

    def result_count(self, path: Path) -> int:
        """In machine IR."""

    def classify(self, path: Path, measure: Callable[[MachineType], _Answer]) -> _Answer:
        """Settles the value's type just enough to know `measure` of it."""

    def is_same(self, a: Path, b: Path) -> bool: ...

    def mask(self, path: Path) -> Sequence[int]:
        """A shuffle's."""

    def classify_user(self, measure: Callable[[str, int], _Answer]) -> _Answer:
        """Settles the user just enough to know `measure` of its opcode and the matched operand's number."""


class NodeShape(Struct, frozen=True, cache_hash=True):
    """A node of a pattern. Each field's default means "unknown"."""

    opcode: str = ""
    type: MachineType | None = None
    operands: tuple["NodeShape", ...] = ()
    hidden: int = 0  # Operands that C++ counts before the pattern's first: a chain, an intrinsic's number.
    results: int = 1  # Other than a chain.
    memory: bool = False  # It may read or write memory.
    constant: bool = False  # An `imm` or a `timm`.
    value: Term | None = None  # A constant's bits, as wide as its type.
    symbol: str = ""  # A condition code or a value type.
    complex: bool = False  # A ComplexPattern matches it.
    output: bool = False  # A ComplexPattern made it, so `type` is only what the pattern claims.
    dag: OpenDag | None = None  # No pattern describes the node, and this answers instead.
