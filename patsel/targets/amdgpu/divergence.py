"""Which values differ from lane to lane, and which registers and instructions hold one for all lanes."""

import functools
import re
from collections.abc import Callable, Iterable

from patsel.semantics.uniformity import Lanes
from patsel.targets.amdgpu.memory import spaces

# Atomics are divergent because each lane sees the value that the previous lanes left.
_DIVERGENT = re.compile(
    r"ISD::(BUFFER_)?ATOMIC_(?!LOAD$|STORE$|FENCE$)"
    r"|AMDGPUISD::(IF$|ELSE$|LOOP$|DS_ORDERED_COUNT|INTERP_|WHOLE_WAVE_SETUP)"
    r"|int_r600_read_tidig"
    r"|int_amdgcn_(\w*atomic_(?!buffer_load)|workitem_id|mbcnt|interp|lds_\w+_load|ds_|permlane|\w+_dpp|writelane"
    r"|\w*(mfma|wmma|smfmac|swmmac)|inverse_ballot|set_inactive|ps_live|live_mask|\w*load_tr|\w+_whole_wave"
    r"|(if|else|loop|dead)$)"
)
_UNIFORM = re.compile(
    r"AMDGPUISD::SETCC$|int_amdgcn_(readfirstlane|readlane|ballot|icmp|fcmp|wave_reduce|if_break)"
)

# Each lane has scratch of its own, which a flat address may reach.
SPACES = frozenset({spaces.PRIVATE, spaces.FLAT})


def always_divergent(opcodes: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(_DIVERGENT.search, opcodes))


def always_uniform(opcodes: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(_UNIFORM.search, opcodes))


def _starts(pattern: str) -> Callable[[str], bool]:
    return functools.cache(lambda name: re.match(pattern, name) is not None)


LANES = Lanes(
    is_scalar=_starts("S_|V_S_"),
    is_scalar_class=_starts("SReg_|SGPR_|TTMP_|M0_CLASS|(Gfx_)?CCR_SGPR"),
    vector_class=lambda bits: f"VGPR_{bits}" if bits <= 32 else f"VReg_{bits}",
    is_scalar_register=_starts(r"M0$|SCC$|SGPR\d|TTMP\d"),
    is_vector_register=_starts(r"[VA]GPR\d"),
    diverges=_starts(
        r"V_(MBCNT|WRITELANE|PERMLANE|INTERP|SET_INACTIVE|S?MFMA|S?WMMA)|V_\w+(_dpp|_DPP)|LDS_|SCRATCH_LOAD"
        r"|FLAT_LOAD|DS_(\w+_RTN|\w*ADDTID|\w*PERMUTE|SWIZZLE|\w+_TR)|(?!S_)\w+_(ATOMIC|ADDTID)"
    ),
    broadcasts=_starts("V_READ(FIRST)?LANE|WAVE_REDUCE"),
    scalar_bank="SGPRRegBank",
)
