"""AMDGPU's own generic opcodes, as its legalizer and its combiners build them."""

from collections.abc import Mapping
from functools import partial

from patsel.semantics.gisel.opcode import FAST_MATH, GenericOpcode
from patsel.semantics.gisel.opcodes import OPCODES, rows
from patsel.semantics.gisel.signature import Signature, is_address

_own = partial(rows, ours="G_AMDGPU_", theirs="AMDGPUISD::")
_Float = partial(GenericOpcode, flags=FAST_MATH)
_Access = partial(GenericOpcode, has_effects=True, has_memory_operand=True)
_Scalar = partial(Signature, usual=lambda t: t.a.name in ("i16", "i32"))

# The descriptor, the index, the vector, scalar and immediate offsets, the cache policy and `idxen`.
_BUFFER = "v4i32 i32 i32 i32 # # #"
_TYPED_BUFFER = f"{_BUFFER} #"  # It has a format too.
_PARTS = "UBYTE SBYTE:BYTE USHORT SSHORT:SHORT"


def _buffer(names: str, text: str, *usual: str, prefix: str = "BUFFER_") -> dict[str, GenericOpcode]:
    row = _Access(Signature(text, usual=lambda t: t.a.name in usual))
    return rows(names, row, f"G_AMDGPU_{prefix}", f"AMDGPUISD::{prefix}")


_OWN = {
    **_own("FFBH_U32 FFBL_B32", GenericOpcode(Signature("i32 = i32"))),
    **_own("SMED3 UMED3 SMIN3 UMIN3 SMAX3 UMAX3", GenericOpcode(_Scalar("a = a a a"))),
    **_own("FMED3 FMIN3 FMAX3 FMINIMUM3 FMAXIMUM3", _Float(_Scalar("A = A A A"))),
    **_own("FMIN_LEGACY FMAX_LEGACY", _Float(Signature("f32 = f32 f32"))),
    **_own("RCP_IFLAG", _Float(Signature("f32 = f32"))),
    **_own("CLAMP", _Float(Signature("A = A"))),
    **_own(" ".join(f"CVT_F32_UBYTE{n}" for n in range(4)), GenericOpcode(Signature("f32 = i32"))),
    **_own("CVT_PK_I16_I32", GenericOpcode(Signature("v2i16 = i32 i32"))),
    # The vector holds the new value, and then the expected one.
    **_own(
        "ATOMIC_CMPXCHG:ATOMIC_CMP_SWAP",
        _Access(
            Signature(
                "a = b c",
                lambda t: t.c.vector_length == 2 and t.c.element == t.a.name,
                lambda t: is_address(t.a) and is_address(t.b),
            )
        ),
    ),
    **_own(
        " ".join(f"LOAD_D16_{half}{part}" for half in ("LO", "HI") for part in ("", "_U8", "_I8")),
        _Access(Signature("v2i16 = a v2i16", usual=lambda t: is_address(t.a))),
    ),
    **_own(
        "FLAT_LOAD_MONITOR GLOBAL_LOAD_MONITOR",
        _Access(Signature("a = i64", usual=lambda t: t.a.name in ("i32", "v2i32", "v4i32"))),
    ),
    **_buffer("LOAD LOAD_FORMAT", f"a = {_BUFFER}", "i32", "v2i32", "v4i32"),
    **_buffer("LOAD_TFE LOAD_FORMAT_TFE", f"a = {_BUFFER}", "v2i32", "v4i32"),
    **_buffer("LOAD_FORMAT_D16", f"a = {_BUFFER}", "i16", "i32", "v2i16"),
    **_buffer(_PARTS, f"a = {_BUFFER}", "i32", prefix="BUFFER_LOAD_"),
    **_buffer(
        _PARTS.replace(" ", "_TFE ").replace(":", "_TFE:") + "_TFE",
        f"a = {_BUFFER}",
        "v2i32",
        prefix="BUFFER_LOAD_",
    ),
    **_buffer("STORE STORE_FORMAT", f"= a {_BUFFER}", "i32", "v2i32", "v4i32"),
    **_buffer("STORE_FORMAT_D16", f"= a {_BUFFER}", "i16", "i32", "v2i16"),
    **_buffer("STORE_BYTE STORE_SHORT", f"= a {_BUFFER}", "i32"),
    **_buffer("LOAD_FORMAT", f"a = {_TYPED_BUFFER}", "i32", "v4i32", prefix="TBUFFER_"),
    **_buffer("LOAD_FORMAT_D16", f"a = {_TYPED_BUFFER}", "i16", "i32", "v2i16", prefix="TBUFFER_"),
    **_buffer("STORE_FORMAT", f"= a {_TYPED_BUFFER}", "i32", "v4i32", prefix="TBUFFER_"),
    **_buffer("STORE_FORMAT_D16", f"= a {_TYPED_BUFFER}", "i16", "i32", "v2i16", prefix="TBUFFER_"),
    **_buffer(
        "SWAP ADD SUB SMIN UMIN SMAX UMAX AND OR XOR INC DEC",
        f"a = a {_BUFFER}",
        "i32",
        "i64",
        prefix="BUFFER_ATOMIC_",
    ),
    **_buffer("COND_SUB_U32 SUB_CLAMP_U32:CSUB", f"a = a {_BUFFER}", "i32", prefix="BUFFER_ATOMIC_"),
    **_buffer("ATOMIC_FADD ATOMIC_FMIN ATOMIC_FMAX", f"A = A {_BUFFER}", "i32", "i64"),
    **_buffer("ATOMIC_CMPSWAP", f"a = a a {_BUFFER}", "i32", "i64"),
    **_own(
        "S_BUFFER_LOAD:SBUFFER_LOAD",
        _Access(Signature("a = v4i32 i32 #", usual=lambda t: t.a.name in ("i32", "v4i32"))),
    ),
    **rows(
        _PARTS, _Access(Signature("i32 = v4i32 i32 #")), "G_AMDGPU_S_BUFFER_LOAD_", "AMDGPUISD::SBUFFER_LOAD_"
    ),
    **_own("S_BUFFER_PREFETCH:SBUFFER_PREFETCH_DATA", _Access(Signature("= v4i32 # i32"))),
    **_own("WHOLE_WAVE_FUNC_SETUP:WHOLE_WAVE_SETUP", GenericOpcode(Signature("i1 ="), has_effects=True)),
    **rows("SPONENTRY", GenericOpcode(Signature("i32 =")), "G_AMDGPU_"),
}

GENERIC_OPCODES: Mapping[str, GenericOpcode] = {**OPCODES, **_OWN}
