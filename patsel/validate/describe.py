"""Describes one step of a selection's proof as a `Window`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from patsel.dag.code import CodeOperand, Instruction
from patsel.dag.model import CONSTANT, DagValue, Node
from patsel.terms import signed
from patsel.validate.windows import (
    Constant,
    ConstantClass,
    Held,
    Input,
    Operation,
    Parameter,
    WindowInstruction,
)

_MOST_NODES = 40
_INLINE = range(-16, 65)  # These stay as they are, since fields and modifiers have such values too.
_OFFSET_BITS = 12
# With these alone, a proof for a class of constants is as easy as one for a single constant.
_LINEAR = {CONSTANT} | {
    f"ISD::{name}"
    for name in ("ADD", "PTRADD", "SUB", "AND", "OR", "XOR", "SETCC", "SELECT", "LOAD", "STORE")
}


class NoWindow(Exception):
    """The step depends on more than a window can say."""


class Known(NamedTuple):
    """What the earlier steps have shown."""

    nodes: Sequence[Node]
    held: Mapping[DagValue, tuple[str, Held]]  # The register of each argument and each value that was cut.
    constants: Mapping[str, Constant]  # By register.
    ordered: Collection[int]  # The nodes with an effect, an access or glue.
    is_private: Callable[[int], bool]  # Whether a node has one use, and no step has evaluated it.


class Description:
    """A step's nodes and code, and how their values and registers are called in its window.

    Integer constants that aren't inline are parameters if `is_general`.
    """

    __slots__ = (
        "_count", "_covers", "_is_general", "_known", "_read", "code", "inputs", "is_linear", "names",
        "parameters", "private", "root",
    )  # fmt: skip

    def __init__(self, known: Known, index: int, run: Sequence[Instruction], is_general: bool) -> None:
        self._known = known
        self._is_general = is_general
        self._covers = run[-1].covers
        self._read = run[0].operands if len(run) == 1 else [one for each in run for one in each.operands]
        self._count = 0
        self.names: dict[CodeOperand, str] = {}  # The window's name for each register.
        self.inputs: dict[DagValue, Input] = {}
        self.parameters: dict[tuple[int, int], Parameter] = {}  # By the constant's bits and width.
        self.private: list[int] = []  # The inner nodes that no other step may evaluate.
        self.is_linear = True
        self.root = self._operation(index, 0, False)
        self.code = tuple([self._instruction(each) for each in run])

    def _operation(self, index: int, result: int, is_shared: bool) -> Operation:
        nodes, held, _, ordered, is_private = self._known
        _, op, opcode, types, below, value, _, flags, memory, _, _ = nodes[index]
        operands: list[Operation | Input | str] = []
        for each in below:
            if isinstance(each, str):
                operands.append(each)
            elif (pair := held.get(each)) and (
                pair[0] in self._read or nodes[each[0]].id not in self._covers
            ):
                operands.append(self.inputs.get(each) or self._input(each, *pair))
            else:
                self._count += 1
                if each[0] in ordered or self._count > _MOST_NODES:
                    raise NoWindow
                if is_own := bool(nodes[each[0]].operands) and not is_shared and is_private(each[0]):
                    self.private.append(each[0])
                operands.append(self._operation(*each, not is_own))
        bits: int | Parameter = value
        if opcode not in _LINEAR:
            self.is_linear = False
        elif value and self._is_general and signed(value, width := int(types[0][1:])) not in _INLINE:
            bits = self.parameters.setdefault((value, width), Parameter(len(self.parameters)))
        return Operation(op, opcode, types, tuple(operands), bits, flags, memory, result, is_shared)

    def _input(self, value: DagValue, register: str, held: Held) -> Input:
        name = self.names.setdefault(register, f"{register[0]}{len(self.names)}")
        made = self.inputs[value] = Input(len(self.inputs), name, held)
        return made

    def _instruction(self, listed: Instruction) -> WindowInstruction:
        names = self.names
        operands = tuple([names.get(each) or self._operand(each) for each in listed.operands])
        for name in listed.defs:
            if name.startswith("%"):
                names[name] = f"%{len(names)}"
        return listed.opcode, tuple(map(names.get, listed.defs, listed.defs)), operands

    def _operand(self, operand: CodeOperand) -> int | str | Constant | Parameter:
        if isinstance(operand, int):
            for (value, width), parameter in self.parameters.items():
                if operand == signed(value, width):
                    return parameter
            return operand
        if not operand.startswith(("%", "$", "#")):
            return operand
        if not (constant := self._known.constants.get(operand)):
            raise NoWindow
        assert isinstance(constant.value, int)
        same = self.parameters.get((constant.value, constant.width))
        return Constant(same, constant.width) if same else constant

    def classes(self) -> list[tuple[ConstantClass, ...]]:
        """Classes that hold the parameters' constants, to be tried in turn."""
        found = (
            [_class_of(*each, bits, self.root) for each in self.parameters] for bits in (_OFFSET_BITS, 3)
        )
        return [*dict.fromkeys(map(tuple, found))]


def _class_of(value: int, width: int, fewest: int, root: Operation) -> ConstantClass:
    """The constants of this sign that are no longer. An address's offset also keeps its alignment."""
    number, low = signed(value, width), 2 if root.memory else 0
    length = (~number if number < 0 else number).bit_length()
    end = min(max(length, fewest if root.memory or fewest < _OFFSET_BITS else 31), width - 1)
    return ConstantClass(width, value & ~((1 << end) - (1 << low)), low, end - low)
