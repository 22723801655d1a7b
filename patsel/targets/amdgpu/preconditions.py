"""What LLVM's legalizer ensures of a node. A proof assumes each of these, and a matcher tests it.

Each is stated only for an entry whose instructions need it, so no other rule is narrowed.
"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from patsel.cxx.facts import Ask, Fact
from patsel.dag.model import QUIETING
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.rules.walk import Path, subtrees, walk
from patsel.semantics.backend import Backend
from patsel.semantics.selection import precondition
from patsel.targets.amdgpu.floats.modes import FLUSHES_BOTH, MODE
from patsel.targets.amdgpu.memory import idxen, spaces
from patsel.targets.amdgpu.subtargets import UNALIGNED, subtarget
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, ite

_MIN_OR_MAX = ("ISD::FMINNUM", "ISD::FMAXNUM")
UNALIGNED_MODE = "unaligned access is on, as it is for HSA (GCNSubtarget::initializeSubtargetDependencies)"
_VOLATILE_BIT = 31  # In a cache policy.
_LDS_CHECK = "SITargetLowering::allowsMisalignedMemoryAccessesImpl"


class _SourceNode(NamedTuple):
    """One node of a rule's source, with what a precondition may ask about it."""

    rules: RuleSet
    backend: Backend
    questions: Collection[str]  # The subtarget facts that the processors define.
    entry: Entry
    path: Path
    tree: Tree

    @property
    def opcode(self) -> str:
        return _opcode(self.rules, self.tree)

    def fact(self, ask: Ask) -> Term:
        return Fact(ask, self.path).term

    def has(self, question: str) -> Term:
        return subtarget(question).ne(0) if question in self.questions else FALSE

    def is_in(self, *among: int) -> Term:
        return any_of(map(self.fact(Ask.ADDRESS_SPACE).eq, among))


def _opcode(rules: RuleSet, tree: Tree) -> str:
    return rules.operators[tree.op].opcode if tree.kind is Kind.NODE and tree.op in rules.operators else ""


def _flushes(single: bool) -> Term:
    return subtarget(f"{MODE}.{'FP32' if single else 'FP64FP16'}Denormals").eq(FLUSHES_BOTH)


def _quiet_operands(node: _SourceNode) -> Term:
    """Require operands that aren't signalling NaNs, except for a lone min or max in IEEE mode."""
    alone = sum(_opcode(node.rules, tree).startswith(_MIN_OR_MAX) for _, tree in walk(node.entry.source)) == 1
    signals = node.has(f"{MODE}.IEEE") & node.has("hasIEEEMode()") if alone else FALSE
    return signals | all_of(
        Fact(Ask.NEVER_SIGNALLING, (*node.path, index)).term
        for index, operand in enumerate(node.tree.operands)
        if _opcode(node.rules, operand) not in QUIETING
    )


def _lds_aligned(node: _SourceNode) -> Term:
    size = node.fact(Ask.MEMORY_SIZE)
    if "D16" in node.opcode:  # A D16 node's opcode gives the size of its load.
        size = size.like(1 if node.opcode.endswith("8") else 2)
    # An access of 8 or 16 bytes may be done as two halves.
    needed = ite(size.ule(4), size, ite(size.eq(12), size.like(16), ite(size.eq(16), size.like(8), 4)))
    unaligned = node.has(UNALIGNED) & node.has("hasUnalignedDSAccess()")
    return node.fact(Ask.ALIGNMENT).uge(needed) | unaligned | ~node.is_in(spaces.LOCAL, spaces.REGION)


def _avoids_lds_bug(node: _SourceNode) -> Term:
    aligned = node.fact(Ask.ALIGNMENT).uge(node.fact(Ask.MEMORY_SIZE))
    may_reach_lds = node.is_in(spaces.LOCAL, spaces.REGION, spaces.FLAT)
    return ~node.has("hasLDSMisalignedBug()") | aligned | ~may_reach_lds


def _in_its_space(node: _SourceNode) -> Term:
    """Whether the intrinsic accesses the space in its name, or the DAG omits its `mem`."""
    space = spaces.GLOBAL if "global" in node.opcode else spaces.FLAT
    return node.is_in(space) | node.fact(Ask.ALIGNMENT).eq(0)


def _may_flush(node: _SourceNode) -> Term:
    """Only LLVM expands such atomics before selection. The library's rules test this themselves."""
    if node.tree.types != ("f32",) or not node.backend.is_llvm:
        return TRUE
    keeps = node.has("hasMemoryAtomicFaddF32DenormalSupport()")
    return keeps | _flushes(True) | node.is_in(spaces.LOCAL, spaces.REGION)


def _is_scalar_load(node: _SourceNode) -> Term:
    """SelectionDAG's rules test this themselves."""
    if not node.rules.is_global_isel:
        return TRUE
    size = node.fact(Ask.MEMORY_SIZE)
    unwritten = node.is_in(spaces.GLOBAL) & node.fact(Ask.INVARIANT) & ~node.fact(Ask.VOLATILE)
    is_constant = node.is_in(spaces.CONSTANT, spaces.CONSTANT_32BIT) | unwritten
    return is_constant & node.fact(Ask.ALIGNMENT).uge(ite(size.ult(4), size, 4))


class _Precondition(NamedTuple):
    opcodes: str  # This and the next are regular expressions.
    instructions: str  # Some instruction of the result must match, unless this is "".
    holds: Callable[[_SourceNode], Term]
    statement: str


