"""The constants that instructions take as operands, and the instructions that make constants."""

from collections.abc import Mapping
from typing import NamedTuple


class ConstantRange(NamedTuple):
    """The constants from `low` to `high`, as signed numbers of their operand's size."""

    low: int
    high: int
    is_literal: bool = False  # They take the instruction's one literal.
    zeros: int = 0  # A mask of the bits that must be 0.
    question: str = ""  # If given, the subtarget's answer to it must be from `least` to `most`.
    least: int = 1
    most: int = 0xFFFFFFFF

    def has(self, value: int, answers: Mapping[str, int]) -> bool:
        if not self.low <= value <= self.high or value & self.zeros:
            return False
        return not self.question or self.least <= answers.get(self.question, 0) <= self.most


class SourceOperand(NamedTuple):
    """An operand that reads some immediates exactly as it would a register with that value."""

    position: int
    bits: int  # The size of its registers.
    constants: tuple[ConstantRange, ...]  # The inline ones come first.
    modifiers: int = 0  # The position of an immediate operand in which the bits of `blocking` must be 0.
    blocking: int = 0


class Move(NamedTuple):
    """An instruction that copies its first operand. Several defs get equal parts of it, the lowest first."""

    bits: int
    is_scalar: bool = True  # If not, its result can't become a literal, which counts as a scalar operand.
    takes_any: bool = True  # If not, it copies exactly only the immediates that its `SourceOperand` lists.
