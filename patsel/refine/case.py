"""One entry on one machine: its obligation, and how to explain a counterexample to it."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import TypeAlias

from patsel.cxx.facts import Ask, Fact, Translation, facts_of
from patsel.dag.vocabulary import counted
from patsel.refine import guarantees
from patsel.refine.accesses import Forms
from patsel.refine.answers import Answers
from patsel.refine.build import build_obligation
from patsel.refine.check import RefinementCheck
from patsel.refine.difference import Describer, stated, undefined
from patsel.refine.result import ResultValues
from patsel.refine.source import SourceValues
from patsel.refine.trace import Valuation
from patsel.refine.verdict import Counterexample
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Tree
from patsel.semantics import byte_order, nan_boxing
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported, Value
from patsel.terms import FALSE, TRUE, Term, all_of, concat, ite, substitute, variables

# What is proved: an entry, its guards and predicates, and the translation of each of its transforms.
Claim: TypeAlias = tuple[Entry, Sequence[Condition], Mapping[Tree, Condition]]

# An extra assumption about the source's values, which a hint tries out. A C++ guard couldn't state it.
Premise: TypeAlias = Callable[[SourceValues], Term]


@functools.lru_cache(maxsize=1)  # An entry's cases come in a row.
def _assumed(target: Target, entry: Entry) -> list[Condition]:
    target.check_supported(entry)
    return [*target.reach_conditions(entry), *target.selection.preconditions_of(entry)]


class Case:
    """Raises `Unsupported` if something in the entry has no meaning."""

    def __init__(
        self,
        target: Target,
        context: ProofContext,
        entry: Entry,
        conditions: Sequence[Condition],
        transforms: Mapping[Tree, Condition],
        forms: Forms,
        premise: Premise | None = None,
        tests_only: bool = False,
    ) -> None:
        conditions = [*conditions, *_assumed(target, entry)]
        self.context = context
        self.forms = forms
        self._target = target
        world = World(context)
        self._effects = Effects(world), Effects(world)
        translated = [
            c.meaning for c in [*conditions, *transforms.values()] if isinstance(c.meaning, Translation)
        ]
        asked = {Fact.of(v) for meaning in translated for v in variables(meaning.value, meaning.defined)}
        self.source = source = SourceValues(target, self._effects[0], entry, asked, forms)
        self._answers = Answers(target, context, source.root, source.made)
        guards = all_of(self._answers.value(condition) for condition in conditions)
        context.float_modes.note_guards(context, guards)
        if premise:
            context.require(premise(source))
        self.result = ResultValues(
            target, self._effects[1], entry, source, self._answers, transforms, tests_only
        )
        self._outputs: list[Term] = []
        self._check = RefinementCheck(*self._effects)
        self._compare()
        if target.memory.ordering_pass and any(access.atomic for access in self._effects[0].accesses):
            context.assume(f"{target.memory.ordering_pass} gives an atomic access its ordering and scope")
        for invariant, words in target.invariants.items():
            if all(fact.detail in context.facts_read for fact in facts_of(invariant)):
                context.assume(words)
                context.require(
                    substitute(invariant, {f.term: self._answers.fact(f) for f in facts_of(invariant)})
                )
        allowed = guards & context.constraints
        if world.other_lanes:
            allowed &= self._in_other_lanes(allowed, world.other_lanes)
        own = self._effects[0]
        has_effect = own.accesses or own.events or own.branches or source.glue.written
        all_poison = FALSE if has_effect else source.root.poison
        self.formula = self._check.formula(allowed, source.undefined, source.uniform_variables, all_poison)
        obligation, self.forced = build_obligation(context, self.formula)
        self.obligation = replace(obligation, tests_only=tests_only)

    def _in_other_lanes(self, allowed: Term, copies: Mapping[Term, Term]) -> Term:
        """The guards hold in the other lanes too, and only the source's divergent inputs differ there."""
        own = set(variables(*(value.bits for value in self.source.inputs.values())))
        uniform = self.source.uniform_variables()
        return substitute(allowed, copies) & all_of(
            ours.eq(theirs) | (~uniform.get(ours, FALSE) if ours in own else FALSE)
            for ours, theirs in copies.items()
        )

    def _compare(self) -> None:
        source, result, check = self.source, self.result, self._check
        for run in result.runs:
            for words, condition in run.faults:
                detail = words and f": {run.instruction.name} {words}"
                describe = undefined(run.instruction.name, words)
                check.fail_if(f"the result has undefined behaviour{detail}", condition, describe)
        check.fail_if(
            "the outputs aren't as the contract promises",
            result.breaks_contract & ~source.root.poison,
            lambda words: words.contract(source.root.value, *result.contract),
        )
        check.fail_if(
            "a volatile or atomic access is used by name, and so is selected again",
            result.repeats_access,
            Describer.repeated_access,
        )
        check.compare_effects()
        ours, theirs = (side.accesses for side in self._effects)
        for failure in guarantees.order_failures(ours, theirs, source.unordered):
            check.fail_if(*failure)
        if source.has_unordered_event:
            check.fail_if(
                "the DAG may order two effects either way, and the result has one order",
                self.context.opaque_bit("the order of two effects, neither an operand of the other"),
                stated("has them in either order", "has one order"),
            )
        count = len(source.root.values)
        for index, value in enumerate(source.root.values):
            if index >= len(result.outputs):
                unused = self._answers.fact(Fact(Ask.NO_USE)) if index == 0 else FALSE
                describe = stated(f"has {counted(count, 'value')}", f"has {len(result.outputs) or 'none'}")
                check.fail_if("the result lacks a value that may be used", ~unused, describe)
                continue
            output = result.outputs[index]
            if isinstance(output, str):
                raise Unsupported(output, "is no value")
            if isinstance(output, nan_boxing.BoxedRegister) and value.type.kind == "float":
                output = nan_boxing.low_part(self.context, output, value.bits.width)
            bits = self._target.registers.read(self.context, output, value.bits.width, value.type)
            self._outputs.append(bits)
            if index == 0:  # Where a guard finds the value unused, the result may give any.
                bits = self._as_users_see(value, bits)
                value = value.poisoned(source.root.facts.get((Ask.NO_USE, ""), FALSE))
            check.compare_value("values differ", value, bits, f"value {index}" * (count > 1))
        for name, value in source.glue.written.items():
            bits = self._target.registers.read(self.context, result.glue[name], value.bits.width, value.type)
            check.compare_value(f"{name} differs", value, bits, name)
        if (carry_out := source.carry_out) is not None:
            carry = TRUE if result.carry_out is None else result.carry_out.ne(carry_out)
            check.fail_if(
                "carries differ",
                ~source.root.value.any_poison & carry,
                lambda words: words.carries(carry_out, result.carry_out),
            )

    def _as_users_see(self, value: Value, bits: Term) -> Term:
        """The result's bits, with the source's in place of those that a guard finds that no user reads."""
        facts, guards = self.source.root.facts, self._target.rules.users_guards
        for name, count in (
            guards.items() if value.type.kind == "int" and not value.type.vector_length else ()
        ):
            if count < bits.width and (holds := facts.get((Ask.ANALYSIS, name))) is not None:
                unread = value.bits.extract(count, bits.width - count)
                bits = ite(holds, concat(unread, bits.zext(count)), bits)
        return bits

    @property
    def needs_byte_order(self) -> str:
        """The unknown fact about byte order on which the obligation depends, or "" if none."""
        reasons = {self.context.opaque[each] for each in self.obligation.opaque}
        return next(filter(reasons.__contains__, (byte_order.UNKNOWN, byte_order.UNKNOWN_ELEMENTS)), "")

    def replay(self, inputs: Mapping[str, int], machine: Machine | None) -> tuple[str, Counterexample] | None:
        """The reason and the values, if the concrete evaluator agrees that the rule fails on `inputs`."""
        values = Valuation(inputs)
        if (reason := self._check.replay(self.obligation, values)) is None:
            return None
        source = self.source
        # Inputs that the guards fix, such as a use count, don't explain the failure and aren't shown.
        state = {
            name: values.show(variable)
            for name, variable in self.context.inputs.items()
            if name not in source.inputs and variable not in self.forced and inputs.get(name)
        }
        return reason, Counterexample(
            inputs={name: values.show(value) for name, value in source.inputs.items()},
            source=values.show_all(source.root.values),
            result=values.show_all(self._outputs),
            state=state,
            source_steps=tuple(map(values.step, source.lines)),
            result_steps=tuple(map(values.step, self.result.lines)),
            source_effects=values.effects(self._effects[0], self._target.memory.names),
            result_effects=values.effects(self._effects[1], self._target.memory.names),
            machine=machine.name if machine else "",
            difference=self._check.difference(values, self._target.memory.names),
            decimals=values.decimals(
                source.inputs,
                [*source.lines, *self.result.lines],
                [*zip_longest(source.root.values, self._outputs)],
            ),
        )
