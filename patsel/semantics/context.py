"""The variables of one proof (inputs, choices and opaque values), its machine and its assumptions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeAlias

from patsel.semantics.applications import Applications
from patsel.semantics.choice_dependence import RESOLVED, Application, ChoiceDependence
from patsel.semantics.values import Value
from patsel.terms import FALSE, TRUE, Term, concat, const, ite, substitute, var, variables
from patsel.terms.ieee import Format

WIRING_ONLY = "wiring only"

FactsRead: TypeAlias = tuple[tuple[str, int | None], ...]
BoundsRead: TypeAlias = tuple[tuple[tuple[str, int], bool], ...]


def _ordinal(number: int) -> str:
    endings = {} if 10 < number % 100 < 20 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


@dataclass(frozen=True, eq=False)
class Machine:
    """One processor in one configuration. `facts` holds its answers to `Ask.SUBTARGET` queries."""

    name: str = ""
    facts: Mapping[str, int] = field(default_factory=dict)
    processor: str = ""
    options: frozenset[str] = frozenset()  # Facts that a user may set either way on this machine.

    def answers(self, facts: FactsRead, bounds: BoundsRead) -> bool:
        own = self.facts
        return all(own.get(detail) == answer for detail, answer in facts) and all(
            (own[detail] >= bound) == reached for (detail, bound), reached in bounds
        )


class Flushing(NamedTuple):
    """Whether denormals count as zero."""

    inputs: Term = FALSE
    outputs: Term = FALSE


class FloatControl(NamedTuple):
    """What `Rounded<>` and `CanonicalNaN<>` have set, for the part of a meaning that is being evaluated."""

    rounding: Term | None = None
    has_canonical_nan: bool = False


class FloatModes:
    """Plain IEEE 754. A target with float modes overrides this to make them inputs of the proof."""

    rounding_bits = 3  # The width of the rounding mode. 2 bits leave out the mode that rounds ties away.

    def flushing(self, context: "ProofContext", f: Format) -> Flushing:
        return Flushing()

    def note_guards(self, context: "ProofContext", guards: Term) -> None:
        """Record what a proof assumes when these guards narrow the modes."""

    def tolerance(self, opcode: str) -> int | None:
        """How many fraction bits of a mid-range result stay accurate under `afn` and `arcp`, if known."""
        return None


class ProofContext:
    """A rule must hold for all *inputs* and all *opaque* values, for some *choices*.

    A choice is the source's freedom, such as the upper bits of `anyext`. An opaque value is one
    that is fixed in reality but that patsel can't work out, so a counterexample may not rely on it.
    """

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.float_modes = FloatModes()
        self.float_control = FloatControl()
        self.facts_read: dict[str, int | None] = {}
        self._bounds_read: dict[tuple[str, int], bool] = {}
        self.inputs: dict[str, Term] = {}
        self.choices: list[Term] = []
        self.opaque: dict[Term, str] = {}  # Each opaque variable, with why its value is unknown.
        self.constraints = TRUE  # The conjunction of all that `require` was given.
        self.assumptions: dict[str, None] = {}
        self.approximations: dict[str, None] = {}  # If there is any, the verdict is at best `trusted`.
        self.own_bits: dict[Term, Term] = {}  # This lane's bit of each mask built so far. It saves a shift.
        self._functions: dict[tuple[object, ...], Applications] = {}
        self.dependence = ChoiceDependence(self.opaque_bit)
        self._opaque_bits: dict[str, Term] = {}
        self._names: set[str] = set()
        self.choice_inputs: dict[Term, Term] = {}  # What `choices_to_inputs` has replaced.
        self._label_counts: dict[str, int] = {}  # The last number that each label was given.
        self.shared_labels: set[str] = set()  # Those of the inputs for machine state.
        self.access_size = 0  # Bytes accessed by the node whose operand a ComplexPattern matches, or 0.
        self.own_size: Term | None = None  # What `ACCESS_SIZE` is in the meaning of the node being matched.
        # That node's operands, by a negative index. Any values, unless set before a contract is applied.
        self.user_operand: Callable[[int], Term] = lambda index: self.shared_input(
            f"operand {index} of the user", 32
        )
        # The matched value, where a contract is proved and not assumed.
        self.contract_goal: Term | None = None
        self.node = ""  # The label, in a trace, of the node being evaluated.
        self._choice_labels: dict[Term, str] = {}

    def fact(self, detail: str) -> int | None:
        """The machine's value of a subtarget fact, or None. The read is recorded for `applies_to`."""
        answer = self.facts_read[detail] = self._machine.facts.get(detail)
        return answer

    def at_least(self, detail: str, bound: int) -> bool:
        """Whether a fact that all machines have is at least `bound`. Only the comparison is recorded."""
        reached = self._bounds_read[detail, bound] = self._machine.facts[detail] >= bound
        return reached

    def answer(self, detail: str) -> Term:
        """A subtarget fact as a term: a constant, or an input if the machine leaves it open."""
        known = self.fact(detail)
        return self.shared_input(f"subtarget {detail}", 32) if known is None else const(known, 32)

    def has(self, detail: str) -> Term:
        return self.answer(detail).ne(0)

    @property
    def unanswered(self) -> list[str]:
        """The facts that were read, that the machine has no value for, and that aren't user options."""
        missing = (detail for detail, answer in self.facts_read.items() if answer is None)
        return [detail for detail in missing if detail not in self._machine.options]

    def applies_to(self, machine: Machine) -> bool:
        """Whether this proof covers `machine` too, since that agrees on every fact that was read."""
        return machine.answers(*self.questions)

    @property
    def questions(self) -> tuple[FactsRead, BoundsRead]:
        """What the proof has asked of its machine, with the answers."""
        return tuple(self.facts_read.items()), tuple(self._bounds_read.items())

    def assume(self, assumption: str) -> None:
        self.assumptions[assumption] = None

    def approximate(self, reason: str) -> None:
        self.approximations[reason] = None

    def require(self, condition: Term) -> None:
        """Assume `condition`. Its choices become inputs, or a proof could succeed by falsifying it."""
        self.constraints &= self.choices_to_inputs(condition)

    def _new(self, label: str, width: int) -> Term:
        name, count = label, self._label_counts.get(label, 1)
        while name in self._names:
            count += 1
            name = f"{label} ({_ordinal(count)})"
        self._names.add(name)
        self._label_counts[label] = count
        return var(name, width)

    def new_input(self, label: str, width: int) -> Term:
        variable = self._new(label, width)
        self.inputs[variable.name] = variable
        return variable

    def shared_input(self, label: str, width: int) -> Term:
        """An input for machine state, the same on every call. `label` must not be an identifier."""
        self.shared_labels.add(label)
        return self.inputs[label] if label in self.inputs else self.new_input(label, width)

    def fix_input(self, label: str, value: Term) -> None:
        """Give a `shared_input` a fixed value, before anything reads it."""
        self.inputs[label] = value

    def new_choice(self, label: str, width: int) -> Term:
        variable = self._new(f"choice of {label}", width)
        self.choices.append(variable)
        self._choice_labels[variable] = f"{self.node} {label}".lstrip()
        return variable

    def new_opaque(self, label: str, width: int, reason: str) -> Term:
        variable = self._new(label, width)
        self.opaque[variable] = reason
        return variable

    def function(self, name: str, args: Sequence[Term], width: int, opaque: str = "") -> Term:
        """Apply an uninterpreted function. If `opaque` gives a reason, its values are opaque."""
        key = (name, width, *(arg.width for arg in args))
        if key not in self._functions:
            fresh = partial(self.new_opaque, reason=opaque) if opaque else self.new_input
            self._functions[key] = Applications(partial(fresh, name, width))
        function, zeroed = self._functions[key], tuple(map(self.at_zero_choices, args))
        value = function.apply(zeroed)
        if zeroed == tuple(args):
            return value
        reason = opaque or f"what {name} makes of the source's free bits"
        application, waiting = Application(function, tuple(args), reason), self.dependence.applications
        if application not in waiting:
            waiting[application] = self._new(f"{name} of a choice", width)
        return ite(RESOLVED, waiting[application], value)

    def state(self, name: str, args: Sequence[Term], width: int) -> Term:
        """Read machine state, which may hold anything at each `args`. So different `args` refute a rule."""
        self.assume(WIRING_ONLY)
        return self.function(name, args, width)

    def estimated(self, name: str, args: Sequence[Term], estimate: Term, usable: Term = TRUE) -> Term:
        """Apply an uninterpreted function that is close to `estimate` wherever `usable` holds.

        A proof can't rely on the estimate. A counterexample must also hold with the estimate as the value.
        """
        reason = f"the exact values of {name}"
        exact = self.opaque_bit(reason)
        near = ite(exact, self.function(f"{name}, estimated", args, estimate.width), estimate)
        if usable is TRUE:
            return near
        return ite(usable, near, self.function(name, args, estimate.width, reason))

    def approximation(self, name: str, f: Format, args: Sequence[Term]) -> Term | None:
        """One value that the hardware's approximate function may have. A proof can't assume any."""
        return None

    def opaque_bit(self, reason: str) -> Term:
        """The opaque bit for this reason. A proof or a counterexample must hold for both of its values."""
        if reason not in self._opaque_bits:
            self._opaque_bits[reason] = self.new_opaque("opaque bit", 1, reason)
        return self._opaque_bits[reason]

    def why_opaque(self, unknowns: Sequence[Term]) -> str:
        """What follows "it depends on". Each reason is a clause, so it needs an "on" of its own."""
        reasons = [*dict.fromkeys(self.opaque[each] for each in unknowns)]
        return ", or on ".join(filter(None, [", on ".join(reasons[:-1]), *reasons[-1:]]))

    def at_zero_choices(self, term: Term) -> Term:
        """`term` with every choice replaced by 0."""
        if not self.choices:
            return term
        zeros = {v: v.like(0) for v in variables(term) if v in self._choice_labels or v is RESOLVED}
        return substitute(term, zeros) if zeros else term

    def is_choice_free(self, *terms: Term) -> bool:
        return all(self.at_zero_choices(term) is term for term in terms)

    def choices_to_inputs(self, term: Term) -> Term:
        """`term` with each choice replaced by an input, so that a proof must hold for all of its values."""
        present = variables(term) if self.choices else []
        for choice in present:
            if choice in self._choice_labels and choice not in self.choice_inputs:
                self.choice_inputs[choice] = self.new_input(self._choice_labels[choice], choice.width)
        for (function, args, _), variable in (
            self.dependence.applications.items() if RESOLVED in present else ()
        ):
            if variable in present and variable not in self.choice_inputs:
                value = function.apply(tuple(map(self.choices_to_inputs, args)))
                self.choice_inputs |= {RESOLVED: TRUE, variable: value}
        return substitute(term, self.choice_inputs) if self.choice_inputs else term

    def fixed(self, value: Value) -> Value:
        """`value` with its choices made by someone else, so that a proof must hold for each."""
        as_input = self.choices_to_inputs
        return Value(value.type, as_input(value.bits), tuple(map(as_input, value.poison)))

    def frozen(self, value: Value) -> Term:
        """The bits of `value`, with a new choice in place of each poison element."""
        if value.any_poison is FALSE:
            return value.bits
        highest_first = (
            ite(each.any_poison, self.new_choice("poison", each.bits.width), each.bits)
            for each in reversed(value.elements)
        )
        return concat(*highest_first)

    def register_bits(self, value: Value, label: str) -> Term:
        """The bits of `value` in a register. Its poison elements and its choices become inputs."""
        if value.any_poison is FALSE:
            return self.choices_to_inputs(value.bits)
        junk = Value.of(value.type, self.new_input(f"{label} (poison)", value.bits.width))
        elements = [
            Value.of(element.type, ite(element.any_poison, other.bits, element.bits))
            for element, other in zip(value.elements, junk.elements, strict=True)
        ]
        return self.choices_to_inputs(Value.join(value.type, elements).bits)
