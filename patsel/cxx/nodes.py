"""Queries about a node. Each is a constant if the pattern determines it, and a `Fact` otherwise."""

import functools
import re

from msgspec.structs import replace

from patsel.cxx import valuetypes
from patsel.cxx.apfloat import EXPONENT_BITS
from patsel.cxx.facts import FIRST_RESULT_IS_MATCHED, OF_FIRST_RESULT, Ask, Fact, fact_term
from patsel.cxx.run import Excluded, Run
from patsel.cxx.shapes import CONSTANTS, FLOAT_CONSTANTS, USER, MachineType, NodeShape
from patsel.cxx.values import EVT, NO_VALUE, APFloat, KnownBits, SDNode, SDValue, Untranslatable
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, ite, substitute, variables

_OPCODES = {
    "ConstantFPSDNode": FLOAT_CONSTANTS,
    "CondCodeSDNode": ("ISD::CONDCODE",),
    "VTSDNode": ("ISD::VALUETYPE",),
    "FrameIndexSDNode": ("ISD::FrameIndex", "ISD::TargetFrameIndex"),
    "GlobalAddressSDNode": tuple(
        f"ISD::{target}Global{kind}Address" for kind in ("", "TLS") for target in ("", "Target")
    ),
    "RegisterSDNode": ("ISD::Register",),
    "BuildVectorSDNode": ("ISD::BUILD_VECTOR",),
    "ShuffleVectorSDNode": ("ISD::VECTOR_SHUFFLE",),
    "LoadSDNode": ("ISD::LOAD",),
    "StoreSDNode": ("ISD::STORE",),
    "LSBaseSDNode": ("ISD::LOAD", "ISD::STORE"),
    "MaskedLoadSDNode": ("ISD::MLOAD",),
    "MaskedStoreSDNode": ("ISD::MSTORE",),
    "MaskedGatherSDNode": ("ISD::MGATHER",),
    "MaskedScatterSDNode": ("ISD::MSCATTER",),
    "MaskedGatherScatterSDNode": ("ISD::MGATHER", "ISD::MSCATTER"),
}
_ACCESS = re.compile(r"ISD::(M?LOAD|M?STORE|MGATHER|MSCATTER|ATOMIC_(?!FENCE)\w+)")
# Excludes range markers such as `FIRST_...`, which are aliases of other opcodes.
_is_opcode = functools.cache(re.compile(r"\w*ISD::(?!FIRST_|LAST_|BUILTIN_OP_END)\w+").fullmatch)
# What may differ between the results of one node, and tells something of a value.
_OF_ONE_RESULT = (Ask.KNOWN_ZERO, Ask.KNOWN_ONE, Ask.SIGN_BITS, Ask.ANALYSIS, Ask.NEVER_SIGNALLING)

# The user's operands are counted from its last, since how many it has depends on the rule.
USER_OPERANDS = 1 << 16


def path_of(value: SDValue) -> tuple[int, ...]:
    if value.path is None:
        raise Untranslatable("asks about the place in the DAG of a constant that isn't in it")
    return value.path


def ask(value: SDValue, question: Ask, detail: str = "") -> Term:
    if value.is_first_result and question in _OF_ONE_RESULT:
        detail = OF_FIRST_RESULT + detail
    return fact_term(question, path_of(value), detail)


def opcode(value: SDValue) -> str:
    """The opcode if it is settled, or ""."""
    return value.shape.dag.opcode(path_of(value)) if value.shape.dag else value.shape.opcode


def _check_user(value: SDValue) -> None:
    """The model of the matched node's user is that of an access whose operand it is."""
    if value.path == (USER,) and value.shape.opcode and not value.shape.memory:
        raise Untranslatable("looks at the matched node's user, which in some rule is no access to memory")


def is_same(a: SDValue, b: SDValue) -> Term:
    """`a == b`. LLVM merges equal nodes, so two new ones are the same if their operands are."""
    if a == b or NO_VALUE in (a, b):
        return const(a == b, 1)
    if a.shape.dag and b.shape.dag:
        return const(a.shape.dag.is_same(path_of(a), path_of(b)), 1)
    if a.new and b.new:
        alike = (a.new.opcode, a.result, len(a.new.operands)) == (b.new.opcode, b.result, len(b.new.operands))
        return all_of(map(is_same, a.new.operands, b.new.operands)) if alike else FALSE
    if a.shape.value is not None and b.shape.value is not None:
        alike = (a.shape.opcode, a.shape.type) == (b.shape.opcode, b.shape.type)
        return a.shape.value.eq(b.shape.value) if alike else FALSE
    if any(each.path is None and each.shape.opcode not in CONSTANTS[:1] for each in (a, b)):
        return FALSE  # An instruction or a target constant is no node of the source.
    raise Untranslatable("asks whether two values are the same; give them one name in the pattern")


