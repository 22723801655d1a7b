"""What the translation of one instruction works with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from patsel.dag.builder import Value
from patsel.dag.function import Function
from patsel.dag.ir import printed
from patsel.dag.ir.clobbers import Clobbers
from patsel.dag.ir.emitter import Emitter, leaves
from patsel.dag.ir.model import Instruction
from patsel.dag.ir.regions import Region
from patsel.dag.ir.target import IrTarget, Refuse
from patsel.dag.vocabulary import Mistake

# An operand's scalars and vectors, and the region that it points into, if it does.
Translated: TypeAlias = tuple[Sequence[Value], Region | None]


def plain(operand: Translated) -> Sequence[Value]:
    values, region = operand
    if region:
        raise Mistake(f"{region.name} has no address in a DAG, so it can only be indexed, loaded and stored")
    return values


@dataclass
class Step:
    emit: Emitter
    target: IrTarget
    layout: str
    metadata: Mapping[str, str]
    function: Function
    clobbers: Clobbers
    refuse: Refuse
    instruction: Instruction
    translated: Callable[[int], Translated]  # By the operand's number. A constant's nodes are made on demand.
    derived: Region | None = None  # Set by the translation, if the result points into a region.

    def members(self, number: int) -> Sequence[Value]:
        return plain(self.translated(number))

    def pointer(self, number: int) -> tuple[Value, Region | None]:
        values, region = self.translated(number)
        return values[0], region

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

    @cached_property
    def attached(self) -> dict[str, str]:
        """The text in the tuple of each piece of metadata, by its name."""
        nodes = printed.attachments(self.instruction.text)
        return {name: self.metadata.get(node, "") for name, node in nodes.items()}


# Gives the scalars and vectors of the instruction's result.
Translation: TypeAlias = Callable[[Step], Value | Sequence[Value]]
