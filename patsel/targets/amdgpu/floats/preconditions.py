"""The float nodes that LLVM's legalizer keeps although their instructions only approximate them."""

from collections.abc import Callable
from functools import partial

from patsel.semantics import float_functions as functions
from patsel.semantics.call import NodeCall
from patsel.semantics.isd.float_freedom import FloatFunction, exact, format_of
from patsel.targets.amdgpu.floats.operations import APPROXIMATIONS
from patsel.terms import TRUE, floats


def _approximated(name: str, operation: FloatFunction, lowering: str, call: NodeCall) -> None:
    """Assume that the instruction is exact at f16, where the legalizer accepts its error."""
    f, context = format_of(call.type), call.context
    if f != floats.F16:
        return
    for element in call.args[0].elements:
        for a in (element.bits, floats.flush(f, element.bits, TRUE)):
            context.require(APPROXIMATIONS[name](context, f, a).eq(operation(context, f, a)))
    context.approximate(f"V_{name}_F16 stands for {call.operator.name} ({lowering} makes it legal at f16)")


_EXACT: dict[str, tuple[str, FloatFunction]] = {
    "FSQRT": ("SQRT", exact(floats.square_root)),
    "FEXP2": ("EXP", functions.transcendental("exp2", functions.exponential)),
    "FLOG2": ("LOG", functions.transcendental("log2", functions.logarithm)),
}

PRECONDITIONS: dict[str, Callable[[NodeCall], None]] = {
    f"ISD::{opcode}": partial(_approximated, name, operation, "AMDGPUTargetLowering's constructor")
    for opcode, (name, operation) in _EXACT.items()
}
