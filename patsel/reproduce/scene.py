"""A source with a value for each of its inputs: all that is needed to write it as IR."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from patsel.refine.source import SourceValues
from patsel.refine.witness import Witness
from patsel.rules.model import Tree
from patsel.terms import Term, variables


@dataclass(frozen=True)
class Scene:
    source: SourceValues
    result: Tree  # What should be selected for it.
    inputs: Mapping[str, int]
    forced: Collection[Term]  # The inputs that the guards fix.
    state: Mapping[str, int]  # The inputs that matter, from which the machine's options and modes come.
    stands: Callable[[Mapping[str, int]], bool]  # Whether other inputs would serve as well.

    @staticmethod
    def of(witness: Witness) -> "Scene":
        case = witness.case
        relevant = (variable.name for variable in (*variables(case.obligation.wrong), *case.forced))
        return Scene(
            case.source,
            witness.claim[0].result,
            witness.inputs,
            case.forced,
            {label: witness.inputs.get(label, 0) for label in relevant},
            lambda inputs: case.replay(inputs, None) is not None,
        )
