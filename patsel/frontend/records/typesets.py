"""Sets of value types, as bit masks for each hardware mode.

Sets are interned, so they compare by identity, and every operation on them is worked out once.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

DEFAULT_MODE = 0

# Narrows two masks against each other.
Relation = Callable[[int, int], tuple[int, int]]


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class TypeSet:
    """The types that a value may still have. A mode that isn't listed has the default mode's."""

    __slots__ = ("ambiguous", "concrete", "empty", "masks", "meets", "modal", "modes")

    def __init__(self, masks: dict[int, int]) -> None:
        self.masks = masks
        self.empty = bool(masks) and not any(masks.values())
        self.ambiguous = any(mask & (mask - 1) for mask in masks.values())  # Some mode still has a choice.
        self.concrete = bool(masks) and all(mask.bit_count() == 1 for mask in masks.values())
        self.modal = any(masks)
        self.modes = sum(1 << mode for mode in masks)  # A bit for each mode that is listed.
        self.meets: dict[TypeSet, TypeSet] = {}

    def mask(self, mode: int) -> int:
        return self.masks.get(mode, self.masks.get(DEFAULT_MODE, 0))

    def agrees(self, other: "TypeSet") -> bool:
        if (DEFAULT_MODE in self.masks) != (DEFAULT_MODE in other.masks):
            return False
        return all(self.mask(mode) == other.mask(mode) for mode in self.masks.keys() | other.masks.keys())


# The types of a value with no constraint yet. Unlike the set of all types, it narrows only to legal ones.
UNKNOWN = TypeSet({})


class TypeSets:
    """Interns and combines the `TypeSet`s of one target."""

    def __init__(self, wildcards: Mapping[int, int]) -> None:
        """`wildcards` maps the bits of `iPTR` and `cPTR` to the types that each may stand for."""
        self._wildcards = wildcards
        self._interned: dict[tuple[tuple[int, int], ...], TypeSet] = {(): UNKNOWN}
        self.relate = cache(self._relate)

    def by_mode(self, masks: Mapping[int, int]) -> TypeSet:
        key = tuple(sorted(masks.items()))
        return self._interned.get(key) or self._interned.setdefault(key, TypeSet(dict(key)))

    def plain(self, mask: int) -> TypeSet:
        return self.by_mode({DEFAULT_MODE: mask})

    def union(self, sets: Iterable[TypeSet]) -> TypeSet:
        """As in LLVM, a mode first seen in a later set doesn't get the earlier sets' default types."""
        masks: dict[int, int] = {}
        for types in sets:
            for mode in masks.keys() | types.masks.keys():
                masks[mode] = masks.get(mode, 0) | types.mask(mode)
        return self.by_mode(masks)

    def meet(self, known: TypeSet, allowed: TypeSet) -> TypeSet:
        if known is UNKNOWN:
            return allowed
        result = known.meets.get(allowed)
        if result is None:
            if allowed is UNKNOWN or known.agrees(allowed):
                result = known
            else:
                modes = known.masks.keys() | (allowed.masks.keys() if DEFAULT_MODE in known.masks else ())
                result = self.by_mode({m: self._overlap(known.mask(m), allowed.mask(m)) for m in modes})
            known.meets[allowed] = result
        return result

    def _overlap(self, first: int, second: int) -> int:
        """The intersection, where a wildcard stands for whichever of its types the other side offers."""
        common = first & second
        for wildcard, kinds in self._wildcards.items():
            if (first ^ second) & wildcard:
                offered = (second & ~first if first & wildcard else first & ~second) & kinds
                common |= offered if offered.bit_count() < 2 else wildcard
        return common

    def _relate(self, relation: Relation, first: TypeSet, second: TypeSet) -> tuple[TypeSet, TypeSet]:
        modes = first.masks.keys() | second.masks.keys()
        pairs = {mode: relation(first.mask(mode), second.mask(mode)) for mode in modes}
        narrowed = self.by_mode({mode: pair[0] for mode, pair in pairs.items()})
        return narrowed, self.by_mode({mode: pair[1] for mode, pair in pairs.items()})

    def lowest(self, types: TypeSet) -> TypeSet:
        return self.by_mode({mode: mask & -mask for mode, mask in types.masks.items()})
