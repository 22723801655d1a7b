"""A machine and a memory with given values, so that the meanings of a proof fold to constants."""

import functools
import operator
import random
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, Place, World
from patsel.semantics.float_samples import nearest
from patsel.terms import FALSE, TRUE, Program, Term, any_of, concat, const, evaluate, ite, mask, variables
from patsel.terms.floats import FORMATS
from patsel.terms.ieee import Format

Address: TypeAlias = tuple[int, int]  # The number of a memory, and an address in it.

_SAMPLES = 24


def at_zero(term: Term) -> int:
    return term.value if term.is_const else evaluate(term, {each.name: 0 for each in variables(term)})


def sample(terms: Sequence[Term]) -> list[list[int]]:
    """Each term's values, first with every variable 0."""
    if all(term.is_const for term in terms):
        return [[term.value] for term in terms]
    program, rng = Program(terms), random.Random(0)
    rows = [_row(rng, number, program.variables) for number in range(_SAMPLES)]
    return program.run_all(rows)


def variations(allowed: Term, terms: Sequence[Term]) -> list[tuple[int, ...]]:
    """Rows of the terms' values where `allowed` holds. A bit that can vary does so among them.

    Raises `Undecided`.
    """
    rows = [tuple(row) for holds, *row in zip(*sample([allowed, *terms]), strict=True) if holds]
    while True:
        steady = [~varying(column) for column in zip(*rows, strict=True)]
        differs = (
            any_of(((t ^ v) & bits).ne(0) for t, v, bits in zip(terms, rows[0], steady, strict=True))
            if rows
            else TRUE
        )
        if (news := allowed & differs) is FALSE:
            return rows
        from patsel.smt.solver import Solver  # Most runs leave it nothing to ask.

        if (found := Solver().find(news)) is None:
            return rows
        program = Program(terms)
        values = {each.name: found.get(each.name, 0) for each in program.variables}
        rows.append(tuple(value for [value] in program.run_all([values])))


def varying(values: Sequence[int]) -> int:
    """A mask of the bits in which the values differ."""
    return functools.reduce(operator.or_, (each ^ values[0] for each in values))


def _row(rng: random.Random, number: int, free: Sequence[Term]) -> dict[str, int]:
    def value(width: int) -> int:
        # A random number is seldom a NaN, or small enough to be an index.
        quiet = next((1 << f.fraction - 1 for f in FORMATS.values() if f.width == width), 0)
        edges = (0, mask(width), mask(width) ^ quiet, 1, 1 << width - 1)
        if number < len(edges):
            return edges[number]
        return rng.choice(edges) if rng.random() < 0.3 else rng.getrandbits(width)

    return {each.name: value(each.width) for each in free}


def address_of(place: Place) -> Address:
    return at_zero(place.memory), at_zero(place.address)


class ConcreteContext(ProofContext):
    def __init__(self, machine: Machine, state: Mapping[str, int]) -> None:
        """`state` has the values of shared inputs, by their labels."""
        super().__init__(machine)
        self._state = state
        self.unknown: set[Term] = set()  # The variables for the shared inputs that `state` doesn't have.
        self.estimates: dict[str, None] = {}

    def shared_input(self, label: str, width: int) -> Term:
        if label in self._state:
            return const(self._state[label], width)
        self.unknown.add(variable := super().shared_input(label, width))
        return variable

    def fix_input(self, label: str, value: Term) -> None:
        self._state = {**self._state, label: value.value}

    def function(self, name: str, args: Sequence[Term], width: int, opaque: str = "") -> Term:
        return super().function(name, args, width, opaque or name)

    def approximation(self, name: str, f: Format, args: Sequence[Term]) -> Term | None:
        values = {*sample(args)[0]}  # The simplifier doesn't always see that free bits are masked away.
        if (found := nearest(name, f, *values) if len(values) == 1 else None) is not None:
            self.estimates[name] = None
        return found

    def choices_to_inputs(self, term: Term) -> Term:
        """Nothing is proved here, so a choice needn't be told from an input."""
        return term


class ConcreteEffects(Effects):
    """Memory as a table of bytes. An address that has free bits is taken with 0 for them."""

    def __init__(self, context: ProofContext, initial: Callable[[Address], int | None]) -> None:
        world = World(context)
        Effects(world)  # Some instructions' meanings consult a source, and here there is none.
        super().__init__(world)
        self.unknown: list[Term] = []  # The variables for the bytes that `initial` doesn't have.
        self.is_stray = FALSE  # Whether the free bits of an address move an access.
        self._initial = initial
        self._read: dict[Address, Term] = {}
        self._written: dict[Address, tuple[Term, Term]] = {}
        self._applied = 0

    @property
    def written(self) -> Mapping[Address, tuple[Term, Term]]:
        """Each byte that was written, and whether it is poison."""
        for access in self.accesses[self._applied :]:
            memory, start = address_of(access.place)
            self.is_stray |= access.place.memory.ne(memory) | access.place.address.ne(start)
            for offset in range(access.size) if access.written is not None else ():
                assert access.written is not None
                poison = FALSE if access.poison is None else access.poison.bit(offset)
                self._written[memory, start + offset] = access.written.extract(8 * offset, 8), poison
        self._applied = len(self.accesses)
        return self._written

    def _current(self, place: Place, size: int) -> Term:
        memory, start = address_of(place)
        return concat(*(self._byte((memory, start + offset)) for offset in reversed(range(size))))

    def _byte(self, address: Address) -> Term:
        context = self.world.context
        if address in self.written:
            bits, poison = self._written[address]
            return bits if poison is FALSE else ite(poison, context.new_choice("poison", 8), bits)
        if address not in self._read:
            if (given := self._initial(address)) is None:
                self.unknown.append(context.new_input(f"byte {address}", 8))
            self._read[address] = self.unknown[-1] if given is None else const(given, 8)
        return self._read[address]
