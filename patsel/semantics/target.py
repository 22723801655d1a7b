"""The protocol that a target fulfils. This base serves a target that has only `Meaning<>` records."""

from collections.abc import Mapping, Sequence

from patsel.rules.model import Operator, RuleSet
from patsel.semantics.call import NodeMeaning
from patsel.semantics.context import Context, Machine
from patsel.semantics.registers import Immediate, InstructionMeaning, Register
from patsel.semantics.selection import Selection
from patsel.semantics.values import Unsupported
from patsel.terms import Term


class Target:
    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self.selection = Selection()
        self.machines: Sequence[Machine] = [Machine()]  # A rule is proved for each that it allows.
        self.nodes: Mapping[str, NodeMeaning] = {}  # Its own nodes and intrinsics, by opcode.

    def instruction(self, name: str) -> InstructionMeaning | None:
        return None

    def physical(self, context: Context, name: str) -> Register:
        """A physical register that a result names as an operand."""
        raise Unsupported(f"register {name}")

    def kind(self, operator: Operator) -> str | None:
        """The kind of rule that one of its nodes makes, where a report should know."""
        return None

    def write_truth(self, context: Context, truth: Term, label: str) -> Term:
        """What an ordinary register holds for an i1."""
        return truth

    def read_truth(self, context: Context, operand: Register | Immediate) -> Term:
        return operand.read(1)

    def register(self, context: Context, bits: Term, label: str) -> Register:
        """A register that holds a value of the source."""
        held = self.write_truth(context, bits, label) if bits.width == 1 else bits
        return Register(context, label, held, bits)

    def read(self, context: Context, operand: Register | Immediate, width: int) -> Term:
        """The value of `width` bits that an operand stands for."""
        return self.read_truth(context, operand) if width == 1 else operand.read(width)
