"""What the solver is asked, and what it answers. Both are plain data, to cross processes and be cached."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from msgspec import Struct

from patsel.terms import FALSE, TRUE, Op, Term, substitute, var, variables
from patsel.terms.program import Packed, pack, unpack


@dataclass(frozen=True)
class Obligation:
    """The rule holds if no inputs and opaque values make `wrong` true for every choice."""

    allowed: Term  # The guards hold.
    defined: Term  # The source has no undefined behaviour, and isn't all poison.
    wrong: Term  # The guards hold, the source is defined, and the result isn't something it may yield.
    choices: tuple[Term, ...] = ()
    guesses: tuple[tuple[Term, ...], ...] = ()  # Each gives a value, free of choices, to every choice.
    opaque: tuple[Term, ...] = ()

    def pack(self) -> tuple[Packed, int, int]:
        guesses = [term for guess in self.guesses for term in guess]
        roots = [self.allowed, self.defined, self.wrong, *self.opaque, *self.choices, *guesses]
        return pack(roots), len(self.opaque), len(self.choices)

    @staticmethod
    def unpack(packed: tuple[Packed, int, int]) -> "Obligation":
        terms, opaque, count = packed
        allowed, defined, wrong, *rest = unpack(terms)
        rows = [tuple(rest[start : start + count]) for start in range(opaque, len(rest), count or 1)]
        return Obligation(
            allowed, defined, wrong, rows[0] if rows else (), tuple(rows[1:]), tuple(rest[:opaque])
        )


class Finding(StrEnum):
    HOLDS = auto()
    FAILS = auto()
    NEVER_ALLOWED = auto()
    NEVER_DEFINED = auto()
    FAILS_IF_OPAQUE_DOES = auto()
    UNDECIDED = auto()  # The only finding that another try could change.


class Outcome(Struct, frozen=True):
    finding: Finding
    inputs: dict[str, str] = {}  # In hex, since they may be wider than JSON's numbers.
    reason: str = ""


def conjuncts(term: Term) -> Iterator[Term]:
    stack = [term]
    while stack:
        part = stack.pop()
        if part.op is Op.AND:
            stack.extend(part.args)
        elif part.op is Op.NOT and part.args[0].op is Op.OR:
            stack.extend(~arg for arg in part.args[0].args)
        else:
            yield part


def forced(allowed: Term, inputs: Mapping[str, Term]) -> dict[Term, Term]:
    """The inputs that the guards leave one value. With them filled in, many obligations become one."""
    values: dict[Term, Term] = {}
    while True:
        found: dict[Term, Term] = {}
        for part in conjuncts(allowed):
            if part.op is Op.VAR:
                found[part] = TRUE
            elif part.op is Op.NOT:
                found[part.args[0]] = FALSE
            elif part.op is Op.EQ and part.args[1].is_const:
                found[part.args[0]] = part.args[1]
        found = {term: value for term, value in found.items() if inputs.get(term.name) is term}
        if not found:
            return values
        values |= found
        allowed = substitute(allowed, found)


def narrowed(allowed: Term, inputs: Mapping[str, Term]) -> dict[Term, Term]:
    """The inputs that the guards keep small, each as a narrower variable of the same name."""
    widths: dict[Term, int] = {}
    for part in conjuncts(allowed):
        if part.op is Op.ULT and part.args[1].is_const and inputs.get(part.args[0].name) is part.args[0]:
            widths.setdefault(part.args[0], max((part.args[1].value - 1).bit_length(), 1))
    return {small: var(small.name, width).zext(small.width) for small, width in widths.items()}


def among(candidates: Sequence[Term], *terms: Term) -> tuple[Term, ...]:
    """The variables of `candidates` that occur in `terms`."""
    present = set(variables(*terms)) if candidates else set()
    return tuple(candidate for candidate in candidates if candidate in present)
