"""A refutation with its symbolic terms, which hints and reproducers need."""

from collections.abc import Mapping
from dataclasses import dataclass

from patsel.refine.case import Case, Claim
from patsel.refine.trace import Valuation
from patsel.semantics.context import Machine


@dataclass(frozen=True)
class Witness:
    claim: Claim
    machine: Machine
    case: Case
    inputs: Mapping[str, int]  # Including those that the guards fix.

    @property
    def values(self) -> Valuation:
        return Valuation(self.inputs)
