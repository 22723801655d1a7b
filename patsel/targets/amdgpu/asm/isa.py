"""One processor's real instructions, as plain data that can be cached."""

from collections import Counter
from functools import cached_property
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


class Real(Struct, frozen=True, array_like=True, dict=True):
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

    @cached_property
    def all_operands(self) -> tuple[RealOperand, ...]:
        return self.outputs + self.inputs

    @cached_property
    def named(self) -> dict[str, RealOperand]:
        return {desc.name: desc for desc in self.all_operands}

    @cached_property
    def sources(self) -> tuple[RealOperand, ...]:
        """The inputs that take registers."""
        return tuple(desc for desc in self.inputs if desc.banks)

    @cached_property
    def fields(self) -> tuple[RealOperand, ...]:
        """The inputs that take only immediates."""
        return tuple(desc for desc in self.inputs if not desc.banks)

    @cached_property
    def is_alu(self) -> bool:
        return self.unit == "salu" or self.unit in VALU

    @cached_property
    def writes_scalars(self) -> bool:
        """SCC doesn't count."""
        return "VCC" in self.implicit_defs or any("s" in desc.banks for desc in self.outputs)

    @cached_property
    def _masks(self) -> Counter[str]:
        masks = Counter[str]()
        for run in self.runs:
            masks[run.operand] += (1 << run.width) - 1 << run.low
        return masks

    def mask(self, operand: str) -> int:
        """The bits of an operand that the encoding has a place for."""
        return self._masks[operand]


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
        even = desc.even or (desc.name == "vaddr" and self.is_gfx90a and real.pseudo.startswith("IMAGE_"))
        return 1 + even if desc.words == 1 else max(1 + even, self.alignment(bank, self.size(desc)))
