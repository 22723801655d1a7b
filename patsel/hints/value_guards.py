"""Combines atoms into guards that rule out a rule's known failures, and keep most of its right samples."""

import functools
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from patsel.hints.atoms import Atom, RowSet, comparisons, exclusions, holding, input_atoms, row_set
from patsel.hints.samples import Samples
from patsel.rules.model import ValueType
from patsel.smt.limits import Inputs
from patsel.terms import Term, var, variables

_COMBINED = (300, 48, 0)  # How many atoms go on to be tried in pairs, in triples, and in larger guards.
_SUSPECTS = 3  # How many of an input's commonest values among the failures a guard may exclude.


class _Candidate(NamedTuple):
    atom: Atom
    wrong: RowSet
    right: RowSet


class ValueGuards:
    def __init__(self, types: Mapping[str, ValueType], modes: Mapping[str, Term], samples: Samples) -> None:
        """`types` has the inputs that a guard may test, and `modes` the tests of float modes."""
        self._types, self._samples = types, samples
        self.failures = [*samples.wrong]
        self._every = row_set([1] * len(samples.right))
        integers = [var(n, t.bits) for n, t in types.items() if t.kind == "int" and not t.vector_length]
        self._others = [*comparisons(integers), *(Atom(*each, on_values=False) for each in modes.items())]
        self._right: dict[Atom, RowSet] = {}  # Empty for an atom that alone leaves too little.

    def find(self) -> list[tuple[float, tuple[Atom, ...]]]:
        """The guards with the fewest atoms that rule out all `failures`, and the share that each keeps."""
        useful = [each for each in self._candidates() if each.wrong.bit_count() < len(self.failures)]
        for size, most in enumerate(_COMBINED, 1):
            complete = (each for each in _covers(useful, size, -1) if self._leaves_most(each))
            if found := [(self._share(each), tuple(one.atom for one in each)) for each in complete]:
                return found
            # Keep the atoms that rule out the most failures, in their original order.
            kept = {*sorted(useful, key=lambda each: each.wrong.bit_count())[:most]}
            useful = [each for each in useful if each in kept]
        return []

    def _candidates(self) -> Iterator[_Candidate]:
        for label, type in self._types.items():
            suspects = Counter(row[label] for row in self.failures).most_common(_SUSPECTS)
            atoms = [*exclusions(label, type, (value for value, _ in suspects))]
            yield from self._usable(atoms, functools.partial(holding, atoms))
            usual = input_atoms(label, type)
            yield from self._usable(usual.atoms, usual.holding)
        yield from self._usable(self._others, functools.partial(holding, self._others))

    def _usable(
        self, atoms: Sequence[Atom], on: Callable[[Sequence[Inputs]], list[RowSet]]
    ) -> Iterator[_Candidate]:
        if not all(atom in self._right for atom in atoms):
            for atom, right in zip(atoms, on(self._samples.right), strict=True):
                self._right[atom] = 0 if atom.on_values and self._guts(atom, right) else right
        for atom, wrong in zip(atoms, on(self.failures), strict=True):
            if self._right[atom]:
                yield _Candidate(atom, wrong, self._right[atom])

    def _guts(self, atom: Atom, right: RowSet) -> bool:
        """Whether the atom leaves too few samples, or fixes an input to one value."""
        if not self._samples.is_most(right.bit_count()):
            return True
        passing = right.to_bytes(len(self._samples.right), "little")
        return any(self._samples.is_pinned(each.name, passing) for each in variables(atom.test))

    def _kept(self, chosen: Iterable[_Candidate]) -> int:
        return functools.reduce(operator.and_, (each.right for each in chosen), self._every).bit_count()

    def _share(self, chosen: Sequence[_Candidate]) -> float:
        return self._kept(chosen) / len(self._samples.right)

    def _leaves_most(self, chosen: Sequence[_Candidate]) -> bool:
        # The user can set a mode, so a test of one costs no samples, provided that some satisfy it.
        on_values = (each for each in chosen if each.atom.on_values)
        return self._samples.is_most(self._kept(on_values)) and self._kept(chosen) > 0


def _covers(candidates: Sequence[_Candidate], size: int, left: RowSet) -> Iterator[tuple[_Candidate, ...]]:
    """The combinations of this size that none of the failures in `left` passes."""
    if size == 1:
        yield from [(each,) for each in candidates if not each.wrong & left]
        return
    for index, first in enumerate(candidates):
        for rest in _covers(candidates[index + 1 :], size - 1, left & first.wrong):
            yield first, *rest
