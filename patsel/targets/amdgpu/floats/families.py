"""The float ALU's operations, by the stem of their instructions' names."""

from dataclasses import dataclass
from functools import partial

from patsel.semantics.float_functions import min_max, min_max_or_nan
from patsel.semantics.isd.float_freedom import FloatFunction, exact, rounding
from patsel.targets.amdgpu.floats import division, graphics
from patsel.targets.amdgpu.floats import operations as ops
from patsel.targets.amdgpu.floats.operations import APPROXIMATIONS
from patsel.targets.amdgpu.subtargets import GFX8, GFX9
from patsel.terms import FALSE, floats
from patsel.terms.ieee import Rounding


@dataclass(frozen=True)
class Family:
    sources: str  # A letter per source: "f" for a float of the instruction's format, "i" for an integer.
    operation: FloatFunction
    picks: bool = False  # It returns one of its operands, which it doesn't flush before gfx9.
    clears_until: int = GFX9  # The last generation on which its 16-bit form clears the other half.
    quiets: bool = True  # It quiets NaNs in IEEE mode. Otherwise its NaN may be quiet or signalling.


def _min_max_forms(
    low: FloatFunction, high: FloatFunction, names: tuple[str, str], suffix: str = ""
) -> dict[str, Family]:
    less, more = names
    operations = {
        f"{less}3": ops.chained(low, low),
        f"{more}3": ops.chained(high, high),
        f"{less}{more}": ops.chained(low, high),
        f"{more}{less}": ops.chained(high, low),
    }
    return {
        less + suffix: Family("ff", low, picks=True),
        more + suffix: Family("ff", high, picks=True),
        **{name + suffix: Family("fff", each, picks=True) for name, each in operations.items()},
    }


_MULTIPLY = rounding(floats.multiply)
_MAD = ops.multiply_add(_MULTIPLY)
_MIN_NUM, _MAX_NUM = (exact(min_max, greatest=each, force_nan=FALSE) for each in (False, True))
_MINIMUM, _MAXIMUM = (exact(min_max_or_nan, greatest=each) for each in (False, True))
_ROUNDINGS = {"FLOOR": Rounding.DOWN, "CEIL": Rounding.UP, "TRUNC": Rounding.ZERO, "RNDNE": Rounding.EVEN}

FAMILIES: dict[str, Family] = {
    "ADD": Family("ff", rounding(floats.add)),
    "SUB": Family("ff", rounding(floats.subtract)),
    "SUBREV": Family("ff", rounding(lambda f, a, b, mode: floats.subtract(f, b, a, mode))),
    "MUL": Family("ff", _MULTIPLY),
    "MUL_LEGACY": Family("ff", ops.legacy_product),
    "FMA": Family("fff", rounding(floats.fused)),
    "FMAC": Family("fff", rounding(floats.fused), clears_until=GFX8),
    "MAD": Family("fff", _MAD),
    "MAC": Family("fff", _MAD, clears_until=GFX8),
    **dict.fromkeys(("FMA_LEGACY", "FMAC_LEGACY"), Family("fff", ops.legacy_fused, quiets=False)),
    **dict.fromkeys(("MAD_LEGACY", "MAC_LEGACY"), Family("fff", ops.multiply_add(ops.legacy_product))),
    "LDEXP": Family("fi", rounding(floats.scale)),
    "FRACT": Family("f", ops.fraction),
    "FREXP_MANT": Family("f", ops.frexp_mantissa, quiets=False),
    **{name: Family("f", exact(floats.integral, mode=mode)) for name, mode in _ROUNDINGS.items()},
    **_min_max_forms(ops.minimum, ops.maximum, ("MIN", "MAX")),
    **_min_max_forms(_MIN_NUM, _MAX_NUM, ("MIN", "MAX"), "_NUM"),
    **_min_max_forms(_MINIMUM, _MAXIMUM, ("MINIMUM", "MAXIMUM")),
    "MED3": Family("fff", ops.median, picks=True),
    "MIN_LEGACY": Family("ff", partial(ops.legacy_min_max, False), picks=True),
    "MAX_LEGACY": Family("ff", partial(ops.legacy_min_max, True), picks=True),
    **{name: Family("f", operation) for name, operation in APPROXIMATIONS.items()},
    "RCP_IFLAG": Family("f", APPROXIMATIONS["RCP"]),
    **{
        f"{name}_CLAMP": Family("f", ops.bounded(APPROXIMATIONS[name], False))
        for name in ("RCP", "RSQ", "LOG")
    },
    **{f"{name}_LEGACY": Family("f", ops.bounded(APPROXIMATIONS[name], True)) for name in ("RCP", "RSQ")},
    **{name: Family("fff", operation, quiets=name == "CUBEMA") for name, operation in graphics.CUBES.items()},
    "DIV_FIXUP": Family("fff", division.fixup, clears_until=GFX8, quiets=False),
    "TRIG_PREOP": Family("fi", division.two_over_pi),
}
