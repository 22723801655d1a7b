"""Float operations by name, and the values to try them on."""

from functools import partial

from patsel.terms import floats, mask
from patsel.terms.ieee import Rounding


def edge_float(rng, f):
    near_one = f.bias + rng.randint(-2, f.fraction + 2)
    exponent = rng.choice(
        [0, 0, 1, -1, -2, f.bias, near_one, near_one, near_one, rng.getrandbits(f.exponent)]
    )
    bit = 1 << rng.randrange(f.fraction)
    fraction = rng.choice([0, 0, 1, -1, bit, -bit, 3 * bit, rng.getrandbits(f.fraction)])
    magnitude = (exponent & mask(f.exponent)) << f.fraction | fraction & mask(f.fraction)
    return rng.choice([0, f.sign]) | magnitude


def _from_int(f, a, mode):
    return floats.from_integer(f, a, True, mode)


_ROUNDING = [(2, floats.add), (2, floats.multiply), (2, floats.divide), (3, floats.fused)]
_ROUNDING += [(1, floats.square_root), (2, floats.scale), (1, _from_int)]

# Each operation's number of operands, and the function that builds it.
OPERATIONS = {
    "add": (2, floats.add),
    "subtract": (2, floats.subtract),
    "multiply": (2, floats.multiply),
    "divide": (2, floats.divide),
    "fused": (3, floats.fused),
    "square_root": (1, floats.square_root),
    "scale": (2, lambda f, a, b: floats.scale(f, a, b.zext(f.exponent + 2))),
    "scale_far": (2, floats.scale),
    **{
        f"{function.__name__}_{mode.name}": (count, partial(function, mode=mode))
        for count, function in _ROUNDING
        for mode in Rounding
        if mode is not Rounding.EVEN
    },
    **{f"integral_{mode.name}": (1, partial(floats.integral, mode=mode)) for mode in Rounding},
    **{f"from_{s}": (1, partial(floats.from_integer, signed=s == "int")) for s in ("int", "uint")},
    **{
        f"to_{s}{width}": (1, partial(floats.to_integer, width=width, signed=s == "int"))
        for s in ("int", "uint")
        for width in (1, 3, 32)
    },
}
