"""Models of the methods of `SDValue`, and of `SDNode` and its subclasses."""

from collections.abc import Callable

from patsel.cxx import nodes, valuetypes
from patsel.cxx.facts import Ask
from patsel.cxx.integers import number
from patsel.cxx.models import Models
from patsel.cxx.names import CONSTANTS, INT
from patsel.cxx.nodes import ask
from patsel.cxx.run import Run
from patsel.cxx.shapes import CONSTANTS as NODE_CONSTANTS
from patsel.cxx.shapes import FLOAT_CONSTANTS
from patsel.cxx.values import (
    NO_VALUE,
    FrameSlot,
    Items,
    Opcode,
    SDNode,
    SDNodeFlags,
    SDValue,
    Untranslatable,
    Users,
)
from patsel.terms import FALSE, TRUE, Term, any_of, const

VALUE = Models()
NODE = Models()
CONSTANT = Models()  # Of `ConstantSDNode`. Other methods are looked up in `APINT`.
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
    value = node.value
    if value.new:
        return any_of(_divergent(SDNode(operand)) for operand in value.new.operands)
    is_fixed = (
        value.shape.constant
        or value.shape.symbol
        or nodes.opcode(value) in (*NODE_CONSTANTS, *FLOAT_CONSTANTS)
    )
    return FALSE if is_fixed else ask(value, Ask.DIVERGENT)


def _operands(run: Run, value: SDValue) -> Items:
    return Items(
        tuple(nodes.operand(run, value, index) for index in range(nodes.operand_count(value))), "SDValue"
    )


def _is_machine(run: Run, value: SDValue) -> Term:
    if value.shape.dag:
        run.assumptions.add("no operand that a ComplexPattern looks into is a machine node")
    return const(value.new is not None and "::" not in value.new.opcode, 1)


def _mask(node: SDNode) -> Items:
    if not node.value.shape.dag:
        raise Untranslatable("a pattern doesn't settle the mask of a shuffle")
    return Items(
        tuple(number(each, INT) for each in node.value.shape.dag.mask(nodes.path_of(node.value))), INT
    )


def splat(run: Run, node: SDNode) -> SDValue:
    """The one value that all the defined elements of a `build_vector` are, or `SDValue()`."""
    found = NO_VALUE
    for index in range(nodes.operand_count(node.value)):
        element = nodes.operand(run, node.value, index)
        if run.decide(nodes.has_opcode(element, "ISD::UNDEF"), "an element that may be undefined"):
            continue
        if found != NO_VALUE and nodes.is_same(found, element) is FALSE:
            return NO_VALUE
        found = element if found == NO_VALUE else found
    return nodes.operand(run, node.value, 0) if found == NO_VALUE else found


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
_add_to_both("getNumOperands", "-> u32", lambda run, value: nodes.operand_count(value))
_add_to_both("ops op_values", "-> any", _operands)
_add_to_both("isMachineOpcode", "-> bool", _is_machine)
_add_to_both(
    "isAnyAdd", "-> bool", lambda run, v: nodes.has_opcode(v, "ISD::ADD") | nodes.has_opcode(v, "ISD::PTRADD")
)
VALUE.add("getNode", "SDValue -> any", lambda value: SDNode(value, null=TRUE if value == NO_VALUE else FALSE))
NODE.add("getIndex", "SDNode -> any", lambda node: FrameSlot(node.value))
NODE.add("getMask", "SDNode -> any", _mask)
NODE.add(
    "getMaskElt", "run SDNode n -> any", lambda run, node, index: run.items(_mask(node), index).values[index]
)
NODE.add("getSplatValue", "run SDNode -> any", splat)
NODE.add("getSplatValue", "run SDNode Place -> any", lambda run, node, _: splat(run, node))
VALUE.add(
    "getValue",
    "run SDValue n -> any",
    lambda run, value, index: nodes.result_as_value(run, SDNode(value), index),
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
NODE.add("users uses", "SDNode -> any", lambda node: Users(node.value))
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
CONSTANT.add("getAPIntValue getValue", "SDNode -> ap", lambda node: nodes.constant_bits(node.value))
CONSTANT.add("isZero isNullValue", "SDNode -> bool", lambda node: nodes.zero_extended(node.value).eq(0))
CONSTANT.add("isOne", "SDNode -> bool", lambda node: nodes.zero_extended(node.value).eq(1))
