"""A SelectionDAG as plain data. Nodes name each other by their index in `Dag.nodes`."""

from collections.abc import Iterable
from typing import NamedTuple

ARG = "arg"
CONSTANT = "ISD::Constant"
TARGET_CONSTANT = "ISD::TargetConstant"
FLOAT_CONSTANT = "ISD::ConstantFP"
CONSTANTS = frozenset((CONSTANT, TARGET_CONSTANT, FLOAT_CONSTANT))
ASSERTIONS = ("ISD::AssertZext", "ISD::AssertSext")
# The opcodes whose result is never a signalling NaN.
QUIETING = frozenset(
    f"ISD::{name}"
    for name in (
        *("FADD", "FSUB", "FMUL", "FMA", "FMAD", "FCANONICALIZE", "FMINNUM_IEEE", "FMAXNUM_IEEE"),
        *("SINT_TO_FP", "UINT_TO_FP"),
    )
)
SIGN_CHANGES = ("ISD::FNEG", "ISD::FABS")  # The opcodes that change only a float's sign.

EXTENSIONS = ("none", "anyext", "sext", "zext")
ORDERINGS = ("none", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst")
# The threads that an atomic access synchronizes with, narrowest first.
SCOPES = ("singlethread", "wavefront", "workgroup", "agent", "system")
FLAGS = (
    *("nsw", "nuw", "exact", "disjoint", "nneg", "samesign", "inbounds", "unpredictable"),
    *("nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "nofpexcept"),
)


class DagValue(NamedTuple):
    node: int
    result: int = 0


class Memory(NamedTuple):
    addrspace: int
    align: int  # In bytes.
    type: str
    extension: str = "none"  # "anyext" on a store that truncates.
    ordering: str = "none"  # For a compare-and-swap, its success and failure orderings merged.
    volatile: bool = False
    scope: str = "system"
    invariant: bool = False  # The load reads what memory held at the start. A later store may change that.

    def to_json(self) -> dict[str, int | str]:
        """The access as the `mem` of a node in a DAG's JSON."""
        mem: dict[str, int | str] = {"addrspace": self.addrspace, "align": self.align, "type": self.type}
        if self.extension in ("sext", "zext"):
            mem["ext"] = self.extension
        if self.ordering != "none":
            mem |= {"ordering": self.ordering, "scope": self.scope}
        return mem | {"volatile": self.volatile} | ({"invariant": True} if self.invariant else {})


class Node(NamedTuple):
    id: str
    op: str  # The operator's record, with aliases resolved, or "arg".
    opcode: str
    types: tuple[str, ...]  # One for each result. Neither a chain nor glue is a result.
    operands: tuple[DagValue | str, ...] = ()  # A string is a condition code or a value type.
    value: int = 0  # The bits of a constant, unsigned.
    divergent: bool = False  # Selection reads this only on an `arg`, and derives it for other nodes.
    flags: frozenset[str] = frozenset()
    memory: Memory | None = None
    chain: tuple[int, ...] = ()  # Effects that must come before this one.
    glue: int | None = None  # The node whose instruction must come directly before this one's.


class FloatMode(NamedTuple):
    """The mode in which the code runs. The defaults are LLVM's for a kernel."""

    flush_f32: bool = False  # Denormal inputs and outputs count as zero.
    flush_f64_f16: bool = False
    ieee: bool = True  # Arithmetic tells a signalling NaN from a quiet one.
    dx10_clamp: bool = True  # Clamping turns a NaN into 0.

    def answers(self, table: Iterable["ModeAnswer"]) -> dict[str, int]:
        return {each.question: each.on if getattr(self, each.key) else each.off for each in table}


class ModeAnswer(NamedTuple):
    """A subtarget query whose answer is `on` or `off`, by the `FloatMode` field named `key`."""

    question: str
    key: str
    off: int
    on: int


class Dag(NamedTuple):
    """Effects happen in the order of `effects`, each after its `chain` and its operands.

    Uses aren't stored. A use is a root, or an operand of a node that a root or an effect reaches.
    """

    nodes: tuple[Node, ...]  # As listed, so an operand may come after its user.
    roots: dict[str, DagValue]  # By their names as written.
    effects: tuple[int, ...] = ()
    mode: FloatMode = FloatMode()
