"""The dependences that the hardware doesn't check, and the no-ops and waits that cover them.

Each pass takes the code and the registers of its roots, which the next instruction after the block may read.
No hazard is open when the block starts, and each pass closes its own when the block ends.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

from patsel.targets.amdgpu.asm.code import MachineInstr, RegUnit
from patsel.targets.amdgpu.asm.hazards import gfx9, gfx11, gfx12
from patsel.targets.amdgpu.asm.isa import Isa
from patsel.targets.amdgpu.subtargets import GFX9, GFX10, GFX11, GFX12

_Pass = Callable[[Isa, Sequence[MachineInstr], set[RegUnit]], Iterator[MachineInstr]]
_PASSES: Mapping[int, tuple[_Pass, ...]] = {
    GFX9: (gfx9.shift_counts, gfx9.wait_states),
    GFX10: (),  # gfx1030 has none of gfx10.1's hazards.
    GFX11: (gfx11.direct_loads, gfx11.transcendental_results, gfx11.mask_writes),
    GFX12: (gfx11.direct_loads, gfx12.matrix_results, gfx12.scalar_writes),
}


def fix_hazards(isa: Isa, ops: list[MachineInstr], roots: set[RegUnit]) -> list[MachineInstr]:
    for fix in _PASSES[isa.level]:
        ops = list(fix(isa, ops, roots))
    return ops
