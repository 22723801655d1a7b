"""Evaluates a rule's result symbolically: runs its instructions on the source's inputs."""

from collections.abc import Mapping
from dataclasses import replace

from patsel.cxx.facts import Opaque, SameAddress
from patsel.refine.answers import Answers
from patsel.refine.source import FormEntry, Matched, SourceValues
from patsel.refine.trace import Line
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Kind, Operand, Tree
from patsel.rules.walk import walk
from patsel.semantics import nan_boxing, pseudo
from patsel.semantics.effects import Effects
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.registers import Execution, Immediate, OperandValue, Register
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported
from patsel.terms import FALSE, Term, concat, const, substitute, variables

_WIDEST_FLAG = 128


class ResultValues:
    def __init__(
        self,
        target: Target,
        effects: Effects,
        entry: Entry,
        source: SourceValues,
        answers: Answers,
        transforms: Mapping[Tree, Condition],
        shares: bool = False,
    ) -> None:
        """`transforms` holds the translated C++ of each SDNodeXForm in the entry.

        With `shares`, the result runs as patsel's matchers emit it, on which no proof may rely: equal
        instructions run once, and each sees what earlier ones left in physical registers.
        """
        self._shared: dict[Tree, tuple[OperandValue, str]] | None = {} if shares else None
        self._left: dict[str, Register] = {}
        self._interpreter = interpreter = Interpreter(target, effects)
        self._context = interpreter.context
        self._target = target
        self._world = effects.world
        self._source = source
        self._answers = answers
        self._transforms = transforms
        self._word, self._is_form = entry.word, isinstance(entry, FormEntry)
        self._replaces = entry.result.kind is not Kind.COMPLEX
        self._registers: dict[Matched, Register] = {}
        self.lines: list[Line] = []
        self.runs: list[Execution] = []
        self.carry_out: Term | None = None
        self.glue: dict[str, Register] = {}  # What it leaves in each register that the source writes.
        self.breaks_contract = FALSE  # When a ComplexPattern alternative's outputs violate its contract.
        self.contract: tuple[list[Term], str] = [], ""  # Those outputs, and the contract in words.
        self.repeats_access = FALSE  # When the result names a node whose access must happen only once.
        self._context.node = ""
        self.outputs = self._root(entry)

    def _root(self, entry: Entry) -> list[OperandValue]:
        """The operand that replaces each of the source's results."""
        tree, source = entry.result, self._source
        if tree.kind is Kind.COMPLEX:
            return self._contract(tree)
        if tree.kind is not Kind.INSTRUCTION:
            if source.carry_in is not None or source.carry_out is not None:
                raise Unsupported(entry.source.op, "has a carry, which only an instruction can take")
            if source.glue.written or not source.root.values:
                raise Unsupported(entry.source.op, "does more than give a value, so it needs an instruction")
            return [self._operand(tree)[0]]
        # LLVM copies to physical registers just before the root instruction, so only that one sees them.
        physical = {name: self._held(node, name) for name, node in source.physical.items()}
        physical = source.glue.read | physical
        flag = self._glue(tree) if source.carry_in is not None or source.carry_out is not None else ""
        if source.carry_in is not None:
            physical[flag] = self._target.registers.holding(self._context, source.carry_in, flag)
        outputs, run = self._instruction(tree, physical, len(source.root.values))
        for name in source.glue.written:
            self.glue[name] = (
                self._implicit(run, name) if name in run.instruction.implicit_defs else run.implicit(name)
            )
        if flag:
            self.carry_out = self._target.registers.read(self._context, self._implicit(run, flag), 1)
        explicit = outputs[: len(run.instruction.outputs)]
        if entry.output_order:
            outputs = explicit = [explicit[entry.output_order.index(n)] for n in sorted(entry.output_order)]
        if entry.result_registers:
            outputs = [*explicit, *(self._implicit(run, name) for name in entry.result_registers)]
        return outputs

    def _contract(self, tree: Tree) -> list[OperandValue]:
        """Applies a ComplexPattern's contract to the outputs of one of its alternatives."""
        model = self._target.complex_models.model(self._interpreter.rules.complex_patterns[tree.op])
        operands = [self._operand(operand) for operand in tree.operands]
        outputs = [operand for operand, _ in operands if not isinstance(operand, str)]
        type = self._interpreter.type(tree.types[0])
        self._context.contract_goal = self._source.root.value.bits
        holds, bits = model.contract(self._context, type, outputs)
        self.breaks_contract = ~holds
        self.contract = [o.value if isinstance(o, Immediate) else o.bits for o in outputs], model.promise
        labels = [label for _, label in operands]
        self.lines.append(Line(f"%{len(self.lines)}", tree.op, labels, [bits], type))
        return [self._target.registers.holding(self._context, bits, tree.op, type)]

    def _glue(self, tree: Tree) -> str:
        flag = next(iter(self._interpreter.rules.instructions[tree.op].implicit_defs), None)
        if flag is None:
            raise Unsupported(tree.op, "defines no register that could hold the carry")
        self._context.assume(f"glue carries in {flag}")
        return flag

    def _undefined_bits(self, node: Matched) -> list[Term]:
        """The node's undefined bits. If it also has defined ones, they count only in a rule with `freeze`."""
        found = [each for each in variables(node.value.bits) if each in node.undef] if node.undef else []
        return found if self._world.frozen or found == [node.value.bits] else []

    def _held(self, node: Matched, label: str) -> Register:
        anew = {
            each: self._world.undef_input(f"undefined bits of {label}", each.width)
            for each in self._undefined_bits(node)
        }
        value = replace(node.value, bits=substitute(node.value.bits, anew)) if anew else node.value
        bits = self._context.register_bits(value, label)
        if nan_boxing.may_be_boxed(self._target.rules, node.tree, value.type):
            return nan_boxing.BoxedRegister(self._context, label, bits, bits)
        return self._target.registers.holding(self._context, bits, label, value.type)

    def _implicit(self, run: Execution, register: str) -> Register:
        """An implicit result. A flag becomes a truth value, as it does when LLVM copies it out."""
        if register not in run.defined:
            reason = f"what {run.instruction.name} leaves in {register}, which its meaning doesn't say"
            return Register(self._context, register, self._context.new_opaque(register, _WIDEST_FLAG, reason))
        return self._target.registers.holding(self._context, run.defined[register], register)

    def _instruction(
        self, tree: Tree, physical: Mapping[str, Register], wanted: int
    ) -> tuple[list[OperandValue], Execution]:
        rules = self._interpreter.rules
        operands = [self._operand(operand) for operand in tree.operands]
        instruction = self._target.instructions[tree.op]
        for index, (field, (operand, label)) in enumerate(zip(instruction.inputs, operands, strict=False)):
            if isinstance(operand, Immediate) and operand.value.width == 1 and not field.register_class:
                # LLVM writes a true i1 immediate as -1, and patsel's matchers as 1. Both must be right.
                upper = operand.value & self._context.new_input(f"{field.name} is written as -1", 1)
                operands[index] = Immediate(concat(upper, operand.value)), label
        physical = {**self._left, **physical}
        run = Execution(
            self._interpreter.effects, rules, instruction, [value for value, _ in operands], physical
        )
        run.word_bits = rules.types[self._word].bits if self._word else 0
        types = [self._type_read(*each) for each in zip(instruction.inputs, tree.operands, strict=False)]
        outputs = self._interpreter.execute(run, types, tree.types)
        missing = max(0, min(wanted, len(tree.types)) - len(outputs))
        outputs += [self._implicit(run, name) for name in instruction.implicit_defs[:missing]]
        if tree.op not in pseudo.INSTRUCTIONS:  # A real instruction fixes undefined bits as it reads them.
            self._world.undef.difference_update(
                variables(*(o.bits for o, _ in operands if isinstance(o, Register)))
            )
        self.runs.append(run)
        if self._shared is not None:
            self._left |= {name: self._implicit(run, name) for name in instruction.implicit_defs}
        values = [output.read(output.written) for output in outputs if output.written]
        labels, type = [label for _, label in operands], rules.types.get(next(iter(tree.types), ""))
        self.lines.append(Line(f"%{len(self.lines)}", tree.op, labels, values, type))
        return list(outputs), run

    def _type_read(self, declared: Operand, given: Tree) -> str:
        """A register whose size varies with the hardware mode is read whole, even if it holds less."""
        rules, name = self._interpreter.rules, next(iter(given.types), "")
        registers, type = rules.register_classes.get(declared.register_class), rules.types.get(name)
        if self._word and self._is_form:  # C++ gives no types to the operands of what it builds.
            return self._word
        is_integer = type is not None and type.kind == "int"
        return self._word if self._word and is_integer and registers and registers.size_varies else name

    def _operand(self, tree: Tree) -> tuple[OperandValue, str]:
        """The operand, and how a trace spells it."""
        match tree.kind:
            case Kind.SYMBOL:
                return tree.op, tree.op
            case Kind.INT:
                width = self._interpreter.type(tree.types[0]).bits if tree.types else 0
                return Immediate(const(tree.value, width or 64)), str(tree.value)
            case Kind.REGISTER:
                return self._interpreter.physical(tree.op, next(iter(tree.types), self._word)), tree.op
            case Kind.VALUE:
                return self._value(self._source.named(tree.names[0]))
            case Kind.TRANSFORM:
                return self._transform(tree)
            case Kind.INSTRUCTION:
                if self._shared and tree in self._shared:
                    return self._shared[tree]
                outputs, run = self._instruction(tree, {}, 1)
                if tree.value >= len(outputs):  # Only C++ can use a result other than the first.
                    raise Unsupported(tree.op, "is used as a value, and has none")
                found = outputs[tree.value], self.lines[-1].name
                if self._shared is not None and run.instruction.is_pure and not self._reads_left(run):
                    self._shared[tree] = found
                return found
        raise Unsupported(tree.op, "has no meaning in a result")

    def _reads_left(self, run: Execution) -> bool:
        return not self._left.keys().isdisjoint(run.instruction.implicit_uses)

    def _value(self, node: Matched) -> tuple[OperandValue, str]:
        if node.tree.kind is Kind.SYMBOL:
            return node.label, node.label
        if node.tree.kind is Kind.COMPLEX:  # A ComplexPattern's name stands for its first output.
            node = node.operands[0]
        if node.operand is not None:
            return node.operand, node.label
        # A literal is a constant node, but a name on it doesn't make it an immediate: LLVM selects it.
        if node.constant and node.tree.kind is Kind.NODE and node.value.type.kind == "int":
            return Immediate(node.value.bits), node.label
        if self._replaces and node is self._source.root and (node.tree.kind is Kind.INT or node.operands):
            raise Unsupported("its result", "uses the node that it replaces")
        if not node.reusable:
            raise Unsupported(
                "its result", "uses by name a node that rests on an effect which the rule matches"
            )
        self.repeats_access |= node.unrepeatable
        if node not in self._registers or self._undefined_bits(node):
            self._registers[node] = self._held(node, node.label)
            if not (node.constant or node.may_be_immediate):
                self._registers[node].value = None
        return self._registers[node], node.label

    def _transform(self, tree: Tree) -> tuple[OperandValue, str]:
        condition = self._transforms[tree]
        if isinstance(condition.meaning, SameAddress):
            address = self._source.at(condition.path)
            return Immediate(address.value.bits), address.label
        bits = self._answers.value(condition, 64)
        subjects = [f"${part.names[0]}" for _, part in walk(tree) if part.kind is Kind.VALUE]
        self.lines.append(Line(f"%{len(self.lines)}", tree.op, subjects, [bits]))
        if isinstance(condition.meaning, Opaque) or condition.meaning.target_constant:
            return Immediate(bits), self.lines[-1].name
        return self._target.registers.holding(self._context, bits, tree.op), self.lines[-1].name
