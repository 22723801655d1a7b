"""`OperandSpec`: how to read one operand of an `Uninterpreted` operation from its instruction."""

from collections import defaultdict
from collections.abc import Callable
from typing import Literal, NamedTuple

from patsel.rules.model import Operand
from patsel.semantics.arithmetic import joined, pieces
from patsel.semantics.registers import Execution
from patsel.targets.amdgpu import halves
from patsel.targets.amdgpu.floats.operand_access import half_of, packed_elements
from patsel.targets.amdgpu.halves import ABS, NEG, OP_SEL, OP_SEL_HI, signed_by
from patsel.terms import FALSE, Term, any_of, concat


class ModifierReader:
    """Reads operands and records which modifier bits were used. Any other set bit has an unknown effect."""

    def __init__(self, run: Execution) -> None:
        self.run = run
        self.unknown_value = FALSE  # True when an operand has a value whose effect isn't known.
        self._used: dict[int, set[int]] = defaultdict(set)

    def modifiers(self, index: int, *bits: int) -> Term:
        """A source's modifiers, of which the caller gives a meaning to `bits`."""
        self._used[index].update(bits)
        return halves.modifiers(self.run, index)

    def unspecified(self) -> Term:
        """Whether an operand has an unknown value, or a modifier is set that no spec reads."""
        bits = (halves.modifiers(self.run, i).bit(b) for i in range(3) for b in {0, 1, 2, 3} - self._used[i])
        return any_of([*bits, self.unknown_value, self.run.field("omod", 2).ne(0)])

    def width(self, operand: Operand) -> int:
        found = self.run.rules.register_classes.get(operand.register_class)
        if found is None or found.bits <= 0:
            raise self.run.unsupported(f"has a meaning only with a register as `{operand.name}`")
        return found.bits

    def register(self, name: str, width: int = 0) -> Term:
        operand = self.run.operand(name)
        declared = (each for each in self.run.instruction.inputs if each.name == name)
        return operand.read(width or self.width(next(declared)))


class OperandSpec(NamedTuple):
    name: str
    read: Callable[[ModifierReader], Term]
    width: int = 0  # 0 for the width of the intrinsic's type, which must equal the register's.
    # An "immediate" that doesn't fit gives poison, and so does a "signed" or an "optional" one. The last is 0
    # in the versions of LLVM whose intrinsic lacks it. "data" is moved one word at a time. The intrinsic has
    # no "free" or "zero" operand: in the instruction, the first may have any value and the second must be 0.
    role: Literal["value", "immediate", "signed", "optional", "data", "free", "zero"] = "value"


def register(*names: str, width: int = 0) -> OperandSpec:
    """The first of these operands that the instruction has."""
    return OperandSpec(names[0], lambda r: r.register(next(filter(r.run.has, names), names[0]), width), width)


def data(name: str) -> OperandSpec:
    return register(name)._replace(role="data")


def field(name: str, width: int) -> OperandSpec:
    return OperandSpec(name, lambda reader: reader.run.field(name, width), width, "immediate")


def op_sel(*positions: int) -> OperandSpec:
    """These bits of the OPSEL field, the lowest first. Bit 3 is the result's."""

    def read(reader: ModifierReader) -> Term:
        places = [(0, OP_SEL_HI) if position == 3 else (position, OP_SEL) for position in positions]
        return concat(*(reader.modifiers(index, bit).bit(bit) for index, bit in reversed(places)))

    return OperandSpec(f"op_sel {', '.join(map(str, positions))}", read, len(positions), "immediate")


def signed(index: int, element: int, width: int = 0, name: str = "") -> OperandSpec:
    """A source whose elements all get its `neg` and `abs`."""
    name = name or f"src{index}"

    def read(reader: ModifierReader) -> Term:
        modifiers = reader.modifiers(index, NEG, ABS)
        return joined([signed_by(each, modifiers) for each in pieces(reader.register(name, width), element)])

    return OperandSpec(name, read, width)


def single(index: int) -> OperandSpec:
    return signed(index, 32, 32)


def half(index: int) -> OperandSpec:
    """A 16-bit float, from the half of its register that its `op_sel` picks."""

    def read(reader: ModifierReader) -> Term:
        modifiers = reader.modifiers(index, NEG, ABS, OP_SEL)
        return signed_by(half_of(reader.register(f"src{index}", 32), modifiers.bit(OP_SEL)), modifiers)

    return OperandSpec(f"src{index}", read, 16)


def pair(index: int) -> OperandSpec:
    """Two 16-bit floats, under the modifiers of a packed instruction if it has them."""

    def read(reader: ModifierReader) -> Term:
        value = reader.register(f"src{index}", 32)
        if not reader.run.has("op_sel_hi"):
            return value
        return joined(packed_elements(value, reader.modifiers(index, NEG, ABS, OP_SEL, OP_SEL_HI)))

    return OperandSpec(f"src{index}", read, 32)


M0 = OperandSpec("M0", lambda reader: reader.run.implicit("M0").read(32), 32)
