"""The model of a ComplexPattern, which is a C++ function outside the `.td` files."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from patsel.rules.model import ValueType
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Immediate, Register
from patsel.semantics.selection import Alternative
from patsel.terms import Term

Outputs: TypeAlias = Sequence[Register | Immediate]
# From the matched type and the outputs: what is promised of the outputs, and the matched value's bits.
Contract: TypeAlias = Callable[[ProofContext, ValueType, Outputs], tuple[Term, Term]]


@dataclass(frozen=True)
class ComplexModel:
    """Rules are proved against the contract, and so is each alternative that the function tries."""

    outputs: str  # A letter for each: "r" for a register, "i" for an immediate.
    promise: str  # The contract, in words.
    contract: Contract
    # At a matched type, in the order in which they are tried. Every tree has its types.
    # None if only a host's callback can do the matching.
    alternatives: Callable[[ValueType], Sequence[Alternative]] | None
    # The names of those that LLVM has and that break the contract. The packaged library goes without.
    faulty: Collection[str] = ()
