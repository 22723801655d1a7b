"""Real instructions with their operands, before and after registers are assigned."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple, TypeAlias

from msgspec import Struct

from patsel.dag.assembly import IllegalOperand
from patsel.dag.code import Instruction
from patsel.dag.model import FloatMode
from patsel.targets.amdgpu.asm.isa import Bank, Isa, Real

# The special registers, each with the names of its 32-bit words.
SPECIAL = {
    **{name: (name,) for name in ("M0", "SGPR_NULL", "VCC_LO", "VCC_HI", "EXEC_LO", "EXEC_HI")},
    **{name: (f"{name}_LO", f"{name}_HI") for name in ("VCC", "EXEC")},
}


class Virtual(Struct, eq=False, gc=False):
    """A virtual register: consecutive 32-bit registers, each of which is written once."""

    bank: Bank
    size: int
    align: int
    divergent: bool = False  # For a vector register: whether its lanes may differ.
    fixed: int | None = None  # The physical register number, if a rule names one.


class Slice(Struct, frozen=True, gc=False, cache_hash=True):
    vreg: Virtual
    start: int
    size: int

    @property
    def bank(self) -> Bank:
        return self.vreg.bank

    @property
    def words(self) -> tuple["Slice", ...]:
        if self.size == 1:
            return (self,)
        return tuple([Slice(self.vreg, self.start + index, 1) for index in range(self.size)])


class Register(Struct, frozen=True, gc=False, cache_hash=True):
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


class Undefined:
    """A word that may hold anything, so long as all its readers see the same."""


# A string is one of `SPECIAL`. A constant in place of a register is unsigned.
MachineOperand: TypeAlias = Slice | Register | str | int
# A value is a tuple of 32-bit words, lowest first, so splitting and joining values needs no code.
Word: TypeAlias = Slice | int | Undefined
Words: TypeAlias = tuple[Word, ...]


# One 32-bit physical register: a bank and a number, or a word of `SPECIAL`.
RegUnit: TypeAlias = tuple[Bank, int] | str


class MachineInstr(Struct, frozen=True):
    real: Real
    operands: dict[str, MachineOperand]  # By name, including the results.
    origin: Instruction | None

    def breach(self, operand: str, fault: str) -> IllegalOperand:
        return IllegalOperand(self.real.pseudo, operand, fault, self.origin)

    def field(self, name: str) -> int:
        """The value of an immediate operand, or 0 if the instruction lacks it."""
        value = self.operands.get(name, 0)
        if not isinstance(value, int):
            raise self.breach(name, "must be an immediate")
        return value

    def with_fields(self, **changed: MachineOperand) -> "MachineInstr":
        return MachineInstr(self.real, self.operands | changed, self.origin)


class Program(NamedTuple):
    arguments: dict[str, MachineOperand]
    ops: list[MachineInstr]
    roots: dict[str, MachineOperand]
    mode: FloatMode = FloatMode()
    inherited: tuple[MachineOperand, ...] = ()  # The registers that are named by number, and live on entry.


def bank_of(operand: MachineOperand) -> Bank | None:
    return None if isinstance(operand, int) else "s" if isinstance(operand, str) else operand.bank


def reg_units(operands: Iterable[MachineOperand]) -> set[RegUnit]:
    found: set[RegUnit] = set()
    for operand in operands:
        if isinstance(operand, Register):
            found |= _units(operand)
        elif isinstance(operand, str) and operand != "SGPR_NULL":
            found.update(SPECIAL[operand])
    return found


@cache
def _units(register: Register) -> frozenset[RegUnit]:
    return frozenset((register.bank, number) for number in register.numbers)


def in_bank(found: Iterable[RegUnit], bank: Bank) -> set[RegUnit]:
    return {reg for reg in found if ("s" if isinstance(reg, str) else reg[0]) == bank}


def reads(isa: Isa, op: MachineInstr) -> set[RegUnit]:
    """The registers read, except SCC and the implicit EXEC, on which no wait or hazard here depends."""
    named, uses = [op.operands[desc.name] for desc in op.real.sources], op.real.implicit_uses
    if "VCC" in uses:
        named.append(isa.vcc)
    if "M0" in uses:
        named.append("M0")
    return reg_units(named)


def writes(isa: Isa, op: MachineInstr) -> set[RegUnit]:
    named = [op.operands[desc.name] for desc in op.real.outputs]
    return reg_units([*named, isa.vcc] if "VCC" in op.real.implicit_defs else named)


def special_live_ins(isa: Isa, ops: Iterable[MachineInstr]) -> set[RegUnit]:
    """The special registers that are read before they are written."""
    found: set[RegUnit] = set()
    known: set[RegUnit] = set()
    for op in ops:
        implicit = op.real.implicit_uses + op.real.implicit_defs
        if "VCC" in implicit or "M0" in implicit or str in map(type, op.operands.values()):
            found |= {reg for reg in reads(isa, op) - known if isinstance(reg, str)}
            known |= writes(isa, op)
    return found


def words_of(result: MachineOperand) -> Words:
    assert isinstance(result, Slice)
    return result.words


def in_vector(value: Words) -> bool:
    return any(isinstance(word, Slice) and word.bank == "v" for word in value)


def is_divergent(value: Words) -> bool:
    for word in value:  # noqa: SIM110  It runs for each operand, and a generator would take most of the time.
        if isinstance(word, Slice) and word.vreg.divergent and word.vreg.bank == "v":
            return True
    return False


def number_of(value: Words) -> int | None:
    """The value as a constant, with 0 for an undefined word. None if a word is in a register."""
    if any(isinstance(word, Slice) for word in value):
        return None
    return sum(word << 32 * index for index, word in enumerate(value) if isinstance(word, int))


def constant(value: int, size: int) -> Words:
    return tuple(value >> 32 * index & 0xFFFF_FFFF for index in range(size))


def resized(value: Words, size: int) -> Words:
    """Truncate to `size` words, or pad with zeros."""
    return (value + (0,) * size)[:size]
