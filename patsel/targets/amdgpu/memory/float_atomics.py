"""The arithmetic of the memory units, which differs from the ALU's in denormals and NaNs."""

from patsel.semantics import arithmetic as math
from patsel.semantics import float_functions as functions
from patsel.semantics.context import ProofContext
from patsel.targets.amdgpu.floats.modes import MODES
from patsel.targets.amdgpu.subtargets import GFX12, since
from patsel.terms import FALSE, TRUE, Term, concat, floats, ite
from patsel.terms.ieee import Format


def _add(context: ProofContext, f: Format, old: Term, data: Term, in_lds: Term) -> Term:
    """Add, rounding to nearest. At f32, the data share obeys the denormal mode and older caches flush."""
    inputs = outputs = FALSE
    if f == floats.F32:
        mode = MODES.flushing(context, f)
        always = FALSE if in_lds is TRUE else ~context.has("hasMemoryAtomicFaddF32DenormalSupport()")
        inputs, outputs = (ite(in_lds, each, always) for each in (mode.inputs, mode.outputs))
    total = floats.add(f, floats.flush(f, old, inputs), floats.flush(f, data, inputs))
    return floats.flush(f, total, outputs)


def _min_max(context: ProofContext, f: Format, old: Term, data: Term, greatest: bool) -> Term:
    """A minimum or maximum that prefers a number to a quiet NaN, and from gfx12 on to a signalling one."""
    signals = FALSE if since(context, GFX12) else functions.either_signals(f, old, data)
    return functions.min_max(f, old, data, greatest, signals)


def update(context: ProofContext, name: str, element: str, old: Term, data: Term, in_lds: Term) -> Term:
    """The new value of FADD, FMIN or FMAX, on each element."""
    f = floats.FORMATS[element]
    pairs = zip(math.pieces(old, f.width), math.pieces(data, f.width), strict=True)
    new = [
        _add(context, f, a, b, in_lds) if name == "FADD" else _min_max(context, f, a, b, name == "FMAX")
        for a, b in pairs
    ]
    return concat(*reversed(new))
