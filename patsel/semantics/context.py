"""The unknowns of one proof, each with the role that says who picks its value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from patsel.semantics.applications import Applications
from patsel.semantics.choice_dependence import RESOLVED, Application, ChoiceDependence
from patsel.semantics.values import Value
from patsel.terms import FALSE, TRUE, Term, concat, const, ite, substitute, var, variables
from patsel.terms.ieee import Format

WIRING_ONLY = "wiring only"


def _ordinal(number: int) -> str:
    endings = {} if 10 < number % 100 < 20 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


@dataclass(frozen=True, eq=False)
class Machine:
    """One processor, in one configuration. `facts` answers `Ask.SUBTARGET` by detail."""

    name: str = ""
    facts: Mapping[str, int] = field(default_factory=dict)
    processor: str = ""
    options: frozenset[str] = frozenset()  # Facts that a user may set either way on this machine.


class Flushing(NamedTuple):
    """Whether denormals count as zero."""

    inputs: Term = FALSE
    outputs: Term = FALSE


class FloatModes:
    """Plain IEEE 754. A target with modes answers with inputs of the proof."""

    rounding_bits = 3  # With 2, the machine has no mode that rounds ties away from zero.

    def flushing(self, context: "ProofContext", f: Format) -> Flushing:
        return Flushing()

    def tolerance(self, opcode: str) -> int | None:
        """How many bits of a moderate result stay right under `afn` and `arcp`, if the target says."""
        return None


class ProofContext:
    """A rule must hold for all *inputs* and all *opaque* values, for some *choices*.

    A choice is the source's freedom, such as the upper bits of `anyext`. An opaque value is one
    that is fixed in reality but that patsel can't work out, so a counterexample may not rely on it.
    """

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.float_modes = FloatModes()
        self.facts_read: dict[str, int | None] = {}
        self._bounds_read: dict[tuple[str, int], bool] = {}
        self.inputs: dict[str, Term] = {}
        self.choices: list[Term] = []
        self.opaque: dict[Term, str] = {}  # Each with the reason.
        self.constraints = TRUE  # What is known of the inputs.
        self.assumptions: dict[str, None] = {}
        self.approximations: dict[str, None] = {}  # A proof that rests on one is only trusted.
        self.own_bits: dict[Term, Term] = {}  # Of the lane masks made so far, to spare the solver a shift.
        self._functions: dict[tuple[object, ...], Applications] = {}
        self.dependence = ChoiceDependence(self.opaque_bit)
        self._opaque_bits: dict[str, Term] = {}
        self._names: set[str] = set()
        self._twins: dict[Term, Term] = {}
        self.access_size = 0  # In bytes, of the node whose operand a ComplexPattern matches. 0 if unknown.
        self.node = ""  # How a trace names the node whose meaning is in hand.
        self._twin_labels: dict[Term, str] = {}

    def fact(self, detail: str) -> int | None:
        answer = self.facts_read[detail] = self._machine.facts.get(detail)
        return answer

    def at_least(self, detail: str, bound: int) -> bool:
        """Asks less than `fact` does, so that one proof serves more machines. They must all answer it."""
        reached = self._bounds_read[detail, bound] = self._machine.facts[detail] >= bound
        return reached

    def answer(self, detail: str) -> Term:
        """A fact as a term. It is an input where the machine leaves it open."""
        known = self.fact(detail)
        return self.shared_input(f"subtarget {detail}", 32) if known is None else const(known, 32)

    def has(self, detail: str) -> Term:
        return self.answer(detail).ne(0)

    @property
    def unanswered(self) -> list[str]:
        """The facts asked for that patsel knows nothing of."""
        return [
            d for d, answer in self.facts_read.items() if answer is None and d not in self._machine.options
        ]

    def applies_to(self, machine: Machine) -> bool:
        """Whether this proof is also that machine's, since it answers alike all that was asked."""
        facts = machine.facts
        return all(facts.get(detail) == answer for detail, answer in self.facts_read.items()) and all(
            (facts[detail] >= bound) == reached for (detail, bound), reached in self._bounds_read.items()
        )

    def assume(self, assumption: str) -> None:
        self.assumptions[assumption] = None

    def approximate(self, reason: str) -> None:
        self.approximations[reason] = None

    def require(self, condition: Term) -> None:
        """Were a choice left in it, the source could be right by choosing to break it."""
        self.constraints &= self.choices_to_inputs(condition)

    def _new(self, label: str, width: int) -> Term:
        name, count = label, 1
        while name in self._names:
            count += 1
            name = f"{label} ({_ordinal(count)})"
        self._names.add(name)
        return var(name, width)

    def new_input(self, label: str, width: int) -> Term:
        variable = self._new(label, width)
        self.inputs[variable.name] = variable
        return variable

    def shared_input(self, label: str, width: int) -> Term:
        """The same input each time: state of the machine. Its label must not be an identifier."""
        return self.inputs[label] if label in self.inputs else self.new_input(label, width)

    def fix_input(self, label: str, value: Term) -> None:
        """Give a `shared_input` its value, before anything reads it."""
        self.inputs[label] = value

    def new_choice(self, label: str, width: int) -> Term:
        variable = self._new(f"choice of {label}", width)
        self.choices.append(variable)
        self._twin_labels[variable] = f"{self.node} {label}".lstrip()
        return variable

    def new_opaque(self, label: str, width: int, reason: str) -> Term:
        variable = self._new(label, width)
        self.opaque[variable] = reason
        return variable

    def function(self, name: str, args: Sequence[Term], width: int, opaque: str = "") -> Term:
        """An uninterpreted function. With a reason in `opaque`, no counterexample may rely on its values."""
        key = (name, width, *(arg.width for arg in args))
        if key not in self._functions:
            fresh = partial(self.new_opaque, reason=opaque) if opaque else self.new_input
            self._functions[key] = Applications(partial(fresh, name, width))
        function, usual = self._functions[key], tuple(map(self.at_zero_choices, args))
        value = function.apply(usual)
        if usual == tuple(args):
            return value
        reason = opaque or f"what {name} makes of the source's free bits"
        application, waiting = Application(function, tuple(args), reason), self.dependence.applications
        if application not in waiting:
            waiting[application] = self._new(f"{name} of a choice", width)
        return ite(RESOLVED, waiting[application], value)

    def state(self, name: str, args: Sequence[Term], width: int) -> Term:
        """A read of machine state, which may hold anything at each `args`. So different operands refute."""
        self.assume(WIRING_ONLY)
        return self.function(name, args, width)

    def estimated(self, name: str, args: Sequence[Term], estimate: Term, usable: Term = TRUE) -> Term:
        """An uninterpreted function that is close to `estimate` where that is `usable`.

        No proof may rely on the estimate. A counterexample must hold with it too.
        """
        reason = f"the exact values of {name}"
        near = ite(
            self.opaque_bit(reason), self.function(f"{name}, estimated", args, estimate.width), estimate
        )
        return (
            near if usable is TRUE else ite(usable, near, self.function(name, args, estimate.width, reason))
        )

    def opaque_bit(self, reason: str) -> Term:
        """An opaque bit. A proof and a counterexample must each hold whichever way it falls."""
        if reason not in self._opaque_bits:
            self._opaque_bits[reason] = self.new_opaque("opaque bit", 1, reason)
        return self._opaque_bits[reason]

    def why_opaque(self, unknowns: Sequence[Term]) -> str:
        return " or ".join(dict.fromkeys(self.opaque[each] for each in unknowns))

    def at_zero_choices(self, term: Term) -> Term:
        """`term` where every choice is 0."""
        if not self.choices:
            return term
        zeros = {v: v.like(0) for v in variables(term) if v in self._twin_labels or v is RESOLVED}
        return substitute(term, zeros) if zeros else term

    def is_choice_free(self, *terms: Term) -> bool:
        """Whether no choice bears on them."""
        return all(self.at_zero_choices(term) is term for term in terms)

    def choices_to_inputs(self, term: Term) -> Term:
        """`term` with its choices made by someone else: they become inputs."""
        present = variables(term) if self.choices else []
        for choice in present:
            if choice in self._twin_labels and choice not in self._twins:
                self._twins[choice] = self.new_input(self._twin_labels[choice], choice.width)
        for (function, args, _), variable in (
            self.dependence.applications.items() if RESOLVED in present else ()
        ):
            if variable in present and variable not in self._twins:
                value = function.apply(tuple(map(self.choices_to_inputs, args)))
                self._twins |= {RESOLVED: TRUE, variable: value}
        return substitute(term, self._twins) if self._twins else term

    def frozen(self, value: Value) -> Term:
        """The bits of `value`, where the source may take anything for a lane that is poison."""
        if value.any_poison is FALSE:
            return value.bits
        return concat(
            *(
                ite(lane.any_poison, self.new_choice("poison", lane.bits.width), lane.bits)
                for lane in reversed(value.elements)
            )
        )

    def register_bits(self, value: Value, label: str) -> Term:
        """The bits that a register holds for `value`: anything at all, where it is poison."""
        if value.any_poison is FALSE:
            return self.choices_to_inputs(value.bits)
        junk = Value.of(value.type, self.new_input(f"{label} (poison)", value.bits.width))
        lanes = [
            Value.of(lane.type, ite(lane.any_poison, other.bits, lane.bits))
            for lane, other in zip(value.elements, junk.elements, strict=True)
        ]
        return self.choices_to_inputs(Value.join(value.type, lanes).bits)