def has_opcode(value: SDValue, opcode: str) -> Term:
    if opcode.endswith("::EXTRACT_SUBREG"):  # `getOpcode` gives the complement of an instruction's number.
        return FALSE
    if not _is_opcode(opcode):
        raise Untranslatable(f"`{opcode}` is not a known opcode")
    if value.shape.dag:
        return TRUE if value.shape.dag.is_one_of(path_of(value), (opcode,)) else FALSE
    _check_user(value)
    if value.path == (USER,) and opcode != "ISD::BITCAST":  # C++ looks through that to find the access.
        raise Untranslatable("asks for the opcode of the matched node's user")
    if value.shape.opcode:
        return const(value.shape.opcode == opcode, 1)
    return FALSE if value.shape.constant and opcode not in CONSTANTS else ask(value, Ask.OPCODE, opcode)


def is_a(value: SDValue, node_class: str, asserted: bool = False) -> Term:
    """`isa<node_class>`. With `asserted`, as for `cast<>`, a target's own memory node always passes."""
    shape = value.shape
    if node_class == "SDNode":
        return TRUE
    if shape.dag and (opcodes := CONSTANTS if node_class == "ConstantSDNode" else _OPCODES.get(node_class)):
        return const(shape.dag.is_one_of(path_of(value), opcodes), 1)
    if value.path == (USER,):
        _check_user(value)
        if node_class != "MemSDNode":
            raise Untranslatable(f"asks whether the matched node's user is a `{node_class}`")
        return TRUE
    kind = {"ConstantSDNode": "int", "ConstantFPSDNode": "float"}.get(node_class)
    type = shape.type if not (shape.opcode or shape.constant) else None
    if kind and type and type.kind != "other" and (type.kind != kind or type.vector_length):
        return FALSE
    if node_class == "ConstantSDNode":
        return const(shape.constant, 1) if shape.constant or shape.opcode else ask(value, Ask.CONSTANT)
    if node_class in _OPCODES:
        return any_of(has_opcode(value, opcode) for opcode in _OPCODES[node_class])
    if node_class not in ("MemSDNode", "AtomicSDNode", "MemIntrinsicSDNode"):
        raise Untranslatable(f"no model of the node class `{node_class}`")
    if _ACCESS.fullmatch(shape.opcode):
        is_atomic = node_class == "AtomicSDNode" and "ATOMIC" in shape.opcode
        return const(node_class == "MemSDNode" or is_atomic, 1)
    may_access = node_class != "AtomicSDNode" and (shape.hidden or shape.memory)
    if shape.constant or (shape.opcode and not may_access):
        return FALSE
    # A target's memory node gets its class from the C++ that builds it, so only `cast<>` can tell.
    if asserted and shape.memory:
        return TRUE
    raise Untranslatable(f"the pattern doesn't settle whether the node is a `{node_class}`")


def cast(run: Run, value: SDValue, node_class: str) -> SDNode:
    if run.search and value.path == () and is_a(value, node_class) is FALSE:
        # Only the rules can ensure this, as they do by `timm` and `ImmArg`.
        if run.search.fork(run.live):
            raise Excluded(
                f"the matched node is a `{node_class}`, to which the C++ casts it", run.site(), True, ()
            )
        raise Untranslatable("no run gets here")
    run.require(is_a(value, node_class, asserted=True), f"casts another node to `{node_class}`")
    return SDNode(value, node_class)


def operand_count(value: SDValue) -> int:
    if value.shape.dag:
        return value.shape.dag.operand_count(path_of(value))
    if value.path == (USER,):
        _check_user(value)
        return USER_OPERANDS
    if value.new:
        return len(value.new.operands)
    if not value.shape.opcode or value.shape.hidden or value.shape.memory:
        raise Untranslatable("counts the operands of a node that the pattern doesn't settle")
    return len(value.shape.operands)


def operand(run: Run, value: SDValue, index: int) -> SDValue:
    """`getOperand(index)`."""
    shape = value.shape
    if value.path == (USER,) and USER_OPERANDS // 2 < index < USER_OPERANDS:
        return SDValue((USER, index - USER_OPERANDS), NodeShape(type=run.context.types["i32"], constant=True))
    if shape.dag or value.new:
        count = operand_count(value)
        if shape.dag and index == count and (symbol := shape.dag.symbol(path_of(value))):
            kind = "ISD::VALUETYPE" if symbol in run.context.types else "ISD::CONDCODE"
            return SDValue(None, NodeShape(kind, symbol=symbol))
        if not 0 <= index < count:
            run.require(FALSE, f"takes operand {index} of {opcode(value)}, which has none such")
            raise Untranslatable(f"{opcode(value)} has no operand {index}")
        return value.new.operands[index] if value.new else SDValue((*path_of(value), index), shape)
    if shape.complex or shape.output:
        raise Untranslatable("looks at the operands of a node that a ComplexPattern matches")
    if shape.opcode:
        if not 0 <= index - shape.hidden < len(shape.operands):
            raise Untranslatable(f"operand {index} of {shape.opcode} is not one that the pattern writes")
        return SDValue((*path_of(value), index - shape.hidden), shape.operands[index - shape.hidden])
    # C++ counts a chain as operand 0, and patterns don't. So every path that reaches this point must have
    # tested for an opcode that has no chain.
    plain = {
        term: FALSE
        for term in variables(run.live)
        if (fact := Fact.of(term)).ask is Ask.OPCODE
        and fact.path == value.path
        and 0 <= index < run.context.arities.get(fact.detail, 0)
    }
    if substitute(run.live, plain) is not FALSE:
        raise Untranslatable(f"takes operand {index} of a node that may have a chain, or no such operand")
    return SDValue((*path_of(value), index), NodeShape())


