"""The parts of a target that a proof consults. Each base serves a target with only `Meaning<>` records."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from patsel.rules.model import Instruction, Operator, RuleSet, ValueType
from patsel.semantics import byte_order
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.context import FloatModes, ProofContext
from patsel.semantics.effects import MEMORY_BITS, Place
from patsel.semantics.registers import Immediate, InstructionMeaning, Register
from patsel.semantics.values import Unsupported, Value, element_of
from patsel.terms import FALSE, Term, const


class BuiltInMeanings:
    """What the target's own nodes, instructions and subtarget facts mean, where Python states it."""

    float_modes = FloatModes()

    def node(self, opcode: str) -> NodeMeaning | None:
        """The meaning of one of its own nodes or intrinsics."""
        return None

    def instruction(self, name: str) -> InstructionMeaning | None:
        return None

    def answer(self, context: ProofContext, detail: str) -> Term:
        """An `Ask.SUBTARGET` fact."""
        return context.answer(detail)

    def analyse(self, context: ProofContext, name: str, value: Value) -> Term:
        """What is true of a value wherever that `Ask.ANALYSIS` says yes."""
        raise Unsupported(name)

    def precondition(self, call: NodeCall) -> None:
        """State what a node's flags promise, or what stands for it. No matcher tests this.

        What one must test is among `Selection.preconditions`.
        """

    def kind(self, operator: Operator) -> str | None:
        """The kind of rule that one of its nodes makes, where a report should know."""
        return None


class MemoryModel:
    """Address spaces, byte order, and who orders atomic accesses."""

    names: Sequence[str] = ("memory",)  # Of each `Place.memory`.

    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules

    def locate(
        self, context: ProofContext, space: Term, address: Term, size: int, writes: bool
    ) -> tuple[Place, Term]:
        """Where a node's access starts, and whether a program may make it. Here all spaces are one memory."""
        return Place(const(0, MEMORY_BITS), address.zext(64)), address.ule(-size)

    def is_constant(self, space: Term) -> Term:
        """Whether nothing writes this address space while a program runs."""
        return FALSE

    def big_endian(self, context: ProofContext) -> Term:
        order = self.rules.byte_order or byte_order.OF_TARGETS.get(self.rules.target)
        return const(order == "big", 1) if order else context.opaque_bit(byte_order.UNKNOWN)

    @property
    def ordering_pass(self) -> str:
        """The later pass that gives atomic accesses their orderings, if there is one."""
        return self.rules.ordering_pass

    def is_ordered_later(self, instruction: Instruction) -> bool:
        """Whether that pass looks at the instruction, and finds the node's memory operand on it."""
        carries = instruction.may_load or instruction.may_store
        return bool(self.ordering_pass) and carries and instruction.maybe_atomic


class RegisterModel:
    """How registers hold the values of a DAG."""

    is_built_in = False  # If so, a file can't give a register a `Meaning<>`.

    def __init__(self, memory: MemoryModel) -> None:
        self._memory = memory

    def physical(self, context: ProofContext, name: str) -> Register | None:
        """A physical register that a result names as an operand. None if its `Meaning<>` must say."""
        return None

    def is_scalar(self, instruction: str) -> bool:
        """Whether it computes one value for all lanes."""
        return False

    def run_alone(self, context: ProofContext) -> None:
        """Have no other lane run, so that a uniform value needs no model of them."""

    def write_truth(self, context: ProofContext, truth: Term, label: str) -> Term:
        """What an ordinary register holds for an i1."""
        return truth

    def read_truth(self, context: ProofContext, operand: Register | Immediate) -> Term:
        return operand.read(1)

    def _reordered(self, context: ProofContext, bits: Term, type: ValueType) -> Term:
        """From a vector's bits, element 0 lowest, to those of its register, or back."""
        big = self._memory.big_endian(context)
        if big is FALSE:
            return bits
        known = byte_order.FIRST_ELEMENT_HIGHEST.get(self._memory.rules.target)
        highest = context.opaque_bit(byte_order.UNKNOWN_ELEMENTS) if known is None else const(known, 1)
        return byte_order.reverse_if(big & highest, bits, element_of(type).bits)

    def holding(
        self, context: ProofContext, bits: Term, label: str, type: ValueType | None = None
    ) -> Register:
        """A register that holds a value of the source. A vector needs its `type`."""
        if type and type.vector_length > 1:
            found = Register(context, label, self._reordered(context, bits, type), bits)
            found.vector = type.vector_length, bits
            return found
        held = self.write_truth(context, bits, label) if bits.width == 1 else bits
        return Register(context, label, held, bits)

    def read(
        self, context: ProofContext, operand: Register | Immediate, width: int, type: ValueType | None = None
    ) -> Term:
        """The value of `width` bits that an operand stands for. A vector needs its `type`."""
        if type and type.vector_length > 1:
            length, bits = operand.vector if isinstance(operand, Register) else (0, FALSE)
            if (length, bits.width) == (type.vector_length, width):  # Reordering twice would only make work.
                return bits
            return self._reordered(context, operand.read(width), type)
        return self.read_truth(context, operand) if width == 1 else operand.read(width)


class TargetSemantics(Protocol):
    """All that the interpreter needs of a target."""

    rules: RuleSet
    instructions: Mapping[str, Instruction]
    meanings: BuiltInMeanings
    memory: MemoryModel
    registers: RegisterModel
