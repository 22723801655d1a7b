"""Models of the methods of `SDValue`, and of `SDNode` and its subclasses."""

from collections.abc import Callable

from patsel.cxx import nodes, valuetypes
from patsel.cxx.facts import ORDERINGS, Ask
from patsel.cxx.models import Models
from patsel.cxx.names import CONSTANTS
from patsel.cxx.nodes import ask
from patsel.cxx.run import Run
from patsel.cxx.shapes import FLOAT_CONSTANTS
from patsel.cxx.values import EVT, Opcode, SDNode, SDNodeFlags, SDValue, Untranslatable
from patsel.terms import FALSE, TRUE, Term, ite

VALUE = Models()
NODE = Models()
CONSTANT = Models()  # Of `ConstantSDNode`. Other methods are looked up in `APINT`.
MEMORY = Models()
FLAGS = Models()

_FLAGS = {
    "NoSignedWrap": "nsw",
    "NoUnsignedWrap": "nuw",
    "Exact": "exact",
    "Disjoint": "disjoint",
    "InBounds": "inbounds",
    "NonNeg": "nneg",
    "SameSign": "samesign",
    "NoNaNs": "nnan",
    "NoInfs": "ninf",
    "NoSignedZeros": "nsz",
    "AllowReciprocal": "arcp",
    "AllowContract": "contract",
    "ApproximateFuncs": "afn",
    "AllowReassociation": "reassoc",
    "NoFPExcept": "nofpexcept",
}


def _flag(method: str, flag: str) -> None:
    FLAGS.add(f"has{method}", "SDNodeFlags -> bool", lambda flags: ask(flags.value, Ask.FLAG, flag))


for _method, _name in _FLAGS.items():
    _flag(_method, _name)


def _add_to_both(names: str, signature: str, model: Callable[..., object]) -> None:
    """Add an `SDNode` method that `SDValue` also has."""
    VALUE.add(names, f"run SDValue {signature}", model)
    NODE.add(names, f"run SDNode {signature}", lambda run, node, *rest: model(run, node.value, *rest))


def _as_u64(run: Run, value: SDValue) -> Term:
    return nodes.zero_extended(nodes.cast(run, value, "ConstantSDNode").value)


def _as_apint(run: Run, value: SDValue) -> Term:
    return nodes.constant_bits(nodes.cast(run, value, "ConstantSDNode").value)


def _has_uses(run: Run, node: SDNode, count: int, index: int) -> Term:
    if count not in (0, 1):
        raise Untranslatable(f"asks whether a value has {count} uses; only none and one are known")
    return ask(nodes.result(run, node, index), Ask.ONE_USE if count else Ask.NO_USE)


def _divergent(node: SDNode) -> Term:
    shape = node.value.shape
    return FALSE if shape.constant or shape.opcode in FLOAT_CONSTANTS else ask(node.value, Ask.DIVERGENT)


def _symbol(node: SDNode, opcode: str) -> str:
    if node.value.shape.opcode != opcode or not node.value.shape.symbol:
        raise Untranslatable("reads a condition code or a type operand that the pattern doesn't settle")
    return node.value.shape.symbol


def _condition_code(node: SDNode) -> int:
    name = f"ISD::{_symbol(node, 'ISD::CONDCODE')}"
    if name not in CONSTANTS:
        raise Untranslatable(f"unknown condition code `{name}`")
    return CONSTANTS[name][0]


def _of_type(name: str, method: str) -> None:
    VALUE.add(
        name,
        "run SDValue -> any",
        lambda run, v: valuetypes.VALUE_TYPE.call(run, method, [nodes.type_of(run, v)]),
    )


