"""What the translation of one instruction works with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from patsel.dag.builder import Value
from patsel.dag.function import Function
from patsel.dag.ir import printed
from patsel.dag.ir.emitter import Emitter, leaves
from patsel.dag.ir.model import Instruction
from patsel.dag.ir.target import IrTarget


@dataclass
class Step:
    emit: Emitter
    target: IrTarget
    layout: str
    metadata: Mapping[str, str]
    function: Function
    instruction: Instruction
    # The scalars and vectors of the operand with this number. A constant's nodes are made on demand.
    members: Callable[[int], Sequence[Value]]

    def operand(self, number: int) -> Value:
        return self.members(number)[0]

    @property
    def operands(self) -> list[Value]:
        return [self.operand(number) for number in range(len(self.instruction.operands))]

    @property
    def types(self) -> list[str]:
        return [type.name for type, _ in leaves(self.instruction.type)]

    @property
    def type(self) -> str:
        return self.types[0]

    @cached_property
    def words(self) -> list[str]:
        return printed.words(self.instruction.text)

    @cached_property
    def flags(self) -> list[str]:
        return printed.flags(self.words)


# Gives the scalars and vectors of the instruction's result.
Translation: TypeAlias = Callable[[Step], Value | Sequence[Value]]
