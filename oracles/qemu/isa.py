"""What the comparison needs to know of one instruction set, in one configuration."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from patsel.rules.model import Instruction, Meaning, Operand, RuleSet, ValueType


class Location(NamedTuple):
    """A register of at most 64 bits. `load` and `store` move it from and to `{offset}` in the current row."""

    text: str
    bits: int
    load: str
    store: str
    values: Sequence[int] = ()  # All that it may hold, if that isn't any value.


class Isa(ABC):
    """A little-endian instruction set. `block` and `exit` are assembly, with fields for `str.format`.

    `block` points a register at `{table}`, and for each row, of `{stride}` bytes, runs `{body}`. It then
    writes the table's `{size}` bytes to the standard output, and jumps to `{next}`. Its labels are numbers.
    `taken` stores a nonzero byte at `{offset}` in the row, changes no flag, and jumps to `{resume}`.
    """

    assembler_options: Sequence[str]  # For llvm-mc.
    qemu: Sequence[str]  # The command, without the program.
    block: str
    taken: str
    exit: str

    def has(self, rules: RuleSet, meaning: Meaning) -> bool:
        """Whether this meaning is one for this configuration, such as for its register width."""
        return True

    def template(self, rules: RuleSet, instruction: Instruction) -> str:
        """Its assembly, with `$name` or `${name}` for an operand. Empty if it has none."""
        return rules.asm_strings.get(instruction.name, "")

    @abstractmethod
    def register(self, operand: Operand, type: ValueType, number: int) -> Location | None:
        """A register for the operand, a different one for each `number`. None if it is an immediate."""

    @abstractmethod
    def immediates(self, instruction: Instruction, operand: Operand) -> Mapping[int, str]:
        """Values to try, as a rule would give them, each with its text. The assembler may refuse some."""

    def flags(self, instruction: Instruction) -> Mapping[str, Location]:
        """Implicit registers, by their records' names. One that a meaning doesn't write must not change."""
        return {}

    def rounding_mode(self, instruction: Instruction) -> tuple[Location, Mapping[int, int]] | None:
        """The register with the dynamic mode, and for each of its values the key in `rounding.ROUNDINGS`."""
        return None
