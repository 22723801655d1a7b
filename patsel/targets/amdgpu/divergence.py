"""Which values differ from lane to lane although their operands don't, and the other way round."""

import re
from collections.abc import Iterable

from patsel.targets.amdgpu.memory import spaces

# Each lane of an atomic sees what the lanes before it left.
_DIVERGENT = re.compile(
    r"ISD::(BUFFER_)?ATOMIC_(?!LOAD$|STORE$|FENCE$)"
    r"|int_amdgcn_(\w*atomic_(?!buffer_load)|workitem_id|mbcnt|interp|lds_\w+_load|ds_|permlane|\w+_dpp|writelane"
    r"|\w*(mfma|wmma|smfmac|swmmac)|inverse_ballot|set_inactive|ps_live|live_mask|\w*load_tr)"
)
_UNIFORM = re.compile(r"AMDGPUISD::SETCC$|int_amdgcn_(readfirstlane|readlane|ballot|icmp|fcmp|wave_reduce)")

# Each lane has scratch of its own, which a flat address may reach.
SPACES = frozenset({spaces.PRIVATE, spaces.FLAT})


def always_divergent(opcodes: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(_DIVERGENT.search, opcodes))


def always_uniform(opcodes: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(_UNIFORM.search, opcodes))
