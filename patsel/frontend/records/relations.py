"""The type constraints between two values, as functions on two masks of types."""

from collections.abc import Callable, Hashable

from patsel.frontend.records.typesets import members
from patsel.frontend.records.valuetypes import Types
from patsel.rules.model import ValueType


def _size(value_type: ValueType) -> tuple[int, int]:
    return value_type.bits // (value_type.vector_length or 1), value_type.bits


class Relations:
    """Each method narrows two masks to the types that satisfy the relation with some type of the other."""

    def __init__(self, types: Types) -> None:
        self._types = types

    def _listed(self, mask: int) -> list[ValueType]:
        return [self._types.all[index] for index in members(mask)]

    def _keep(self, mask: int, test: Callable[[ValueType], bool]) -> int:
        return sum(1 << index for index in members(mask) if test(self._types.all[index]))

    def _alike(self, first: int, second: int, key: Callable[[ValueType], Hashable]) -> tuple[int, int]:
        shared = set(map(key, self._listed(first))) & set(map(key, self._listed(second)))
        return self._keep(first, lambda t: key(t) in shared), self._keep(second, lambda t: key(t) in shared)

    def same_length(self, first: int, second: int) -> tuple[int, int]:
        return self._alike(first, second, lambda t: (t.vector_length, t.scalable and t.vector_length > 0))

    def same_size(self, first: int, second: int) -> tuple[int, int]:
        return self._alike(first, second, lambda t: (t.bits, t.scalable))

    def element_of(self, element: int, vector: int) -> tuple[int, int]:
        vectors = self._types.vectors
        return self._alike(element & ~vectors, vector & vectors, lambda t: t.element or t.name)

    def part_of(self, part: int, whole: int) -> tuple[int, int]:
        def fits(a: ValueType, b: ValueType) -> bool:
            same_elements = (a.element, a.scalable) == (b.element, b.scalable)
            return same_elements and 0 < a.vector_length < b.vector_length

        wholes = self._listed(whole)
        part = self._keep(part, lambda a: any(fits(a, b) for b in wholes))
        parts = self._listed(part)
        return part, self._keep(whole, lambda b: any(fits(a, b) for a in parts))

    def smaller(self, small: int, big: int) -> tuple[int, int]:
        """Both are integers or both floats, integers being preferred, and `small` is the narrower."""
        types = self._types
        kind = next((kind for kind in (types.integers, types.floats) if small & kind and big & kind), 0)
        small, big = small & kind, big & kind
        if not (small & types.vectors and big & types.vectors):
            small, big = small & ~types.vectors, big & ~types.vectors
        for group in (~types.vectors & ~types.pointer, types.vectors):
            if small & group:
                least = min(self._listed(small & group), key=lambda t: (t.scalable, _size(t)))
                big &= ~self._beyond(big & group, least, below=True)
            if big & group:
                most = max(self._listed(big & group), key=lambda t: (t.scalable, _size(t)))
                small &= ~self._beyond(small & group, most, below=False)
        return small, big

    def _beyond(self, mask: int, bound: ValueType, below: bool) -> int:
        """The types at or past a bound. Scalable and fixed sizes can't be compared."""

        def is_beyond(other: ValueType) -> bool:
            low, high = (other, bound) if below else (bound, other)
            return other.scalable == bound.scalable and _size(low) <= _size(high)

        return self._keep(mask, is_beyond)
