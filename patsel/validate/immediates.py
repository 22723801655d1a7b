"""Checks that each immediate of selected code fits its operand."""

import functools
from collections import defaultdict
from collections.abc import Mapping

from patsel.dag.assembly import IllegalOperand
from patsel.dag.code import Code, CodeOperand
from patsel.semantics.limits import Limit
from patsel.semantics.target import Target


def check_immediates(target: Target, code: Code, facts: Mapping[str, int]) -> None:
    """`facts` are the processor's."""
    allowed = defaultdict[Limit, set[CodeOperand]](set)

    @functools.cache
    def limits(opcode: str) -> list[tuple[int, str, Limit, set[CodeOperand]]]:
        """Each limited operand's position, name and limit, and the values that have passed."""
        if (instruction := target.instructions.get(opcode)) is None:
            return []
        found = [target.legality.operand_limit(instruction, each, facts) for each in instruction.inputs]
        return [
            (n, instruction.inputs[n].name, limit, allowed[limit]) for n, limit in enumerate(found) if limit
        ]

    for listed in code.instructions:
        operands = listed.operands
        for position, name, limit, passed in limits(listed.opcode):
            if (
                position < len(operands)
                and isinstance(value := operands[position], int)
                and value not in passed
            ):
                if not limit.allows(value):
                    raise IllegalOperand(
                        listed.opcode, name, f"is {value}, but must be {limit.words}", listed
                    )
                passed.add(value)
