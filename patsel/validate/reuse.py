"""Proves each kind of step once. A repeat builds no term, unless another step needs its value."""

from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from patsel.dag.code import Code, CodeOperand, Instruction
from patsel.dag.model import ARG, CONSTANTS, DagValue
from patsel.refine.obligation import Obligation, Outcome
from patsel.semantics.registers import Register
from patsel.terms import Term, const, substitute, variables
from patsel.validate.describe import Description, Known, NoWindow
from patsel.validate.steps import Validator
from patsel.validate.windows import (
    Constant,
    ConstantClass,
    Held,
    Parameter,
    Physical,
    Proved,
    Window,
    constant_in,
    cut_points,
    held_in,
    hold,
    prove_window,
)

_EXACT = 3  # How often a window is proved for single constants, before it is for classes of them.


class _Reused(NamedTuple):
    proved: Proved
    step: Description
    classes: tuple[ConstantClass, ...]
    results: Sequence[str]  # The registers.


class StepReuse:
    """Stands in for `Validator.step`, which it falls back on."""

    def __init__(self, proof: Validator, code: Code) -> None:
        self.count = 0
        self._proof = proof
        self._nodes = nodes = proof.dag.nodes
        self._held = {
            DagValue(index): (f"${node.id}", Held(node.types[0], divergent=node.divergent))
            for index, node in enumerate(nodes)
            if node.opcode == ARG
        }
        self._constants: dict[str, Constant] = {}
        self._glued = {
            each for n, node in enumerate(nodes) if node.glue is not None for each in (n, node.glue)
        }
        self._effects = {*proof.source.effects}
        ordered = self._glued | self._effects | {index for index, node in enumerate(nodes) if node.memory}
        self._known = Known(nodes, self._held, self._constants, ordered, self._is_private)
        operands = chain.from_iterable(each.operands for each in code.instructions)
        self._readers = Counter(chain(operands, code.roots.values(), *(defs for _, _, defs in code.repeats)))
        defs = [name for each in code.instructions for name in each.defs if name.startswith("%")]
        self._is_ssa = len(defs) == len({*defs})
        self._proofs: dict[tuple[Window, tuple[ConstantClass, ...]], Proved | None] = {}
        self._seen: Counter[Window] = Counter()
        self._reused: dict[int, _Reused] = {}  # By node, the steps whose results have no terms yet.
        self._producers: dict[CodeOperand, int] = {}  # The node of each of their registers.
        self._private: set[int] = set()  # The inner nodes whose choices a window has made.
        self._physical: Physical = ()
        self._is_between_steps = self._is_ssa
        proof.source.recall = self._recall

    def _is_private(self, index: int) -> bool:
        return self._proof.uses[index] == 1 and not self._is_done(index)

    def _is_done(self, index: int) -> bool:
        return index in self._reused or index in self._proof.source.values

    def step(self, index: int | None, run: Sequence[Instruction]) -> Generator[Obligation, Outcome, object]:
        """Returns None if the step isn't proved."""
        if index in self._private:
            return None  # A second evaluation could choose otherwise.
        if index is not None and self._is_between_steps:
            if self._nodes[index].opcode in CONSTANTS and not run[0].opcode and len(run) == 1:
                return True  # Whoever reads the earlier register sees its constant.
            if (yield from self._by_window(index, run)):
                self.count += 1
                return True
        return (yield from self._in_place(index, run))

    def _by_window(self, index: int, run: Sequence[Instruction]) -> Generator[Obligation, Outcome, bool]:
        last, before = run[-1], self._proof.source.before.get(index)
        if not last.opcode or index in self._glued or self._is_done(index):
            return False
        if len(last.defs) < len(self._nodes[index].types) or not (before is None or self._is_done(before)):
            return False
        run = run if len(run) == 1 else [each for each in run if each.opcode]
        trusted = (
            last.rule if last.rule >= 0 and self._proof.setting.target.rules.rules[last.rule].trusted else -1
        )
        try:
            step = Description(self._known, index, run, True)
        except NoWindow:
            return False
        window = Window(step.root, index in self._effects, step.code, self._physical, trusted)
        if step.parameters:
            self._seen[window] = seen = self._seen[window] + 1
            for classes in step.classes() if seen > _EXACT and step.is_linear and trusted < 0 else ():
                if proved := (yield from self._proved(window, classes)):
                    return self._apply(index, run, step, proved, classes)
            step = Description(self._known, index, run, False)
            window = Window(step.root, window.is_effect, step.code, self._physical, trusted)
        proved = self._proofs.get((window, ())) or (yield from self._proved(window, ()))
        return proved is not None and self._apply(index, run, step, proved, ())

    def _proved(
        self, window: Window, classes: tuple[ConstantClass, ...]
    ) -> Generator[Obligation, Outcome, Proved | None]:
        if (key := (window, classes)) not in self._proofs:
            self._proofs[key] = yield from prove_window(self._proof.setting, window, classes)
        return self._proofs[key]

    def _apply(
        self,
        index: int,
        run: Sequence[Instruction],
        step: Description,
        proved: Proved,
        classes: tuple[ConstantClass, ...],
    ) -> bool:
        """Records what the step leaves behind. Returns False if that isn't all that later steps read."""
        context, results = self._proof.context, run[-1].defs[: len(proved.results)]
        is_constant = self._nodes[index].opcode in CONSTANTS
        if proved.hidden or proved.constants or is_constant:
            names = {short: str(name) for name, short in step.names.items()}
            constants = {names[short]: _fixed(each, step) for short, each in proved.constants}
            inside = Counter(chain.from_iterable(each.operands for each in run)) if proved.hidden else {}
            if any(self._readers[names[each]] > inside.get(names[each], 0) for each in proved.hidden):
                return False
            if is_constant and results[0] not in constants:
                return False
            self._constants |= constants
        if not is_constant:
            self._reused[index] = _Reused(proved, step, classes, results)
            for number, name in enumerate(results):
                self._held[DagValue(index, number)] = name, proved.results[number]
                self._producers[name] = index
        self._private.update(step.private)
        if proved.physical:
            for name, constant in proved.physical:
                self._proof.result.physical[name] = Register(
                    context, name, _term(constant) if constant else None
                )
            self._physical = tuple((dict(self._physical) | dict(proved.physical)).items())
        context.assumptions |= proved.proof.context.assumptions
        context.approximations |= proved.proof.context.approximations
        return True

    def _in_place(
        self, index: int | None, run: Sequence[Instruction]
    ) -> Generator[Obligation, Outcome, list[int] | None]:
        proof, registers = self._proof, self._proof.result.registers
        self.recall_registers(name for each in run for name in (*each.operands, *each.defs))
        cut = yield from proof.step(index, run)
        if index is not None and self._nodes[index].opcode not in CONSTANTS:
            for number in cut or ():
                name, value = run[-1].defs[number], proof.source.values[index][number]
                if name.startswith("%"):
                    self._held[DagValue(index, number)] = name, held_in(registers[name], value)
        for name in (
            name for each in run for name in each.defs if name.startswith("%") and name in registers
        ):
            if constant := constant_in(registers[name]):
                self._constants[name] = constant
        self._physical = tuple((name, constant_in(each)) for name, each in proof.result.physical.items())
        has_branch = any(side.branches for side in proof.effects)
        self._is_between_steps = index is not None and self._is_ssa and not has_branch
        return cut

    def recall_registers(self, names: Iterable[CodeOperand]) -> None:
        """Gives terms to those of the registers that a reused step has set."""
        proof, registers = self._proof, self._proof.result.registers
        for name in names:
            if name in self._producers:
                self._recall(self._producers[name])
            elif isinstance(name, str) and name in self._constants and name not in registers:
                registers[name] = Register(proof.context, name, _term(self._constants[name]))

    def _recall(self, index: int) -> bool:
        """Cuts the node's results, if its step was reused."""
        if (reused := self._reused.pop(index, None)) is None:
            return False
        proof, proved, values = self._proof, reused.proved, []
        for name, held, outputs in zip(reused.results, proved.results, proved.outputs, strict=True):
            values.append(hold(proof, name, held, terms := cut_points(proof, held)))
            for variable, output in zip(terms, outputs, strict=True):
                if not variable.is_const:
                    proof.deferred[variable] = partial(self._translated, reused, output)
        proof.source.values[index] = values
        return True

    def _translated(self, reused: _Reused, term: Term) -> Term:
        """A window's term for one of its steps. A variable of the window's own may be anything."""
        proof, (proved, step, classes, _) = self._proof, reused
        known: dict[Term, Term] = {}
        for value, each in step.inputs.items():
            ours = proof.source.at(value)
            bits = (
                proof.result.registers[self._held[value][0]].read(each.held.written)
                if each.held.written
                else ours.bits
            )
            known |= zip(proved.inputs[each], (bits, *ours.poison), strict=False)
        for (number, _), free, constants in zip(step.parameters, proved.parameters, classes, strict=True):
            known[free] = const(number >> constants.low, constants.free)
        shared, context = proved.proof.context.shared_labels, proof.context
        return substitute(
            term,
            {
                each: known[each]
                if each in known
                else (context.shared_input if each.name in shared else context.new_input)(
                    each.name, each.width
                )
                for each in variables(term)
            },
        )


def _fixed(constant: Constant, step: Description) -> Constant:
    if isinstance(constant.value, Parameter):
        return Constant([*step.parameters][constant.value.number][0], constant.width)
    return constant


def _term(constant: Constant) -> Term:
    assert isinstance(constant.value, int)
    return const(constant.value, constant.width)
