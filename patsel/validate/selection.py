"""Proves that the selected code of a whole DAG refines it.

One query for a long block would time out. So this uses cut points: each node's value is proved equal to its
register in turn, and both are then replaced by one new variable. `covers` only suggests those pairs: every
one is proved. If a step fails, the whole block is asked in one query, and only that query can refute.
"""

import itertools
from collections import Counter
from collections.abc import Generator, Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

from patsel.dag.code import Code, Instruction
from patsel.dag.model import ARG, Dag
from patsel.diagnostics import Span
from patsel.refine.build import Formula, build_obligation, renamed
from patsel.refine.check import RefinementCheck
from patsel.refine.difference import undefined
from patsel.refine.obligation import Answer, Obligation, Outcome
from patsel.refine.rule_verifier import ProofTask
from patsel.refine.trace import Valuation
from patsel.refine.verdict import Counterexample, Status, Verdict
from patsel.rules.model import Rule
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.registers import Register
from patsel.semantics.rounding import open_rounding
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported, Value
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, variables
from patsel.validate.code_values import CodeValues
from patsel.validate.dag_values import DagValues, effect_order
from patsel.validate.ordering import ordering_fault
from patsel.validate.uniformity import lane_fault

_Proof: TypeAlias = Generator[Obligation, Outcome, bool]

# How many levels of cut points to expand, since a guard may have used the known bits of those nodes.
_DEPTHS = (0, 2, 7)
_MAX_ACCESSES = 100  # In one query, each byte of each access is compared with every other access.
_WHOLE = Rule("", "the selected code", Span("", 0), (), "", "")


def proof_task(target: Target, dag: Dag, code: Code, mcpu: str, wave_size: int | None = None) -> ProofTask:
    facts = target.selection.answers(mcpu, dag.mode, wave_size)
    try:
        stepwise = _Validator(target, dag, mcpu, facts)
        if (yield from stepwise.step_by_step(code)):
            verdict = stepwise.verdict(Status.PROVED)
        elif sum(node.memory is not None for node in dag.nodes) > _MAX_ACCESSES:
            reason = f"a step wasn't proved, and one query can't hold over {_MAX_ACCESSES} accesses"
            verdict = stepwise.verdict(Status.UNKNOWN, reason)
        else:
            verdict = yield from _Validator(target, dag, mcpu, facts).at_once(code)
    except Unsupported as missing:
        verdict = Verdict(_WHOLE, "other", Status.UNSUPPORTED, str(missing), missing=missing.subject)
    if verdict.status is Status.REFUTED:
        return verdict
    fault = lane_fault(target, dag, code) or ordering_fault(target, dag, effect_order(dag), code)
    return Verdict(_WHOLE, "other", Status.REFUTED, fault) if fault else verdict


def _with_repeats(code: Code) -> list[Instruction]:
    """The code, with an instruction that has no opcode where a node's value is in an earlier one's defs."""
    hints = ((place, Instruction("", defs, (), -1, "", (node,))) for place, node, defs in code.repeats)
    return [each for _, each in sorted([*hints, *enumerate(code.instructions)], key=lambda pair: pair[0])]


