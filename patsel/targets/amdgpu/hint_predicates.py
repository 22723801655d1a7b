"""The predicates that a repair hint may propose."""

from patsel.targets.amdgpu.floats.modes import FLUSHES_BOTH, MODE
from patsel.targets.amdgpu.subtargets import GENERATION, GFX6, GFX12, WAVE_SIZE, subtarget

MODES = {
    **{
        f"{types} denormals are {what}": subtarget(f"{MODE}.{field}").eq(value)
        for types, field in (("f32", "FP32Denormals"), ("f64 and f16", "FP64FP16Denormals"))
        for what, value in (("kept", 0), ("flushed", FLUSHES_BOTH))
    },
    **{
        f"the {name} mode is {('off', 'on')[value]}": subtarget(f"{MODE}.{field}").eq(value)
        for name, field in (("IEEE", "IEEE"), ("DX10_CLAMP", "DX10Clamp"))
        for value in (1, 0)
    },
}

_LEVELS = {f"gfx{6 + level - GFX6}": level for level in range(GFX6, GFX12 + 1)}

MACHINES = {
    **{f"the processor is older than {name}": subtarget(GENERATION).ult(n) for name, n in _LEVELS.items()},
    **{f"the processor is {name} or later": subtarget(GENERATION).uge(n) for name, n in _LEVELS.items()},
    **{f"the wave size is {size}": subtarget(WAVE_SIZE).eq(size) for size in (32, 64)},
    **{f"the processor isn't {name}": subtarget(GENERATION).ne(n) for name, n in _LEVELS.items()},
}
