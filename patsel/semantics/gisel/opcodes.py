"""The generic opcodes, as LLVM's GenericOpcode.rst, its machine verifier and its IR translator define them.

No row comes from a `GINodeEquiv`: those records are checked against this table.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from patsel.semantics.gisel import differences
from patsel.semantics.gisel.opcode import FAST_MATH, WRAPPING, GenericOpcode
from patsel.semantics.gisel.signature import (
    Bound,
    Signature,
    is_address,
    is_element,
    narrows,
    same_length,
    size,
    widens,
)


def rows(names: str, row: GenericOpcode, ours: str = "G_", theirs: str = "ISD::") -> dict[str, GenericOpcode]:
    """`row` for each name. "A:B" gives opcode A the meaning of node B, and "A" that of node A."""
    pairs = (each.partition(":") for each in names.split())
    return {ours + name: replace(row, node=theirs + (node or name)) for name, _, node in pairs}


def _usual_amount(t: Bound) -> bool:
    return size(t.b) in (size(t.a), 32)


def _is_truth(t: Bound) -> bool:
    return size(t.a) == 1


def _usual_condition(t: Bound) -> bool:
    """A bit, or a mask of the result's type, which some combines ask for."""
    return size(t.b) == 1 or t.a == t.b


def _is_whole_bytes(t: Bound) -> bool:
    return size(t.a) >= 8 and is_address(t.b)


def _is_scalar_access(t: Bound) -> bool:
    return not t.a.vector_length and not t.b.vector_length


def _is_part(t: Bound) -> bool:
    return size(t.a) == size(t.b) and 0 < t.b.vector_length < t.a.vector_length


def _is_cut_evenly(whole: Bound) -> bool:
    part, total = whole.a, whole.b
    keeps_elements = not part.vector_length or (bool(total.vector_length) and size(part) == size(total))
    return whole.repeats > 1 and part.bits * whole.repeats == total.bits and keeps_elements


_UNARY, _BINARY = Signature("a = a"), Signature("a = a a")
_SHIFT = Signature("a = a b", same_length, _usual_amount)
_WIDER, _NARROWER = Signature("a = b", widens), Signature("a = b", narrows)
_RESIZED = Signature("a = b", same_length)
_FLOAT = [Signature("A =" + " A" * count) for count in range(4)]
_SCALED = Signature("A = A b", same_length, lambda t: size(t.b) == 32)
_TO_INTEGER = Signature("a = B", same_length)
_WITH_OVERFLOW = partial(Signature, fits=same_length, usual=lambda t: size(t.b) == 1)
_ELEMENT = Signature("a = b", lambda t: is_element(t.a, t.b))
_LOAD = Signature("a = b", lambda t: not t.b.vector_length, _is_whole_bytes)
_STORE = replace(_LOAD, text="= a b")
_FLOAT_UPDATE = Signature("A = b A", _LOAD.fits, _is_whole_bytes)
_UPDATE = Signature("a = b a", _is_scalar_access, _is_whole_bytes)
_Row = GenericOpcode
_Access = partial(GenericOpcode, has_effects=True, has_memory_operand=True)
_Effect = partial(GenericOpcode, has_effects=True)

