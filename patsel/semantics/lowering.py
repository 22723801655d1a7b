"""What a target knows of the DAGs that LLVM's lowering leaves for its ComplexPatterns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from patsel.cxx.shapes import MachineType
from patsel.rules.model import Tree


@dataclass(frozen=True)
class Lowering:
    # Whether the legalizer always replaces a node of this opcode and type.
    replaces: Callable[[str, MachineType], bool] = lambda opcode, type: False
    # The nodes that no record describes, each in generic nodes. A leaf's `value` is its operand's number.
    equivalents: Mapping[str, Tree] = field(default_factory=dict)
