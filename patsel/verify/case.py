"""One entry on one machine: its obligation, and how to explain a counterexample to it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from patsel.cxx.facts import Ask, Fact, Translation
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Tree
from patsel.semantics import byte_order
from patsel.semantics.context import Context, Machine
from patsel.semantics.effects import Effects, World
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported, Value
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, substitute, variables
from patsel.verify import effects, guarantees
from patsel.verify.accesses import Forms
from patsel.verify.answers import Answers
from patsel.verify.pose import differs, pose
from patsel.verify.result import Result
from patsel.verify.source import Source
from patsel.verify.trace import Valuation
from patsel.verify.verdict import Counterexample

# An entry, its conditions, and the constant that each of its transforms makes.
Claim: TypeAlias = tuple[Entry, Sequence[Condition], Mapping[Tree, Condition]]

# A guard on the matched values themselves, which no C++ can ask for.
Premise: TypeAlias = Callable[[Source], Term]


class Case:
    """Raises `Unsupported` if something in the entry has no meaning."""

    def __init__(
        self,
        target: Target,
        context: Context,
        entry: Entry,
        conditions: Sequence[Condition],
        made: Mapping[Tree, Condition],
        forms: Forms,
        premise: Premise | None = None,
    ) -> None:
        target.admit(entry)
        conditions = [*conditions, *target.reaching(entry), *target.selection.preconditions_of(entry)]
        self.context = context
        self.forms = forms
        self._target = target
        world = World(context)
        self._effects = Effects(world), Effects(world)
        translated = [c.meaning for c in [*conditions, *made.values()] if isinstance(c.meaning, Translation)]
        asked = {Fact.of(v) for meaning in translated for v in variables(meaning.value, meaning.defined)}
        self.source = source = Source(Interpreter(target, self._effects[0]), entry.source, asked, forms)
        self._answers = Answers(target, context, source.root)
        guards = all_of(self._answers.value(condition) for condition in conditions)
        if premise:
            context.require(premise(source))
        self.result = Result(Interpreter(target, self._effects[1]), entry, source, self._answers, made)
        self._yielded: list[Term] = []
        self._pairs: list[tuple[Term, Term]] = []
        self._failures = self._compare()
        if target.ordering_pass and any(access.atomic for access in self._effects[0].accesses):
            context.assume(f"{target.ordering_pass} gives an atomic access its ordering and scope")
        self._pose(guards & context.given)

    def _compare(self) -> list[tuple[str, Term]]:
        """Each way in which the result can be wrong, and when it is."""
        source, result = self.source, self.result
        failures = [
            (f"the result has undefined behaviour{words and f': {run.instruction.name} {words}'}", condition)
            for run in result.runs
            for words, condition in run.faults
        ]
        failures.append(("the outputs aren't as the contract promises", result.broken & ~source.root.poison))
        failures.append(
            ("a volatile or atomic access is used by name, and so is selected again", result.repeats)
        )
        failures += effects.failures(*self._effects)
        ours, theirs = (side.accesses for side in self._effects)
        failures += guarantees.order_failures(ours, theirs, source.unordered)
        for index, value in enumerate(source.root.values):
            if index >= len(result.outputs):
                unused = self._answers.fact(Fact(Ask.NO_USE)) if index == 0 else FALSE
                failures.append(("the result lacks a value that may be used", ~unused))
                continue
            output = result.outputs[index]
            if isinstance(output, str):
                raise Unsupported(output, "is no value")
            bits = self._target.read(self.context, output, value.bits.width, value.type)
            self._yielded.append(bits)
            failures.append(("values differ", differs(value, bits)))
            self._pairs.append((value.bits, bits))
            failures.append(("two uses of the frozen value may differ", self._second_use(value, bits)))
        if source.carry_out is not None:
            carry = TRUE if result.carry_out is None else result.carry_out.ne(source.carry_out)
            failures.append(("carries differ", ~source.root.value.any_poison & carry))
        return failures

    def _second_use(self, value: Value, bits: Term) -> Term:
        """When the result differs at another use, which sees new undefined bits but the same frozen ones."""
        world, context = self._effects[0].world, self.context
        unset = [each for each in variables(bits) if each in world.undef] if world.frozen else []
        if not unset:
            return FALSE
        free = (each for each in variables(value.bits) if each in world.undef - world.frozen)
        anew = {each: context.new_input(f"{each.name} at another use", each.width) for each in unset}
        anew |= {each: context.new_choice("another use", each.width) for each in free}
        value, bits = replace(value, bits=substitute(value.bits, anew)), substitute(bits, anew)
        self._pairs.append((value.bits, bits))
        return differs(value, bits)

    def _pose(self, allowed: Term) -> None:
        root, undefined = self.source.root, self.source.undefined
        all_poison = FALSE if self._effects[0].accesses or self._effects[0].events else root.poison
        failing = any_of(failure for _, failure in self._failures)
        failing &= ~effects.beyond_one_lane(*self._effects, self.source.uniform_variables)
        pairs = [*self._pairs, *effects.stored(*self._effects)]
        if (world := self._effects[0].world).other_lanes:
            inputs = [value.bits for value in self.source.inputs.values()]
            allowed &= effects.of_other_lanes(world, allowed, inputs, self.source.uniform_variables())
        effects.tie_answers(*self._effects, undefined)
        self.obligation, self.forced = pose(
            self.context, allowed, undefined, failing, pairs, all_poison, likely=world.likely
        )

    @property
    def needs_byte_order(self) -> str:
        """What the obligation needs to know of it, if anything."""
        reasons = {self.context.opaque[each] for each in self.obligation.opaque}
        return next(filter(reasons.__contains__, (byte_order.UNKNOWN, byte_order.UNKNOWN_ELEMENTS)), "")

    def opaque_reason(self) -> str:
        return " or ".join(
            dict.fromkeys(self.context.opaque[variable] for variable in self.obligation.opaque)
        )

    def replay(self, inputs: Mapping[str, int], machine: Machine | None) -> tuple[str, Counterexample] | None:
        """The reason and the values, if the concrete evaluator agrees that the rule fails on `inputs`."""
        inputs = {**inputs, **{variable.name: value.value for variable, value in self.forced.items()}}
        values = Valuation(inputs)
        reason = next((reason for reason, failure in self._failures if values(failure)), None)
        if reason is None or not values(self.obligation.wrong):
            return None
        source = self.source
        # Facts that the guards dictate, such as a use count, explain nothing.
        state = {
            name: values.show(variable)
            for name, variable in self.context.inputs.items()
            if name not in source.inputs and variable not in self.forced and inputs.get(name)
        }
        return reason, Counterexample(
            inputs={name: values.show(value) for name, value in source.inputs.items()},
            source=values.show_all(source.root.values),
            result=values.show_all(self._yielded),
            state=state,
            source_steps=tuple(map(values.step, source.lines)),
            result_steps=tuple(map(values.step, self.result.lines)),
            source_effects=values.effects(self._effects[0], self._target.memories),
            result_effects=values.effects(self._effects[1], self._target.memories),
            machine=machine.name if machine else "",
        )
