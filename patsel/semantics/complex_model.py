"""The model of a ComplexPattern, which is a C++ function outside the `.td` files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from patsel.rules.model import ValueType
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Immediate, Register
from patsel.terms import Term

Outputs: TypeAlias = Sequence[Register | Immediate]
# From the matched type and the outputs, gives the condition that the outputs meet, and the matched value.
Contract: TypeAlias = Callable[[ProofContext, ValueType, Outputs], tuple[Term, Term]]


@dataclass(frozen=True)
class ComplexModel:
    """Rules are proved assuming the contract, and each alternative is proved to satisfy it."""

    outputs: str  # A letter for each output: "r" for a register, "i" for an immediate.
    promise: str  # The contract, in words.
    contract: Contract
