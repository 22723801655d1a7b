"""Cube map coordinates, and the conversions to a pixel's channels."""

from collections.abc import Callable, Sequence
from functools import partial

from patsel.semantics.arithmetic import joined, pieces
from patsel.semantics.context import ProofContext
from patsel.semantics.float_functions import relation
from patsel.semantics.isd.float_freedom import FloatFunction
from patsel.semantics.rounding import rounded
from patsel.targets.amdgpu.floats.operations import undocumented
from patsel.terms import Term, concat, floats, ite
from patsel.terms.floats import F64, absolute, negate
from patsel.terms.ieee import Format, Rounding

_AT_LEAST = 0b11  # Equal or greater, as the `outcomes` of `relation`.


def _by_face(
    faces: Callable[..., Sequence[Term]], _: ProofContext, f: Format, x: Term, y: Term, z: Term
) -> Term:
    """`faces` gives a value for each of +x, -x, +y, -y, +z and -z. The longest axis picks one."""

    def longer(a: Term, b: Term) -> Term:
        return relation(f, absolute(a), absolute(b), _AT_LEAST)

    values = faces(f, x, y, z)
    on_x, on_y, on_z = (
        ite(floats.less(f, a, a.like(0)), values[2 * n + 1], values[2 * n]) for n, a in enumerate((x, y, z))
    )
    return floats.plain_nan(f, ite(longer(z, x) & longer(z, y), on_z, ite(longer(y, x), on_y, on_x)))


def _major_axis(context: ProofContext, f: Format, *axes: Term) -> Term:
    longest = _by_face(lambda _, x, y, z: (x, x, y, y, z, z), context, f, *axes)
    return rounded(context, floats.multiply, f, longest, floats.number(f, 2))


CUBES: dict[str, FloatFunction] = {
    "CUBEID": partial(_by_face, lambda f, *_: [floats.number(f, face) for face in range(6)]),
    "CUBESC": partial(_by_face, lambda _, x, y, z: (negate(z), z, x, x, x, negate(x))),
    "CUBETC": partial(_by_face, lambda _, x, y, z: (*[negate(y)] * 2, z, negate(z), *[negate(y)] * 2)),
    "CUBEMA": _major_axis,
}


def normalized_pair(signed: bool, _: ProofContext, f: Format, low: Term, high: Term) -> Term:
    """Pack two floats as normalized 16-bit integers, rounded to nearest. A NaN gives 0."""
    full = 0x7FFF if signed else 0xFFFF

    def channel(a: Term) -> Term:
        product = floats.multiply(F64, floats.convert(F64, f, a), floats.number(F64, full))  # Exact in f64.
        value = floats.to_integer(F64, floats.integral(F64, product, Rounding.EVEN), 16, signed)
        return ite(value.eq(-full - 1), value.like(-full), value) if signed else value

    return concat(channel(high), channel(low))


def packed_byte(context: ProofContext, f: Format, a: Term, index: Term, old: Term) -> Term:
    truncates = undocumented(context, "how cvt_pk_u8_f32 rounds")
    byte = floats.to_integer(f, ite(truncates, a, rounded(context, floats.integral, f, a)), 8, False)
    return inserted(old, byte, index.zext(2))


def inserted(old: Term, piece: Term, index: Term) -> Term:
    """`old`, with `piece` in place of its `index`th piece of that size."""
    return joined([ite(index.eq(n), piece, part) for n, part in enumerate(pieces(old, piece.width))])