def result(run: Run, node: SDNode, index: int) -> SDValue:
    """`SDValue(node, index)`. Below the root, LLVM may match any result of a node that has several."""
    shape = node.value.shape
    if node.value.new and index < len(node.value.new.types):
        return replace(node.value, result=index)
    if index != 0:
        raise Untranslatable(f"asks about result {index} of a node")
    if shape.dag or shape.constant or node.node_class in ("ConstantSDNode", "ConstantFPSDNode"):
        return node.value
    if not shape.opcode:
        run.assumptions.add(FIRST_RESULT_IS_MATCHED)
    may_be_other = bool(node.value.path) and (not shape.opcode or shape.results > 1)
    return replace(node.value, is_first_result=may_be_other)


def may_be_later_result(value: SDValue) -> bool:
    """Whether it is a value of a search that a node with several results may have given."""
    return bool(value.shape.dag) and not opcode(value)


def result_as_value(run: Run, node: SDNode, index: int) -> SDValue:
    """`result`, where the C++ goes on with it in place of the value that it was given."""
    if may_be_later_result(node.value):
        raise Untranslatable(f"takes result {index} of a node that may have several")
    return result(run, node, index)


def type_of(run: Run, value: SDValue) -> EVT:
    if value.new:
        return value.new.types[value.result]
    if value.shape.dag:
        return EVT((), of=value)
    if value.shape.type:
        return valuetypes.exactly(value.shape.type)
    return valuetypes.from_facts(Ask.TYPE, path_of(value), run.context.types.values())


def _type(value: SDValue) -> MachineType | None:
    if value.new:
        made = value.new.types[value.result]
        return _type(made.of) if made.of else valuetypes.known_type(made)
    return (
        value.shape.dag.classify(path_of(value), lambda type: type) if value.shape.dag else value.shape.type
    )


def scalar_width(value: SDValue) -> int:
    type = _type(value)
    if type is None:
        raise Untranslatable("needs the width of a value whose type the pattern doesn't settle")
    if type.vector_length or not 0 < type.bits <= 64:
        raise Untranslatable(f"needs the bits of a `{type.name}`; only scalars of up to 64 bits are modelled")
    return type.bits


def constant_bits(value: SDValue) -> Term:
    if value.shape.value is not None:
        return value.shape.value
    return ask(value, Ask.VALUE).zext(scalar_width(value))


def float_bits(value: SDValue) -> APFloat:
    name = known.name if (known := _type(value)) else ""
    if value.shape.dag and known and known.kind == "int":  # Machine IR may have one type for both.
        name = f"f{known.bits}"
    exponent = EXPONENT_BITS.get(name)
    if exponent is None:
        raise Untranslatable("needs a float whose type the pattern settles as f16, bf16, f32 or f64")
    return APFloat(constant_bits(value), exponent)


def zero_extended(value: SDValue) -> Term:
    if value.shape.value is None and (value.shape.type is None or value.shape.output):
        return ask(value, Ask.VALUE)
    return constant_bits(value).zext(64)


def sign_extended(run: Run, value: SDValue) -> Term:
    if value.shape.type or value.shape.dag:
        return constant_bits(value).sext(64)
    extended = raw = ask(value, Ask.VALUE)
    types = {width: ask(value, Ask.TYPE, f"i{width}") for width in (1, 8, 16, 32, 64)}
    run.require(any_of(types.values()))
    for width, holds in types.items():
        extended = ite(holds, raw.zext(width).sext(64), extended)
    return extended


def known_bits(value: SDValue) -> KnownBits:
    width = scalar_width(value)
    if value.new and value.path is None:  # LLVM knows nothing of an instruction's result.
        return KnownBits(const(0, width), const(0, width))
    if value.shape.constant or opcode(value) in CONSTANTS:
        return KnownBits(~constant_bits(value), constant_bits(value))
    return KnownBits(ask(value, Ask.KNOWN_ZERO).zext(width), ask(value, Ask.KNOWN_ONE).zext(width))
