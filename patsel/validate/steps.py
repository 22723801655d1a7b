"""The steps of a selection's proof. Each proves a node's value equal to its register, and then cuts both."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from patsel.dag.code import Instruction
from patsel.dag.model import ARG, Dag
from patsel.refine.build import Formula, build_obligation, renamed
from patsel.refine.check import RefinementCheck
from patsel.refine.difference import undefined
from patsel.refine.obligation import Answer, Obligation, Outcome
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.registers import Register
from patsel.semantics.rounding import open_rounding
from patsel.semantics.target import Target
from patsel.semantics.values import Value
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, variables
from patsel.validate.code_values import CodeValues
from patsel.validate.dag_values import DagValues

Proof: TypeAlias = Generator[Obligation, Outcome, bool]

# How many levels of cut points to expand, since a guard may have used the known bits of those nodes.
_DEPTHS = (0, 2, 7)


class Setting(NamedTuple):
    """What all steps of one DAG's proof assume."""

    target: Target
    machine: Machine
    modes: Mapping[str, int]  # The subtarget facts and float modes that the matcher assumed.
    opcodes: Collection[str]  # Those of the whole DAG.


class Validator:
    def __init__(self, setting: Setting, dag: Dag) -> None:
        self.dag = dag
        self._target = target = setting.target
        self.context = context = ProofContext(setting.machine)
        target.registers.run_alone(context)
        modes = {key: target.meanings.answer(context, key).eq(value) for key, value in setting.modes.items()}
        self.modes = all_of(modes.values())
        # Most of the modes are true by themselves, so another validator needn't ask again.
        self.setting = setting._replace(modes={k: setting.modes[k] for k in modes if modes[k] is not TRUE})
        self.indices = {node.id: index for index, node in enumerate(dag.nodes)}
        unused = Effects(World(context))
        self.source = DagValues(dag, Interpreter(target, unused))
        self.result = CodeValues(Interpreter(target, unused), lambda id: self.source.of(self.indices[id])[0])
        open_rounding(context, setting.opcodes)
        self.definitions: dict[Term, Term] = {}  # The term that each cut point's variable stands for.
        self.deferred: dict[Term, Callable[[], Term]] = {}  # The definitions that are made only if needed.
        self._cuts = itertools.count()
        self.uses = Counter([o.node for node in dag.nodes for o in node.operands if not isinstance(o, str)])
        self.uses.update(root.node for root in dag.roots.values())
        self._shared: set[Term] = set()  # The variables of nodes that are folded into several users.
        self._spent: set[Term] = set()  # The choices that an earlier step has made.
        self._zeroed: set[Term] = set()  # Those of `_spent` that were made as 0.
        self._begin()

    def _begin(self) -> None:
        """Starts a step. Memory is equal on both sides by now, so the step treats it as arbitrary."""
        before = self.source.interpreter.effects.world
        world = World(self.context, undef=before.undef, frozen=before.frozen)
        self.effects = Effects(world), Effects(world)
        # What follows a branch may not run, in any later step.
        self.effects[0].branches += self.source.interpreter.effects.branches
        self.effects[1].branches += self.result.interpreter.effects.branches
        self.source.interpreter.effects, self.result.interpreter.effects = self.effects
        self.source.undefined.clear()
        self.result.undefined.clear()
        self.context.constraints = TRUE

    def effects_check(self) -> RefinementCheck:
        check = RefinementCheck(*self.effects)
        check.fail_if(
            "the code has undefined behaviour",
            any_of(self.result.undefined),
            undefined("one of its instructions"),
        )
        check.compare_effects()
        return check

    def value_check(self, value: Value, bits: Term) -> RefinementCheck:
        check = RefinementCheck(*self.effects)
        check.compare_value("values differ", value, bits)
        return check

    def formula_of(self, check: RefinementCheck) -> Formula:
        return check.formula(self.context.constraints, any_of(self.source.undefined), self._uniform_variables)

    def step(
        self, index: int | None, run: Sequence[Instruction]
    ) -> Generator[Obligation, Outcome, list[int] | None]:
        """Runs instructions that end the node `index`, if any. Returns which of its results were cut.

        None means that the effects weren't proved equal.
        """
        if index is not None:
            self._evaluate(index)
        for instruction in run:
            if instruction.opcode:
                self.result.run(instruction)
        if not (yield from self.prove(self.effects_check())):
            return None
        if index is None:
            return []
        cut = yield from self._cut_at(index, run[-1])
        self._begin()
        return cut

    def _evaluate(self, index: int) -> None:
        values, before = self.source.values, len(self.source.values)
        self.source.of(index)
        for folded in itertools.islice(reversed(values), len(values) - before):
            if folded != index and self.uses[folded] > 1:
                self._shared.update(variables(*(value.bits for value in values[folded])))

    def _cut_at(self, index: int, last: Instruction) -> Generator[Obligation, Outcome, list[int]]:
        values, registers, cut = self.source.values[index], self.result.registers, []
        for number, (value, name) in enumerate(zip(values, last.defs, strict=False)):
            if name not in registers or not (written := registers[name].written):
                continue
            bits = self.result.read(name, value.type)
            check = self.value_check(value, bits)
            if (yield from self._passes_as_trusted(check, last.rule)) or (yield from self.prove(check)):
                whole = registers[name].read(max(written, value.bits.width))
                registers[name] = Register(self.context, name, self._cut(whole))
                self.result.types[name] = value.type.name
                poison = tuple(self._cut(self.context.choices_to_inputs(each)) for each in value.poison)
                values[number] = Value(value.type, self.result.read(name, value.type), poison)
                cut.append(number)
        return cut

    def _passes_as_trusted(self, check: RefinementCheck, index: int) -> Proof:
        """No solver would finish the step of a `Trusted<>` rule, so it is only tested."""
        if index < 0 or not (rule := self._target.rules.rules[index]).trusted:
            return False
        for formula in self._expansions(self.formula_of(check)):
            obligation = replace(renamed(build_obligation(self.context, formula)[0]), tests_only=True)
            if (yield obligation).answer is not Answer.FAILS:
                self.context.approximate(f"{rule.name} is trusted")
                return True
        return False

    def _cut(self, term: Term) -> Term:
        if not term.args:
            return term
        self.definitions[variable := self.cut_point(term.width)] = term
        return variable

    def cut_point(self, width: int) -> Term:
        return self.context.new_input(f"value {next(self._cuts)}", width)

    def prove(self, check: RefinementCheck) -> Proof:
        formula = self.formula_of(check)
        if formula.failing is FALSE and formula.allowed is TRUE:
            return True
        for expanded in self._expansions(formula):
            if (yield from self._holds(expanded)):
                return True
        return False

    def _expansions(self, formula: Formula) -> Iterator[Formula]:
        """The formula with the cut values unknown, and then with more and more of their definitions."""
        for depth in range(_DEPTHS[-1] + 1):
            if depth in _DEPTHS:
                yield formula._replace(allowed=formula.allowed & self.modes)
            defined = self._define(variables(formula.allowed, formula.undefined, formula.failing))
            if depth in _DEPTHS and not defined:
                return
            self._define(variables(*itertools.chain(*formula.pairs)))
            formula = formula.substitute(self.definitions)

    def _define(self, present: Iterable[Term]) -> list[Term]:
        """Those of the variables that have a definition, which is then in `definitions`."""
        for variable in (found := [v for v in present if v in self.definitions or v in self.deferred]):
            if variable in self.deferred:
                self.definitions[variable] = self.deferred.pop(variable)()
        return found

    def _holds(self, formula: Formula) -> Proof:
        """Proves one step. A choice that an earlier step made is no longer free: any value must do.

        So a choice that later steps will also see is first tried as 0, which they can then rely on.
        """
        context = self.context
        unbound, _ = build_obligation(context, formula)
        met = unbound.choices
        earlier = {
            c: c.like(0) if c in self._zeroed else context.choices_to_inputs(c)
            for c in met
            if c in self._spent
        }
        usual = {c: c.like(0) for c in met if c in self._shared and c not in earlier}
        for zeroed in (usual, {}) if usual else ({},):
            made = earlier | zeroed
            obligation = build_obligation(context, formula, made)[0] if made else unbound
            if (yield renamed(obligation)).answer in (Answer.HOLDS, Answer.NEVER_DEFINED):
                self._spent.update(obligation.choices, zeroed)
                self._zeroed.update(zeroed)
                return True
        return False

    def _uniform_variables(self) -> dict[Term, Term]:
        nodes, values = self.dag.nodes, self.source.values
        return {values[i][0].bits: TRUE for i in values if nodes[i].opcode == ARG and not nodes[i].divergent}
