"""One case of a combine or an equivalence: two sides that yield values, and its verdict."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeAlias

from patsel.refine.build import build_obligation
from patsel.refine.check import RefinementCheck
from patsel.refine.difference import Describer, stated
from patsel.refine.obligation import Answer, Obligation, Outcome
from patsel.refine.rule_verifier import WORST_FIRST
from patsel.refine.trace import Line, Valuation
from patsel.refine.verdict import Counterexample, Status
from patsel.rules.model import Operator, ValueType
from patsel.semantics.call import MemoryOperand
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.gisel.opcode import GenericOpcode, MirCall
from patsel.semantics.gisel.signature import as_float, as_register, is_letter
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported, Value
from patsel.terms import FALSE, Term, any_of, const, substitute

IMMEDIATE_TYPE = ValueType("i32", "int", 32)


class Judgement(NamedTuple):
    """The fields of a `Verdict`, for one case or for several."""

    status: Status
    reason: str = ""
    assumptions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    missing: str = ""
    undecided: bool = False


Proof: TypeAlias = Generator[Obligation, Outcome, Judgement]


class Side:
    """The instructions or the node of one side, as far as they have been evaluated."""

    def __init__(self, target: Target, world: World) -> None:
        self.effects = Effects(world)
        self.interpreter = Interpreter(target, self.effects)
        self.lines: list[Line] = []
        self.undefined = FALSE
        self.choices: list[Term] = []

    def type_of(self, slot: str, register: ValueType) -> ValueType:
        """The type that an opcode takes a register for."""
        if not is_letter(slot):
            return self.interpreter.type(slot) if slot[0].isalpha() else register
        return as_float(register) if slot.isupper() else register

    def execute(
        self,
        name: str,
        opcode: GenericOpcode,
        slots: Sequence[str],
        types: Sequence[ValueType],
        args: Sequence[Value],
        flags: Mapping[str, Term],
        memory: MemoryOperand | None,
    ) -> list[Value]:
        """The registers that a generic instruction defines."""
        properties = frozenset(["SDNPHasChain"] * opcode.has_effects)
        operands = zip(slots[len(types) :], args, strict=True)
        call = MirCall(
            self.effects,
            Operator(name, opcode.node, len(types), len(args), properties),
            [*map(self.type_of, slots, types)],
            [replace(arg, type=self.type_of(slot, arg.type)) for slot, arg in operands],
            flags=flags,
            memory=memory,
            apply=self.interpreter.apply,
            is_matched=self.effects is self.effects.world.source,
        )
        values = opcode.evaluate(call)
        self.undefined |= call.undefined
        return [replace(value, type=as_register(value.type)) for value in values]


class MirCase:
    """Evaluate `source`, call `end_source`, evaluate `result`, and call `compare`."""

    def __init__(self, target: Target, machine: Machine) -> None:
        self.target = target
        self.context = ProofContext(machine)
        self.world = World(self.context)
        self.source, self.result = Side(target, self.world), Side(target, self.world)
        self.inputs: dict[str, Value] = {}
        self.state: dict[str, Term] = {}  # Truths that a counterexample shows if they hold, such as flags.
        self.check = RefinementCheck(self.source.effects, self.result.effects)
        self.title = ""  # What a reason says of this case.
        self._machine = machine
        self._compared: tuple[Sequence[Value], Sequence[Value]] = (), ()

    def new_input(self, name: str, type: ValueType, may_be_poison: bool = True) -> Value:
        value = Value.of(type, self.context.new_input(name, type.bits))
        if may_be_poison:
            labels = (f"{name}[{n}] is poison" for n in range(len(value.poison)))
            value = replace(value, poison=tuple(self.context.new_input(label, 1) for label in labels))
        self.inputs[name] = value
        return value

    def new_truth(self, label: str) -> Term:
        self.state[label] = self.context.shared_input(label, 1)
        return self.state[label]

    def memory_operand(self, type: ValueType, extension: str, ordering: Term) -> MemoryOperand:
        context, model = self.context, self.target.memory
        return MemoryOperand(
            type,
            extension,
            context.shared_input("address space", 32),
            const(1, 64),
            lambda *args: model.locate(context, *args),
            ordering,
            self.new_truth("the access is volatile"),
        )

    def end_source(self) -> None:
        self.source.choices = [*self.context.choices]

    def compare(self, ours: Sequence[Value], theirs: Sequence[Value]) -> None:
        context, world, check, result = self.context, self.world, self.check, self.result
        as_input = context.choices_to_inputs
        result.choices = context.choices[len(self.source.choices) :]
        world.undef |= {as_input(each) for each in world.undef - world.frozen}
        world.frozen.intersection_update(self.source.choices)
        result.lines = [
            replace(line, values=[context.fixed(v) if isinstance(v, Value) else v for v in line.values])
            for line in result.lines
        ]
        result.effects.accesses[:] = [
            each if each.written is None else replace(each, written=as_input(each.written))
            for each in result.effects.accesses
        ]
        result.effects.events[:] = [
            replace(each, operands={name: as_input(term) for name, term in each.operands.items()})
            for each in result.effects.events
        ]
        self._compared = ours, [*map(context.fixed, theirs)]
        check.fail_if(
            "the result has undefined behaviour", as_input(result.undefined), stated("is defined", "is not")
        )
        check.compare_effects()
        for a, b in zip(*self._compared, strict=True):
            more = any_of(~x & y for x, y in zip(a.poison, b.poison, strict=True))
            describe = partial(Describer.poison, ours=a, theirs=b)
            check.fail_if("the result is poison where the source isn't", more, describe)
            check.compare_value("values differ", a, b.bits)

    def prove(self, may_be_vacuous: bool) -> Proof:
        """Without `may_be_vacuous`, another case has shown that the rule isn't, which may save a query."""
        context, source = self.context, self.source
        formula = self.check.formula(context.constraints, source.undefined, dict)
        obligation, forced = build_obligation(context, formula)
        wrong = obligation.wrong
        if [each.width for each in source.choices] == [each.width for each in self.result.choices]:
            # Where both sides are one operation, the source can choose as the result does.
            mirror = dict(
                zip(source.choices, map(context.choices_to_inputs, self.result.choices), strict=True)
            )
            guess = tuple(mirror.get(each, each.like(0)) for each in obligation.choices)
            obligation = replace(obligation, guesses=(*obligation.guesses, guess))
            wrong = substitute(wrong, dict(zip(obligation.choices, guess, strict=True)))
        outcome = Outcome(Answer.HOLDS) if wrong is FALSE and not may_be_vacuous else (yield obligation)
        assumptions = tuple(context.assumptions)
        match outcome.answer:
            case Answer.HOLDS | Answer.NEVER_DEFINED:  # To fold an undefined instruction is a combine's job.
                status = Status.TRUSTED if context.approximations else Status.PROVED
                return Judgement(status, "; ".join(context.approximations), assumptions)
            case Answer.NEVER_ALLOWED:
                return Judgement(Status.VACUOUS, "nothing satisfies its conditions")
            case Answer.FAILS_IF_OPAQUE_DOES:
                reason = f"couldn't prove: it depends on {context.why_opaque(obligation.opaque)}"
                return Judgement(Status.UNKNOWN, reason, assumptions)
            case Answer.UNDECIDED:
                return Judgement(Status.UNKNOWN, self._titled(outcome.reason), assumptions, undecided=True)
        valuation = Valuation(outcome.values(forced))
        if (why := self.check.replay(obligation, valuation)) is None:
            return Judgement(Status.UNKNOWN, "the solver's counterexample didn't replay", assumptions)
        return Judgement(Status.REFUTED, self._titled(why), assumptions, self._counterexample(valuation))

    def _titled(self, reason: str) -> str:
        return f"{reason} ({self.title})" if self.title else reason

    def _counterexample(self, values: Valuation) -> Counterexample:
        sides, names = (self.source, self.result), self.target.memory.names
        steps = [tuple(map(values.step, side.lines)) for side in sides]
        effects = [values.effects(side.effects, names) for side in sides]
        matters = any(answer is not None for answer in self.context.facts_read.values())
        return Counterexample(
            {name: values.show(value) for name, value in self.inputs.items()},
            values.show_all(self._compared[0]),
            values.show_all(self._compared[1]),
            {label: values.show(term) for label, term in self.state.items() if values(term)},
            steps[0],
            steps[1],
            effects[0],
            effects[1],
            self._machine.name if matters else "",
            difference=self.check.difference(values, names),
        )


def prove_cases(
    builders: Iterable[Callable[[Machine], MirCase | None]], machines: Sequence[Machine], may_be_vacuous: bool
) -> Proof:
    """Prove each case on each group of machines that give it the same facts, until one may fail."""
    found: list[Judgement] = []
    for build in builders:
        remaining = [*machines]
        while remaining:
            try:
                case = build(remaining[0])
            except Unsupported as missing:
                found.append(Judgement(Status.UNSUPPORTED, str(missing), missing=missing.subject))
                break
            if case is None:
                break
            is_open = may_be_vacuous and all(each.status is Status.VACUOUS for each in found)
            found.append((yield from case.prove(is_open)))
            if found[-1].status in (Status.REFUTED, Status.UNKNOWN) and not found[-1].undecided:
                return found[-1]
            remaining = [each for each in remaining[1:] if not case.context.applies_to(each)]
    nothing = Judgement(Status.VACUOUS, "no types make its match valid MIR")
    worst = min(found, key=lambda each: WORST_FIRST.index(each.status), default=nothing)
    assumptions = tuple(dict.fromkeys(text for each in found for text in each.assumptions))
    return worst._replace(assumptions=assumptions, undecided=any(each.undecided for each in found))
