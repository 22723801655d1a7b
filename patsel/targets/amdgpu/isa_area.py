"""`IsaArea`: what one part of the ISA, such as floats or memory, adds to the target."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from patsel.rules.model import Instruction
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.complex_model import ComplexModel
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import InstructionMeaning
from patsel.semantics.values import Value
from patsel.terms import Term


@dataclass(frozen=True)
class IsaArea:
    # Looks up a meaning by the instruction's name, without `_e32` or `_e64`.
    instruction: Callable[[str], InstructionMeaning | None] = lambda name: None
    nodes: Mapping[str, NodeMeaning] = field(default_factory=dict)  # By opcode.
    node: Callable[[str], NodeMeaning | None] = lambda opcode: None  # For opcodes matched by a pattern.
    models: Mapping[str, ComplexModel] = field(default_factory=dict)  # By C++ function.
    builds: Sequence[Instruction] = ()  # The instructions that its bridges make.
    preconditions: Mapping[str, Callable[[NodeCall], None]] = field(default_factory=dict)  # By opcode.
    # Subtarget facts that are inputs of a proof, such as modes, and their values for `select`.
    answers: Mapping[str, Callable[[ProofContext], Term]] = field(default_factory=dict)
    defaults: Mapping[str, int] = field(default_factory=dict)
    # The constants, C++ helper functions and value analyses that guards may use. See `Environment`.
    constants: Mapping[str, int] = field(default_factory=dict)
    functions: str = ""
    analyses: Mapping[str, Callable[[ProofContext, Value], Term]] = field(default_factory=dict)


def by_opcode(rows: Sequence[tuple[str, str, NodeMeaning]]) -> dict[str, NodeMeaning]:
    """Each row names an `AMDGPUISD` node and an intrinsic, or "" for none, and gives their meaning."""
    nodes = {f"AMDGPUISD::{node}": meaning for node, _, meaning in rows if node}
    return nodes | {f"int_amdgcn_{name.lower()}": meaning for _, name, meaning in rows if name}
