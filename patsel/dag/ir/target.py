"""What the meaning of IR depends on in a target. The base class suits one that patsel knows nothing of."""

from collections.abc import Mapping
from typing import NamedTuple

from patsel.dag.builder import Value
from patsel.dag.function import Function
from patsel.dag.ir.emitter import Emitter
from patsel.dag.model import FloatMode
from patsel.dag.vocabulary import Mistake


class Access(NamedTuple):
    """A load, a store or an atomic update."""

    operation: str  # "load", "store", "cmpxchg", or that of an `atomicrmw`.
    space: int
    bits: int
    is_atomic: bool
    metadata: Mapping[str, str]  # The text in each attachment's tuple, by its name.


class IrTarget:
    architecture = ""  # The start of its triples. Empty if any will do.
    layout = ""  # Empty if the module's own holds.
    scopes: Mapping[str, str] = {"": "system", "singlethread": "singlethread"}
    invariant_marks: tuple[str, ...] = ("!invariant.load",)
    # For an intrinsic that LLVM turns into a node with the same operands: that node's opcode.
    intrinsic_nodes: Mapping[str, str] = {}

    def check_function(self, function: Function) -> None:
        """Raises `Mistake` if the function is called in a way that no DAG describes."""

    def is_uniform(self, function: Function) -> bool:
        """Whether all arguments are."""
        return False

    def extended_bits(self, function: Function) -> int:
        """The width that a `zeroext` or `signext` value is extended to. 0 if nothing is promised."""
        return 0

    def mode(self, function: Function) -> FloatMode:
        """The float mode, but for denormals."""
        return FloatMode()

    def wave_size(self, function: Function) -> int | None:
        return None

    def check_access(self, function: Function, access: Access) -> None:
        """Raises `Mistake` if the instruction for this access might not do what the IR says."""

    def cast_pointer(self, emit: Emitter, function: Function, pointer: Value, old: int, new: int) -> Value:
        raise Mistake(f"patsel knows no cast from address space {old} to {new} on this target")
