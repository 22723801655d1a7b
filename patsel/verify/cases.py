"""Splits an entry into cases: one for each form of access, on each group of machines that are alike to it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from patsel.cxx.facts import Fact, Translation
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Tree
from patsel.semantics.context import Context, Machine
from patsel.semantics.target import Target
from patsel.terms import FALSE, Term, all_of, const, substitute, variables
from patsel.verify.accesses import Accesses
from patsel.verify.case import Case, Premise


class NoMachine(Exception):
    """The entry's predicates, with those of its instructions, allow no machine."""


def _predicates(conditions: Sequence[Condition]) -> list[Condition]:
    return [c for c in conditions if c.kind == "predicate" and isinstance(c.meaning, Translation)]


class Cases:
    def __init__(self, target: Target, machines: Sequence[Machine]) -> None:
        self._target = target
        self._machines = machines
        self._accesses = Accesses(target.rules)
        self._allowed: dict[Term, dict[Term, list[Machine]]] = {}

    def of(
        self,
        entry: Entry,
        conditions: Sequence[Condition],
        made: Mapping[Tree, Condition],
        premise: Premise | None = None,
    ) -> Iterator[list[tuple[Machine, Case]]]:
        """For each form of access, its cases."""
        predicates = _predicates(conditions)
        guards = [condition for condition in conditions if condition not in predicates]
        allowed = self.allowed(conditions)
        if not allowed:
            raise NoMachine
        for forms in self._accesses.forms(entry.source, conditions):
            cases = []
            for residue, machines in allowed.items():
                # What the machine leaves open of the predicates becomes a guard on the inputs.
                open_predicates = [replace(predicates[0], meaning=Translation(residue))] if predicates else []
                while machines:
                    context = Context(machines[0])
                    case = Case(self._target, context, entry, guards + open_predicates, made, forms, premise)
                    cases.append((machines[0], case))
                    machines = [machine for machine in machines[1:] if not context.serves(machine)]
            yield cases

    def allowed(self, conditions: Sequence[Condition]) -> dict[Term, list[Machine]]:
        """The machines that may satisfy the predicates, by what is left of those once they have answered."""
        meanings = (c.meaning for c in _predicates(conditions) if isinstance(c.meaning, Translation))
        predicate = all_of(meaning.value | ~meaning.defined for meaning in meanings)
        if predicate not in self._allowed:
            asked = {variable: Fact.of(variable).detail for variable in variables(predicate)}
            residues: dict[tuple[int | None, ...], Term] = {}
            found: dict[Term, list[Machine]] = defaultdict(list)
            for machine in self._machines:
                answers = tuple(map(machine.facts.get, asked.values()))
                if answers not in residues:
                    known = {
                        v: const(a, v.width) for v, a in zip(asked, answers, strict=True) if a is not None
                    }
                    residues[answers] = substitute(predicate, known)
                found[residues[answers]].append(machine)
            found.pop(FALSE, None)
            self._allowed[predicate] = found
        return self._allowed[predicate]
