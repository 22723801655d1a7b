"""Operators, conversions and member access, dispatched on the kinds of the values."""

from msgspec.structs import replace

from patsel.cxx import integers, nodes, sdnode, valuetypes
from patsel.cxx.apfloat import APFLOAT
from patsel.cxx.apint import APINT, KNOWN_BITS
from patsel.cxx.integers import convert, integer, truth
from patsel.cxx.names import BOOL
from patsel.cxx.run import Run
from patsel.cxx.selectiondag import SELECTION_DAG
from patsel.cxx.values import (
    DAG,
    EVT,
    LOCATION,
    LOWERING,
    APFloat,
    APInt,
    CxxValue,
    Double,
    Int,
    IntType,
    KnownBits,
    Name,
    Opcode,
    Query,
    SDNode,
    SDNodeFlags,
    SDValue,
    Untranslatable,
    describe,
    merge,
)
from patsel.terms import FALSE, TRUE, Term

NULL = Name("nullptr")

_METHODS = {
    APInt: APINT,
    APFloat: APFLOAT,
    KnownBits: KNOWN_BITS,
    EVT: valuetypes.VALUE_TYPE,
    SDValue: sdnode.VALUE,
    SDNodeFlags: sdnode.FLAGS,
}


def unary(run: Run, op: str, value: CxxValue) -> CxxValue:
    if isinstance(value, APInt) and op in APINT:
        return APINT.call(run, op, [value])
    if op == "!":
        return Int(~truth(value), BOOL)
    if isinstance(value, Double) and op != "~":
        return Double(-value.number) if op == "-" else value
    result, defined = integers.unary(op, integer(value))
    run.require(defined)
    return result


def binary(run: Run, op: str, a: CxxValue, b: CxxValue) -> CxxValue:
    if (isinstance(a, APInt) or isinstance(b, APInt)) and op in APINT:
        return APINT.call(run, op, [a, b])
    if op in ("==", "!="):
        same = _equal(run, a, b)
        same = _equal(run, b, a) if same is None else same
        if same is not None:
            return Int(same if op == "==" else ~same, BOOL)
    result, defined = integers.binary(op, integer(a), integer(b))
    run.require(defined)
    return result


def _equal(run: Run, a: CxxValue, b: CxxValue) -> Term | None:
    match a, b:
        case Opcode(), Name():
            return nodes.has_opcode(a.value, b.text)
        case Opcode(), Opcode() if b.value.shape.opcode:
            return nodes.has_opcode(a.value, b.value.shape.opcode)
        case EVT(), EVT():
            return valuetypes.same_type(run, a, b)
        case SDNode(), Name() if b == NULL:
            return a.null
        case SDValue(), SDValue():
            if a.path is None or a.path != b.path:
                raise Untranslatable(
                    "asks whether two values are the same; give them one name in the pattern"
                )
            return TRUE
    return None


def choose(condition: Term, a: CxxValue, b: CxxValue) -> CxxValue:
    """`?:`"""
    if isinstance(a, Int | Query) or isinstance(b, Int | Query):
        a, b = integer(a), integer(b)
        if a.type != b.type:
            a, b = integers.to_common_type(a, b)
    return merge(condition, a, b)


def accepts(target: IntType | str, value: CxxValue) -> bool:
    """Whether the value converts to the type implicitly."""
    if isinstance(target, IntType):
        if isinstance(value, Opcode | Name):
            return target.bits >= 32 and (isinstance(value, Opcode) or "ISD::" in value.text)
        return isinstance(value, Int | Query) or (target == BOOL and isinstance(value, SDNode))
    if target in ("auto", "auto*", "void"):
        return True
    if isinstance(value, SDNode):
        return target.endswith("SDNode*")
    if value == LOWERING:
        return target.rstrip("*").endswith("TargetLowering")
    if isinstance(value, Name):
        return (value, target.rstrip("*")) in ((LOCATION, "SDLoc"), (DAG, "SelectionDAG"))
    if isinstance(value, Query):
        return target.rstrip("*").endswith(("Subtarget", "Function", "FunctionInfo", "Options", "Machine"))
    return {"MVT": "EVT", "double": "Double"}.get(target, target) == type(value).__name__ != "Int"


def coerce(target: IntType | str, value: CxxValue) -> CxxValue:
    if not accepts(target, value):
        wanted = f"`{target}`" if isinstance(target, str) else "this integer type"
        raise Untranslatable(f"can't convert {describe(value)} to {wanted}")
    if isinstance(target, IntType) and not isinstance(value, Opcode | Name):
        return convert(value, target)
    return value


def dereference(run: Run, value: CxxValue) -> CxxValue:
    """Return the object on the left of `->`, requiring a node pointer to be non-null."""
    if isinstance(value, SDValue):
        return SDNode(value)
    if isinstance(value, SDNode):
        run.require(~value.null)
        return replace(value, null=FALSE)
    return value


def member(run: Run, owner: CxxValue, name: str, arguments: list[CxxValue]) -> CxxValue:
    """A method's result; or a field's value, if the name starts with a dot."""
    if owner == DAG and name in SELECTION_DAG:
        return SELECTION_DAG.call(run, name, arguments)
    if isinstance(owner, Int) and name in ("value", "getFixedValue", "getFixedSize") and not arguments:
        return owner  # `Align` and `TypeSize` are modelled as their numbers.
    tables = [_METHODS[type(owner)]] if type(owner) in _METHODS else []
    if isinstance(owner, SDNode):
        tables = [sdnode.NODE, sdnode.CONSTANT if owner.node_class == "ConstantSDNode" else sdnode.MEMORY]
    for table in tables:
        if name in table:
            return table.call(run, name, [owner, *arguments])
    if isinstance(owner, SDNode):
        if owner.node_class == "ConstantSDNode" and name in APINT:
            return APINT.call(run, name, [APInt(nodes.constant_bits(owner.value)), *arguments])
        if owner.node_class == "ConstantFPSDNode" and (name in APFLOAT or name == "getValueAPF"):
            number = nodes.float_bits(owner.value)
            return APFLOAT.call(run, name, [number, *arguments]) if name in APFLOAT else number
    raise Untranslatable(f"no model of `{name.lstrip('.')}` on {describe(owner)}")


def node_cast(run: Run, name: str, classes: list[str], value: CxxValue) -> CxxValue:
    """`cast`, `dyn_cast` and `isa`."""
    if not isinstance(value, SDNode | SDValue) or not classes or (len(classes) > 1 and name != "isa"):
        raise Untranslatable(f"no model of `{name}` on {describe(value)}")
    node = SDNode(value) if isinstance(value, SDValue) else value
    if name != "dyn_cast_or_null":
        run.require(~node.null)
    if name == "cast":
        return nodes.cast(run, node.value, classes[0])
    holds = FALSE
    for node_class in classes:
        holds |= nodes.is_a(node.value, node_class)
    return Int(holds, BOOL) if name == "isa" else SDNode(node.value, classes[0], node.null | ~holds)
