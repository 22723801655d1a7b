"""Finds and applies the meaning of a node or an instruction: a `Meaning<>` record, or a built-in one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from patsel.rules.bodies import AccessSpec, access_of, is_access
from patsel.rules.model import Kind, Meaning, Tree, ValueType
from patsel.semantics import identities, pseudo
from patsel.semantics.call import MemoryOperand, NodeCall, NodeMeaning
from patsel.semantics.context import WIRING_ONLY
from patsel.semantics.effects import Effects, World
from patsel.semantics.interfaces import TargetSemantics
from patsel.semantics.isd import compare, floats, integer, memory, shuffle
from patsel.semantics.orderings import SEQ_CST, ordering
from patsel.semantics.registers import Execution, Immediate, Register
from patsel.semantics.values import BIT, Unsupported, Value, width_of
from patsel.terms import FALSE, Term, any_of, const, ite

GENERIC: Mapping[str, NodeMeaning] = {
    f"ISD::{name}": meaning
    for part in (integer, compare, shuffle, memory, floats)
    for name, meaning in part.NODES.items()
}
_PLAIN_IMMEDIATE = re.compile(r"[if]\d+imm")


class Evaluated(NamedTuple):
    values: Sequence[Value]
    undefined: Term = FALSE
    carry_in: Term | None = None
    carry_out: Term | None = None


class Interpreter:
    """Evaluates the nodes or the instructions of one side of a rule."""

    def __init__(self, target: TargetSemantics, effects: Effects) -> None:
        self.target = target
        self.rules = target.rules
        self.effects = effects
        self.context = effects.world.context
        self.context.float_modes = target.meanings.float_modes
        self._expanding: list[Meaning] = []

    def type(self, name: str) -> ValueType:
        if found := self.rules.value_type(name):
            return found
        raise Unsupported(f"type {name}")

    def call(self, tree: Tree, args: Sequence[Value]) -> NodeCall:
        """Build the `NodeCall` for a node. `args` are the values of its operands other than symbols."""
        if tree.op not in self.rules.operators:
            raise Unsupported(tree.op)
        symbols = [self.rules.types.get(o.op, o.op) for o in tree.operands if o.kind is Kind.SYMBOL]
        types = [*map(self.type, tree.types)]
        return NodeCall(self.effects, self.rules.operators[tree.op], types, args, symbols)

    def literal(self, tree: Tree) -> Value:
        type = self.type(tree.types[0])
        if type.vector_length or type.kind != "int":
            raise Unsupported(f"a literal of type {type.name}")
        return Value.of(type, const(tree.value, width_of(type)))

    def apply(self, call: NodeCall) -> Sequence[Value]:
        first = len(self.effects.accesses)
        call.big_endian = partial(self.target.memory.big_endian, self.context)
        results = self._apply(call)
        if memory := call.memory:
            invariant = memory.invariant | self.target.memory.is_constant(memory.space)
            self.effects.amend(first, ordering=memory.ordering, volatile=memory.volatile, invariant=invariant)
        return results

    def _apply(self, call: NodeCall) -> Sequence[Value]:
        opcode = call.operator.opcode
        built_in = GENERIC.get(opcode) or self.target.meanings.node(opcode)
        if built_in is None:
            return self._apply_record(call)
        try:
            results = built_in(call)
        except (TypeError, ValueError, LookupError) as error:
            # A file may declare a known opcode with any profile at all.
            raise call.unsupported("has no meaning with these operands") from error
        if [result.type for result in results] != list(call.types):
            raise call.unsupported("has no meaning at these types")
        return results

    def _apply_record(self, call: NodeCall) -> Sequence[Value]:
        records = self.rules.meanings.get(call.operator.opcode, [])
        wanted = (tuple(type.name for type in call.types), [arg.type.name for arg in call.args])
        for record in records:
            if (record.head.types, [operand.types[0] for operand in record.head.operands]) == wanted:
                if record.body.kind is Kind.INSTRUCTION:
                    return self._apply_instruction(call, record)
                body = self.expand(record, call.args, call.carry_given)
                results, call.undefined, carry_in, carry_out = body
                for glue, carry in (("SDNPInGlue", carry_in), ("SDNPOutGlue", carry_out)):
                    if glue in call.operator.properties and carry is None:
                        raise call.unsupported("has a meaning that doesn't say what its glue carries")
                call.carry_in = carry_in
                call.carry_out = carry_out if "SDNPOutGlue" in call.operator.properties else None
                return results
        raise call.unsupported(f"has no meaning{' at these types' if records else ''}")

    def _apply_instruction(self, call: NodeCall, record: Meaning) -> Sequence[Value]:
        """The results of a node that is an instruction, with no modifier set."""
        self.context.assume(WIRING_ONLY)
        if identities.is_uninterpreted(self.target, record):
            return identities.perform(call, record)
        named = {o.names[0]: arg for o, arg in zip(record.head.operands, call.args, strict=True)}
        args = [named[operand.names[0]] for operand in record.body.operands]
        types = [(arg.type.name,) for arg in args]
        for own in identities.records_of(self.target, record.body.op):
            # The body keeps its freedom here, which the instruction's own run then refines.
            if [o.types for o in own.head.operands] == types and own.body.types == record.head.types:
                results, call.undefined, _, _ = self.expand(own, args, as_node=True)
                return results
        instruction, registers = self.rules.instructions[record.body.op], self.target.registers
        names = [each.name for each in instruction.inputs]
        held = {
            name: registers.holding(self.context, self.context.frozen(arg), name, arg.type)
            for name, arg in zip(record.bare_inputs or names, args, strict=True)
        }
        if instruction.may_load or instruction.may_store or len(call.types) > len(instruction.outputs):
            raise call.unsupported(f"can be {instruction.name} only if a `Meaning<>` gives that its types")
        operands = [held.get(name) or self.target.meanings.unmodified(instruction, name) for name in names]
        outputs = self.execute(run := Execution(self.effects, self.rules, instruction, operands))
        call.undefined = run.undefined
        return [
            identities.as_node_result(call, n, registers.read(self.context, outputs[n], width_of(type), type))
            for n, type in enumerate(call.types)
        ]

    def execute(self, run: Execution, types: Sequence[str] = ()) -> list[Register]:
        """Return an instruction's explicit results. Its operands' `types` select among its `Meaning<>`s."""
        name, first = run.instruction.name, len(self.effects.accesses)
        if records := identities.records_of(self.target, name):
            if self.target.meanings.instruction(name):
                self.context.assume(f"{name} does what its `Meaning<>` says, and not what patsel knows of it")
            results: Sequence[Term | Register] = self._execute_record(run, records, types)
        elif built_in := pseudo.INSTRUCTIONS.get(name) or self.target.meanings.instruction(name):
            results = built_in(run)
        else:
            raise Unsupported(name)
        if name not in pseudo.INSTRUCTIONS and len(results) != len(run.instruction.outputs):
            raise run.unsupported(f"has a meaning only with {len(results)} results")
        run.check_all_read()
        self.effects.amend(first, instruction=first)
        if self.target.memory.is_ordered_later(run.instruction):
            self.effects.amend(first, ordering=SEQ_CST)
        return [Register(self.context, name, r) if isinstance(r, Term) else r for r in results]

    def _execute_record(
        self, run: Execution, records: Sequence[Meaning], types: Sequence[str]
    ) -> list[Register]:
        name, names = run.instruction.name, [each.name for each in run.instruction.inputs]

        def fits(record: Meaning) -> bool:
            given = dict(zip(names, types, strict=False))
            wanted = dict(zip(record.bare_inputs or names, record.head.operands, strict=True))
            return bool(types or not names) and all(
                given.get(key, tree.types[0]) == tree.types[0] for key, tree in wanted.items()
            )

        fitting = [*filter(fits, records)]
        if not fitting and len(records) > 1:
            raise run.unsupported("has no meaning at these types")
        record = (fitting or records)[0]
        modifiers = self.target.meanings.modifiers(run, record.bare_inputs) if record.bare_inputs else None
        args = []
        for key, operand in zip(record.bare_inputs or names, record.head.operands, strict=True):
            type = self.type(operand.types[0])
            bits = modifiers.source(key, type) if modifiers else None
            args.append(self._argument(run, names.index(key), type) if bits is None else Value.of(type, bits))
        uses, defs = run.instruction.implicit_uses, run.instruction.implicit_defs
        carry = (
            self.target.registers.read(self.context, run.implicit(uses[0]), 1)
            if uses and uses[0] in run.physical
            else None
        )
        accesses, events = self.effects.accesses, self.effects.events
        first, first_event = len(accesses), len(events)
        body = self.expand(record, args, carry)
        accesses[first:] = [replace(access, may_tear=not access.atomic) for access in accesses[first:]]
        # The hardware picks the bits that the body leaves free or poison, so they are inputs, not choices.
        as_inputs = self.context.choices_to_inputs
        undefined = any_of([body.undefined, *(event.free for event in events[first_event:])])
        run.forbid(as_inputs(undefined), "")
        events[first_event:] = [
            replace(event, operands={key: as_inputs(term) for key, term in event.operands.items()})
            for event in events[first_event:]
        ]
        if body.carry_out is not None and defs:
            carry_out = Value.of(BIT, body.carry_out, body.values[0].any_poison)
            run.defined[defs[0]] = self.context.register_bits(carry_out, defs[0])
        results = [(self.context.register_bits(each, name), each.type) for each in body.values]
        if modifiers and results:
            results[0] = modifiers.result(*results[0]), results[0][1]
        return [self.target.registers.holding(self.context, bits, name, type) for bits, type in results]

    def _argument(self, run: Execution, index: int, type: ValueType) -> Value:
        operand, declared, width = run.operand(index), run.instruction.inputs[index], width_of(type)
        field = self.rules.immediate_fields.get(declared.record)
        if field and isinstance(operand, Immediate):
            encoded = operand.read(field.bits)
            return Value.of(type, encoded.sext(width) if field.signed else encoded.zext(width))
        if (
            field or (operand.value is None and _PLAIN_IMMEDIATE.fullmatch(declared.record))
        ) and not declared.register_class:
            raise run.unsupported(f"has no meaning with a register as its immediate `{declared.name}`")
        if isinstance(operand, Immediate) and not declared.register_class:
            return Value.of(type, operand.read(width))
        return Value.of(type, self.target.registers.read(self.context, operand, width, type))

    def physical(self, name: str) -> Register:
        """The contents of a physical register that a result names as an operand."""
        known = self.target.registers.physical(self.context, name)
        return known or Interpreter(self.target, Effects(World(self.context)))._hardwired(name)

    def _hardwired(self, name: str) -> Register:
        """A register that always holds what its `Meaning<>` says."""
        records = self.rules.meanings.get(name, [])
        if len(records) != 1:
            raise Unsupported(f"register {name}", "has several meanings" if records else "has no meaning")
        body = self.expand(records[0], [])
        bits = self.context.register_bits(body.values[0].poisoned(body.undefined), name)
        return self.target.registers.holding(self.context, bits, name, body.values[0].type)

    def expand(
        self, record: Meaning, args: Sequence[Value], carry: Term | None = None, as_node: bool = False
    ) -> Evaluated:
        if record in self._expanding:
            raise Unsupported(record.head.op, "has a meaning that refers to itself")
        self._expanding.append(record)
        try:
            return self._evaluate(record, args, carry, as_node)
        finally:
            self._expanding.pop()

    def _evaluate(
        self, record: Meaning, args: Sequence[Value], carry: Term | None, as_node: bool
    ) -> Evaluated:
        """Evaluate the body of a `Meaning<>`. `carry` is the carry into its root, if that takes one."""
        named = {o.names[0]: arg for o, arg in zip(record.head.operands, args, strict=True)}

        def visit(tree: Tree) -> Evaluated:
            if tree.kind is Kind.SYMBOL:
                raise Unsupported(record.head.op, "has a meaning that is no value")
            if tree.kind is not Kind.NODE:
                return Evaluated([self.literal(tree) if tree.kind is Kind.INT else named[tree.names[0]]])
            operands = [visit(operand) for operand in tree.operands if operand.kind is not Kind.SYMBOL]
            if any(operand.carry_in is not None for operand in operands):
                raise Unsupported(record.head.op, "has a meaning that takes a carry below its root")
            call = self.call(tree, [operand.values[0] for operand in operands])
            call.carry_given, call.in_hardware = carry, bool(record.bare_inputs) and not as_node
            if is_access(self.rules, tree):
                self._prepare_access(call, access_of(self.rules, tree))
            values = self.apply(call)
            undefined = [operand.undefined for operand in operands]
            if call.operator.opcode == "ISD::SELECT" and not call.args[0].type.vector_length:
                # Unlike a DAG, a `Meaning<>` evaluates only the selected arm, so it can guard a division.
                test = call.args[0]
                picked = ite(test.bits.bit(0), undefined[1], undefined[2])
                undefined = [undefined[0], ite(test.any_poison, undefined[1] | undefined[2], picked)]
            return Evaluated(values, any_of([call.undefined, *undefined]), call.carry_in, call.carry_out)

        return visit(record.body)

    def _prepare_access(self, call: NodeCall, access: AccessSpec) -> None:
        space, alignment = const(access.space, 32), const(access.alignment, 64)
        locate = partial(self.target.memory.locate, self.context)
        call.memory = MemoryOperand(
            access.type, access.extension, space, alignment, locate, ordering(access.ordering)
        )
        if any(record.head.kind is Kind.INSTRUCTION for record in self._expanding):
            # In an instruction, poison and free bits are stored as arbitrary bits: inputs, not choices.
            call.args = [
                Value.of(arg.type, self.context.register_bits(arg, call.operator.name)) for arg in call.args
            ]
