"""The protocol that a target fulfils. This base serves a target that has only `Meaning<>` records."""

import functools
from collections.abc import Iterable, Mapping, Sequence

from patsel.dag.assembly import Assembly
from patsel.diagnostics import InputError
from patsel.rules.guards import Condition
from patsel.rules.model import ComplexPattern, Entry, Instruction, Kind, Operand, Operator, RuleSet, ValueType
from patsel.rules.walk import walk
from patsel.semantics import byte_order, pseudo
from patsel.semantics.assembling import Assembling, ReadLibrary
from patsel.semantics.backend import STALE, Backend, backend_of
from patsel.semantics.call import Call, NodeMeaning
from patsel.semantics.complexes import ComplexModel
from patsel.semantics.context import Context, Machine
from patsel.semantics.contracts import Contracts
from patsel.semantics.effects import MEMORY_BITS, Effects, Place, World
from patsel.semantics.features import getters
from patsel.semantics.float_modes import FloatModes
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.ir import Dialect
from patsel.semantics.legality import Legality
from patsel.semantics.limits import Limit
from patsel.semantics.pointers import pointer_types
from patsel.semantics.registers import Immediate, InstructionMeaning, Register
from patsel.semantics.selection import Alternative, Selection
from patsel.semantics.values import Unsupported, Value, element_of
from patsel.terms import FALSE, Term, const

# LLVM's back ends whose registers may hold these types as a wider float, so that a copy converts.
_WIDENED_FLOATS = {"PPC": {"f32"}, "X86": {"f32", "f64"}}


