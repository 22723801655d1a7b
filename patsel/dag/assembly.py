"""Selected code with its registers assigned, as an assembler takes it."""

from typing import NamedTuple

from patsel.dag.code import Instruction
from patsel.diagnostics import PatselError


class Line(NamedTuple):
    text: str
    encoding: bytes
    origin: Instruction | None  # What it comes from or serves. None for a move into a root's registers.


class Assembly(NamedTuple):
    machine: str
    arguments: dict[str, str]  # For each `arg` that is read, the registers that hold it at the start.
    lines: list[Line]
    roots: dict[str, str]  # The registers that hold each at the end.
    inherited: tuple[str, ...] = ()  # The other registers whose values at the start it reads.
    mode: str = ""  # The float mode that it must run in.
    unaligned: bool = False  # Whether the hardware must allow misaligned accesses.


class CannotAssemble(PatselError):
    """Selected code breaks a rule of its processor."""

    def __init__(self, message: str, origin: Instruction | None = None) -> None:
        where = f"node `{origin.covers[0]}`, by rule `{origin.rule_name}`: " if origin else ""
        super().__init__(where + message)


class IllegalOperand(CannotAssemble):
    """An operand isn't one that its instruction takes."""

    def __init__(self, opcode: str, operand: str, fault: str, origin: Instruction | None) -> None:
        super().__init__(f"operand `{operand}` of {opcode} {fault}", origin)
        self.operand = operand
