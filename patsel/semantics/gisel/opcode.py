"""`GenericOpcode`: one row of the table that gives a `G_` opcode its types, its flags and its meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeAlias

from patsel.rules.model import Operator
from patsel.semantics.call import NodeCall
from patsel.semantics.gisel.signature import Signature
from patsel.semantics.values import Value

WRAPPING = ("nuw", "nsw")
FAST_MATH = ("nnan", "ninf", "nsz")


@dataclass
class MirCall(NodeCall):
    """A generic instruction. `args` has every operand, a predicate as its number in `CmpInst::Predicate`."""

    apply: Callable[[NodeCall], Sequence[Value]] = field(kw_only=True)
    is_matched: bool = True  # It is in the program already, so a proof may assume that it is well formed.

    def node(self, opcode: str, **changes: Any) -> Sequence[Value]:
        """The values of a node with this instruction's operands, types and flags, but for `changes`."""
        own = self.operator
        operator = Operator(own.name, opcode, own.results, own.operands, own.properties)
        shared: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(NodeCall)}
        shared.update(changes, operator=operator)
        call = NodeCall(**shared)
        values = self.apply(call)
        self.undefined |= call.undefined
        return values


MirMeaning: TypeAlias = Callable[[MirCall], Sequence[Value]]


@dataclass(frozen=True)
class GenericOpcode:
    signature: Signature
    # The opcode of the node whose meaning it has. If that has none, an equivalence leaves it uninterpreted.
    node: str = ""
    flags: tuple[str, ...] = ()  # Those that may make it poison or change its value.
    meaning: MirMeaning | None = None  # For one that differs from `node`, or has none.
    has_effects: bool = False
    has_memory_operand: bool = False
    samples: Callable[[int], Sequence[int]] | None = None  # By element size, immediates for an equivalence.
    is_convergent: bool | None = None  # Set for the opcodes that call an intrinsic.

    def evaluate(self, call: MirCall) -> Sequence[Value]:
        return self.meaning(call) if self.meaning else call.node(self.node)
