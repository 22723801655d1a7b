"""Atomic orderings, as terms that index `ORDERINGS`."""

from patsel.cxx.facts import ORDERINGS
from patsel.terms import TRUE, Term, any_of, const


def ordering(name: str) -> Term:
    return const(ORDERINGS.index(name), 3)


NOT_ATOMIC, MONOTONIC, SEQ_CST = map(ordering, ("none", "monotonic", "seq_cst"))
ACQUIRE, RELEASE = map(ordering, ("acquire", "release"))


def _among(given: Term, *names: str) -> Term:
    return any_of(given.eq(ordering(name)) for name in names)


def is_possible(given: Term, opcode: str) -> Term:
    """Whether a node with this opcode can have the ordering."""
    if not opcode.startswith("ISD::"):
        return given.ule(SEQ_CST)
    if "ATOMIC" not in opcode:
        return given.eq(NOT_ATOMIC)
    own = {"ISD::ATOMIC_LOAD": ("unordered", "acquire"), "ISD::ATOMIC_STORE": ("unordered", "release")}
    return _among(given, "monotonic", "seq_cst", *own.get(opcode, ("acquire", "release", "acq_rel")))


def covers(given: Term, wanted: Term) -> Term:
    """Whether `given` is at least as strong. Acquire and release are the one pair that doesn't compare."""
    if given is SEQ_CST:
        return TRUE
    return wanted.ule(given) & ~(wanted.eq(ordering("acquire")) & given.eq(ordering("release")))
