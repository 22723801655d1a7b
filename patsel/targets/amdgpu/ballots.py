"""Nodes that turn a truth value in each lane into a mask, and back."""

from dataclasses import replace

from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.isd import compare
from patsel.semantics.registers import InstructionMeaning
from patsel.semantics.values import BIT, Unsupported, Value
from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.isa_area import IsaArea
from patsel.targets.amdgpu.subtargets import wave_size

# The integer condition codes, by their `CmpInst::Predicate` number.
_INTEGER = dict(enumerate(["EQ", "NE", "UGT", "UGE", "ULT", "ULE", "GT", "GE", "LT", "LE"], 32))


def _ballot(call: NodeCall, truth: Value) -> list[Value]:
    """The mask that has each active lane's `truth`, and 0 for each inactive lane."""
    context, size = call.context, wave_size(call.context)
    if call.is_root:
        # The proof covers every lane index, so it checks each of the other bits as some lane's own.
        others = context.new_choice("other lanes", size)
    else:
        reason = "the other lanes' bits of a ballot"
        others = context.new_opaque("other lanes", size, reason)
        # All lanes make their choices together, so this lane can't pick its bit to suit the others.
        context.dependence.restrict(truth.bits.eq(context.at_zero_choices(truth.bits)), reason)
    mask = lanes.with_own_bit(context, others & lanes.exec_mask(context), truth.bits)
    return [Value.of(call.type, mask.zext(call.type.bits), truth.any_poison)]


def _compare(call: NodeCall) -> list[Value]:
    return _ballot(call, compare.NODES["SETCC"](replace(call, types=[BIT]))[0])


def _integer_compare(call: NodeCall) -> list[Value]:
    if call.constant(2) not in _INTEGER:
        raise call.unsupported(f"has no meaning with predicate {call.constant(2)}")
    return _compare(replace(call, args=call.args[:2], symbols=[f"SET{_INTEGER[call.constant(2)]}"]))


def _inverse(call: NodeCall) -> list[Value]:
    (mask,) = call.args
    bits = mask.bits.zext(wave_size(call.context))
    return [Value.of(call.type, lanes.bit_of(call.context, bits), mask.any_poison)]


def _copy(width: int) -> InstructionMeaning:
    return lambda run: [run.read("mask", width)]


_BALLOTS: dict[str, NodeMeaning] = {
    "AMDGPUISD::SETCC": _compare,
    "int_amdgcn_icmp": _integer_compare,
    "int_amdgcn_ballot": lambda call: _ballot(call, *call.args),
}


def check_supported(rules: RuleSet, entry: Entry) -> None:
    """Each lane checks only its own bit of a ballot, which is sound only if all lanes get the same mask."""
    root = rules.operators.get(entry.source.op) if entry.source.kind is Kind.NODE else None
    if root and root.opcode in _BALLOTS and (name := _per_lane(entry.result)):
        raise Unsupported(name, "gives each lane a value of its own, where a ballot has one for all")


def _per_lane(tree: Tree) -> str:
    """The name of a vector instruction that feeds the value other than through a compare, or ""."""
    if tree.kind is not Kind.INSTRUCTION or tree.op.startswith("V_CMP"):
        return ""
    return tree.op if tree.op.startswith("V_") else next(filter(None, map(_per_lane, tree.operands)), "")


AREA = IsaArea(
    instruction={f"S_INVERSE_BALLOT_U{width}": _copy(width) for width in (32, 64)}.get,
    nodes={**_BALLOTS, "int_amdgcn_inverse_ballot": _inverse},
)
