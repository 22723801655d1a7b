"""Selected code with its registers assigned, as an assembler takes it."""

from typing import NamedTuple

from patsel.dag.code import Instruction
from patsel.diagnostics import PatselError


class Line(NamedTuple):
    text: str
    encoding: bytes
    origin: Instruction | None  # The selected instruction that needs this line. None for a root's move.


class Assembly(NamedTuple):
    machine: str
    arguments: dict[str, str]  # For each `arg` that is read, the registers that hold it at the start.
    lines: list[Line]
    roots: dict[str, str]  # For each root, the registers that hold it at the end.
    inherited: tuple[str, ...] = ()  # Registers besides the arguments that are live on entry.
    mode: str = ""  # The float mode that the code must run in.
    unaligned: bool = False  # Whether the hardware must allow misaligned accesses.


class CannotAssemble(PatselError):
    """The selected code isn't legal on its processor."""

    def __init__(self, message: str, origin: Instruction | None = None) -> None:
        where = f"node `{origin.covers[0]}`, by rule `{origin.rule_name}`: " if origin else ""
        super().__init__(where + message)


class IllegalOperand(CannotAssemble):
    """An operand isn't one that its instruction takes."""

    def __init__(self, opcode: str, operand: str, fault: str, origin: Instruction | None) -> None:
        super().__init__(f"operand `{operand}` of {opcode} {fault}", origin)
        self.operand = operand
