"""Float dot products. The hardware's rounding is unknown, so they are uninterpreted but for symmetries."""

from collections.abc import Sequence
from functools import partial

from patsel.semantics.arithmetic import maximum, minimum
from patsel.semantics.context import ProofContext
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, floats, ite
from patsel.terms.floats import F16, F32
from patsel.terms.ieee import Format

_HALVES = (0, 1, 2, 4)  # Magnitudes, in units of 0.5, whose dot products are exact in any order.
_SUM_BITS = 8


def factors(a: Term, b: Term) -> list[Term]:
    """What a product depends on: its sign, and the two magnitudes in either order."""
    x, y = sorted(map(floats.magnitude, (a, b)), key=lambda term: term.order)
    return [a.sign ^ b.sign, minimum(x, y, False), maximum(x, y, False)]


def _as_small(f: Format, a: Term) -> tuple[Term, Term]:
    """Whether the magnitude of `a` is in `_HALVES`, and the signed value of `a` in units of 0.5."""
    tests = {number: floats.absolute(a).eq(floats.number(f, number / 2)) for number in _HALVES}
    value = const(0, _SUM_BITS)
    for number, test in tests.items():
        value = ite(test, value.like(number), value)
    return any_of(tests.values()), ite(a.sign, -value, value)


def dot(
    context: ProofContext,
    name: str,
    source: Format,
    pairs: Sequence[tuple[Term, Term]],
    f: Format,
    addend: Term,
    clamp: Term = FALSE,
) -> Term:
    context.assume("how a float dot product rounds is uninterpreted")
    # In every mode, an f16 dot product flushes an f32 addend, and on gfx90a the f16 factors too.
    mixed = (source, f) == (F16, F32)
    flushes = mixed and context.fact("hasGFX90AInsts()") and not context.fact("hasGFX940Insts()")
    flushed = partial(floats.flush, source, when=TRUE if flushes else FALSE)
    small = [(_as_small(source, flushed(a)), _as_small(source, flushed(b))) for a, b in pairs]
    start = floats.flush(f, addend, TRUE if mixed else FALSE)
    usable, total = _as_small(f, start)
    usable &= start.ne(f.sign) & all_of(x[0] & y[0] for x, y in small)
    total = sum((x[1] * y[1] for x, y in small), total * 2)  # In quarters.
    total = ite(clamp, minimum(maximum(total, total.like(0), True), total.like(4), True), total)
    estimate, reach = const(0, f.width), 16 * len(pairs) + 8
    for number in range(-reach, reach + 1):
        estimate = ite(total.eq(number), floats.number(f, number / 4), estimate)
    args = [*(part for pair in pairs for part in factors(*pair)), addend, clamp]
    return context.estimated(name, args, estimate, usable)
