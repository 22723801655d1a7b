"""A proof obligation and its outcome. Both are plain data, so that they can be cached and sent to workers."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TypeAlias

from msgspec import Struct

from patsel.terms import Term, all_of, substitute
from patsel.terms.program import Packed, pack, unpack

PackedObligation: TypeAlias = tuple[Packed, int, int, bool, bool]


@dataclass(frozen=True)
class Obligation:
    """The rule holds if no inputs and opaque values make `wrong` true for every choice."""

    allowed: Term  # The guards hold.
    defined: Term  # The source has no undefined behaviour, and isn't all poison.
    wrong: Term  # The guards hold, the source is defined, and the result isn't something it may yield.
    choices: tuple[Term, ...] = ()
    guesses: tuple[tuple[Term, ...], ...] = ()  # Each gives a value, free of choices, to every choice.
    opaque: tuple[Term, ...] = ()
    tests_only: bool = False  # Only concrete tests look for a counterexample.
    shrinks: bool = True  # A counterexample is made small, for a person to read.

    @property
    def guessed(self) -> Term:
        """`wrong` for each guess. If this is never true, the rule holds."""
        if not self.choices:
            return self.wrong
        values = (dict(zip(self.choices, each, strict=True)) for each in self.guesses)
        return all_of(substitute(self.wrong, each) for each in values)

    def pack(self) -> PackedObligation:
        guesses = [term for guess in self.guesses for term in guess]
        roots = [self.allowed, self.defined, self.wrong, *self.opaque, *self.choices, *guesses]
        return pack(roots), len(self.opaque), len(self.choices), self.tests_only, self.shrinks

    @staticmethod
    def unpack(packed: PackedObligation) -> "Obligation":
        terms, opaque, count, *options = packed
        allowed, defined, wrong, *rest = unpack(terms)
        rows = [tuple(rest[start : start + count]) for start in range(opaque, len(rest), count or 1)]
        choices = rows[0] if rows else ()
        return Obligation(allowed, defined, wrong, choices, tuple(rows[1:]), tuple(rest[:opaque]), *options)


class Answer(StrEnum):
    HOLDS = auto()
    FAILS = auto()
    NEVER_ALLOWED = auto()
    NEVER_DEFINED = auto()
    FAILS_IF_OPAQUE_DOES = auto()  # With more work, it may be `FAILS`.
    PASSES_TESTS = auto()
    UNDECIDED = auto()


class Outcome(Struct, frozen=True):
    answer: Answer
    inputs: dict[str, str] = {}  # In hex, since they may be wider than JSON's numbers.
    reason: str = ""
    was_stopped: bool = False  # By the clock, a lack of memory or a crash. Another run may not be.

    def values(self, forced: Mapping[Term, Term]) -> dict[str, int]:
        """The counterexample, with the inputs that the guards fix and the solver never saw."""
        found = {name: int(value, 16) for name, value in self.inputs.items()}
        return found | {variable.name: value.value for variable, value in forced.items()}
