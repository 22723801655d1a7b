"""What a target's instructions can be given. This base serves a target that has only `Meaning<>` records.

`facts` are one machine's. Machines that give the same answers to what a method reads share its result.
"""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from patsel.rules.model import (
    ComplexPattern,
    Entry,
    Instruction,
    Operand,
    RegisterClass,
    RuleSet,
    SubRegIndex,
    ValueType,
)
from patsel.semantics.backend import Backend
from patsel.semantics.limits import Limit, between
from patsel.semantics.uniformity import ScalarUse

Facts: TypeAlias = Mapping[str, int]


class Storage(NamedTuple):
    """The registers that hold a value, or that an operand takes."""

    bits: int
    banks: str = ""  # As in `RegisterClass`.
    divergent: bool | None = None  # A value of the source is held so only if its divergence is this.


class ImmediateOrigin(NamedTuple):
    """Where an immediate comes from."""

    bits: int  # Of its type.
    is_constant: bool  # It is the same whatever the rule matched.
    is_argument: bool  # It is made from an intrinsic's immediate argument.


class Violation(NamedTuple):
    words: str
    repair: str = ""  # The C++ that makes it legal later, if there is any.


class Legality:
    def __init__(self, rules: RuleSet, backend: Backend) -> None:
        self.rules = rules
        self.backend = backend

    def immediate_limit(
        self, instruction: Instruction, operand: Operand, given: ImmediateOrigin, facts: Facts
    ) -> Limit | None:
        """What the operand and the instruction's encoding allow of an immediate."""
        field = self.rules.immediate_fields.get(operand.record)
        if field is None or field.bits >= given.bits:
            return None
        half = 1 << field.bits - 1
        return between(-half, half - 1) if field.signed else between(0, 2 * half - 1)

    def inline(self, instruction: Instruction, operand: Operand, facts: Facts) -> Limit | None:
        """For an operand that may take the instruction's only literal: the constants that need none."""
        return None

    def takes_only_immediates(self, operand: Operand) -> bool:
        return not operand.register_class and operand.record in self.rules.immediate_fields

    def takes_only_registers(self, operand: Operand) -> bool:
        kind = self.rules.operand_types.get(operand.record)
        return operand.record == operand.register_class or kind == "OPERAND_REGISTER"

    def storage_of_class(self, registers: RegisterClass, facts: Facts) -> Storage | None:
        """None where it isn't known."""
        return Storage(registers.bits) if registers.bits > 0 and not registers.size_varies else None

    def storage_of_register(self, name: str) -> Storage | None:
        return None

    def storage_of_type(self, type: ValueType, facts: Facts) -> tuple[Storage, ...]:
        """Each way in which other rules may hold a value of the type, and so may expect one."""
        return ()

    def copy_violation(self, held: Storage, wanted: Storage) -> Violation | None:
        """Why a copy can't bring the one to the other. Between classes of one type, a copy always can."""
        return None

    def result_violation(self, held: Storage, wanted: Storage) -> Violation | None:
        """The same, for a value that other rules will read."""
        return self.copy_violation(held, wanted)

    def has_registers(self, name: str, facts: Facts) -> bool:
        """Whether the machine has a register or a class that a result names."""
        return True

    def why_no_subregister(self, held: Storage, part: SubRegIndex) -> str:
        """Why these registers have no such part, if they haven't."""
        return f"a {held.bits}-bit register has no {part.name}" if part.offset + part.bits > held.bits else ""

    def storage_of_part(self, whole: Storage, part: SubRegIndex) -> Storage:
        return whole._replace(bits=part.bits)

    def can_match(self, pattern: ComplexPattern, facts: Facts) -> bool:
        """For a ComplexPattern whose alternatives aren't described."""
        return True

    def why_unreachable(self, entry: Entry, facts: Facts) -> str:
        """The C++ that keeps the entry's source from reaching selection, if any does."""
        return ""

    def needs_uniform(self, entry: Entry, use: ScalarUse) -> Violation | None:
        """None if the source's node itself takes only a uniform value there."""
        return Violation("a scalar register holds one value for all lanes")
