"""Finds and applies the meaning of a node or an instruction: a `Meaning<>` record, or a built-in one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from patsel.rules.model import Kind, Meaning, Tree, ValueType
from patsel.semantics import identities, nan_boxing, orderings, pseudo
from patsel.semantics.body import Body, Evaluated, Expansion
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.context import WIRING_ONLY
from patsel.semantics.effects import Access, Effects, World
from patsel.semantics.interfaces import TargetSemantics
from patsel.semantics.isd import compare, control, floats, integer, memory, shuffle
from patsel.semantics.registers import Execution, Immediate, ImplicitRegisters, Register
from patsel.semantics.values import BIT, LABEL, SPLATS, Unsupported, Value, splat, width_of
from patsel.terms import Term, any_of, const

GENERIC: Mapping[str, NodeMeaning] = {
    f"ISD::{name}": meaning
    for part in (integer, compare, shuffle, memory, floats, control)
    for name, meaning in part.NODES.items()
}
_PLAIN_IMMEDIATE = re.compile(r"[if]\d+imm")


class Interpreter:
    """Evaluates the nodes or the instructions of one side of a rule."""

    def __init__(self, target: TargetSemantics, effects: Effects, expansion: Expansion | None = None) -> None:
        self.target = target
        self.rules = target.rules
        self.effects = effects
        self.context = effects.world.context
        self.context.float_modes = target.meanings.float_modes
        self._expanding: list[Meaning] = []
        self.expansion = expansion or Expansion()

    def type(self, name: str) -> ValueType:
        if found := LABEL if name == LABEL.name else self.rules.value_type(name):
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
        if opcode in SPLATS:
            return [splat(opcode, call.type)]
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
        wanted = (
            tuple(type.name for type in call.types),
            [arg.type.name for arg in call.args],
            [*call.symbols],
        )
        for record in records:
            codes = [each.op for each in record.head.operands if each.kind is Kind.SYMBOL]
            types = [each.types[0] for each in record.head.operands if each.kind is not Kind.SYMBOL]
            if (record.head.types, types, codes) == wanted:
                if identities.is_uninterpreted(self.target, record):
                    return identities.perform(call, record, len(records) > 1)
                if record.body.kind is Kind.INSTRUCTION:
                    return self._apply_instruction(call, record)
                body = self.expand(record, call.args, call.carry_given, registers=call.registers)
                _check_glue(call, body, record.body.kind is Kind.OUTS)
                call.undefined, call.carry_in = body.undefined, body.carry_in
                call.carry_out = body.carry_out if "SDNPOutGlue" in call.operator.properties else None
                return body.values
        raise self._lacks_meaning(call.operator.name, bool(records))

    def _lacks_meaning(self, name: str, has_others: bool = False) -> Unsupported:
        if not has_others and (why := self.rules.misfits.get(name)):
            return Unsupported(name, f"doesn't fit its packaged meaning: {why}")
        return Unsupported(name, f"has no meaning{' at these types' * has_others}")

    def _apply_instruction(self, call: NodeCall, record: Meaning) -> Sequence[Value]:
        """The results of a node that is an instruction, with no modifier set."""
        self.context.assume(WIRING_ONLY)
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

    def execute(self, run: Execution, types: Sequence[str] = (), gives: Sequence[str] = ()) -> list[Register]:
        """Return an instruction's explicit results.

        Its operands' `types` select among its `Meaning<>`s, and then the types that it `gives`.
        """
        name, first = run.instruction.name, len(self.effects.accesses)
        if run.instruction.outputs or run.instruction.implicit_defs:
            self.effects.check_no_branch(name)
        if records := identities.records_of(self.target, name):
            if self.target.meanings.instruction(name):
                self.context.assume(f"{name} does what its `Meaning<>` says, and not what patsel knows of it")
            records = sorted(records, key=lambda each: any(map(str.__ne__, each.head.types, gives)))
            results: Sequence[Term | Register] = self._execute_record(run, records, types)
        elif built_in := pseudo.INSTRUCTIONS.get(name) or self.target.meanings.instruction(name):
            results = built_in(run)
        else:
            raise self._lacks_meaning(name)
        if name not in pseudo.INSTRUCTIONS and len(results) != len(run.instruction.outputs):
            raise run.unsupported(f"has a meaning only with {len(results)} results")
        run.check_all_read()
        self.effects.amend(first, instruction=first)
        if self.target.memory.is_ordered_later(run.instruction):
            self.effects.amend(first, ordering=orderings.SEQ_CST)
        outputs = [Register(self.context, name, r) if isinstance(r, Term) else r for r in results]
        for output in () if name in pseudo.INSTRUCTIONS else outputs:
            output.by_instruction, output.may_be_copy = True, run.instruction.has_inserter
        return outputs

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
        boxed = {each.name for each in run.instruction.inputs if each.register_class in self.rules.nan_boxed}
        args = []
        for key, operand in zip(record.bare_inputs or names, record.head.operands, strict=True):
            type = self.type(operand.types[0])
            bits = modifiers.source(key, type) if modifiers else None
            if key in boxed and record.checks_nan_box:
                bits = nan_boxing.unboxed(run.operand(names.index(key)), type)
            args.append(self._argument(run, names.index(key), type) if bits is None else Value.of(type, bits))
        uses, defs = run.instruction.implicit_uses, run.instruction.implicit_defs
        carry = (
            self.target.registers.read(self.context, run.implicit(uses[0]), 1)
            if uses and uses[0] in run.physical
            else None
        )
        accesses, events = self.effects.accesses, self.effects.events
        first, first_event = len(accesses), len(events)
        implicit, first_branch = ImplicitRegisters(dict(run.physical)), len(self.effects.branches)
        body = self.expand(record, args, carry, registers=implicit)
        for listed, verb, field, used in (
            (uses, "reads", "Uses", implicit.read),
            (defs, "writes", "Defs", implicit.written),
        ):
            if unlisted := [each for each in used if each not in listed]:
                raise run.unsupported(f"{verb} {unlisted[0]} by its meaning, but lacks it in `{field}`")
        _check_access_flags(run, accesses[first:])
        run.defined |= {key: self.context.register_bits(each, key) for key, each in implicit.written.items()}
        accesses[first:] = [self._ordered(run, record, args, access) for access in accesses[first:]]
        # The hardware picks the bits that the body leaves free or poison, so they are inputs, not choices.
        as_inputs = self.context.choices_to_inputs
        undefined = any_of([body.undefined, *(event.free for event in events[first_event:])])
        run.forbid(as_inputs(undefined), "")
        accesses[first:] = [
            each if each.written is None else replace(each, written=as_inputs(each.written))
            for each in accesses[first:]
        ]
        events[first_event:] = [
            replace(event, operands={key: as_inputs(term) for key, term in event.operands.items()})
            for event in events[first_event:]
        ]
        branches = self.effects.branches
        branches[first_branch:] = [(as_inputs(a), as_inputs(b)) for a, b in branches[first_branch:]]
        if body.carry_out is not None and defs:
            carry_out = Value.of(BIT, body.carry_out, body.values[0].any_poison)
            run.defined[defs[0]] = self.context.register_bits(carry_out, defs[0])
        results = [(self.context.register_bits(each, name), each.type) for each in body.values]
        if modifiers and results:
            results[0] = modifiers.result(*results[0]), results[0][1]
        held = [self.target.registers.holding(self.context, bits, name, type) for bits, type in results]
        for index, output in enumerate(run.instruction.outputs[: len(held)]):
            if output.register_class in self.rules.nan_boxed:
                held[index] = nan_boxing.BoxedRegister(self.context, name, held[index].bits)
        return held

    def _ordered(self, run: Execution, record: Meaning, args: Sequence[Value], access: Access) -> Access:
        if not (access.atomic or record.ordering):
            return replace(access, may_tear=True)
        given = access.ordering
        if record.ordering.startswith("$"):
            number = args[[each.names[0] for each in record.head.operands].index(record.ordering[1:])].bits
            given, is_valid = orderings.numbered(number)
            run.forbid(~is_valid, "has no such ordering")
        elif record.ordering:
            given = orderings.ordering(record.ordering)
        return replace(access, ordering=self.target.memory.strengthened(self.context, access, given))

    def _argument(self, run: Execution, index: int, type: ValueType) -> Value:
        operand, declared, width = run.operand(index), run.instruction.inputs[index], width_of(type)
        # A later pass lengthens a branch that doesn't reach its block.
        field = None if type is LABEL else self.rules.immediate_fields.get(declared.record)
        if field and isinstance(operand, Immediate):
            encoded = operand.read(field.bits)
            return Value.of(type, encoded.sext(width) if field.signed else encoded.zext(width))
        is_register = isinstance(operand, Register) and (operand.value is None or operand.by_instruction)
        is_field = self.rules.is_immediate(declared) or _PLAIN_IMMEDIATE.fullmatch(declared.record)
        if (field and not declared.register_class) or (is_register and is_field):
            raise run.unsupported(f"has no meaning with a register as its immediate `{declared.name}`")
        if isinstance(operand, Immediate) and not declared.register_class:
            return Value.of(type, operand.read(width))
        return Value.of(type, self.target.registers.read(self.context, operand, width, type))

    def physical(self, name: str, type: str = "") -> Register:
        """The contents of a physical register that a result names as an operand."""
        known = self.target.registers.physical(self.context, name)
        return known or Interpreter(self.target, Effects(World(self.context)), self.expansion)._hardwired(
            name, type
        )

    def _hardwired(self, name: str, type: str) -> Register:
        """A register that always holds what its `Meaning<>` says."""
        every = self.rules.meanings.get(name, [])
        records = [each for each in every if each.head.types == (type,)] or every
        if len(records) != 1:
            raise Unsupported(f"register {name}", "has several meanings" if records else "has no meaning")
        body = self.expand(records[0], [])
        bits = self.context.register_bits(body.values[0].poisoned(body.undefined), name)
        held = self.target.registers.holding(self.context, bits, name, body.values[0].type)
        held.value = None
        return held

    def expand(
        self,
        record: Meaning,
        args: Sequence[Value],
        carry: Term | None = None,
        as_node: bool = False,
        registers: ImplicitRegisters | None = None,
    ) -> Evaluated:
        """Evaluate the body of a `Meaning<>`. `carry` is the carry into its root, if that takes one."""
        if record in self._expanding:
            raise Unsupported(record.head.op, "has a meaning that refers to itself")
        if not self.expansion.meanings:
            self.expansion.nodes = 0
        self._expanding.append(record)
        self.expansion.meanings += 1
        try:
            self.expansion.check(record.head.op)
            in_instruction = any(each.head.kind is Kind.INSTRUCTION for each in self._expanding)
            in_hardware = bool(record.bare_inputs) and not as_node
            body = Body(
                self, record, args, carry, registers or ImplicitRegisters(), in_instruction, in_hardware
            )
            return body.evaluate()
        finally:
            self._expanding.pop()
            self.expansion.meanings -= 1


def _check_access_flags(run: Execution, accesses: Sequence[Access]) -> None:
    """TableGen asks for a flag on just one instruction of a result. One without it may be moved or merged."""
    instruction = run.instruction
    if any(each.written is not None for each in accesses):
        flag = "" if instruction.may_store or instruction.has_side_effects else "mayStore"
    else:
        flag = "mayLoad" if accesses and instruction.is_pure else ""
    if flag:  # Opaque, so that a rule whose access is wrong anyway is still refuted.
        where = (
            f"where LLVM moves {instruction.name}, which accesses memory by its meaning but lacks `{flag}`"
        )
        run.forbid(run.context.opaque_bit(where), "")


def _check_glue(call: NodeCall, body: Evaluated, is_list: bool) -> None:
    """Only glue keeps a register from one node to the next. A list in `outs` says all that it carries."""
    properties, registers = call.operator.properties, call.registers
    if registers.read and properties.isdisjoint(("SDNPInGlue", "SDNPOptInGlue")):
        raise call.unsupported(f"reads {min(registers.read)} by its meaning, so it needs SDNPInGlue")
    if registers.written and "SDNPOutGlue" not in properties:
        raise call.unsupported(f"writes {min(registers.written)} by its meaning, so it needs SDNPOutGlue")
    takes = is_list or registers.read or body.carry_in is not None
    gives = is_list or registers.written or body.carry_out is not None
    if ("SDNPInGlue" in properties and not takes) or ("SDNPOutGlue" in properties and not gives):
        raise call.unsupported("has a meaning that doesn't say what its glue carries")
