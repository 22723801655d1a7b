"""Models of `SelectionDAG`'s analyses, and of the free functions on nodes."""

from collections.abc import Callable

from patsel.cxx import apfloat, bits, nodes, valuetypes
from patsel.cxx.apint import no_common_bits
from patsel.cxx.facts import Ask
from patsel.cxx.models import Models
from patsel.cxx.run import Run
from patsel.cxx.values import LOCATION, NO_VALUE, APFloat, SDValue, Untranslatable
from patsel.terms import FALSE, TRUE, Term

ANALYSES = Models()
FUNCTIONS = Models()


def _masked(known: Term, mask: Term) -> Term:
    if known.width != mask.width:
        raise Untranslatable(f"tests a mask of {mask.width} bits on a value of {known.width}")
    return (mask & ~known).eq(0)


def _sign_bits(value: SDValue) -> Term:
    nodes.scalar_width(value)
    if value.shape.constant:
        return bits.sign_bits(nodes.constant_bits(value))
    return nodes.ask(value, Ask.SIGN_BITS)


# LLVM can establish the next four properties by more than known bits. A proof still covers those cases, since
# it allows any bit of a value to be known.
def _disjoint(a: SDValue, b: SDValue) -> Term:
    return no_common_bits(nodes.known_bits(a), nodes.known_bits(b))


def never_nan(value: SDValue) -> Term:
    format = nodes.float_bits(value).exponent
    exponent, fraction = apfloat.fields(APFloat(nodes.known_bits(value).zero, format))
    known = exponent.ne(0) | fraction.eq(-1)
    # LLVM trusts `nnan` on any node. patsel models the flag only on a float operation in the pattern.
    return known | nodes.ask(value, Ask.FLAG, "nnan") if value.shape.opcode.startswith("ISD::F") else known


def never_signalling(value: SDValue) -> Term:
    quiet = apfloat.fields(APFloat(nodes.known_bits(value).one, nodes.float_bits(value).exponent))[1].sign
    return never_nan(value) | quiet


def _power_of_two(value: SDValue) -> Term:
    known = nodes.known_bits(value)
    return known.one.popcount().eq(1) & (known.one | known.zero).eq(-1)


def _is_constant_and(value: SDValue, test: Callable[[SDValue], Term]) -> Term:
    is_constant = nodes.is_a(value, "ConstantSDNode")
    return FALSE if is_constant is FALSE else is_constant & test(value)


def _among(value: SDValue, *opcodes: str) -> str:
    """Which of these opcodes the node has, or ""."""
    if not (value.shape.opcode or value.shape.dag):
        raise Untranslatable("asks whether a node adds, and the pattern doesn't settle its opcode")
    return next((opcode for opcode in opcodes if nodes.has_opcode(value, opcode) is TRUE), "")


def _is_add_like(run: Run, value: SDValue) -> Term:
    if not (opcode := _among(value, "ISD::OR", "ISD::XOR")):
        return FALSE
    a, b = nodes.operand(run, value, 0), nodes.operand(run, value, 1)
    if opcode == "ISD::OR":
        return nodes.ask(value, Ask.FLAG, "disjoint") | _disjoint(a, b)
    return _is_constant_and(b, lambda b: nodes.constant_bits(b).eq(1 << (nodes.scalar_width(b) - 1)))


def _is_base_with_offset(run: Run, value: SDValue) -> Term:
    pointer_add = ["ISD::PTRADD"] * ("ISD::PTRADD" in run.context.arities)  # Older versions of LLVM lack it.
    if not (opcode := _among(value, "ISD::ADD", *pointer_add, "ISD::OR", "ISD::XOR")):
        return FALSE
    adds = opcode.endswith("ADD")
    return _is_constant_and(
        nodes.operand(run, value, 1), lambda _: TRUE if adds else _is_add_like(run, value)
    )


def _analysis(name: str, signature: str, model: Callable[..., object]) -> None:
    """Add an analysis, and its overload with a starting depth, which only limits what it finds."""
    ANALYSES.add(name, signature, model)
    ANALYSES.add(name, signature.replace("->", "n ->"), lambda *arguments: model(*arguments[:-1]))


def _constant_test(name: str, test: Callable[[SDValue], Term]) -> None:
    FUNCTIONS.add(name, "SDValue -> bool", lambda value: _is_constant_and(value, test))


_analysis("computeKnownBits", "SDValue -> any", nodes.known_bits)
_analysis("MaskedValueIsZero", "SDValue ap -> bool", lambda v, mask: _masked(nodes.known_bits(v).zero, mask))
_analysis(
    "MaskedValueIsAllOnes", "SDValue ap -> bool", lambda v, mask: _masked(nodes.known_bits(v).one, mask)
)
_analysis("SignBitIsZero", "SDValue -> bool", lambda value: nodes.known_bits(value).zero.sign)
_analysis("isKnownNeverZero", "SDValue -> bool", lambda value: nodes.known_bits(value).one.ne(0))
_analysis("ComputeNumSignBits", "SDValue -> u32", _sign_bits)
_analysis("ComputeMaxSignificantBits", "SDValue -> u32", lambda v: -_sign_bits(v) + nodes.scalar_width(v) + 1)
ANALYSES.add("haveNoCommonBitsSet", "SDValue SDValue -> bool", _disjoint)
ANALYSES.add("isKnownNeverNaN", "SDValue -> bool", never_nan)
ANALYSES.add("isKnownNeverSNaN", "SDValue -> bool", never_signalling)
ANALYSES.add("isKnownToBeAPowerOfTwo", "SDValue -> bool", _power_of_two)
ANALYSES.add("isADDLike", "run SDValue -> bool", _is_add_like)
ANALYSES.add("isBaseWithConstantOffset", "run SDValue -> bool", _is_base_with_offset)

FUNCTIONS.add("SDLoc", "any -> any", lambda _: LOCATION)
FUNCTIONS.add("SDLoc", "-> any", lambda: LOCATION)
FUNCTIONS.add(
    "SDValue",
    "run SDNode n -> any",
    lambda run, node, index: (nodes.result_as_value(run, node, index), ~node.null),
)
FUNCTIONS.add("SDValue", "-> any", lambda: NO_VALUE)
FUNCTIONS.add("SDValue", "SDValue -> any", lambda value: value)
FUNCTIONS.add("EVT MVT", "EVT -> any", lambda type: type)
FUNCTIONS.add("MVT::getIntegerVT", "run n -> any", lambda run, width: valuetypes.named(run, f"i{width}"))
_constant_test("isNullConstant", lambda value: nodes.zero_extended(value).eq(0))
_constant_test("isOneConstant", lambda value: nodes.zero_extended(value).eq(1))
_constant_test("isAllOnesConstant", lambda value: nodes.constant_bits(value).eq(-1))
