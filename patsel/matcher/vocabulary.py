"""Builds the `Vocabulary` of operators and types that a DAG may use from the rules' records."""

from collections.abc import Iterator
from typing import Literal

from patsel.dag.model import ARG, ASSERTIONS
from patsel.dag.types import TypeTable
from patsel.dag.vocabulary import SYMBOL_TYPE, DagType, Signature, TypeConstraint, Vocabulary
from patsel.rules.model import Operator, RuleSet

_KINDS = {
    "SDTCisInt": "integer",
    "SDTCisFP": "floating",
    "SDTCisVec": "vector",
    "SDTCisPtrTy": "pointer",
    "SDTCVecEltisVT": "elements",
    "SDTCisSameAs": "same",
    "SDTCisVTSmallerThanOp": "narrower",
    "SDTCisOpSmallerThanOp": "narrower",
    "SDTCisEltOfVec": "element",
    "SDTCisSubVecOfVec": "part",
    "SDTCisSameNumEltsAs": "same_length",
    "SDTCisSameSizeAs": "size",
}
_OVERLOADED_TYPES = {
    SYMBOL_TYPE: "symbol",
    "iAny": "integer",
    "fAny": "floating",
    "vAny": "vector",
    **dict.fromkeys(("iPTR", "iPTRAny", "pAny"), "pointer"),
}
# Constraints that LLVM checks in C++ and leaves out of these nodes' type profiles.
_IMPLICIT_CONSTRAINTS = {
    "ISD::BITCAST": (TypeConstraint("size", 0, 1),),
    "ISD::SETCC": (TypeConstraint("condition", 3, 3),),
    "ISD::SELECT_CC": (TypeConstraint("condition", 5, 5),),
}
# The type profile of AssertZext and AssertSext omits their second operand, the asserted type.
_ASSERTION = (TypeConstraint("same", 0, 1), TypeConstraint("symbol", 2, 2), TypeConstraint("narrower", 2, 1))


def vocabulary_of(rules: RuleSet) -> Vocabulary:
    # Records with one opcode are one operation, so a property of any of them is a property of all.
    properties: dict[str, frozenset[str]] = {}
    for operator in rules.operators.values():
        properties[operator.opcode] = operator.properties | properties.get(operator.opcode, frozenset())
    operators = {name: _signature(o, properties[o.opcode], rules) for name, o in rules.operators.items()}
    first = {signature.opcode: signature for signature in reversed(operators.values())}
    for name, opcode in (("load", "LOAD"), ("store", "STORE")):
        if plain := first.get(f"ISD::{opcode}"):
            atomic = first.get(f"ISD::ATOMIC_{opcode}")
            alike = atomic is not None and atomic.positions("pointer") == plain.positions("pointer")
            ordered = atomic.name if atomic and alike else ""
            operators[name] = operators[plain.name] = plain._replace(atomic=ordered)
    aliases = {alias: operators[name] for alias, name in rules.aliases.items() if name in operators}
    # A scalable vector would pass for a fixed one, so a DAG may have one only if the rules are about them.
    held = (rules.types[name] for each in rules.register_classes.values() for name in each.types)
    has_scalable = any(each.scalable for each in held)
    types = TypeTable(
        (name, DagType(name, t.kind, t.bits, t.vector_length, t.element))
        for name, t in rules.types.items()
        if has_scalable or not t.scalable
    )
    operators |= {alias: each for alias, each in aliases.items() if alias not in operators}
    operators[ARG] = Signature(ARG, ARG, 1, 0)
    codes = frozenset(rules.condition_codes)
    return Vocabulary(operators, types, codes, frozenset(rules.intrinsics), rules.advice, rules.instructions)


def _signature(operator: Operator, properties: frozenset[str], rules: RuleSet) -> Signature:
    opcode, effect = operator.opcode, "SDNPHasChain" in properties
    if opcode in ASSERTIONS:
        return Signature(operator.name, opcode, 1, 2, _ASSERTION)
    memory: Literal["no", "may", "must"] = "no"
    if properties & {"SDNPMemOperand", "SDNPMayLoad", "SDNPMayStore"}:
        generic = opcode.startswith(("ISD::LOAD", "ISD::STORE", "ISD::ATOMIC_"))
        memory = "must" if generic and "SDNPMemOperand" in properties else "may"
    glue: Literal["no", "may", "must"] = "no"
    if properties & {"SDNPInGlue", "SDNPOptInGlue"}:
        # A node with a chain uses glue only for a register copy, which our DAGs omit, so it is optional.
        glue = "must" if "SDNPInGlue" in properties and not effect else "may"
    return Signature(
        operator.name,
        opcode,
        operator.results,
        max(0, operator.operands),
        (*_constraints(operator, rules), *_IMPLICIT_CONSTRAINTS.get(opcode, ())),
        operator.operands < 0 or "SDNPVariadic" in properties,
        effect,
        memory,
        glue,
        "SDNPOutGlue" in properties,
    )


def _constraints(operator: Operator, rules: RuleSet) -> Iterator[TypeConstraint]:
    for name, numbers, type in operator.constraints:
        if name != "SDTCisVT":
            if name in _KINDS and (not type or type in rules.types):
                yield TypeConstraint(_KINDS[name], numbers[0], numbers[-1], type)
        elif type in _OVERLOADED_TYPES:
            yield TypeConstraint(_OVERLOADED_TYPES[type], numbers[0], numbers[0])
        elif type in rules.types and rules.types[type].kind != "other":
            yield TypeConstraint("exact", numbers[0], numbers[0], type)