_PRECONDITIONS = (
    _Precondition(
        "ISD::FMAD$",
        r"V_(PK_)?MA[DC]",
        lambda node: _flushes(node.tree.types[0].endswith("f32")),
        "fmad reaches selection only where denormals are flushed (SITargetLowering::isFMADLegal)",
    ),
    _Precondition(
        "ISD::FM(IN|AX)NUM_IEEE$",
        "",
        _quiet_operands,
        "fminnum_ieee and fmaxnum_ieee get no signalling NaN (TargetLowering::expandFMINNUM_FMAXNUM)",
    ),
    _Precondition(
        "ISD::LOAD$",
        "",
        lambda node: FALSE if node.tree.types == ("i1",) else TRUE,
        "a load that yields an i1 is widened before selection (SITargetLowering::LowerLOAD)",
    ),
    _Precondition(
        "ISD::LOAD$",
        "S_LOAD_",
        _is_scalar_load,
        "under GlobalISel, a load into a scalar register is aligned, and of memory that isn't written"
        " (AMDGPURegisterBankInfo::isScalarLoadLegal)",
    ),
    _Precondition(
        "ISD::(LOAD|STORE)$|AMDGPUISD::LOAD_D16",
        "DS_",
        _lds_aligned,
        f"LDS accesses are aligned, unless unaligned access is on ({_LDS_CHECK})",
    ),
    _Precondition(
        "ISD::(LOAD|STORE)$",
        "DS_(READ|WRITE|LOAD|STORE)(2|2ST64)?_B(64|96|128)|FLAT_(LOAD|STORE)_(DWORDX|B64|B96|B128)",
        _avoids_lds_bug,
        f"with the LDS misalignment bug, an access that may reach LDS is aligned to its size ({_LDS_CHECK})",
    ),
    _Precondition(
        "(AMDGPU)?ISD::ATOMIC_(?!FENCE)|int_amdgcn_(global_|flat_)?atomic_",
        "",
        lambda node: node.fact(Ask.ALIGNMENT).uge(node.fact(Ask.MEMORY_SIZE)),
        "an atomic access is aligned to its size (atomicSizeSupported in AtomicExpandPass.cpp)",
    ),
    _Precondition(
        "int_amdgcn_(global|flat)_atomic_(csub|fm(in|ax)_num)$",
        "",
        _in_its_space,
        "a global or flat intrinsic accesses the space of its name (SITargetLowering::getTgtMemIntrinsic)",
    ),
    _Precondition(
        "ISD::ATOMIC_LOAD_FADD$",
        "(GLOBAL|FLAT|BUFFER)_ATOMIC",
        _may_flush,
        "an atomic f32 add that flushes denormals is kept only where the mode flushes them"
        " (SITargetLowering::shouldExpandAtomicRMWInIR)",
    ),
)


def needs_unaligned_mode(space: int, alignment: int, bits: int) -> bool:
    """Whether an access implies that unaligned access is on. In the data share it is rejected instead."""
    return space not in (spaces.LOCAL, spaces.REGION) and 8 * alignment < min(bits, 32)


def buffer_safeguards(rules: RuleSet, entry: Entry) -> Iterator[Condition]:
    """What LLVM's lowering ensures of a buffer node's immediates."""
    if "BUFFER" not in (opcode := _opcode(rules, entry.source)):
        return
    # A proof assumes that an earlier entry takes an `idxen` of 0, but a matcher may lack that entry.
    for flag, _ in idxen.open_flags(rules, entry):
        yield precondition("an indexed buffer access has `idxen` set", flag, Fact(Ask.VALUE, flag).term.ne(0))
    if not re.match("AMDGPUISD::T?BUFFER_", opcode):
        return
    policy = (len(entry.source.operands) - 2,)
    bits = Fact(Ask.VALUE, policy).term
    if "ATOMIC" in opcode:
        yield precondition("a buffer atomic's cache policy has no GLC bit", policy, ~bits.bit(0))
    # The rules mask the volatile bit off, so only `mem` carries it to a later pass.
    carried = ~bits.bit(_VOLATILE_BIT) | Fact(Ask.VOLATILE).term
    yield precondition("a buffer access with the volatile bit has a volatile `mem`", policy, carried)


class Preconditions:
    def __init__(self, rules: RuleSet, backend: Backend, questions: Collection[str]) -> None:
        self._rules = rules
        self._backend = backend
        self._questions = questions
        self._by_opcode: dict[str, list[_Precondition]] = {"": []}

    def __call__(self, entry: Entry) -> Iterator[Condition]:
        names = [part.op for part in subtrees(entry.result) if part.kind is Kind.INSTRUCTION]
        for path, tree in walk(entry.source):
            for each in self._for(_opcode(self._rules, tree)):
                if not each.instructions or any(re.match(each.instructions, name) for name in names):
                    node = _SourceNode(self._rules, self._backend, self._questions, entry, path, tree)
                    if (holds := each.holds(node)) is not TRUE:
                        yield precondition(each.statement, path, holds)

    def _for(self, opcode: str) -> list[_Precondition]:
        if opcode not in self._by_opcode:
            self._by_opcode[opcode] = [each for each in _PRECONDITIONS if re.match(each.opcodes, opcode)]
        return self._by_opcode[opcode]
