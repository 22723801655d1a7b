"""The parts of a target that a proof uses. The base classes suit a target with only `Meaning<>` records."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from patsel.cxx.facts import Fact
from patsel.rules.model import Instruction, Operator, RuleSet, ValueType
from patsel.semantics import byte_order
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.context import FloatModes, ProofContext
from patsel.semantics.effects import MEMORY_BITS, Access, Place
from patsel.semantics.orderings import covers, ordering
from patsel.semantics.registers import Execution, Immediate, InstructionMeaning, Register
from patsel.semantics.values import Unsupported, Value, element_of
from patsel.terms import FALSE, Term, const, ite, substitute, variables


class Modifiers(Protocol):
    """What one execution of an instruction does before and after its bare operation."""

    def source(self, name: str, type: ValueType) -> Term | None:
        """The value that the operation gets for this input. None if no modifier applies to it."""

    def result(self, bits: Term, type: ValueType) -> Term:
        """The bits that are written for the operation's first result."""


class BuiltInMeanings:
    """The meanings, written in Python, of a target's own nodes, instructions and subtarget facts."""

    float_modes = FloatModes()

    def node(self, opcode: str) -> NodeMeaning | None:
        """The meaning of a target-specific node or intrinsic."""
        return None

    def instruction(self, name: str) -> InstructionMeaning | None:
        return None

    def modifiers(self, run: Execution, named: Sequence[str]) -> Modifiers:
        """The modifiers around a `Meaning<>` that names only these inputs."""
        raise run.unsupported("has no meaning for its modifiers")

    def unmodified(self, instruction: Instruction, name: str) -> Immediate:
        """The value at which this modifier changes nothing."""
        return Immediate(const(0, 32))

    def answer(self, context: ProofContext, detail: str) -> Term:
        """The value of an `Ask.SUBTARGET` fact."""
        return context.answer(detail)

    def analyse(self, context: ProofContext, name: str, value: Value) -> Term:
        """The condition that `value` meets whenever the `Ask.ANALYSIS` of this name returns true."""
        raise Unsupported(name)

    def precondition(self, call: NodeCall) -> None:
        """Add the assumptions that come with a node, such as what its flags guarantee.

        No matcher tests these. Assumptions that a matcher must test go in `Selection.preconditions`.
        """

    def kind(self, operator: Operator) -> str | None:
        """The category in reports, such as "buffer", of a rule with this target-specific node."""
        return None


class MemoryModel:
    """Address spaces, byte order, and the pass that orders atomic accesses."""

    names: Sequence[str] = ("memory",)  # Indexed by `Place.memory`.

    def __init__(self, rules: RuleSet, predicate: Callable[[str], Term | None] = lambda code: None) -> None:
        """`predicate` translates a C++ condition on the subtarget, if it can."""
        self.rules = rules
        self._predicate = functools.cache(predicate)

    def locate(
        self, context: ProofContext, space: Term, address: Term, size: int, writes: bool
    ) -> tuple[Place, Term]:
        """Where a node's access starts, and whether it is valid. By default all spaces are one memory."""
        return Place(const(0, MEMORY_BITS), address.zext(64)), address.ule(-size)

    def access_size(self, opcode: str, type: ValueType) -> int:
        """The bytes that a node accesses, where a pattern gives it this type in memory."""
        return type.bits // 8

    def is_constant(self, space: Term) -> Term:
        """Whether nothing writes this address space while a program runs."""
        return FALSE

    def big_endian(self, context: ProofContext) -> Term:
        """Where that depends on the subtarget, it is an input of the proof, which so covers both orders."""
        order = self.rules.byte_order or byte_order.OF_TARGETS.get(self.rules.target)
        ways = [const(order == "big", 1)] if order else []
        conditions = (self._holds(context, code) for code in self.rules.big_endian_if)
        ways += (each for each in conditions if each is not None)
        for other in ways[1:]:
            context.require(other.eq(ways[0]))
        return ways[0] if ways else context.opaque_bit(byte_order.UNKNOWN)

    def _holds(self, context: ProofContext, code: str) -> Term | None:
        if (condition := self._predicate(code)) is None:
            return None
        return substitute(condition, {v: context.answer(Fact.of(v).detail) for v in variables(condition)})

    def strengthened(self, context: ProofContext, access: Access, given: Term) -> Term:
        """The ordering of an instruction's atomic access, with what the memory model adds to it."""
        kind = "load" if access.written is None else "store" if access.read is None else "update"
        for implied in self.rules.implied_orderings:
            if implied.access == kind and (holds := self._holds(context, implied.condition)) is not None:
                least = ordering(implied.ordering)
                given = ite(holds & covers(least, given), least, given)
        return given

    @property
    def ordering_pass(self) -> str:
        """The later pass that gives atomic accesses their orderings, if there is one."""
        return self.rules.ordering_pass

    def is_ordered_later(self, instruction: Instruction) -> bool:
        """Whether `ordering_pass` handles the instruction, which must carry the node's memory operand."""
        carries = instruction.may_load or instruction.may_store
        return bool(self.ordering_pass) and carries and instruction.maybe_atomic


class RegisterModel:
    """How registers hold the values of a DAG."""

    is_built_in = False  # If true, a file can't give a register a `Meaning<>`.

    def __init__(self, memory: MemoryModel) -> None:
        self._memory = memory

    def physical(self, context: ProofContext, name: str) -> Register | None:
        """The contents of a physical register that a result names. None defers to its `Meaning<>`."""
        return None

    def is_scalar(self, instruction: str) -> bool:
        """Whether the instruction computes one value for all lanes."""
        return False

    def run_alone(self, context: ProofContext) -> None:
        """Make the modelled lane the only active one, so that a uniform value depends on no other lane."""

    def write_truth(self, context: ProofContext, truth: Term, label: str) -> Term:
        """What an ordinary register holds for an i1."""
        return truth

    def read_truth(self, context: ProofContext, operand: Register | Immediate) -> Term:
        return operand.read(1)

    def _reordered(self, context: ProofContext, bits: Term, type: ValueType) -> Term:
        """Convert between a vector's bits, with element 0 lowest, and the bits of its register."""
        big = self._memory.big_endian(context)
        if big is FALSE:
            return bits
        rules = self._memory.rules
        known = rules.first_element or byte_order.FIRST_ELEMENT.get(rules.target)
        highest = const(known == "highest", 1) if known else context.opaque_bit(byte_order.UNKNOWN_ELEMENTS)
        return byte_order.reverse_if(big & highest, bits, element_of(type).bits)

    def holding(
        self, context: ProofContext, bits: Term, label: str, type: ValueType | None = None
    ) -> Register:
        """A register that holds a value of the source. A vector needs its `type`."""
        if type and type.vector_length > 1:
            found = Register(context, label, self._reordered(context, bits, type), bits)
            found.vector = type.vector_length, bits
            return found
        contents = self.write_truth(context, bits, label) if bits.width == 1 else bits
        return Register(context, label, contents, bits)

    def read(
        self, context: ProofContext, operand: Register | Immediate, width: int, type: ValueType | None = None
    ) -> Term:
        """The value of `width` bits that an operand stands for. A vector needs its `type`."""
        if type and type.vector_length > 1:
            length, bits = operand.vector if isinstance(operand, Register) else (0, FALSE)
            if (length, bits.width) == (type.vector_length, width):  # The two reorderings cancel.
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

    def extension_of(self, opcode: str, stated: str) -> str: ...
