"""Writes a form as IR that `llc` is least likely to turn into another DAG."""

import copy
from collections.abc import Sequence

from patsel.refine.source import Matched
from patsel.reproduce.function import IrFunction
from patsel.reproduce.outputs import marked_nodes
from patsel.reproduce.placement import Placement
from patsel.reproduce.scene import Scene
from patsel.rules.walk import subtrees
from patsel.semantics.forms.model import Form
from patsel.semantics.ir import IrValue, Setup
from patsel.semantics.target import Target

# An argument is several nodes, into which the C++ would look. This call is one, and keeps the divergence.
OPAQUE = "amdgcn.softwqm"


def has_opcode(form: Form, opcode: str) -> bool:
    return form.seen is not None and any(tree.op == opcode for tree in subtrees(form.seen))


class FormFunction(IrFunction):
    def __init__(self, target: Target, placement: Placement, scene: Scene) -> None:
        self._form = placement.form
        self._hidden: dict[str, IrValue] = {}
        super().__init__(target, scene, marked=marked_nodes(placement))

    def unselectable(self, setup: Setup) -> str:
        """The module, with its result passed to a node that `llc` can't select. The error shows the DAG."""
        body, result, bits = self.body, self.result, self.scene.source.root.value.type.bits
        self.body = copy.deepcopy(body)
        type = f"<{bits // 32} x i32>" if bits > 64 else f"i{bits}"
        value = self.body.cast("bitcast", result, type)
        value = self.body.cast("zext", value, "i64") if bits < 64 else value
        self.result = self.body.call("amdgcn.sffbh", value.type, [value], [value.type])
        module = self.module(setup)
        self.body, self.result = body, result
        return module

    def _parameter(self, node: Matched, type: str, attributes: str = "") -> IrValue:
        if node.label not in self._hidden:
            value = super()._parameter(node, type, attributes)
            call = f"call {value.type} @llvm.{OPAQUE}({value})"
            self._hidden[node.label] = self.body.emit(value.type, call)
        return self._hidden[node.label]

    def _address(self, node: Matched, type: str) -> IrValue:
        if node.tree.op == "add" and has_opcode(self._form, "ISD::PTRADD"):
            return self.body.cast("inttoptr", self._value(node), type)
        return super()._address(node, type)

    def _node(self, node: Matched) -> IrValue:
        if node.tree.op != "build_vector":
            return super()._node(node)
        elements = node.operands
        if has_opcode(self._form, "ISD::VECTOR_SHUFFLE") and is_shuffle(node):
            vector = self._value(next(each.operands[0] for each in elements if each.operands))
            mask = [each.operands[1].tree.value if each.operands else "poison" for each in elements]
            return self._shuffle(vector, IrValue(vector.type, "poison"), mask)
        # Only the combiner makes a `build_vector` of insertions. The legalizer makes one of these shuffles.
        values = map(self._value, elements)
        return self._joined([self.body.cast("bitcast", each, f"<1 x {each.type}>") for each in values])

    def _joined(self, singles: Sequence[IrValue]) -> IrValue:
        if len(singles) == 1:
            return singles[0]
        half = len(singles) // 2
        return self._shuffle(self._joined(singles[:half]), self._joined(singles[half:]), range(2 * half))

    def _shuffle(self, a: IrValue, b: IrValue, mask: Sequence[object]) -> IrValue:
        picks = ", ".join(f"i32 {each}" for each in mask)
        type = f"<{len(mask)} x {a.type.partition(' x ')[2]}"
        return self.body.emit(type, f"shufflevector {a}, {b}, <{len(mask)} x i32> <{picks}>")


def is_shuffle(node: Matched) -> bool:
    """Whether a `build_vector` is how a form writes a shuffle of one vector."""
    picked = [each for each in node.operands if each.tree.op != "undef"]
    is_picks = all(each.tree.op == "extractelt" and each.operands[1].constant for each in picked)
    return is_picks and len({each.operands[0] for each in picked}) == 1
