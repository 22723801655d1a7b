"""What a target knows of the DAGs that LLVM's lowering leaves for its ComplexPatterns."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from patsel.cxx.shapes import MachineType
from patsel.rules.model import Tree


class KnownOperand(NamedTuple):
    """What is known of each value that GlobalISel gives to some matcher."""

    type: str
    bank: str  # Of the value and of all its parts.
    assumption: str


@dataclass(frozen=True)
class Lowering:
    # Whether the legalizer always replaces a node of this opcode and type.
    replaces: Callable[[str, MachineType], bool] = lambda opcode, type: False
    # The nodes that no record describes, each in generic nodes. A leaf's `value` is its operand's number.
    equivalents: Mapping[str, Tree] = field(default_factory=dict)
    with_carry: Collection[str] = ()  # Those of them that define a second register in machine IR.
    operands: Mapping[str, KnownOperand] = field(default_factory=dict)  # By a ComplexPattern's `function`.
