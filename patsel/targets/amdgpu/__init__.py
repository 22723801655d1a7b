"""All that is particular to AMDGPU."""

import re

from patsel.rules.model import Operator, RuleSet
from patsel.semantics.context import Context, Machine
from patsel.semantics.registers import Immediate, InstructionMeaning, Register
from patsel.semantics.target import Target
from patsel.targets.amdgpu import compares, lanes, nodes, scalar, vector
from patsel.terms import Term

_INSTRUCTIONS = {**scalar.INSTRUCTIONS, **vector.INSTRUCTIONS, **compares.INSTRUCTIONS}
_CROSS_LANE = re.compile(
    r"ballot|lane|permute|swizzle|dpp|wave_reduce|amdgcn_[if]cmp|^AMDGPUISD::SETCC$", re.I
)


class AMDGPU(Target):
    def __init__(self, rules: RuleSet) -> None:
        super().__init__(rules)
        self.nodes = nodes.NODES
        self.machines = [
            Machine(
                f"wave{size}", {lanes.WAVE_SIZE: size, "isWave32()": size == 32, "isWave64()": size == 64}
            )
            for size in (64, 32)
        ]

    def instruction(self, name: str) -> InstructionMeaning | None:
        # The two encodings differ only in which operands they have, and meanings read those by name.
        return _INSTRUCTIONS.get(re.sub(r"_e(32|64)$", "", name))

    def kind(self, operator: Operator) -> str | None:
        if "buffer" in operator.opcode.lower():
            return "buffer"
        return "cross-lane" if _CROSS_LANE.search(operator.opcode) else None

    def write_truth(self, context: Context, truth: Term, label: str) -> Term:
        return lanes.mask_of(context, truth, label)

    def read_truth(self, context: Context, operand: Register | Immediate) -> Term:
        return lanes.own_bit(context, operand)