class _Validator:
    def __init__(self, target: Target, dag: Dag, mcpu: str, facts: Mapping[str, int]) -> None:
        self._dag = dag
        self._target = target
        self._context = context = ProofContext(Machine(mcpu, facts, mcpu))
        target.registers.run_alone(context)
        # The matcher assumed these subtarget facts and float modes, so the proof may too.
        self._modes = all_of(
            target.meanings.answer(context, detail).eq(answer) for detail, answer in facts.items()
        )
        self._indices = {node.id: index for index, node in enumerate(dag.nodes)}
        unused = Effects(World(context))
        self._source = DagValues(dag, Interpreter(target, unused))
        self._result = CodeValues(
            Interpreter(target, unused), lambda id: self._source.of(self._indices[id])[0]
        )
        open_rounding(context, (node.opcode for node in dag.nodes))
        self._definitions: dict[Term, Term] = {}
        uses = Counter(o.node for node in dag.nodes for o in node.operands if not isinstance(o, str))
        uses.update(root.node for root in dag.roots.values())
        self._shared_nodes = {index for index, count in uses.items() if count > 1}
        self._shared: set[Term] = set()  # The variables of nodes that are folded into several users.
        self._spent: set[Term] = set()  # The choices that an earlier step has made.
        self._zeroed: set[Term] = set()  # Those of `_spent` that were made as 0.
        self._begin()

    def verdict(self, status: Status, reason: str = "", found: Counterexample | None = None) -> Verdict:
        if status is Status.PROVED and self._context.approximations:
            status, reason = Status.TRUSTED, "; ".join(self._context.approximations)
        return Verdict(_WHOLE, "other", status, reason, tuple(self._context.assumptions), found)

    def _begin(self) -> None:
        """Starts a step. Memory is equal on both sides by now, so the step treats it as arbitrary."""
        before = self._source.interpreter.effects.world
        world = World(self._context, undef=before.undef, frozen=before.frozen)
        self._effects = Effects(world), Effects(world)
        # What follows a branch may not run, in any later step.
        self._effects[0].branches += self._source.interpreter.effects.branches
        self._effects[1].branches += self._result.interpreter.effects.branches
        self._source.interpreter.effects, self._result.interpreter.effects = self._effects
        self._source.undefined.clear()
        self._result.undefined.clear()
        self._context.constraints = TRUE

    def _effects_check(self) -> RefinementCheck:
        check = RefinementCheck(*self._effects)
        check.fail_if(
            "the code has undefined behaviour",
            any_of(self._result.undefined),
            undefined("one of its instructions"),
        )
        check.compare_effects()
        return check

    def _value_check(self, value: Value, bits: Term) -> RefinementCheck:
        check = RefinementCheck(*self._effects)
        check.compare_value("values differ", value, bits)
        return check

    def _formula(self, check: RefinementCheck) -> Formula:
        return check.formula(
            self._context.constraints, any_of(self._source.undefined), self._uniform_variables
        )

    def _roots(self, code: Code) -> Iterator[tuple[str, Value, Term]]:
        for name, root in self._dag.roots.items():
            value = self._source.at(root)
            yield name, value, self._result.read(code.roots[name], value.type)

    def _finish_source(self) -> None:
        for index in (*self._source.effects[-1:], *(root.node for root in self._dag.roots.values())):
            self._source.of(index)

    def step_by_step(self, code: Code) -> _Proof:
        runs = [(key, [*run]) for key, run in itertools.groupby(_with_repeats(code), lambda i: i.covers[:1])]
        last = {key: number for number, (key, _) in enumerate(runs)}
        for number, (key, run) in enumerate(runs):
            index = self._indices.get(key[0]) if key and last[key] == number else None
            if index is not None:
                self._evaluate(index)
            for instruction in run:
                if instruction.opcode:
                    self._result.run(instruction)
            if not (yield from self._prove(self._effects_check())):
                return False
            if index is not None:
                yield from self._cut_at(index, run[-1])
                self._begin()
        self._finish_source()
        for _, value, bits in self._roots(code):
            if not (yield from self._prove(self._value_check(value, bits))):
                return False
        return (yield from self._prove(self._effects_check()))

    def _evaluate(self, index: int) -> None:
        values, before = self._source.values, len(self._source.values)
        self._source.of(index)
        for folded in itertools.islice(reversed(values), len(values) - before):
            if folded != index and folded in self._shared_nodes:
                self._shared.update(variables(*(value.bits for value in values[folded])))

    def _cut_at(self, index: int, last: Instruction) -> Generator[Obligation, Outcome, None]:
        values, registers = self._source.values[index], self._result.registers
        for number, (value, name) in enumerate(zip(values, last.defs, strict=False)):
            if name not in registers or not (written := registers[name].written):
                continue
            bits = self._result.read(name, value.type)
            check = self._value_check(value, bits)
            if (yield from self._passes_as_trusted(check, last.rule)) or (yield from self._prove(check)):
                whole = registers[name].read(max(written, value.bits.width))
                registers[name] = Register(self._context, name, self._cut(whole))
                self._result.types[name] = value.type.name
                poison = tuple(self._cut(self._context.choices_to_inputs(each)) for each in value.poison)
                values[number] = Value(value.type, self._result.read(name, value.type), poison)

    def _passes_as_trusted(self, check: RefinementCheck, index: int) -> _Proof:
        """No solver would finish the step of a `Trusted<>` rule, so it is only tested."""
        if index < 0 or not (rule := self._target.rules.rules[index]).trusted:
            return False
        for formula in self._expansions(self._formula(check)):
            obligation = replace(renamed(build_obligation(self._context, formula)[0]), tests_only=True)
            if (yield obligation).answer is not Answer.FAILS:
                self._context.approximate(f"{rule.name} is trusted")
                return True
        return False

    def _cut(self, term: Term) -> Term:
        if not term.args:
            return term
        variable = self._context.new_input(f"value {len(self._definitions)}", term.width)
        self._definitions[variable] = term
        return variable

    def _prove(self, check: RefinementCheck) -> _Proof:
        formula = self._formula(check)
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
                yield formula._replace(allowed=formula.allowed & self._modes)
                present = variables(formula.allowed, formula.undefined, formula.failing)
                if self._definitions.keys().isdisjoint(present):
                    return
            formula = formula.substitute(self._definitions)

    def _holds(self, formula: Formula) -> _Proof:
        """Proves one step. A choice that an earlier step made is no longer free: any value must do.

        So a choice that later steps will also see is first tried as 0, which they can then rely on.
        """
        context = self._context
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
        nodes, values = self._dag.nodes, self._source.values
        return {values[i][0].bits: TRUE for i in values if nodes[i].opcode == ARG and not nodes[i].divergent}

    def at_once(self, code: Code) -> ProofTask:
        self._finish_source()
        for instruction in code.instructions:
            self._result.run(instruction)
        roots = [*self._roots(code)]
        check = self._effects_check()
        for name, value, bits in roots:
            check.compare_value(f"`{name}` differs", value, bits, f"`{name}`" * (len(roots) > 1))
        formula = self._formula(check)
        formula = formula._replace(allowed=formula.allowed & self._modes)
        obligation, forced = build_obligation(self._context, formula)
        outcome = yield obligation
        if outcome.answer in (Answer.HOLDS, Answer.NEVER_DEFINED):
            return self.verdict(Status.PROVED)
        if outcome.answer is Answer.NEVER_ALLOWED:
            return self.verdict(Status.VACUOUS, "the DAG is not legal on this processor")
        values = Valuation(outcome.values(forced))
        if outcome.answer is not Answer.FAILS or (reason := check.replay(obligation, values)) is None:
            opaque = self._context.why_opaque(obligation.opaque)
            return self.verdict(Status.UNKNOWN, outcome.reason or f"it depends on {opaque}")
        arguments = {
            node.id: held[0]
            for i, node in enumerate(self._dag.nodes)
            if node.opcode == ARG and (held := self._source.values.get(i))
        }
        source, result = (values.effects(side, self._target.memory.names) for side in self._effects)
        found = Counterexample(
            inputs={name: values.show(value) for name, value in arguments.items()},
            source=values.show_all([value for _, value, _ in roots]),
            result=values.show_all([bits for _, _, bits in roots]),
            state={},
            source_steps=(),
            result_steps=(),
            source_effects=source,
            result_effects=result,
            difference=check.difference(values, self._target.memory.names),
            decimals=values.decimals(arguments, (), [(value, bits) for _, value, bits in roots]),
        )
        return self.verdict(Status.REFUTED, reason, found)
