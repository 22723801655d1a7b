"""One processor's real instructions, as plain data that can be cached."""

from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

Bank: TypeAlias = Literal["v", "s"]

# The execution unit. "global" includes scratch, "direct" is the loads whose address is in M0,
# "cache" the write-backs and invalidates, and "control" the waits, `s_nop` and `s_barrier`.
Unit: TypeAlias = Literal[
    "salu", "valu", "trans", "matrix", "control",
    "smem", "ds", "direct", "flat", "global", "buffer", "image", "cache",
]  # fmt: skip
VALU: frozenset[Unit] = frozenset(("valu", "trans", "matrix"))
VMEM: frozenset[Unit] = frozenset(("flat", "global", "buffer", "image", "cache"))


class RealOperand(Struct, frozen=True, array_like=True, gc=False):
    """Describes one operand of a real instruction."""

    name: str
    record: str  # The name of its register class or operand type.
    banks: tuple[Bank, ...] = ()  # Empty for an immediate field.
    words: int = 0  # 0 for a lane mask, whose size is the wave's.
    even: bool = False
    constants: str = ""  # The type of the immediates that a register operand takes, such as "IMM_FP32".


class BitRun(Struct, frozen=True, array_like=True, gc=False):
    """A run of an operand's bits, from `low` up, and its position in the encoding."""

    operand: str
    low: int
    width: int
    position: int


class Real(Struct, frozen=True, array_like=True, gc=False):
    pseudo: str
    mnemonic: str
    unit: Unit
    loads: bool
    stores: bool
    operands: tuple[str, ...]  # Assembly templates, as in the records.
    modifiers: tuple[str, ...]
    outputs: tuple[RealOperand, ...]
    inputs: tuple[RealOperand, ...]
    implicit_defs: tuple[str, ...]
    implicit_uses: tuple[str, ...]
    tied: str  # The input that shares the first output's registers.
    early_clobber: bool  # The first output overlaps no other input.
    wave: int  # The wave size that it needs, or 0.
    fixed: bytes  # Its encoding with every operand 0.
    runs: tuple[BitRun, ...]

    @property
    def all_operands(self) -> tuple[RealOperand, ...]:
        return self.outputs + self.inputs

    def mask(self, operand: str) -> int:
        """The bits of an operand that the encoding has a place for."""
        return sum((1 << run.width) - 1 << run.low for run in self.runs if run.operand == operand)


class Isa(NamedTuple):
    processor: str
    level: int  # The generation, as `subtargets` numbers it.
    wave: int
    reals: dict[str, Real]  # By the pseudo's name.

    @property
    def is_gfx90a(self) -> bool:
        return self.processor == "gfx90a"

    @property
    def vcc(self) -> str:
        return "VCC" if self.wave == 64 else "VCC_LO"

    def size(self, desc: RealOperand) -> int:
        return desc.words or self.wave // 32

    def alignment(self, bank: Bank, size: int) -> int:
        if bank == "s":
            return 4 if size > 2 else size
        return 2 if self.is_gfx90a and size > 1 else 1

    def alignment_in(self, real: Real, desc: RealOperand, bank: Bank) -> int:
        # gfx90a needs an image's address in an even register, even if it is only one register.
        even = desc.even or (self.is_gfx90a and desc.name == "vaddr" and real.pseudo.startswith("IMAGE_"))
        return max(1 + even, self.alignment(bank, self.size(desc)))
