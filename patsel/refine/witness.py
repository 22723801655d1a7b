"""A refutation with its terms still at hand, for what goes on to repair or reproduce it."""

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
    inputs: Mapping[str, int]  # With those that the guards dictate.

    @property
    def values(self) -> Valuation:
        return Valuation(self.inputs)
