"""The single tests of which a guard on values is made, and on which samples each holds."""

import functools
import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from patsel.rules.model import ValueType
from patsel.semantics.arithmetic import fits, pieces
from patsel.semantics.values import element_of
from patsel.smt.limits import Inputs
from patsel.terms import Program, Term, all_of, floats, mask, signed, substitute, var, variables

RowSet: TypeAlias = int  # A byte for each row, which is 1 if the row is in the set.


@dataclass(frozen=True, eq=False)
class Atom:
    """One test of a guard. Its variables are `GuardInputs`, or `Ask.SUBTARGET` facts of a mode or machine."""

    text: str
    test: Term
    on_values: bool = True
    elements: int = 1  # With more, `test` has one variable, and must hold of each element of that input.

    @functools.cached_property
    def term(self) -> Term:
        if self.elements == 1:
            return self.test
        (element,) = variables(self.test)
        parts = pieces(var(element.name, element.width * self.elements), element.width)
        return all_of(substitute(self.test, {element: part}) for part in parts)


def row_set(column: Iterable[int]) -> RowSet:
    return int.from_bytes(bytes(column), "little")


def holding(atoms: Sequence[Atom], rows: Sequence[Inputs]) -> list[RowSet]:
    return [*map(row_set, Program([atom.term for atom in atoms]).run_all(rows))]


class InputAtoms:
    """The atoms about one input that every rule gets, weakest first."""

    def __init__(self, label: str, type: ValueType) -> None:
        element = element_of(type)
        self._label, self._bits, self._is_float = label, element.bits, element.kind == "float"
        self._shifts = range(0, type.bits, element.bits)
        subject = var(label, element.bits)
        tests = _of_floats(subject, element) if self._is_float else _of_integers(subject)
        self.atoms = [_atom(label, type, *each) for each in tests]
        self._program = Program([atom.test for atom in self.atoms])
        self._passed: dict[int, int] = {}  # For an element's value, a byte for each atom.

    def holding(self, rows: Sequence[Inputs]) -> list[RowSet]:
        """Like the function, but evaluates each value of an element once. Vectors have thousands."""
        count, ones, passed = len(self.atoms), mask(self._bits), self._passed
        listed = [{row[self._label] >> low & ones for low in self._shifts} for row in rows]
        alike = {n: n if self._is_float else _representative(n, self._bits) for n in set().union(*listed)}
        new = [*{*alike.values()} - passed.keys()]
        columns = self._program.run_all([{self._label: value} for value in new])
        passed |= zip(new, map(row_set, zip(*columns, strict=True)), strict=False)
        common = (functools.reduce(operator.and_, [passed[alike[n]] for n in each]) for each in listed)
        table = b"".join([each.to_bytes(count, "little") for each in common] if count else ())
        return [row_set(table[index::count]) for index in range(count)]


input_atoms = functools.lru_cache(maxsize=64)(InputAtoms)


def exclusions(label: str, type: ValueType, values: Iterable[int]) -> Iterator[Atom]:
    """Tests that an integer input isn't one of these values."""
    element = element_of(type)
    if element.kind != "float" and element.bits > 1:
        for value in dict.fromkeys(value & mask(element.bits) for value in values):
            yield _exclusion(label, type, value)


@functools.lru_cache(maxsize=1024)
def _exclusion(label: str, type: ValueType, value: int) -> Atom:
    bits = element_of(type).bits
    return _atom(label, type, f"!= {_number(value, bits)}", var(label, bits).ne(value))


def comparisons(integers: Sequence[Term]) -> Iterator[Atom]:
    for a, b in itertools.permutations(integers, 2):
        if a.width == b.width > 1:
            yield from [Atom(f"`{a.name}` != `{b.name}`", a.ne(b))] if a.name < b.name else ()
            yield Atom(f"`{a.name}` <= `{b.name}` (unsigned)", a.ule(b))
            yield Atom(f"`{a.name}` <= `{b.name}` (signed)", a.sle(b))


def _atom(label: str, type: ValueType, text: str, test: Term) -> Atom:
    if type.vector_length and text.startswith("isn't"):
        text = f"no lane of `{label}` is{text[5:]}"
    else:
        text = f"{'each lane of ' * bool(type.vector_length)}`{label}` {text}"
    return Atom(text, test, elements=type.vector_length or 1)


def _number(value: int, width: int) -> str:
    return str(signed(value, width)) if abs(signed(value, width)) <= 256 else hex(value)


def _representative(value: int, width: int) -> int:
    """`_of_integers` tests only the sign, how many bits the value needs, and its lowest two."""
    flip = mask(width) * (value >> width - 1)
    return (mask((value ^ flip).bit_length()) ^ flip) & ~3 | value & 3


def _of_integers(a: Term) -> Iterator[tuple[str, Term]]:
    if a.width == 1:  # Any test of an i1 would fix it to one value.
        return
    yield ">= 0 (signed)", ~a.sign
    for bits in range(min(a.width - 1, 64), 2, -1):
        if bits < a.width - 1:
            yield f"< {_number(1 << bits, a.width)} (unsigned)", a.ult(1 << bits)
        yield f"fits {bits} signed bits", fits(a, bits, True)
    for size in (2, 4) if a.width > 4 else ():
        yield f"is a multiple of {size}", (a & size - 1).eq(0)


def _of_floats(a: Term, type: ValueType) -> Iterator[tuple[str, Term]]:
    if (f := floats.FORMATS.get(type.name)) is None:
        return
    yield "isn't -0.0", a.ne(f.sign)
    yield "isn't +0.0", a.ne(0)
    yield "isn't zero", ~floats.is_zero(a)
    yield "isn't infinite", ~floats.is_infinite(f, a)
    yield "isn't a signalling NaN", ~floats.is_signalling(f, a)
    yield "isn't a NaN", ~floats.is_nan(f, a)
    yield "isn't denormal", floats.is_zero(a) | (a & f.infinity).ne(0)
    yield "is finite", floats.is_finite(f, a)
    yield "has a clear sign bit", ~a.sign
