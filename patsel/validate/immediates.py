"""Checks that each immediate of selected code fits its operand."""

from collections.abc import Mapping

from patsel.dag.assembly import IllegalOperand
from patsel.dag.code import Code
from patsel.semantics.target import Target


def check_immediates(target: Target, code: Code, facts: Mapping[str, int]) -> None:
    """`facts` are the processor's."""
    seen = set()
    for listed in code.instructions:
        if (instruction := target.instructions.get(listed.opcode)) is None:
            continue
        for operand, value in zip(instruction.inputs, listed.operands, strict=False):
            if isinstance(value, int) and (key := (listed.opcode, operand, value)) not in seen:
                seen.add(key)
                limit = target.legality.operand_limit(instruction, operand, facts)
                if limit and not limit.allows(value):
                    fault = f"is {value}, but must be {limit.words}"
                    raise IllegalOperand(listed.opcode, operand.name, fault, listed)
