"""The operands of selected code, and `Execution`, which an instruction's meaning receives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from msgspec import Struct, structs

from patsel.rules.model import Instruction, Operand, RuleSet
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.values import Unsupported, Value
from patsel.terms import FALSE, Term, any_of, concat, const


class Register:
    """A register's contents. Bits beyond those written are arbitrary, but the same at each read."""

    def __init__(
        self, context: ProofContext, label: str, bits: Term | None, value: Term | None = None
    ) -> None:
        self._context = context
        self._label = label
        self._bits = bits
        self.written = 0 if bits is None else bits.width
        self.value = value  # Its value if used as an immediate. None if it can't be a constant.
        self.role = ""  # Set by a ComplexPattern's contract, as for a kind of buffer descriptor.
        self.by_instruction = False  # A real instruction wrote it, and so may have cleared bits around it.
        self.may_be_copy = False  # That instruction is a pseudo, which C++ may turn into a copy or a PHI.
        self.vector = 0, FALSE  # If it holds a vector: the element count, and the bits with element 0 lowest.

    @property
    def bits(self) -> Term:
        """All the bits that have been written or read so far."""
        return FALSE if self._bits is None else self._bits

    def read(self, width: int) -> Term:
        if self._bits is None:
            self._bits = self._unwritten(self._label, width)
        elif width > (known := self._bits.width):
            upper = self._unwritten(f"{self._label}[{width - 1}:{known}]", width - known)
            self._bits = concat(upper, self._bits)
        return self._bits.zext(width)

    def _unwritten(self, label: str, width: int) -> Term:
        return self._context.new_input(label, width)


class UndefRegister(Register):
    """A register whose bits beyond `bits` are `undef`: each use may see different ones."""

    def __init__(self, world: World, label: str, bits: Term | None = None) -> None:
        super().__init__(world.context, label, bits)
        self._world = world

    def _unwritten(self, label: str, width: int) -> Term:
        return self._world.undef_input(label, width)


class ClearedRegister(Register):
    """A register whose bits beyond `bits` are 0."""

    def _unwritten(self, label: str, width: int) -> Term:
        return const(0, width)


@dataclass
class ImplicitRegisters:
    """The physical registers that one node or instruction reads and writes. Reads come before writes."""

    before: dict[str, Register] = field(default_factory=dict)
    read: dict[str, Register] = field(default_factory=dict)
    written: dict[str, Value] = field(default_factory=dict)

    def get(self, context: ProofContext, name: str) -> Register:
        """A register holds anything unless it was set."""
        self.read[name] = self.before.setdefault(name, Register(context, name, None))
        return self.read[name]


class Immediate(Struct, frozen=True, gc=False):
    """A constant operand. LLVM keeps it sign-extended, whatever its type."""

    value: Term

    def read(self, width: int) -> Term:
        return self.value.sext(width)


# A string is a record's name, such as a subregister index.
OperandValue: TypeAlias = Register | Immediate | str


@dataclass
class Execution:
    """One instruction with its operands. An operand that its meaning doesn't read must be 0."""

    effects: Effects
    rules: RuleSet
    instruction: Instruction
    operands: Sequence[OperandValue]
    physical: Mapping[str, Register] = field(default_factory=dict)  # The registers that the rule sets.
    defined: dict[str, Term] = field(default_factory=dict)  # Implicit results, by register.
    # Each cause of undefined behaviour: a phrase to follow the instruction's name, and the condition.
    faults: list[tuple[str, Term]] = field(default_factory=list)
    word_bits: int = 0  # The size of a whole register, if that depends on the hardware mode.
    _read: set[int] = field(default_factory=set)

    @property
    def context(self) -> ProofContext:
        return self.effects.world.context

    @property
    def undefined(self) -> Term:
        return any_of(condition for _, condition in self.faults)

    def forbid(self, condition: Term, words: str) -> None:
        """Make the instruction undefined where `condition` holds. `words` say why in a counterexample."""
        if condition is not FALSE:
            self.faults.append((words, condition))

    def has(self, name: str) -> bool:
        return any(operand.name == name for operand in self.instruction.inputs)

    def unsupported(self, reason: str) -> Unsupported:
        return Unsupported(self.instruction.name, reason)

    def _take(self, key: str | int) -> OperandValue:
        names = [operand.name for operand in self.instruction.inputs]
        index = key if isinstance(key, int) else names.index(key) if names.count(key) == 1 else None
        if index is None or index >= len(self.operands):
            raise self.unsupported(f"has a meaning only with an operand `{key}`")
        self._read.add(index)
        return self.operands[index]

    def operand(self, key: str | int) -> Register | Immediate:
        operand = self._take(key)
        if isinstance(operand, str):
            raise self.unsupported(f"has no meaning with `{operand}` as operand `{key}`")
        return operand

    def symbol(self, key: str | int) -> str:
        operand = self._take(key)
        if not isinstance(operand, str):
            raise self.unsupported(f"has no meaning unless operand `{key}` names a record")
        return operand

    def read(self, key: str | int, width: int) -> Term:
        return self.operand(key).read(width)

    def field(self, name: str, width: int) -> Term:
        """An immediate, truncated to its field. A field that the instruction lacks reads as 0."""
        if not self.has(name):
            return const(0, width)
        value = self.operand(name).value
        if value is None:
            raise self.unsupported(f"has no meaning with a register as its immediate `{name}`")
        return value.sext(width)

    def ignore(self, *names: str) -> None:
        """Mark as read those of these operands that the instruction has."""
        for name in filter(self.has, names):
            self.operand(name)

    def implicit(self, register: str) -> Register:
        """A physical register, which holds anything unless the rule has set it."""
        return self.physical.get(register) or Register(self.context, f"{register} (not set)", None)

    def with_operands(self, **operands: Register | Immediate) -> "Execution":
        """A copy with these operands instead, for reusing the meaning of a similar instruction."""
        instruction = structs.replace(self.instruction, inputs=tuple(Operand(name, "") for name in operands))
        return replace(self, instruction=instruction, operands=[*operands.values()], _read=set())

    def check_all_read(self) -> None:
        for index, operand in enumerate(self.operands):
            zero = isinstance(operand, Immediate) and operand.value.is_const and not operand.value.value
            if index not in self._read and not zero:
                inputs = self.instruction.inputs
                name = inputs[index].name if index < len(inputs) else index
                raise self.unsupported(f"has no meaning for its operand `{name}`")


# Returns the explicit results, each as wide as what the instruction writes.
InstructionMeaning: TypeAlias = Callable[[Execution], Sequence[Term | Register]]
