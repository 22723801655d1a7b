"""The generic nodes whose first two operands a matcher may swap. A test proves that of each meaning."""

_INTEGER = (
    *("ADD", "MUL", "AND", "OR", "XOR", "SMIN", "SMAX", "UMIN", "UMAX", "MULHS", "MULHU", "ABDS", "ABDU"),
    *("SADDSAT", "UADDSAT", "AVGFLOORS", "AVGFLOORU", "AVGCEILS", "AVGCEILU", "SMUL_LOHI", "UMUL_LOHI"),
    *("ADDC", "ADDE", "UADDO", "UADDO_CARRY"),
)
_WITH_STRICT_FORM = ("FADD", "FMUL", "FMA", "FMINNUM", "FMAXNUM", "FMINIMUM", "FMAXIMUM")
_FLOAT = ("FMAD", "FMINIMUMNUM", "FMAXIMUMNUM", "FMINNUM_IEEE", "FMAXNUM_IEEE", *_WITH_STRICT_FORM)

COMMUTATIVE = frozenset(
    f"ISD::{name}" for name in (*_INTEGER, *_FLOAT, *(f"STRICT_{name}" for name in _WITH_STRICT_FORM))
)
