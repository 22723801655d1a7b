"""Proves a `GINodeEquiv`: at each type, the node and the instruction that stands for it refine each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from patsel.refine.difference import stated
from patsel.refine.mir.case import IMMEDIATE_TYPE, Judgement, MirCase, Proof, Side, prove_cases
from patsel.refine.mir.profile import Profile
from patsel.refine.trace import Line
from patsel.refine.verdict import Status
from patsel.rules.mir import Equivalence
from patsel.rules.model import ValueType
from patsel.semantics.call import NodeCall
from patsel.semantics.context import WIRING_ONLY, Machine
from patsel.semantics.gisel.differences import PREDICATES
from patsel.semantics.gisel.opcode import GenericOpcode
from patsel.semantics.gisel.opcodes import OPCODES, VARIANTS
from patsel.semantics.gisel.signature import (
    ATTRIBUTE,
    IMMEDIATE,
    PREDICATE,
    as_register,
    register_type,
    size,
)
from patsel.semantics.gisel.typings import Shape, typings
from patsel.semantics.interpreter import GENERIC
from patsel.semantics.orderings import NOT_ATOMIC, SEQ_CST, is_possible
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported, Value
from patsel.terms import TRUE, any_of, const

_FROM_TABLE = "a G_ opcode means what patsel's table says; an equivalence shows that its node agrees"
_SAMPLED = "an equivalence is tried only at the usual types, and with a few immediates"
_FIELDS = ("I", "IfSignExtend", "IfZeroExtend", "IfFPExtend", "IfFPTrunc", "IfFloatingPoint", "IfConvergent")
_ROUNDING_ACCESSES = {"IfFPExtend": "G_FPEXTLOAD", "IfFPTrunc": "G_FPTRUNCSTORE"}


class _Mismatch(Exception):
    """The two sides differ in a way that no values are needed to show."""


class _Variant(NamedTuple):
    """One kind of node that the record covers, and the field that picks its opcode."""

    field: str = "I"
    extension: str = "none"  # How the node extends or truncates a byte in memory.


class _Instance(NamedTuple):
    variant: _Variant
    name: str
    opcode: GenericOpcode
    slots: Sequence[str]
    defs: int
    types: Sequence[ValueType]  # Of each operand's register, results first.
    node_types: Sequence[ValueType]
    immediate: int | None  # The predicate or the immediate, unless any is tried.
    code: str  # The node's condition code.
    is_atomic: bool


class EquivalenceProof:
    def __init__(self, target: Target, equivalence: Equivalence) -> None:
        self._target = target
        self._record = equivalence
        self._node = target.rules.operators[equivalence.node]
        self._operation = VARIANTS.get(self._node.opcode, self._node.opcode)

    def run(self, machines: Sequence[Machine]) -> Proof:
        try:
            instances = [each for variant in self._variants() for each in self._instances(variant)]
        except Unsupported as missing:
            return Judgement(Status.UNSUPPORTED, str(missing), missing=missing.subject)
        except _Mismatch as mismatch:
            return Judgement(Status.REFUTED, str(mismatch))
        builders = (partial(self._case, each, flipped) for each in instances for flipped in (False, True))
        found = yield from prove_cases(builders, machines, may_be_vacuous=False)
        name, owner = self._record.opcodes["I"], self._owner()
        is_own = self._target.generic_opcodes[name].node == self._operation
        if owner and not is_own and found.status is not Status.REFUTED:
            # Values don't tell all operations apart: some differ only in exceptions, or in taking pointers.
            return Judgement(Status.REFUTED, f"{self._node.name} is the operation of {owner}, not of {name}")
        if found.status is not Status.PROVED:
            return found
        assumed = (WIRING_ONLY,) if is_own else (*found.assumptions, _SAMPLED)
        return found._replace(assumptions=(*assumed, _FROM_TABLE))

    def _owner(self) -> str:
        """The opcode whose row in the table names this node."""
        return next(
            (name for name, o in self._target.generic_opcodes.items() if o.node == self._operation), ""
        )

    def _has_meaning(self, opcode: str) -> bool:
        target = self._target
        return (
            opcode in GENERIC or opcode in target.rules.meanings or target.meanings.node(opcode) is not None
        )

    def _variants(self) -> list[_Variant]:
        record, operation = self._record, self._operation
        if unknown := next((name for name in record.opcodes if name not in _FIELDS), ""):
            raise Unsupported(f"the field {unknown}")
        found = [_Variant()]
        if operation in ("ISD::LOAD", "ISD::STORE"):
            found.append(_Variant("I", "anyext"))
        if operation == "ISD::LOAD":
            found += [_Variant("IfSignExtend", "sext"), _Variant("IfZeroExtend", "zext")]
        if operation.startswith("ISD::INTRINSIC_"):
            found.append(_Variant("IfConvergent"))
        optional = ("IfFloatingPoint", *_ROUNDING_ACCESSES)
        found += [_Variant(name) for name in optional if name in record.opcodes]
        if operation == "ISD::SETCC" and "IfFloatingPoint" not in record.opcodes:
            found.append(_Variant("IfFloatingPoint"))
        return found

    def _instances(self, variant: _Variant) -> Iterator[_Instance]:
        record, node = self._record, self._node
        name = record.opcodes.get(variant.field, record.opcodes["I"])
        if (opcode := self._target.generic_opcodes.get(name)) is None:
            raise Unsupported(name)
        if not (self._has_meaning(node.opcode) or self._owner()):
            raise Unsupported(node.name)
        defs, uses = opcode.signature.counts(max(node.operands, node.results, 2))
        slots = opcode.signature.slots(defs, uses) or []
        profile = Profile(self._target.rules, node, slots, defs, variant.field == "IfFloatingPoint")
        if opcode.is_convergent is None and not profile.fits_counts(name):
            raise _Mismatch(f"{name} and {node.name} differ in their number of results or operands")
        shape = Shape(opcode.signature, [str(n) for n in range(len(slots))], slots)
        fixed = [(n, self._target.rules.types.get(slot)) for n, slot in shape.registers]

        def types_of(typing: dict[str, ValueType]) -> list[ValueType]:
            return [typing.get(each, IMMEDIATE_TYPE) for each in shape.names]

        def suits(typing: dict[str, ValueType]) -> bool:
            types = types_of(typing)
            # Only a scalar is extended in the same way by both sides.
            is_extended = variant.extension == "none" or (not types[0].vector_length and types[0].bits > 8)
            return opcode.is_convergent is not None or (is_extended and profile.types(types) is not None)

        tried = typings([shape], [(n, type) for n, type in fixed if type], suits, profile.written)
        if not tried:
            raise _Mismatch(f"no types suit both {name} and {node.name}")
        if opcode.node == node.opcode and opcode.meaning is None:
            tried = tried[:1] + tried[1:][-1:]  # Both sides run one function, so more types show nothing new.
        for types in map(types_of, tried):
            if node.opcode in ("ISD::SELECT", "ISD::VSELECT") and size(types[1]) > 1:
                continue  # Each target says in C++ what a wide condition holds.
            node_types = profile.types(types) or types
            for immediate, code in self._immediates(opcode, slots, types, node_types):
                for is_atomic in self._atomicities(name, opcode):
                    yield _Instance(
                        variant, name, opcode, slots, defs, types, node_types, immediate, code, is_atomic
                    )

    def _immediates(
        self,
        opcode: GenericOpcode,
        slots: Sequence[str],
        types: Sequence[ValueType],
        theirs: Sequence[ValueType],
    ) -> list[tuple[int | None, str]]:
        if PREDICATE in slots:
            column = 2 if theirs[-1].kind == "float" else 1
            named = [(each[column], each[0]) for each in self._record.predicates if each[column]]
            if unknown := next((name for name, _ in named if name not in PREDICATES), ""):
                raise Unsupported(f"the predicate {unknown}")
            if not named:
                raise Unsupported("its condition codes", "name no predicate")
            return [(PREDICATES[name], code) for name, code in named]
        return [(each, "") for each in opcode.samples(size(types[0]))] if opcode.samples else [(None, "")]

    def _atomicities(self, name: str, opcode: GenericOpcode) -> list[bool]:
        """Whether the instructions that the record matches are atomic. Raises unless its node is alike."""
        record, node = self._record, self._node
        matched = [False] if record.non_atomic_only else [True] if record.atomic_only else [False, True]
        if not opcode.has_memory_operand:
            if len(matched) == 1:
                raise _Mismatch(f"{name} has no memory operand to check")
            return [False]
        is_atomic = "ATOMIC" in node.opcode
        if self._operation not in ("ISD::LOAD", "ISD::STORE"):
            if is_atomic not in matched and node.opcode.startswith("ISD::"):
                raise _Mismatch(f"it matches no {name}, whose access is {'' if is_atomic else 'not '}atomic")
            return [is_atomic]
        if matched != [is_atomic]:
            ours, theirs = ("a plain", "atomic") if is_atomic else ("an atomic", "not atomic")
            raise _Mismatch(f"it matches {ours} {name}, and {node.name} is {theirs}")
        return matched

    def _case(self, instance: _Instance, flipped: bool, machine: Machine) -> MirCase:
        case, defs = MirCase(self._target, machine), instance.defs
        args = []
        for number, (slot, type) in enumerate(zip(instance.slots[defs:], instance.types[defs:], strict=True)):
            if slot in (IMMEDIATE, PREDICATE) and instance.immediate is not None:
                args.append(Value.of(type, const(instance.immediate, type.bits)))
            else:
                args.append(case.new_input(f"src{number}", type, may_be_poison=slot[0].isalpha()))
        sides = [self._instruction, self._as_node][:: -1 if flipped else 1]
        ours = sides[0](case, case.source, instance, args)
        case.end_source()
        theirs = sides[1](case, case.result, instance, args)
        is_strict = [each.startswith("ISD::STRICT_") for each in (instance.opcode.node, self._node.opcode)]
        if is_strict[0] != is_strict[1]:
            modes = ["follows the rounding mode" if each else "rounds to nearest" for each in is_strict]
            case.check.fail_if("only one of the two is strict", TRUE, stated(*modes[:: -1 if flipped else 1]))
        case.compare(ours, theirs)
        names = [instance.name, self._node.name][:: -1 if flipped else 1]
        shown = dict.fromkeys(
            t.name for s, t in zip(instance.slots, instance.types, strict=True) if s[0].isalpha()
        )
        case.title = " at ".join(filter(None, [f"{names[1]} for {names[0]}", ", ".join(shown)]))
        return case

    def _call(self, case: MirCase, side: Side, instance: _Instance, args: Sequence[Value]) -> NodeCall:
        """The node, with the instruction's operands as LLVM's importer pairs them."""
        defs = instance.defs
        profile = Profile(self._target.rules, self._node, instance.slots, defs)
        operands: list[Value] = []
        symbols: list[str | ValueType] = [instance.code] * bool(instance.code)
        for index, arg in enumerate(args, defs):
            if profile.is_type_operand(index) and instance.immediate:
                symbols.append(register_type(instance.immediate))
            elif instance.slots[index] not in (PREDICATE, ATTRIBUTE):
                operands.append(replace(arg, type=instance.node_types[index]))
        call = NodeCall(side.effects, self._node, instance.node_types[:defs], operands, symbols)
        if instance.opcode.has_memory_operand or "SDNPMemOperand" in self._node.properties:
            ordering = NOT_ATOMIC
            if instance.is_atomic:
                ordering = case.context.shared_input("atomic ordering", SEQ_CST.width)
                case.context.require(is_possible(ordering, self._node.opcode))
            moved = next(iter(instance.node_types), IMMEDIATE_TYPE)
            extension = instance.variant.extension
            call.memory = case.memory_operand(
                moved if extension == "none" else register_type(8), extension, ordering
            )
        return call

    def _instruction(
        self, case: MirCase, side: Side, instance: _Instance, args: Sequence[Value]
    ) -> list[Value]:
        opcode, types = instance.opcode, instance.types[: instance.defs]
        call = self._call(case, side, instance, args)
        if opcode.meaning or self._has_meaning(opcode.node):
            memory = call.memory
            if memory and instance.variant.extension == "none":
                memory = replace(memory, type=side.type_of(instance.slots[0], instance.types[0]))
            values = side.execute(instance.name, opcode, instance.slots, types, args, {}, memory)
        else:
            values = _uninterpreted(call, opcode.node, opcode.is_convergent)
        side.lines.append(Line("dst", instance.name, self._labels(case, args), values))
        return values

    def _as_node(self, case: MirCase, side: Side, instance: _Instance, args: Sequence[Value]) -> list[Value]:
        call, field = self._call(case, side, instance, args), instance.variant.field
        if field in _ROUNDING_ACCESSES:
            values = _uninterpreted(call, OPCODES[_ROUNDING_ACCESSES[field]].node, None)
        elif self._has_meaning(self._node.opcode):
            values = [replace(each, type=as_register(each.type)) for each in side.interpreter.apply(call)]
            side.undefined |= call.undefined
        else:
            calls = self._operation.startswith("ISD::INTRINSIC_")
            values = _uninterpreted(call, self._operation, field == "IfConvergent" if calls else None)
        labels = self._labels(case, args)
        side.lines.append(
            Line("dst", self._node.name, [*labels[1:], instance.code] if instance.code else labels, values)
        )
        return values

    @staticmethod
    def _labels(case: MirCase, args: Sequence[Value]) -> list[str]:
        return [f"$src{n}" if f"src{n}" in case.inputs else str(arg.bits.value) for n, arg in enumerate(args)]


def _uninterpreted(call: NodeCall, operation: str, is_convergent: bool | None) -> list[Value]:
    operands = {f"operand {number}": each.bits for number, each in enumerate(call.args)}
    if is_convergent is not None:
        operands["convergence"] = const(is_convergent, 1)
    poison = any_of(each.any_poison for each in call.args)
    result = call.effects.perform(operation, operands, poison)
    return [Value.of(as_register(type), result(type.bits), poison) for type in call.types]
