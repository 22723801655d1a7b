"""Lane masks. One lane is modelled; its index is an input, and the other lanes' bits are arbitrary."""

from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Execution, Immediate, Register
from patsel.targets.amdgpu.subtargets import wave_size
from patsel.terms import TRUE, Term, const, ite

INDEX_LABEL = "lane index"
_OTHERS = "EXEC (other lanes)"


def index(context: ProofContext) -> Term:
    return context.shared_input(INDEX_LABEL, wave_size(context).bit_length() - 1)


def with_own_bit(context: ProofContext, others: Term, truth: Term) -> Term:
    """The mask `others`, with the modelled lane's bit replaced by `truth`."""
    own = const(1, others.width) << index(context).zext(others.width)
    mask = (others & ~own) | ite(truth, own, 0)
    context.own_bits[mask] = truth
    return mask


def exec_mask(context: ProofContext) -> Term:
    """EXEC. The modelled lane is always active."""
    return with_own_bit(context, context.shared_input(_OTHERS, wave_size(context)), TRUE)


def run_alone(context: ProofContext) -> None:
    context.fix_input(_OTHERS, const(0, wave_size(context)))


def mask_of(context: ProofContext, truth: Term, label: str) -> Term:
    return with_own_bit(context, context.new_input(f"{label} (other lanes)", wave_size(context)), truth)


def bit_at(mask: Term, lane: Term) -> Term:
    return mask.lshr(lane.zext(mask.width)).bit(0)


def bit_of(context: ProofContext, mask: Term) -> Term:
    if mask in context.own_bits:
        return context.own_bits[mask]
    return bit_at(mask, index(context))


def own_bit(context: ProofContext, operand: Register | Immediate) -> Term:
    return bit_of(context, operand.read(wave_size(context)))


def read_mask(run: Execution, name: str) -> Term:
    """This lane's bit of the named operand, or of VCC in the encoding that has no such operand."""
    return own_bit(run.context, run.operand(name) if run.has(name) else run.implicit("VCC"))


def write_mask(run: Execution, truth: Term, after: int) -> list[Term]:
    """Write a lane mask: as the result at index `after`, or to VCC in an encoding that lacks that result."""
    context = run.context
    others = context.new_input(f"{run.instruction.name} (other lanes)", wave_size(context))
    mask = with_own_bit(context, others & exec_mask(context), truth)  # An inactive lane's bit is 0.
    if len(run.instruction.outputs) > after:
        return [mask]
    run.defined["VCC"] = mask
    return []
