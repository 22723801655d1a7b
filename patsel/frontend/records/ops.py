"""The operators and leaves of patterns, each read once from its record."""

from enum import Enum, auto
from typing import NamedTuple

from patsel.frontend.records.typesets import UNKNOWN, Relation, TypeSet
from patsel.rules import model
from patsel.tablegen import Record

LOADS, STORES, SIDE_EFFECTS = 1, 2, 4
EFFECTS = LOADS | STORES | SIDE_EFFECTS
_PROPERTIES = {"SDNPMayLoad": LOADS, "SDNPMayStore": STORES, "SDNPSideEffect": SIDE_EFFECTS}


def effects_of(properties: frozenset[str]) -> int:
    return sum(bit for name, bit in _PROPERTIES.items() if name in properties)


class PatternOp:
    """An operator or a leaf. There is one object for each record and use, so they compare by identity."""

    leaf = False
    results = 1
    width = 1  # How many operands of an instruction it fills.
    commutative = False
    associative = False
    constant = False  # The DAG puts constants on the right of a commutative node.
    effects = 0

    def __init__(self, name: str, record: Record | None) -> None:
        self.name = name
        self.record = record
        self.content = name  # Its contribution to the hash that is a rule's id.


class Role(Enum):
    PLACEHOLDER = auto()  # `$x` and `node:$x`
    CLASS = auto()
    TYPE = auto()
    OPERAND = auto()
    REGISTER = auto()
    SUBREGISTER = auto()
    CONDITION = auto()
    SPLAT = auto()
    ANY = auto()
    UNDEFINED = auto()


class Leaf(PatternOp):
    leaf = True

    def __init__(
        self,
        name: str,
        record: Record | None,
        role: Role,
        types: TypeSet = UNKNOWN,
        bare: TypeSet | None = None,
    ) -> None:
        super().__init__(name, record)
        self.role = role
        self.types = types
        self.bare_types = bare or types  # Without a `$name`, a class or a type stands for itself.
        self.constant = role is Role.SPLAT


class Literal(PatternOp):
    leaf = True
    constant = True

    def __init__(self, value: int) -> None:
        super().__init__(str(value), None)
        self.value = value


class Constraint(NamedTuple):
    """One constraint of a type profile. Values are numbered with the results first."""

    value: int
    allowed: TypeSet = UNKNOWN  # With a relation: the types of its fixed side, if it has one.
    # `allowed` is a kind, such as all integers. A value with no type yet gets only its legal members.
    is_kind: bool = False
    other: int = -1
    relation: Relation | None = None  # None, with `other`, for equal types.
    message: str = ""


class NodeOp(PatternOp):
    """An SDNode or an intrinsic."""

    def __init__(self, record: Record, operator: model.Operator, constraints: list[Constraint]) -> None:
        super().__init__(operator.name, record)
        self.operator = operator
        self.constraints = constraints
        self.results = operator.results
        self.intrinsic = record.is_a("Intrinsic")
        self.commutative = "SDNPCommutative" in operator.properties
        self.associative = "SDNPAssociative" in operator.properties and not self.intrinsic
        self.constant = record.name == "imm"
        self.effects = effects_of(operator.properties)
        self.content = f"{self.name}={operator.opcode}"
        # The fewest operands that the profile can be applied to.
        self.min_operands = max((max(c.value, c.other) + 1 - self.results for c in constraints), default=0)
        self.min_operands = max(self.min_operands, 2 * (self.commutative or self.associative))


class Complex(PatternOp):
    def __init__(
        self, record: Record, pattern: model.ComplexPattern, types: TypeSet, size: int, leaf: bool
    ) -> None:
        super().__init__(pattern.name, record)
        self.pattern = pattern
        self.types = types
        self.size = size
        self.leaf = leaf
        self.width = pattern.outputs
        self.effects = effects_of(pattern.properties)
        self.content = f"{pattern.function}/{pattern.outputs}"


class Transform(PatternOp):
    def __init__(self, record: Record, transform: model.Transform) -> None:
        super().__init__(transform.name, record)
        self.transform = transform
        self.content = transform.code


class FragmentGuard:
    def __init__(self, guard: model.Guard, reads_operands: bool) -> None:
        self.guard = guard
        self.reads_operands = reads_operands
        self.plain_use = (GuardUse(self),)
        self.content = repr((guard.code, guard.immediate_code, guard.immediate_type, guard.fields))


class GuardUse(NamedTuple):
    """A guard on a node. `scope` ties it to the nodes that are tagged as its operands, if it reads them."""

    condition: FragmentGuard
    scope: int = 0
    operands: int = 0
