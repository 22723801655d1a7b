"""Atomic orderings, as terms that index `ORDERINGS`."""

from patsel.cxx.facts import ORDERINGS
from patsel.terms import TRUE, Term, any_of, const, ite


def ordering(name: str) -> Term:
    return const(ORDERINGS.index(name), 3)


NOT_ATOMIC, ACQUIRE, RELEASE, SEQ_CST = map(ordering, ("none", "acquire", "release", "seq_cst"))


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


def numbered(number: Term) -> tuple[Term, Term]:
    """The ordering that LLVM's `AtomicOrdering` gives this number, and whether it is an atomic one."""
    low = number.zext(NOT_ATOMIC.width)  # The enum leaves out 3, which would be `consume`.
    return ite(low.ugt(3), low - 1, low), number.ugt(0) & number.ule(7) & number.ne(3)


def covers(given: Term, wanted: Term) -> Term:
    """Whether `given` is at least as strong as `wanted`. Only acquire and release are incomparable."""
    if given is SEQ_CST:
        return TRUE
    return wanted.ule(given) & ~(wanted.eq(ACQUIRE) & given.eq(RELEASE))
