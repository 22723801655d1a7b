"""Turns a rule's result, or an instruction that a target's C++ makes, into an action."""

from collections.abc import Callable, Collection
from itertools import chain, repeat

from patsel.matcher.plan import Action, Built, CannotPlan, Input, Slot, Step
from patsel.matcher.runtime.vertex import signed_bits
from patsel.rules.model import Entry, Instruction, Kind, RuleSet, Tree
from patsel.semantics.selection import Build, Output, Physical
from patsel.terms import Term, mask


class _Steps:
    def __init__(self, read: Collection[str] = ()) -> None:
        """`read` has the registers that some step reads implicitly."""
        self.steps: list[Step] = []
        self.inputs: dict[Input, Slot] = {}
        self.names: list[str] = []
        self._read = read
        self._writers: dict[str, int] = {}  # The step that last wrote each of those.
        self._made: dict[tuple[Step, tuple[int | None, ...]], int] = {}

    def take(self, input: Input, name: str) -> Slot:
        if input not in self.inputs:
            self.inputs[input] = Slot(len(self.inputs))
            self.names.append(name)
        return self.inputs[input]

    def add(self, instruction: Instruction, operands: tuple[Slot | int | str, ...], inner: bool) -> Slot:
        register = ""
        if inner and not instruction.outputs:
            if not instruction.implicit_defs:
                raise CannotPlan(f"`{instruction.name}` is an operand, but yields nothing")
            register = instruction.implicit_defs[0]
        step = Step(instruction.name, operands, register)
        # Equal instructions are emitted once, if their implicit inputs and results are still the same.
        key = step, tuple(map(self._writers.get, instruction.implicit_uses))
        written = [each for each in instruction.implicit_defs if each in self._read]
        index = self._made.get(key) if inner and instruction.is_pure else None
        if index is None or any(self._writers[each] != index for each in written):
            index = self._made[key] = len(self.steps)
            self.steps.append(step)
            self._writers |= dict.fromkeys(written, index)
        return Slot(index, True)


def result_action(
    rules: RuleSet, entry: Entry, resolve: Callable[[Tree, bool], Input | int]
) -> tuple[Action, tuple[Input, ...]]:
    """The action that emits the entry's result, and that action's inputs.

    `resolve` gives the input for a name or a transform, given whether it fills a field (an operand that
    takes no register). An `i1` true is 1 in a field and -1 elsewhere, as in the proofs.
    """
    used = [rules.instructions[name] for name in instructions_of(entry.result)]
    steps = _Steps({register for each in used for register in each.implicit_uses})

    def operand(tree: Tree, field: bool = False, inner: bool = True) -> Slot | int | str:
        if tree.kind is Kind.INT:
            width = rules.types[tree.types[0]].bits if tree.types else 0
            width = width if 0 < width < 64 else 64
            return signed_bits(tree.value & mask(width), 2 if field and width == 1 else width)
        if tree.kind in (Kind.SYMBOL, Kind.REGISTER):
            return tree.op
        if tree.kind is Kind.INSTRUCTION:
            instruction = rules.instructions[tree.op]
            fields = chain((not each.register_class for each in instruction.inputs), repeat(False))
            return steps.add(instruction, tuple(map(operand, tree.operands, fields)), inner)
        found = resolve(tree, field)
        return found if isinstance(found, int) else steps.take(found, _name(tree))

    last = operand(entry.result, inner=False)
    forwards = None if steps.steps else last
    action = Action(tuple(steps.steps), tuple(steps.names), forwards, _results(rules, entry))
    return action, tuple(steps.inputs)


def instructions_of(tree: Tree) -> list[str]:
    if tree.kind is not Kind.INSTRUCTION:
        return []
    return [tree.op, *chain.from_iterable(map(instructions_of, tree.operands))]


def _name(tree: Tree) -> str:
    return tree.names[0] if tree.names else _name(tree.operands[0]) if tree.operands else ""


def _results(rules: RuleSet, entry: Entry) -> tuple[int | str, ...]:
    if entry.result.kind is not Kind.INSTRUCTION:
        return ()
    instruction = rules.instructions[entry.result.op]
    defs = range(len(instruction.outputs))
    ordered = sorted(defs, key=entry.output_order.__getitem__) if entry.output_order else defs
    results: tuple[int | str, ...] = (*ordered, *entry.result_registers)
    return () if results == (*defs, *instruction.implicit_defs)[: len(results)] else results


def results_yielded(rules: RuleSet, entry: Entry) -> int:
    if entry.result.kind is not Kind.INSTRUCTION:
        return 1
    defs = len(rules.instructions[entry.result.op].outputs)
    return max(defs + len(entry.result_registers), len(entry.result.types))


def build_action(
    build: Build, resolve: Callable[[str | Term], Input], instructions: dict[str, Instruction]
) -> Built:
    """The action and inputs for a `Build`. Adds each instruction that it uses to `instructions`."""
    steps = _Steps()

    def operand(output: Output, inner: bool = True) -> Slot | int | str:
        if isinstance(output, Physical):
            return output.name
        if isinstance(output, Build):
            instructions.setdefault(output.instruction.name, output.instruction)
            return steps.add(output.instruction, tuple(map(operand, output.operands)), inner)
        if isinstance(output, Term) and output.is_const:
            return signed_bits(output.value, output.width)
        return steps.take(resolve(output), output if isinstance(output, str) else "")

    operand(build, inner=False)
    return Built(Action(tuple(steps.steps), tuple(steps.names)), tuple(steps.inputs))
