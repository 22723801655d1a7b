"""Reads the type profiles of SDNodes and the signatures of intrinsics."""

from functools import cache

from patsel.diagnostics import InputError
from patsel.frontend.records import fields
from patsel.frontend.records.names import describe
from patsel.frontend.records.ops import Constraint, NodeOp
from patsel.frontend.records.relations import Relations
from patsel.frontend.records.valuetypes import Types
from patsel.rules.model import Operator
from patsel.tablegen import Record

Listed = tuple[str, tuple[int, ...], str]

# The message of `SDTCisVTSmallerThanOp`. Inference recognizes that constraint by this object.
NAMED_TYPE_SMALLER = "{0} must name a type narrower than {1}"


class Profiles:
    def __init__(self, types: Types) -> None:
        self._types = types
        self._relations = relations = Relations(types)
        self._kinds = {"SDTCisInt": types.integers, "SDTCisFP": types.floats, "SDTCisVec": types.vectors}
        self._pairs = {
            "SDTCisSameAs": ("OtherOperandNum", None, "{0} and {1} must have one type"),
            "SDTCisVTSmallerThanOp": ("OtherOperandNum", relations.smaller, NAMED_TYPE_SMALLER),
            "SDTCisOpSmallerThanOp": ("BigOperandNum", relations.smaller, "{0} must be narrower than {1}"),
            "SDTCisEltOfVec": ("OtherOpNum", relations.element_of, "{0} must be an element of {1}"),
            "SDTCisSubVecOfVec": ("OtherOpNum", relations.part_of, "{0} must be a shorter vector than {1}"),
            "SDTCisSameNumEltsAs": (
                "OtherOperandNum",
                relations.same_length,
                "{0} and {1} must have as many lanes",
            ),
            "SDTCisSameSizeAs": ("OtherOperandNum", relations.same_size, "{0} and {1} must have one size"),
        }
        self._constraint = cache(self._read_constraint)

    def node(self, record: Record, name: str) -> NodeOp:
        profile = fields.one(record, "TypeProfile", "SDTypeProfile")
        read = [self._constraint(each) for each in fields.records(profile, "Constraints", "SDTypeConstraint")]
        operator = Operator(
            name,
            fields.text(record, "Opcode"),
            fields.count(profile, "NumResults"),
            max(-1, fields.integer(profile, "NumOperands")),
            frozenset(each.name for each in fields.records(record, "Properties")),
            tuple(listed for _, listed in read),
        )
        return NodeOp(record, operator, [constraint for constraint, _ in read])

    def _read_constraint(self, record: Record) -> tuple[Constraint, Listed]:
        types, value = self._types, fields.count(record, "OperandNum")
        if record.is_a("SDTCisPtrTy"):
            types.named("iPTR")  # Raises if `iPTR` isn't defined.
            return Constraint(value, types.pointers), ("SDTCisPtrTy", (value,), "")
        if record.is_a("SDTCisVT"):
            vt = fields.one(record, "VT", "ValueType")
            return Constraint(value, types.of(vt)), ("SDTCisVT", (value,), describe(vt))
        if record.is_a("SDTCVecEltisVT"):
            vt = fields.one(record, "VT", "ValueType")
            message = f"{{0}} must be a vector of {types.spell(types.of(vt))}"
            constraint = Constraint(value, types.of(vt), relation=self._relations.element_of, message=message)
            return constraint, ("SDTCVecEltisVT", (value,), describe(vt))
        for name, mask in self._kinds.items():
            if record.is_a(name):
                return Constraint(value, types.sets.plain(mask), is_kind=True), (name, (value,), "")
        for name, (field, relation, message) in self._pairs.items():
            if record.is_a(name):
                other = fields.count(record, field)
                constraint = Constraint(value, other=other, relation=relation, message=message)
                return constraint, (name, (value, other), "")
        raise InputError(f"{describe(record)} is not a kind of type constraint that is known", record.span)

    def intrinsic(self, record: Record, name: str) -> NodeOp:
        results = fields.records(record, "RetTypes", "LLVMType")
        signature = results + fields.records(record, "ParamTypes", "LLVMType")
        overloaded = [
            each
            for each in signature
            if each.is_a("LLVMPartiallyDependentType") or self._types.is_overload(_value_type(each))
        ]
        constraints, listed = [], []
        for value, each in enumerate(signature):
            # As in LLVM, a dependent type only repeats the kind of the overload: it isn't tied to it.
            index = _overload_index(each)
            if index is not None and (
                index >= len(overloaded) or _overload_index(overloaded[index]) is not None
            ):
                raise InputError(f"a type of {name} matches an overload that it doesn't have", record.span)
            vt = _value_type(each if index is None else overloaded[index])
            constraints.append(Constraint(value, self._types.of(vt)))
            listed.append(("SDTCisVT", (value,), vt.name))
        operands = len(signature) - len(results)
        operator = Operator(
            name, name, len(results), operands, _properties(record, bool(results)), tuple(listed)
        )
        return NodeOp(record, operator, constraints)


def _value_type(llvm_type: Record) -> Record:
    return fields.one(llvm_type, "VT", "ValueType")


def _overload_index(llvm_type: Record) -> int | None:
    """Which overloaded type of the intrinsic a type depends on. Up to LLVM 22 the field is `Number`."""
    if llvm_type.is_a("LLVMDependentType"):
        return fields.count(llvm_type, "OverloadIndex")
    return fields.count(llvm_type, "Number") if llvm_type.is_a("LLVMMatchType") else None


def _properties(intrinsic: Record, has_results: bool) -> frozenset[str]:
    listed = fields.records(intrinsic, "IntrProperties")
    stated = {each.name for each in listed}
    # `IntrRead<[...]>` and `IntrWrite<[...]>` list all the locations that the intrinsic may read or write.
    places = {
        kind: [fields.records(each, "MemLoc") for each in listed if each.is_a(kind)]
        for kind in ("IntrRead", "IntrWrite")
    }
    reads = not stated & {"IntrNoMem", "IntrWriteMem"} and all(places["IntrRead"])
    writes = not stated & {"IntrNoMem", "IntrReadMem"} and all(places["IntrWrite"])
    narrowing = {"IntrArgMemOnly", "IntrInaccessibleMemOnly", "IntrInaccessibleMemOrArgMemOnly"}
    confined = stated & narrowing or any(places.values())
    side_effects = "IntrHasSideEffects" in stated or (reads and writes and not confined)
    derived = {
        "SDNPMayLoad": reads,
        "SDNPMayStore": writes,
        "SDNPSideEffect": side_effects,
        "SDNPHasChain": reads or writes or side_effects or not has_results,
        "SDNPCommutative": "Commutative" in stated,
    }
    own = (each.name for each in fields.records(intrinsic, "Properties"))
    return frozenset(own) | {name for name, holds in derived.items() if holds}
