"""Finds and applies the meaning of a node or an instruction: a `Meaning<>` record, or a built-in one."""

from collections.abc import Mapping, Sequence

from patsel.rules.model import Kind, Meaning, Tree, ValueType
from patsel.semantics import compare, floats, integer, memory, pseudo, shuffle
from patsel.semantics.call import Call, NodeMeaning
from patsel.semantics.effects import Effects
from patsel.semantics.registers import Execution, Immediate, Register
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported, Value, width_of
from patsel.terms import FALSE, Term, const

GENERIC: Mapping[str, NodeMeaning] = {
    f"ISD::{name}": meaning
    for part in (integer, compare, shuffle, memory, floats)
    for name, meaning in part.NODES.items()
}


class Interpreter:
    """Runs one side of a rule."""

    def __init__(self, target: Target, effects: Effects) -> None:
        self.target = target
        self.rules = target.rules
        self.effects = effects
        self.context = effects.world.context
        self.context.float_modes = target.float_modes
        self._expanding: list[Meaning] = []

    def type(self, name: str) -> ValueType:
        if name not in self.rules.types:
            raise Unsupported(f"type {name}")
        return self.rules.types[name]

    def call(self, tree: Tree, args: Sequence[Value]) -> Call:
        """The application of a node tree, whose operands other than symbols have the values `args`."""
        if tree.op not in self.rules.operators:
            raise Unsupported(tree.op)
        symbols = [self.rules.types.get(o.op, o.op) for o in tree.operands if o.kind is Kind.SYMBOL]
        return Call(self.effects, self.rules.operators[tree.op], [*map(self.type, tree.types)], args, symbols)

    def literal(self, tree: Tree) -> Value:
        type = self.type(tree.types[0])
        if type.lanes or type.kind != "int":
            raise Unsupported(f"a literal of type {type.name}")
        return Value.of(type, const(tree.value, width_of(type)))

    def apply(self, call: Call) -> Sequence[Value]:
        opcode = call.operator.opcode
        # A generic node's meaning is LLVM's to define: a file can't prove its rules by changing it.
        built_in = GENERIC.get(opcode) or self.target.node(opcode)
        if built_in is None:
            return self._apply_record(call)
        try:
            results = built_in(call)
        except (TypeError, ValueError, IndexError) as error:
            # A file may declare a known opcode with any profile at all.
            raise call.unsupported("has no meaning with these operands") from error
        if [result.type for result in results] != list(call.types):
            raise call.unsupported("has no meaning at these types")
        return results

    def _apply_record(self, call: Call) -> Sequence[Value]:
        records = self.rules.meanings.get(call.operator.opcode, [])
        wanted = (tuple(type.name for type in call.types), [arg.type.name for arg in call.args])
        for record in records:
            if (record.head.types, [operand.types[0] for operand in record.head.operands]) == wanted:
                results, call.undefined = self._expand(record, call.args)
                return results
        raise call.unsupported(f"has no meaning{' at these types' if records else ''}")

    def execute(self, run: Execution, types: Sequence[str] = ()) -> list[Register]:
        """The explicit results. `types`, those of its operands, pick among several `Meaning<>` records."""
        name = run.instruction.name
        if name in self.rules.meanings:
            results: Sequence[Term | Register] = self._execute_record(run, types)
        elif built_in := pseudo.INSTRUCTIONS.get(name) or self.target.instruction(name):
            results = built_in(run)
        else:
            raise Unsupported(name)
        if name not in pseudo.INSTRUCTIONS and len(results) != len(run.instruction.outputs):
            raise run.unsupported(f"has a meaning only with {len(results)} results")
        run.check_all_read()
        return [Register(self.context, name, r) if isinstance(r, Term) else r for r in results]

    def _execute_record(self, run: Execution, types: Sequence[str]) -> list[Register]:
        name = run.instruction.name
        records = self.rules.meanings[name]
        fitting = [r for r in records if [operand.types[0] for operand in r.head.operands] == list(types)]
        if not fitting and len(records) > 1:
            raise run.unsupported("has no meaning at these types")
        record = (fitting or records)[0]
        args = []
        for index, head in enumerate(record.head.operands):
            type, operand = self.type(head.types[0]), run.operand(index)
            if isinstance(operand, Immediate) and not run.instruction.inputs[index].register_class:
                args.append(Value.of(type, operand.read(width_of(type))))
            else:
                args.append(Value.of(type, self.target.read(self.context, operand, width_of(type))))
        results, undefined = self._expand(record, args)
        # What the body leaves free or poison, the hardware decides, and not in the rule's favour.
        run.undefined = self.context.settled(undefined)
        return [self.target.register(self.context, self.context.held(r, name), name) for r in results]

    def _expand(self, record: Meaning, args: Sequence[Value]) -> tuple[Sequence[Value], Term]:
        """The body's values, and when it is undefined."""
        if record in self._expanding:
            raise Unsupported(record.head.op, "has a meaning that refers to itself")
        named = {operand.names[0]: arg for operand, arg in zip(record.head.operands, args, strict=True)}
        undefined = FALSE

        def evaluate(tree: Tree) -> Sequence[Value]:
            nonlocal undefined
            if tree.guards or tree.kind not in (Kind.VALUE, Kind.INT, Kind.NODE):
                raise Unsupported(record.head.op, "has a meaning with a guard or an operand that is no value")
            if tree.kind is not Kind.NODE:
                return [self.literal(tree) if tree.kind is Kind.INT else named[tree.names[0]]]
            call = self.call(tree, [evaluate(o)[0] for o in tree.operands if o.kind is not Kind.SYMBOL])
            results = self.apply(call)
            undefined |= call.undefined
            return results

        self._expanding.append(record)
        try:
            results = evaluate(record.body)
        finally:
            self._expanding.pop()
        return results, undefined
