"""What a selector knows of its rules and its target."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from patsel.dag.vocabulary import DagType
from patsel.matcher.runtime.vertex import Vertex

# Given the selector and a vertex, it runs a decision tree.
Procedure: TypeAlias = Callable[[Any, Vertex], Vertex | None]
# Known zeros, known ones and sign bits, from the node's widths and the same of three operands.
Transfer: TypeAlias = Callable[..., Sequence[int]]


class Traits(NamedTuple):
    """Of an opcode."""

    operands: int = 0  # The least that it has.
    effect: bool = False
    makes_glue: bool = False
    passthrough: bool = False  # It needs no instruction.
    divergent: bool | None = None  # If that doesn't depend on its operands.


class InstructionInfo(NamedTuple):
    """Of an instruction."""

    defs: int
    implicit_defs: tuple[str, ...] = ()
    implicit_uses: tuple[str, ...] = ()
    accesses: bool = False  # It may load or store.


class Tables(NamedTuple):
    types: Mapping[str, DagType]
    traits: Mapping[str, Traits]
    divergent_spaces: frozenset[int]
    layouts: Mapping[str, InstructionInfo]
    rule_names: Mapping[int, str]
    matcher_for: Callable[[str], Procedure | None]  # By the opcode at the root.
    transfer_for: Callable[[str], Transfer | None]
    bridges: Mapping[str, tuple[Procedure, Procedure]]  # For a flag register: its read and its write.
    # The registers that an instruction may read although its rule doesn't set them. Each must then hold
    # what it did at the start, or for an access to one of these address spaces, that constant.
    settings: Mapping[str, Mapping[int, int]]


class Stuck(Exception):
    """A node that can't be selected. With no `reason`, no rule matches it."""

    def __init__(self, node: Vertex, reason: str = "", refusal: str = "") -> None:
        """`refusal` says which precondition kept out a rule that matched."""
        types = ", ".join(result.type for result in node.results) or "no result"
        self.why = reason or refusal or "no rule matches"
        super().__init__(f"cannot select node `{node.id}` ({node.opcode}, {types}): {self.why}")
        self.node = node
        self.reason = reason
