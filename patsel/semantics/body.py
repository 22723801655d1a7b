"""Evaluates the body of a `Meaning<>` on the values of its operands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

from patsel.rules.bodies import ACCESS_SIZE, FLAGS, access_of, definitions, is_access
from patsel.rules.model import Kind, Meaning, Tree, ValueType
from patsel.semantics.call import MemoryOperand, NodeCall
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Effects
from patsel.semantics.interfaces import TargetSemantics
from patsel.semantics.orderings import ordering
from patsel.semantics.registers import ImplicitRegisters, Register
from patsel.semantics.rounding import decoded
from patsel.semantics.values import Unsupported, Value, width_of
from patsel.terms import FALSE, TRUE, Term, any_of, const, ite

# The limits on one meaning, with all those that it uses.
MAX_MEANINGS = 16
MAX_NODES = 100_000
MAX_DEPTH = 100

_FLOAT_CONTROLS = ("Patsel::ROUNDING", "Patsel::CANONICAL_NAN")  # As in Floats.td.


class Evaluated(NamedTuple):
    values: Sequence[Value]
    undefined: Term = FALSE
    carry_in: Term | None = None
    carry_out: Term | None = None


class Expansion:
    """Counts what one use of a meaning evaluates. Meanings that use each other can grow exponentially."""

    def __init__(self) -> None:
        self.meanings = self.depth = self.nodes = 0

    def check(self, subject: str) -> None:
        if self.meanings > MAX_MEANINGS:
            raise Unsupported(subject, f"is in meanings that use each other more than {MAX_MEANINGS} deep")
        if self.depth > MAX_DEPTH or self.nodes > MAX_NODES:
            limit = f"{MAX_NODES:,} nodes, {MAX_DEPTH} deep"
            raise Unsupported(subject, f"is in a meaning that is too large: the limit is {limit}")


class Nodes(Protocol):
    """What a body needs of the interpreter."""

    target: TargetSemantics
    context: ProofContext
    effects: Effects
    expansion: Expansion

    def type(self, name: str) -> ValueType: ...
    def literal(self, tree: Tree) -> Value: ...
    def physical(self, name: str, type: str = "") -> Register: ...
    def call(self, tree: Tree, args: Sequence[Value]) -> NodeCall: ...
    def apply(self, call: NodeCall) -> Sequence[Value]: ...


@dataclass
class Body:
    nodes: Nodes
    record: Meaning
    args: Sequence[Value]
    carry: Term | None
    registers: ImplicitRegisters
    in_instruction: bool  # It is an instruction's meaning, or that of a node in one.
    in_hardware: bool  # As `NodeCall.in_hardware`.

    def __post_init__(self) -> None:
        operands = (each for each in self.record.head.operands if each.kind is not Kind.SYMBOL)
        self._named = {o.names[0]: Evaluated([arg]) for o, arg in zip(operands, self.args, strict=True)}
        self._events = 0  # How many nodes with a chain have had an uninterpreted effect.

    def evaluate(self) -> Evaluated:
        tree = self.record.body
        if tree.kind is not Kind.OUTS:
            return self._visit(tree)
        values: list[Value] = []
        undefined = FALSE
        for step in tree.operands:
            found = self._operand(step.operands[0] if step.kind is Kind.SET else step)
            undefined |= found.undefined
            if step.kind is Kind.SET:
                self.registers.written[step.op] = found.values[0]
            else:
                values += found.values[: len(step.types)]
        return Evaluated(values, undefined)

    def _operand(self, tree: Tree) -> Evaluated:
        if (found := self._visit(tree)).carry_in is not None:
            raise Unsupported(self.record.head.op, "has a meaning that takes a carry below its root")
        return found

    def _visit(self, tree: Tree) -> Evaluated:
        if tree.names and tree.names[0] in self._named:
            return self._named[tree.names[0]]
        if tree.names and not tree.operands:  # A fragment may put a use before the node that it names.
            return self._visit(definitions(self.record.body)[tree.names[0]])
        match tree.kind:
            case Kind.INT:
                return Evaluated([self.nodes.literal(tree)])
            case Kind.REGISTER:
                return Evaluated([self._register(tree.op, self.nodes.type(tree.types[0]))])
            case Kind.NODE:
                expansion = self.nodes.expansion
                expansion.nodes += 1
                expansion.depth += 1
                try:
                    expansion.check(self.record.head.op)
                    found = self._node(tree)
                finally:
                    expansion.depth -= 1
                self._named |= dict.fromkeys(tree.names, found)
                return found
        raise Unsupported(self.record.head.op, "has a meaning that is no value")

    def _register(self, name: str, type: ValueType) -> Value:
        target, context = self.nodes.target, self.nodes.context
        is_hardwired = name in target.rules.meanings
        held = self.nodes.physical(name, type.name) if is_hardwired else self.registers.get(context, name)
        return Value.of(type, target.registers.read(context, held, width_of(type), type))

    def _controlled(self, tree: Tree) -> Evaluated:
        """The first operand, computed in a rounding mode or with canonical NaNs."""
        context, undefined = self.nodes.context, FALSE
        outer = context.float_control
        if given := [*map(self._operand, tree.operands[1:])]:
            operand, *numbers = (each.values[0] for each in given)
            mode, is_valid = decoded(context, operand.bits, [each.bits for each in numbers])
            undefined = any_of([~is_valid, operand.any_poison, *(each.undefined for each in given)])
            context.float_control = outer._replace(rounding=mode)
        else:
            context.float_control = outer._replace(has_canonical_nan=True)
        try:
            found = self._operand(tree.operands[0])
        finally:
            context.float_control = outer
        return Evaluated(found.values[:1], found.undefined | undefined)

    def _done(self) -> object:
        """What the body has done so far, other than compute values and access memory."""
        return dict(self.registers.written), len(self.nodes.effects.branches), self._events

    def _node(self, tree: Tree) -> Evaluated:
        if (opcode := self.nodes.target.rules.operators[tree.op].opcode) in _FLOAT_CONTROLS:
            return self._controlled(tree)
        if opcode == ACCESS_SIZE:
            if self.in_instruction or (size := self.nodes.context.own_size) is None:
                raise Unsupported(tree.op, "has a meaning only in that of a node which a rule matches")
            return Evaluated([Value.of(self.nodes.type(tree.types[0]), size)])
        trees = [each for each in tree.operands if each.kind is not Kind.SYMBOL]
        operands, before = [*map(self._operand, trees[:1])], self._done()
        operands += map(self._operand, trees[1:])
        if opcode == "ISD::SELECT" and before != self._done():
            reason = "has a meaning that writes, branches or has an effect under a `select`"
            raise Unsupported(self.record.head.op, reason)
        call = self.nodes.call(tree, [operand.values[0] for operand in operands])
        call.carry_given, call.in_hardware = self.carry, self.in_hardware
        call.registers = ImplicitRegisters(self.registers.before)
        call.flags = {FLAGS[each.name]: TRUE for each in tree.guards if each.name in FLAGS}
        if is_access(self.nodes.target.rules, tree):
            self._prepare_access(call, tree)
        events = len(call.effects.events)
        values = self.nodes.apply(call)
        self._events += call.has_chain and len(call.effects.events) > events
        self.registers.read |= call.registers.read
        self.registers.written |= call.registers.written
        undefined = [operand.undefined for operand in operands]
        if call.operator.opcode == "ISD::SELECT" and not call.args[0].type.vector_length:
            # Unlike a DAG, a `Meaning<>` evaluates only the selected arm, so it can guard a division.
            test = call.args[0]
            picked = ite(test.bits.bit(0), undefined[1], undefined[2])
            undefined = [undefined[0], ite(test.any_poison, undefined[1] | undefined[2], picked)]
        return Evaluated(values, any_of([call.undefined, *undefined]), call.carry_in, call.carry_out)

    def _prepare_access(self, call: NodeCall, tree: Tree) -> None:
        target, context = self.nodes.target, self.nodes.context
        access = access_of(target.rules, tree)
        space, alignment = const(access.space, 32), const(access.alignment, 64)
        locate = partial(target.memory.locate, context)
        extension = target.extension_of(call.operator.opcode, access.extension)
        call.memory = MemoryOperand(
            access.type, extension, space, alignment, locate, ordering(access.ordering)
        )
        if self.in_instruction:
            # In an instruction, poison and free bits are stored as arbitrary bits: inputs, not choices.
            call.args = [
                Value.of(arg.type, context.register_bits(arg, call.operator.name)) for arg in call.args
            ]
