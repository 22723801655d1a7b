"""Models of the methods of `MemSDNode` and its subclasses, and of `MachineMemOperand`."""

from collections.abc import Callable

from patsel.cxx import nodes, valuetypes
from patsel.cxx.facts import ORDERINGS, PRE_INDEXED, Ask
from patsel.cxx.integers import constant
from patsel.cxx.models import Models
from patsel.cxx.names import MEMORY_FLAGS, UNSIGNED
from patsel.cxx.nodes import ask
from patsel.cxx.run import Run
from patsel.cxx.shapes import USER
from patsel.cxx.values import EVT, CxxValue, Int, MemFlags, MemOperand, SDNode, SDValue, Untranslatable
from patsel.terms import Term, const, ite

NODE = Models()
OPERAND = Models()
_PRE_INC, _POST_INC = 1, 3


def memory_type(run: Run, value: SDValue) -> EVT:
    """Return the type in memory. For a plain access it has the value's kind and length, and is no wider."""
    shape = value.shape
    types = [] if value.path == (USER,) else list(run.context.types.values())  # Only its size is known.
    full = shape.type if shape.opcode == "ISD::LOAD" else None
    if shape.opcode == "ISD::STORE" and shape.operands:
        full = shape.operands[0].type
    if full:
        form = full.kind, full.vector_length
        types = [t for t in types if (t.kind, t.vector_length) == form and t.bits <= full.bits]
    return valuetypes.from_facts(Ask.MEMORY_TYPE, nodes.path_of(value), types)


def _ordering(value: SDValue) -> Term:
    """Return the ordering as an `AtomicOrdering`, whose numbering skips 3."""
    index = ask(value, Ask.ORDERING).zext(32)
    return ite(index.uge(ORDERINGS.index("acquire")), index + 1, index)


def _success_ordering(value: SDValue) -> Term:
    shape = value.shape
    if not shape.opcode.startswith("ISD::") or "CMP_SWAP" in shape.opcode or shape.hidden > 1:
        raise Untranslatable("only the merged ordering of what may be a compare-and-swap is known")
    return _ordering(value)


def _unindexed(value: SDValue) -> Term:
    return const(value.shape.opcode != "ISD::STORE" or len(value.shape.operands) <= 2, 1)


def _addressing_mode(value: SDValue) -> Term:
    """An `ISD::MemIndexedMode`. An indexed store adds its offset: see `_indexed_store` in the semantics."""
    if value.shape.opcode not in ("ISD::LOAD", "ISD::STORE"):
        raise Untranslatable("addressing modes are modelled only for plain loads and stores")
    indexed = ite(ask(value, Ask.ANALYSIS, PRE_INDEXED), const(_PRE_INC, 32), _POST_INC)
    return ite(_unindexed(value), const(0, 32), indexed)


def _access(names: str, result: str, model: Callable[[SDValue], object]) -> None:
    NODE.add(names, f"SDNode -> {result}", lambda node: model(node.value))
    OPERAND.add(names, f"MemOperand -> {result}", lambda operand: model(operand.value))


def masked_flags(flags: MemFlags, mask: CxxValue) -> Int:
    bits = constant(mask, "a mask of memory flags")
    if bits & ~sum(MEMORY_FLAGS.values()):
        raise Untranslatable("only the volatile and invariant flags of a memory operand are known")
    known = const(0, 32)
    for name, bit in MEMORY_FLAGS.items():
        known |= ask(flags.value, Ask(name.lower())).zext(32) * bit
    return Int(known & bits, UNSIGNED)


def _pointer(run: Run, node: SDNode) -> SDValue:
    if node.value.shape.opcode not in ("ISD::LOAD", "ISD::STORE"):
        raise Untranslatable("`getBasePtr` is modelled only for plain loads and stores")
    return nodes.operand(run, node.value, 1 if node.value.shape.opcode == "ISD::LOAD" else 2)


_access("getAddressSpace getAddrSpace", "u32", lambda value: ask(value, Ask.ADDRESS_SPACE))
_access("getAlign", "u64", lambda value: ask(value, Ask.ALIGNMENT))
_access("getAlignment", "u32", lambda value: ask(value, Ask.ALIGNMENT))
_access("getExtensionType", "i32", lambda value: ask(value, Ask.EXTENSION))
_access("isTruncatingStore", "bool", lambda value: ask(value, Ask.EXTENSION).ne(0))
_access("isVolatile", "bool", lambda value: ask(value, Ask.VOLATILE))
_access("isInvariant", "bool", lambda value: ask(value, Ask.INVARIANT))
_access("isAtomic", "bool", lambda value: ask(value, Ask.ORDERING).ne(0))
_access("isSimple", "bool", lambda value: ask(value, Ask.ORDERING).eq(0) & ~ask(value, Ask.VOLATILE))
_access("isUnordered", "bool", lambda value: ask(value, Ask.ORDERING).ule(1) & ~ask(value, Ask.VOLATILE))
_access("getMergedOrdering", "i32", _ordering)
_access("getSuccessOrdering getOrdering", "i32", _success_ordering)
_access("isUnindexed", "bool", _unindexed)
_access("isIndexed", "bool", lambda value: _addressing_mode(value).ne(0))
_access("getAddressingMode", "i32", _addressing_mode)
NODE.add("getMemoryVT", "run SDNode -> any", lambda run, node: memory_type(run, node.value))
NODE.add("getBasePtr", "run SDNode -> any", _pointer)
NODE.add("getMemOperand", "SDNode -> any", lambda node: MemOperand(node.value))
OPERAND.add("getSize", "MemOperand -> u64", lambda operand: ask(operand.value, Ask.MEMORY_SIZE))
OPERAND.add("getFlags", "MemOperand -> any", lambda operand: MemFlags(operand.value))
