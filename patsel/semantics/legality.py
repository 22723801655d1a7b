"""The registers and immediates that a target's instructions accept.

The base class suits a target with only `Meaning<>` records. `facts` are those of one machine.
Machines that agree on the facts that a method reads share its result.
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
from patsel.semantics.limits import Limit, of_field
from patsel.semantics.uniformity import ScalarUse

Facts: TypeAlias = Mapping[str, int]


class Storage(NamedTuple):
    """The registers that hold a value, or that an operand takes."""

    bits: int
    banks: str = ""  # As in `RegisterClass`.
    divergent: bool | None = None  # If set, this holds only source values with that divergence.


class ImmediateOrigin(NamedTuple):
    """How a rule produces an immediate."""

    bits: int  # The width of its type.
    is_constant: bool  # It is the same whatever the rule matched.
    is_argument: bool  # It is made from an intrinsic's immediate argument.


class Violation(NamedTuple):
    words: str
    repair: str = ""  # The C++ that makes it legal later, if there is any.


class Legality:
    models_legalizer = False  # Whether `why_unreachable` knows what LLVM's legalizer keeps away.

    def __init__(self, rules: RuleSet, backend: Backend) -> None:
        self.rules = rules
        self.backend = backend

    def operand_limit(self, instruction: Instruction, operand: Operand, facts: Facts) -> Limit | None:
        """The values that the operand can hold. `select` checks each selected immediate against this."""
        return None

    def immediate_limit(
        self, instruction: Instruction, operand: Operand, origin: ImmediateOrigin, facts: Facts
    ) -> Limit | None:
        """The values that the operand and the instruction's encoding allow a rule to produce."""
        field = self.rules.immediate_fields.get(operand.record)
        if field is None or field.bits >= origin.bits:
            return None
        return of_field(field.bits, field.signed)

    def inline(self, instruction: Instruction, operand: Operand, facts: Facts) -> Limit | None:
        """The inline constants of an operand that may otherwise use the instruction's one literal."""
        return None

    def takes_only_immediates(self, operand: Operand) -> bool:
        return self.rules.is_immediate(operand)

    def takes_only_registers(self, operand: Operand) -> bool:
        kind = self.rules.operand_types.get(operand.record)
        return operand.record == operand.register_class or kind == "OPERAND_REGISTER"

    def storage_of_class(self, registers: RegisterClass, facts: Facts) -> Storage | None:
        """None if the class's size isn't known."""
        return Storage(registers.bits) if registers.bits > 0 and not registers.size_varies else None

    def storage_of_register(self, name: str) -> Storage | None:
        return None

    def storage_of_type(self, type: ValueType, facts: Facts) -> tuple[Storage, ...]:
        """Each storage in which other rules may produce or expect a value of the type."""
        return ()

    def copy_violation(self, actual: Storage, wanted: Storage) -> Violation | None:
        """Why no copy can move a value from `actual` to `wanted`. By default a copy always can."""
        return None

    def result_violation(self, actual: Storage, wanted: Storage) -> Violation | None:
        """`copy_violation` for a rule's result, which other rules will read."""
        return self.copy_violation(actual, wanted)

    def has_registers(self, name: str, facts: Facts) -> bool:
        """Whether the machine has a register or a class that a result names."""
        return True

    def why_no_subregister(self, actual: Storage, part: SubRegIndex) -> str:
        """Why these registers have no such subregister, or ""."""
        return (
            f"a {actual.bits}-bit register has no {part.name}"
            if part.offset + part.bits > actual.bits
            else ""
        )

    def storage_of_part(self, whole: Storage, part: SubRegIndex) -> Storage:
        return whole._replace(bits=part.bits)

    def can_match(self, pattern: ComplexPattern, facts: Facts) -> bool:
        """Whether a ComplexPattern without modelled alternatives can match on this machine."""
        return True

    def why_unreachable(self, entry: Entry, facts: Facts) -> str:
        """Which C++ keeps the entry's source from reaching selection, or ""."""
        return ""

    def needs_uniform(self, entry: Entry, use: ScalarUse) -> Violation | None:
        """The violation if a divergent value reaches `use`. None if the node takes only uniform values."""
        return Violation("a scalar register holds one value for all lanes")
