"""Finds a divergent value in a scalar operand of selected code, which a proof on one lane can't see."""

from enum import IntEnum

from patsel.dag.code import Code, CodeOperand, Instruction
from patsel.dag.model import ARG, Dag, Node
from patsel.semantics import pseudo
from patsel.semantics.target import Target
from patsel.semantics.uniformity import Lanes


class _Uniformity(IntEnum):
    UNIFORM = 0
    MASK = 1  # One scalar register with a bit for each lane.
    DIVERGENT = 2


class _Fault(Exception):
    pass


def lane_fault(target: Target, dag: Dag, code: Code) -> str:
    """Describes the first fault, or returns "". It is independent of the matcher's divergence analysis."""
    if (lanes := target.selection.lanes) is None:
        return ""
    registers = _Registers(target, lanes, dag)
    try:
        for instruction in code.instructions:
            registers.run(instruction)
    except _Fault as fault:
        return str(fault)
    return ""


class _Registers:
    def __init__(self, target: Target, lanes: Lanes, dag: Dag) -> None:
        self._target = target
        self._lanes = lanes
        self._nodes = {node.id: node for node in dag.nodes}
        self._held: dict[CodeOperand, _Uniformity] = {
            f"${node.id}": _Uniformity.MASK if node.types == ("i1",) else _Uniformity.DIVERGENT
            for node in dag.nodes
            if node.opcode == ARG and node.divergent
        }

    def _of(self, operand: CodeOperand) -> _Uniformity:
        if isinstance(operand, str) and self._lanes.is_vector_register(operand):
            return _Uniformity.DIVERGENT
        return self._held.get(operand, _Uniformity.UNIFORM)

    def run(self, listed: Instruction) -> None:
        lanes, name = self._lanes, listed.opcode
        given = [*map(self._of, listed.operands)]
        node = self._nodes[listed.covers[0]]
        # A ballot reads a lane mask as one uniform integer.
        is_ballot = node.opcode in self._target.selection.always_uniform
        instruction = self._target.instructions.get(name)
        if instruction is None or name in pseudo.INSTRUCTIONS:
            held = max(given, default=_Uniformity.UNIFORM)
            if held is _Uniformity.DIVERGENT and any(map(lanes.is_scalar_class, map(str, listed.operands))):
                raise _Fault(f"{name} puts a divergent value in a scalar register")
            self._held |= dict.fromkeys(
                listed.defs, _Uniformity.UNIFORM if held is _Uniformity.MASK and is_ballot else held
            )
            return
        scalar = lanes.is_scalar(name)
        for port, held in zip(instruction.inputs, given, strict=False):
            if held is _Uniformity.DIVERGENT and (scalar or lanes.is_scalar_class(port.register_class)):
                raise _Fault(f"{name} gets a divergent value as its scalar operand `{port.name}`")
        for register in listed.implicit_uses:
            given.append(self._of(register))
            if given[-1] and lanes.is_scalar_register(register):
                raise _Fault(f"{name} gets a divergent value in {register}")
        if lanes.broadcasts(name) and _Uniformity.DIVERGENT in given and not self._source_broadcasts(listed):
            raise _Fault(f"{name} gives all lanes one lane's value, which `{node.id}` doesn't ask for")
        is_source = self._is_divergence_source(node, listed)
        varies = (is_source or any(given) or lanes.diverges(name)) and not lanes.broadcasts(name)
        for register, port in zip(listed.defs, instruction.outputs, strict=False):
            if not (scalar or lanes.is_scalar_class(port.register_class)):
                self._held[register] = _Uniformity.DIVERGENT if varies else _Uniformity.UNIFORM
            elif is_source and node.types[:1] != ("i1",):
                raise _Fault(f"{name} gives all lanes one value for `{node.id}`, which is divergent")
            else:
                self._held[register] = _Uniformity.MASK if varies and not is_ballot else _Uniformity.UNIFORM
        self._held |= dict.fromkeys(listed.implicit_defs, _Uniformity.MASK if varies else _Uniformity.UNIFORM)

    def _source_broadcasts(self, listed: Instruction) -> bool:
        """Whether a matched node, such as `readfirstlane`, itself gives all lanes one value."""
        return any(self._nodes[id].opcode in self._target.selection.always_uniform for id in listed.covers)

    def _is_divergence_source(self, node: Node, listed: Instruction) -> bool:
        """Whether the instruction carries out a node whose lanes differ although its operands don't."""
        selection = self._target.selection
        if listed.mem and listed.mem.addrspace in selection.divergent_spaces:
            return True
        is_its_own = listed.mem is not None or node.types[:1] == ("i1",)
        return is_its_own and node.opcode in selection.always_divergent
