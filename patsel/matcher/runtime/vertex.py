"""A value while it is being selected, and what guards may ask about it."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeAlias

from patsel.dag.model import CONSTANT, EXTENSIONS, FLOAT_CONSTANT, ORDERINGS, TARGET_CONSTANT, Memory


class Def:
    """A virtual register. It gets its name only once the code is final."""

    __slots__ = ("constant", "first", "is_read", "name", "number")

    def __init__(self, number: int) -> None:
        self.number = number
        self.name = ""
        # Set by the peephole pass.
        self.constant: Any = None
        self.first: Def | None = None  # For the def of a repeat, that of its first instance.
        self.is_read = False


# A string is "$id" for an `arg`, or a record's name.
DraftOperand: TypeAlias = Def | int | str
# Emits a rule's result, given an emitter and the inputs. A rule with no instruction returns its result.
EmitFunction: TypeAlias = Callable[..., DraftOperand | None]


class Vertex:
    """A node stands for its first result. Each further result is a vertex with no opcode.

    Whatever else an action takes as an input is a vertex too: an immediate, a register's name,
    or an instruction that a ComplexPattern makes.
    """

    __slots__ = (
        "accesses", "action", "copies", "covers", "divergent", "effect", "first_effect", "flag_register",
        "flags", "folded_into", "glue", "glued_user", "host", "id", "inputs", "is_operand", "last_effect",
        "live", "memory", "node", "opcode", "operand", "operands", "results", "rule", "state", "symbol",
        "target_register", "type", "uses", "value",
    )  # fmt: skip

    def __init__(
        self,
        host: Any = None,
        id: str = "",
        opcode: str = "",
        flags: Collection[str] = (),
        memory: Memory | None = None,
    ) -> None:
        self.node = self
        self.host = host
        self.id = id
        self.opcode = opcode
        self.type = ""
        self.operands: Sequence[Vertex] = ()
        self.results: Sequence[Vertex] = ()
        self.value = 0
        self.symbol = ""
        self.flags = flags
        self.memory = memory
        self.divergent = False
        self.uses = 2  # So that a vertex outside the DAG fails both `one_use` and `no_use`.
        self.glue: Vertex | None = None
        self.glued_user: Vertex | None = None
        self.effect = -1  # The node's index in `Graph.effects`, or -1.
        self.last_effect = -1  # The index of the last effect that the node depends on.

        # Set by the matches of its users.
        self.live = False  # Some result of this node, or its glue, is an input of a match.
        self.is_operand = False  # This value is used as an explicit operand.
        self.target_register = ""  # A physical register that a user needs this value in.
        self.folded_into: Vertex | None = None  # For an effect, the root of the match that folded it.

        # Set by its own match.
        self.rule = -1
        self.action: EmitFunction | None = None
        self.inputs: Sequence[Vertex] = ()
        self.copies: Sequence[tuple[str, Vertex]] = ()  # Registers that the root instruction reads.
        self.covers: Sequence[Vertex] = ()
        self.first_effect = -1
        self.accesses = False  # The match covers a memory access, which needn't be an effect.

        # Set as it is emitted.
        self.state = 0
        self.operand: DraftOperand | None = None
        self.flag_register = ""  # The register in which rerunning the action recomputes this value.

    def at(self, index: int) -> "Vertex":
        operands = self.node.operands
        return operands[index] if index < len(operands) else NO_VERTEX

    def result(self, index: int) -> "Vertex":
        return self.results[index] if index < len(self.results) else NO_VERTEX

    def same(self, other: "Vertex") -> bool:
        if self.opcode in (CONSTANT, FLOAT_CONSTANT):
            return (self.opcode, self.type, self.value) == (other.opcode, other.type, other.value)
        return self is other

    def is_a(self, opcode: str) -> bool:
        if self.opcode == CONSTANT:
            return opcode == (TARGET_CONSTANT if self.operand is not None else CONSTANT)
        return self.node.opcode == opcode

    def has_type(self, type: str) -> bool:
        return self.type == type

    def is_constant(self) -> bool:
        return self.opcode == CONSTANT

    def one_use(self) -> bool:
        return self.uses == 1

    def no_use(self) -> bool:
        return self.uses == 0

    def node_uses(self) -> int:
        uses = int(self.node.glued_user is not None)
        for result in self.node.results:
            uses += result.uses
        return uses

    def node_one_use(self) -> bool:
        """Whether the node has one use in all. The chain result of an effect counts as a use."""
        return self.node_uses() + (self.node.effect >= 0) == 1

    def has_flag(self, flag: str) -> bool:
        return flag in self.node.flags

    def address_space(self) -> int:
        return self.node.memory.addrspace if self.node.memory else 0

    def alignment(self) -> int:
        return self.node.memory.align if self.node.memory else 0

    def has_memory_type(self, type: str) -> bool:
        return self.node.memory is not None and self.node.memory.type == type

    def extension(self) -> int:
        return EXTENSIONS.index(self.node.memory.extension) if self.node.memory else 0

    def ordering(self) -> int:
        return ORDERINGS.index(self.node.memory.ordering) if self.node.memory else 0

    def is_volatile(self) -> bool:
        return self.node.memory is not None and self.node.memory.volatile

    def is_invariant(self) -> bool:
        return self.node.memory is not None and self.node.memory.invariant

    def can_fold(self, *inner: "Vertex") -> bool:
        """Whether a match rooted here may fold `inner`: its effects, glued nodes and the nodes above them.

        They must have no other use, or an effect would happen twice. The match replaces its effects, so
        they must be consecutive, and the root must not depend on a later effect. An instruction has
        one `mem`, so an atomic or volatile access can't share a match with another access.
        """
        if any(each.live or each.glue or each.node_uses() != 1 for each in inner):
            return False
        accesses = [each.memory for each in (self, *inner) if each.memory]
        if len(accesses) > 1 and any(each.volatile or each.ordering != "none" for each in accesses):
            return False
        places = [each.effect for each in (self, *inner) if each.effect >= 0]
        return not places or self.last_effect - min(places) == len(places) - 1


class BinderOutputs(Vertex):
    """The outputs of a ComplexPattern or host transform. For speed, only the slots that are read are set."""

    __slots__ = ()

    def __init__(self, outputs: Sequence[Vertex], folded: Sequence[Vertex] = ()) -> None:
        self.opcode, self.operands, self.covers = "", outputs, folded


NO_VERTEX = Vertex()


def signed_bits(bits: int, width: int) -> int:
    """The bits as a signed immediate. An `i1` true becomes -1, the lane mask with every lane set."""
    return bits - ((bits >> width - 1 & 1) << width)