class Target:
    memories: Sequence[str] = ("memory",)  # The name of each `Place.memory`.
    float_modes = FloatModes()
    dialect = Dialect()
    # Predicates that a repair hint may propose: terms over `Ask.SUBTARGET` facts, by their words.
    mode_guards: Mapping[str, Term] = {}
    machine_guards: Mapping[str, Term] = {}

    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self.models: Mapping[str, ComplexModel] = {}  # By the name of the C++ function.
        self.instructions: Mapping[str, Instruction] = rules.instructions  # With those that its models build.

    @functools.cached_property
    def backend(self) -> Backend:
        return backend_of(self.rules)

    @functools.cached_property
    def machines(self) -> Sequence[Machine]:
        """A rule is proved for each that it allows. Here one serves, which may have any features."""
        return [Machine()]

    def machines_of(self, processor: str) -> Sequence[Machine]:
        facts = self.selection.processors.get(processor)
        return [] if facts is None else [Machine(processor, facts, processor)]

    @functools.cached_property
    def selection(self) -> Selection:
        processors = getters(self.rules.processors)
        default = next(iter(processors), "")
        return Selection(processors=processors, default_processor=default, alternatives=self.alternatives())

    @functools.cached_property
    def _written_models(self) -> Mapping[str, ComplexModel]:
        """By the name of the ComplexPattern."""
        contracts = Contracts(self)
        return {name: contracts.model(name) for name in self.rules.complex_patterns if self.is_written(name)}

    def is_written(self, pattern: str) -> bool:
        """Whether a ComplexPattern is described by the files, and not by patsel."""
        return pattern in self.rules.meanings

    def _model(self, pattern: ComplexPattern) -> ComplexModel | None:
        return self.models.get(pattern.function) or self._written_models.get(pattern.name)

    def alternatives(self) -> dict[tuple[str, str], tuple[Alternative, ...]]:
        """Those of each modelled ComplexPattern, at each type at which the rules use it."""
        trees = [entry.source for entry in self.rules.entries]
        for tree in trees:  # Every `select` pays for this walk, so it keeps no paths.
            trees += tree.operands
        found = {}
        for name, written in sorted(
            {(t.op, t.types[0]) for t in trees if t.kind is Kind.COMPLEX and t.types}
        ):
            pattern = self.rules.complex_patterns[name]
            model = self._model(pattern)
            for type in pointer_types(self.rules) if written == "iPTR" else [written]:
                if model and model.alternatives and len(model.outputs) == pattern.outputs:
                    absent = () if self.backend.is_llvm else model.faulty
                    tried = filter(self._occurs, model.alternatives(self.rules.types[type]))
                    found[name, type] = tuple(each for each in tried if each.name not in absent)
        return found

    def _occurs(self, alternative: Alternative) -> bool:
        """An older tree may lack one of its nodes."""
        return all(t.op in self.rules.operators for _, t in walk(alternative.source) if t.kind is Kind.NODE)

    def node(self, opcode: str) -> NodeMeaning | None:
        """The meaning of one of its own nodes or intrinsics."""
        return None

    def instruction(self, name: str) -> InstructionMeaning | None:
        return None

    def model(self, pattern: ComplexPattern) -> ComplexModel:
        model = self._model(pattern)
        if model is None or len(model.outputs) != pattern.outputs:
            raise Unsupported(pattern.name, "is a ComplexPattern with no model")
        return model

    def doubt(self, pattern: ComplexPattern) -> str:
        """Why the pattern's model may not describe this tree's C++, if there is a reason."""
        reason = self.backend.staleness(pattern.function)
        return f" ({STALE}: {reason})" if reason else ""

    def answer(self, context: Context, detail: str) -> Term:
        """An `Ask.SUBTARGET` fact."""
        return context.answer(detail)

    def analyse(self, context: Context, name: str, value: Value) -> Term:
        """What is true of a value wherever that `Ask.ANALYSIS` says yes."""
        raise Unsupported(name)

    def precondition(self, call: Call) -> None:
        """State what a node's flags promise, or what stands for it. No matcher tests this.

        What one must test is among `Selection.preconditions`.
        """

    def reaching(self, entry: Entry) -> Iterable[Condition]:
        """What is known of the DAGs that no earlier entry takes, where a proof needs that."""
        return ()

    def admit(self, entry: Entry) -> None:
        """Raise `Unsupported` if its model of the machine can't judge the entry."""
        if widened := _WIDENED_FLOATS.get(self.rules.target):
            types = {name for _, tree in walk(entry.source) for name in tree.types}
            made = (tree.op for _, tree in walk(entry.result) if tree.kind is Kind.INSTRUCTION)
            if (held := types & widened) and len(types) > 1 and pseudo.INSTRUCTIONS.keys() >= set(made):
                raise Unsupported(min(held), "may lie in its register in a wider format")

    def locate(
        self, context: Context, space: Term, address: Term, size: int, writes: bool
    ) -> tuple[Place, Term]:
        """Where a node's access starts, and whether a program may make it. Here all spaces are one memory."""
        return Place(const(0, MEMORY_BITS), address.zext(64)), address.ule(-size)

    def is_constant(self, space: Term) -> Term:
        """Whether nothing writes this address space while a program runs."""
        return FALSE

    def big_endian(self, context: Context) -> Term:
        order = self.rules.byte_order or byte_order.OF_TARGETS.get(self.rules.target)
        return const(order == "big", 1) if order else context.doubt(byte_order.UNKNOWN)

    @property
    def ordering_pass(self) -> str:
        """The later pass that gives atomic accesses their orderings, if there is one."""
        return self.rules.ordering_pass

    def is_ordered_later(self, instruction: Instruction) -> bool:
        """Whether that pass looks at the instruction, and finds the node's memory operand on it."""
        carries = instruction.may_load or instruction.may_store
        return bool(self.ordering_pass) and carries and instruction.maybe_atomic

    def physical(self, context: Context, name: str) -> Register:
        """A physical register that a result names as an operand."""
        return Interpreter(self, Effects(World(context))).wired(name)

    @property
    def knows_registers(self) -> bool:
        """Whether it has its own account of them, which no `Meaning<>` is a part of."""
        return type(self).physical is not Target.physical

    def kind(self, operator: Operator) -> str | None:
        """The kind of rule that one of its nodes makes, where a report should know."""
        return None

    def is_scalar(self, instruction: str) -> bool:
        """Whether it computes one value for all lanes."""
        return False

    def limit(self, instruction: Instruction, operand: Operand, facts: Mapping[str, int]) -> Limit | None:
        """What the operand allows of an immediate, on the processor with these facts."""
        return None

    @functools.cached_property
    def legality(self) -> Legality:
        return Legality(self.rules, self.backend)

    def assemble(self, job: Assembling, read: ReadLibrary) -> Assembly:
        raise InputError(f"patsel writes no assembly for {self.rules.target or 'this target'}")

    def run_alone(self, context: Context) -> None:
        """Have no other lane run, so that a uniform value needs no model of them."""

    def write_truth(self, context: Context, truth: Term, label: str) -> Term:
        """What an ordinary register holds for an i1."""
        return truth

    def read_truth(self, context: Context, operand: Register | Immediate) -> Term:
        return operand.read(1)

    def _reordered(self, context: Context, bits: Term, type: ValueType) -> Term:
        """From a vector's bits, element 0 lowest, to those of its register, or back."""
        big = self.big_endian(context)
        if big is FALSE:
            return bits
        known = byte_order.FIRST_ELEMENT_HIGHEST.get(self.rules.target)
        highest = context.doubt(byte_order.UNKNOWN_ELEMENTS) if known is None else const(known, 1)
        return byte_order.reverse_if(big & highest, bits, element_of(type).bits)

    def register(self, context: Context, bits: Term, label: str, type: ValueType | None = None) -> Register:
        """A register that holds a value of the source. A vector needs its `type`."""
        if type and type.lanes > 1:
            found = Register(context, label, self._reordered(context, bits, type), bits)
            found.vector = type.lanes, bits
            return found
        held = self.write_truth(context, bits, label) if bits.width == 1 else bits
        return Register(context, label, held, bits)

    def read(
        self, context: Context, operand: Register | Immediate, width: int, type: ValueType | None = None
    ) -> Term:
        """The value of `width` bits that an operand stands for. A vector needs its `type`."""
        if type and type.lanes > 1:
            lanes, bits = operand.vector if isinstance(operand, Register) else (0, FALSE)
            if (lanes, bits.width) == (type.lanes, width):  # Reordering twice would only make work.
                return bits
            return self._reordered(context, operand.read(width), type)
        return self.read_truth(context, operand) if width == 1 else operand.read(width)
