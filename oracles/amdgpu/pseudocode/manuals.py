"""Finds an instruction's pseudocode by LLVM's name for it."""

import functools
import importlib
import re

from oracles.amdgpu.pseudocode.interpreter import Reading

# Each manual, with a processor that it describes.
MANUALS = {"cdna": "gfx90a", "rdna3": "gfx1100", "rdna4": "gfx1200"}

# LLVM keeps an instruction's original name, which later manuals change. These renames are tried in order, and
# then LLVM's name.
_RENAMED = [
    (r"V_(MAD|FMA)_([FIU]16)", r"V_\1_LEGACY_\2"),
    (r"V_(ADDC|SUBB|SUBBREV)_U32", r"V_\1_CO_U32"),
    (r"([SV])_(ADD|SUB)[CB](REV)?_U32", r"\1_\2\3_CO_CI_U32"),
    (r"(V_ADD|V_SUB|V_SUBREV|S_ADD|S_SUB)_([IU]\d+)", r"\1_NC_\2"),
    (r"(S_ADD|S_SUB|V_MAD)_([IU]32|[IU]64_[IU]32)", r"\1_CO_\2"),
    (r"S_(AND|OR)N2_(B\d+)", r"S_\1_NOT1_\2"),
    (r"(?:S_FF1_I32|V_FFBL)_(B\d+)", r"\g<unit>_CTZ_I32_\1"),
    (r"(?:S_FLBIT_I32_B|V_FFBH_U)(\d+)", r"\g<unit>_CLZ_I32_U\1"),
    (r"(?:S_FLBIT|V_FFBH)_(I32(?:_I64)?)", r"\g<unit>_CLS_\1"),
    (r"V_(MUL|FMA|FMAC)_LEGACY_F32", r"V_\1_DX9_ZERO_F32"),
    (r"(\w+_(?:MIN|MAX|MIN3|MAX3|MED3|MINMAX|MAXMIN))_(F\d+)", r"\1_NUM_\2"),
    (r"V_CVT_PK(RTZ|NORM)_(\w+)", r"V_CVT_PK_\1_\2"),
    (r"V_CVT_FLR_I32_F32", r"V_CVT_FLOOR_I32_F32"),
    (r"V_CVT_RPI_I32_F32", r"V_CVT_NEAREST_I32_F32"),
    (r"V_CMP_TRU_(\w+)", r"V_CMP_T_\1"),
]


# Code that runs after an instruction's pseudocode, where that is incomplete. test_folding.py shows that
# LLVM's constant folding agrees with each amendment.
AMENDMENTS = {
    # Adding a half loses the sign of a result that is zero.
    "RNDNE": "if D0.{f} == 0.0 then D0.{f} = S0.{f} * 0.0 endif",
    # `x - floor(x)` may round to 1, but the result is always below 1.
    "FRACT": "if D0.{f} == 1.0 then D0.{b} = D0.{b} - 1 endif",
    # The instruction is C's frexp, for zeros and denormals too.
    "FREXP_EXP": "if exponent(S0.{f}) == 0 then D0.{i} = frexp_exponent(S0.{f}) endif",
}


# As printed, the steps of a division don't fit together: the last doesn't undo the scaling of the first.
# Each pair is a regular expression and its replacement. `{n}` is 64 for f32, and 128 for f64.
CORRECTIONS = {
    "DIV_SCALE": [
        # An operand that no branch scales passes through.
        (r"^", "D0.{f} = S0.{f}; "),
        # A divisor whose reciprocal is denormal is scaled down, also where the quotient is denormal too.
        (r"(?s)(DENORM\.f\d+\) &&.*?ldexp\(S0\.f\d+, )", r"\1-"),
        (r"1\.0 / (?:64'F\(S1\.f32\)|S1\.f64) == DENORM\.f64", "isTinyQuotient(1.0, S1.{f})"),
        (r"S2\.f\d+ / S1\.f\d+ == DENORM\.f\d+", "isTinyQuotient(S2.{f}, S1.{f})"),
        (r"S1\.f\d+ == DENORM\.f\d+", "exponent(S1.{f}) == 0"),
        (r"NAN\.f\d+", "INF - INF"),
    ],
    # The size of the quotient says which way it was scaled. tinygrad's emulator has this correction too.
    "DIV_FMAS": [(r"2\.0F? \*\* \d+", "2.0 ** (exponent(S2.{f}) > exponent(1.0{suffix}) ? {n} : -{n})")],
    # The test for an overflow is of the quotient. An infinite divisor never gets that far.
    "DIV_FIXUP": [(r"exponent\(S1(\.f\d+\) == )", r"exponent(S0\1"), (r"OVERFLOW_F\d+", "INF")],
}


@functools.cache
def corrected(manual, name):
    text, width = texts(manual)[name], name[-2:]
    words = {"f": f"f{width}", "n": 64 if width == "32" else 128, "suffix": "F" * (width == "32")}
    for old, new in CORRECTIONS.get(name[2:-4], ()):
        text = re.sub(old, new.format(**words), text)
    return text


@functools.cache
def texts(manual):
    table = importlib.import_module(f"tinygrad.runtime.autogen.amd.{manual}.str_pcode").PCODE
    named = ((re.sub(r"_E(32|64)$", "", op.name), text) for op, text in table.items())
    return {name: re.sub(r"//.*", "", text) + _amendment(name) for name, text in named}


def _amendment(name):
    found = re.fullmatch(rf"[SV]_({'|'.join(AMENDMENTS)})(?:_I\d+)?_F(\d+)", name)
    if found is None:
        return ""
    width = int(found[2])
    return "; " + AMENDMENTS[found[1]].format(f=f"f{width}", b=f"b{width}", i=f"i{min(width, 32)}")


def without_form(name):
    return re.sub(r"(_gfx9|_gfx11|_opsel|_pseudo)?(_t16|_fake16)?(_e32|_e64)?$", "", name)


@functools.cache
def find(manual, name):
    """The manual's name for an instruction, if it has pseudocode."""
    stem = without_form(name)
    renames = _RENAMED[1:] if "_gfx9" in name else _RENAMED
    names = [
        found.expand(new.replace(r"\g<unit>", stem[0]))
        for old, new in renames
        if (found := re.fullmatch(old, stem))
    ]
    return next((each for each in (*names, stem) if each in texts(manual)), None)


def reading(name, clamp, mode=()):
    """Return the `Reading` of the instruction that the manual calls `name`. `mode` flushes formats."""
    flushes = re.fullmatch(
        r"V_(?:MA[DC](?:_LEGACY)?_(F\d+)|(?:MAD_MIX\w+|(?:S_)?(?:RCP|RSQ|SQRT|EXP|LOG)\w*_F32))", name
    )
    formats = ((flushes[1] or "f32").lower(),) if flushes else ()
    return Reading(
        exact=bool(re.search("RNDNE|LDEXP|SIN|COS|DIV_FMAS", name)),
        flushes=formats + ("f16",) * ("MAD_MIX" in name) + mode,
        saturates=clamp,
    )
