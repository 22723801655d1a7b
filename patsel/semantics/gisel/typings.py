"""Finds the types at which a pattern of generic instructions is valid MIR, and picks those that are tried."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from patsel.rules.model import ValueType
from patsel.semantics.gisel.signature import (
    FLOAT_WIDTHS,
    Signature,
    as_register,
    is_letter,
    register_type,
    size,
)
from patsel.semantics.values import Unsupported

Typing: TypeAlias = dict[str, ValueType]  # By register.

WIDTHS = (8, 16, 32, 64, 1)  # In the order of trying: a small counterexample is easier to read.
_LENGTHS = (2, 4)
_MOST_TYPINGS = 20_000
_MOST_TRIED = 400
_MOST_STEPS = 500_000  # Of the search, which may find no typing however long it runs.


class Shape(NamedTuple):
    """One instruction: the name and the slot of each of its operands."""

    signature: Signature
    names: Sequence[str]
    slots: Sequence[str]

    @property
    def registers(self) -> list[tuple[str, str]]:
        return [(name, slot) for name, slot in zip(self.names, self.slots, strict=True) if slot[0].isalpha()]

    def is_valid(self, typing: Mapping[str, ValueType], usual: bool = False) -> bool:
        lettered = [(slot, typing[name]) for name, slot in self.registers if is_letter(slot)]
        if any(slot.isupper() and size(type) not in FLOAT_WIDTHS for slot, type in lettered):
            return False
        if len({(slot.lower(), type) for slot, type in lettered}) > len({s.lower() for s, _ in lettered}):
            return False
        bound = self.signature.bind([slot for slot, _ in lettered], [type for _, type in lettered])
        return self.signature.fits(bound) and (not usual or self.signature.usual(bound))


def classes(shapes: Iterable[Shape]) -> dict[str, frozenset[str]]:
    """For each register, those that must have its type."""
    found: dict[str, frozenset[str]] = {}
    for shape in shapes:
        for name, slot in shape.registers:
            alike = [n for n, s in shape.registers if is_letter(s) and s.lower() == slot.lower()] or [name]
            joined = frozenset(alike).union(*(found.get(each, ()) for each in alike))
            found |= dict.fromkeys(joined, joined)
    return found


def typings(
    shapes: Sequence[Shape],
    given: Sequence[tuple[str, ValueType]],
    also: Callable[[Typing], bool] = lambda _: True,
    extra: Iterable[ValueType] = (),
    every_vector: bool = False,
) -> list[Typing]:
    """`given` has the types that the pattern writes, and `extra` more for the other registers to try.

    Without `every_vector`, scalars stand for vectors of their width.
    """
    lengths = {*_LENGTHS, *(len(shape.names) - 1 for shape in shapes if "..." in shape.signature.text)}
    universe = [register_type(bits, length) for length in (0, *sorted(lengths - {0, 1})) for bits in WIDTHS]
    written = [as_register(type) for type in (*(type for _, type in given), *extra)]
    written += [register_type(size(type)) for type in written]
    options = dict.fromkeys(classes(shapes).values(), tuple(dict.fromkeys((*universe, *written))))
    for name, type in given:
        only = (as_register(type),)
        options = {k: tuple(t for t in v if name not in k or t in only) for k, v in options.items()}
    steps = itertools.count()
    for usual in (True, False):
        valid = filter(also, _valid(shapes, options, {}, usual, steps))
        found = [*itertools.islice(valid, _MOST_TYPINGS + 1)]
        if found:
            break
    tried = found if every_vector else _thinned(found)
    if len(found) > _MOST_TYPINGS or len(tried) > _MOST_TRIED:
        raise _too_open(f"{_MOST_TYPINGS:,} typings, of which {_MOST_TRIED} are tried")
    return tried


def _too_open(limit: str) -> Unsupported:
    return Unsupported("its match", f"leaves too many types open: the limit is {limit}")


def _valid(
    shapes: Sequence[Shape],
    options: Mapping[frozenset[str], Sequence[ValueType]],
    typing: Typing,
    usual: bool,
    steps: Iterator[int],
) -> Iterator[Typing]:
    if not options:
        yield typing
        return
    (names, types), *rest = options.items()
    known = typing.keys() | names
    used = ((shape, {name for name, _ in shape.registers}) for shape in shapes)
    completed = [shape for shape, own in used if own <= known and own & names]
    for type in types:
        if next(steps) > _MOST_STEPS:
            raise _too_open(f"{_MOST_STEPS:,} steps of the search for typings")
        wider = typing | dict.fromkeys(sorted(names), type)
        if all(shape.is_valid(wider, usual) for shape in completed):
            yield from _valid(shapes, dict(rest), wider, usual, steps)


def _thinned(found: Sequence[Typing]) -> list[Typing]:
    """Where scalars cover each width, one typing is enough for each way of mixing them with vectors."""
    scalars = [each for each in found if not any(type.vector_length for type in each.values())]
    if not scalars:
        return [*found]
    mixes: dict[tuple[object, ...], Typing] = {}
    for each in found:
        lengths = sorted({0, *(type.vector_length for type in each.values())})
        if len(lengths) > 1:
            mix = tuple((lengths.index(type.vector_length), size(type) == 1) for type in each.values())
            mixes.setdefault(mix, each)
    return [*scalars, *mixes.values()]
