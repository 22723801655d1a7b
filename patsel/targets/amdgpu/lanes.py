"""Lane masks. One lane is modelled; its index is an input, and the other lanes' bits are arbitrary."""

from patsel.semantics.context import Context
from patsel.semantics.registers import Execution, Immediate, Register
from patsel.targets.amdgpu.subtargets import wave_size
from patsel.terms import Term, const, ite


def index(context: Context) -> Term:
    return context.shared_input("lane index", wave_size(context).bit_length() - 1)


def mask_of(context: Context, truth: Term, label: str) -> Term:
    size = wave_size(context)
    own = const(1, size) << index(context).zext(size)
    others = context.new_input(f"{label} (other lanes)", size) & ~own
    return others | ite(truth, own, 0)


def own_bit(context: Context, operand: Register | Immediate) -> Term:
    size = wave_size(context)
    return operand.read(size).lshr(index(context).zext(size)).bit(0)


def read_mask(run: Execution, name: str) -> Term:
    """This lane's bit of the named operand, or of VCC in the encoding that has no such operand."""
    return own_bit(run.context, run.operand(name) if run.has(name) else run.implicit("VCC"))


def write_mask(run: Execution, truth: Term, after: int) -> list[Term]:
    """The result that follows `after` others, or VCC in the encoding that has no such result."""
    mask = mask_of(run.context, truth, run.instruction.name)
    if len(run.instruction.outputs) > after:
        return [mask]
    run.defined["VCC"] = mask
    return []
