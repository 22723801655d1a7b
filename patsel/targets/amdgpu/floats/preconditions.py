"""When LLVM's legalizer lets a float node reach selection, and which instructions only approximate one."""

from collections.abc import Callable
from functools import partial

from patsel.semantics import float_functions as functions
from patsel.semantics.call import Call
from patsel.semantics.float_freedom import Operation, exact, format_of
from patsel.targets.amdgpu.floats.modes import MODES
from patsel.targets.amdgpu.floats.operations import APPROXIMATIONS
from patsel.terms import TRUE, floats


def _flushed(call: Call) -> None:
    flushing = MODES.flushing(call.context, format_of(call.type))
    call.context.require(flushing.inputs & flushing.outputs)
    call.context.assume(
        "fmad reaches selection only where denormals are flushed (SITargetLowering::isFMADLegal)"
    )


def _quieted(call: Call) -> None:
    """`performFPRoundCombine` skips the quieting, since it doesn't care what a signalling NaN gives."""
    f, context = format_of(call.type), call.context
    for lane in (lane for arg in call.args for lane in arg.lanes):
        context.require(lane.any_poison | ~floats.is_signalling(f, lane.bits))
    context.assume(
        "fminnum_ieee and fmaxnum_ieee get no signalling NaN (TargetLowering::expandFMINNUM_FMAXNUM)"
    )


def _approximated(name: str, operation: Operation, lowering: str, call: Call) -> None:
    """At f16 the legalizer keeps the node, and so takes the instruction's error to be good enough."""
    f, context = format_of(call.type), call.context
    if f != floats.F16:
        return
    for lane in call.args[0].lanes:
        for a in (lane.bits, floats.flush(f, lane.bits, TRUE)):
            context.require(APPROXIMATIONS[name](context, f, a).eq(operation(context, f, a)))
    context.approximate(f"V_{name}_F16 stands for {call.operator.name} ({lowering} makes it legal at f16)")


_EXACT: dict[str, tuple[str, Operation]] = {
    "FSQRT": ("SQRT", exact(floats.square_root)),
    "FEXP2": ("EXP", functions.transcendental("exp2", functions.exponential)),
    "FLOG2": ("LOG", functions.transcendental("log2", functions.logarithm)),
}

PRECONDITIONS: dict[str, Callable[[Call], None]] = {
    "ISD::FMAD": _flushed,
    "ISD::FMINNUM_IEEE": _quieted,
    "ISD::FMAXNUM_IEEE": _quieted,
    **{
        f"ISD::{opcode}": partial(_approximated, name, operation, "AMDGPUTargetLowering's constructor")
        for opcode, (name, operation) in _EXACT.items()
    },
}
