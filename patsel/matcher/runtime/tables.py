"""What a selector knows of its rules and its target."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from patsel.dag.sources import Move, SourceOperand
from patsel.dag.vocabulary import DagType
from patsel.matcher.runtime.vertex import Vertex

# Runs a decision tree, given the selector and a vertex.
Procedure: TypeAlias = Callable[[Any, Vertex], Vertex | None]
# Computes a node's known zeros, known ones and sign bits from `knownbits.PARAMETERS`.
Transfer: TypeAlias = Callable[..., Sequence[int]]


class Traits(NamedTuple):
    """The properties of a DAG opcode."""

    operands: int = 0  # The minimum number of operands.
    effect: bool = False
    makes_glue: bool = False
    passthrough: bool = False  # The node becomes an operand directly, with no instruction.
    divergent: bool | None = None  # None if the node's divergence follows from its operands.
    commutes: bool = False  # A constant that is the first operand becomes the second.
    branches: bool = False


class InstructionInfo(NamedTuple):
    defs: int
    implicit_defs: tuple[str, ...] = ()
    implicit_uses: tuple[str, ...] = ()
    accesses: bool = False  # It may load or store.
    pure: bool = False  # With equal operands, and equal registers to read, it gives equal results.
    barrier: bool = False  # It may change what later pure instructions compute.
    copies: bool = False  # It is a move, or a copy of a register or its parts.
    move: Move | None = None
    sources: tuple[SourceOperand, ...] = ()


class Tables(NamedTuple):
    types: Mapping[str, DagType]
    traits: Mapping[str, Traits]
    divergent_spaces: frozenset[int]
    layouts: Mapping[str, InstructionInfo]
    rule_names: Mapping[int, str]
    matcher_for: Callable[[str], Procedure | None]  # By the opcode at the root.
    transfer_for: Callable[[str], Transfer | None]
    bridges: Mapping[str, tuple[Procedure, Procedure]]  # For a flag register: its read and its write.
    # Registers, such as M0, that an instruction may read although its rule doesn't set them. Each must then
    # hold its value on entry, or, for an access to a listed address space, the constant listed for it.
    settings: Mapping[str, Mapping[int, int]]
    subregisters: Mapping[str, tuple[int, int]]  # The offset and the size of each index, in bits.
    steady: frozenset[
        str
    ]  # The symbols that are no registers, and the registers that only a barrier changes.


class Stuck(Exception):
    """A node that can't be selected. With no `reason`, no rule matches it."""

    def __init__(self, node: Vertex, reason: str = "", refusal: str = "") -> None:
        """`refusal` names the precondition that failed for a rule that matched otherwise."""
        types = ", ".join(result.type for result in node.results) or "no result"
        self.why = reason or refusal or "no rule matches"
        super().__init__(f"cannot select node `{node.id}` ({node.opcode}, {types}): {self.why}")
        self.node = node
        self.reason = reason


def lacks_wave_size(processor: str, size: int, sizes: Sequence[int]) -> str:
    if not sizes:
        return f"{processor or 'this target'} has no waves, so it takes no wave size"
    return f"{processor} has no wave size {size}; it has {' and '.join(map(str, sizes))}"
