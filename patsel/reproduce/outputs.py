"""Compares a form's outputs with the operands that `llc` gives the instruction of the form's host."""

import re
from collections.abc import Sequence

from patsel.refine.source import Matched
from patsel.refine.trace import Valuation
from patsel.reproduce.function import IrFunction
from patsel.reproduce.llc import Closeness, LlcOutcome
from patsel.reproduce.mir import MirInstruction
from patsel.reproduce.placement import Placement
from patsel.rules.model import Kind, Tree
from patsel.rules.walk import subtrees
from patsel.terms import mask

_MARK = "FAKE_USE"
_REGISTER = re.compile(r"(%\d+)(?:\.(\w+))?")
_NUMBER = re.compile(r"-?\d+")


def marked_nodes(placement: Placement) -> list[Matched]:
    """The nodes whose registers a function must mark: those that the outputs name, but for `undef`."""
    names = (tree.names[0] for tree in subtrees(*placement.form.outputs) if tree.kind is Kind.VALUE)
    nodes = dict.fromkeys(map(placement.source.named, names))
    return [node for node in nodes if node.operands or node.constant or node.tree.kind is not Kind.NODE]


def compare(placement: Placement, function: IrFunction, code: Sequence[MirInstruction]) -> LlcOutcome:
    """`code` is that of `function`, which marks the `marked_nodes`."""
    host, nodes = placement.host, marked_nodes(placement)
    marks = [each.operands[0] for each in code if each.opcode == _MARK]
    candidates = [each for each in code if each.opcode == host.instruction]
    if not candidates:
        return LlcOutcome(Closeness.MISSED, f"doesn't take the form: it selects no {host.instruction}")
    if len(marks) != len(nodes):
        return LlcOutcome(Closeness.MISSED, "doesn't take the form: it splits or drops one of its values")
    operands = _Operands(
        placement, Valuation(function.scene.inputs), code, dict(zip(nodes, marks, strict=True))
    )
    nearest = min(candidates, key=lambda each: len(operands.differing(each)))
    if wrong := operands.differing(nearest):
        message = f"doesn't take the form: it gives {host.instruction} {' and '.join(wrong)}"
        return LlcOutcome(Closeness.OTHER_OPERANDS, message)
    return LlcOutcome(Closeness.SELECTED, f"takes the form: {host.instruction} gets its outputs", [nearest])


def immediates(code: Sequence[MirInstruction], opcode: str) -> list[list[str]]:
    return [[*filter(_NUMBER.fullmatch, each.operands)] for each in code if each.opcode == opcode]


class _Operands:
    def __init__(
        self,
        placement: Placement,
        values: Valuation,
        code: Sequence[MirInstruction],
        marks: dict[Matched, str],
    ) -> None:
        self._placement, self._values, self._marks = placement, values, marks
        self._makers = {name: (each, n) for each in code for n, name in enumerate(each.results)}

    def differing(self, theirs: MirInstruction) -> list[str]:
        pairs = zip(self._placement.form.outputs, self._placement.host.slots, strict=True)
        return [
            f"`{theirs.operands[slot]}` for output {number}"
            for number, (output, slot) in enumerate(pairs)
            if not self._is_same(output, *self._origin(theirs.operands[slot]))
        ]

    def _origin(self, operand: str) -> tuple[str, tuple[str, ...]]:
        """What an operand is a copy of, and the subregisters taken on the way, outermost first."""
        text = re.sub(r"^(killed |undef )*|\(tied-def \d+\)", "", operand)
        if not (register := _REGISTER.match(text)):
            return text, ()
        name, parts = register[1], (register[2],) if register[2] else ()
        maker, _ = self._makers.get(name, (None, 0))
        if maker and maker.opcode == "COPY" and "%" in maker.operands[0]:
            name, inner = self._origin(maker.operands[0])
            return name, parts + inner
        return name, parts

    def _is_same(self, ours: Tree, name: str, parts: tuple[str, ...]) -> bool:
        maker, result = self._makers.get(name, (None, 0))
        match ours.kind:
            case Kind.INT:
                return self._is_number(name, ours.value, int(ours.types[0][1:]))
            case Kind.TRANSFORM:
                term = self._placement.immediates[ours.value]
                return self._is_number(name, self._values(term), term.width)
            case Kind.SYMBOL:
                return name == f"%subreg.{ours.op}"
            case Kind.REGISTER:
                # The C++ may ask the function for a register, and then any physical one will do.
                physical = maker.operands[0] if maker and maker.opcode == "COPY" else name
                return physical == f"${ours.op.lower()}" if ours.op.isidentifier() else physical[0] == "$"
            case Kind.VALUE:
                node = self._placement.source.named(ours.names[0])
                if node not in self._marks:
                    return maker is not None and maker.opcode == "IMPLICIT_DEF"
                return (name, parts) == self._origin(self._marks[node])
        if ours.op == "EXTRACT_SUBREG":
            return parts[:1] == (ours.operands[1].op,) and self._is_same(ours.operands[0], name, parts[1:])
        if maker is None or parts or (maker.opcode, result) != (ours.op, ours.value):
            return False
        # Machine code keeps a register class with the register, and not as an operand.
        operands = ours.operands[ours.op == "REG_SEQUENCE" :]
        pairs = zip(operands, maker.operands, strict=False)
        return len(operands) <= len(maker.operands) and all(
            self._is_same(each, *self._origin(text)) for each, text in pairs
        )

    def _is_number(self, name: str, value: int, width: int) -> bool:
        """Where an encoding has no room for a literal, LLVM moves it to a register as it emits the code."""
        maker, _ = self._makers.get(name, (None, 0))
        text = maker.operands[0] if maker and "MOV" in maker.opcode else name
        return bool(_NUMBER.fullmatch(text)) and not (int(text) ^ value) & mask(width)
