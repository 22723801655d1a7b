"""Models of `SelectionDAG`'s methods, and of the free functions on nodes."""

from collections.abc import Callable

from patsel.cxx import apfloat, bits, nodes, valuetypes
from patsel.cxx.apint import no_common_bits
from patsel.cxx.facts import Ask
from patsel.cxx.models import Models
from patsel.cxx.run import Run
from patsel.cxx.shapes import CONSTANTS, NodeShape
from patsel.cxx.values import EVT, LOCATION, APFloat, SDValue, Untranslatable
from patsel.terms import FALSE, TRUE, Term, const

SELECTION_DAG = Models()
FUNCTIONS = Models()


def _make(term: Term, value_type: EVT, target: int, resize: bool = True) -> SDValue:
    type = valuetypes.known_type(value_type)
    if type is None or type.kind != "int" or type.vector_length or type.bits > 64:
        raise Untranslatable("makes a constant whose type is not a known scalar integer of up to 64 bits")
    if not resize and term.width != type.bits:
        raise Untranslatable(f"makes an `{type.name}` constant from an APInt of {term.width} bits")
    return SDValue(None, NodeShape(CONSTANTS[bool(target)], type, constant=True, value=term.zext(type.bits)))


def _from_integer(term: Term, value_type: EVT, target: int, is_signed: bool) -> tuple[SDValue, Term]:
    made = _make(term, value_type, target)
    width = const(nodes.scalar_width(made), 32)
    # Until version 20 `getConstant` took negative values, and it still gives the right bits for them.
    return made, bits.fits_signed(term, width) | (FALSE if is_signed else bits.fits_unsigned(term, width))


def _constant_maker(name: str, target: bool, is_signed: bool) -> None:
    for extra in ("",) if target else ("", "n"):
        SELECTION_DAG.add(
            name,
            f"u64 Name EVT {extra} -> any",
            lambda x, _, type, target=target: _from_integer(x, type, target, is_signed),
        )
        SELECTION_DAG.add(
            name,
            f"ap Name EVT {extra} -> any",
            lambda x, _, type, target=target: _make(x, type, target, False),
        )


_constant_maker("getConstant", False, False)
_constant_maker("getTargetConstant", True, False)
_constant_maker("getSignedConstant", False, True)
_constant_maker("getSignedTargetConstant", True, True)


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


def _never_nan(value: SDValue) -> Term:
    format = nodes.float_bits(value).exponent
    exponent, fraction = apfloat.fields(APFloat(nodes.known_bits(value).zero, format))
    known = exponent.ne(0) | fraction.eq(-1)
    # LLVM trusts `nnan` on any node. patsel models the flag only on a float operation in the pattern.
    return known | nodes.ask(value, Ask.FLAG, "nnan") if value.shape.opcode.startswith("ISD::F") else known


def _never_signalling(value: SDValue) -> Term:
    quiet = apfloat.fields(APFloat(nodes.known_bits(value).one, nodes.float_bits(value).exponent))[1].sign
    return _never_nan(value) | quiet


def _power_of_two(value: SDValue) -> Term:
    known = nodes.known_bits(value)
    return known.one.popcount().eq(1) & (known.one | known.zero).eq(-1)


def _is_constant_and(value: SDValue, test: Callable[[SDValue], Term]) -> Term:
    is_constant = nodes.is_a(value, "ConstantSDNode")
    return FALSE if is_constant is FALSE else is_constant & test(value)


def _opcode(value: SDValue) -> str:
    if not value.shape.opcode:
        raise Untranslatable("asks whether a node adds, and the pattern doesn't settle its opcode")
    return value.shape.opcode


def _is_add_like(run: Run, value: SDValue) -> Term:
    if _opcode(value) not in ("ISD::OR", "ISD::XOR"):
        return FALSE
    a, b = nodes.operand(run, value, 0), nodes.operand(run, value, 1)
    if value.shape.opcode == "ISD::OR":
        return nodes.ask(value, Ask.FLAG, "disjoint") | _disjoint(a, b)
    return _is_constant_and(b, lambda b: nodes.constant_bits(b).eq(1 << (nodes.scalar_width(b) - 1)))


def _is_base_with_offset(run: Run, value: SDValue) -> Term:
    adds = TRUE if _opcode(value) in ("ISD::ADD", "ISD::PTRADD") else _is_add_like(run, value)
    return FALSE if adds is FALSE else adds & nodes.is_a(nodes.operand(run, value, 1), "ConstantSDNode")


def _analysis(name: str, signature: str, model: Callable[..., object]) -> None:
    """Add an analysis, and its overload with a starting depth, which only limits what it finds."""
    SELECTION_DAG.add(name, signature, model)
    SELECTION_DAG.add(name, signature.replace("->", "n ->"), lambda *arguments: model(*arguments[:-1]))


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
SELECTION_DAG.add("haveNoCommonBitsSet", "SDValue SDValue -> bool", _disjoint)
SELECTION_DAG.add("isKnownNeverNaN", "SDValue -> bool", _never_nan)
SELECTION_DAG.add("isKnownNeverSNaN", "SDValue -> bool", _never_signalling)
SELECTION_DAG.add("isKnownToBeAPowerOfTwo", "SDValue -> bool", _power_of_two)
SELECTION_DAG.add("isADDLike", "run SDValue -> bool", _is_add_like)
SELECTION_DAG.add("isBaseWithConstantOffset", "run SDValue -> bool", _is_base_with_offset)

FUNCTIONS.add("SDLoc", "any -> any", lambda _: LOCATION)
FUNCTIONS.add("SDLoc", "-> any", lambda: LOCATION)
FUNCTIONS.add(
    "SDValue", "run SDNode n -> any", lambda run, node, index: (nodes.result(run, node, index), ~node.null)
)
FUNCTIONS.add("EVT MVT", "EVT -> any", lambda type: type)
_constant_test("isNullConstant", lambda value: nodes.zero_extended(value).eq(0))
_constant_test("isOneConstant", lambda value: nodes.zero_extended(value).eq(1))
_constant_test("isAllOnesConstant", lambda value: nodes.constant_bits(value).eq(-1))