_INTEGERS = {
    **rows("ADD SUB MUL", _Row(_BINARY, flags=WRAPPING)),
    **rows("SDIV UDIV", _Row(_BINARY, flags=("exact",))),
    **rows("OR", _Row(_BINARY, flags=("disjoint",))),
    **rows("AND XOR SREM UREM SMIN SMAX UMIN UMAX ABDS ABDU CLMUL UMULH:MULHU SMULH:MULHS", _Row(_BINARY)),
    **rows("UAVGFLOOR:AVGFLOORU UAVGCEIL:AVGCEILU SAVGFLOOR:AVGFLOORS SAVGCEIL:AVGCEILS", _Row(_BINARY)),
    **rows("SADDSAT UADDSAT SSUBSAT USUBSAT", _Row(_BINARY)),
    **rows("SDIVREM UDIVREM", _Row(Signature("a a = a a"))),
    **rows("SHL", _Row(_SHIFT, flags=WRAPPING)),
    **rows("LSHR:SRL ASHR:SRA", _Row(_SHIFT, flags=("exact",))),
    **rows("SSHLSAT USHLSAT ROTL ROTR", _Row(_SHIFT)),
    **rows("FSHL FSHR", _Row(replace(_SHIFT, text="a = a a b"))),
    **rows(
        " ".join(s + op + "FIX" + end for s in "SU" for op in ("MUL", "DIV") for end in ("", "SAT")),
        _Row(Signature("a = a a #"), samples=lambda bits: sorted({0, bits // 2})),
    ),
    **rows("UADDO SADDO USUBO SSUBO UMULO SMULO", _Row(_WITH_OVERFLOW("a b = a a"))),
    **rows(
        "UADDE:UADDO_CARRY SADDE:SADDO_CARRY USUBE:USUBO_CARRY SSUBE:SSUBO_CARRY",
        _Row(_WITH_OVERFLOW("a b = a a b")),
    ),
    **rows("SCMP UCMP", _Row(Signature("a = b b", lambda t: same_length(t) and size(t.a) > 1))),
    **rows("ABS BITREVERSE FREEZE", _Row(_UNARY)),
    **rows("BSWAP", _Row(Signature("a = a", lambda t: size(t.a) % 16 == 0))),
    **rows(
        "CTLZ CTTZ CTPOP CTLS CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF CTLZ_ZERO_POISON CTTZ_ZERO_POISON",
        _Row(Signature("a = b", same_length, lambda t: size(t.a) in (size(t.b), 32))),
    ),
    **rows("ANYEXT:ANY_EXTEND SEXT:SIGN_EXTEND", _Row(_WIDER)),
    **rows("ZEXT:ZERO_EXTEND", _Row(_WIDER, flags=("nneg",))),
    **rows("TRUNC:TRUNCATE", _Row(_NARROWER, flags=WRAPPING)),
    **rows(" ".join(f"TRUNC_{s}:TRUNCATE_{s}" for s in ("SSAT_S", "SSAT_U", "USAT_U")), _Row(_NARROWER)),
    **rows("BITCAST", _Row(Signature("a = b", lambda t: t.a.bits == t.b.bits, lambda t: t.a != t.b))),
    **rows("IMPLICIT_DEF:UNDEF", _Row(Signature("a ="))),
    **rows("CONSTANT:Constant", _Row(Signature("a = @", lambda t: not t.a.vector_length))),
    "G_SEXT_INREG": _Row(
        Signature("a = a #"),
        "ISD::SIGN_EXTEND_INREG",
        meaning=differences.extend_in_register,
        samples=lambda bits: [each for each in (1, 8, 16, 32) if each < bits],
    ),
    "G_ICMP": _Row(
        Signature("a = ? b b", same_length, _is_truth),
        "ISD::SETCC",
        ("samesign",),
        partial(differences.compare, "ICMP"),
    ),
    "G_SELECT": _Row(
        Signature("a = b a a", lambda t: t.b.vector_length in (0, t.a.vector_length), _usual_condition),
        "ISD::SELECT",
        FAST_MATH,
        differences.select,
    ),
    "G_PTR_ADD": _Row(
        Signature("a = a b", same_length, lambda t: t.a == t.b and size(t.a) >= 16),
        "ISD::PTRADD",
        ("nuw", "nusw", "inbounds"),
        differences.add_to_pointer,
    ),
    **dict.fromkeys(("COPY", "G_CONSTANT_FOLD_BARRIER"), _Row(_UNARY, meaning=lambda call: call.args)),
    **dict.fromkeys(("G_INTTOPTR", "G_PTRTOINT"), _Row(_RESIZED, meaning=differences.resize)),
    **{
        f"G_{sign}BFX": _Row(
            Signature("a = a b b", _is_scalar_access, _usual_amount),
            meaning=partial(differences.bit_field, sign == "S"),
        )
        for sign in "SU"
    },
    "G_MERGE_VALUES": _Row(
        Signature("a = b...", lambda t: _is_scalar_access(t) and t.b.bits * t.repeats == t.a.bits > t.b.bits),
        meaning=differences.merge,
    ),
    "G_UNMERGE_VALUES": _Row(Signature("a... = b", _is_cut_evenly), meaning=differences.unmerge),
}

_FLOATS = {
    **rows("FABS", _Row(_FLOAT[1], flags=FAST_MATH, meaning=differences.absolute)),
    **rows("FNEG FSQRT FCEIL FFLOOR FRINT FNEARBYINT FCANONICALIZE", _Row(_FLOAT[1], flags=FAST_MATH)),
    **rows("FEXP FEXP2 FEXP10 FLOG FLOG2 FLOG10 FSIN FCOS FTAN", _Row(_FLOAT[1], flags=FAST_MATH)),
    **rows("FASIN FACOS FATAN FSINH FCOSH FTANH", _Row(_FLOAT[1], flags=FAST_MATH)),
    **rows(
        "TRUNC:FTRUNC ROUND:FROUND ROUNDEVEN:FROUNDEVEN", _Row(_FLOAT[1], flags=FAST_MATH), "G_INTRINSIC_"
    ),
    **rows("FADD FSUB FMUL FDIV FREM FPOW FATAN2", _Row(_FLOAT[2], flags=FAST_MATH)),
    **rows(
        " ".join(f"F{way}{end}" for way in ("MIN", "MAX") for end in ("NUM", "NUM_IEEE", "IMUM", "IMUMNUM")),
        _Row(_FLOAT[2], flags=FAST_MATH),
    ),
    **rows("FMA FMAD", _Row(_FLOAT[3], flags=FAST_MATH)),
    **rows("FLDEXP", _Row(_SCALED, flags=FAST_MATH)),
    **rows("FCOPYSIGN", _Row(Signature("A = A B", same_length), flags=FAST_MATH)),
    **rows("FPEXT:FP_EXTEND", _Row(Signature("A = B", widens), flags=FAST_MATH)),
    **rows("FPTRUNC:FP_ROUND", _Row(Signature("A = B", narrows), flags=FAST_MATH)),
    **rows("INTRINSIC_FPTRUNC_ROUND:FPTRUNC_ROUND", _Row(Signature("A = B #", narrows), flags=FAST_MATH)),
    **rows("FPTOSI:FP_TO_SINT FPTOUI:FP_TO_UINT", _Row(_TO_INTEGER)),
    **rows("FPTOSI_SAT:FP_TO_SINT_SAT FPTOUI_SAT:FP_TO_UINT_SAT", _Row(_TO_INTEGER)),
    **rows("LROUND LLROUND INTRINSIC_LRINT:LRINT INTRINSIC_LLRINT:LLRINT", _Row(_TO_INTEGER)),
    **rows("SITOFP:SINT_TO_FP", _Row(Signature("A = b", same_length))),
    **rows("UITOFP:UINT_TO_FP", _Row(Signature("A = b", same_length), flags=("nneg",))),
    **rows("IS_FPCLASS", _Row(Signature("a = B #", same_length, _is_truth))),
    **rows("FCONSTANT:ConstantFP", _Row(Signature("A = @", lambda t: not t.a.vector_length))),
    **rows("STRICT_FSQRT", _Effect(_FLOAT[1])),
    **rows("STRICT_FADD STRICT_FSUB STRICT_FMUL STRICT_FDIV STRICT_FREM", _Effect(_FLOAT[2])),
    **rows("STRICT_FMA", _Effect(_FLOAT[3])),
    **rows("STRICT_FLDEXP", _Effect(_SCALED)),
    "G_FCMP": _Row(
        Signature("a = ? B B", same_length, _is_truth),
        "ISD::SETCC",
        FAST_MATH,
        partial(differences.compare, "FCMP"),
    ),
}

_VECTORS = {
    **rows(
        "EXTRACT_VECTOR_ELT",
        _Row(
            Signature(
                "a = b c",
                lambda t: is_element(t.a, t.b) and not t.c.vector_length,
                lambda t: is_address(t.c),
            )
        ),
    ),
    **rows(
        "INSERT_VECTOR_ELT",
        _Row(
            Signature(
                "a = a b c",
                lambda t: is_element(t.b, t.a) and not t.c.vector_length,
                lambda t: is_address(t.c),
            )
        ),
    ),
    **rows(
        "BUILD_VECTOR",
        _Row(Signature("a = b...", lambda t: is_element(t.b, t.a) and t.a.vector_length == t.repeats)),
    ),
    "G_BUILD_VECTOR_TRUNC": _Row(
        Signature(
            "a = b...",
            lambda t: t.a.vector_length == t.repeats and not t.b.vector_length and t.b.bits > size(t.a),
        ),
        "ISD::BUILD_VECTOR",
    ),
    **rows(
        "SPLAT_VECTOR",
        _Row(
            Signature("a = b", lambda t: t.a.vector_length > t.b.vector_length == 0 and t.b.bits >= size(t.a))
        ),
    ),
    **rows(
        "CONCAT_VECTORS",
        _Row(Signature("a = b...", lambda t: _is_part(t) and t.a.bits == t.b.bits * t.repeats)),
    ),
    **rows("EXTRACT_SUBVECTOR", _Row(Signature("b = a #", _is_part), samples=lambda _: (0, 2))),
    **rows("INSERT_SUBVECTOR", _Row(Signature("a = a b #", _is_part), samples=lambda _: (0, 2))),
    **rows(
        "VECTOR_COMPRESS",
        _Row(Signature("a = a b a", lambda t: same_length(t) and t.a.vector_length > 0 and size(t.b) == 1)),
    ),
    **rows("ADD MUL AND OR XOR SMIN SMAX UMIN UMAX", _Row(_ELEMENT), "G_VECREDUCE_", "ISD::VECREDUCE_"),
    **rows(
        "FADD FMUL FMIN FMAX FMINIMUM FMAXIMUM",
        _Row(replace(_ELEMENT, text="A = B")),
        "G_VECREDUCE_",
        "ISD::VECREDUCE_",
    ),
}

_MEMORY = {
    "G_LOAD": _Access(_LOAD, "ISD::LOAD", meaning=partial(differences.access, "LOAD", "anyext")),
    "G_SEXTLOAD": _Access(_LOAD, "ISD::LOAD", meaning=partial(differences.access, "LOAD", "sext")),
    "G_ZEXTLOAD": _Access(_LOAD, "ISD::LOAD", meaning=partial(differences.access, "LOAD", "zext")),
    "G_STORE": _Access(_STORE, "ISD::STORE", meaning=partial(differences.access, "STORE", "anyext")),
    "G_FPEXTLOAD": _Access(replace(_LOAD, text="A = b"), "a load that extends a float"),
    "G_FPTRUNCSTORE": _Access(replace(_LOAD, text="= A b"), "a store that rounds a float"),
    **rows("ATOMIC_CMPXCHG:ATOMIC_CMP_SWAP", _Access(replace(_UPDATE, text="a = b a a"))),
    **rows("ATOMICRMW_XCHG:ATOMIC_SWAP", _Access(_UPDATE)),
    **rows(
        "ADD SUB AND NAND OR XOR MIN MAX UMIN UMAX UINC_WRAP UDEC_WRAP USUB_COND USUB_SAT",
        _Access(_UPDATE),
        "G_ATOMICRMW_",
        "ISD::ATOMIC_LOAD_",
    ),
    **rows(
        "FADD FSUB FMIN FMAX FMINIMUM FMAXIMUM FMINIMUMNUM FMAXIMUMNUM",
        _Access(_FLOAT_UPDATE),
        "G_ATOMICRMW_",
        "ISD::ATOMIC_LOAD_",
    ),
}

_ADDRESS = partial(Signature, usual=lambda t: is_address(t.a))
# Their nodes have no meaning, so each is known only to be that node's operation.
_UNINTERPRETED = {
    **rows("FRAME_INDEX:FrameIndex BLOCK_ADDR:BlockAddress", _Row(_ADDRESS("a = @"))),
    **rows("GET_FPENV GET_FPMODE GET_ROUNDING READCYCLECOUNTER READSTEADYCOUNTER", _Effect(_ADDRESS("a ="))),
    **rows("SET_FPENV SET_FPMODE SET_ROUNDING", _Effect(_ADDRESS("= a"))),
    **rows("RESET_FPENV RESET_FPMODE TRAP DEBUGTRAP", _Effect(Signature("="))),
    **rows("BR UBSANTRAP", _Effect(Signature("= #"))),
    **rows("BRCOND", _Effect(Signature("= a #", lambda t: not t.a.vector_length))),
    **rows("FENCE:ATOMIC_FENCE", _Effect(Signature("= # #"))),
    **rows("PREFETCH", _Effect(_ADDRESS("= a # # #"))),
    **{
        f"G_INTRINSIC{'_CONVERGENT' * convergent}{suffix}": _Effect(
            Signature("="), f"ISD::INTRINSIC_{node}", is_convergent=convergent
        )
        for convergent in (False, True)
        for suffix, node in (("", "WO_CHAIN"), ("_W_SIDE_EFFECTS", "W_CHAIN"))
    },
}

OPCODES: Mapping[str, GenericOpcode] = _INTEGERS | _FLOATS | _VECTORS | _MEMORY | _UNINTERPRETED

# Nodes that GlobalISel doesn't tell from another.
VARIANTS = {
    "ISD::VSELECT": "ISD::SELECT",
    "ISD::ATOMIC_LOAD": "ISD::LOAD",
    "ISD::ATOMIC_STORE": "ISD::STORE",
    "ISD::INTRINSIC_VOID": "ISD::INTRINSIC_W_CHAIN",
}
