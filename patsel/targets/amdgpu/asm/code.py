"""Real instructions with their operands, before and after registers are assigned."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from patsel.dag.assembly import IllegalOperand
from patsel.dag.code import Instruction
from patsel.dag.model import FloatMode
from patsel.targets.amdgpu.asm.isa import Bank, Isa, Real

# The registers that have names, each with its words.
SPECIAL = {
    **{name: (name,) for name in ("M0", "SGPR_NULL", "VCC_LO", "VCC_HI", "EXEC_LO", "EXEC_HI")},
    **{name: (f"{name}_LO", f"{name}_HI") for name in ("VCC", "EXEC")},
}


@dataclass(eq=False)
class Virtual:
    """Consecutive registers, each of which is written once."""

    bank: Bank
    size: int
    align: int
    divergent: bool = False  # Of vector registers: whether their lanes may differ.
    fixed: int | None = None  # The register that it is in from the start, if a rule names it.


class Slice(NamedTuple):
    home: Virtual
    start: int
    size: int

    @property
    def bank(self) -> Bank:
        return self.home.bank

    @property
    def words(self) -> tuple["Slice", ...]:
        return tuple(Slice(self.home, self.start + index, 1) for index in range(self.size))


class Register(NamedTuple):
    bank: Bank
    first: int
    size: int = 1

    def __str__(self) -> str:
        last = self.first + self.size - 1
        return f"{self.bank}{last}" if self.size == 1 else f"{self.bank}[{self.first}:{last}]"

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + self.size)

    def overlaps(self, other: object) -> bool:
        return (
            isinstance(other, Register)
            and other.bank == self.bank
            and bool({*self.numbers} & {*other.numbers})
        )


# A string is one of `SPECIAL`. A constant in place of a register is unsigned.
MachineOperand: TypeAlias = Slice | Register | str | int
# A value is 32 bits at a time, the lowest first, so taking it apart and joining it cost nothing.
Word: TypeAlias = Slice | int
Value: TypeAlias = tuple[Word, ...]


# One register, once they are assigned: a bank and a number, or a word of `SPECIAL`.
Cell: TypeAlias = tuple[Bank, int] | str


class MachineInstr(NamedTuple):
    real: Real
    operands: dict[str, MachineOperand]  # By name, results too.
    origin: Instruction | None

    def breach(self, operand: str, fault: str) -> IllegalOperand:
        return IllegalOperand(self.real.pseudo, operand, fault, self.origin)

    def field(self, name: str) -> int:
        """An immediate; 0 if the instruction lacks it."""
        value = self.operands.get(name, 0)
        if not isinstance(value, int):
            raise self.breach(name, "must be an immediate")
        return value

    def with_fields(self, **changed: MachineOperand) -> "MachineInstr":
        return self._replace(operands=self.operands | changed)


class Program(NamedTuple):
    arguments: dict[str, MachineOperand]
    ops: list[MachineInstr]
    roots: dict[str, MachineOperand]
    mode: FloatMode = FloatMode()


def bank_of(operand: MachineOperand) -> Bank | None:
    return None if isinstance(operand, int) else "s" if isinstance(operand, str) else operand.bank


def cells(operands: Iterable[MachineOperand]) -> set[Cell]:
    found: set[Cell] = set()
    for operand in operands:
        if isinstance(operand, Register):
            found.update((operand.bank, number) for number in operand.numbers)
        elif isinstance(operand, str) and operand != "SGPR_NULL":
            found.update(SPECIAL[operand])
    return found


def in_bank(found: Iterable[Cell], bank: Bank) -> set[Cell]:
    return {cell for cell in found if ("s" if isinstance(cell, str) else cell[0]) == bank}


def reads(isa: Isa, op: MachineInstr) -> set[Cell]:
    """SCC and the implicit EXEC are left out, since no wait or hazard here depends on them."""
    named = [op.operands[port.name] for port in op.real.inputs if port.banks]
    uses = op.real.implicit_uses
    return cells(named + [isa.vcc] * ("VCC" in uses) + ["M0"] * ("M0" in uses))


def writes(isa: Isa, op: MachineInstr) -> set[Cell]:
    named = [op.operands[port.name] for port in op.real.outputs]
    return cells(named + [isa.vcc] * ("VCC" in op.real.implicit_defs))


def homes(operands: Iterable[MachineOperand]) -> list[Virtual]:
    return list(dict.fromkeys(operand.home for operand in operands if isinstance(operand, Slice)))


def constant(value: int, size: int) -> Value:
    return tuple(value >> 32 * index & 0xFFFF_FFFF for index in range(size))


def fitted(value: Value, size: int) -> Value:
    """Bits that nothing has written may be anything. Zeros make them the same for every reader."""
    return (value + (0,) * size)[:size]
