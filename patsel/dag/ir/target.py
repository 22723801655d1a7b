"""What the meaning of IR depends on in a target. The base class suits one that patsel knows nothing of."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

from patsel.dag.builder import Value
from patsel.dag.function import Function
from patsel.dag.ir.emitter import Emitter
from patsel.dag.ir.model import Variable
from patsel.dag.ir.regions import Region
from patsel.dag.model import FloatMode
from patsel.dag.vocabulary import Mistake

# Takes the reason for each processor that can't run the instruction. An empty one means that it can.
Refuse: TypeAlias = Callable[[Mapping[str, str]], None]


class Update(NamedTuple):
    """An atomic update."""

    operation: str  # "cmpxchg", or that of an `atomicrmw`.
    space: int
    bits: int
    scope: str
    is_argument: bool  # Whether its address is based on one.
    metadata: Mapping[str, str]  # The text in each attachment's tuple, by its name.


class IrTarget:
    architecture = ""  # The start of its triples. Empty if any will do.
    layout = ""  # Empty if the module's own holds.
    scopes: Mapping[str, str] = {"": "system", "singlethread": "singlethread"}
    invariant_marks: tuple[str, ...] = ("!invariant.load",)
    # For an intrinsic that LLVM turns into a node with the same operands: that node's opcode.
    intrinsic_nodes: Mapping[str, str] = {}
    implicit_arguments: tuple[str, ...] = ()  # The intrinsics that read a hidden, uniform argument.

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

    def check_space(self, function: Function, space: int) -> None:
        """Raises `Mistake` if an access in this address space might not do what the IR says."""

    def check_ordered(self, function: Function) -> None:
        """Likewise for an atomic access or a fence."""

    def check_update(self, function: Function, update: Update, refuse: Refuse) -> None:
        """Refuses the processors whose instruction for this update might not do what the IR says."""

    def is_private(self, space: int, refuse: Refuse) -> bool:
        """Whether no other thread reaches this address space."""
        return False

    def may_overlap(self, space: int, other: int) -> bool:
        return True

    def starts_coherent(self, function: Function, space: int) -> bool:
        """Whether a load in this space may be `invariant` if the function hasn't written its bytes."""
        return False

    def place_variable(self, function: Function, variable: Variable) -> tuple[int, Function] | None:
        """An address for a variable that only this function has, and the function with room for it."""
        return None

    def open_region(self, emit: Emitter, pointer: Value, old: int, new: int) -> Region | None:
        """The region that starts at a pointer that is cast from one address space to another, if any."""
        return None

    def cast_pointer(
        self, emit: Emitter, function: Function, pointer: Value, old: int, new: int, refuse: Refuse
    ) -> Value:
        raise Mistake(f"patsel knows no cast from address space {old} to {new} on this target")
