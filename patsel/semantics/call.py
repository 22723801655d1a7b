"""`NodeCall`, which a node's meaning receives, and helpers that build meanings element by element."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from msgspec import Struct

from patsel.rules.model import Operator, ValueType
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Effects, Place
from patsel.semantics.orderings import NOT_ATOMIC
from patsel.semantics.registers import ImplicitRegisters
from patsel.semantics.values import Unsupported, Value, element_count, element_of
from patsel.terms import FALSE, Term, any_of


@dataclass(frozen=True)
class MemoryOperand:
    """The memory access of a node, as in LLVM's `MachineMemOperand`."""

    type: ValueType
    extension: str  # One of `EXTENSIONS`.
    space: Term
    alignment: Term  # In bytes: a power of two, 64 bits wide.
    # `MemoryModel.locate`, bound to this proof's context.
    locate: Callable[[Term, Term, int, bool], tuple[Place, Term]]
    ordering: Term = NOT_ATOMIC
    volatile: Term = FALSE
    invariant: Term = FALSE


@dataclass
class NodeCall:
    effects: Effects
    operator: Operator
    types: Sequence[ValueType]  # The result types.
    args: Sequence[Value]
    symbols: Sequence[str | ValueType] = ()  # The condition code and value type operands.
    # Holds only the flags that a guard tests. The others count as absent, which is the harder case to prove.
    flags: Mapping[str, Term] = field(default_factory=dict)
    memory: MemoryOperand | None = None
    is_pre_indexed: Term | None = None  # For an indexed store, if a guard may ask.
    is_root: bool = False  # Whether the node is the root of the source pattern.
    # By operand index: whether the operand is known to be uniform across lanes.
    uniform: Callable[[int], Term] = lambda index: FALSE
    carry_in: Term | None = None  # The carries in the node's input and output glue.
    carry_out: Term | None = None
    carry_given: Term | None = None  # The value for `carry_in`. If None, that is a new input.
    registers: ImplicitRegisters = field(default_factory=ImplicitRegisters)  # What else its glue carries.
    big_endian: Callable[[], Term] = lambda: FALSE
    undefined: Term = FALSE  # The condition under which the node has undefined behaviour.
    in_hardware: bool = False  # It is a step of an instruction, so it flushes just as the mode says.

    @property
    def context(self) -> ProofContext:
        return self.effects.world.context

    @property
    def type(self) -> ValueType:
        return self.types[0]

    @property
    def element(self) -> ValueType:
        return element_of(self.type)

    @property
    def has_chain(self) -> bool:
        return "SDNPHasChain" in self.operator.properties

    def undef(self, label: str, width: int) -> Term:
        """A choice of `undef` bits: each use may see a different value."""
        return self.effects.world.undef_choice(label, width)

    def flag(self, name: str) -> Term:
        return self.flags.get(name, FALSE)

    def boolean(self, truth: Term, type: ValueType) -> Term:
        """`truth` as an element of `type`. The encoding is set in the target's C++, so ours is assumed."""
        width = element_of(type).bits
        if width > 1:
            true = "all ones" if type.vector_length else "1"
            setter = f"TargetLoweringBase::setBoolean{'Vector' * bool(type.vector_length)}Contents"
            self.context.assume(f"true is {true} in a boolean of type {type.name} ({setter})")
        return truth.sext(width) if type.vector_length else truth.zext(width)

    def unsupported(self, reason: str) -> Unsupported:
        return Unsupported(self.operator.name, reason)

    def accessed(self) -> MemoryOperand:
        if self.memory is None:
            raise self.unsupported("has a meaning only with `SDNPMemOperand`")
        return self.memory

    def constant(self, index: int) -> int:
        if not self.args[index].bits.is_const:
            raise self.unsupported(f"has no meaning unless operand {index} is a literal")
        return self.args[index].bits.value

    def type_operand(self) -> ValueType:
        if len(self.symbols) != 1 or not isinstance(self.symbols[0], ValueType):
            raise self.unsupported("has no meaning without a value type operand")
        return self.symbols[0]


NodeMeaning: TypeAlias = Callable[[NodeCall], Sequence[Value]]


class Element(Struct, frozen=True):
    """One element of a result, and the condition under which it is poison although no operand is."""

    bits: Term
    poison: Term = FALSE


def elementwise(count: int, *functions: Callable[..., Term | Element]) -> NodeMeaning:
    """The meaning of a node with `count` operands, from one `function(call, *element_bits)` per result.

    Poison in an element of any operand spreads to that element of each result.
    """

    def meaning(call: NodeCall) -> list[Value]:
        if len(call.args) != count or len(call.types) != len(functions):
            raise call.unsupported(f"has a meaning only with {count} operands and {len(functions)} results")
        columns = list(zip(*(spread(call, arg) for arg in call.args), strict=True))
        return [
            Value.join(type, [_element(call, element_of(type), function, column) for column in columns])
            for type, function in zip(call.types, functions, strict=True)
        ]

    return meaning


def spread(call: NodeCall, operand: Value) -> list[Value]:
    """The operand's element for each element of the result. A scalar is repeated."""
    if operand.type.vector_length and operand.type.vector_length != call.type.vector_length:
        raise call.unsupported(f"has no meaning from {operand.type.name} to {call.type.name}")
    return operand.elements if operand.type.vector_length else [operand] * element_count(call.type)


def _element(
    call: NodeCall, type: ValueType, function: Callable[..., Term | Element], args: Sequence[Value]
) -> Value:
    result = function(call, *(arg.bits for arg in args))
    result = result if isinstance(result, Element) else Element(result)
    return Value.of(type, result.bits, result.poison | any_of(arg.any_poison for arg in args))


def plain(count: int, *functions: Callable[..., Term | Element]) -> NodeMeaning:
    """`elementwise`, for functions that take only the operands' bits."""
    with_call = (lambda _, *bits, function=function: function(*bits) for function in functions)
    return elementwise(count, *with_call)
