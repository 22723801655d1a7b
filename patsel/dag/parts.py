"""How the arguments and roots of a DAG were split, to give them types that registers hold."""

from collections.abc import Mapping
from typing import NamedTuple


class Part(NamedTuple):
    """An `arg` or a root of the legal DAG, whose lowest `bits` are those of the given value from `offset` up.

    Its other bits may be anything. Element 0 of a vector is lowest.
    """

    name: str
    type: str
    offset: int
    bits: int


class Parts(NamedTuple):
    """By the name that a value has in the given DAG. One that isn't listed is whole, and has that name."""

    arguments: Mapping[str, tuple[Part, ...]] = {}
    roots: Mapping[str, tuple[Part, ...]] = {}