_add_to_both("getOpcode", "-> any", lambda run, value: Opcode(value))
_add_to_both(
    "isUndef",
    "-> bool",
    lambda run, v: nodes.has_opcode(v, "ISD::UNDEF") | nodes.has_opcode(v, "ISD::POISON"),
)
_add_to_both("getOperand", "n -> any", nodes.operand)
_add_to_both("getConstantOperandVal", "n -> u64", lambda run, v, i: _as_u64(run, nodes.operand(run, v, i)))
_add_to_both("getConstantOperandAPInt", "n -> ap", lambda run, v, i: _as_apint(run, nodes.operand(run, v, i)))
VALUE.add("getNode", "SDValue -> any", SDNode)
VALUE.add(
    "getValue", "run SDValue n -> any", lambda run, value, index: nodes.result(run, SDNode(value), index)
)
VALUE.add("getValueType getSimpleValueType", "run SDValue -> any", nodes.type_of)
VALUE.add("hasOneUse", "SDValue -> bool", lambda value: ask(value, Ask.ONE_USE))
VALUE.add("use_empty", "SDValue -> bool", lambda value: ask(value, Ask.NO_USE))
_of_type("getValueSizeInBits", "getSizeInBits")
_of_type("getScalarValueSizeInBits", "getScalarSizeInBits")
NODE.add(
    "getValueType getSimpleValueType",
    "run SDNode n -> any",
    lambda run, node, index: nodes.type_of(run, nodes.result(run, node, index)),
)
NODE.add("hasOneUse", "SDNode -> bool", lambda node: ask(node.value, Ask.NODE_ONE_USE))
NODE.add("hasNUsesOfValue", "run SDNode n n -> bool", _has_uses)
NODE.add("hasAnyUseOfValue", "run SDNode n -> bool", lambda run, node, index: ~_has_uses(run, node, 0, index))
NODE.add("isDivergent", "SDNode -> bool", _divergent)
NODE.add("getFlags", "SDNode -> any", lambda node: SDNodeFlags(node.value))
NODE.add("getAsZExtVal", "run SDNode -> u64", lambda run, node: _as_u64(run, node.value))
NODE.add("getAsAPIntVal", "run SDNode -> ap", lambda run, node: _as_apint(run, node.value))
NODE.add("get", "SDNode -> i32", _condition_code)
NODE.add(
    "getVT", "run SDNode -> any", lambda run, node: valuetypes.named(run, _symbol(node, "ISD::VALUETYPE"))
)
CONSTANT.add("getZExtValue", "SDNode -> u64", lambda node: nodes.zero_extended(node.value))
CONSTANT.add("getSExtValue", "run SDNode -> i64", lambda run, node: nodes.sign_extended(run, node.value))
CONSTANT.add("getAPIntValue", "SDNode -> ap", lambda node: nodes.constant_bits(node.value))
CONSTANT.add("isZero isNullValue", "SDNode -> bool", lambda node: nodes.zero_extended(node.value).eq(0))
CONSTANT.add("isOne", "SDNode -> bool", lambda node: nodes.zero_extended(node.value).eq(1))


def memory_type(run: Run, value: SDValue) -> EVT:
    """Return the type in memory. For a plain access it has the value's kind and length, and is no wider."""
    shape = value.shape
    types = list(run.context.types.values())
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
    if value.shape.opcode == "ISD::STORE" and len(value.shape.operands) > 2:
        raise Untranslatable("indexed stores are not modelled")
    return TRUE


def _addressing_mode(value: SDValue) -> Term:
    if value.shape.opcode not in ("ISD::LOAD", "ISD::STORE"):
        raise Untranslatable("addressing modes are modelled only for plain loads and stores")
    return ~_unindexed(value)


def _access(names: str, result: str, model: Callable[[SDValue], object]) -> None:
    MEMORY.add(names, f"SDNode -> {result}", lambda node: model(node.value))


def _pointer(run: Run, node: SDNode) -> SDValue:
    if node.value.shape.opcode not in ("ISD::LOAD", "ISD::STORE"):
        raise Untranslatable("`getBasePtr` is modelled only for plain loads and stores")
    return nodes.operand(run, node.value, 1 if node.value.shape.opcode == "ISD::LOAD" else 2)


_access("getAddressSpace", "u32", lambda value: ask(value, Ask.ADDRESS_SPACE))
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
_access("isIndexed", "bool", _addressing_mode)
_access("getAddressingMode", "i32", _addressing_mode)
MEMORY.add("getMemoryVT", "run SDNode -> any", lambda run, node: memory_type(run, node.value))
MEMORY.add("getBasePtr", "run SDNode -> any", _pointer)
